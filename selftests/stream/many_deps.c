// SPDX-License-Identifier: GPL-2.0
/*
 * usage: many_deps fence|pair|array|chain COUNT
 *
 * Queues a few jobs that have COUNT unsignalled dependencies each, and prints the
 * least nanoseconds that it took to hand one to the scheduler. A dependency is a
 * plain fence, a merge of 2 or of 32 fences, or the 32nd point of a timeline.
 */
#include <error.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/client/client.h"

#define FENCES	32
#define JOBS	3

static void must(int err, const char *what)
{
	if (err)
		error(EXIT_FAILURE, -err, "cannot %s", what);
}

static uint64_t run_job(const struct sim_queue *queue, const char *shape, uint32_t count)
{
	struct sim_fence fences[FENCES], merged;
	const struct sim_fence *list[FENCES];
	struct sim_dep dep = { .fence = &merged };
	struct sim_job_args args = { .deps = &dep, .dep_count = 1, .dep_copies = count - 1 };
	struct sim_timeline timeline;
	struct sim_job job;

	must(sim_timeline_create(&timeline, queue->dev), "create a timeline");
	for (int i = 0; i < FENCES; i++) {
		list[i] = &fences[i];
		must(sim_fence_foreign(&fences[i], queue->dev, 1, 0), "create a fence");
		must(sim_timeline_add(&timeline, &fences[i]), "add a point");
	}

	if (!strcmp(shape, "fence"))
		dep.fence = &fences[0];
	else if (!strcmp(shape, "pair"))
		must(sim_fence_merge(&merged, list, 2), "merge fences");
	else if (!strcmp(shape, "array"))
		must(sim_fence_merge(&merged, list, FENCES), "merge fences");
	else if (!strcmp(shape, "chain"))
		dep = (struct sim_dep){ .timeline = &timeline, .point = FENCES };
	else
		error(2, 0, "'%s' is not fence, pair, array or chain", shape);

	must(sim_submit(queue, &args, &job), "queue a job");
	for (int i = 0; i < FENCES; i++)
		must(sim_fence_signal(&fences[i]), "signal a fence");
	must(sim_job_wait(&job, SIM_STAGE_FREED), "wait for a job");
	return job.push_ns;
}

int main(int argc, char **argv)
{
	uint32_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	uint64_t least = UINT64_MAX;
	struct sim_queue queue;
	struct sim_dev dev;

	if (!count)
		error(2, 0, "usage: many_deps fence|pair|array|chain COUNT");

	must(sim_open(&dev, 0), "open the test GPU");
	must(sim_queue_open(&queue, &dev, SIM_RING_GFX, SIM_PRIORITY_NORMAL), "create a queue");
	for (int i = 0; i < JOBS; i++) {
		uint64_t ns = run_job(&queue, argv[1], count);

		least = ns < least ? ns : least;
	}
	printf("%" PRIu64 "\n", least);
	return 0;
}
