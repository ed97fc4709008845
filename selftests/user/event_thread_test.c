// SPDX-License-Identifier: GPL-2.0
/* Events cross to the second thread whole and in order, and its error comes back. */
#include <errno.h>

#include "input/event_thread.h"
#include "kselftest_harness.h"

struct receiver {
	s64 count;
	s64 fail_at;
};

static int receive(void *context, const struct event *event)
{
	struct receiver *receiver = context;

	if (event->time != receiver->count ||
	    (event->type == EVENT_LOCK_WAIT && event->lock.stack[1].offset != event->time))
		return -EINVAL;
	return ++receiver->count == receiver->fail_at ? -ENOMEM : 0;
}

static int send_events(struct receiver *receiver, u32 count)
{
	struct event_thread *relay = event_thread_new((struct event_sink){ receive, receiver });
	struct event_sink sink = event_thread_sink(relay);
	struct stack_frame stack[2] = {};
	int err = 0;

	for (u32 i = 0; !err && i < count; i++) {
		struct event event = { .type = i % 3 ? EVENT_VBLANK : EVENT_LOCK_WAIT, .time = i };

		stack[1].offset = i;
		event.lock = (struct event_lock){ .depth = 2, .stack = stack };
		err = sink.take(sink.context, &event);
	}
	return event_thread_finish(relay) ?: err;
}

TEST(every_event_arrives)
{
	static const u32 counts[] = { 0, 1, 4095, 4096, 4097, 32768, 100001 };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		struct receiver receiver = {};

		EXPECT_EQ(0, send_events(&receiver, counts[i]));
		EXPECT_EQ(counts[i], receiver.count);
	}
}

TEST(an_error_ends_it)
{
	for (s64 at = 1; at < 100000; at *= 9) {
		struct receiver receiver = { .fail_at = at };

		EXPECT_EQ(-ENOMEM, send_events(&receiver, 100000));
		EXPECT_EQ(at, receiver.count);
	}
}

TEST_HARNESS_MAIN
