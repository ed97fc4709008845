// SPDX-License-Identifier: GPL-2.0
/* A model that keeps only a part of a trace gives the answers of the whole, or says it may not. */
#include <linux/gpuline.h>

#include "analysis/frames/stream.h"
#include "analysis/why/walk.h"
#include "game.h"
#include "kselftest_harness.h"
#include "model/focus.h"
#include "output/frames/frames.h"

#define US(n)		((s64)(n) * NSEC_PER_USEC)
#define MS(n)		((s64)(n) * NSEC_PER_MSEC)
#define SECONDS(n)	((s64)(n) * NSEC_PER_SEC)
#define CPUS		3
#define TASKS		40
#define DRAWERS		2
#define SEEDS		40

struct pair {
	struct story story;	/* its model is whole */
	struct event_log log;
	struct focus focus;
	struct model *part;
};

static void pair_begin(struct pair *pair, struct focus focus)
{
	*pair = (struct pair){ .focus = focus };
	story_begin(&pair->story);
	pair->story.log = &pair->log;
}

/* Gives the second model the events of the first, which is finalized. */
static void pair_replay(struct pair *pair)
{
	struct event_sink sink;

	pair->story.info.start = pair->story.model->start;
	pair->part = model_new(pair->story.names);
	sink = focus_sink(&pair->focus, pair->part, &pair->story.info);
	vec_for_each(event, &pair->log)
		sink.take(sink.context, event);
	model_finalize(pair->part, &pair->story.info);
}

static void pair_free(struct pair *pair)
{
	model_free(pair->part);
	vec_free(&pair->log);
	story_free(&pair->story);
}

static void tell(struct pair *pair, struct event event)
{
	vec_push(&pair->log, event);
	model_add(pair->story.model, &event);
}

/* Tasks that wake and preempt each other at random. Those in the first slots queue jobs. */
struct desktop {
	struct pair pair;
	u64 seed;
	s64 now;
	s32 pids[TASKS], next_pid;
	enum task_state states[TASKS];
	u32 running[CPUS];
	u64 seqno;
};

static void desktop_tell(struct desktop *desktop, u32 cpu, struct event event)
{
	event.time = desktop->now += US(1 + story_random(&desktop->seed, 40));
	event.cpu = cpu;
	event.pid = desktop->pids[desktop->running[cpu]];
	tell(&desktop->pair, event);
}

static void desktop_spawn(struct desktop *desktop, u32 slot)
{
	s32 pid = ++desktop->next_pid;

	desktop->pids[slot] = pid;
	desktop->states[slot] = slot < CPUS ? TASK_RUNNING : TASK_SLEEPING;
	desktop_tell(desktop, 0, (struct event){ EVENT_TASK, .task = { pid, pid } });
}

static void desktop_switch(struct desktop *desktop, u32 cpu, u32 next)
{
	static const enum task_state states[] = {
		TASK_RUNNABLE, TASK_SLEEPING, TASK_SLEEPING, TASK_BLOCKED, TASK_DEAD,
	};
	u32 prev = desktop->running[cpu];
	enum task_state state = states[story_random(&desktop->seed, 4 + (prev >= TASKS / 2))];

	desktop_tell(desktop, cpu, (struct event){
		EVENT_SWITCH, .sched_switch = { desktop->pids[prev], desktop->pids[next], state },
	});
	desktop->running[cpu] = next;
	desktop->states[next] = TASK_RUNNING;
	desktop->states[prev] = state;
	if (state == TASK_DEAD)
		desktop_spawn(desktop, prev);
}

static void desktop_draw(struct desktop *desktop, u32 cpu)
{
	struct event event = { .job = {
		FENCE(1, ++desktop->seqno), desktop->pair.story.place,
		JOB_HAS_RING | JOB_HAS_HW_FENCE, .tgid = PID_UNKNOWN,
	} };

	event.type = EVENT_JOB_QUEUE;
	desktop_tell(desktop, cpu, event);
	event.type = EVENT_JOB_RUN;
	desktop_tell(desktop, cpu, event);
	event.type = EVENT_JOB_DONE;
	event.in_irq = true;
	desktop_tell(desktop, story_random(&desktop->seed, CPUS), event);
}

static void desktop_step(struct desktop *desktop)
{
	u32 cpu = story_random(&desktop->seed, CPUS), other = story_random(&desktop->seed, TASKS);
	u32 choice = story_random(&desktop->seed, 100);

	if (desktop->running[cpu] < DRAWERS && choice < 20)
		desktop_draw(desktop, cpu);
	if (choice == 99 && !story_random(&desktop->seed, 4))
		desktop_tell(desktop, cpu, (struct event){ EVENT_LOCK_WAIT, .lock = {
			.lock = 1, .flags = GPULINE_LOCK_MUTEX, .owner_pid = PID_UNKNOWN,
			.wait_ns = US(story_random(&desktop->seed, 3000)),
		} });
	if (desktop->states[other] == TASK_RUNNABLE) {
		desktop_switch(desktop, cpu, other);
	} else if (desktop->states[other] != TASK_RUNNING) {
		desktop_tell(desktop, cpu, (struct event){
			EVENT_WAKE, .in_irq = choice % 2,
			.wake = { desktop->pids[other], story_random(&desktop->seed, CPUS) },
		});
		desktop->states[other] = TASK_RUNNABLE;
	}
}

static void desktop_play(struct desktop *desktop, u64 seed, u32 steps, struct focus focus)
{
	*desktop = (struct desktop){ .seed = seed, .running = { 0, 1, 2 } };
	pair_begin(&desktop->pair, focus);
	for (u32 slot = 0; slot < TASKS; slot++)
		desktop_spawn(desktop, slot);
	while (steps--)
		desktop_step(desktop);
	story_end(&desktop->pair.story, desktop->now);
	pair_replay(&desktop->pair);
}

/* Tasks are renumbered, so this hashes their pids. */
static u64 hash_path(const struct model *model, const struct paths *paths, s64 from, s64 to)
{
	struct frame frame = frame_between(from, to, task_find(model, 1));
	struct path path = {};
	u64 hash = 0;

	frame.typical = US(200);
	path_of_frame(&path, paths, &frame);
	vec_for_each(segment, &path.segments) {
		bool has_rival = segment->cause == CAUSE_CPU || segment->cause == CAUSE_LOCK;

		hash = hash_pair(hash + segment->from, segment->cause << 8 | segment->detail);
		hash = hash_pair(hash + task_pid(model, segment->task),
				 has_rival ? task_pid(model, segment->rival) : 0);
	}
	vec_free(&path.segments);
	return hash;
}

TEST(a_path_is_that_of_the_whole_trace_unless_it_missed_something)
{
	u32 same = 0, missed = 0;

	for (u64 seed = 1; seed <= SEEDS; seed++) {
		struct desktop desktop;
		struct pair *pair = &desktop.pair;
		struct paths *whole, *part;

		desktop_play(&desktop, seed, 10000, (struct focus){
			.to = TIME_MAX, .thin = true, .period = 30 + 15 * seed,
		});
		whole = paths_new(pair->story.model);
		part = paths_new(pair->part);
		for (s64 to = MS(5); to < desktop.now && !pair->focus.missed;
		     to += US(777)) {
			u64 hash = hash_path(pair->part, part, to - MS(3), to);

			if (!pair->focus.missed)
				ASSERT_EQ(hash_path(pair->story.model, whole, to - MS(3), to), hash)
					TH_LOG("seed %" PRIu64 " at %" PRId64, seed, to);
			same += !pair->focus.missed;
			missed += pair->focus.missed;
			pair->focus.missed = false;
		}
		paths_free(whole);
		paths_free(part);
		pair_free(pair);
	}
	EXPECT_GT(missed, 50);
	EXPECT_GT(same, 10 * missed);
}

TEST(tasks_that_no_frame_waited_for_are_dropped)
{
	struct desktop desktop;
	struct pair *pair = &desktop.pair;

	desktop_play(&desktop, 1, 200000,
		     (struct focus){ SECONDS(100), SECONDS(101), .thin = true, .period = 1000 });
	EXPECT_LT(model_size(pair->part), model_size(pair->story.model) / 10 * 9);
	EXPECT_LT(pair->part->tasks.len, pair->story.model->tasks.len);
	pair_free(pair);
}

static u64 hash_states(const struct model *model, s64 from, s64 to)
{
	u64 hash = 0;

	vec_for_each(task, &model->tasks)
		for (u32 i = 0; i < task->slices.len; i++) {
			const struct slice *at = &task->slices.at[i];
			struct slice next = i + 1 < task->slices.len ? at[1] : (struct slice){ to };

			if (at->from <= to && next.from >= from && at->state != TASK_DEAD)
				hash += hash_pair(hash_pair(at->from, next.from), task->pid << 8 |
						  at->state << 4 |
						  (at->state >= TASK_SLEEPING ? next.wake : 0));
		}
	vec_for_each(cpu, &model->cpus)
		for (struct cpu_switch *at = cpu->switches.at;
		     at + 1 < cpu->switches.at + cpu->switches.len; at++)
			if (at->from <= to && at[1].from >= from)
				hash += hash_pair(at->from + at[1].from, task_pid(model, at->task));
	return hash;
}

TEST(a_window_of_all_tasks_has_every_state_and_switch)
{
	for (u64 seed = 1; seed <= SEEDS / 4; seed++) {
		struct desktop desktop;
		struct pair *pair = &desktop.pair;
		s64 from, to;

		desktop_play(&desktop, seed, 10000, (struct focus){
			MS(50), MS(60), .all_tasks = true, .thin = true, .period = 40 * seed,
		});
		from = pair->part->start + MS(50);
		to = pair->part->start + MS(60);
		EXPECT_EQ(hash_states(pair->story.model, from, to),
			  hash_states(pair->part, from, to));
		EXPECT_NE(hash_states(pair->story.model, 0, from),
			  hash_states(pair->part, 0, from));
		pair_free(pair);
	}
}

/* This leaves out the typical times, which depend a little on where a stream begins. */
static struct phrase describe_worst(const struct model *model, const struct focus *focus)
{
	struct filter filter = { .pid = PID_UNKNOWN, .from = focus->from, .to = focus->to };
	struct phrase text = {};
	struct streams streams;

	streams_find(&streams, model, &filter);
	if (streams.stutters.len) {
		struct stutter *worst = streams.stutters.at;

		worst->culprit.typical_ns = 0;
		text = phrase("%u: %" PRId64 "..%" PRId64 ", %s", streams.stutters.len, worst->from,
			      worst->to, words_growth(model, &worst->culprit).text);
	}
	streams_free(&streams);
	return text;
}

/* Plays 100 s of frames with a delay after 40 s, and looks at a moment in the delay's middle. */
static void play_window(struct pair *pair, enum game_pacing pacing, enum game_delay delay, s64 ns)
{
	struct game game = {
		.seed = 1, .pacing = pacing, .period = MS(50), .frames = 2000, .jobs = 2,
		.background = true, .delay = delay, .delay_ns = ns, .delayed = 800,
	};

	pair_begin(pair, (struct focus){ .frames = true, .period = 1000 });
	pair->focus.from = game_play(&pair->story, &game) + ns / 2;
	story_end(&pair->story, pair->story.model->end);
	pair->focus.from -= pair->story.model->start;
	pair->focus.to = pair->focus.from + MS(10);
	pair_replay(pair);
}

TEST(a_window_has_its_stutter_however_long_that_is)
{
	for (enum game_pacing pacing = GAME_TIMER; pacing < GAME_PACINGS; pacing++)
		for (enum game_delay delay = 0; delay < DELAY_SLEEP; delay++) {
			struct pair pair;
			struct phrase whole;

			play_window(&pair, pacing, delay,
				    (pacing + delay) % 2 ? MS(200) : SECONDS(50));
			whole = describe_worst(pair.story.model, &pair.focus);
			EXPECT_STRNE("", whole.text);
			EXPECT_STREQ(whole.text, describe_worst(pair.part, &pair.focus).text)
				TH_LOG("pacing %d, delay %d", pacing, delay);
			EXPECT_LT(pair.part->jobs.len, pair.story.model->jobs.len / 2);
			EXPECT_EQ(pair.story.model->jobs.len,
				  pair.part->jobs.len + pair.focus.jobs_dropped);
			pair_free(&pair);
		}
}

static void tell_marker(struct pair *pair, s64 time, s32 pid, enum marker_kind kind)
{
	tell(pair, (struct event){
		EVENT_MARKER, .time = time, .pid = pid,
		.marker = { kind, story_name(&pair->story, "level"), PID_UNKNOWN },
	});
}

static void tell_job(struct pair *pair, s64 time, enum event_type type, u64 context)
{
	tell(pair, (struct event){
		type, .time = time, .pid = 3,
		.job = { FENCE(context, 1), pair->story.place, JOB_HAS_RING, .tgid = PID_UNKNOWN },
	});
}

TEST(a_window_keeps_what_is_open_in_it_and_sees_that_end)
{
	const struct model *part;
	struct pair pair;

	pair_begin(&pair, (struct focus){ SECONDS(100), SECONDS(101), .period = 2 });
	tell_marker(&pair, SECONDS(1), 1, MARKER_BEGIN);
	tell_marker(&pair, SECONDS(1), 1, MARKER_COUNTER);
	tell(&pair, (struct event){
		EVENT_SWITCH, .time = SECONDS(1), .sched_switch = { 4, 0, TASK_SLEEPING },
	});
	for (s64 second = 2; second < 400; second++) {
		tell_marker(&pair, SECONDS(second), 2, MARKER_TEXT);
		if (second == 60)
			tell_job(&pair, SECONDS(second), EVENT_JOB_QUEUE, 7);
		if (second == 150)
			tell_job(&pair, SECONDS(second), EVENT_JOB_DONE, 7);
		if (second == 200)
			tell_marker(&pair, SECONDS(second), 1, MARKER_END);
		if (second == 300)
			tell(&pair, (struct event){ EVENT_WAKE, 0, SECONDS(300), .wake = { 4 } });
	}
	story_end(&pair.story, SECONDS(400));
	pair_replay(&pair);

	part = pair.part;
	ASSERT_EQ(1, part->jobs.len);
	EXPECT_EQ(SECONDS(150), part->jobs.at->done);
	EXPECT_EQ(SECONDS(1), part->markers.at->from);
	EXPECT_EQ(SECONDS(200), part->markers.at->to);
	EXPECT_EQ(1, part->counters.len);
	EXPECT_EQ(SECONDS(300), task_slice_at(&part->tasks.at[task_find(part, 4)], TIME_MAX)->from);
	EXPECT_GT(part->markers.at[1].from, SECONDS(45));
	EXPECT_LT(part->markers.at[part->markers.len - 1].from, SECONDS(210));
	pair_free(&pair);
}

/* Tells markers, which make the periods pass, until @to. */
static void tell_until(struct pair *pair, s64 to)
{
	for (s64 time = pair->story.model->end; time < to; time += SECONDS(1))
		tell_marker(pair, time, 2, MARKER_TEXT);
}

static void tell_step(struct pair *pair, s64 time, enum event_type type, struct fence_id fence)
{
	tell_until(pair, time);
	tell(pair, (struct event){ type, .time = time, .pid = 3, .job = {
		fence, pair->story.place, JOB_HAS_RING | JOB_HAS_HW_FENCE, .tgid = PID_UNKNOWN,
	} });
}

static void tell_run(struct pair *pair, s64 time, struct fence_id fence)
{
	tell_step(pair, time, EVENT_JOB_QUEUE, fence);
	tell_step(pair, time, EVENT_JOB_RUN, fence);
}

static const struct model *window_at_100(struct pair *pair)
{
	tell_until(pair, SECONDS(200));
	story_end(&pair->story, SECONDS(200));
	pair->focus = (struct focus){ SECONDS(100), SECONDS(101), .period = 2 };
	pair_replay(pair);
	return pair->part;
}

TEST(a_job_in_a_window_keeps_the_job_that_it_was_behind)
{
	const struct model *part;
	struct pair pair;

	pair_begin(&pair, (struct focus){});
	tell_run(&pair, SECONDS(40), FENCE(1, 1));
	tell_run(&pair, SECONDS(41), FENCE(2, 1));
	tell_step(&pair, SECONDS(50), EVENT_JOB_DONE, FENCE(1, 1));
	tell_step(&pair, SECONDS(100), EVENT_JOB_DONE, FENCE(2, 1));
	part = window_at_100(&pair);
	EXPECT_GT(part->pruned_until, 0);
	EXPECT_EQ(SECONDS(50), part->jobs.at[job_find(part, FENCE(2, 1))].start);
	pair_free(&pair);
}

TEST(a_window_knows_what_the_dropped_jobs_showed)
{
	const struct model *part;
	struct pair pair;

	pair_begin(&pair, (struct focus){});
	tell_run(&pair, SECONDS(1), FENCE(1, 1));	/* its end is missing */
	tell_run(&pair, SECONDS(2), FENCE(1, 2));
	tell_run(&pair, SECONDS(3), FENCE(2, 1));
	tell_step(&pair, SECONDS(4), EVENT_JOB_DONE, FENCE(2, 1));
	tell_step(&pair, SECONDS(5), EVENT_JOB_DONE, FENCE(1, 2));
	part = window_at_100(&pair);
	EXPECT_EQ(0, part->jobs.len);
	EXPECT_EQ(RING_OUT_OF_ORDER, part->rings.at->mode);
	pair_free(&pair);
}

TEST(a_window_sees_the_end_of_a_long_recovery)
{
	struct pair pair;

	pair_begin(&pair, (struct focus){});
	tell_until(&pair, SECONDS(100));
	tell(&pair, (struct event){ EVENT_TIMEOUT, 0, SECONDS(100), .place = pair.story.place });
	tell_until(&pair, SECONDS(150));
	tell(&pair, (struct event){
		EVENT_TIMEOUT_END, 0, SECONDS(150), .place = pair.story.place,
	});
	EXPECT_EQ(SECONDS(150), window_at_100(&pair)->timeouts.at->to);
	EXPECT_GT(pair.focus.closed_at, SECONDS(149));
	pair_free(&pair);
}

TEST_HARNESS_MAIN
