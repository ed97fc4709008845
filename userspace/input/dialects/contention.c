// SPDX-License-Identifier: GPL-2.0
/* Decodes the kernel's own lock events: pairs each begin with its end, and finds its caller. */
#include <linux/gpuline.h>

#include "input/decode/decoder.h"
#include "stack_rule.h"

/* Four contexts with two locks each nest half this deep, so more means that ends were lost. */
#define MAX_NESTING	16
/* At most this many of the tracer's own frames come before the locking code in a stack. */
#define MAX_TRACER_FRAMES 12

/* These name the kernel's LCB_F_* bits in order. GPULINE_LOCK_* has the same values. */
static const char * const kind_words[] = { "SPIN", "READ", "WRITE", "RT", "PERCPU", "MUTEX" };

struct open_wait {
	u64 lock;
	u32 name;
	u32 flags;
	s64 from;
	s32 cpu;
	enum irq_context context;
	bool saw_stack;
	VEC(struct stack_frame) stack;
};

/* The open waits of a thread or an idle task, and of its interrupts. The innermost one is last. */
struct contention_waiter {
	s32 pid;
	VEC(struct open_wait) waits;
};

struct section {
	u64 start, end;
};

struct contention {
	VEC(struct contention_waiter) waiters;
	struct map waiter_map;
	bool sections_known;
	struct section kernel_text, sched_text, lock_text;
	u64 ended, stacks, callers;
};

static struct contention *state_of(const struct decoder *decoder)
{
	return decoder_state(decoder, &dialect_contention);
}

static struct section find_section(struct symbols *symbols, const char *start, const char *end)
{
	struct section section = { symbols_address(symbols, start), symbols_address(symbols, end) };

	return section.start ? section : (struct section){};
}

static void find_sections(struct contention *state, struct symbols *symbols)
{
	state->sections_known = true;
	state->kernel_text = find_section(symbols, "_stext", "_etext");
	state->sched_text = find_section(symbols, "__sched_text_start", "__sched_text_end");
	state->lock_text = find_section(symbols, "__lock_text_start", "__lock_text_end");
}

/* A return address can be just past its function. */
static bool returns_into(struct section section, u64 address)
{
	return address > section.start && address <= section.end;
}

static bool in_lock_section(const struct contention *state, u64 address)
{
	return returns_into(state->sched_text, address) || returns_into(state->lock_text, address);
}

static bool is_lock_frame(const struct decoder *decoder, const struct record *record, u32 frame)
{
	const struct contention *state = state_of(decoder);
	const char *name = names_get(decoder->source->names, record->stack[frame].function);
	u64 address = record->addresses[frame];

	if (in_lock_section(state, address))
		return true;
	if (address && state->kernel_text.end && !returns_into(state->kernel_text, address))
		return false;
	return name && stack_rule_skips(name);
}

/* Returns the index of the frame that took the lock, or the stack's depth if that is unknown. */
static u32 find_caller(const struct decoder *decoder, const struct record *record)
{
	u32 frame = 0;

	for (; frame < record->depth && !is_lock_frame(decoder, record, frame); frame++)
		if (frame == MAX_TRACER_FRAMES)
			return record->depth;

	for (u32 near = frame; near < min(frame + STACK_RULE_REACH, record->depth); near++)
		if (in_lock_section(state_of(decoder), record->addresses[near])) {
			frame = near;
			break;
		}

	while (frame < record->depth && is_lock_frame(decoder, record, frame))
		frame++;
	return frame;
}

/* The idle tasks all have pid 0, so their key includes the CPU. */
static u64 idle_cpu(const struct record *record)
{
	return record->pid > 0 ? 0 : (u32)record->cpu;
}

static struct contention_waiter *waiter_find(const struct contention *state,
					     const struct record *record)
{
	u32 index = map_get(&state->waiter_map, (u32)record->pid, idle_cpu(record));

	return index == NONE ? NULL : &state->waiters.at[index];
}

static struct contention_waiter *waiter_get(struct contention *state, const struct record *record)
{
	u32 index = map_number(&state->waiter_map, (u32)record->pid, idle_cpu(record));

	if (index == state->waiters.len)
		vec_add(&state->waiters)->pid = record->pid;
	return &state->waiters.at[index];
}

static void waiter_truncate(struct contention_waiter *waiter, u32 count)
{
	while (waiter->waits.len > count)
		vec_free(&waiter->waits.at[--waiter->waits.len].stack);
}

/* Finds the innermost match, because a sleeping lock can share its address with its spinlock. */
static u32 waiter_search(const struct contention_waiter *waiter, const struct record *record)
{
	for (u32 i = waiter->waits.len; i--;) {
		const struct open_wait *wait = &waiter->waits.at[i];

		if (wait->lock == record->value[F_POINTER] && wait->context == record->context)
			return i;
	}
	return NONE;
}

static u32 kernel_flags(const struct record *record)
{
	struct span text = record->text;
	u32 flags = 0;

	if (!record->is_text)
		return record_get(record, F_WORD) & (BIT(ARRAY_SIZE(kind_words)) - 1);
	while (record_has(record, F_WORD) && text.len) {
		struct span word = span_split(&text, '|');

		for (u32 i = 0; i < ARRAY_SIZE(kind_words); i++)
			if (span_is(word, kind_words[i]))
				flags |= BIT(i);
	}
	return flags;
}

static void decode_begin(struct decoder *decoder, const struct record *record)
{
	struct contention_waiter *waiter = waiter_get(state_of(decoder), record);
	u32 flags = kernel_flags(record), index;
	u32 kind = flags & GPULINE_LOCK_MUTEX ? GPULINE_LOCK_MUTEX : flags;
	/* The kernel only says which path the waiter took, so the sleeping path counts as sleep. */
	u32 slept = flags & GPULINE_LOCK_SPIN ? 0 : GPULINE_LOCK_SLEPT;
	struct open_wait *wait;

	index = waiter_search(waiter, record);
	if (index != NONE && (u8)waiter->waits.at[index].flags == kind) {
		/* A mutex begins again when it stops spinning. Any other wait lost its end. */
		waiter_truncate(waiter, index + (kind == GPULINE_LOCK_MUTEX));
		if (kind == GPULINE_LOCK_MUTEX) {
			waiter->waits.at[index].flags |= slept;
			return;
		}
	}
	if (waiter->waits.len == MAX_NESTING)
		waiter_truncate(waiter, 0);

	wait = vec_add(&waiter->waits);
	wait->lock = record->value[F_POINTER];
	wait->name = record->is_text ? NAME_UNKNOWN :
				       symbols_variable(&decoder->symbols, wait->lock);
	wait->flags = kind | slept | (record->context == CONTEXT_TASK ? 0 : GPULINE_LOCK_IRQ);
	wait->context = record->context;
	wait->from = record->time;
	wait->cpu = record->cpu;
}

/* The first stack after a begin, from the same context, is that of the wait. */
static void decode_stack(struct decoder *decoder, const struct record *record)
{
	struct contention *state = state_of(decoder);
	struct contention_waiter *waiter = waiter_find(state, record);
	struct open_wait *wait;
	u32 caller, depth;

	if (!waiter || !waiter->waits.len)
		return;
	wait = &waiter->waits.at[waiter->waits.len - 1];
	if (wait->saw_stack || wait->context != record->context)
		return;
	wait->saw_stack = true;
	state->stacks++;

	if (!state->sections_known)
		find_sections(state, &decoder->symbols);
	caller = find_caller(decoder, record);
	depth = record->depth - caller;
	if (!depth)
		return;

	vec_reserve(&wait->stack, depth);
	memcpy(wait->stack.at, record->stack + caller, depth * sizeof(*record->stack));
	wait->stack.len = depth;
	state->callers++;
}

/* Completes @event, which has its type, time and result, and sends it. */
static void send_wait(struct decoder *decoder, const struct contention_waiter *waiter, u32 index,
		      struct event *event)
{
	const struct open_wait *wait = &waiter->waits.at[index];
	struct event_lock *lock = &event->lock;

	event->pid = waiter->pid;
	event->in_irq = wait->flags & GPULINE_LOCK_IRQ;
	lock->lock = wait->lock;
	lock->name = wait->name;
	lock->flags = wait->flags | GPULINE_LOCK_NO_OWNER | (index ? GPULINE_LOCK_NESTED : 0);
	lock->owner_pid = PID_UNKNOWN;
	lock->wait_ns = time_between(wait->from, event->time);
	lock->weight_ns = lock->wait_ns;
	lock->depth = wait->stack.len;
	lock->stack = wait->stack.at;
	if (lock->depth)
		lock->caller = lock->stack[0];
	else
		lock->flags |= GPULINE_LOCK_NO_STACK;
	decoder_send(decoder, event);
}

static void decode_end(struct decoder *decoder, const struct record *record)
{
	struct contention *state = state_of(decoder);
	struct contention_waiter *waiter = waiter_find(state, record);
	u32 index = waiter ? waiter_search(waiter, record) : NONE;
	struct event event = {};

	/* The wait began before the trace did, so its length is unknown. */
	if (index == NONE)
		return;

	event_init(&event, EVENT_LOCK_WAIT, record);
	event.lock.ret = (s32)record->value[F_ERROR];
	send_wait(decoder, waiter, index, &event);
	waiter_truncate(waiter, index);
	state->ended++;
}

static void contention_release(void *data)
{
	struct contention *state = data;

	vec_for_each(waiter, &state->waiters) {
		waiter_truncate(waiter, 0);
		vec_free(&waiter->waits);
	}
	vec_free(&state->waiters);
	map_free(&state->waiter_map);
}

/* A sleeper can end on any CPU, so the end of any open wait may have been lost. */
static void contention_lost(struct decoder *decoder)
{
	contention_release(state_of(decoder));
}

static void explain_missing_callers(struct decoder *decoder)
{
	const struct contention *state = state_of(decoder);

	if (state->ended && !state->stacks)
		diag_warn(decoder->source->diag,
			  "%s has lock waits without stacks, so their callers are unknown; load the gpuline module, or record with 'trace-cmd record -e lock:contention_begin -R stacktrace -e lock:contention_end'",
			  decoder->source->path);
	else if (state->stacks && !state->callers)
		diag_warn(decoder->source->diag,
			  "no stack in %s names a locking function, so the callers are unknown; that takes the kernel's symbols",
			  decoder->source->path);
}

static void contention_finish(struct decoder *decoder)
{
	struct contention *state = state_of(decoder);
	s64 end = decoder->source->info.end;

	explain_missing_callers(decoder);
	/* Without contention_end every wait would seem to be open. */
	if (!state->ended && state->waiters.len)
		diag_warn(decoder->source->diag,
			  "no lock wait in %s is seen to end; check that lock:contention_end was recorded too",
			  decoder->source->path);

	vec_for_each(waiter, &state->waiters)
		for (u32 i = 0; i < waiter->waits.len; i++) {
			struct event event = {
				.type = EVENT_LOCK_PENDING,
				.time = max(end, waiter->waits.at[i].from),
				.cpu = waiter->waits.at[i].cpu,
			};

			send_wait(decoder, waiter, i, &event);
		}
}

static const struct tracepoint tracepoints[] = {
	{
		"lock", "contention_begin", decode_begin, EVENT_LOCK_WAIT, ENABLE_WITH_STACK,
		.fields = { [F_POINTER] = "lock_addr", [F_WORD] = "flags" },
		.patterns = { "{lock_addr} (flags={flags})" },
	}, {
		"lock", "contention_end", decode_end, EVENT_LOCK_WAIT,
		.fields = { [F_POINTER] = "lock_addr", [F_ERROR] = "ret" },
		.patterns = { "{lock_addr} (ret={ret})" },
	},
	{}
};

const struct dialect dialect_contention = {
	.key = "contention",
	.title = "the kernel's lock events",
	.lacks = "lock owners",
	.advice = "load the gpuline module",
	.family = FAMILY_LOCKS,
	.tracepoints = tracepoints,
	.state_size = sizeof(struct contention),
	.stack = decode_stack,
	.lost = contention_lost,
	.finish = contention_finish,
	.release = contention_release,
};
