// SPDX-License-Identifier: GPL-2.0
/* The fields of the job events, and how a job can end. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig_harness.h"

struct submitter {
	struct sim_queue queue;
	struct sim_job job;
	pid_t tid;
};

static void *submit_from_thread(void *data)
{
	struct submitter *submitter = data;

	submitter->tid = gettid();
	submitter->job = rig_submit(&submitter->queue, .duration_ns = SIM_MS);
	return NULL;
}

RIG_TEST(fields)
{
	struct rig_event queue, run, done;
	struct submitter sub;
	pthread_t thread;

	sub.queue = rig_queue(1, SIM_RING_COMPUTE);
	ASSERT_EQ(0, pthread_create(&thread, NULL, submit_from_thread, &sub));
	ASSERT_EQ(0, pthread_join(thread, NULL));
	ASSERT_STREQ("queue run done(0)", rig_story(&sub.job));

	queue = rig_await(&sub.job, RIG_QUEUE);
	EXPECT_STREQ("gpuline_sim.1", queue.dev);
	EXPECT_STREQ("compute", queue.ring);
	EXPECT_STREQ("gpuline_sim", queue.driver);
	EXPECT_EQ(getpid(), (pid_t)queue.tgid);
	EXPECT_EQ(sub.tid, (pid_t)queue.common_pid);
	EXPECT_EQ(1U, queue.credits);
	EXPECT_EQ(4U, queue.credit_limit);
	if (rig_gpu[1].features & SIM_FEATURE_CLIENT_ID) {
		EXPECT_EQ(rig_gpu[1].client_id, queue.client_id);
		EXPECT_EQ(0U, queue.flags);
	} else {
		EXPECT_EQ(0U, queue.client_id);
		EXPECT_EQ(GPULINE_JOB_NO_CLIENT, (int)queue.flags);
	}

	run = rig_await(&sub.job, RIG_RUN);
	EXPECT_STREQ(queue.dev, run.dev);
	EXPECT_STREQ(queue.ring, run.ring);
	EXPECT_EQ(queue.sched_id, run.sched_id);
	EXPECT_EQ(0U, run.flags);

	done = rig_await(&sub.job, RIG_DONE);
	EXPECT_STREQ(queue.dev, done.dev);
	EXPECT_STREQ(queue.ring, done.ring);
	EXPECT_EQ(queue.sched_id, done.sched_id);
	EXPECT_EQ(0U, done.flags);
}

static bool is_kernels(enum sim_ring ring, uint32_t flags)
{
	struct sim_queue queue = rig_queue(0, ring);
	struct sim_job job = rig_submit(&queue, .flags = flags);

	RIG_MUST(sim_job_wait(&job, SIM_STAGE_FREED));
	return rig_await(&job, RIG_QUEUE).flags & GPULINE_JOB_KERNEL;
}

/* The client's id decides; only where there is none does the thread. */
RIG_TEST(kernel_jobs)
{
	bool has_id = rig_gpu[0].features & SIM_FEATURE_CLIENT_ID;

	/* Only some drivers keep the id 0 for themselves. On the others it is no id. */
	EXPECT_FALSE(is_kernels(SIM_RING_GFX, SIM_SUBMIT_CLIENT_ZERO));
	EXPECT_TRUE(is_kernels(SIM_RING_GFX, SIM_SUBMIT_CLIENT_ZERO | SIM_SUBMIT_FROM_KTHREAD));
	EXPECT_EQ(has_id, is_kernels(SIM_RING_GFX, SIM_SUBMIT_CLIENT_MAX));
	EXPECT_NE(has_id, is_kernels(SIM_RING_GFX, SIM_SUBMIT_FROM_KTHREAD));
	EXPECT_TRUE(is_kernels(SIM_RING_DIRECT, SIM_SUBMIT_FROM_KTHREAD));
}

RIG_TEST(priority_rises_with_urgency)
{
	static const uint64_t ranks[SIM_PRIORITIES] = {
		[SIM_PRIORITY_LOW] = GPULINE_PRIORITY_LOW,
		[SIM_PRIORITY_NORMAL] = GPULINE_PRIORITY_NORMAL,
		[SIM_PRIORITY_HIGH] = GPULINE_PRIORITY_HIGH,
		[SIM_PRIORITY_KERNEL] = GPULINE_PRIORITY_KERNEL,
	};

	for (int priority = 0; priority < SIM_PRIORITIES; priority++) {
		struct sim_queue queue;
		struct sim_job job;

		RIG_MUST(sim_queue_open(&queue, &rig_gpu[0], SIM_RING_GFX, priority));
		job = rig_submit(&queue);
		EXPECT_EQ(ranks[priority], rig_await(&job, RIG_QUEUE).priority);
	}
}

/* The ring holds two jobs, so the rest stay in their queue. */
RIG_TEST(counts_and_hardware_fences)
{
	struct rig_event first, second;
	struct sim_queue queue;
	struct sim_job jobs[5];

	queue = rig_queue(0, SIM_RING_GFX);
	jobs[0] = rig_hold(&queue, NULL);
	jobs[1] = rig_hold(&queue, NULL);
	for (int i = 2; i < 5; i++) {
		jobs[i] = rig_submit(&queue);
		EXPECT_EQ(i - 2, (int)rig_await(&jobs[i], RIG_QUEUE).job_count);
	}
	EXPECT_EQ(1U, rig_await(&jobs[0], RIG_RUN).credits_in_flight);
	EXPECT_EQ(2U, rig_await(&jobs[1], RIG_RUN).credits_in_flight);

	rig_finish(&jobs[0]);
	rig_finish(&jobs[1]);
	EXPECT_STREQ("queue run done(0)", rig_story(&jobs[4]));

	first = rig_await(&jobs[0], RIG_DONE);
	second = rig_await(&jobs[1], RIG_DONE);
	EXPECT_NE(first.fence_context, first.hw_context);
	EXPECT_EQ(first.hw_context, second.hw_context);
	EXPECT_EQ(first.hw_seqno + 1, second.hw_seqno);

	/* The engine numbers the jobs of all its queues, and each queue only its own. */
	queue = rig_queue(0, SIM_RING_GFX);
	jobs[0] = rig_submit(&queue);
	EXPECT_EQ(first.hw_seqno + 5, rig_await(&jobs[0], RIG_DONE).hw_seqno);
}

RIG_TEST(credits)
{
	struct sim_queue queue;
	struct sim_job job;

	if (!(rig_gpu[0].features & SIM_FEATURE_CREDITS))
		SKIP(return, "this scheduler counts jobs, not credits");

	queue = rig_queue(0, SIM_RING_COMPUTE);
	job = rig_submit(&queue, .credits = 3);
	EXPECT_EQ(3U, rig_await(&job, RIG_QUEUE).credits);
	EXPECT_EQ(3U, rig_await(&job, RIG_RUN).credits_in_flight);
}

RIG_TEST(failures)
{
	struct sim_queue queue;
	struct sim_job job;

	queue = rig_queue(0, SIM_RING_GFX);
	job = rig_submit(&queue, .outcome = SIM_ERROR, .duration_ns = SIM_MS);
	EXPECT_STREQ("queue run done(-5)", rig_story(&job));
	job = rig_submit(&queue, .outcome = SIM_ERROR);
	EXPECT_STREQ("queue run done(-5)", rig_story(&job));
	job = rig_submit(&queue, .outcome = SIM_RUN_NULL);
	EXPECT_STREQ("queue run done(0 no_hw)", rig_story(&job));
	job = rig_submit(&queue, .outcome = SIM_RUN_ERROR);
	EXPECT_STREQ("queue run done(-12 no_hw)", rig_story(&job));
	EXPECT_EQ(0U, rig_await(&job, RIG_DONE).hw_context);
}

/* Sends the parent two jobs that are stuck behind a full ring, and waits to be killed. */
static void victim(int pipe_fd)
{
	struct sim_queue queue;
	struct sim_job jobs[2];

	RIG_MUST(sim_open(&rig_gpu[0], 0));
	queue = rig_queue(0, SIM_RING_COPY);
	jobs[0] = rig_submit(&queue);
	jobs[1] = rig_submit(&queue);
	RIG_MUST(write(pipe_fd, jobs, sizeof(jobs)));
	for (;;)
		pause();
}

RIG_TEST(killed_process)
{
	struct sim_job hog, jobs[2];
	struct sim_queue queue;
	int fds[2];
	pid_t pid;

	queue = rig_queue(0, SIM_RING_COPY);
	hog = rig_hold(&queue, NULL);

	RIG_MUST(pipe(fds));
	pid = RIG_MUST(fork());
	if (!pid)
		victim(fds[1]);
	ASSERT_EQ((ssize_t)sizeof(jobs), read(fds[0], jobs, sizeof(jobs)));
	RIG_MUST(kill(pid, SIGKILL));
	RIG_MUST(waitpid(pid, NULL, 0));

	for (int i = 0; i < 2; i++) {
		EXPECT_STREQ("copy", rig_await(&jobs[i], RIG_DONE).ring);
		EXPECT_EQ(pid, (pid_t)rig_await(&jobs[i], RIG_QUEUE).tgid);
		EXPECT_STREQ("queue done(-3 no_hw)", rig_trace_story(&rig, &jobs[i]));
	}
	rig_finish(&hog);
}

struct hang {
	struct sim_job guilty, innocent;
	struct rig_event timeout, end;
};

/* Two jobs of different clients are on the ring when the first hangs. */
static struct hang hang(enum sim_outcome outcome)
{
	struct sim_queue first = rig_queue(0, SIM_RING_GFX), second = rig_queue(0, SIM_RING_GFX);
	struct hang hang;
	uint64_t id;

	hang.guilty = rig_submit(&first, .outcome = outcome, .flags = SIM_SUBMIT_HOLD);
	id = rig_await(&hang.guilty, RIG_RUN).sched_id;
	hang.innocent = rig_submit(&second);
	RIG_MUST(sim_job_wait(&hang.innocent, SIM_STAGE_RUN));
	RIG_MUST(sim_job_release(&hang.guilty));

	hang.timeout = rig_await_ring(id, RIG_TIMEOUT);
	hang.end = rig_await_ring(id, RIG_TIMEOUT_END);
	return hang;
}

RIG_TEST(hang_cancels_jobs)
{
	struct rig_event done;
	const char *story;
	struct hang h;

	h = hang(SIM_HANG_CANCEL);
	EXPECT_STREQ("gpuline_sim.0", h.timeout.dev);
	EXPECT_STREQ("gfx", h.timeout.ring);

	done = rig_await(&h.guilty, RIG_DONE);
	EXPECT_LT(h.timeout.order, done.order);
	EXPECT_LT(done.order, h.end.order);

	/* Older schedulers tell the waiters of a dropped job that it succeeded. */
	RIG_MUST(sim_fence_wait(&h.innocent.fence));
	if (sim_fence_status(&h.innocent.fence) == 1)
		story = "queue run done(0 no_hw)";
	else
		story = "queue run done(-125 no_hw)";
	EXPECT_STREQ(story, rig_story(&h.guilty));
	EXPECT_STREQ(story, rig_story(&h.innocent));
	EXPECT_EQ(1U, rig_count(NULL, RIG_TIMEOUT));
	EXPECT_EQ(1U, rig_count(NULL, RIG_TIMEOUT_END));
}

RIG_TEST(hang_resubmits_the_innocent)
{
	struct hang h;

	h = hang(SIM_HANG_RESUBMIT);
	EXPECT_STREQ("queue run done(-62)", rig_story(&h.guilty));
	EXPECT_STREQ("queue run done(0)", rig_story(&h.innocent));
	EXPECT_LT(h.timeout.order, rig_await(&h.innocent, RIG_DONE).order);
}

RIG_TEST(hang_resubmits_all)
{
	struct hang h;

	h = hang(SIM_HANG_RETRY);
	EXPECT_STREQ("queue run done(0)", rig_story(&h.guilty));
	EXPECT_STREQ("queue run done(0)", rig_story(&h.innocent));
	EXPECT_LT(h.timeout.order, rig_await(&h.guilty, RIG_DONE).order);
}

RIG_TEST(handler_finds_nothing)
{
	struct rig_event done, timeout;
	struct sim_queue queue;
	struct sim_job job;

	queue = rig_queue(1, SIM_RING_COPY);
	job = rig_submit(&queue);
	EXPECT_STREQ("queue run done(0)", rig_story(&job));
	RIG_MUST(sim_queue_fault(&queue));

	done = rig_await(&job, RIG_DONE);
	timeout = rig_await_ring(done.sched_id, RIG_TIMEOUT);
	EXPECT_LT(done.order, timeout.order);
	EXPECT_LT(timeout.order, rig_await_ring(done.sched_id, RIG_TIMEOUT_END).order);
	EXPECT_EQ(1U, rig_count(&job, RIG_DONE));
}

static uint64_t ring_id(unsigned int gpu, enum sim_ring ring)
{
	struct sim_queue queue = rig_queue(gpu, ring);
	struct sim_job job = rig_submit(&queue);

	return rig_await(&job, RIG_DONE).sched_id;
}

RIG_TEST(every_ring_has_one_id)
{
	uint64_t ids[SIM_DEVICES * SIM_RINGS];

	for (int i = 0; i < SIM_DEVICES * SIM_RINGS; i++) {
		ids[i] = ring_id(i / SIM_RINGS, i % SIM_RINGS);
		for (int j = 0; j < i; j++)
			EXPECT_NE(ids[j], ids[i]);
	}
	EXPECT_EQ(ids[SIM_RING_VIDEO1], ring_id(0, SIM_RING_VIDEO1));
	EXPECT_EQ(ids[SIM_RING_DIRECT], ring_id(0, SIM_RING_DIRECT));
}

#define MANY 1024

RIG_TEST(scheduler_per_queue)
{
	struct sim_queue_create args = {
		.ring_mask = 1 << SIM_RING_COMPUTE,
		.flags = SIM_QUEUE_OWN_SCHED,
	};
	static struct sim_job jobs[MANY];
	static uint64_t ids[MANY];
	int same = 0, like_address = 0;

	for (int i = 0; i < MANY; i++) {
		struct sim_queue queue;

		RIG_MUST(sim_queue_create(&queue, &rig_gpu[0], &args));
		jobs[i] = rig_submit(&queue, .no_fd = true);
	}
	for (int i = 0; i < MANY; i++) {
		ids[i] = rig_await(&jobs[i], RIG_DONE).sched_id;
		ASSERT_EQ(ids[i], rig_await(&jobs[i], RIG_QUEUE).sched_id);
		like_address += ids[i] >> 48 == 0xffff;
		for (int j = 0; j < i; j++)
			same += ids[i] == ids[j];
	}
	EXPECT_EQ(0, same);
	EXPECT_LT(like_address, 8);
}

RIG_TEST(no_device)
{
	struct sim_queue queue;
	struct sim_job job;

	queue = rig_queue(0, SIM_RING_NODEV);
	job = rig_submit(&queue);
	ASSERT_STREQ("queue run done(0)", rig_story(&job));
	EXPECT_STREQ("", rig_await(&job, RIG_QUEUE).driver);

	for (size_t i = 0; i < rig.count; i++) {
		if (rig.events[i].fence_context != job.fence.context)
			continue;
		EXPECT_STREQ("", rig.events[i].dev);
		EXPECT_STREQ("nodev", rig.events[i].ring);
		EXPECT_TRUE(rig.events[i].flags & GPULINE_JOB_NO_DEVICE);
	}

	RIG_MUST(sim_queue_fault(&queue));
	EXPECT_STREQ("", rig_await_ring(rig_await(&job, RIG_RUN).sched_id, RIG_TIMEOUT).dev);
}

/* An idle entity goes to the ring with less work, and the two share a name. */
RIG_TEST(entity_moves)
{
	struct sim_queue_create args = { .ring_mask = 1 << SIM_RING_VIDEO0 | 1 << SIM_RING_VIDEO1 };
	struct sim_queue queue;

	RIG_MUST(sim_queue_create(&queue, &rig_gpu[0], &args));

	for (int busy = SIM_RING_VIDEO0; busy <= SIM_RING_VIDEO1; busy++) {
		enum sim_ring idle = SIM_RING_VIDEO0 + SIM_RING_VIDEO1 - busy;
		struct sim_queue hog_queue = rig_queue(0, busy);
		uint64_t id = ring_id(0, idle);
		struct sim_job hogs[16], job;

		for (int i = 0; i < 16; i++)
			hogs[i] = rig_submit(&hog_queue, .flags = i ? 0 : SIM_SUBMIT_HOLD);
		job = rig_submit(&queue);
		ASSERT_EQ(idle, job.ring);
		EXPECT_STREQ("queue run done(0)", rig_story(&job));
		EXPECT_EQ(id, rig_await(&job, RIG_QUEUE).sched_id);
		EXPECT_EQ(id, rig_await(&job, RIG_RUN).sched_id);
		EXPECT_EQ(id, rig_await(&job, RIG_DONE).sched_id);

		rig_finish(&hogs[0]);
		RIG_MUST(sim_job_wait(&hogs[15], SIM_STAGE_FREED));
	}
}

RIG_TEST(seqno_wraps)
{
	struct sim_queue_create args = {
		.ring_mask = 1 << SIM_RING_GFX,
		.last_seqno = UINT32_MAX - 1,
	};
	struct sim_job last, wrapped, waiter;
	struct sim_queue queue, other;

	RIG_MUST(sim_queue_create(&queue, &rig_gpu[0], &args));
	last = rig_hold(&queue, "last");
	wrapped = rig_hold(&queue, "wrapped");
	ASSERT_EQ(UINT32_MAX, last.fence.seqno);
	ASSERT_EQ(0U, wrapped.fence.seqno);

	other = rig_queue(1, SIM_RING_GFX);
	waiter = rig_submit(&other, .after = &wrapped.fence);
	rig_await(&waiter, RIG_BLOCKED);
	rig_finish(&last);
	rig_finish(&wrapped);
	EXPECT_STREQ("queue run done(0)", rig_story(&last));
	EXPECT_STREQ("queue run done(0)", rig_story(&wrapped));
	EXPECT_STREQ("queue dep(wrapped job) blocked(wrapped job) run done(0)", rig_story(&waiter));
}

RIG_TEST(driver_without_scheduler)
{
	struct sim_queue direct, gfx;
	struct sim_job first, job, last;
	struct rig_event event;

	direct = rig_queue(1, SIM_RING_DIRECT);
	gfx = rig_queue(0, SIM_RING_GFX);
	first = rig_hold(&gfx, "first");
	job = rig_submit(&direct, .after = &first.fence, .outcome = SIM_ERROR);
	rig_name(&job.fence, "direct");
	last = rig_submit(&gfx, .after = &job.fence);
	rig_await(&job, RIG_BLOCKED);
	rig_await(&last, RIG_BLOCKED);
	rig_finish(&first);
	EXPECT_STREQ("queue dep(first job) blocked(first job) run done(-5)", rig_story(&job));
	EXPECT_STREQ("queue dep(direct) blocked(direct) run done(0)", rig_story(&last));

	event = rig_await(&job, RIG_QUEUE);
	EXPECT_STREQ("gpuline_sim.1", event.dev);
	EXPECT_STREQ("direct", event.ring);
	EXPECT_STREQ("gpuline_sim", event.driver);
	EXPECT_EQ(getpid(), (pid_t)event.tgid);
	EXPECT_EQ(GPULINE_JOB_NO_SCHED | GPULINE_JOB_NO_CLIENT, (int)event.flags);
	EXPECT_EQ(0U, event.client_id | event.priority | event.job_count | event.credits |
		      event.credit_limit | rig_await(&job, RIG_RUN).credits_in_flight);
	EXPECT_EQ(event.sched_id, rig_await(&job, RIG_RUN).sched_id);

	event = rig_await(&job, RIG_DONE);
	EXPECT_EQ(GPULINE_JOB_NO_SCHED, (int)event.flags);
	EXPECT_EQ(job.fence.context, event.hw_context);
	EXPECT_EQ(job.fence.seqno, event.hw_seqno);

	RIG_MUST(sim_queue_fault(&direct));
	EXPECT_STREQ("direct", rig_await_ring(event.sched_id, RIG_TIMEOUT).ring);
	rig_await_ring(event.sched_id, RIG_TIMEOUT_END);
}

TEST_HARNESS_MAIN
