// SPDX-License-Identifier: GPL-2.0
/*
 * usage: job_stream JOBS
 *
 * Pushes jobs that take no time through three rings of the test GPU, with 1.5
 * dependencies each, and prints the nanoseconds per job. On one CPU the guest is
 * never idle meanwhile, so under -icount that is the instructions per job.
 */
#include <errno.h>
#include <error.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "sim/client/internal.h"

#define RINGS 3
#define BATCH 60

struct stream {
	struct sim_dev dev;
	struct sim_queue queues[RINGS];
	/* The fence of job N is in syncobjs[N % RINGS] until job N + RINGS replaces it. */
	uint32_t syncobjs[RINGS];
	unsigned long count;
};

static void must(int err, const char *what)
{
	if (err)
		error(EXIT_FAILURE, -err, "cannot %s", what);
}

static uint32_t submit(struct stream *stream)
{
	unsigned long n = stream->count++;
	struct sim_sync in[2] = {
		{ .handle = stream->syncobjs[(n + RINGS - 1) % RINGS] },
		{ .handle = stream->syncobjs[(n + RINGS - 2) % RINGS] },
	};
	struct sim_submit args = {
		.queue = stream->queues[n % RINGS].id,
		.in = (uintptr_t)in,
		.in_count = n < 2 ? n : 1 + n % 2,
		.out.handle = stream->syncobjs[n % RINGS],
	};

	must(sim_ioctl(stream->dev.fd, SIM_IOCTL_SUBMIT, &args), "queue a job");
	return args.id;
}

static void run_batch(struct stream *stream)
{
	struct sim_job last = { .dev = &stream->dev };

	for (int i = 0; i < BATCH; i++)
		last.id = submit(stream);
	must(sim_job_wait(&last, SIM_STAGE_FREED), "wait for a job");
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e9 + time.tv_nsec;
}

int main(int argc, char **argv)
{
	unsigned long batches = argc == 2 ? strtoul(argv[1], NULL, 10) / BATCH : 0;
	const struct sched_param param = { .sched_priority = 10 };
	struct stream stream = {};
	double start;

	if (!batches)
		error(2, 0, "usage: job_stream JOBS, at least %d", BATCH);

	must(sim_open(&stream.dev, 0), "open the test GPU");
	for (int ring = 0; ring < RINGS; ring++) {
		must(sim_queue_open(&stream.queues[ring], &stream.dev, ring, SIM_PRIORITY_NORMAL),
		     "create a queue");
		must(sim_syncobj_create(stream.dev.fd, &stream.syncobjs[ring]), "create a syncobj");
	}

	/* Nothing preempts a batch, so every run does the same work in the same order. */
	if (sched_setscheduler(0, SCHED_FIFO, &param))
		must(-errno, "become a real-time task");

	run_batch(&stream);
	start = now();
	for (unsigned long i = 0; i < batches; i++)
		run_batch(&stream);
	printf("%.0f\n", (now() - start) / (double)(batches * BATCH));
	return 0;
}
