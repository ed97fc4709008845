// SPDX-License-Identifier: GPL-2.0
/* A live model that is pruned as it goes finds the same stutters as that of the whole trace. */
#include <assert.h>

#include "analysis/watch.h"
#include "kselftest_harness.h"
#include "output/frames/frames.h"
#include "story.h"

#define US(n)		((s64)(n) * NSEC_PER_USEC)
#define MS(n)		((s64)(n) * NSEC_PER_MSEC)
#define REFRESH		US(16667)
#define SEEDS		9
#define MAX_STUTTERS	64

enum { IDLE, GAME = 100, WORKER, COMMIT, HOG, FIRST_CHILD = 1000 };

enum delay { NO_DELAY, IN_MAIN, IN_WORKER, IN_JOB, BY_HOG, IN_STOP, IN_PAUSE, DELAYS };

/* A game on one CPU. Each event goes to the story's model, which is whole, and to the watch. */
struct game {
	struct story story;
	struct watch watch;
	enum basis basis;
	u64 seed;
	s64 now, next_vblank;
	u32 frames, vblanks;
	s32 running;

	struct phrase reports[MAX_STUTTERS];
	u32 reported, freezes;
	u64 largest;
	u32 most_tasks;
};

/* This leaves out the typical times, which depend a little on where a stream begins. */
static struct phrase describe(const struct model *model, const struct stutter *stutter)
{
	struct growth culprit = stutter->culprit;

	culprit.typical_ns = 0;
	return phrase("%" PRId64 "..%" PRId64 ": %s", stutter->from, stutter->to,
		      words_growth(model, &culprit).text);
}

static void look(struct game *game, bool last)
{
	struct watch *watch = &game->watch;

	game->story.info.end = game->now;
	game->largest = max(game->largest, model_size(watch->model));
	game->most_tasks = max(game->most_tasks, watch->model->tasks.len);
	watch_look(watch, &game->story.info, last);
	vec_for_each(stall, &watch->stalls) {
		if ((*stall)->open)
			game->freezes++;
		else if (game->reported < MAX_STUTTERS)
			game->reports[game->reported++] = describe(watch->model, *stall);
	}
	watch_prune(watch);
	model_prune_tasks(watch->model);
	vec_for_each(crtc, &watch->model->crtcs)
		vec_for_each(vblank, &crtc->vblanks)
			assert(*vblank < watch->model->vblanks.len);
}

static void emit(struct game *game, bool in_irq, struct event event)
{
	event.time = game->now;
	event.pid = game->running;
	event.in_irq = in_irq;
	model_add(game->story.model, &event);
	model_add(game->watch.model, &event);
}

static void pass(struct game *game, s64 ns)
{
	s64 until = game->now + ns;

	while (game->next_vblank <= until) {
		game->now = game->next_vblank;
		game->next_vblank += REFRESH;
		emit(game, true, (struct event){ EVENT_VBLANK, .vblank = { 0, ++game->vblanks } });
		/* The second screen's time is the hardware's, and so is before the first one's. */
		emit(game, true, (struct event){
			EVENT_VBLANK, .vblank = {
				.crtc = 1, .seq = game->vblanks,
				.hardware_time = game->now - US(200),
			},
		});
		if (watch_is_due(&game->watch, game->now))
			look(game, false);
	}
	game->now = until;
}

/* The reader names a task again after pruning, so this does it at each switch. */
static void switch_to(struct game *game, s32 next, enum task_state state)
{
	const char *comm = next == GAME ? "game" : next == WORKER ? "worker" : "other";

	emit(game, false, (struct event){
		EVENT_TASK,
		.task = { next, next == WORKER ? GAME : next, story_name(&game->story, comm) },
	});
	emit(game, false,
	     (struct event){ EVENT_SWITCH, .sched_switch = { game->running, next, state } });
	game->running = next;
}

static void wake(struct game *game, s32 pid, bool in_irq, enum task_state state)
{
	emit(game, in_irq, (struct event){ EVENT_WAKE, .wake = { pid, 0 } });
	pass(game, US(10));
	switch_to(game, pid, state);
}

static void job_event(struct game *game, enum event_type type)
{
	emit(game, type == EVENT_JOB_DONE, (struct event){
		type, .job = {
			FENCE(3, game->frames), game->story.place,
			JOB_HAS_RING | (type == EVENT_JOB_DONE ? JOB_HAS_HW_FENCE : 0),
			.tgid = GAME,
		},
	});
}

static void flip_event(struct game *game, enum event_type type)
{
	emit(game, type == EVENT_FLIP_DONE, (struct event){
		type, .flip = {
			game->frames, 7, FENCE(3, game->frames), game->story.place.dev,
			.seq = game->vblanks, .tgid = GAME,
		},
	});
}

static void mark(struct game *game, enum marker_kind kind, const char *name)
{
	if (game->basis == BASIS_MARKER)
		emit(game, false, (struct event){
			EVENT_MARKER,
			.marker = { kind, story_name(&game->story, name), GAME, game->frames },
		});
}

static void work(struct game *game, enum delay delay, s64 ns)
{
	pass(game, US(1000 + story_random(&game->seed, 500)) + (delay == IN_MAIN ? ns : 0));
	wake(game, WORKER, false, TASK_SLEEPING);
	pass(game, US(1000) + (delay == IN_WORKER ? ns : 0));
	wake(game, GAME, false, TASK_SLEEPING);
	if (delay == BY_HOG) {
		wake(game, HOG, true, TASK_RUNNABLE);
		pass(game, ns);
		switch_to(game, GAME, TASK_SLEEPING);
	} else if (delay == IN_STOP || delay == IN_PAUSE) {
		switch_to(game, IDLE, delay == IN_STOP ? TASK_STOPPED : TASK_SLEEPING);
		pass(game, ns);
		wake(game, GAME, true, TASK_RUNNABLE);
	}
}

static void draw(struct game *game, enum delay delay, s64 ns)
{
	game->frames++;
	mark(game, MARKER_BEGIN, "frame");
	mark(game, MARKER_COUNTER, "triangles");
	mark(game, MARKER_ASYNC_BEGIN, "never ends");
	work(game, delay, ns);
	job_event(game, EVENT_JOB_QUEUE);
	job_event(game, EVENT_JOB_RUN);
	mark(game, MARKER_END, NULL);
	if (game->basis == BASIS_FLIP) {
		flip_event(game, EVENT_FLIP_QUEUE);
		flip_event(game, EVENT_FLIP_DEP);
	}

	/* A process that lives for one frame gives the task table something to lose. */
	wake(game, FIRST_CHILD + (s32)game->frames, false, TASK_SLEEPING);
	pass(game, US(100));
	switch_to(game, IDLE, TASK_DEAD);
	pass(game, US(4000) + (delay == IN_JOB ? ns : 0));
	job_event(game, EVENT_JOB_DONE);
	if (game->basis != BASIS_FLIP) {
		emit(game, true, (struct event){
			EVENT_FENCE_SIGNAL, .fence.id = FENCE(3, game->frames),
		});
		wake(game, GAME, true, TASK_RUNNABLE);
		pass(game, US(50));
		switch_to(game, IDLE, TASK_SLEEPING);
	}

	pass(game, game->next_vblank - game->now);
	if (game->basis == BASIS_FLIP)
		flip_event(game, EVENT_FLIP_DONE);
	wake(game, GAME, true, TASK_RUNNABLE);
	if (game->basis == BASIS_FLIP) {
		wake(game, COMMIT, true, TASK_RUNNABLE);
		flip_event(game, EVENT_FLIP_END);
		switch_to(game, GAME, TASK_SLEEPING);
	}
}

static void draw_on_time(struct game *game, u32 frames)
{
	while (frames--)
		draw(game, NO_DELAY, 0);
}

/* The game starts after the watch, and its first frames are slow. */
static void game_begin(struct game *game, u64 seed)
{
	const struct filter all = FILTER_ALL;

	*game = (struct game){ .basis = seed % BASES, .seed = seed << 32, .next_vblank = REFRESH };
	story_begin(&game->story);
	watch_init(&game->watch, game->story.names, &all);
	pass(game, MS(3000 + story_random(&game->seed, 1000)));
	wake(game, GAME, true, TASK_RUNNABLE);
	for (int i = 0; i < 3; i++) {
		draw_on_time(game, 3);
		draw(game, IN_MAIN, MS(400));
	}
	draw_on_time(game, 100);
}

static void game_free(struct game *game)
{
	watch_free(&game->watch);
	story_free(&game->story);
}

/* Returns how many of the whole model's stutters the watch reported once, in the same words. */
static u32 count_agreements(struct game *game)
{
	const struct filter all = FILTER_ALL;
	struct streams whole;
	u32 agreed = 0;

	look(game, true);
	streams_find(&whole, story_end(&game->story, game->now), &all);
	vec_for_each(stutter, &whole.stutters) {
		struct phrase words = describe(whole.model, stutter);
		u32 times = 0;

		for (u32 i = 0; i < game->reported; i++)
			times += !strcmp(words.text, game->reports[i].text);
		agreed += times == 1;
		if (times != 1)
			printf("# reported %u times: %s\n", times, words.text);
	}
	for (u32 i = 0; i < game->reported && agreed != game->reported; i++)
		printf("# reported: %s\n", game->reports[i].text);
	streams_free(&whole);
	return agreed;
}

/* Returns how many of the delays are stutters. */
static u32 plant_delays(struct game *game, u32 count, u32 longest_ms)
{
	u32 planted = 0;

	while (count--) {
		enum delay delay = 1 + story_random(&game->seed, DELAYS - 1);
		u32 ms = story_random(&game->seed, story_random(&game->seed, 4) ? 200 : longest_ms);

		draw(game, delay, MS(50 + ms));
		draw_on_time(game, 20 + story_random(&game->seed, 200));
		planted += delay != IN_PAUSE;
	}
	return planted;
}

TEST(each_stutter_is_reported_once_and_no_pause_or_start_up)
{
	static struct game game;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		u32 planted;

		game_begin(&game, seed);
		planted = plant_delays(&game, 12, 6000);
		ASSERT_EQ(planted, count_agreements(&game));
		ASSERT_EQ(planted, game.reported);
		ASSERT_EQ(1U, game.watch.list.len);
		ASSERT_EQ(game.basis, game.watch.list.at->basis);
		ASSERT_EQ(planted, game.watch.list.at->stutters);
		game_free(&game);
	}
}

TEST(the_model_stops_growing)
{
	static struct game game;

	for (u64 seed = 0; seed < BASES; seed++) {
		u32 tasks;
		u64 size;

		game_begin(&game, seed);
		draw_on_time(&game, 500);
		size = game.largest;
		tasks = game.most_tasks;
		draw_on_time(&game, 3000);
		EXPECT_LE(game.largest, size + size / 4);
		EXPECT_LE(game.most_tasks, tasks + tasks / 4);
		EXPECT_LT(game.watch.model->marker_map.len, 500U);
		EXPECT_EQ(0U, game.reported);
		game_free(&game);
	}
}

/* The model then has under a second, so a stutter is near its front when it is judged. */
TEST(a_short_model_hides_no_stutter)
{
	static struct game game;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		u32 planted;

		game_begin(&game, seed);
		draw_on_time(&game, 200);
		game.watch.budget = model_size(game.watch.model) / 5;
		draw_on_time(&game, 2);
		game.largest = 0;
		planted = plant_delays(&game, 8, 200);
		look(&game, true);
		EXPECT_EQ(planted, game.reported);
		EXPECT_LE(game.largest, game.watch.budget + game.watch.budget / 8);
		game_free(&game);
	}
}

TEST(the_front_of_a_pruned_stream_is_no_start_up)
{
	static struct game game;
	const struct filter all = FILTER_ALL;
	struct streams streams;
	s64 cut;

	game_begin(&game, BASIS_SUBMIT);
	cut = game.now;
	draw_on_time(&game, 4);
	draw(&game, IN_MAIN, MS(100));
	draw_on_time(&game, 100);
	story_end(&game.story, game.now);
	model_prune(game.story.model, cut);
	streams_find(&streams, story_end(&game.story, game.now), &all);
	EXPECT_EQ(1U, streams.stutters.len);
	EXPECT_EQ(0U, streams.pauses.len);
	streams_free(&streams);
	game_free(&game);
}

TEST(a_freeze_is_reported_while_it_lasts_and_counted_once)
{
	static struct game game;
	static const s64 lengths[] = { MS(4000), MS(30000) };

	for (u64 seed = 0; seed < 2 * BASES; seed++) {
		game_begin(&game, seed);
		draw(&game, IN_STOP, lengths[seed / BASES]);
		EXPECT_EQ(1U, game.freezes);
		draw_on_time(&game, 300);
		EXPECT_EQ(1U, game.freezes);
		EXPECT_EQ(1U, game.watch.list.at->stutters);
		EXPECT_FALSE(game.watch.list.at->frozen);
		game_free(&game);
	}
}

TEST(the_rate_leaves_out_pauses)
{
	static struct game game;
	const struct watched_stream *stream;

	game_begin(&game, BASIS_FLIP);
	look(&game, false);
	watch_restart_rates(&game.watch);
	draw_on_time(&game, 60);
	draw(&game, IN_PAUSE, MS(700));
	draw_on_time(&game, 60);
	look(&game, false);
	stream = game.watch.list.at;
	EXPECT_EQ(120U, stream->frames);
	EXPECT_EQ(120 * REFRESH, stream->total_ns);
	game_free(&game);
}

TEST_HARNESS_MAIN
