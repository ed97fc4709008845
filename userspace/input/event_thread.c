// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "input/event_thread.h"
#include "util/vec.h"

#define BATCH_EVENTS	4096
#define BATCHES		8

struct event_batch {
	u32 len;		/* the last batch is the first that is not full */
	int err;		/* the sink's, so far; set when the batch comes back */
	VEC(struct stack_frame) frames;		/* the stacks of its lock events, in turn */
	struct event events[BATCH_EVENTS];
};

struct event_thread {
	struct event_sink sink;
	struct event_batch *filling;
	bool threaded;
	pthread_t thread;
	sem_t full, empty;
	struct event_batch batches[BATCHES];
};

static struct event_batch *next_batch(struct event_thread *relay, struct event_batch *batch)
{
	return batch == &relay->batches[BATCHES - 1] ? relay->batches : batch + 1;
}

static int deliver(struct event_sink sink, struct event_batch *batch, int err)
{
	u32 frames = 0;

	for (struct event *event = batch->events; !err && event < batch->events + batch->len;
	     event++) {
		if (BIT(event->type) & EVENTS_LOCKS && event->lock.depth) {
			event->lock.stack = &batch->frames.at[frames];
			frames += event->lock.depth;
		}
		err = sink.take(sink.context, event);
	}
	batch->err = err;
	return err;
}

static void *event_thread_main(void *context)
{
	struct event_thread *relay = context;
	bool more = true;
	int err = 0;

	for (struct event_batch *batch = relay->batches; more; batch = next_batch(relay, batch)) {
		TEMP_FAILURE_RETRY(sem_wait(&relay->full));
		more = batch->len == BATCH_EVENTS;
		err = deliver(relay->sink, batch, err);
		sem_post(&relay->empty);
	}
	return NULL;
}

/* A short trace never gets here. Without a thread, the first batch is delivered and used again. */
static int pass_on(struct event_thread *relay)
{
	if (!relay->threaded)
		relay->threaded = !pthread_create(&relay->thread, NULL, event_thread_main, relay);
	if (relay->threaded) {
		sem_post(&relay->full);
		TEMP_FAILURE_RETRY(sem_wait(&relay->empty));
		relay->filling = next_batch(relay, relay->filling);
	} else {
		deliver(relay->sink, relay->filling, 0);
	}
	relay->filling->len = 0;
	relay->filling->frames.len = 0;
	return relay->filling->err;
}

static int event_thread_take(void *context, const struct event *event)
{
	struct event_thread *relay = context;
	struct event_batch *batch = relay->filling;

	if (BIT(event->type) & EVENTS_LOCKS && event->lock.depth) {
		if (!vec_reserve(&batch->frames, (size_t)batch->frames.len + event->lock.depth))
			return -ENOMEM;
		memcpy(&batch->frames.at[batch->frames.len], event->lock.stack,
		       event->lock.depth * sizeof(*event->lock.stack));
		batch->frames.len += event->lock.depth;
	}
	batch->events[batch->len++] = *event;
	return batch->len == BATCH_EVENTS ? pass_on(relay) : 0;
}

struct event_thread *event_thread_new(struct event_sink sink)
{
	struct event_thread *relay = calloc(1, sizeof(*relay));

	if (!relay)
		return NULL;
	relay->sink = sink;
	relay->filling = relay->batches;
	sem_init(&relay->full, 0, 0);
	sem_init(&relay->empty, 0, BATCHES - 1);
	return relay;
}

struct event_sink event_thread_sink(struct event_thread *relay)
{
	return (struct event_sink){ event_thread_take, relay };
}

int event_thread_finish(struct event_thread *relay)
{
	int err;

	if (relay->threaded) {
		sem_post(&relay->full);
		pthread_join(relay->thread, NULL);
	} else {
		deliver(relay->sink, relay->filling, relay->filling->err);
	}
	err = relay->filling->err;

	for (int i = 0; i < BATCHES; i++)
		vec_free(&relay->batches[i].frames);
	sem_destroy(&relay->full);
	sem_destroy(&relay->empty);
	free(relay);
	return err;
}
