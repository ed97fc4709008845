// SPDX-License-Identifier: GPL-2.0
#include "input/decode/decoder.h"

/* At most this many events wait behind an empty slot. */
#define HELD_MAX	4096
/* A slot has one of these in place of an event type. */
#define EMPTY_SLOT	EVENT_TYPES
#define WITHDRAWN	(EVENT_TYPES + 1)

/* Returns the lost-event record that replaces a job end that was never confirmed. */
static struct event lost_job_end(s64 time)
{
	return (struct event){
		.type = EVENT_LOST,
		.cpu = CPU_UNKNOWN,
		.time = time,
		.pid = PID_UNKNOWN,
		.lost = { max(time - 1, 0), BIT(EVENT_JOB_DONE) },
	};
}

/* Sends the held events up to the first empty slot or, with @all, to the end. */
static void send_held(struct event_queue *queue, bool all)
{
	if (!all && queue->offered_until > queue->now)
		return;
	queue->offered_until = 0;
	for (; queue->sent < queue->held.len; queue->sent++) {
		struct event *event = &queue->held.at[queue->sent];

		if (event->type == EMPTY_SLOT && !all)
			return;
		if (event->type == EMPTY_SLOT)
			*event = lost_job_end(event->time);
		if (event->type != WITHDRAWN)
			queue->sink.take(queue->sink.context, event);
	}
	queue->first_slot += queue->held.len;
	queue->held.len = 0;
	queue->sent = 0;
}

void event_queue_flush(struct event_queue *queue)
{
	send_held(queue, true);
}

void event_queue_hold(struct event_queue *queue, const struct event *event)
{
	/* A lock event cannot be held, because it points to a stack that the reader reuses. */
	if (queue->held.len < HELD_MAX && !(BIT(event->type) & EVENTS_LOCKS)) {
		vec_push(&queue->held, *event);
		if (queue->offered_until)
			send_held(queue, false);
		return;
	}
	event_queue_flush(queue);
	queue->sink.take(queue->sink.context, event);
}

u64 event_queue_reserve(struct event_queue *queue, s64 time)
{
	if (queue->held.len >= HELD_MAX)
		event_queue_flush(queue);
	queue->now = max(queue->now, time);
	vec_push(&queue->held, (struct event){ .type = EMPTY_SLOT, .time = queue->now });
	return queue->first_slot + queue->held.len - 1;
}

u64 event_queue_offer(struct event_queue *queue, const struct event *event, s64 until)
{
	u64 slot = event_queue_reserve(queue, event->time);
	struct event *held = &queue->held.at[slot - queue->first_slot];

	*held = *event;
	held->time = queue->now;
	queue->offered_until = max(queue->offered_until, until);
	return slot;
}

void event_queue_withdraw(struct event_queue *queue, u64 slot)
{
	if (slot >= queue->first_slot + queue->sent)
		queue->held.at[slot - queue->first_slot].type = WITHDRAWN;
}

void event_queue_fill(struct event_queue *queue, u64 slot, const struct event *event)
{
	struct event *held;
	s64 time;

	if (slot < queue->first_slot + queue->sent)
		return;
	held = &queue->held.at[slot - queue->first_slot];
	time = held->time;
	*held = event ? *event : lost_job_end(time);
	held->time = time;
	send_held(queue, false);
}
