// SPDX-License-Identifier: GPL-2.0
/* Budgets on the losses that only a recording can report. check_test.sh has the rest. */
#include "analysis/budget/budget.h"
#include "kselftest_harness.h"
#include "story.h"

FIXTURE(budget) {
	struct story story;
};

FIXTURE_SETUP(budget)
{
	struct story *story = &self->story;

	story_begin(story);
	story_queue(story, 10, FENCE(2, 1));
	story_run(story, 11, FENCE(2, 1));
	story_done(story, 20, FENCE(2, 1), 0);
	story_event(story, 30, (struct event){ .type = EVENT_LOCK_WAIT, .lock.wait_ns = 5 });
}

FIXTURE_TEARDOWN(budget)
{
	story_free(&self->story);
}

static bool is_kept(struct story *story, const char *text)
{
	const struct filter all = FILTER_ALL;
	struct verdicts verdicts = {};
	bool kept;

	if (verdicts_add(&verdicts, text, &all))
		abort();
	verdicts_decide(&verdicts, story_end(story, 100));
	kept = verdicts.list.at->outcome == OUTCOME_PASS;
	verdicts_free(&verdicts);
	return kept;
}

TEST_F(budget, lock_waits_that_the_module_dropped)
{
	struct story *story = &self->story;

	EXPECT_TRUE(is_kept(story, "lock.max=1s"));
	story->info.lock_drops = 3;
	EXPECT_FALSE(is_kept(story, "lock.max=1s"));
	EXPECT_FALSE(is_kept(story, "lost=2"));
	EXPECT_TRUE(is_kept(story, "lost=3"));
	EXPECT_TRUE(is_kept(story, "latency.max=1s"));
}

TEST_F(budget, a_loss_touches_only_the_budgets_of_its_buffer)
{
	struct story *story = &self->story;

	story->info.lost_events = 1;
	story_event(story, 50, (struct event){ .type = EVENT_LOST, .lost = { 40, EVENTS_CPU } });
	EXPECT_TRUE(is_kept(story, "lock.max=1s"));
	story_event(story, 60, (struct event){ .type = EVENT_LOST, .lost = { 50, EVENTS_LOCKS } });
	EXPECT_FALSE(is_kept(story, "lock.max=1s"));
	EXPECT_TRUE(is_kept(story, "latency.max=1s"));
}

TEST(no_wait_keeps_a_lock_budget_only_if_locks_were_traced)
{
	for (int traced = 0; traced < 2; traced++) {
		struct story story;

		story_begin(&story);
		story.info.types = traced ? EVENTS_ALL : EVENTS_JOBS;
		story_queue(&story, 10, FENCE(2, 1));
		EXPECT_EQ(traced, is_kept(&story, "lock.max=1ms"));
		EXPECT_EQ(traced, is_kept(&story, "lock.total=1ms,caller=ttm_*"));
		story_free(&story);
	}
}

TEST_HARNESS_MAIN
