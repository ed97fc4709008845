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
	struct event event;	/* as of the begin */
	enum irq_context context;
	bool saw_stack;
	VEC(struct stack_frame) frames;		/* from the caller on */
};

/* The open waits of a thread or an idle task, and of its interrupts. The innermost one is last. */
struct contention_waiter {
	VEC(struct open_wait) waits;
};

struct section {
	u64 start, end;
};

struct contention {
	VEC(struct contention_waiter) waiters;
	struct map waiter_map;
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
static struct contention_waiter *waiter_of(struct contention *state, const struct record *record)
{
	return map_element(&state->waiter_map, record->pid, record->pid > 0 ? 0 : record->cpu,
			   &state->waiters, (struct contention_waiter){});
}

static void waiter_truncate(struct contention_waiter *waiter, u32 count)
{
	while (waiter->waits.len > count)
		free(waiter->waits.at[--waiter->waits.len].frames.at);
}

/* Finds the innermost match, because a sleeping lock can share its address with its spinlock. */
static u32 waiter_search(const struct contention_waiter *waiter, const struct record *record)
{
	for (u32 i = waiter->waits.len; i--;) {
		const struct open_wait *wait = &waiter->waits.at[i];

		if (wait->event.lock.lock == record->value[F_POINTER] &&
		    wait->context == record->context)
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
	struct contention_waiter *waiter = waiter_of(state_of(decoder), record);
	u32 flags = kernel_flags(record), index = waiter_search(waiter, record);
	u32 kind = flags & GPULINE_LOCK_MUTEX ? GPULINE_LOCK_MUTEX : flags;
	/* The kernel only says which path the waiter took, so the sleeping path counts as sleep. */
	u32 slept = flags & GPULINE_LOCK_SPIN ? 0 : GPULINE_LOCK_SLEPT;
	struct open_wait wait = { .context = record->context };
	struct event_lock *lock = &wait.event.lock;

	if (index != NONE && (u8)waiter->waits.at[index].event.lock.flags == kind) {
		/* A mutex begins again when it stops spinning. Any other wait lost its end. */
		waiter_truncate(waiter, index + (kind == GPULINE_LOCK_MUTEX));
		if (kind == GPULINE_LOCK_MUTEX) {
			waiter->waits.at[index].event.lock.flags |= slept;
			return;
		}
	}
	if (waiter->waits.len == MAX_NESTING)
		waiter_truncate(waiter, 0);

	event_init(&wait.event, EVENT_LOCK_PENDING, record);
	*lock = (struct event_lock){ record->value[F_POINTER], .owner_pid = PID_UNKNOWN };
	if (!record->is_text)
		lock->name = symbols_variable(&decoder->symbols, lock->lock);
	lock->flags = kind | slept | GPULINE_LOCK_NO_OWNER | GPULINE_LOCK_NO_STACK |
		      (wait.event.in_irq ? GPULINE_LOCK_IRQ : 0) |
		      (waiter->waits.len ? GPULINE_LOCK_NESTED : 0);
	vec_push(&waiter->waits, wait);
}

/* The first stack after a begin, from the same context, is that of the wait. */
static void decode_stack(struct decoder *decoder, const struct record *record)
{
	struct contention *state = state_of(decoder);
	struct contention_waiter *waiter = waiter_of(state, record);
	struct open_wait *wait = vec_get(&waiter->waits, waiter->waits.len - 1);
	struct symbols *symbols = &decoder->symbols;

	if (!wait || wait->saw_stack || wait->context != record->context)
		return;
	wait->saw_stack = true;
	if (!state->stacks++) {
		state->kernel_text = find_section(symbols, "_stext", "_etext");
		state->sched_text = find_section(symbols, "__sched_text_start", "__sched_text_end");
		state->lock_text = find_section(symbols, "__lock_text_start", "__lock_text_end");
	}

	for (u32 frame = find_caller(decoder, record); frame < record->depth; frame++)
		vec_push(&wait->frames, record->stack[frame]);
	if (!wait->frames.len)
		return;
	wait->event.lock.stack = wait->frames.at;
	wait->event.lock.depth = wait->frames.len;
	wait->event.lock.caller = wait->frames.at[0];
	wait->event.lock.flags &= ~GPULINE_LOCK_NO_STACK;
	state->callers++;
}

/* Sends the event of @wait, as it stands at @time. */
static void send_wait(struct decoder *decoder, struct open_wait *wait, s64 time)
{
	wait->event.lock.wait_ns = time_between(wait->event.time, time);
	wait->event.lock.weight_ns = wait->event.lock.wait_ns;
	wait->event.time = time;
	decoder_send(decoder, &wait->event);
}

static void decode_end(struct decoder *decoder, const struct record *record)
{
	struct contention *state = state_of(decoder);
	struct contention_waiter *waiter = waiter_of(state, record);
	u32 index = waiter_search(waiter, record);
	struct open_wait *wait;

	/* The wait began before the trace did, so its length is unknown. */
	if (index == NONE)
		return;

	wait = &waiter->waits.at[index];
	wait->event.type = EVENT_LOCK_WAIT;
	wait->event.cpu = record->cpu;
	wait->event.lock.ret = (s32)record->value[F_ERROR];
	send_wait(decoder, wait, record->time);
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

static void contention_finish(struct decoder *decoder)
{
	struct contention *state = state_of(decoder);
	s64 end = decoder->source->info.end;
	u32 open = 0;

	vec_for_each(waiter, &state->waiters) {
		open += waiter->waits.len;
		vec_for_each(wait, &waiter->waits)
			send_wait(decoder, wait, max(end, wait->event.time));
	}

	if (state->ended && !state->stacks)
		diag_warn(decoder->source->diag,
			  "%s has lock waits without stacks, so their callers are unknown; load the gpuline module, or record with 'trace-cmd record -e lock:contention_begin -R stacktrace -e lock:contention_end'",
			  decoder->source->path);
	else if (state->stacks && !state->callers)
		diag_warn(decoder->source->diag,
			  "no stack in %s names a locking function, so the callers are unknown; that takes the kernel's symbols",
			  decoder->source->path);
	/* Without contention_end every wait would seem to be open. */
	if (!state->ended && open)
		diag_warn(decoder->source->diag,
			  "no lock wait in %s is seen to end; check that lock:contention_end was recorded too",
			  decoder->source->path);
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
	.lacks = "the functions that hold locks",
	.advice = "load the gpuline module",
	.family = FAMILY_LOCKS,
	.tracepoints = tracepoints,
	.state_size = sizeof(struct contention),
	.stack = decode_stack,
	.lost = contention_lost,
	.finish = contention_finish,
	.release = contention_release,
};
