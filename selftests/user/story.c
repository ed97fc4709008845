// SPDX-License-Identifier: GPL-2.0
#include <assert.h>
#include <errno.h>

#include "story.h"

static void must(bool worked)
{
	assert(worked);
}

void story_begin(struct story *story)
{
	*story = (struct story){ .names = names_new(), .pid = 1, .credit_limit = 2 };
	must(story->names);
	story->model = model_new(story->names);
	must(story->model);
	story->info.shows = SHOWS_DEVICES | SHOWS_DEPS | SHOWS_ERRORS | SHOWS_TIMEOUTS |
			    SHOWS_KILLS;
	story->info.types = EVENTS_ALL;
	story->info.complete_until = TIME_MAX;
	story_at(story, "card0", "gfx", 1);
}

void story_free(struct story *story)
{
	model_free(story->model);
	names_free(story->names);
}

const struct model *story_end(struct story *story, s64 time)
{
	story->info.end = time;
	model_finalize(story->model, &story->info);
	return story->model;
}

u32 story_name(struct story *story, const char *text)
{
	return text ? names_add(story->names, text, strlen(text)) : NAME_UNKNOWN;
}

void story_as(struct story *story, s32 pid, const char *comm)
{
	story->pid = pid;
	story_event(story, max(story->model->end, (s64)0), (struct event){
		.type = EVENT_TASK, .task = { pid, pid, story_name(story, comm) },
	});
}

void story_at(struct story *story, const char *dev, const char *ring, u64 sched_id)
{
	story->place.dev = story_name(story, dev);
	story->place.ring = story_name(story, ring);
	story->place.sched_id = sched_id;
}

void story_event(struct story *story, s64 time, struct event event)
{
	event.time = time;
	event.pid = story->pid;
	event.cpu = story->cpu;
	event.in_irq = story->in_irq;
	model_add(story->model, &event);
}

static struct event job_event(struct story *story, enum event_type type, struct fence_id id)
{
	const struct model *model = story->model;
	u32 job = type == EVENT_JOB_QUEUE ? NONE : job_find(model, id);
	struct event event = {
		.type = type, .job = { .fence = id, .place = story->place, .flags = JOB_HAS_RING },
	};

	if (job != NONE && model->jobs.at[job].sched != NONE) {
		const struct sched *sched = &model->scheds.at[model->jobs.at[job].sched];
		const struct ring *ring = &model->rings.at[sched->ring];

		event.job.place = (struct ring_id){ ring->dev, ring->name, sched->id };
	}
	return event;
}

void story_queue(struct story *story, s64 time, struct fence_id job)
{
	struct event event = job_event(story, EVENT_JOB_QUEUE, job);

	event.job.flags |= JOB_HAS_CREDITS | JOB_HAS_PRIORITY;
	event.job.driver = story_name(story, "gpuline_sim");
	event.job.tgid = story->pid;
	event.job.credits = 1;
	event.job.credit_limit = story->credit_limit;
	story_event(story, time, event);
}

void story_dep(struct story *story, s64 time, struct fence_id job, struct fence_id on, u32 flags)
{
	story_event(story, time, (struct event){
		.type = EVENT_JOB_DEP, .dep = { job, on, flags | DEP_EXACT },
	});
}

void story_run(struct story *story, s64 time, struct fence_id job)
{
	story_event(story, time, job_event(story, EVENT_JOB_RUN, job));
}

void story_done(struct story *story, s64 time, struct fence_id job, int error)
{
	struct event event = job_event(story, EVENT_JOB_DONE, job);

	event.job.flags |= JOB_HAS_ERROR | (error == -ESRCH ? JOB_NO_HARDWARE : JOB_HAS_HW_FENCE);
	event.job.error = error;
	story_event(story, time, event);
}

void story_signal(struct story *story, s64 time, struct fence_id fence)
{
	story_event(story, time, (struct event){
		.type = EVENT_FENCE_SIGNAL, .fence.id = { (u32)fence.context, (u32)fence.seqno },
	});
}

void story_timeout(struct story *story, s64 time)
{
	story_event(story, time, (struct event){ .type = EVENT_TIMEOUT, .place = story->place });
}

void story_timeout_end(struct story *story, s64 time)
{
	story_event(story, time, (struct event){
		.type = EVENT_TIMEOUT_END, .place.sched_id = story->place.sched_id,
	});
}

void story_lost(struct story *story, s64 since, s64 time)
{
	story_event(story, time, (struct event){
		.type = EVENT_LOST, .lost = { since, EVENTS_ALL },
	});
}

const struct job *story_job(const struct story *story, struct fence_id job)
{
	u32 index = job_find(story->model, job);

	must(index != NONE);
	return &story->model->jobs.at[index];
}

u32 story_random(u64 *state, u32 limit)
{
	return hash_pair(++*state, 0) % limit;
}
