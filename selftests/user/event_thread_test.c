// SPDX-License-Identifier: GPL-2.0
/* Events reach the second thread intact and in order. */
#include "input/input.h"
#include "kselftest_harness.h"

struct receiver {
	s64 count;
	u32 wrong;
};

static void receive(void *context, const struct event *event)
{
	struct receiver *receiver = context;

	if (event->time != receiver->count++ ||
	    (event->type == EVENT_LOCK_WAIT && event->lock.stack[1].offset != event->time))
		receiver->wrong++;
}

static void send_events(struct receiver *receiver, u32 count)
{
	struct event_sink sink = { receive, receiver };
	struct event_thread *thread = event_thread_new(&sink);
	struct stack_frame stack[2] = {};

	for (u32 i = 0; i < count; i++) {
		struct event event = { .type = i % 3 ? EVENT_VBLANK : EVENT_LOCK_WAIT, .time = i };

		stack[1].offset = i;
		event.lock = (struct event_lock){ .depth = 2, .stack = stack };
		sink.take(sink.context, &event);
	}
	event_thread_finish(thread);
}

TEST(every_event_arrives)
{
	static const u32 counts[] = { 0, 1, 4095, 4096, 4097, 32768, 100001 };

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		struct receiver receiver = {};

		send_events(&receiver, counts[i]);
		EXPECT_EQ(0, receiver.wrong);
		EXPECT_EQ(counts[i], receiver.count);
	}
}

TEST_HARNESS_MAIN
