// SPDX-License-Identifier: GPL-2.0
/* Each cause of a late job, planted in a story; and unknown where the evidence is cut out. */
#include <errno.h>

#include "answer.h"
#include "kselftest_harness.h"

#define JOB	FENCE(2, 1)
#define OTHER	FENCE(4, 1)
#define FOREIGN	FENCE(9, 1)

FIXTURE(why) {
	struct story story;
	struct why why;
};

FIXTURE_SETUP(why)
{
	story_begin(&self->story);
	story_as(&self->story, 10, "app");
}

FIXTURE_TEARDOWN(why)
{
	why_free(&self->why);
	story_free(&self->story);
}

static const struct why *ask(FIXTURE_DATA(why) * self, s64 end, struct fence_id job)
{
	story_end(&self->story, end);
	answer_job(&self->why, &self->story, job);
	return &self->why;
}

#define EXPECT_PATH(self, expected, end) \
	EXPECT_PHRASE(expected, answer_path(ask(self, end, JOB)))
#define EXPECT_ANSWER(self, expected)	EXPECT_PHRASE(expected, words_sentence(&(self)->why))

TEST_F(why, long_job)
{
	story_queue(&self->story, 0, JOB);
	story_run(&self->story, MS(1), JOB);
	story_done(&self->story, MS(50), JOB, 0);
	EXPECT_PATH(self, "scheduler 2:1 1, execution 2:1 49", MS(60));
	EXPECT_ANSWER(self, "app's job 2:1 took 50.0 ms; 49.0 ms (98%) executing on card0 gfx");
}

TEST_F(why, late_scheduler)
{
	story_queue(&self->story, 0, JOB);
	story_run(&self->story, MS(40), JOB);
	story_done(&self->story, MS(50), JOB, 0);
	EXPECT_PATH(self, "scheduler 2:1 40, execution 2:1 10", MS(60));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 50.0 ms; 40.0 ms (80%) waiting for the scheduler of card0 gfx");
}

/* The dependency takes from 0 to 40 ms on another device, unless its events are left out. */
static void tell_dependency(struct story *s, bool with_other)
{
	story_as(s, 20, "decoder");
	story_at(s, "card1", "video", 2);
	if (with_other)
		story_submit(s, 0, OTHER);
	story_as(s, 10, "app");
	story_at(s, "card0", "gfx", 1);
	story_queue(s, MS(5), JOB);
	story_dep(s, MS(5), JOB, OTHER, DEP_IS_JOB);
	if (with_other)
		story_done(s, MS(40), OTHER, 0);
	story_run(s, MS(41), JOB);
	story_done(s, MS(45), JOB, 0);
}

TEST_F(why, dependency_on_another_device)
{
	tell_dependency(&self->story, true);
	EXPECT_PATH(self, "execution 4:1 35, scheduler 2:1 1, execution 2:1 4", MS(60));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 40.0 ms; 35.0 ms (88%) waiting for job 4:1 of decoder (pid 20) on card1 video");
}

TEST_F(why, dependency_cut_out)
{
	tell_dependency(&self->story, false);
	EXPECT_PATH(self, "unknown 36, execution 2:1 4", MS(60));
	EXPECT_EQ(CAUSE_UNKNOWN, self->why.culprit.segment.cause);
}

TEST_F(why, trace_without_dependencies_does_not_blame_the_scheduler)
{
	self->story.info.shows &= ~SHOWS_DEPS;
	story_queue(&self->story, 0, JOB);
	story_run(&self->story, MS(40), JOB);
	story_done(&self->story, MS(50), JOB, 0);
	EXPECT_PATH(self, "unknown 40, execution 2:1 10", MS(60));
}

TEST_F(why, last_dependency_wins)
{
	struct story *s = &self->story;

	story_at(s, "card0", "copy", 2);
	story_submit(s, 0, OTHER);
	story_at(s, "card0", "gfx", 1);
	story_queue(s, 0, JOB);
	story_dep(s, 0, JOB, OTHER, DEP_IS_JOB);
	story_dep(s, 0, JOB, FOREIGN, 0);
	story_signal(s, MS(19), FOREIGN);
	story_done(s, MS(20), OTHER, 0);
	story_run(s, MS(20), JOB);
	story_done(s, MS(21), JOB, 0);
	EXPECT_PATH(self, "execution 4:1 20, execution 2:1 1", MS(60));
}

TEST_F(why, chain_of_five)
{
	struct story *s = &self->story;

	for (u32 i = 5; i; i--) {
		story_at(s, "card0", i % 2 ? "gfx" : "copy", 2 - i % 2);
		story_queue(s, 0, FENCE(2 * i, 1));
		if (i < 5)
			story_dep(s, 0, FENCE(2 * i, 1), FENCE(2 * i + 2, 1), DEP_IS_JOB);
	}
	for (u32 i = 5, time = 0; i; i--) {
		story_run(s, MS(time), FENCE(2 * i, 1));
		time += i == 4 ? 30 : 2;
		story_done(s, MS(time), FENCE(2 * i, 1), 0);
	}
	EXPECT_PATH(self,
		    "execution 10:1 2, execution 8:1 30, execution 6:1 2, execution 4:1 2, execution 2:1 2",
		    MS(60));
	EXPECT_EQ(MS(30), self->why.culprit.ns);
}

TEST_F(why, job_ahead_on_the_ring)
{
	struct story *s = &self->story;

	story_as(s, 20, "blender");
	story_submit(s, 0, OTHER);
	story_as(s, 10, "app");
	story_submit(s, MS(10), JOB);
	story_done(s, MS(55), OTHER, 0);
	story_done(s, MS(60), JOB, 0);
	EXPECT_PATH(self, "execution 4:1 45, execution 2:1 5", MS(60));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 50.0 ms; 45.0 ms (90%) behind job 4:1 of blender (pid 20) on card0 gfx");
}

TEST_F(why, end_of_the_job_ahead_cut_out)
{
	struct story *s = &self->story;

	story_submit(s, 0, OTHER);
	story_submit(s, MS(10), JOB);
	story_done(s, MS(60), JOB, 0);
	EXPECT_PATH(self, "unknown 50", MS(60));
}

TEST_F(why, job_ahead_cut_out_but_for_its_credit)
{
	struct story *s = &self->story;

	story_queue(s, MS(10), JOB);
	story_event(s, MS(10), (struct event){
		.type = EVENT_JOB_RUN,
		.job = { .fence = JOB, .flags = JOB_HAS_CREDITS, .in_flight = 2 },
	});
	story_done(s, MS(60), JOB, 0);
	EXPECT_PATH(self, "unknown 50", MS(60));
}

TEST_F(why, lost_events)
{
	struct story *s = &self->story;

	story_submit(s, 0, JOB);
	story_lost(s, MS(10), MS(40));
	story_done(s, MS(50), JOB, 0);
	EXPECT_PATH(self, "unknown 40, execution 2:1 10", MS(60));
}

TEST_F(why, job_ahead_from_before_the_trace)
{
	struct story *s = &self->story;

	s->info.complete_from = MS(8);
	story_submit(s, MS(2), JOB);
	story_done(s, MS(40), OTHER, 0);
	story_done(s, MS(50), JOB, 0);
	EXPECT_PATH(self, "unknown 6, execution 4:1 32, execution 2:1 10", MS(60));
}

/* Another client keeps the ring full for 40 ms, with jobs of 2 ms. */
static void tell_flood(struct story *s, s64 signal_at)
{
	story_as(s, 20, "hog");
	for (u32 i = 1; i <= 20; i++) {
		story_submit(s, MS(2 * i - 2), FENCE(4, i));
		if (MS(2 * i - 2) == signal_at)
			story_signal(s, signal_at, FOREIGN);
		story_done(s, MS(2 * i), FENCE(4, i), 0);
	}
	story_run(s, MS(40), JOB);
	story_done(s, MS(45), JOB, 0);
}

TEST_F(why, starvation_blames_the_client)
{
	char *text;

	story_queue(&self->story, 0, JOB);
	tell_flood(&self->story, TIME_UNKNOWN);
	ask(self, MS(60), JOB);
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 45.0 ms; 40.0 ms (89%) behind 20 jobs of hog (pid 20), the longest 4:1 on card0 gfx");
	text = answer_text(&self->why);
	EXPECT_NE(NULL, strstr(text, "40.0 ms   89% #########  execution  behind 20 jobs"));
	free(text);
}

TEST_F(why, busy_ring_is_not_blamed_for_a_dependency)
{
	story_queue(&self->story, 0, JOB);
	story_dep(&self->story, 0, JOB, FOREIGN, 0);
	tell_flood(&self->story, MS(38));
	EXPECT_PATH(self, "fence 9:1 38, execution 4:20 2, execution 2:1 5", MS(60));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 45.0 ms; 38.0 ms (84%) waiting for fence 9:1, signalled by hog (pid 20)");
}

TEST_F(why, signal_cut_out)
{
	story_queue(&self->story, 0, JOB);
	story_dep(&self->story, 0, JOB, FOREIGN, 0);
	tell_flood(&self->story, TIME_UNKNOWN);
	EXPECT_PATH(self, "unknown 40, execution 2:1 5", MS(60));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 45.0 ms; 40.0 ms (89%) unknown: the trace does not show when fence 9:1 signalled");
}

TEST_F(why, earlier_job_of_the_context)
{
	struct story *s = &self->story;

	story_queue(s, 0, FENCE(2, 0));
	story_dep(s, 0, FENCE(2, 0), FOREIGN, 0);
	story_queue(s, MS(1), JOB);
	story_signal(s, MS(30), FOREIGN);
	story_run(s, MS(31), FENCE(2, 0));
	story_run(s, MS(31), JOB);
	story_done(s, MS(33), FENCE(2, 0), 0);
	story_done(s, MS(34), JOB, 0);
	EXPECT_PATH(self, "fence 9:1 29, scheduler 2:0 1, execution 2:0 2, execution 2:1 1",
		    MS(60));
}

static void tell_timeout(struct story *s, int error)
{
	story_as(s, 20, "shader");
	story_submit(s, 0, OTHER);
	story_as(s, 10, "app");
	story_submit(s, MS(10), JOB);
	story_timeout(s, MS(100));
	story_done(s, MS(101), OTHER, error);
	story_timeout_end(s, MS(105));
	story_done(s, MS(110), JOB, 0);
}

TEST_F(why, hang)
{
	tell_timeout(&self->story, -ETIME);
	EXPECT_PATH(self, "timeout 4:1 90, timeout 4:1 5, execution 2:1 5", MS(200));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 100 ms; 95.0 ms (95%) behind job 4:1 of shader (pid 20) on card0 gfx, which hung");
	answer_job(&self->why, &self->story, OTHER);
	EXPECT_ANSWER(self,
		      "shader's job 4:1 failed with ETIME after 101 ms; 101 ms (100%) hung on card0 gfx");
}

TEST_F(why, timeout_that_found_nothing_is_no_hang)
{
	tell_timeout(&self->story, 0);
	EXPECT_PATH(self, "execution 4:1 91, execution 2:1 9", MS(200));
}

TEST_F(why, dropped_without_an_error)
{
	struct story *s = &self->story;

	story_submit(s, 0, JOB);
	story_timeout(s, MS(100));
	story_event(s, MS(101), (struct event){
		.type = EVENT_JOB_DONE,
		.job = { JOB, s->place, JOB_HAS_RING | JOB_HAS_ERROR | JOB_NO_HARDWARE },
	});
	story_timeout_end(s, MS(105));
	ask(self, MS(200), JOB);
	EXPECT_ANSWER(self,
		      "app's job 2:1 was dropped at a reset after 101 ms; 101 ms (100%) hung on card0 gfx");
}

TEST_F(why, cancelled_before_the_job_that_hung)
{
	struct story *s = &self->story;

	story_submit(s, 0, OTHER);
	story_submit(s, MS(10), JOB);
	story_timeout(s, MS(100));
	story_done(s, MS(101), JOB, -ECANCELED);
	story_done(s, MS(102), OTHER, -ETIME);
	story_timeout_end(s, MS(105));
	EXPECT_PATH(self, "timeout 4:1 90, timeout 4:1 1", MS(200));
}

TEST_F(why, firmware_gives_suspects)
{
	struct story *s = &self->story;

	story_as(s, 20, "hog");
	story_at(s, "card0", "gfx", 2);
	story_submit(s, 0, OTHER);
	story_submit(s, 0, FENCE(4, 2));
	story_as(s, 30, "elsewhere");
	story_at(s, "card1", "gfx", 3);
	story_submit(s, 0, FENCE(6, 1));
	story_as(s, 10, "app");
	story_at(s, "card0", "gfx", 1);
	story_submit(s, MS(10), JOB);
	story_done(s, MS(30), OTHER, 0);
	story_done(s, MS(58), FENCE(4, 2), 0);
	story_done(s, MS(60), JOB, 0);
	story_done(s, MS(70), FENCE(6, 1), 0);
	EXPECT_PATH(self, "device 2:1 50", MS(80));
	EXPECT_ANSWER(self,
		      "app's job 2:1 took 50.0 ms; 50.0 ms (100%) inside the GPU on card0 gfx, executing or waiting; the suspect is hog (pid 20)");
	ASSERT_EQ(1, self->why.suspect_count);
	EXPECT_EQ(MS(48), self->why.suspects[0].ns);
	answer_job(&self->why, s, FENCE(4, 2));
	EXPECT_ANSWER(self,
		      "hog's job 4:2 took 58.0 ms; 58.0 ms (100%) inside the GPU on card0 gfx, where other clients' jobs only came later and left later");
}

TEST_F(why, suspect_from_before_the_trace)
{
	struct story *s = &self->story;

	story_submit(s, MS(10), JOB);
	story_at(s, "card0", "gfx", 2);
	story_done(s, MS(58), OTHER, 0);
	story_done(s, MS(60), JOB, 0);
	ASSERT_EQ(1, ask(self, MS(80), JOB)->suspect_count);
	EXPECT_EQ(MS(48), self->why.suspects[0].ns);
}

TEST_F(why, suspect_whose_jobs_overtake_each_other)
{
	struct story *s = &self->story;

	story_submit(s, 0, JOB);
	story_as(s, 20, "hog");
	story_at(s, "card0", "gfx", 2);
	story_queue(s, 0, OTHER);
	story_at(s, "card0", "gfx", 3);
	story_submit(s, 0, FENCE(6, 1));
	story_done(s, MS(40), FENCE(6, 1), 0);
	story_run(s, MS(45), OTHER);
	story_done(s, MS(50), OTHER, 0);
	story_done(s, MS(60), JOB, 0);
	ASSERT_EQ(1, ask(self, MS(80), JOB)->suspect_count);
	EXPECT_EQ(MS(45), self->why.suspects[0].ns);
}

TEST_F(why, killed_while_waiting)
{
	story_queue(&self->story, 0, JOB);
	story_dep(&self->story, 0, JOB, FOREIGN, 0);
	story_done(&self->story, MS(20), JOB, -ESRCH);
	EXPECT_PATH(self, "fence 9:1 20", MS(60));
	EXPECT_ANSWER(self,
		      "app's job 2:1 was killed after 20.0 ms; 20.0 ms (100%) waiting for fence 9:1, which was not seen to signal");
}

TEST_F(why, unfinished_down_to_a_fence)
{
	struct story *s = &self->story;

	story_queue(s, 0, OTHER);
	story_dep(s, 0, OTHER, FOREIGN, 0);
	story_queue(s, 0, FENCE(2, 0));
	story_dep(s, 0, FENCE(2, 0), OTHER, DEP_IS_JOB);
	story_queue(s, 0, JOB);
	EXPECT_PATH(self, "fence 9:1 2000", MS(2000));
	EXPECT_ANSWER(self,
		      "app's job 2:1 had not finished after 2.00 s; in the end it waits for fence 9:1, which was not seen to signal");
	EXPECT_EQ(3, self->why.chain.len);
}

TEST_F(why, slowest_was_queued_before_the_trace)
{
	const struct filter all = FILTER_ALL;
	struct story *s = &self->story;

	story_run(s, 0, JOB);
	story_at(s, "card0", "copy", 2);
	story_submit(s, MS(1), OTHER);
	story_done(s, MS(2), OTHER, 0);
	story_end(s, MS(2000));
	EXPECT_EQ(job_find(s->model, JOB), why_slowest_job(s->model, &all));
}

TEST_F(why, unfinished_behind_a_hang)
{
	struct story *s = &self->story;

	story_submit(s, 0, OTHER);
	story_queue(s, 0, JOB);
	story_timeout(s, MS(500));
	story_timeout_end(s, MS(501));
	ask(self, MS(2000), JOB);
	EXPECT_EQ(MS(2000), self->why.by_cause[CAUSE_TIMEOUT]);
	EXPECT_ANSWER(self,
		      "app's job 2:1 had not finished after 2.00 s; it waits for job 4:1 of app (pid 10) on card0 gfx, which hangs on the hardware");
}

TEST_F(why, deadlock_behind_the_second_dependency)
{
	struct story *s = &self->story;

	story_queue(s, 0, OTHER);
	story_dep(s, 0, OTHER, FENCE(4, 2), 0);
	story_queue(s, 0, FENCE(4, 2));
	story_queue(s, 0, JOB);
	story_dep(s, 0, JOB, FOREIGN, 0);
	story_dep(s, 0, JOB, OTHER, DEP_IS_JOB);
	ask(self, MS(2000), JOB);
	EXPECT_ANSWER(self,
		      "app's job 2:1 had not finished after 2.00 s; deadlock: job 4:1 of app (pid 10) on card0 gfx waits for itself through 1 other job");
}

TEST_F(why, queued_out_of_order_is_no_deadlock)
{
	story_queue(&self->story, 0, FENCE(2, 2));
	story_queue(&self->story, MS(1), JOB);
	EXPECT_FALSE(ask(self, MS(2000), JOB)->deadlock);
}

TEST_F(why, names_stay_text)
{
	char *text;

	story_as(&self->story, 10, "a\033[2J\nok 1");
	story_submit(&self->story, 0, JOB);
	story_done(&self->story, MS(1), JOB, 0);
	text = answer_text(ask(self, MS(2), JOB));
	EXPECT_NE(NULL, strstr(text, "a\\x1b[2J\\x0aok 1's job"));
	free(text);
}

TEST_HARNESS_MAIN
