// SPDX-License-Identifier: GPL-2.0
/* Turning the events on and off at awkward times, and several users at once. */
#include "rig_harness.h"

/* Runs a job that has an event of every kind, and then its ring's timeout handler. */
static struct sim_job eventful_job(void)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX), other = rig_queue(0, SIM_RING_GFX);
	struct sim_queue far = rig_queue(1, SIM_RING_GFX);
	struct sim_job first = rig_hold(&far, "a");
	struct sim_job job = rig_submit(&queue, .after = &first.fence);
	struct sim_job behind = rig_submit(&other);

	/* The scheduler took the two in turn, so it has stopped at the dependency. */
	RIG_MUST(sim_job_wait(&behind, SIM_STAGE_FREED));
	rig_finish(&first);
	RIG_MUST(sim_job_wait(&job, SIM_STAGE_FREED));
	RIG_MUST(sim_queue_fault(&queue));
	return job;
}

RIG_TEST(each_event_alone)
{
	static const char *const stories[RIG_TYPES] = {
		"queue", "dep(a job)", "blocked(a job)", "run", "done(0)", "", "",
	};

	for (int type = 0; type < RIG_TYPES; type++) {
		struct sim_job job;
		size_t count;

		rig_trace_enable(&rig, 1U << type);
		rig_trace_read(&rig);
		rig.count = 0;

		job = eventful_job();
		EXPECT_STREQ(stories[type], rig_story(&job));
		count = rig_count(NULL, type);
		EXPECT_GT(count, 0U);
		EXPECT_EQ(count, rig.count);
	}
}

RIG_TEST(on_and_off_in_flight)
{
	struct sim_job running, queued, late;
	struct sim_queue queue;

	rig_trace_enable(&rig, 0);
	queue = rig_queue(0, SIM_RING_COPY);
	running = rig_hold(&queue, NULL);
	queued = rig_submit(&queue, .outcome = SIM_ERROR);

	rig_trace_enable(&rig, RIG_ALL);
	rig_finish(&running);
	EXPECT_STREQ("done(0)", rig_story(&running));
	EXPECT_STREQ("run done(-5)", rig_story(&queued));

	late = rig_hold(&queue, NULL);
	rig_trace_enable(&rig, 0);
	rig_finish(&late);
	EXPECT_STREQ("queue run", rig_story(&late));
}

static struct sim_job hang_in_recovery(const struct sim_queue *queue)
{
	struct sim_job job = rig_submit(queue, .outcome = SIM_HANG_RESUBMIT,
					.flags = SIM_SUBMIT_HOLD_RECOVERY);

	RIG_MUST(sim_job_wait(&job, SIM_STAGE_RECOVERY));
	return job;
}

RIG_TEST(on_and_off_during_recovery)
{
	struct sim_queue queue;
	struct sim_job job;

	rig_trace_enable(&rig, 0);
	queue = rig_queue(0, SIM_RING_GFX);
	job = hang_in_recovery(&queue);
	rig_trace_enable(&rig, RIG_ALL);
	rig_finish(&job);
	EXPECT_STREQ("done(-62)", rig_story(&job));
	rig_await_ring(rig_await(&job, RIG_DONE).sched_id, RIG_TIMEOUT_END);
	EXPECT_EQ(0U, rig_count(NULL, RIG_TIMEOUT));

	job = hang_in_recovery(&queue);
	rig_trace_enable(&rig, 0);
	rig_finish(&job);
	EXPECT_STREQ("queue run", rig_story(&job));
	EXPECT_EQ(1U, rig_count(NULL, RIG_TIMEOUT));
	EXPECT_EQ(1U, rig_count(NULL, RIG_TIMEOUT_END));
}

RIG_TEST(two_instances_and_a_filter)
{
	struct sim_job good, bad, last;
	struct sim_queue queue;
	struct rig_trace other;

	rig_trace_open(&other, "other");
	rig_trace_enable(&other, 1 << RIG_RUN | 1 << RIG_DONE);
	RIG_MUST(tracefs_event_file_write(other.instance, "gpuline", "job_done", "filter",
					  "error < 0 && ring == \"gfx\""));

	queue = rig_queue(0, SIM_RING_GFX);
	good = rig_submit(&queue);
	bad = rig_submit(&queue, .outcome = SIM_ERROR);
	EXPECT_STREQ("queue run done(0)", rig_story(&good));
	EXPECT_STREQ("queue run done(-5)", rig_story(&bad));
	EXPECT_STREQ("run", rig_trace_story(&other, &good));
	EXPECT_STREQ("run done(-5)", rig_trace_story(&other, &bad));

	/* The probes stay for the user that is left. */
	rig_trace_close(&other);
	last = rig_submit(&queue);
	EXPECT_STREQ("queue run done(0)", rig_story(&last));
}

TEST_HARNESS_MAIN
