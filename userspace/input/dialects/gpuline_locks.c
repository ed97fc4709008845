// SPDX-License-Identifier: GPL-2.0
/* The lock events of gpuline.ko. */
#include <linux/gpuline.h>

#include "input/decode/decoder.h"

/* The module prints these words too. */
static const char * const class_names[] = {
	[GPULINE_LOCK_CLASS_OTHER] = "",
	[GPULINE_LOCK_CLASS_MMAP_LOCK] = "mmap_lock",
	[GPULINE_LOCK_CLASS_SIGLOCK] = "siglock",
	[GPULINE_LOCK_CLASS_I_RWSEM] = "i_rwsem",
	[GPULINE_LOCK_CLASS_DMA_RESV] = "dma_resv",
};

static u32 lock_name(struct decoder *decoder, const struct record *record)
{
	u64 class = record_get(record, F_WORD);
	struct span word = record->text;

	/* In text, the lock's address is hashed, so it has no symbol. */
	if (record->is_text)
		return record_has(record, F_WORD) ?
		       source_name(decoder->source, span_split(&word, ' ')) : NAME_UNKNOWN;
	word = span_of(class_names[class < ARRAY_SIZE(class_names) ? class : 0]);
	return symbols_variable(&decoder->symbols, record->value[F_POINTER]) ?:
	       source_name(decoder->source, word);
}

static void decode_lock(struct decoder *decoder, const struct record *record)
{
	struct event event;
	struct event_lock *lock = &event.lock;

	event_init(&event, record->type, record);
	*lock = (struct event_lock){
		.lock = record->value[F_POINTER],
		.name = lock_name(decoder, record),
		.flags = record->value[F_FLAGS],
		.ret = record_get(record, F_ERROR),
		.owner_pid = record->value[F_OTHER_PID],
		.wait_ns = min(record->value[F_DURATION], (u64)TIME_MAX),
		.weight_ns = min(record->value[F_WEIGHT], (u64)TIME_MAX),
	};
	/* lock_pending fires in the task that asked for it, not in the waiter. */
	if (record->type == EVENT_LOCK_PENDING) {
		event.cpu = CPU_UNKNOWN;
		event.pid = max((s32)record->value[F_PID], PID_UNKNOWN);
	}
	if (lock->flags & GPULINE_LOCK_NO_OWNER || lock->owner_pid < 0)
		lock->owner_pid = PID_UNKNOWN;
	if (!(lock->flags & GPULINE_LOCK_NO_STACK)) {
		lock->caller = record->caller;
		lock->depth = record->depth ?: 1;
		lock->stack = record->depth ? record->stack : &record->caller;
	}
	decoder_send(decoder, &event);
}

#define LOCK_FIELDS									\
	[F_POINTER] = "lock", [F_FLAGS] = "flags", [F_WEIGHT] = "weight_ns",		\
	[F_CALLER] = "caller", [F_STACK] = "stack?"
#define WAIT_FIELDS \
	LOCK_FIELDS, [F_ERROR] = "ret", [F_DURATION] = "wait_ns", [F_OTHER_PID] = "owner_pid"
#define WAIT_TEXT \
	"lock={lock} flags={flags} ret={ret} wait_ns={wait_ns} weight_ns={weight_ns} owner_pid={owner_pid} caller={caller}"

static const struct tracepoint tracepoints[] = {
	{
		"gpuline", "lock_wait", decode_lock, EVENT_LOCK_WAIT,
		.fields = { WAIT_FIELDS, [F_WORD] = "lock_class?" },
		.patterns = { WAIT_TEXT " lock_class={lock_class}", WAIT_TEXT },
	}, {
		"gpuline", "lock_pending", decode_lock, EVENT_LOCK_PENDING,
		.fields = { WAIT_FIELDS, [F_PID] = "pid" },
		.patterns = { "pid={pid} " WAIT_TEXT },
	}, {
		"gpuline", "lock_holder", decode_lock, EVENT_LOCK_HOLDER,
		.incidental = true,	/* alone, it does not show that waits were traced */
		.fields = { LOCK_FIELDS, [F_DURATION] = "held_ns", [F_OTHER_PID] = "waiter_pid" },
		.patterns = {
			"lock={lock} flags={flags} held_ns={held_ns} blocked_ns={} weight_ns={weight_ns} waiter_pid={waiter_pid} caller={caller}",
		},
	},
	{}
};

const struct dialect dialect_gpuline_locks = {
	.key = "gpuline_locks",
	.title = "gpuline's lock events",
	.family = FAMILY_LOCKS,
	.tracepoints = tracepoints,
};
