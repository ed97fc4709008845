// SPDX-License-Identifier: GPL-2.0
/* What the model makes of each kind of story. */
#include "analysis/why/path.h"
#include "analysis/summary/summary.h"
#include "kselftest_harness.h"
#include "story.h"

#define A1	FENCE(3, 1)
#define A2	FENCE(3, 2)
#define B1	FENCE(5, 1)
#define B2	FENCE(5, 2)
#define FOREIGN	FENCE(9, (UINT64_C(1) << 32) + 7)

FIXTURE(model) {
	struct story story;
};

FIXTURE_SETUP(model)
{
	story_begin(&self->story);
}

FIXTURE_TEARDOWN(model)
{
	story_free(&self->story);
}

#define S		(&self->story)
#define JOB(id)		story_job(S, id)
#define PHASE(id, name)	job_phase_ns(JOB(id), PHASE_##name)

static void queue_and_run(struct story *story, s64 time, struct fence_id job)
{
	story_queue(story, time, job);
	story_run(story, time + 1, job);
}

/* A live reader names tasks before it has any event to take a time from. */
TEST_F(model, naming_a_task_does_not_start_the_trace)
{
	story_event(S, 0, (struct event){ .type = EVENT_TASK, .task = { 7, 7 } });
	story_queue(S, 5000, A1);
	S->info.start = 4000;
	EXPECT_EQ(4000, story_end(S, 6000)->start);
}

TEST_F(model, phases)
{
	queue_and_run(S, 10, A1);
	story_at(S, "card1", "gfx", 2);
	queue_and_run(S, 12, B1);
	story_at(S, "card0", "gfx", 1);
	story_queue(S, 20, FENCE(7, 1));
	story_dep(S, 20, FENCE(7, 1), B1, DEP_IS_JOB);
	story_done(S, 50, B1, 0);
	story_run(S, 57, FENCE(7, 1));
	story_done(S, 100, A1, 0);
	story_done(S, 190, FENCE(7, 1), 0);
	story_end(S, 200);

	EXPECT_EQ(30, PHASE(FENCE(7, 1), DEPENDENCY));
	EXPECT_EQ(7, PHASE(FENCE(7, 1), SCHEDULER));
	EXPECT_EQ(43, PHASE(FENCE(7, 1), HW_QUEUE));
	EXPECT_EQ(90, PHASE(FENCE(7, 1), EXECUTION));
	EXPECT_EQ(TIME_UNKNOWN, PHASE(FENCE(7, 1), DEVICE));
	EXPECT_EQ(37, PHASE(B1, EXECUTION));
}

TEST_F(model, ready_after_the_previous_job_ran)
{
	story_queue(S, 10, A1);
	story_queue(S, 11, A2);
	story_queue(S, 12, B1);
	story_dep(S, 12, B1, A2, DEP_IS_JOB | DEP_RUN_ONLY);
	story_run(S, 40, A1);
	story_run(S, 45, A2);
	story_run(S, 47, B1);
	story_end(S, 50);

	EXPECT_EQ(40, JOB(A2)->ready);
	EXPECT_EQ(45, JOB(B1)->ready);
}

TEST_F(model, foreign_fence_past_32_bits)
{
	story_queue(S, 10, A1);
	story_dep(S, 10, A1, FOREIGN, 0);
	story_as(S, 77, "camera");
	story_signal(S, 60, FOREIGN);
	story_run(S, 61, A1);
	story_end(S, 70);

	EXPECT_EQ(60, JOB(A1)->ready);
	EXPECT_EQ(77, task_pid(S->model, S->model->fences.at[0].signaler));
}

TEST_F(model, ready_is_unknown_without_the_signal)
{
	story_queue(S, 10, A1);
	story_dep(S, 10, A1, FOREIGN, 0);
	story_run(S, 61, A1);
	story_end(S, 70);

	EXPECT_EQ(TIME_UNKNOWN, JOB(A1)->ready);
	EXPECT_EQ(51, PHASE(A1, WAIT));
}

TEST_F(model, a_killed_job_is_no_completion)
{
	queue_and_run(S, 10, A1);
	story_queue(S, 12, B1);
	story_done(S, 80, B1, -ESRCH);
	story_done(S, 100, A1, -EIO);
	story_end(S, 100);

	EXPECT_EQ(JOB_STATE_KILLED, job_state(JOB(B1)));
	EXPECT_EQ(JOB_STATE_FAILED, job_state(JOB(A1)));
	EXPECT_EQ(11, JOB(A1)->start);
}

TEST_F(model, a_timeout_names_the_oldest_job)
{
	queue_and_run(S, 10, A1);
	queue_and_run(S, 20, B1);
	story_timeout(S, 500);
	story_done(S, 510, A1, -ETIME);
	story_timeout_end(S, 520);
	story_done(S, 600, B1, 0);
	story_end(S, 700);

	EXPECT_EQ(JOB_STATE_HUNG, job_state(JOB(A1)));
	EXPECT_EQ(JOB_STATE_DONE, job_state(JOB(B1)));
	EXPECT_EQ(520, S->model->timeouts.at[0].to);
}

TEST_F(model, a_timeout_that_finds_nothing)
{
	story_timeout(S, 5);
	story_timeout_end(S, 6);
	queue_and_run(S, 10, A1);
	story_timeout(S, 500);
	story_timeout_end(S, 520);
	story_end(S, 550);
	EXPECT_EQ(JOB_STATE_RUNNING, job_state(JOB(A1)));
	story_done(S, 600, A1, 0);
	story_end(S, 700);

	EXPECT_EQ(JOB_STATE_DONE, job_state(JOB(A1)));
	EXPECT_TRUE(JOB(A1)->flags & JOB_TIMED_OUT);
	EXPECT_FALSE(S->model->timeouts.at[0].hang);
	EXPECT_FALSE(S->model->timeouts.at[1].hang);
}

TEST_F(model, a_job_that_times_out_twice_hangs_once)
{
	queue_and_run(S, 10, A1);
	story_timeout(S, 500);
	story_timeout_end(S, 501);
	story_timeout(S, 1000);
	story_done(S, 1010, A1, -ECANCELED);
	story_timeout_end(S, 1020);
	story_end(S, 1100);

	EXPECT_EQ(JOB_STATE_HUNG, job_state(JOB(A1)));
	EXPECT_FALSE(S->model->timeouts.at[0].hang);
	EXPECT_TRUE(S->model->timeouts.at[0].repeat);
	EXPECT_TRUE(S->model->timeouts.at[1].hang);
	EXPECT_FALSE(S->model->timeouts.at[1].repeat);
}

TEST_F(model, a_job_that_stays_stuck_hangs_once)
{
	const struct timeout *timeouts;

	queue_and_run(S, 10, A1);
	story_timeout(S, 500);
	story_timeout_end(S, 501);
	story_timeout(S, 1000);
	story_timeout_end(S, 1001);
	story_end(S, 2LL * JOB_STUCK_NS);
	timeouts = S->model->timeouts.at;
	EXPECT_TRUE(timeouts[0].hang);
	EXPECT_FALSE(timeouts[1].hang);

	/* A recovery that never returns is the one to show. */
	story_timeout(S, 2LL * JOB_STUCK_NS + 1);
	story_end(S, 2LL * JOB_STUCK_NS + 2);
	timeouts = S->model->timeouts.at;
	EXPECT_EQ(JOB_STATE_HUNG, job_state(JOB(A1)));
	EXPECT_FALSE(timeouts[0].hang || timeouts[1].hang);
	EXPECT_TRUE(timeouts[2].hang);
}

TEST_F(model, dropped_at_a_reset_without_an_error)
{
	struct event done = {
		.type = EVENT_JOB_DONE,
		.job = { A1, S->place, JOB_HAS_RING | JOB_HAS_ERROR | JOB_NO_HARDWARE },
	};

	queue_and_run(S, 10, A1);
	queue_and_run(S, 20, B1);
	story_timeout(S, 500);
	story_event(S, 510, done);
	done.job.fence = B1;
	story_event(S, 511, done);
	story_timeout_end(S, 520);
	story_end(S, 700);

	EXPECT_EQ(JOB_STATE_HUNG, job_state(JOB(A1)));
	EXPECT_EQ(JOB_STATE_FAILED, job_state(JOB(B1)));
}

TEST_F(model, tracing_began_during_the_hang)
{
	queue_and_run(S, 10, B1);
	story_timeout(S, 500);
	story_done(S, 510, A1, -ETIME);
	story_timeout_end(S, 520);
	story_done(S, 600, B1, 0);
	story_end(S, 700);

	EXPECT_EQ(JOB_STATE_HUNG, job_state(JOB(A1)));
	EXPECT_EQ(510, JOB(B1)->start);
}

TEST_F(model, open_jobs_and_what_they_wait_for)
{
	const struct model *model;

	queue_and_run(S, 10, FENCE(7, 1));
	queue_and_run(S, 12, B1);
	story_queue(S, 20, A1);
	story_dep(S, 20, A1, FOREIGN, 0);
	story_queue(S, NSEC_PER_SEC, A2);
	model = story_end(S, NSEC_PER_SEC + 100);

	EXPECT_EQ(JOB_STATE_RUNNING, job_state(JOB(B1)));
	EXPECT_EQ(BLOCKER_RING, blocker_of(model, job_find(model, B1)).kind);
	EXPECT_EQ(BLOCKER_FENCE, blocker_of(model, job_find(model, A1)).kind);
	EXPECT_EQ(BLOCKER_CONTEXT, blocker_of(model, job_find(model, A2)).kind);
	EXPECT_TRUE(job_is_stuck(model, JOB(A1)));
	EXPECT_FALSE(job_is_stuck(model, JOB(A2)));
}

TEST_F(model, an_end_that_could_not_show_is_not_stuck)
{
	queue_and_run(S, 10, A1);
	story_lost(S, 20, 30);
	story_end(S, 5 * NSEC_PER_SEC);
	EXPECT_EQ(JOB_STATE_UNKNOWN, job_state(JOB(A1)));

	queue_and_run(S, 6 * NSEC_PER_SEC, B1);
	queue_and_run(S, 6 * NSEC_PER_SEC + 5, B2);
	story_done(S, 6 * NSEC_PER_SEC + 9, B2, 0);
	story_end(S, 9 * NSEC_PER_SEC);
	EXPECT_EQ(JOB_STATE_UNKNOWN, job_state(JOB(B1)));
}

TEST_F(model, ends_were_not_recorded)
{
	S->info.types = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN);
	queue_and_run(S, 10, A1);
	story_end(S, 5 * NSEC_PER_SEC);

	EXPECT_EQ(JOB_STATE_UNKNOWN, job_state(JOB(A1)));
}

TEST_F(model, runs_were_not_recorded)
{
	S->info.types &= ~BIT(EVENT_JOB_RUN);
	story_queue(S, 10, A1);
	story_queue(S, 11, A2);
	story_dep(S, 11, A2, A1, DEP_IS_JOB | DEP_RUN_ONLY);
	story_queue(S, 12, B1);
	story_dep(S, 12, B1, FOREIGN, 0);
	story_queue(S, 13, B2);
	story_end(S, 5 * NSEC_PER_SEC);

	EXPECT_EQ(JOB_STATE_UNFINISHED, job_state(JOB(A1)));
	EXPECT_EQ(JOB_STATE_UNFINISHED, job_state(JOB(A2)));
	EXPECT_EQ(BLOCKER_NONE, blocker_of(S->model, job_find(S->model, A2)).kind);
	EXPECT_EQ(JOB_STATE_WAITING, job_state(JOB(B1)));
	EXPECT_EQ(JOB_STATE_WAITING, job_state(JOB(B2)));
	EXPECT_TRUE(job_is_stuck(S->model, JOB(A1)));
}

TEST_F(model, a_loss_hides_the_start)
{
	queue_and_run(S, 10, A1);
	story_lost(S, 20, 30);
	story_done(S, 100, A1, 0);
	story_end(S, 100);

	EXPECT_EQ(TIME_UNKNOWN, PHASE(A1, EXECUTION));
	EXPECT_EQ(90, PHASE(A1, LATENCY));
}

TEST_F(model, device_time_is_never_busy_time)
{
	const struct filter all = FILTER_ALL;
	struct summary summary;

	queue_and_run(S, 10, A1);
	story_at(S, "card0", "gfx", 2);
	queue_and_run(S, 20, B1);
	story_done(S, 50, A1, 0);
	story_done(S, 90, B1, 0);
	summary_make(&summary, story_end(S, 100), &all);

	EXPECT_EQ(69, PHASE(B1, DEVICE));
	EXPECT_EQ(TIME_UNKNOWN, JOB(B1)->start);
	EXPECT_EQ(1, summary.rings.len);
	EXPECT_EQ(TIME_UNKNOWN, summary.rings.at[0].counts.busy);
	summary_free(&summary);
}

TEST_F(model, completions_out_of_order)
{
	queue_and_run(S, 10, A1);
	queue_and_run(S, 20, B1);
	story_done(S, NSEC_PER_MSEC, B1, 0);
	story_done(S, 2 * NSEC_PER_MSEC, A1, 0);
	story_end(S, 2 * NSEC_PER_MSEC);

	EXPECT_EQ(RING_OUT_OF_ORDER, S->model->rings.at[0].mode);
	EXPECT_EQ(TIME_UNKNOWN, PHASE(A1, EXECUTION));
}

TEST_F(model, effect_before_cause)
{
	story_run(S, 10, A1);
	story_queue(S, 11, A1);
	story_done(S, 30, A1, 0);
	story_end(S, 30);

	EXPECT_EQ(1, S->model->jobs.len);
	EXPECT_EQ(0, PHASE(A1, WAIT));
}

TEST_F(model, named_late)
{
	struct fence_id placeholder = FENCE(FENCE_UNNAMED | 1, 1);

	queue_and_run(S, 10, placeholder);
	story_at(S, "card0", "copy", 2);
	story_queue(S, 20, B1);
	story_dep(S, 20, B1, A1, 0);
	story_done(S, 50, placeholder, 0);
	story_event(S, 50, (struct event){ .type = EVENT_JOB_NAMED, .named = { placeholder, A1 } });
	story_run(S, 55, B1);
	story_end(S, 60);

	EXPECT_EQ(10, JOB(A1)->queued);
	EXPECT_EQ(50, JOB(B1)->ready);
}

TEST_F(model, idle_tasks_prune)
{
	for (s32 pid = 100; pid < 200; pid++)
		story_as(S, pid, "cc1");
	story_as(S, 200, "game");
	queue_and_run(S, 10, A1);
	story_end(S, 20);
	model_prune_tasks(S->model);

	EXPECT_EQ(1, S->model->tasks.len);
	EXPECT_EQ(NONE, task_find(S->model, 150));
	EXPECT_EQ(JOB(A1)->task, task_find(S->model, 200));
	EXPECT_STREQ("game", task_comm(S->model, job_client(S->model, JOB(A1))));
}

static void switch_to(struct story *story, s64 time, s32 next, enum task_state state)
{
	story_event(story, time, (struct event){
		.type = EVENT_SWITCH, .sched_switch = { story->pid, next, state },
	});
	story->pid = next;
}

TEST_F(model, woken_by_a_job)
{
	const struct task *task;

	story_as(S, 40, "game");
	queue_and_run(S, 10, A1);
	switch_to(S, 20, 0, TASK_SLEEPING);
	S->in_irq = true;
	story_done(S, 90, A1, 0);
	story_event(S, 91, (struct event){ .type = EVENT_WAKE, .wake = { 40, 0 } });
	S->in_irq = false;
	switch_to(S, 95, 40, TASK_RUNNABLE);
	story_end(S, 100);

	task = &S->model->tasks.at[task_find(S->model, 40)];
	EXPECT_EQ(TASK_SLEEPING, task_slice_at(task, 50)->state);
	EXPECT_EQ(WAKE_JOB, (u8)task_slice_at(task, 92)->wake);
	EXPECT_EQ(TASK_RUNNING, task_slice_at(task, 95)->state);
}

static void mark(struct story *story, s64 time, enum marker_kind kind)
{
	story_event(story, time, (struct event){
		.type = EVENT_MARKER, .marker = { kind, story_name(story, "frame"), PID_UNKNOWN },
	});
}

TEST_F(model, markers_nest_and_never_pair_across_a_loss)
{
	mark(S, 10, MARKER_BEGIN);
	story_lost(S, 11, 19);
	mark(S, 20, MARKER_BEGIN);
	mark(S, 30, MARKER_END);
	mark(S, 40, MARKER_END);
	story_end(S, 50);

	EXPECT_EQ(TIME_UNKNOWN, S->model->markers.at[0].to);
	EXPECT_EQ(30, S->model->markers.at[1].to);
	EXPECT_EQ(0, S->model->markers.at[1].parent);
}

TEST_HARNESS_MAIN
