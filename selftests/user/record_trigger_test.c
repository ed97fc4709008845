// SPDX-License-Identifier: GPL-2.0
/* When the flight recorder saves. */
#include <errno.h>

#include "analysis/watch.h"
#include "kselftest_harness.h"
#include "story.h"

#define MS(n)		((n) * NSEC_PER_MSEC)
#define JOB(n)		FENCE(3, n)

FIXTURE(trigger) {
	struct story story;
	struct trigger trigger;
	s64 now;
	u32 saves, updates;
};

FIXTURE_SETUP(trigger)
{
	story_begin(&self->story);
	self->trigger = (struct trigger){ .slow = MS(50), .span = MS(5000) };
}

FIXTURE_TEARDOWN(trigger)
{
	story_free(&self->story);
}

#define S	(&self->story)

/* Runs the trigger and prunes the model every 100 ms up to @ms, as the flight recorder does. */
static void pass(FIXTURE_DATA(trigger) * self, s64 ms)
{
	while (self->now + MS(100) <= MS(ms)) {
		enum trigger_action action;

		self->now += MS(100);
		action = trigger_look(&self->trigger, story_end(S, self->now), false);
		self->saves += action == TRIGGER_SAVE;
		self->updates += action == TRIGGER_UPDATE;
		model_prune(self->story.model, self->now - NSEC_PER_SEC);
	}
}

static void submit(FIXTURE_DATA(trigger) * self, s64 ms, u64 seqno)
{
	pass(self, ms);
	story_queue(S, MS(ms), JOB(seqno));
	story_run(S, MS(ms), JOB(seqno));
}

static void end(FIXTURE_DATA(trigger) * self, s64 ms, u64 seqno, int error)
{
	pass(self, ms);
	story_done(S, MS(ms), JOB(seqno), error);
}

TEST_F(trigger, quick_and_killed_jobs_are_no_incident)
{
	submit(self, 90, 1);
	end(self, 139, 1, 0);
	story_queue(S, MS(150), JOB(2));
	end(self, 160, 2, -ESRCH);
	pass(self, 3000);
	EXPECT_EQ(0U, self->saves);
}

TEST_F(trigger, a_slow_job_and_those_behind_it_are_one_incident)
{
	submit(self, 110, 1);
	submit(self, 120, 2);
	end(self, 190, 1, 0);
	end(self, 250, 2, 0);
	pass(self, 2000);
	EXPECT_EQ(1U, self->saves);
	EXPECT_EQ(0U, self->updates);
	EXPECT_STREQ("job 3:1 on card0 gfx took 80.0 ms", self->trigger.reason);

	submit(self, 2010, 3);
	end(self, 2020, 3, -EIO);
	pass(self, 4000);
	EXPECT_EQ(2U, self->saves);
	EXPECT_STREQ("job 3:3 on card0 gfx failed with EIO", self->trigger.reason);
}

TEST_F(trigger, a_hang_is_saved_early_and_brought_up_to_date)
{
	submit(self, 10, 1);
	pass(self, 700);
	EXPECT_EQ(1U, self->saves);
	EXPECT_STREQ("job 3:1 on card0 gfx had not finished after 690 ms", self->trigger.reason);

	pass(self, 10000);
	EXPECT_EQ(MS(10), self->trigger.hold);
	story_timeout(S, MS(10010));
	end(self, 10020, 1, -ETIME);
	story_timeout_end(S, MS(10030));
	pass(self, 15000);
	EXPECT_EQ(1U, self->saves);
	EXPECT_LE(1U, self->updates);
	EXPECT_STREQ("job 3:1 on card0 gfx hung", self->trigger.reason);
	EXPECT_EQ(MS(15000), self->trigger.hold);
}

TEST_F(trigger, a_false_alarm_is_no_hang)
{
	self->trigger.slow = 0;
	submit(self, 10, 1);
	pass(self, 2000);
	story_timeout(S, MS(2010));
	end(self, 2020, 1, 0);
	story_timeout_end(S, MS(2030));
	pass(self, 5000);
	EXPECT_EQ(0U, self->saves);
}

TEST_F(trigger, a_job_that_never_ends_is_saved_once)
{
	submit(self, 10, 1);
	pass(self, 200000);
	EXPECT_EQ(1U, self->saves);
	EXPECT_EQ(MS(200000), self->trigger.hold);
}

TEST_F(trigger, an_endless_incident_is_split)
{
	for (s64 i = 1; i <= 180; i++) {
		submit(self, i * 100 + 1, i);
		end(self, i * 100 + 90, i, 0);
	}
	pass(self, 30000);
	EXPECT_EQ(4U, self->saves);
}

TEST_F(trigger, a_lost_completion_is_not_a_slow_job)
{
	submit(self, 10, 1);
	story_lost(S, MS(11), MS(20));
	pass(self, 3000);
	EXPECT_EQ(0U, self->saves);
}

TEST_F(trigger, the_last_look_saves_what_is_pending)
{
	submit(self, 10, 1);
	EXPECT_EQ(TRIGGER_SAVE, trigger_look(&self->trigger, story_end(S, MS(90)), true));
}

/* Tells the trigger of a stutter, as late as a watch would. */
static void stutter(FIXTURE_DATA(trigger) * self, s64 from, s64 to, bool open, const char *reason)
{
	struct stutter late = { .from = MS(from), .to = MS(to), .open = open };
	enum trigger_action action;

	pass(self, open ? to : to + WATCH_DELAY_NS / NSEC_PER_MSEC);
	action = trigger_stutter(&self->trigger, &late, reason);
	self->saves += action == TRIGGER_SAVE;
	self->updates += action == TRIGGER_UPDATE;
}

TEST_F(trigger, each_stall_has_one_snapshot)
{
	stutter(self, 1000, 1100, false, "client");
	stutter(self, 1010, 1120, false, "compositor");
	EXPECT_EQ(1U, self->saves);
	EXPECT_STREQ("client", self->trigger.reason);

	stutter(self, 2000, 2050, false, "second");
	EXPECT_EQ(2U, self->saves);
	EXPECT_EQ(0U, self->updates);
	stutter(self, 2200, 2500, false, "worse");
	EXPECT_EQ(2U, self->saves);
	EXPECT_EQ(1U, self->updates);
	EXPECT_STREQ("worse", self->trigger.reason);
}

TEST_F(trigger, endless_stutters_are_written_seldom)
{
	for (s64 ms = 100; ms < 18000; ms += 100)
		stutter(self, ms, ms + 33, false, "again");
	EXPECT_EQ(4U, self->saves);
	EXPECT_EQ(0U, self->updates);
}

TEST_F(trigger, a_stutter_joins_the_snapshot_of_its_slow_job)
{
	submit(self, 1010, 1);
	end(self, 1200, 1, 0);
	stutter(self, 1000, 1200, false, "game");
	EXPECT_EQ(1U, self->saves);
	EXPECT_EQ(1U, self->updates);
	EXPECT_STREQ("game", self->trigger.reason);
}

TEST_F(trigger, a_stutter_does_not_replace_a_later_snapshot)
{
	submit(self, 1010, 1);
	end(self, 1200, 1, 0);
	submit(self, 2200, 2);
	end(self, 2210, 2, -EIO);
	stutter(self, 1000, 1200, false, "game");
	EXPECT_EQ(2U, self->saves);

	stutter(self, 5000, 7000, true, "froze");
	trigger_other_snapshot(&self->trigger);
	stutter(self, 5000, 9000, false, "thawed");
	EXPECT_EQ(3U, self->saves);
	EXPECT_EQ(0U, self->updates);
}

TEST_F(trigger, a_freeze_and_its_hang_are_one_incident)
{
	self->trigger.slow = 0;
	submit(self, 10, 1);
	stutter(self, 5, 2100, true, "froze");
	EXPECT_EQ(1U, self->saves);

	pass(self, 10000);
	story_timeout(S, MS(10010));
	end(self, 10020, 1, -ETIME);
	story_timeout_end(S, MS(10030));
	stutter(self, 5, 10040, false, "thawed");
	EXPECT_EQ(1U, self->saves);
	EXPECT_EQ(1U, self->updates);
	EXPECT_STREQ("job 3:1 on card0 gfx hung", self->trigger.reason);
}

TEST_HARNESS_MAIN
