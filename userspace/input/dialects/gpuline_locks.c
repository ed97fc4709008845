// SPDX-License-Identifier: GPL-2.0
/* The lock events of gpuline.ko. */
#include <linux/gpuline.h>

#include "input/decode/decoder.h"

static s64 record_duration(const struct record *record, enum role role)
{
	return min(record->value[role], (u64)TIME_MAX);
}

static void send_wait(struct decoder *decoder, struct event *event, const struct record *record)
{
	struct event_lock *lock = &event->lock;

	*lock = (struct event_lock){
		.lock = record->value[F_POINTER],
		.flags = record->value[F_FLAGS],
		.ret = record->value[F_ERROR],
		.owner_pid = record->value[F_OTHER_PID],
		.wait_ns = record_duration(record, F_DURATION),
		.weight_ns = record_duration(record, F_WEIGHT),
	};
	if (lock->flags & GPULINE_LOCK_NO_OWNER || lock->owner_pid < 0)
		lock->owner_pid = PID_UNKNOWN;
	/* In text, the lock's address is hashed, so it has no symbol. */
	if (!record->is_text)
		lock->name = symbols_variable(&decoder->symbols, lock->lock);
	if (!(lock->flags & GPULINE_LOCK_NO_STACK)) {
		lock->caller = record->caller;
		lock->depth = record->depth ?: 1;
		lock->stack = record->depth ? record->stack : &record->caller;
	}
	decoder_send(decoder, event);
}

static void decode_wait(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, EVENT_LOCK_WAIT, record);
	send_wait(decoder, &event, record);
}

/* lock_pending fires in the task that asked for it, so the waiter's pid is in a field. */
static void decode_pending(struct decoder *decoder, const struct record *record)
{
	struct event event = {
		.type = EVENT_LOCK_PENDING,
		.cpu = CPU_UNKNOWN,
		.time = record->time,
		.pid = max((s32)record->value[F_PID], PID_UNKNOWN),
		.in_irq = record->value[F_FLAGS] & GPULINE_LOCK_IRQ,
	};

	send_wait(decoder, &event, record);
}

#define WAIT_FIELDS									\
	[F_POINTER] = "lock", [F_FLAGS] = "flags", [F_ERROR] = "ret",			\
	[F_DURATION] = "wait_ns", [F_WEIGHT] = "weight_ns",				\
	[F_OTHER_PID] = "owner_pid", [F_CALLER] = "caller", [F_STACK] = "stack?"
#define WAIT_TEXT \
	"lock={lock} flags={flags} ret={ret} wait_ns={wait_ns} weight_ns={weight_ns} owner_pid={owner_pid} caller={caller}"

static const struct tracepoint tracepoints[] = {
	{
		"gpuline", "lock_wait", decode_wait, EVENT_LOCK_WAIT,
		.fields = { WAIT_FIELDS },
		.patterns = { WAIT_TEXT },
	}, {
		"gpuline", "lock_pending", decode_pending, EVENT_LOCK_PENDING,
		.fields = { WAIT_FIELDS, [F_PID] = "pid" },
		.patterns = { "pid={pid} " WAIT_TEXT },
	},
	{}
};

const struct dialect dialect_gpuline_locks = {
	.key = "gpuline_locks",
	.title = "gpuline's lock events",
	.family = FAMILY_LOCKS,
	.tracepoints = tracepoints,
};
