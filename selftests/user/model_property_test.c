// SPDX-License-Identifier: GPL-2.0
/* The model against a simulated scheduler that knows the truth, and against nonsense. */
#include "analysis/summary/summary.h"
#include "kselftest_harness.h"
#include "output/timeline/timeline.h"
#include "output/report/report.h"
#include "story.h"

#define SEEDS		40
#define JOBS		600
#define RINGS		3
#define CONTEXTS	7
#define ROOM		2

struct truth {
	struct fence_id id;
	u32 ring;
	int dep;		/* an earlier job, or -1 */
	int context_prev;
	s64 queued, ready, run, start, done;
};

/* Rings that hold ROOM jobs and finish them in order. */
struct gpu {
	struct story story;
	struct truth jobs[JOBS];
	int queued, finished;
	int last_in_context[CONTEXTS];
	int hardware[RINGS][ROOM];
	int held[RINGS];
	u64 seed;
	s64 now;
};

static void gpu_queue(struct gpu *gpu)
{
	static const char *const names[RINGS] = { "gfx", "compute", "copy" };
	u32 context = story_random(&gpu->seed, CONTEXTS);
	int prev = gpu->last_in_context[context];
	struct truth *job = &gpu->jobs[gpu->queued];

	*job = (struct truth){
		.id = FENCE(2 * context + 1, prev < 0 ? 1 : gpu->jobs[prev].id.seqno + 1),
		.ring = context % RINGS, .context_prev = prev, .queued = gpu->now,
		.dep = gpu->queued - 1 - (int)story_random(&gpu->seed, 20),
	};
	story_as(&gpu->story, 100 + context, "client");
	story_at(&gpu->story, "card0", names[job->ring], job->ring + 1);
	story_queue(&gpu->story, gpu->now, job->id);
	if (job->dep >= 0)
		story_dep(&gpu->story, gpu->now, job->id, gpu->jobs[job->dep].id,
			  DEP_IS_JOB | (gpu->jobs[job->dep].done ? DEP_SIGNALED : 0));
	gpu->last_in_context[context] = gpu->queued++;
}

static void gpu_run(struct gpu *gpu, u32 ring)
{
	for (int i = 0; i < gpu->queued && gpu->held[ring] < ROOM; i++) {
		struct truth *job = &gpu->jobs[i];
		s64 dep = job->dep < 0 ? 1 : gpu->jobs[job->dep].done;
		s64 turn = job->context_prev < 0 ? 1 : gpu->jobs[job->context_prev].run;

		if (job->ring != ring || job->run || !dep || !turn)
			continue;
		job->ready = max(job->queued, max(dep, turn));
		job->run = gpu->now;
		job->start = gpu->now;
		gpu->hardware[ring][gpu->held[ring]++] = i;
		story_run(&gpu->story, gpu->now, job->id);
		return;
	}
}

static void gpu_finish(struct gpu *gpu, u32 ring)
{
	int *hardware = gpu->hardware[ring];

	if (!gpu->held[ring])
		return;
	gpu->jobs[hardware[0]].done = gpu->now;
	story_done(&gpu->story, gpu->now, gpu->jobs[hardware[0]].id, 0);
	gpu->finished++;
	hardware[0] = hardware[1];
	if (--gpu->held[ring])
		gpu->jobs[hardware[0]].start = gpu->now;
}

static void gpu_begin(struct gpu *gpu, u64 seed)
{
	*gpu = (struct gpu){ .seed = seed << 32, .now = 1 };
	memset(gpu->last_in_context, 0xff, sizeof(gpu->last_in_context));
	story_begin(&gpu->story);
}

static void gpu_step(struct gpu *gpu)
{
	u32 ring = story_random(&gpu->seed, RINGS), action = story_random(&gpu->seed, 7);

	gpu->now += 1 + story_random(&gpu->seed, 50000);
	if (!action && gpu->queued < JOBS && gpu->queued - gpu->finished < 20)
		gpu_queue(gpu);
	else if (action < 4)
		gpu_run(gpu, ring);
	else
		gpu_finish(gpu, ring);
}

static bool agrees(const struct job *job, const struct truth *truth)
{
	return job->queued == truth->queued && job->ready == truth->ready &&
	       job->run == truth->run && job->start == truth->start && job->done == truth->done;
}

TEST(times_are_the_true_ones)
{
	const struct filter all = FILTER_ALL;
	static struct gpu gpu;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		struct summary summary;
		s64 busy = 0;

		for (gpu_begin(&gpu, seed); gpu.finished < JOBS;)
			gpu_step(&gpu);
		summary_make(&summary, story_end(&gpu.story, gpu.now), &all);
		for (const struct truth *job = gpu.jobs; job < gpu.jobs + JOBS; job++) {
			ASSERT_TRUE(agrees(story_job(&gpu.story, job->id), job));
			busy += job->done - job->start;
		}
		ASSERT_EQ(busy, summary.all.busy);
		ASSERT_EQ(JOBS, summary.all.complete);
		summary_free(&summary);
		story_free(&gpu.story);
	}
}

TEST(retiring_changes_no_time_and_bounds_the_size)
{
	static struct gpu gpu;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		s64 retired = 0;
		int checked = 0;

		for (gpu_begin(&gpu, seed); gpu.finished < JOBS;) {
			for (int i = 0; i < 100; i++)
				gpu_step(&gpu);
			story_end(&gpu.story, gpu.now);
			for (int i = 0; i < gpu.queued; i++) {
				const struct truth *job = &gpu.jobs[i];

				if (job->done <= retired)
					continue;
				ASSERT_TRUE(agrees(story_job(&gpu.story, job->id), job));
				checked++;
			}
			retired = gpu.now;
			model_prune(gpu.story.model, retired + 1);
			ASSERT_LT(gpu.story.model->jobs.len, 70);
			ASSERT_LT(gpu.story.model->deps.len, 70);
		}
		ASSERT_EQ(JOBS, checked);
		story_free(&gpu.story);
	}
}

static struct fence_id any_fence(u64 *seed)
{
	return FENCE(story_random(seed, 3), story_random(seed, 12));
}

static struct event any_job_event(struct story *story, u64 *seed, s64 now)
{
	struct event event = { .type = story_random(seed, EVENT_VBLANK + 1) };
	struct ring_id place = { story->place.dev, story->place.ring, story_random(seed, 2) };

	place.ring = place.sched_id ? place.ring : NAME_UNKNOWN;
	switch (event.type) {
	case EVENT_JOB_DEP:
	case EVENT_JOB_BLOCKED:
		event.dep = (struct event_dep){ any_fence(seed), any_fence(seed),
						story_random(seed, DEP_EVENT_FLAGS + 1) };
		break;
	case EVENT_JOB_NAMED:
		event.named = (struct event_named){ any_fence(seed), any_fence(seed) };
		break;
	case EVENT_TIMEOUT:
	case EVENT_TIMEOUT_END:
		event.place = place;
		break;
	case EVENT_FENCE_SIGNAL:
	case EVENT_FENCE_WAIT:
	case EVENT_FENCE_WAIT_END:
		event.fence.id = any_fence(seed);
		break;
	case EVENT_VBLANK:
		event.type = story_random(seed, 8) ? EVENT_TASK : EVENT_LOST;
		event.lost = (struct event_lost){ event.type == EVENT_LOST ? now - 2 : 0,
						  event.type == EVENT_LOST ? EVENTS_ALL : 0 };
		break;
	default:
		event.job = (struct event_job){ any_fence(seed), place,
						story_random(seed, JOB_EVENT_FLAGS + 1) };
		event.job.ago = story_random(seed, 8);
		event.job.execution_ns = story_random(seed, 8);
		event.job.error = -(int)story_random(seed, 4);
	}
	return event;
}

static bool times_are_ordered(const struct job *job)
{
	const s64 times[] = { job->queued, job->ready, job->run, job->start, job->done };
	s64 latest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		if (time_known(times[i]) && times[i] < latest)
			return false;
		latest = max(latest, times[i]);
	}
	return true;
}

TEST(nonsense_keeps_times_in_order_and_can_be_shown)
{
	const struct filter all = FILTER_ALL;
	FILE *out = fopen("/dev/null", "we");

	for (u64 round = 0; round < UINT64_C(10) * SEEDS; round++) {
		u64 seed = round << 32;
		struct summary summary;
		struct story story;

		story_begin(&story);
		for (s64 now = 5; now < 300; now++) {
			story_event(&story, now, any_job_event(&story, &seed, now));
			if (now % 100 != 99)
				continue;
			story_end(&story, now);
			vec_for_each(job, &story.model->jobs)
				ASSERT_TRUE(times_are_ordered(job));
			summary_make(&summary, story.model, &all);
			failures_write_failed_jobs(&summary, JOBS, "", out);
			ascii_write(&summary, 80, true, out);
			summary_free(&summary);
			model_prune(story.model, now - 20);
			model_prune_tasks(story.model);
		}
		story_free(&story);
	}
	fclose(out);
}

static int compare_values(const void *a, const void *b)
{
	return compare(*(const s64 *)a, *(const s64 *)b);
}

TEST(percentiles_are_those_of_sorting)
{
	static s64 values[1000];
	u64 seed = 0;

	for (int round = 0; round < 300; round++) {
		u32 count = 1 + story_random(&seed, ARRAY_SIZE(values));
		struct percentiles percentiles;

		for (u32 i = 0; i < count; i++)
			values[i] = (s64)story_random(&seed, 1 + round) << story_random(&seed, 50);
		percentiles = percentiles_of(values, count);
		qsort(values, count, sizeof(*values), compare_values);
		ASSERT_EQ(values[(count + 1) / 2 - 1], percentiles.p50);
		ASSERT_EQ(values[(count * 99 + 99) / 100 - 1], percentiles.p99);
		ASSERT_EQ(values[count - 1], percentiles.max);
	}
}

TEST_HARNESS_MAIN
