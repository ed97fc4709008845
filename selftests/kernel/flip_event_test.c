// SPDX-License-Identifier: GPL-2.0
/* flip_queue, flip_dep and flip_end, which must mean the same on every kernel. */
#include <pthread.h>

#include "flip_rig.h"
#include "rig_harness.h"

#define commit(display, ...) RIG_MUST(kms_commit(display, &(struct kms_commit){ __VA_ARGS__ }))

static struct kms_display display;

static void __attribute__((constructor)) create_flip_rig(void)
{
	flip_rig_create();
}

static void start(const char *parameters)
{
	flip_rig_start(parameters);
	flip_rig_open(&display, 0);
}

/* Waits until the one commit on one CRTC has ended. */
static const char *finish(void)
{
	RIG_MUST(kms_wait(&display, ~0U));
	flip_await(FLIP_END, 0);
	return flip_story();
}

/* The flags of the one commit on one CRTC, whose events are then forgotten. */
static uint64_t finish_flags(void)
{
	uint64_t flags;

	finish();
	flags = flip_await(FLIP_QUEUE, 0).flags;
	flip_forget();
	return flags;
}

static bool waits_for(const struct flip_event *dep, const struct sim_fence *fence)
{
	return dep->dep_context == fence->context && dep->dep_seqno == fence->seqno;
}

static void *flip_in_thread(void *tid)
{
	*(pid_t *)tid = gettid();
	commit(&display, .crtcs = 2);
	return NULL;
}

RIG_TEST(process_device_and_crtc)
{
	struct flip_event queue, delivered, end;
	pthread_t thread;
	pid_t tid;

	flip_rig_start("");
	flip_rig_open(&display, 1);
	RIG_MUST(-pthread_create(&thread, NULL, flip_in_thread, &tid));
	RIG_MUST(-pthread_join(thread, NULL));
	EXPECT_STREQ("queue1 delivered1 end1", finish());

	queue = flip_await(FLIP_QUEUE, 0);
	EXPECT_EQ((uint64_t)getpid(), queue.tgid);
	EXPECT_EQ((uint64_t)tid, queue.common_pid);
	EXPECT_STREQ("gpuline_kms.1", queue.dev);
	EXPECT_STREQ("gpuline_kms", queue.driver);
	EXPECT_EQ(display.outputs[1].crtc_id, queue.crtc_id);
	EXPECT_EQ(0U, queue.flags);

	delivered = flip_await(FLIP_DELIVERED, 0);
	EXPECT_NE(0U, queue.file);
	EXPECT_EQ(delivered.file, queue.file);
	EXPECT_GT(queue.seq, 0U);
	EXPECT_LT(queue.seq, delivered.seq);

	end = flip_await(FLIP_END, 0);
	EXPECT_EQ(queue.flip_id, end.flip_id);
	EXPECT_STREQ("gpuline_kms.1", end.dev);
}

/* The nth flip of each CRTC on each device has the nth delivery with its file and CRTC. */
RIG_TEST(flips_equal_deliveries)
{
	enum { ROUNDS = 20, FLIPS = 4 * ROUNDS };
	uint32_t seqs[FLIPS], used[FLIPS] = {};
	struct kms_display displays[2];
	uint64_t first;

	flip_rig_start("");
	flip_rig_open(&displays[0], 0);
	flip_rig_open(&displays[1], 1);
	for (int n = 0; n < FLIPS; n += 4) {
		for (int i = 0; i < 4; i++)
			commit(&displays[i / 2], .crtcs = 1U << i % 2);
		for (int i = 0; i < 4; i++) {
			RIG_MUST(kms_wait(&displays[i / 2], 1U << i % 2));
			seqs[n + i] = displays[i / 2].outputs[i % 2].seq;
		}
	}
	flip_await(FLIP_END, FLIPS - 1);
	ASSERT_EQ(FLIPS, flip_count(FLIP_QUEUE));
	ASSERT_EQ(FLIPS, flip_count(FLIP_DELIVERED));
	ASSERT_EQ(FLIPS, flip_count(FLIP_END));

	first = flip_await(FLIP_QUEUE, 0).flip_id;
	for (size_t n = 0; n < FLIPS; n++) {
		struct flip_event queue = flip_await(FLIP_QUEUE, n), other;
		size_t i = 0;

		EXPECT_EQ(first + n, queue.flip_id);
		EXPECT_STREQ(n & 2 ? "gpuline_kms.1" : "gpuline_kms.0", queue.dev);
		EXPECT_EQ(n % 2, queue.crtc);
		if (n >= 4)
			EXPECT_GE(queue.seq, seqs[n - 4]);

		do
			other = flip_await(FLIP_DELIVERED, i++);
		while (other.order < queue.order || other.file != queue.file ||
		       other.crtc != queue.crtc);
		EXPECT_EQ(seqs[n], other.seq);
		EXPECT_EQ(0U, used[i - 1]++);

		for (i = 0; flip_await(FLIP_END, i).flip_id != queue.flip_id; i++)
			;
		EXPECT_GT(flip_await(FLIP_END, i).order, other.order);
		other = flip_await(FLIP_END, i);
		EXPECT_STREQ(queue.dev, other.dev);
		EXPECT_EQ(queue.crtc, other.crtc);
	}
}

RIG_TEST(late_job_on_two_crtcs)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_job job = rig_hold(&queue, NULL);
	uint64_t id;

	start("");
	commit(&display, .crtcs = 3, .fence = &job.fence);
	EXPECT_STREQ("queue0 queue1 dep0 dep1", flip_story());
	rig_finish(&job);

	id = flip_await(FLIP_QUEUE, 0).flip_id;
	for (size_t i = 0; i < 2; i++) {
		struct flip_event dep = flip_await(FLIP_DEP, i);

		EXPECT_TRUE(waits_for(&dep, &job.fence));
		EXPECT_EQ(GPULINE_DEP_JOB, dep.flags);
		EXPECT_EQ(display.outputs[i].primary_id, dep.plane_id);
		EXPECT_EQ(id, dep.flip_id);
		EXPECT_EQ(id, flip_await(FLIP_QUEUE, i).flip_id);
		EXPECT_EQ(id, flip_await(FLIP_END, i).flip_id);
		EXPECT_EQ(i, flip_await(FLIP_END, i).crtc);
	}
}

RIG_TEST(signalled_fence)
{
	struct sim_fence fence = rig_foreign(NULL);
	struct flip_event dep;

	start("");
	RIG_MUST(sim_fence_signal(&fence));
	commit(&display, .crtcs = 1, .fence = &fence);
	EXPECT_STREQ("queue0 dep0 delivered0 end0", finish());
	dep = flip_await(FLIP_DEP, 0);
	EXPECT_TRUE(waits_for(&dep, &fence));
	EXPECT_EQ(GPULINE_DEP_SIGNALED, dep.flags);
}

RIG_TEST(legacy_flip_with_implicit_fences)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_job job = rig_hold(&queue, NULL);
	struct sim_fence fence = rig_foreign(NULL);
	int jobs = 0;

	start("");
	RIG_MUST(kms_attach_fence(&display, 0, &job.fence));
	RIG_MUST(kms_attach_fence(&display, 0, &fence));
	RIG_MUST(kms_page_flip(&display, 0, 0));
	rig_finish(&job);
	EXPECT_STREQ("queue0 dep0 dep0", flip_story());
	RIG_MUST(sim_fence_signal(&fence));
	EXPECT_STREQ("queue0 dep0 dep0 delivered0 end0", finish());

	for (size_t i = 0; i < 2; i++) {
		struct flip_event dep = flip_await(FLIP_DEP, i);
		bool is_job = dep.flags & GPULINE_DEP_JOB;

		jobs += is_job;
		EXPECT_TRUE(waits_for(&dep, is_job ? &job.fence : &fence));
		EXPECT_EQ(GPULINE_DEP_IN_CONTAINER, dep.flags & ~GPULINE_DEP_JOB);
	}
	EXPECT_EQ(1, jobs);
}

RIG_TEST(long_list_of_fences_is_cut)
{
	enum { FENCES = 20 };
	struct sim_fence fences[FENCES], merged;
	const struct sim_fence *list[FENCES];
	size_t deps;

	for (int i = 0; i < FENCES; i++) {
		fences[i] = rig_foreign(NULL);
		list[i] = &fences[i];
	}
	RIG_MUST(sim_fence_merge(&merged, list, FENCES));

	start("crtcs=8");
	commit(&display, .crtcs = 0xff, .fence = &merged);
	for (int i = 0; i < FENCES; i++)
		RIG_MUST(sim_fence_signal(&fences[i]));

	/* Each array counts as one more, so three fit, and the fourth is the last event. */
	deps = flip_count(FLIP_DEP);
	ASSERT_EQ(3U * FENCES + 1, deps);
	for (size_t i = 0; i < deps - 1; i++)
		EXPECT_EQ(GPULINE_DEP_IN_CONTAINER, flip_await(FLIP_DEP, i).flags);
	EXPECT_EQ(GPULINE_DEP_CUT | GPULINE_DEP_UNOPENED, flip_await(FLIP_DEP, deps - 1).flags);
	flip_await(FLIP_END, 7);
}

RIG_TEST(kinds_of_commit)
{
	const uint64_t dark = GPULINE_FLIP_INACTIVE | GPULINE_FLIP_SAME_FB;

	start("");
	RIG_MUST(kms_page_flip(&display, 0, DRM_MODE_PAGE_FLIP_ASYNC));
	EXPECT_EQ(GPULINE_FLIP_ASYNC, finish_flags());
	commit(&display, .crtcs = 1, .change = KMS_REDRAW);
	EXPECT_EQ(GPULINE_FLIP_SAME_FB, finish_flags());
	commit(&display, .crtcs = 1, .change = KMS_CURSOR);
	EXPECT_EQ(GPULINE_FLIP_SAME_FB, finish_flags());
	commit(&display, .crtcs = 1, .change = KMS_OFF);
	EXPECT_EQ(GPULINE_FLIP_MODESET | dark, finish_flags());

	commit(&display, .crtcs = 1, .change = KMS_OFF, .no_event = true);
	EXPECT_STREQ("queue0 end0", finish());
	EXPECT_EQ(GPULINE_FLIP_NO_EVENT | dark, finish_flags());
	commit(&display, .crtcs = 1, .change = KMS_ON);
	EXPECT_EQ(GPULINE_FLIP_MODESET, finish_flags());
}

RIG_TEST(no_event_requested)
{
	start("");
	commit(&display, .crtcs = 2, .no_event = true);
	EXPECT_STREQ("queue1 delivered1 end1", finish());
	EXPECT_EQ(0U, flip_await(FLIP_QUEUE, 0).file);
	EXPECT_EQ(0U, flip_await(FLIP_DELIVERED, 0).file);
	EXPECT_EQ(0U, finish_flags());
}

RIG_TEST(device_without_vblanks)
{
	start("vblank=0");
	commit(&display, .crtcs = 2);
	EXPECT_STREQ("queue1 delivered1 end1", finish());
	EXPECT_EQ(0U, flip_await(FLIP_QUEUE, 0).seq);
	EXPECT_EQ(GPULINE_FLIP_NO_VBLANK, finish_flags());
}

RIG_TEST(blocking_commit_is_not_seen)
{
	start("");
	commit(&display, .crtcs = 1, .blocking = true);
	commit(&display, .crtcs = 2);
	EXPECT_STREQ("delivered0 queue1 delivered1 end1", finish());
}

RIG_TEST(too_many_commits)
{
	enum { DEVICES = GPULINE_FLIP_MAX_COMMITS / KMS_MAX_CRTCS + 1 };
	struct sim_fence fence = rig_foreign(NULL);
	struct kms_display displays[DEVICES];

	flip_rig_start("devices=5 crtcs=16 vblank=0");
	for (int i = 0; i < DEVICES; i++)
		flip_rig_open(&displays[i], i);
	for (int i = 0; i <= GPULINE_FLIP_MAX_COMMITS; i++)
		commit(&displays[i / KMS_MAX_CRTCS], .crtcs = 1U << i % KMS_MAX_CRTCS,
		       .fence = &fence);
	RIG_MUST(sim_fence_signal(&fence));
	flip_await(FLIP_END, GPULINE_FLIP_MAX_COMMITS - 1);
	RIG_MUST(kms_wait(&displays[DEVICES - 1], 1));

	for (size_t i = 0; i <= GPULINE_FLIP_MAX_COMMITS; i++)
		EXPECT_EQ(i < GPULINE_FLIP_MAX_COMMITS ? 0U : GPULINE_FLIP_NO_END,
			  flip_await(FLIP_QUEUE, i).flags & GPULINE_FLIP_NO_END);

	commit(&displays[0], .crtcs = 1);
	EXPECT_EQ(flip_await(FLIP_QUEUE, GPULINE_FLIP_MAX_COMMITS + 1).flip_id,
		  flip_await(FLIP_END, GPULINE_FLIP_MAX_COMMITS).flip_id);
}

RIG_TEST(each_event_alone)
{
	static const char *const stories[] = { "queue0", "dep0", "end0" };
	struct sim_fence fence = rig_foreign(NULL);

	/* The ring events would keep two of the three probes attached. */
	rig_trace_enable(&rig, 0);
	start("");
	RIG_MUST(sim_fence_signal(&fence));
	for (int type = FLIP_QUEUE; type <= FLIP_END; type++) {
		flip_enable(0);
		flip_enable(1U << type);
		commit(&display, .crtcs = 1, .fence = &fence);
		RIG_MUST(kms_wait(&display, 1));
		flip_await(type, 0);
		EXPECT_STREQ(stories[type], flip_story());
		flip_forget();
	}
}

/* A commit that outlives the probes must not lend its id to the next one of its worker. */
RIG_TEST(off_and_on_in_flight)
{
	struct sim_fence fence = rig_foreign(NULL);

	start("");
	commit(&display, .crtcs = 1, .fence = &fence);
	flip_enable(0);
	flip_enable(FLIP_ALL & ~(1U << FLIP_DELIVERED));
	RIG_MUST(sim_fence_signal(&fence));
	RIG_MUST(kms_wait(&display, 1));

	commit(&display, .crtcs = 2);
	EXPECT_STREQ("queue0 dep0 queue1 end1", finish());
}

TEST_HARNESS_MAIN
