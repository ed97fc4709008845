// SPDX-License-Identifier: GPL-2.0
/*
 * Programs that draw and write no markers. The game has three threads. The main thread
 * prepares each frame with a worker's help, while the render thread submits and shows
 * the frame before it.
 */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "workload.h"

#define MAIN_NS		(200 * NSEC_PER_USEC)
#define WORKER_NS	(100 * NSEC_PER_USEC)
/* The GPU's load rises and falls by a fifth over this many frames. */
#define LOAD_CYCLE	50

static sem_t work_queued, work_done, frame_ready, frame_taken;

static void take(sem_t *sem)
{
	while (sem_wait(sem))
		if (errno != EINTR)
			must(-errno, "wait for another thread");
}

static void compute(const struct stall *stall, s64 usual_ns)
{
	if (stall)
		record_stall(stall, "cause=running pid=%d", gettid());
	spin_ns(stall ? stall->ns : usual_ns);
}

static void *work(void *arg)
{
	prctl(PR_SET_NAME, "shader-cc");
	for (s64 frame = 0; frame < options.frames; frame++) {
		take(&work_queued);
		compute(stall_at(frame, STALL_WORKER), WORKER_NS);
		sem_post(&work_done);
	}
	return NULL;
}

static s64 load_of(s64 frame)
{
	s64 distance = llabs(frame % LOAD_CYCLE - LOAD_CYCLE / 2);

	return options.load_ns * 4 / 5 + options.load_ns * 4 / 5 * distance / LOAD_CYCLE;
}

/* A frame is two jobs: a pass for the shadows, and one for the scene. */
static struct sim_fence draw(const struct sim_queue *gfx, s64 frame)
{
	const struct stall *hang = stall_at(frame, STALL_HANG);
	const struct stall *stall = hang ?: stall_at(frame, STALL_JOB);
	struct sim_job_args shadows = { load_of(frame) / 4, .no_fd = true };
	struct sim_job_args scene = {
		.duration_ns = stall ? stall->ns : load_of(frame) * 3 / 4,
		.outcome = hang ? SIM_HANG_RESUBMIT : SIM_OK,
	};
	struct sim_job job;

	shadows.flags = SIM_SUBMIT_LOCK_RESV;
	submit(gfx, shadows);
	job = submit(gfx, scene);
	if (stall)
		record_stall(stall, "cause=%s fence=%s pid=%d", hang ? "timeout" : "execution",
			     fence_name(&job.fence).text, getpid());
	return job.fence;
}

static void *render(void *gfx)
{
	prctl(PR_SET_NAME, "render");
	for (s64 frame = 0; frame < options.frames; frame++) {
		struct sim_fence picture;

		take(&frame_ready);
		sem_post(&frame_taken);

		stall_from_outside(frame, STALL_STOP);
		stall_from_outside(frame, STALL_NEIGHBOUR);
		if (stall_from_outside(frame, STALL_LOCK))
			must(sim_resv_wait_held(gpu(options.device)), "wait for the evictor");
		picture = draw(gfx, frame);
		screen_present(&picture);
	}
	return NULL;
}

static void prepare(s64 frame)
{
	const struct stall *disk = stall_at(frame, STALL_DISK);

	stall_from_outside(frame, STALL_HOG);
	if (disk) {
		record_stall(disk, "cause=sleep detail=uninterruptible pid=%d", gettid());
		must(sim_io_wait(gpu(options.device), disk->ns), "wait for I/O");
	}
	sem_post(&work_queued);
	compute(stall_at(frame, STALL_MAIN), MAIN_NS);
	take(&work_done);
}

static void limit_rate(void)
{
	static s64 due;
	s64 now = now_ns();

	due += NSEC_PER_SEC / options.fps;
	if (due > now)
		sleep_ns(due - now);
	else
		due = now;
}

static struct sim_queue begin(const char *name)
{
	set_name(options.name ?: name);
	screen_open();
	record_line("program pid=%d comm=%s compositor=%d", getpid(), own_name(),
		    screen_compositor());
	return open_queue(options.device, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
}

void run_game(void)
{
	sem_t *sems[] = { &work_queued, &work_done, &frame_ready, &frame_taken };
	struct sim_queue gfx = begin("game");
	pthread_t worker, renderer;

	stalls_open();
	for (size_t i = 0; i < ARRAY_SIZE(sems); i++)
		sem_init(sems[i], 0, 0);
	must(-pthread_create(&worker, NULL, work, NULL), "start a thread");
	must(-pthread_create(&renderer, NULL, render, &gfx), "start a thread");

	for (s64 frame = 0; frame < options.frames; frame++) {
		if (options.fps)
			limit_rate();
		prepare(frame);
		sem_post(&frame_ready);
		take(&frame_taken);
	}

	pthread_join(worker, NULL);
	pthread_join(renderer, NULL);
	screen_close();
	stalls_close();
}

void run_demo(void)
{
	options.pace = "window";
	options.frames = 240;
	options.stall = "worker@60:180ms,neighbour@120:90ms,hog@180:60ms";
	run_game();
}

/* A text editor: its cursor blinks, and now and then its user types or scrolls. */
void run_idle(void)
{
	static const struct {
		int frames, gap_ms;
	} actions[] = {
		{ 3, 500 }, { 30, 0 }, { 1, 250 }, { 4, 130 }, { 2, 70 }, { 1, 1200 },
		{ 40, 0 }, { 1, 90 }, { 20, 0 }, { 3, 500 },
	};
	struct sim_queue gfx = begin("editor");

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		for (int frame = 0; frame < actions[i].frames; frame++) {
			struct sim_job job;

			if (actions[i].gap_ms)
				sleep_ns(actions[i].gap_ms * NSEC_PER_MSEC);
			job = submit(&gfx, (struct sim_job_args){ NSEC_PER_MSEC });
			screen_present(&job.fence);
		}
	}
	screen_close();
}
