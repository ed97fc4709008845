// SPDX-License-Identifier: GPL-2.0
/* Budgets on the losses that only a recording can report. check_test.sh has the rest. */
#include "analysis/budget/verdict.h"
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
	struct verdict verdict = {};
	struct verdicts verdicts = { .list = { &verdict, 1, 1 } };
	const char *expected;

	if (budget_parse(&verdict.budget, text, &all, &expected))
		abort();
	budget_measure(&verdict.budget, story_end(story, 100), &verdict.found);
	verdicts_decide(&verdicts);
	budget_free(&verdict.budget);
	return verdict.outcome == OUTCOME_PASS;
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

TEST_HARNESS_MAIN
