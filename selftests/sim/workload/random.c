// SPDX-License-Identifier: GPL-2.0
/*
 * A random graph of jobs.  The processes form a circle, and after each round of
 * jobs each hands a fence to the next, so the seed alone decides the graph.
 */
#include <stdio.h>
#include <stdlib.h>

#include "workload.h"

#define DEFAULT_JOBS	2000
#define MAX_PROCESSES	32
#define ROUND_JOBS	8
#define POOL_SIZE	12
#define MAX_DEPS	3
#define MAX_DURATION_NS	(300 * NSEC_PER_USEC)
#define RINGS		3	/* gfx, compute and copy */
#define QUEUES		(SIM_DEVICES * RINGS)

struct client {
	unsigned int index;
	char name[16];
	int inbox, outbox;
	unsigned short random[3];
	struct sim_queue queues[QUEUES];
	struct sim_job last[QUEUES];
	/* Recent fences, this process's and its neighbour's.  The oldest is at @added. */
	struct sim_fence pool[POOL_SIZE];
	size_t added;
};

static unsigned int below(struct client *client, unsigned int limit)
{
	return nrand48(client->random) % limit;
}

/* Waiting for the fence that leaves bounds the number of jobs in flight. */
static void pool_add(struct client *client, struct sim_fence fence)
{
	struct sim_fence *slot = &client->pool[client->added % POOL_SIZE];

	if (client->added++ >= POOL_SIZE) {
		must(sim_fence_wait(slot), "wait for a fence");
		sim_fence_close(slot);
	}
	*slot = fence;
}

/* The scheduler keeps one dependency per context, so no two may share one. */
static size_t pick_deps(struct client *client, struct sim_dep *deps)
{
	size_t count = 0;

	for (int tries = client->added ? below(client, MAX_DEPS + 1) : 0; tries; tries--) {
		size_t slot = below(client, min(client->added, (size_t)POOL_SIZE));
		const struct sim_fence *fence = &client->pool[slot];
		size_t i = 0;

		while (i < count && deps[i].fence->context != fence->context)
			i++;
		if (i == count)
			deps[count++] = (struct sim_dep){ .fence = fence };
	}
	return count;
}

static void submit_one(struct client *client)
{
	unsigned int queue = below(client, QUEUES);
	struct sim_dep deps[MAX_DEPS];
	struct sim_job_args args = { .deps = deps };

	args.dep_count = pick_deps(client, deps);
	args.duration_ns = below(client, MAX_DURATION_NS);
	args.outcome = below(client, 25) ? SIM_OK : SIM_ERROR;
	client->last[queue] = submit(&client->queues[queue], args);
	pool_add(client, client->last[queue].fence);
}

static void run_client(int link, void *arg)
{
	struct client *client = arg;
	s64 total = options.jobs < 0 ? DEFAULT_JOBS : options.jobs;
	s64 most = (total + options.processes - 1) / options.processes;
	s64 own = (total + options.processes - 1 - client->index) / options.processes;

	for (int i = 0; i < QUEUES; i++)
		client->queues[i] = open_queue(i / RINGS, i % RINGS, below(client, 3));

	for (s64 i = 0; i < own; i++) {
		submit_one(client);
		/* Not after the last job, which only some of the processes have. */
		if ((i + 1) % ROUND_JOBS || i + 1 == most)
			continue;
		send_fence(client->outbox, &client->pool[(client->added - 1) % POOL_SIZE]);
		pool_add(client, receive_fence(client->inbox));
	}

	for (int i = 0; i < QUEUES; i++) {
		if (client->last[i].id)
			wait_stage(&client->last[i], SIM_STAGE_FREED);
	}
}

void run_random(void)
{
	static struct client clients[MAX_PROCESSES];
	struct peer peers[MAX_PROCESSES];
	int count = options.processes;

	for (int i = 0; i < count; i++) {
		int ends[2];

		link_pair(ends);
		clients[i].outbox = ends[0];
		clients[(i + 1) % count].inbox = ends[1];
	}

	for (int i = 0; i < count; i++) {
		struct client *client = &clients[i];

		client->index = i;
		client->random[0] = i;
		client->random[1] = options.seed;
		client->random[2] = options.seed >> 16;
		snprintf(client->name, sizeof(client->name), "client-%hhu", (unsigned char)i);
		peers[i] = spawn(client->name, run_client, client);
	}
	join_all(peers, count);
}
