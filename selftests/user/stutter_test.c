// SPDX-License-Identifier: GPL-2.0
/* The frame model, on made-up games with planted delays. */
#include "analysis/frames/stream.h"
#include "game.h"
#include "kselftest_harness.h"
#include "output/frames/frames.h"

#define MS(ms)		((ms) * NSEC_PER_MSEC)
#define HZ(rate)	(NSEC_PER_SEC / (rate))

static const struct filter all = FILTER_ALL;

struct played {
	struct story story;
	struct streams streams;
	const struct stream *game;
	s64 planted;
};

static void play(struct played *played, const struct game *game)
{
	story_begin(&played->story);
	played->planted = game_play(&played->story, game);
	streams_find(&played->streams, played->story.model, &all);
	played->game = NULL;
	vec_for_each(stream, &played->streams.list)
		if (task_pid(played->story.model, stream->client) == GAME_MAIN)
			played->game = stream;
}

static void played_free(struct played *played)
{
	streams_free(&played->streams);
	story_free(&played->story);
}

static struct game random_game(u64 seed)
{
	static const int rates[] = { 24, 30, 50, 60, 75, 90, 120, 144, 240 };
	u64 state = seed << 16;
	struct game game = { seed << 32, seed % GAME_PACINGS };

	game.period = HZ(rates[story_random(&state, ARRAY_SIZE(rates))]);
	game.frames = 40 + story_random(&state, 60);
	game.jobs = 1 + story_random(&state, 4);
	game.background = story_random(&state, 2);
	game.streaming = !story_random(&state, 4);
	game.delay = seed / GAME_PACINGS % GAME_DELAYS;
	game.delay_ns = game.period;
	if (story_random(&state, 2))
		game.delay_ns += game.period * story_random(&state, 900) / 100;
	game.delayed = 2 + story_random(&state, game.frames - 4);
	return game;
}

static bool blames(const struct model *model, const struct stutter *stutter, enum game_delay delay)
{
	static const struct {
		enum cause cause;
		enum detail detail;
		s32 pid;
	} culprits[GAME_DELAYS] = {
		[DELAY_MAIN] = { CAUSE_RUNNING, DETAIL_NONE, GAME_MAIN },
		[DELAY_WORKER] = { CAUSE_RUNNING, DETAIL_NONE, GAME_WORKER },
		[DELAY_CPU] = { CAUSE_CPU, DETAIL_NONE, GAME_RIVAL },
		[DELAY_LOCK] = { CAUSE_LOCK, DETAIL_NONE, GAME_RIVAL },
		[DELAY_DISK] = { CAUSE_SLEEP, DETAIL_UNINTERRUPTIBLE, GAME_MAIN },
		[DELAY_STOP] = { CAUSE_SLEEP, DETAIL_STOPPED, GAME_MAIN },
		[DELAY_OWN_JOB] = { CAUSE_EXECUTION, DETAIL_NONE, GAME_MAIN },
		[DELAY_OTHER_JOB] = { CAUSE_EXECUTION, DETAIL_NONE, GAME_RIVAL },
		[DELAY_SLEEP] = { CAUSE_SLEEP, DETAIL_INTERRUPT, GAME_MAIN },
	};
	const struct segment *segment = &stutter->culprit.segment;
	bool has_rival = segment->cause == CAUSE_CPU || segment->cause == CAUSE_LOCK;
	u32 task = has_rival ? segment->rival : segment->task;

	return segment->cause == culprits[delay].cause &&
	       segment->detail == culprits[delay].detail &&
	       task_pid(model, task) == culprits[delay].pid;
}

static struct phrase describe(struct played *played)
{
	struct streams *streams = &played->streams;

	return phrase("%u stutters, %u pauses; %s", streams->stutters.len, streams->pauses.len,
		      streams->stutters.len ? words_stutter(streams, streams->stutters.at).text :
		      streams->pauses.len ? words_stutter(streams, streams->pauses.at).text : "");
}

/* True if the only stall is the planted one, with its culprit. A chosen sleep is a pause. */
static bool found_planted(const struct played *played, const struct game *game)
{
	const struct streams *streams = &played->streams;
	bool pause = game->delay == DELAY_SLEEP;
	const struct stutter *list = pause ? streams->pauses.at : streams->stutters.at;
	u32 own = 0;

	if (!played->game || streams->causes.len != !pause || (!pause && streams->pauses.len))
		return false;
	for (u32 i = 0; i < (pause ? streams->pauses.len : streams->stutters.len); i++) {
		const struct stutter *found = &list[i];

		if (&streams->list.at[found->stream] != played->game)
			continue;
		if (found->to <= played->planted || found->from > played->planted ||
		    !blames(streams->model, found, game->delay))
			return false;
		own++;
	}
	return own == 1 && (pause || streams->causes.at->count == 1);
}

TEST(a_delay_of_a_frame_or_more_is_the_culprit)
{
	for (u64 seed = 0; seed < 8 * GAME_PACINGS * GAME_DELAYS; seed++) {
		struct game game = random_game(seed);
		struct played played;

		play(&played, &game);
		EXPECT_TRUE(found_planted(&played, &game))
			TH_LOG("seed %" PRIu64 ": %s", seed, describe(&played).text);
		played_free(&played);
	}
}

TEST(the_same_delay_in_every_frame_is_no_stutter)
{
	for (u64 seed = 0; seed < 4 * GAME_PACINGS * GAME_DELAYS; seed++) {
		struct game game = random_game(seed);
		struct played played;

		/* Whole periods, since a frame that ends right at a vblank does miss some. */
		game.delay_ns -= game.delay_ns % game.period;
		game.delayed = 0;
		game.every = 1;
		play(&played, &game);
		EXPECT_EQ(0, played.streams.stutters.len + played.streams.pauses.len)
			TH_LOG("seed %" PRIu64 ": %s", seed, describe(&played).text);
		played_free(&played);
	}
}

TEST(frames_are_counted_whatever_else_the_process_submits)
{
	for (u64 seed = 0; seed < 20 * GAME_PACINGS; seed++) {
		struct game game = random_game(seed);
		struct played played;

		game.delay_ns = 0;
		play(&played, &game);
		ASSERT_NE(NULL, played.game);
		EXPECT_EQ(game.frames - 1, played.game->time.count)
			TH_LOG("seed %" PRIu64, seed);
		EXPECT_EQ(game.pacing == GAME_FLIP || game.pacing == GAME_STOCK_FLIP ?
			  BASIS_FLIP : BASIS_SUBMIT, played.game->basis);
		played_free(&played);
	}
}

TEST(a_game_that_misses_every_third_frame)
{
	for (u64 seed = 0; seed < GAME_PACINGS * DELAY_SLEEP; seed++) {
		struct game game = random_game(seed);
		struct played played;
		u32 right = 0;

		game.period = HZ(seed % 2 ? 60 : 120);
		game.delay_ns = game.period;
		game.frames = 91;
		game.delayed = 1;
		game.every = 3;
		play(&played, &game);
		vec_for_each(stutter, &played.streams.stutters)
			right += &played.streams.list.at[stutter->stream] == played.game &&
				 blames(played.story.model, stutter, game.delay);
		EXPECT_EQ(30, right)
			TH_LOG("seed %" PRIu64 ": %s", seed, describe(&played).text);
		played_free(&played);
	}
}

TEST(several_bursts_are_one_frame)
{
	for (u32 i = 0; i < 6; i++) {
		struct game game = {
			i, i % 2 ? GAME_TIMER : GAME_VBLANK, HZ(i < 2 ? 30 : 60), .frames = 80,
			.jobs = i < 4 ? 2 : 3, .spread = true,
			.delay = DELAY_WORKER, .delay_ns = MS(60), .delayed = 50,
		};
		struct played played;

		play(&played, &game);
		EXPECT_TRUE(found_planted(&played, &game))
			TH_LOG("case %u: %s", i, describe(&played).text);
		EXPECT_LE(abs((int)played.game->time.count - 79), 1)
			TH_LOG("case %u: %u frames", i, played.game->time.count);
		played_free(&played);
	}
}

/* Expects the planted delay, and about the right number of frames. */
static void expect_explained(struct __test_metadata *_metadata, const struct game *game)
{
	struct played played;

	play(&played, game);
	EXPECT_TRUE(found_planted(&played, game))
		TH_LOG("seed %" PRIu64 ": %s", game->seed, describe(&played).text);
	EXPECT_LE(abs((int)played.game->time.count + 1 - (int)game->frames), 3)
		TH_LOG("seed %" PRIu64 ": %u frames", game->seed, played.game->time.count);
	EXPECT_FALSE(played.game->irregular);
	played_free(&played);
}

TEST(a_varying_number_of_bursts_is_one_frame)
{
	for (u32 i = 0; i < 8; i++) {
		struct game game = {
			i, i % 2 ? GAME_TIMER : GAME_VBLANK, HZ(i < 4 ? 30 : 60), .frames = 120,
			.jobs = 3, .spread = true, .varying = true,
			.delay = DELAY_WORKER, .delay_ns = MS(80), .delayed = 70,
		};

		expect_explained(_metadata, &game);
	}
}

TEST(a_long_background_job_of_the_same_process_is_in_no_frame)
{
	for (u32 i = 0; i < 4; i++) {
		struct game game = {
			i, i % 2 ? GAME_TIMER : GAME_UNCAPPED, HZ(i < 2 ? 60 : 144), .frames = 120,
			.jobs = 2, .computing = true,
			.delay = DELAY_MAIN, .delay_ns = MS(30), .delayed = 70,
		};

		expect_explained(_metadata, &game);
	}
}

TEST(a_menu_at_another_rate_keeps_its_frames)
{
	for (u32 i = 0; i < 2; i++) {
		struct game game = {
			i, GAME_TIMER, HZ(30), .frames = 700, .jobs = 2, .spread = i,
			.menu_period = HZ(i ? 60 : 300), .menu_frames = i ? 101 : 301,
			.delay = DELAY_WORKER, .delay_ns = MS(80), .delayed = 500,
		};

		expect_explained(_metadata, &game);
	}
}

TEST(frequent_stutters_stand_out_from_uneven_frames)
{
	struct game game = {
		1, GAME_UNCAPPED, HZ(90), .frames = 181, .jobs = 1, .noise = 40,
		.delay = DELAY_WORKER, .delay_ns = MS(60), .delayed = 3, .every = 6,
	};
	struct played played;

	play(&played, &game);
	EXPECT_EQ(30, played.streams.stutters.len);
	EXPECT_EQ(1, played.streams.causes.len);
	played_free(&played);
}

TEST(a_program_that_froze_and_was_killed_is_told_from_one_that_exited)
{
	for (s64 seconds = 1; seconds <= 3; seconds += 2) {
		struct game game = {
			1, GAME_TIMER, HZ(60), .frames = 40, .jobs = 1,
			.exit_ns = seconds * NSEC_PER_SEC,
		};
		struct played played;

		play(&played, &game);
		ASSERT_EQ(seconds == 3, played.streams.stutters.len);
		vec_for_each(stutter, &played.streams.stutters)
			EXPECT_TRUE(stutter->open &&
				    blames(played.story.model, stutter, DELAY_MAIN));
		played_free(&played);
	}
}

TEST(small_delays_that_miss_several_vblanks_in_a_row_are_the_culprit)
{
	for (enum game_pacing pacing = GAME_FLIP; pacing <= GAME_STOCK_FLIP; pacing++) {
		struct game game = {
			pacing, pacing, HZ(60), .frames = 120, .jobs = 2, .delay = DELAY_WORKER,
			.delay_ns = HZ(60) * 4 / 10, .delayed = 60, .delayed_until = 70, .every = 1,
			.spread = true,
		};

		expect_explained(_metadata, &game);
	}
}

TEST(a_video_at_another_rate_than_the_screen_is_smooth)
{
	static const int rates[] = { 24, 25, 30, 40, 48, 50 };

	for (u32 i = 0; i < 2 * ARRAY_SIZE(rates); i++) {
		struct game game = {
			i, i % 2 ? GAME_FLIP : GAME_STOCK_FLIP, HZ(rates[i / 2]), HZ(60),
			.frames = 100, .jobs = 1,
		};
		struct played played;

		play(&played, &game);
		EXPECT_EQ(0, played.streams.stutters.len + played.streams.pauses.len)
			TH_LOG("%d fps: %s", rates[i / 2], describe(&played).text);
		EXPECT_EQ(rates[i / 2], (int)(stream_rate(played.game) + 0.5));
		played_free(&played);
	}
}

TEST(slow_first_frames_are_start_up_only_if_the_trace_saw_the_start)
{
	struct game game = {
		1, GAME_TIMER, HZ(60), .frames = 60, .jobs = 2,
		.delay = DELAY_MAIN, .delay_ns = MS(200), .delayed = 3,
	};
	struct played played;

	play(&played, &game);
	EXPECT_TRUE(found_planted(&played, &game));
	played_free(&played);

	for (int execs = 0; execs < 2; execs++) {
		game.execs = execs;
		game.begin = execs ? MS(5) : MS(300);
		play(&played, &game);
		EXPECT_EQ(0, played.streams.stutters.len);
		ASSERT_EQ(1, played.streams.pauses.len);
		EXPECT_EQ(PAUSE_START_UP, played.streams.pauses.at->pause);
		played_free(&played);
	}
}

TEST(a_lasting_change_of_rate_is_no_stutter)
{
	struct game game = {
		1, GAME_VBLANK, HZ(60), .frames = 300, .jobs = 2,
		.delay = DELAY_OWN_JOB, .delay_ns = HZ(60), .delayed = 150, .every = 1,
	};
	struct played played;

	play(&played, &game);
	EXPECT_EQ(0, played.streams.stutters.len)
		TH_LOG("%s", describe(&played).text);
	played_free(&played);
}

TEST(a_stall_is_told_as_the_client_s_and_its_missed_vblanks_count_once)
{
	struct game game = {
		1, GAME_VBLANK, HZ(60), .frames = 60, .jobs = 2,
		.delay = DELAY_WORKER, .delay_ns = 20 * HZ(60), .delayed = 30,
	};
	struct pacing pacing = {};
	struct played played;

	play(&played, &game);
	ASSERT_EQ(2, played.streams.stutters.len);
	vec_for_each(stutter, &played.streams.stutters) {
		EXPECT_TRUE(blames(played.story.model, stutter, DELAY_WORKER));
		EXPECT_EQ(&played.streams.list.at[stutter->stream] == played.game,
			  stutter->same_as == NONE);
	}
	pacing_compute(&pacing, &played.streams);
	ASSERT_EQ(1, pacing.crtcs.len);
	EXPECT_EQ(20, pacing.crtcs.at->missed);
	pacing_free(&pacing);
	played_free(&played);
}

/* The frame then sleeps longer than it was delayed, and that sleep must not get the blame. */
TEST(a_small_delay_that_misses_the_vblank_is_the_culprit)
{
	for (enum game_pacing pacing = GAME_VBLANK; pacing <= GAME_STOCK_FLIP; pacing++) {
		struct game game = {
			1, pacing, HZ(60), .frames = 60, .jobs = 2,
			.delay = DELAY_WORKER, .delay_ns = HZ(60) * 6 / 10, .delayed = 30,
		};
		struct played played;

		play(&played, &game);
		EXPECT_TRUE(found_planted(&played, &game))
			TH_LOG("pacing %d: %s", pacing, describe(&played).text);
		played_free(&played);
	}
}

TEST_HARNESS_MAIN
