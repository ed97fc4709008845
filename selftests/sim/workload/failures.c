// SPDX-License-Identifier: GPL-2.0
/* Jobs that fail, are killed, hang, or never end. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define SHORT_NS	NSEC_PER_MSEC
#define KILLED_JOBS	3

static void run_one(const struct sim_queue *queue, enum sim_outcome outcome)
{
	struct sim_job job = submit(queue, (struct sim_job_args){ SHORT_NS, outcome });

	finish(&job);
}

void run_errors(void)
{
	static const enum sim_outcome outcomes[] = {
		SIM_OK, SIM_ERROR, SIM_RUN_NULL, SIM_RUN_ERROR, SIM_OK,
	};
	struct sim_queue queue;

	set_name("faulty");
	queue = open_queue(0, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
	for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++)
		run_one(&queue, outcomes[i]);
}

static void doomed(int parent, void *arg)
{
	struct sim_queue queue = open_queue(0, SIM_RING_COMPUTE, SIM_PRIORITY_NORMAL);
	struct sim_job_args args = { .duration_ns = SHORT_NS, .after = arg };

	run_one(&queue, SIM_OK);
	for (int i = 0; i < KILLED_JOBS; i++) {
		struct sim_job job = submit_expecting(&queue, args, -ESRCH);

		args.after = NULL;
		send_job(parent, &job);
	}
	receive_go(parent);
}

void run_kill(void)
{
	struct sim_job jobs[KILLED_JOBS];
	struct sim_fence gate;
	struct peer child;

	set_name("launcher");
	gate = foreign_fence();
	child = spawn("doomed", doomed, &gate);
	for (int i = 0; i < KILLED_JOBS; i++)
		jobs[i] = receive_job(child.link);

	kill_and_join(&child);
	signal_fence(&gate);
	for (int i = 0; i < KILLED_JOBS; i++)
		finish(&jobs[i]);
}

/* A job hangs with another queue's job behind it on the hardware. */
static void hang_ring(unsigned int device, enum sim_ring ring, enum sim_outcome outcome)
{
	struct sim_queue guilty = open_queue(device, ring, SIM_PRIORITY_NORMAL);
	struct sim_queue innocent = open_queue(device, ring, SIM_PRIORITY_NORMAL);
	struct sim_job hung, behind;

	hung = submit(&guilty, (struct sim_job_args){ 20 * SHORT_NS, outcome, SIM_SUBMIT_HOLD });
	record_line("hang fence=%s dev=%s ring=%s", fence_name(&hung.fence).text,
		    hung.dev->name, sim_ring_name(ring));
	wait_stage(&hung, SIM_STAGE_STARTED);

	behind = submit_expecting(&innocent, (struct sim_job_args){ SHORT_NS },
				  outcome == SIM_HANG_CANCEL ? -ECANCELED : 0);
	wait_stage(&behind, SIM_STAGE_RUN);

	release(&hung);
	finish(&hung);
	finish(&behind);
	run_one(&innocent, SIM_OK);
}

void run_hang(void)
{
	struct sim_queue queue;

	set_name("hanger");
	hang_ring(0, SIM_RING_GFX, SIM_HANG_CANCEL);
	hang_ring(0, SIM_RING_COMPUTE, SIM_HANG_RESUBMIT);
	hang_ring(1, SIM_RING_GFX, SIM_HANG_RETRY);

	queue = open_queue(1, SIM_RING_COPY, SIM_PRIORITY_NORMAL);
	run_one(&queue, SIM_OK);
	must(sim_queue_fault(&queue), "start the timeout handler");
	record_line("false-alarm dev=%s ring=%s", queue.dev->name, sim_ring_name(SIM_RING_COPY));
	run_one(&queue, SIM_OK);
}

static void waiter(int parent, void *fence)
{
	const struct sim_dev *dev = gpu(0);
	struct sim_fence other = foreign_fence();

	/* A wait that ends shows that the trace would have shown the next one end. */
	must(sim_fence_signal(&other), "signal a fence");
	must(sim_fence_wait_in_driver(&other, dev), "wait for a fence");

	send_go(parent);
	must(sim_fence_wait_in_driver(fence, dev), "wait for a fence");
}

/* Nothing else puts the waiter to sleep in that function. */
static void wait_until_in_fence_wait(pid_t pid)
{
	char path[32], function[64] = "";

	snprintf(path, sizeof(path), "/proc/%d/wchan", pid);
	for (int ms = 0; !strstr(function, "dma_fence"); ms++) {
		FILE *file = fopen(path, "re");

		if (!file || ms == SIM_WAIT_SECONDS * 1000)
			die("%s does not show a fence wait", path);
		if (!fgets(function, sizeof(function), file))
			function[0] = '\0';
		fclose(file);
		sleep_ns(NSEC_PER_MSEC);
	}
}

static struct sim_job submit_waiting(unsigned int device, enum sim_ring ring,
				     const struct sim_fence *after)
{
	struct sim_queue queue = open_queue(device, ring, SIM_PRIORITY_NORMAL);
	struct sim_job_args args = { .after = after, .flags = after ? 0 : SIM_SUBMIT_HOLD };
	struct sim_job job;

	/* A ring's first job in a trace could be taken for the trace's ragged start. */
	run_one(&queue, SIM_OK);
	job = submit_expecting(&queue, args, ERROR_UNFINISHED);
	if (after)
		record_line("waiting fence=%s for=%s",
			    fence_name(&job.fence).text, fence_name(after).text);
	else
		record_line("waiting fence=%s for=hardware", fence_name(&job.fence).text);
	return job;
}

void run_stuck(void)
{
	struct sim_job held, first, second;
	struct sim_fence gate;
	struct peer task;
	int status;

	if (!options.then)
		die("stuck needs --then COMMAND, such as 'trace-cmd stop'");

	set_name("stuck");
	gate = foreign_fence();
	held = submit_waiting(0, SIM_RING_COMPUTE, NULL);
	first = submit_waiting(0, SIM_RING_GFX, &gate);
	second = submit_waiting(1, SIM_RING_GFX, &first.fence);
	wait_stage(&held, SIM_STAGE_STARTED);

	task = spawn("waiter", waiter, &second.fence);
	receive_go(task.link);
	wait_until_in_fence_wait(task.pid);
	record_line("waiting-task pid=%d comm=%s for=%s", task.pid, task.name,
		    fence_name(&second.fence).text);

	sleep_ns(options.delay_ns);
	status = system(options.then); /* NOLINT(cert-env33-c): that is what it is for */

	signal_fence(&gate);
	release(&held);
	finish(&held);
	finish(&first);
	finish(&second);
	join(&task);
	if (status)
		die("'%s' failed", options.then);
}
