// SPDX-License-Identifier: GPL-2.0
/* Traces that gpuline did not make: what is in them besides jobs, and what a cut leaves. */
#include "kselftest_harness.h"

#include "user/loaded.h"
#include "util/os.h"

#define CUTS	200

/* Only a test with a fixture can have a timeout of its own. */
FIXTURE(known) {
};

FIXTURE_SETUP(known)
{
}

FIXTURE_TEARDOWN(known)
{
}

static char *trace_path(const char *name)
{
	static char path[4096];

	snprintf(path, sizeof(path), "%s/%s", getenv("GPULINE_TRACES") ?: "../shared/traces", name);
	return access(path, R_OK) ? NULL : path;
}

TEST_F_TIMEOUT(known, amdgpu_has_its_vblanks_and_switches, PATIENCE)
{
	const char *path = trace_path("amdgpu.dat.xz");
	struct loaded loaded;

	if (!path)
		SKIP(return, "no amdgpu.dat.xz; set GPULINE_TRACES");
	ASSERT_EQ(0, loaded_from_path(&loaded, path));
	EXPECT_STREQ("local", names_get(loaded.names, loaded.info->clock));
	EXPECT_EQ(247, loaded.counts[EVENT_VBLANK]);
	EXPECT_EQ(43806, loaded.counts[EVENT_SWITCH]);
	EXPECT_EQ(117, (loaded.info->complete_from - loaded.info->start) / (10 * NSEC_PER_MSEC));
	loaded_free(&loaded);
}

static const struct job *same_job(const struct model *whole, const struct job *job)
{
	u32 index = job_find(whole, job->fence);

	if (!(job->fence.context & FENCE_UNNAMED))
		return index == NONE ? NULL : &whole->jobs.at[index];
	vec_for_each(other, &whole->jobs)
		if (time_known(job->queued) ? other->queued == job->queued : other->run == job->run)
			return other;
	return NULL;
}

static bool has_dep(const struct model *model, const struct job *job, struct fence_id on)
{
	job_for_each_dep(dep, model, job)
		if (dep_fence(model, dep).context == on.context &&
		    dep_fence(model, dep).seqno == on.seqno)
			return true;
	return false;
}

static bool agrees(s64 time, s64 truth)
{
	return !time_known(time) || time == truth;
}

static bool job_agrees(const struct model *part, const struct job *job, const struct model *whole)
{
	const struct job *truth = same_job(whole, job);

	if (!truth || job->flags & (JOB_OPEN | JOB_NEVER_RAN))
		return false;
	job_for_each_dep(dep, part, job)
		if (!has_dep(whole, truth, dep_fence(part, dep)))
			return false;
	return agrees(job->queued, truth->queued) && agrees(job->ready, truth->ready) &&
	       agrees(job->run, truth->run) && agrees(job->start, truth->start) &&
	       agrees(job->done, truth->done);
}

static void cut_everywhere(struct __test_metadata *_metadata, const char *path)
{
	struct loaded whole, part;
	struct bytebuf file = {};
	u32 yielded = 0;

	ASSERT_EQ(0, os_read(&file, AT_FDCWD, "%s", path));
	ASSERT_LT(1000000, file.len);
	ASSERT_EQ(0, loaded_from_memory(&whole, file.at, file.len));
	for (u32 cut = 0; cut < CUTS; cut++) {
		/* The pages are the last 120 KiB or so; the rest is mostly symbols. */
		size_t size = cut < 10 ? 100U << cut * 3 / 2 : file.len - (CUTS - cut) * 661;

		if (!loaded_from_memory(&part, file.at, size)) {
			EXPECT_TRUE(part.info->truncated);
			yielded += !!part.model->jobs.len;
			vec_for_each(job, &part.model->jobs) {
				ASSERT_TRUE(job_agrees(part.model, job, whole.model))
					TH_LOG("cut at %zu: %s", size, fence_text(job->fence).text);
			}
		}
		loaded_free(&part);
	}
	EXPECT_LT(CUTS * 3 / 4, yielded);
	loaded_free(&whole);
	vec_free(&file);
}

TEST_F_TIMEOUT(known, a_cut_file_agrees_with_the_whole_on_7_3, PATIENCE)
{
	if (!trace_path("stock-7.3.dat"))
		SKIP(return, "no stock-7.3.dat; set GPULINE_TRACES");
	cut_everywhere(_metadata, trace_path("stock-7.3.dat"));
}

TEST_F_TIMEOUT(known, a_cut_file_agrees_with_the_whole_on_6_1, PATIENCE)
{
	if (!trace_path("stock-6.1.dat"))
		SKIP(return, "no stock-6.1.dat; set GPULINE_TRACES");
	cut_everywhere(_metadata, trace_path("stock-6.1.dat"));
}

TEST_HARNESS_MAIN
