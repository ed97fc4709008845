// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <semaphore.h>

#include "input/input.h"
#include "util/os.h"

#define BATCH_EVENTS	4096
#define BATCHES		8

struct event_batch {
	u32 len;				/* a batch that is not full is the last one */
	VEC(struct stack_frame) frames;		/* the stacks of its lock events, in order */
	struct event events[BATCH_EVENTS];
};

struct event_thread {
	struct event_sink sink;
	struct event_batch *filling;
	bool running;
	pthread_t id;
	sem_t full, empty;
	struct event_batch batches[BATCHES];
};

static struct event_batch *next_batch(struct event_thread *thread, struct event_batch *batch)
{
	return batch == &thread->batches[BATCHES - 1] ? thread->batches : batch + 1;
}

static void deliver(struct event_sink sink, struct event_batch *batch)
{
	u32 frames = 0;

	for (struct event *event = batch->events; event < batch->events + batch->len; event++) {
		if (BIT(event->type) & EVENTS_LOCKS && event->lock.depth) {
			event->lock.stack = &batch->frames.at[frames];
			frames += event->lock.depth;
		}
		sink.take(sink.context, event);
	}
}

static void *event_thread_main(void *context)
{
	struct event_thread *thread = context;
	bool more = true;

	for (struct event_batch *batch = thread->batches; more; batch = next_batch(thread, batch)) {
		TEMP_FAILURE_RETRY(sem_wait(&thread->full));
		more = batch->len == BATCH_EVENTS;
		deliver(thread->sink, batch);
		sem_post(&thread->empty);
	}
	return NULL;
}

/*
 * The thread starts with the first full batch, so a short trace does not need it. If it cannot be
 * started, the caller delivers the batch itself.
 */
static void submit_batch(struct event_thread *thread)
{
	if (!thread->running)
		thread->running = !pthread_create(&thread->id, NULL, event_thread_main, thread);
	if (thread->running) {
		sem_post(&thread->full);
		TEMP_FAILURE_RETRY(sem_wait(&thread->empty));
		thread->filling = next_batch(thread, thread->filling);
	} else {
		deliver(thread->sink, thread->filling);
	}
	thread->filling->len = 0;
	thread->filling->frames.len = 0;
}

static void event_thread_take(void *context, const struct event *event)
{
	struct event_thread *thread = context;
	struct event_batch *batch = thread->filling;

	if (BIT(event->type) & EVENTS_LOCKS && event->lock.depth) {
		vec_reserve(&batch->frames, (size_t)batch->frames.len + event->lock.depth);
		memcpy(&batch->frames.at[batch->frames.len], event->lock.stack,
		       event->lock.depth * sizeof(*event->lock.stack));
		batch->frames.len += event->lock.depth;
	}
	batch->events[batch->len++] = *event;
	if (batch->len == BATCH_EVENTS)
		submit_batch(thread);
}

struct event_thread *event_thread_new(struct event_sink *sink)
{
	struct event_thread *thread = xcalloc(1, sizeof(*thread));

	thread->sink = *sink;
	*sink = (struct event_sink){ event_thread_take, thread };
	thread->filling = thread->batches;
	sem_init(&thread->full, 0, 0);
	sem_init(&thread->empty, 0, BATCHES - 1);
	return thread;
}

void event_thread_finish(struct event_thread *thread)
{
	if (thread->running) {
		sem_post(&thread->full);
		pthread_join(thread->id, NULL);
	} else {
		deliver(thread->sink, thread->filling);
	}

	for (int i = 0; i < BATCHES; i++)
		vec_free(&thread->batches[i].frames);
	free(thread);
}
