// SPDX-License-Identifier: GPL-2.0
/* Jobs on the test GPU, and what the trace says of them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "rig.h"

#define MAX_NAMES 16

struct rig_trace rig;
struct sim_dev rig_gpu[SIM_DEVICES];

static pid_t creator;
static struct {
	uint64_t context, seqno;
	const char *name;
} names[MAX_NAMES];
static int name_count;

int rig_must(int ret, const char *step, const char *file, int line)
{
	if (ret >= 0)
		return ret;

	fprintf(stderr, "# %s:%d: %s: %s\n", file, line, step, strerror(ret == -1 ? errno : -ret));
	abort();
}

static void rig_destroy(void)
{
	if (getpid() == creator)
		rig_trace_close(&rig);
}

void rig_create(void)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	RIG_MUST(system("modprobe -a gpuline gpuline_sim vgem") ? -ENOENT : 0);
	rig_trace_open(&rig, "rig");
	creator = getpid();
	atexit(rig_destroy);
}

void rig_start(void)
{
	rig_trace_enable(&rig, RIG_ALL);
	rig_trace_read(&rig);
	rig.count = 0;
	for (int i = 0; i < SIM_DEVICES; i++)
		RIG_MUST(sim_open(&rig_gpu[i], i));
}

struct sim_queue rig_queue(unsigned int gpu, enum sim_ring ring)
{
	struct sim_queue queue;

	RIG_MUST(sim_queue_open(&queue, &rig_gpu[gpu], ring, SIM_PRIORITY_NORMAL));
	return queue;
}

struct sim_job rig_submit_args(const struct sim_queue *queue, const struct sim_job_args *args)
{
	struct sim_job job;

	RIG_MUST(sim_submit(queue, args, &job));
	return job;
}

struct sim_job rig_hold(const struct sim_queue *queue, const char *name)
{
	struct sim_job job = rig_submit(queue, .flags = SIM_SUBMIT_HOLD);

	rig_name(&job.fence, name);
	RIG_MUST(sim_job_wait(&job, SIM_STAGE_RUN));
	return job;
}

void rig_finish(const struct sim_job *job)
{
	RIG_MUST(sim_job_release(job));
	RIG_MUST(sim_job_wait(job, SIM_STAGE_FREED));
}

struct sim_fence rig_foreign(const char *name)
{
	struct sim_fence fence;

	RIG_MUST(sim_fence_foreign(&fence, &rig_gpu[0], 1, 0));
	rig_name(&fence, name);
	return fence;
}

void rig_name(const struct sim_fence *fence, const char *name)
{
	if (!name)
		return;

	RIG_MUST(name_count < MAX_NAMES ? 0 : -ENOSPC);
	names[name_count].context = fence->context;
	names[name_count].seqno = fence->seqno;
	names[name_count++].name = name;
}

static const char *dep_name(const struct rig_event *event)
{
	for (int i = 0; i < name_count; i++)
		if (names[i].context == event->dep_context && names[i].seqno == event->dep_seqno)
			return names[i].name;
	return "?";
}

static bool of_job(const struct rig_event *event, const struct sim_job *job)
{
	return event->fence_context == job->fence.context && event->fence_seqno == job->fence.seqno;
}

static struct rig_event await(const struct sim_job *job, uint64_t sched_id, enum rig_type type)
{
	time_t deadline = time(NULL) + SIM_WAIT_SECONDS;

	for (;;) {
		for (size_t i = 0; i < rig.count; i++) {
			const struct rig_event *event = &rig.events[i];

			if (event->type == type &&
			    (job ? of_job(event, job) : event->sched_id == sched_id))
				return *event;
		}
		rig_must(time(NULL) < deadline ? 0 : -ETIME, rig_event_names[type], __FILE__,
			 __LINE__);
		usleep(1000);
		rig_trace_read(&rig);
	}
}

struct rig_event rig_await(const struct sim_job *job, enum rig_type type)
{
	return await(job, 0, type);
}

struct rig_event rig_await_ring(uint64_t sched_id, enum rig_type type)
{
	return await(NULL, sched_id, type);
}

size_t rig_count(const struct sim_job *job, enum rig_type type)
{
	size_t count = 0;

	rig_trace_read(&rig);
	for (size_t i = 0; i < rig.count; i++)
		count += rig.events[i].type == type && (!job || of_job(&rig.events[i], job));
	return count;
}

static void tell(FILE *out, const struct rig_event *event)
{
	fputs(rig_event_names[event->type] + strlen("job_"), out);

	if (event->type == RIG_DONE)
		fprintf(out, "(%d%s)", event->error,
			event->flags & GPULINE_JOB_NO_HW_FENCE ? " no_hw" : "");
	if (event->type == RIG_DEP || event->type == RIG_BLOCKED)
		fprintf(out, "(%s%s%s%s%s%s%s)", dep_name(event),
			event->flags & GPULINE_DEP_JOB ? " job" : "",
			event->flags & GPULINE_DEP_RUN_ONLY ? " run_only" : "",
			event->flags & GPULINE_DEP_SIGNALED ? " signaled" : "",
			event->flags & GPULINE_DEP_IN_CONTAINER ? " inside" : "",
			event->flags & GPULINE_DEP_UNOPENED ? " unopened" : "",
			event->flags & GPULINE_DEP_CUT ? " cut" : "");
}

static char *story;

FILE *rig_story_begin(void)
{
	static size_t size;
	FILE *out;

	free(story);
	out = open_memstream(&story, &size);
	RIG_MUST(out ? 0 : -errno);
	return out;
}

const char *rig_story_end(FILE *out)
{
	RIG_MUST(fclose(out));
	return story;
}

const char *rig_trace_story(struct rig_trace *trace, const struct sim_job *job)
{
	FILE *out = rig_story_begin();

	rig_trace_read(trace);
	for (size_t i = 0; i < trace->count; i++) {
		if (!of_job(&trace->events[i], job))
			continue;
		if (ftell(out))
			fputc(' ', out);
		tell(out, &trace->events[i]);
	}
	return rig_story_end(out);
}

const char *rig_story(const struct sim_job *job)
{
	RIG_MUST(sim_job_wait(job, SIM_STAGE_FREED));
	return rig_trace_story(&rig, job);
}
