// SPDX-License-Identifier: GPL-2.0
/* job_dep and job_blocked, which must mean the same on every kernel. */
#include "rig_harness.h"

static struct sim_fence merge(const struct sim_fence *a, const struct sim_fence *b)
{
	struct sim_fence merged;

	RIG_MUST(sim_fence_merge(&merged, (const struct sim_fence *[]){ a, b }, 2));
	return merged;
}

static struct sim_timeline timeline(void)
{
	struct sim_timeline timeline;

	RIG_MUST(sim_timeline_create(&timeline, &rig_gpu[0]));
	return timeline;
}

/* A job on the first device's gfx ring; returns once the scheduler has stopped at @dep. */
static struct sim_job blocked_job(struct sim_dep dep)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_job job = rig_submit(&queue, .deps = &dep, .dep_count = 1);
	struct sim_job behind;

	/* A scheduler does one thing at a time, so this runs after the last job_blocked. */
	rig_await(&job, RIG_BLOCKED);
	queue = rig_queue(0, SIM_RING_GFX);
	behind = rig_submit(&queue);
	RIG_MUST(sim_job_wait(&behind, SIM_STAGE_RUN));
	return job;
}

static struct sim_job blocked_on(const struct sim_fence *fence)
{
	return blocked_job((struct sim_dep){ .fence = fence });
}

static struct sim_job blocked_on_point(const struct sim_timeline *timeline, uint64_t point)
{
	return blocked_job((struct sim_dep){ .timeline = timeline, .point = point });
}

/* The job "a", which cannot run before @gate signals and then stays on its engine. */
static struct sim_job gated_job(const struct sim_queue *queue, struct sim_fence *gate)
{
	struct sim_job job;

	*gate = rig_foreign("gate");
	job = rig_submit(queue, .after = gate, .flags = SIM_SUBMIT_HOLD);
	rig_name(&job.fence, "a");
	return job;
}

/* The story of @job, which must run while the gated job has yet to finish. */
static const char *story_past_gate(const struct sim_job *job, const struct sim_job *gated,
				   const struct sim_fence *gate)
{
	RIG_MUST(sim_fence_signal(gate));
	rig_await(job, RIG_RUN);
	rig_finish(gated);
	return rig_story(job);
}

RIG_TEST(job_on_another_device)
{
	struct sim_job first, job;
	struct sim_queue queue;

	queue = rig_queue(1, SIM_RING_GFX);
	first = rig_hold(&queue, "a");
	job = blocked_on(&first.fence);
	rig_finish(&first);
	EXPECT_STREQ("queue dep(a job) blocked(a job) run done(0)", rig_story(&job));
	EXPECT_LT(rig_await(&first, RIG_DONE).order, rig_await(&job, RIG_RUN).order);
}

RIG_TEST(vgem_fence)
{
	struct sim_fence fence;
	struct sim_job job;

	RIG_MUST(sim_fence_vgem(&fence));
	rig_name(&fence, "vgem");
	job = blocked_on(&fence);
	sim_fence_signal(&fence);
	EXPECT_STREQ("queue dep(vgem) blocked(vgem) run done(0)", rig_story(&job));
}

RIG_TEST(fence_past_32_bits)
{
	struct sim_fence fence;
	struct sim_job job;

	RIG_MUST(sim_fence_foreign(&fence, &rig_gpu[0], 0xfedcba9876543210,
				   SIM_FENCE_WIDE_CONTEXT));
	ASSERT_GT(fence.context, UINT32_MAX);
	rig_name(&fence, "wide");
	job = blocked_on(&fence);
	RIG_MUST(sim_fence_signal(&fence));
	EXPECT_STREQ("queue dep(wide) blocked(wide) run done(0)", rig_story(&job));
}

RIG_TEST(already_signalled)
{
	struct sim_queue queue, other;
	struct sim_job first, job;
	struct sim_fence fence;

	queue = rig_queue(0, SIM_RING_GFX);
	other = rig_queue(0, SIM_RING_COPY);
	first = rig_hold(&other, "a");
	rig_finish(&first);
	fence = rig_foreign("f");
	RIG_MUST(sim_fence_signal(&fence));

	job = rig_submit(&queue, .after = &first.fence, .dep_count = 1,
			 .deps = &(struct sim_dep){ .fence = &fence });
	EXPECT_STREQ("queue dep(a job signaled) dep(f signaled) run done(0)", rig_story(&job));
}

RIG_TEST(same_entity)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_fence gate;
	struct sim_job first = gated_job(&queue, &gate);
	struct sim_job job = rig_submit(&queue, .after = &first.fence);

	EXPECT_STREQ("queue dep(a job run_only) run done(0)", story_past_gate(&job, &first, &gate));
}

RIG_TEST(same_scheduler_before_it_runs)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_fence gate;
	struct sim_job first = gated_job(&queue, &gate);
	struct sim_job job = blocked_on(&first.fence);

	EXPECT_STREQ("queue dep(a job run_only) blocked(a job run_only) run done(0)",
		     story_past_gate(&job, &first, &gate));
}

/* From another device, with a scheduler and without. */
RIG_TEST(scheduled_fence)
{
	static const enum sim_ring rings[] = { SIM_RING_GFX, SIM_RING_DIRECT };

	for (int i = 0; i < 2; i++) {
		struct sim_queue queue = rig_queue(1, SIM_RING_GFX), other = rig_queue(0, rings[i]);
		struct sim_fence gate;
		struct sim_job first = gated_job(&queue, &gate);
		struct sim_dep dep = { .fence = &first.fence, .scheduled = true };
		struct sim_job job = rig_submit(&other, .deps = &dep, .dep_count = 1);

		rig_await(&job, RIG_BLOCKED);
		EXPECT_STREQ("queue dep(a job run_only) blocked(a job run_only) run done(0)",
			     story_past_gate(&job, &first, &gate));
	}
}

RIG_TEST(same_scheduler_after_it_ran)
{
	struct sim_job first, second, job;
	struct sim_queue queue, other;

	queue = rig_queue(0, SIM_RING_COMPUTE);
	other = rig_queue(0, SIM_RING_COMPUTE);
	first = rig_hold(&other, "a");
	/* Only now is it certain that the first one's scheduled fence has signalled. */
	second = rig_hold(&other, NULL);
	job = rig_submit(&queue, .after = &first.fence);

	rig_await(&job, RIG_RUN);
	rig_finish(&first);
	rig_finish(&second);
	EXPECT_STREQ("queue dep(a job run_only signaled) run done(0)", rig_story(&job));
}

RIG_TEST(same_scheduler_without_pipelining)
{
	struct sim_job first, job;
	struct sim_queue queue;

	if (!(rig_gpu[0].features & SIM_FEATURE_DONT_PIPELINE))
		SKIP(return, "this scheduler lacks DRM_SCHED_FENCE_DONT_PIPELINE");

	queue = rig_queue(0, SIM_RING_GFX);
	first = rig_submit(&queue, .flags = SIM_SUBMIT_HOLD | SIM_SUBMIT_DONT_PIPELINE);
	rig_name(&first.fence, "a");
	job = blocked_on(&first.fence);
	rig_finish(&first);
	EXPECT_STREQ("queue dep(a job) blocked(a job) run done(0)", rig_story(&job));
}

RIG_TEST(same_scheduler_after_an_error)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX), other = rig_queue(0, SIM_RING_GFX);
	struct sim_job first = rig_submit(&other, .outcome = SIM_ERROR);
	struct sim_job job;
	const char *story;

	rig_name(&first.fence, "a");
	ASSERT_STREQ("queue run done(-5)", rig_story(&first));
	job = rig_submit(&queue, .after = &first.fence);

	/* A scheduler that leaves the error on the hardware fence makes no exception for it. */
	if (sim_fence_status(&first.fence) < 0)
		story = "queue dep(a job signaled) run done(0)";
	else
		story = "queue dep(a job run_only signaled) run done(0)";
	EXPECT_STREQ(story, rig_story(&job));
}

RIG_TEST(known_only_to_prepare_job)
{
	struct sim_fence fence;
	struct sim_job job;

	fence = rig_foreign("f");
	job = blocked_job((struct sim_dep){ .fence = &fence, .prepare = true });
	RIG_MUST(sim_fence_signal(&fence));
	EXPECT_STREQ("queue blocked(f) run done(0)", rig_story(&job));
}

RIG_TEST(job_outlives_its_scheduler)
{
	struct sim_queue_create args = {
		.ring_mask = 1 << SIM_RING_COPY,
		.flags = SIM_QUEUE_OWN_SCHED,
	};
	struct sim_job first, job;
	struct sim_queue queue;

	RIG_MUST(sim_queue_create(&queue, &rig_gpu[1], &args));
	first = rig_hold(&queue, "a");
	rig_finish(&first);
	RIG_MUST(sim_queue_destroy(&queue));
	sim_close(&rig_gpu[1]);

	queue = rig_queue(0, SIM_RING_GFX);
	job = rig_submit(&queue, .after = &first.fence);
	EXPECT_STREQ("queue dep(a job signaled) run done(0)", rig_story(&job));
}

/* Inside a container, a job on the same scheduler is awaited to its end. */
RIG_TEST(array)
{
	struct sim_fence early, late, merged;
	struct sim_job first, job;
	struct sim_queue queue;

	/* A merge sorts by context, and each of these takes the next. */
	queue = rig_queue(0, SIM_RING_GFX);
	first = rig_hold(&queue, "a");
	early = rig_foreign("early");
	late = rig_foreign("late");
	merged = merge(&early, &late);
	merged = merge(&merged, &first.fence);
	RIG_MUST(sim_fence_signal(&early));

	job = blocked_on(&merged);
	RIG_MUST(sim_fence_signal(&late));
	rig_finish(&first);
	EXPECT_STREQ(rig_story(&job),
		     "queue dep(a job inside) dep(early signaled inside) dep(late inside) blocked(a job inside) blocked(late inside) run done(0)");
}

RIG_TEST(timeline_point)
{
	struct sim_fence gone, second, future;
	struct sim_timeline points;
	struct sim_job first, job;
	struct sim_queue queue;

	queue = rig_queue(1, SIM_RING_GFX);
	first = rig_hold(&queue, "a");
	gone = rig_foreign("gone");
	second = rig_foreign("b");
	future = rig_foreign("future");
	points = timeline();
	RIG_MUST(sim_timeline_add(&points, &first.fence));
	RIG_MUST(sim_timeline_add(&points, &gone));
	RIG_MUST(sim_timeline_add(&points, &second));
	RIG_MUST(sim_timeline_add(&points, &future));
	RIG_MUST(sim_fence_signal(&gone));

	job = blocked_on_point(&points, 3);
	RIG_MUST(sim_fence_signal(&second));
	rig_finish(&first);
	EXPECT_STREQ(rig_story(&job),
		     "queue dep(b inside) dep(a job inside) blocked(b inside) blocked(a job inside) run done(0)");
}

RIG_TEST(timeline_begins_with_a_plain_fence)
{
	struct sim_fence plain = rig_foreign("plain"), next = rig_foreign("next");
	struct sim_timeline points = timeline();
	struct sim_job job;

	/* Point 0 is the syncobj's own fence, with no chain node around it. */
	points.last_point = UINT64_MAX;
	RIG_MUST(sim_timeline_add(&points, &plain));
	RIG_MUST(sim_timeline_add(&points, &next));

	job = blocked_on_point(&points, 1);
	RIG_MUST(sim_fence_signal(&plain));
	RIG_MUST(sim_fence_signal(&next));
	EXPECT_STREQ(rig_story(&job),
		     "queue dep(next inside) dep(plain inside) blocked(next inside) blocked(plain inside) run done(0)");
}

RIG_TEST(array_on_a_timeline)
{
	struct sim_fence a, b, c, merged;
	struct sim_job own, later;
	struct sim_timeline points;

	a = rig_foreign("a");
	b = rig_foreign("b");
	c = rig_foreign("c");
	merged = merge(&a, &b);
	points = timeline();
	RIG_MUST(sim_timeline_add(&points, &merged));
	RIG_MUST(sim_timeline_add(&points, &c));

	own = blocked_on_point(&points, 1);
	later = blocked_on_point(&points, 2);
	RIG_MUST(sim_fence_signal(&a));
	RIG_MUST(sim_fence_signal(&b));
	RIG_MUST(sim_fence_signal(&c));
	EXPECT_STREQ(rig_story(&own),
		     "queue dep(a inside) dep(b inside) blocked(a inside) blocked(b inside) run done(0)");
	EXPECT_STREQ(rig_story(&later),
		     "queue dep(c inside) dep(? inside unopened) blocked(c inside) blocked(? inside unopened) run done(0)");
}

static size_t count_flagged(const struct sim_job *job, enum rig_type type, unsigned int flag)
{
	size_t count = 0;

	for (size_t i = 0; i < rig.count; i++)
		count += rig.events[i].type == type &&
			 rig.events[i].fence_context == job->fence.context &&
			 (rig.events[i].flags & flag);
	return count;
}

RIG_TEST(at_and_past_the_bound)
{
	struct sim_fence fences[GPULINE_DEP_MAX_FENCES + 8], merged;
	const struct sim_fence *list[GPULINE_DEP_MAX_FENCES + 8];
	const size_t max = GPULINE_DEP_MAX_FENCES;
	struct sim_timeline points;
	struct sim_job jobs[2][2];

	points = timeline();
	for (size_t i = 0; i < max + 8; i++) {
		fences[i] = rig_foreign(NULL);
		list[i] = &fences[i];
		RIG_MUST(sim_timeline_add(&points, &fences[i]));
	}

	for (size_t past = 0; past < 2; past++) {
		RIG_MUST(sim_fence_merge(&merged, list, max + 8 * past));
		jobs[past][0] = blocked_on(&merged);
		jobs[past][1] = blocked_on_point(&points, max + 8 * past);
	}
	for (size_t i = 0; i < max + 8; i++)
		RIG_MUST(sim_fence_signal(&fences[i]));

	for (size_t past = 0; past < 2; past++) {
		for (int kind = 0; kind < 2; kind++) {
			const struct sim_job *job = &jobs[past][kind];

			rig_await(job, RIG_DONE);
			EXPECT_EQ(max + past, rig_count(job, RIG_DEP));
			EXPECT_EQ(max + past, rig_count(job, RIG_BLOCKED));
			EXPECT_EQ(past, count_flagged(job, RIG_DEP, GPULINE_DEP_UNOPENED));
			EXPECT_EQ(past, count_flagged(job, RIG_BLOCKED, GPULINE_DEP_UNOPENED));
		}
	}
}

/* Queues a job with @count dependencies on @fence, which does not hold the job up. */
static struct sim_job job_with_deps(const struct sim_fence *fence, uint32_t count)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_job job = rig_submit(&queue, .after = fence, .dep_copies = count - 1);

	RIG_MUST(sim_job_wait(&job, SIM_STAGE_FREED));
	return job;
}

RIG_TEST(list_at_and_past_the_bound)
{
	struct sim_fence fence = rig_foreign("f");
	struct sim_job job;

	RIG_MUST(sim_fence_signal(&fence));
	for (uint32_t past = 0; past < 2; past++) {
		job = job_with_deps(&fence, GPULINE_JOB_MAX_FENCES + past);
		EXPECT_EQ(GPULINE_JOB_MAX_FENCES, rig_count(&job, RIG_DEP));
		EXPECT_EQ(past, count_flagged(&job, RIG_DEP, GPULINE_DEP_CUT));
	}
	EXPECT_NE(NULL, strstr(rig_story(&job), "dep(f signaled) dep(f signaled cut) run"));
}

RIG_TEST(list_of_merged_fences_is_cut)
{
	struct sim_fence a = rig_foreign("a"), b = rig_foreign("b"), merged = merge(&a, &b);
	struct sim_job job;

	RIG_MUST(sim_fence_signal(&a));
	RIG_MUST(sim_fence_signal(&b));
	RIG_MUST(sim_fence_wait(&merged));
	job = job_with_deps(&merged, 1000);
	EXPECT_LE(rig_count(&job, RIG_DEP), GPULINE_JOB_MAX_FENCES);
	EXPECT_GT(rig_count(&job, RIG_DEP), GPULINE_JOB_MAX_FENCES / 2);
	EXPECT_EQ(1U, count_flagged(&job, RIG_DEP, GPULINE_DEP_CUT));
	EXPECT_NE(NULL, strstr(rig_story(&job), " cut) run"));
}

/* An XArray shows a reserved slot as an internal entry, which is no fence. */
RIG_TEST(reserved_slot)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	struct sim_fence fence = rig_foreign("f");
	struct sim_job job;

	RIG_MUST(sim_fence_signal(&fence));
	job = rig_submit(&queue, .after = &fence, .flags = SIM_SUBMIT_RESERVE_DEP);
	EXPECT_STREQ("queue dep(f signaled) run done(0)", rig_story(&job));
}

/* Points signal and are freed while the probe walks past them; it must name no other fence. */
RIG_TEST(timeline_under_churn)
{
	struct sim_queue producer, consumer;
	struct sim_timeline points;
	struct sim_job job;
	size_t seen = 0;

	producer = rig_queue(1, SIM_RING_COMPUTE);
	consumer = rig_queue(0, SIM_RING_COMPUTE);
	points = timeline();
	for (int i = 0; i < 200; i++) {
		struct sim_dep dep = { .timeline = &points, .point = i + 1 };

		job = rig_submit(&producer, .duration_ns = i % 16 ? 20 * SIM_US : 4 * SIM_MS);
		RIG_MUST(sim_timeline_add(&points, &job.fence));
		sim_fence_close(&job.fence);
		job = rig_submit(&consumer, .deps = &dep, .dep_count = 1, .no_fd = true);
	}
	rig_await(&job, RIG_DONE);

	for (size_t i = 0; i < rig.count; i++) {
		const struct rig_event *event = &rig.events[i];

		/* The kernel may put a signalled stub in place of a point that has passed. */
		if (event->fence_context != consumer.context || !event->dep_context ||
		    (event->flags & GPULINE_DEP_UNOPENED))
			continue;
		ASSERT_EQ(producer.context, event->dep_context);
		ASSERT_LE(event->dep_seqno, event->fence_seqno);
		ASSERT_TRUE(event->flags & GPULINE_DEP_JOB);
		seen++;
	}
	EXPECT_GT(seen, 0U);
}

TEST_HARNESS_MAIN
