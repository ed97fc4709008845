// SPDX-License-Identifier: GPL-2.0
/* Seeded simulations: how often diff raises a false alarm, and how often it finds a slowdown. */
#include <math.h>

#include "analysis/diff/diff.h"
#include "kselftest_harness.h"
#include "story.h"

#define FRAMES	1000
#define PAIRS	100

/* Noise in which each value has @correlation with the last, and a standard deviation of @spread. */
struct noise {
	double correlation, spread;
	u64 seed;
	double last;
};

static double noise_next(struct noise *noise)
{
	double normal = -6;

	for (int i = 0; i < 12; i++)
		normal += story_random(&noise->seed, 1 << 20) / (double)(1 << 20);
	noise->last = noise->correlation * noise->last +
		      normal * sqrt(1 - noise->correlation * noise->correlation);
	return 1 + noise->spread * noise->last;
}

static s64 noisy(struct noise *noise, double ms)
{
	return (s64)(ms * NSEC_PER_MSEC * noise_next(noise));
}

/* An uncapped game: each frame takes 2 ms on the CPU, 0.1 in the scheduler and 14 on the GPU. */
static void play(struct diff *diff, enum run run, struct noise *noise, double slowdown)
{
	struct noise cpu = { noise->correlation, noise->spread, ~noise->seed };
	struct noise scheduler = { 0.5, 0.15, noise->seed * 3 + 1 };
	const struct filter all = FILTER_ALL;
	struct story story;
	s64 now = 0;

	story_begin(&story);
	story_as(&story, 10 + run, "game");
	for (u64 frame = 1; frame <= FRAMES; frame++) {
		story_queue(&story, now += noisy(&cpu, 2 * slowdown), FENCE(2, frame));
		story_run(&story, now += noisy(&scheduler, 0.1), FENCE(2, frame));
		story_done(&story, now += noisy(noise, 14 * slowdown), FENCE(2, frame), 0);
	}
	diff_measure(diff, run, story_end(&story, now), &all);
	story_free(&story);
}

struct tally {
	u32 any;		/* pairs with a significant change of any kind */
	u32 found;		/* those with execution first, and a significant frame time */
	u32 covered;		/* those whose interval holds the true change of the frame time */
};

static struct tally simulate(double correlation, double spread, double slowdown, u32 pairs)
{
	struct noise noise = { correlation, spread, 1 };
	struct tally tally = {};

	while (pairs--) {
		struct diff diff = {};
		const struct figure *first;

		play(&diff, BEFORE, &noise, 1);
		play(&diff, AFTER, &noise, slowdown);
		diff_compare(&diff);
		first = diff.changes.at[0];
		tally.any += first->significant || diff.counts.at[0]->significant;
		vec_for_each(change, &diff.changes) {
			double error = (*change)->change - 16e6 * (slowdown - 1);

			if ((*change)->metric != METRIC_FRAMETIME)
				continue;
			tally.found += (*change)->significant && first->metric == PHASE_EXECUTION;
			tally.covered += fabs(error) <= (*change)->margin;
		}
		diff_free(&diff);
	}
	return tally;
}

TEST(equal_runs_seldom_differ)
{
	struct tally mild = simulate(0.8, 0.07, 1, PAIRS), strong = simulate(0.95, 0.1, 1, PAIRS);

	TH_LOG("of %d pairs, %u and %u had a significant change", PAIRS, mild.any, strong.any);
	EXPECT_LE(mild.any, PAIRS / 20);
	EXPECT_LE(strong.any, PAIRS / 20);
	EXPECT_GE(strong.covered, PAIRS * 95 / 100);
}

TEST(a_slowdown_of_5_percent_is_found)
{
	struct tally tally = simulate(0.8, 0.07, 1.05, PAIRS);

	TH_LOG("found in %u of %d pairs", tally.found, PAIRS);
	EXPECT_GE(tally.found, PAIRS * 9 / 10);
	EXPECT_GE(tally.covered, PAIRS * 95 / 100);
}

/* With 20 samples each, the two have 38 degrees of freedom. The values are those of a t table. */
TEST(the_margin_is_students_t)
{
	const struct estimate half = { 20, .variance = 0.5 }, few = { 4, .variance = 0.5 };

	EXPECT_EQ(202, lround(100 * estimate_margin(&half, &half, 1)));
	EXPECT_EQ(357, lround(100 * estimate_margin(&half, &half, 50)));
	EXPECT_EQ(-1, lround(estimate_margin(&half, &few, 1)));
}

TEST_HARNESS_MAIN
