/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Passes events to the sink in time order. A dialect can reserve a slot for an event that only a
 * later record can confirm, or offer one that a later record may withdraw. The events behind such a
 * slot are held until it is settled.
 */
#ifndef INPUT_EVENT_QUEUE_H
#define INPUT_EVENT_QUEUE_H

#include "trace/event.h"
#include "util/vec.h"

struct event_queue {
	struct event_sink sink;
	s64 now;		/* the time of the latest event */
	VEC(struct event) held;
	u32 sent;		/* how many of the held events the sink already has */
	s64 offered_until;	/* an offered event is held until then */
	u64 first_slot;		/* the slot number of held.at[0] */
};

void event_queue_hold(struct event_queue *queue, const struct event *event);

/* If @event is earlier than the previous one, its time is raised to that one's. */
static inline void event_queue_send(struct event_queue *queue, struct event *event)
{
	queue->now = max(queue->now, event->time);
	event->time = queue->now;
	if (queue->held.len)
		event_queue_hold(queue, event);
	else
		queue->sink.take(queue->sink.context, event);
}

/* Queues @event, which can be withdrawn until the time @until. Returns its slot. */
u64 event_queue_offer(struct event_queue *queue, const struct event *event, s64 until);
/* This does nothing if the event has been sent, because too many were waiting behind it. */
void event_queue_withdraw(struct event_queue *queue, u64 slot);

/* Reserves a slot for the end of a job, and returns its number. */
u64 event_queue_reserve(struct event_queue *queue, s64 time);
/*
 * Fills a slot. If @event is NULL, the job end is reported as lost instead. That also happens, and
 * this call does nothing, if too many events were waiting behind the slot.
 */
void event_queue_fill(struct event_queue *queue, u64 slot, const struct event *event);
/* Sends every held event, and reports the job end in each empty slot as lost. */
void event_queue_flush(struct event_queue *queue);

#endif
