// SPDX-License-Identifier: GPL-2.0
/* A steady stream of jobs, alternating between the two devices' gfx rings. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "workload.h"

struct stream {
	struct sim_queue queues[SIM_DEVICES];
	struct sim_job *window;		/* the last --depth jobs; id 0 when finished */
};

static volatile sig_atomic_t stopping;

static void stop(int signal)
{
	stopping = 1;
}

static void retire(struct sim_job *job)
{
	if (job->id)
		finish(job);
	job->id = 0;
}

static void drain(struct stream *stream)
{
	for (s64 i = 0; i < options.depth; i++)
		retire(&stream->window[i]);
}

static void submit_steady(struct stream *stream, s64 index)
{
	struct sim_job *previous = &stream->window[(index + options.depth - 1) % options.depth];
	struct sim_job *slot = &stream->window[index % options.depth];
	struct sim_job_args args = { .duration_ns = options.duration_ns, .no_fd = !options.chain };
	s64 half = (options.depth + 1) / 2;

	/* Sleeping once for half the window, not for each job, makes a deep stream cheap. */
	if (index % half == 0)
		retire(&stream->window[(index + half - 1) % options.depth]);
	retire(slot);
	if (options.chain && previous->id)
		args.after = &previous->fence;
	*slot = submit(&stream->queues[index % SIM_DEVICES], args);
}

/* Alone on the GPU, so that no other job is late because of it. */
static void submit_odd(struct stream *stream, s64 index)
{
	bool hang = index == options.hang;
	struct sim_job_args args = {
		.duration_ns = options.delay_ns,
		.outcome = hang ? SIM_HANG_RESUBMIT : SIM_OK,
	};
	struct sim_job job;

	drain(stream);
	job = submit(&stream->queues[index % SIM_DEVICES], args);
	record_line("%s fence=%s", hang ? "hang" : "slow", fence_name(&job.fence).text);
	finish(&job);
}

void run_stream(void)
{
	struct stream stream = { .window = calloc(options.depth, sizeof(*stream.window)) };

	if (!stream.window)
		die("out of memory");

	set_name("stream");
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	for (int i = 0; i < SIM_DEVICES; i++)
		stream.queues[i] = open_queue(i, SIM_RING_GFX, SIM_PRIORITY_NORMAL);

	for (s64 i = 0; i != options.jobs && !stopping; i++) {
		if (i == options.slow || i == options.hang)
			submit_odd(&stream, i);
		else
			submit_steady(&stream, i);

		if (!i && options.jobs < 0)
			dprintf(STDOUT_FILENO, "streaming\n");
		if (options.interval_ns)
			sleep_ns(options.interval_ns);
	}
	drain(&stream);
	free(stream.window);
}
