// SPDX-License-Identifier: GPL-2.0
/*
 * Generates a busy desktop: a game, a compositor that flips at 60 Hz, and a build that brings the
 * context switches to 60,000 a second. The game stutters 5 s in, and every 10 s from then on.
 */
#include <linux/gpuline.h>

#include "user/gen.h"

#define US		NSEC_PER_USEC
#define MS		NSEC_PER_MSEC
#define PERIOD		(16667 * US)
#define STUTTER_EVERY	(10 * NSEC_PER_SEC)
#define WORK_ROUNDS	4
#define GAME_JOBS	3
#define DRM_FILE	0xc3000000
/* A build CPU has a make and a few of its children. Each runs this long, and this many times. */
#define BUILD_TASKS	4
#define BUILD_SLICE_US	186
#define BUILD_SLICES	300
#define FIRST_MAKE	2000
#define FIRST_CHILD	3000

enum { RUNNABLE = 0, SLEEPING = 1, BLOCKED = 2, EXITED = 0x20 };
enum stutter { SLOW_WORKER, CPU_HOG, SLOW_JOB, NO_STUTTER };

/* Each of these has a CPU to itself, which is its number. */
enum { MAIN, RENDER, WORKER, OTHER_WORKER, COMPOSITOR, RING, BUILD_CPU };

struct thread {
	s32 pid;
	const char *comm;
	u32 cpu;
};

static const struct thread threads[BUILD_CPU] = {
	{ 1000, "game", MAIN }, { 1001, "render", RENDER }, { 1002, "worker", WORKER },
	{ 1003, "worker", OTHER_WORKER }, { 900, "kwin", COMPOSITOR }, { 200, "gfx_0.0.0", RING },
};

struct busy {
	struct gen_dat *dat;
	u64 random;
	u64 seqnos[BUILD_CPU], hardware_seqno, flips;
	u32 vblanks;
	s64 ring_free, cpu_times[GEN_BUSY_CPUS];
	s32 next_pid;
};

/* An event that would precede the last on its CPU is put off. Thread 0 stands for an interrupt. */
static void emit_values(struct busy *busy, s64 time, struct thread by, enum gen_kind kind,
			const u64 *values)
{
	struct gen_event event = {
		.kind = kind, .time = max(time, busy->cpu_times[by.cpu]), .cpu = by.cpu,
		.pid = by.pid, .in_irq = !by.pid && kind != K_SWITCH,
	};

	memcpy(event.values, values, sizeof(event.values));
	gen_dat_add(busy->dat, &event);
	busy->cpu_times[by.cpu] = event.time;
}

#define emit(busy, time, by, kind, ...) \
	emit_values(busy, time, by, kind, (u64[GEN_FIELDS]) { __VA_ARGS__ })

static struct thread idle(u32 cpu)
{
	return (struct thread){ 0, "swapper", cpu };
}

static s64 about(struct busy *busy, u32 micros)
{
	return (micros * 3 / 4 + gen_random(&busy->random, micros / 2 + 1)) * US;
}

static void wake(struct busy *busy, s64 time, struct thread by, struct thread woken)
{
	emit(busy, time, by, K_WAKING, GEN_STRING(woken.comm), woken.pid, 120, woken.cpu);
}

static void switch_to(struct busy *busy, s64 time, struct thread prev, u32 state,
		      struct thread next)
{
	emit(busy, time, prev, K_SWITCH, GEN_STRING(prev.comm), prev.pid, 120, state,
	     GEN_STRING(next.comm), next.pid, 120);
}

/* Wakes a thread whose CPU is idle, and returns when it runs. */
static s64 start(struct busy *busy, s64 time, struct thread by, struct thread woken)
{
	wake(busy, time, by, woken);
	time += about(busy, 20);
	switch_to(busy, time, idle(woken.cpu), RUNNABLE, woken);
	return time;
}

static void stop(struct busy *busy, s64 time, struct thread thread)
{
	switch_to(busy, time + 5 * US, thread, SLEEPING, idle(thread.cpu));
}

static u64 context_of(u32 client)
{
	return 21 + 2 * client;
}

/* Emits an event of the client's latest job, with the fields that follow the job's name. */
#define emit_job(busy, time, by, kind, client, ...)					\
	emit(busy, time, by, kind, GEN_STRING(gen_dev(0)), GEN_STRING(gen_ring(0)), 1,	\
	     context_of(client), (busy)->seqnos[client], __VA_ARGS__)

/* Returns when the job ends. The caller emits that with job_end(). */
static s64 job_begin(struct busy *busy, s64 time, u32 client, s64 length)
{
	s32 tgid = threads[client == RENDER ? MAIN : client].pid;

	busy->seqnos[client]++;
	emit_job(busy, time, threads[client], K_QUEUE, client, GEN_STRING("made_up"),
		 tgid, tgid, GPULINE_PRIORITY_NORMAL, 0, 1, 64);
	if (client == COMPOSITOR)
		emit(busy, time, threads[client], K_DEP, context_of(client), busy->seqnos[client],
		     context_of(RENDER), busy->seqnos[RENDER],
		     GPULINE_DEP_JOB | GPULINE_DEP_SIGNALED);
	time = start(busy, time, threads[client], threads[RING]) + 10 * US;
	emit_job(busy, time, threads[RING], K_RUN, client, 1);
	stop(busy, time, threads[RING]);
	busy->ring_free = max(time, busy->ring_free) + length;
	return busy->ring_free;
}

/* The GPU interrupts the first worker's CPU, which is idle by then. */
static void job_end(struct busy *busy, s64 time, u32 client)
{
	emit_job(busy, time, idle(WORKER), K_DONE, client, 0, 1, ++busy->hardware_seqno);
}

/* The main thread hands work to the workers, and the last to finish wakes it. */
static s64 play_work(struct busy *busy, s64 time, bool slow)
{
	s64 first = start(busy, time, threads[MAIN], threads[WORKER]) + about(busy, 300);
	s64 last = start(busy, time, threads[MAIN], threads[OTHER_WORKER]) + about(busy, 600);

	last += slow ? 80 * MS : 0;
	stop(busy, time, threads[MAIN]);
	stop(busy, first, threads[WORKER]);
	time = start(busy, last, threads[OTHER_WORKER], threads[MAIN]);
	stop(busy, last, threads[OTHER_WORKER]);
	return time + about(busy, 300);
}

/* Returns when the game's last job ended. */
static s64 play_game(struct busy *busy, s64 time, enum stutter stutter)
{
	struct thread hog = { FIRST_MAKE - 1, "ld", RENDER };
	s64 done = 0, woken;

	for (u32 round = 0; round < WORK_ROUNDS; round++)
		time = play_work(busy, time + 100 * US, stutter == SLOW_WORKER && !round);
	woken = time;
	time = start(busy, woken, threads[MAIN], threads[RENDER]) + about(busy, 1000);
	stop(busy, woken, threads[MAIN]);
	if (stutter == CPU_HOG) {
		wake(busy, time, threads[RENDER], hog);
		switch_to(busy, time, threads[RENDER], RUNNABLE, hog);
		time += 60 * MS;
		switch_to(busy, time, hog, SLEEPING, threads[RENDER]);
	}
	for (u32 job = 0; job < GAME_JOBS; job++) {
		time += about(busy, 300);
		done = job_begin(busy, time, RENDER,
				 about(busy, 1500) + (stutter == SLOW_JOB && !job ? 70 * MS : 0));
		job_end(busy, done, RENDER);
	}
	stop(busy, time, threads[RENDER]);
	return done;
}

/* Emits the vblanks up to @time, and returns the time of the next. */
static s64 vblanks_until(struct busy *busy, s64 time)
{
	while (GEN_START + busy->vblanks * PERIOD <= time) {
		emit(busy, GEN_START + busy->vblanks * PERIOD, idle(COMPOSITOR), K_VBLANK, 0,
		     busy->vblanks);
		busy->vblanks++;
	}
	return GEN_START + busy->vblanks * PERIOD;
}

/* From one flip to the next. The compositor tells the game to draw, and shows what it drew. */
static s64 play_frame(struct busy *busy, s64 time, enum stutter stutter)
{
	struct thread compositor = threads[COMPOSITOR];
	u64 dev = GEN_STRING(gen_dev(0));
	s64 began, done;

	time = start(busy, time, idle(COMPOSITOR), compositor) + about(busy, 100);
	began = start(busy, time, compositor, threads[MAIN]);
	stop(busy, time, compositor);
	done = play_game(busy, began, stutter);

	vblanks_until(busy, done);
	time = start(busy, done, idle(WORKER), compositor) + about(busy, 300);
	vblanks_until(busy, time);
	done = job_begin(busy, time, COMPOSITOR, about(busy, 400));
	job_end(busy, done, COMPOSITOR);
	emit(busy, time, compositor, K_FLIP_QUEUE, dev, 0, ++busy->flips, 40,
	     GEN_STRING("made_up"), compositor.pid, DRM_FILE, busy->vblanks - 1);
	emit(busy, time, compositor, K_FLIP_DEP, busy->flips, 0, context_of(COMPOSITOR),
	     busy->seqnos[COMPOSITOR], GPULINE_DEP_JOB);
	stop(busy, time, compositor);

	time = vblanks_until(busy, done);
	vblanks_until(busy, time);
	emit(busy, time, idle(COMPOSITOR), K_DELIVERED, DRM_FILE, 0, busy->vblanks - 1);
	emit(busy, time + 20 * US, idle(RING), K_FLIP_END, dev, 0, busy->flips);
	return time;
}

struct build_cpu {
	struct thread tasks[BUILD_TASKS];
	u32 running;
	s64 time;
};

static void build_spawn(struct busy *busy, struct thread *child, u32 cpu)
{
	static const char *const comms[] = { "sh", "gcc", "cc1", "as" };

	*child = (struct thread){
		busy->next_pid++, comms[gen_random(&busy->random, ARRAY_SIZE(comms))], cpu,
	};
}

/* Mostly a task wakes the next and sleeps. It may also exit, or wait for the disk. */
static void play_build_slice(struct busy *busy, struct build_cpu *cpu)
{
	u32 next = (cpu->running + 1 + gen_random(&busy->random, BUILD_TASKS - 1)) % BUILD_TASKS;
	struct thread *task = &cpu->tasks[cpu->running];
	bool exits = cpu->running && !gen_random(&busy->random, BUILD_SLICES);

	cpu->time += about(busy, BUILD_SLICE_US);
	if (!exits && !gen_random(&busy->random, 10)) {
		switch_to(busy, cpu->time, *task, BLOCKED, idle(task->cpu));
		cpu->time = start(busy, cpu->time + 30 * US, idle(task->cpu), *task);
		return;
	}
	wake(busy, cpu->time - 10 * US, *task, cpu->tasks[next]);
	switch_to(busy, cpu->time, *task, exits ? EXITED : SLEEPING, cpu->tasks[next]);
	if (exits)
		build_spawn(busy, task, task->cpu);
	cpu->running = next;
}

void gen_busy(const struct gen_config *config, FILE *out)
{
	struct gen gen = { .config = *config };
	struct busy busy = { .random = config->seed, .next_pid = FIRST_CHILD };
	s64 end = GEN_START + config->busy_seconds * NSEC_PER_SEC;
	s64 time = GEN_START, next_stutter = GEN_START + STUTTER_EVERY / 2;
	struct build_cpu build[GEN_BUSY_CPUS] = {};
	u32 stutters = 0;

	busy.dat = gen_dat_new(&gen);
	for (u32 cpu = BUILD_CPU; cpu < GEN_BUSY_CPUS; cpu++) {
		build[cpu].time = GEN_START;
		build[cpu].tasks[0] = (struct thread){ FIRST_MAKE + cpu, "make", cpu };
		for (u32 i = 1; i < BUILD_TASKS; i++)
			build_spawn(&busy, &build[cpu].tasks[i], cpu);
	}
	while (time < end) {
		bool late = time >= next_stutter;

		time = play_frame(&busy, time, late ? stutters++ % NO_STUTTER : NO_STUTTER);
		next_stutter += late ? STUTTER_EVERY : 0;
		for (u32 cpu = BUILD_CPU; cpu < GEN_BUSY_CPUS; cpu++)
			while (build[cpu].time < time)
				play_build_slice(&busy, &build[cpu]);
	}
	gen_dat_finish(busy.dat, out);
}
