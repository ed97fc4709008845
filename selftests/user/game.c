// SPDX-License-Identifier: GPL-2.0
/* Each thread has its own CPU. Events are collected thread by thread, and sorted at the end. */
#include <linux/gpuline.h>

#include "game.h"

#define IRQ_CPU		3
#define FILE_TOKEN	0xf11e

struct timed_event {
	struct event event;
	u32 order;
};

struct player {
	const struct game *game;
	struct story *story;
	VEC(struct timed_event) events;
	u64 random;
	s64 now;		/* of the main thread */
	s64 period, refresh;
	u32 effort;		/* of this frame, in percent */
	s64 gpu_free;
	s64 first_delay;
	u32 frame;
	u64 seqno;
	s64 composited;		/* the vblank at which the compositor last drew */
};

static s32 cpu_of(s32 pid)
{
	return pid == GAME_WORKER ? 1 : pid == GAME_COMPOSITOR ? 2 : 0;
}

/* A @pid of 0 is an interrupt. */
static void add(struct player *p, s64 time, s32 pid, struct event event)
{
	event.time = time;
	event.pid = pid;
	event.cpu = pid ? cpu_of(pid) : IRQ_CPU;
	event.in_irq = !pid;
	vec_push(&p->events, (struct timed_event){ event, p->events.len });
}

static void add_switch(struct player *p, s64 time, s32 pid, s32 prev, enum task_state state,
		       s32 next)
{
	add(p, time, pid, (struct event){ EVENT_SWITCH, .sched_switch = { prev, next, state } });
}

static void doze(struct player *p, s64 time, s32 pid, enum task_state state)
{
	add_switch(p, time, pid, pid, state, 0);
}

static void wake(struct player *p, s64 time, s32 waker, s32 pid)
{
	add(p, time, waker, (struct event){ EVENT_WAKE, .wake = { pid, cpu_of(pid) } });
	add_switch(p, time, pid, 0, TASK_RUNNABLE, pid);
}

/* A timer's interrupt follows no other event on its CPU. */
static void sleep_until(struct player *p, s64 time, enum task_state state)
{
	doze(p, p->now, GAME_MAIN, state);
	p->now = max(time, p->now + 1);
	add_switch(p, p->now, 0, 0, TASK_RUNNABLE, 0);
	wake(p, p->now, 0, GAME_MAIN);
}

/* Returns @percent of the period, give or take a tenth. */
static s64 share(struct player *p, int percent)
{
	return p->period * percent * p->effort / 10000 * (900 + story_random(&p->random, 201)) /
	       1000;
}

static s64 delay_at(struct player *p, enum game_delay where)
{
	const struct game *game = p->game;

	if (game->delay != where || !game->delay_ns || p->frame < game->delayed ||
	    (game->delayed_until && p->frame >= game->delayed_until) ||
	    (game->every ? (p->frame - game->delayed) % game->every : p->frame != game->delayed))
		return 0;
	if (!time_known(p->first_delay))
		p->first_delay = p->now;
	return game->delay_ns;
}

static void add_job(struct player *p, s32 pid, const char *ring, struct fence_id fence, s64 queued,
		    s64 run, s64 done)
{
	struct event event = { .job = { .fence = fence, .flags = JOB_HAS_RING } };

	event.job.place = (struct ring_id){
		story_name(p->story, "card0"), story_name(p->story, ring), (u8)ring[0],
	};
	event.job.driver = story_name(p->story, "gpuline_sim");
	event.job.tgid = pid == GAME_WORKER ? GAME_MAIN : pid;
	event.type = EVENT_JOB_QUEUE;
	add(p, queued, pid, event);
	event.type = EVENT_JOB_RUN;
	add(p, run, 0, event);
	event.type = EVENT_JOB_DONE;
	add(p, done, 0, event);
}

static void submit(struct player *p, s32 pid, struct fence_id fence, s64 ns)
{
	s64 run = max(p->now, p->gpu_free);

	p->gpu_free = run + ns;
	add_job(p, pid, "gfx", fence, p->now, run, p->gpu_free);
}

static void simulate(struct player *p)
{
	s64 ns = delay_at(p, DELAY_MAIN);

	p->now += share(p, 15) + ns;
	wake(p, p->now, GAME_MAIN, GAME_WORKER);
	doze(p, p->now, GAME_MAIN, TASK_SLEEPING);
	ns = delay_at(p, DELAY_WORKER);
	p->now += share(p, 15) + ns;
	wake(p, p->now, GAME_WORKER, GAME_MAIN);
	doze(p, p->now, GAME_WORKER, TASK_SLEEPING);
	p->now += share(p, 1);
}

static void hold_up(struct player *p)
{
	s64 ns = delay_at(p, DELAY_CPU);

	if (ns) {
		add_switch(p, p->now, GAME_MAIN, GAME_MAIN, TASK_RUNNABLE, GAME_RIVAL);
		p->now += ns;
		add_switch(p, p->now, GAME_MAIN, GAME_RIVAL, TASK_SLEEPING, GAME_MAIN);
	}
	ns = delay_at(p, DELAY_LOCK);
	if (ns) {
		sleep_until(p, p->now + ns, TASK_BLOCKED);
		add(p, p->now, GAME_MAIN, (struct event){ EVENT_LOCK_WAIT, .lock = {
			.flags = GPULINE_LOCK_MUTEX, .owner_pid = GAME_RIVAL, .wait_ns = ns,
			.weight_ns = ns, .caller.function = story_name(p->story, "pin_buffer"),
		} });
	}
	if (delay_at(p, DELAY_DISK))
		sleep_until(p, p->now + p->game->delay_ns, TASK_BLOCKED);
	if (delay_at(p, DELAY_STOP))
		sleep_until(p, p->now + p->game->delay_ns, TASK_STOPPED);
	if (delay_at(p, DELAY_SLEEP))
		sleep_until(p, p->now + p->game->delay_ns, TASK_SLEEPING);
}

static void render(struct player *p)
{
	const struct game *game = p->game;
	u32 jobs = p->frame < game->menu_frames ? 1 : game->jobs;

	if (game->varying)
		jobs -= story_random(&p->random, jobs);
	if (delay_at(p, DELAY_OTHER_JOB))
		submit(p, GAME_RIVAL, FENCE(4, p->frame + 1), game->delay_ns);
	for (u32 i = 0; i < jobs; i++) {
		p->now += share(p, game->spread ? 17 : 1);
		submit(p, GAME_MAIN, FENCE(2, ++p->seqno),
		       share(p, 15) / jobs + (i ? 0 : delay_at(p, DELAY_OWN_JOB)));
	}
}

static s64 next_vblank(const struct player *p, s64 time)
{
	return (time / p->refresh + 1) * p->refresh;
}

static void wait_for_gpu(struct player *p)
{
	doze(p, p->now, GAME_MAIN, TASK_SLEEPING);
	p->now = p->gpu_free;
	wake(p, p->now, 0, GAME_MAIN);
	p->now += share(p, 1);
}

/* The kernel's own events come from the vblank's interrupt, before drm_vblank_event. */
static void flip(struct player *p)
{
	s64 shown = next_vblank(p, p->gpu_free) - 1;
	struct event_flip flip = {
		.id = p->frame, .file = FILE_TOKEN, .dep = FENCE(2, p->seqno), .tgid = GAME_MAIN,
		.dev = story_name(p->story, "card0"), .seq = p->now / p->refresh,
	};

	if (p->game->pacing == GAME_FLIP) {
		add(p, p->now, GAME_MAIN, (struct event){ EVENT_FLIP_QUEUE, .flip = flip });
		add(p, p->now, GAME_MAIN, (struct event){ EVENT_FLIP_DEP, .flip = flip });
		add(p, shown + 2, 0, (struct event){ EVENT_FLIP_END, .flip = flip });
	}
	doze(p, p->now, GAME_MAIN, TASK_SLEEPING);
	flip.seq = (shown + 1) / p->refresh;
	add(p, shown, 0, (struct event){ EVENT_FLIP_DONE, .flip = flip });
	wake(p, shown, 0, GAME_MAIN);
	p->now = shown + 3;
}

/* The compositor wakes at every vblank, and draws if the game has a new frame. */
static void composite(struct player *p, s64 vblank)
{
	struct fence_id fence = FENCE(8, p->frame + 1);
	s64 ns = p->refresh / 50;

	for (s64 time = p->composited + p->refresh; time <= vblank; time += p->refresh) {
		wake(p, time + 1, 0, GAME_COMPOSITOR);
		doze(p, time + ns, GAME_COMPOSITOR, TASK_SLEEPING);
	}
	p->composited = vblank;
	add_job(p, GAME_COMPOSITOR, "blit", fence, vblank + ns / 2, vblank + ns, vblank + 2 * ns);
	add(p, vblank + ns / 2, GAME_COMPOSITOR, (struct event){
		EVENT_JOB_DEP, .dep = { fence, FENCE(2, p->seqno), DEP_EXACT | DEP_SIGNALED },
	});
}

static void present(struct player *p, s64 began)
{
	switch (p->game->pacing) {
	case GAME_UNCAPPED:
		wait_for_gpu(p);
		p->now += share(p, 45);
		break;
	case GAME_TIMER:
		wait_for_gpu(p);
		sleep_until(p, began + p->period, TASK_SLEEPING);
		break;
	case GAME_VBLANK:
		wait_for_gpu(p);
		doze(p, p->now, GAME_MAIN, TASK_SLEEPING);
		p->now = next_vblank(p, p->now) + 1;
		wake(p, p->now, 0, GAME_MAIN);
		composite(p, p->now - 1);
		break;
	default:
		flip(p);
		/* A video's frames are due by its own clock. */
		if (p->game->refresh)
			sleep_until(p, p->game->begin + (p->frame + 1) * p->game->period,
				    TASK_SLEEPING);
	}
}

static void add_surroundings(struct player *p)
{
	const struct game *game = p->game;
	s64 beat = NSEC_PER_SEC / 4;

	for (s64 time = p->refresh; time < p->now; time += p->refresh)
		add(p, time, 0, (struct event){ EVENT_VBLANK, .vblank = { 0, time / p->refresh } });
	for (s64 time = 0; game->background && time + beat < p->now; time += beat)
		add_job(p, GAME_BACKGROUND, "compute", FENCE(6, time / beat + 1), time, time,
			time + beat / 2 + story_random(&p->random, beat / 4));
	beat = 3 * NSEC_PER_MSEC;
	for (s64 time = game->begin; game->streaming && time + beat < p->now; time += beat)
		add_job(p, GAME_WORKER, "sdma", FENCE(12, time / beat + 1), time, time,
			time + beat / 100);
	beat = NSEC_PER_SEC / 10;
	for (s64 time = game->begin; game->computing && time + beat < p->now; time += beat)
		add_job(p, GAME_WORKER, "compute", FENCE(14, time / beat + 1), time, time,
			time + beat / 2);
}

static int event_order(const void *a, const void *b)
{
	const struct timed_event *x = a, *y = b;

	return compare(x->event.time, y->event.time) ?: compare(x->order, y->order);
}

static void name_task(struct player *p, s32 pid, s32 tgid, const char *comm)
{
	add(p, 0, pid,
	    (struct event){ EVENT_TASK, .task = { pid, tgid, story_name(p->story, comm) } });
}

s64 game_play(struct story *story, const struct game *game)
{
	struct player p = {
		game, story, .random = game->seed, .now = game->begin + 1,
		.refresh = game->refresh ?: game->period, .first_delay = TIME_UNKNOWN,
	};

	name_task(&p, GAME_MAIN, GAME_MAIN, "game");
	name_task(&p, GAME_WORKER, GAME_MAIN, "worker");
	name_task(&p, GAME_RIVAL, GAME_RIVAL, "rival");
	name_task(&p, GAME_BACKGROUND, GAME_BACKGROUND, "background");
	name_task(&p, GAME_COMPOSITOR, GAME_COMPOSITOR, "compositor");
	if (game->execs)
		add(&p, game->begin, GAME_MAIN,
		    (struct event){ EVENT_TASK, .task = { GAME_MAIN, .began = true } });
	doze(&p, 0, GAME_WORKER, TASK_SLEEPING);
	doze(&p, 0, GAME_COMPOSITOR, TASK_SLEEPING);
	add_switch(&p, p.now, GAME_MAIN, 0, TASK_RUNNABLE, GAME_MAIN);
	for (; p.frame < game->frames; p.frame++) {
		s64 began = p.now;

		p.period = p.frame < game->menu_frames ? game->menu_period : game->period;
		p.effort = 100 - game->noise;
		if (game->noise)
			p.effort += story_random(&p.random, 2 * game->noise);
		simulate(&p);
		hold_up(&p);
		render(&p);
		present(&p, began);
	}
	p.now += p.refresh / 10 + game->exit_ns;
	doze(&p, p.now, GAME_MAIN, TASK_DEAD);
	add_surroundings(&p);

	vec_sort(&p.events, event_order);
	vec_for_each(timed, &p.events) {
		model_add(story->model, &timed->event);
		if (story->log)
			vec_push(story->log, timed->event);
	}
	vec_free(&p.events);
	story_end(story, p.now);
	return p.first_delay;
}
