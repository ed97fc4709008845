/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of all formats share: it chooses dialects, and carries events to the sink. */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "input/decode/duplicates.h"
#include "input/decode/rings.h"
#include "input/decode/symbols.h"
#include "input/input.h"
#include "util/map.h"

/* A tracepoint, and what this trace has of it. */
struct tracepoint_state {
	const struct tracepoint *tracepoint;
	const struct dialect *dialect;
	bool recorded;		/* it may occur: the trace has its format, or is text */
	bool enabled;		/* it is known to have been on, so its absence means something */
	bool seen;
	const char *bad_field;	/* a field that its format lacks, or has in another shape */
	/* NULL unless it is to be decoded. */
	int (*decode)(struct decoder *decoder, const struct record *record);
};

struct short_name {
	u64 head, tail;
	u32 len, name;
};

struct decoder {
	const char *path;	/* for messages */
	struct input_config config;
	struct trace_info info;
	struct symbols symbols;
	bool is_tracefs;	/* it may be changing */
	/* Job events may be missing until this time. Readers raise it before a gap begins. */
	s64 maybe_lost_until;
	/* Nothing shows that no lines were taken out of its text, unmarked. */
	bool maybe_edited;

	/* The rest is private. */
	struct event_sink sink;
	s64 now;
	VEC(struct tracepoint_state) tracepoints;
	VEC(void *) states;	/* as dialects[] */
	struct rings rings;
	struct duplicates duplicates;
	const struct dialect *chosen[FAMILIES];
	VEC(struct event_task) tasks;
	struct map task_map;
	bool started;
	VEC(struct event) held;
	u32 held_first;		/* the first of them that is still to be sent */
	u64 held_base;		/* the ticket of held.at[0] */
	struct short_name short_names[256];
};

/* For dialects. */

/* An event with the record's time and origin; the caller fills in its member of the union. */
static inline void event_init(struct event *event, enum event_type type,
			      const struct record *record)
{
	event->type = type;
	event->cpu = record->cpu;
	event->time = record->time;
	event->pid = record->pid;
	event->in_irq = record->context != CONTEXT_TASK;
}

int decoder_send_held(struct decoder *decoder, const struct event *event);

/* A time before the previous event's is moved up to it. */
static inline int decoder_send(struct decoder *decoder, struct event *event)
{
	decoder->now = max(decoder->now, event->time);
	event->time = decoder->now;
	if (decoder->held.len)
		return decoder_send_held(decoder, event);
	return decoder->sink.take(decoder->sink.context, event);
}

/*
 * Keeps a place in the stream for a job's end that a later record will confirm or not. Settle it
 * with the event or with NULL. With NULL, or if too many events queue behind it, it becomes a gap.
 */
int decoder_reserve(struct decoder *decoder, s64 time, u64 *ticket);
int decoder_fill_slot(struct decoder *decoder, u64 ticket, const struct event *event);

void *decoder_state(const struct decoder *decoder, const struct dialect *dialect);
/* Notes a task's process or name, either of which may be unknown, and sends what is news. */
int decoder_task(struct decoder *decoder, s32 pid, s32 tgid, u32 comm);
void decoder_forget_tasks(struct decoder *decoder);
/* NULL if the task has not been noted. */
const struct event_task *decoder_find_task(const struct decoder *decoder, s32 pid);

u32 decoder_name_slow(struct decoder *decoder, struct span text);

/* As names_add(). Most events repeat a few short names, which this finds without hashing them. */
static inline u32 decoder_name(struct decoder *decoder, struct span text)
{
	struct short_name key = { .len = text.len }, *slot;
	u32 head, tail;

	if (text.len < sizeof(head) || text.len > 2 * sizeof(key.head))
		return decoder_name_slow(decoder, text);
	if (text.len >= sizeof(key.head)) {
		memcpy(&key.head, text.at, sizeof(key.head));
		memcpy(&key.tail, span_end(text) - sizeof(key.tail), sizeof(key.tail));
	} else {
		memcpy(&head, text.at, sizeof(head));
		memcpy(&tail, span_end(text) - sizeof(tail), sizeof(tail));
		key.head = head;
		key.tail = tail;
	}
	slot = &decoder->short_names[(key.head * 31 + key.tail) * 0x9e3779b97f4a7c15ULL >> 56];
	if (slot->head != key.head || slot->tail != key.tail || slot->len != key.len) {
		key.name = decoder_name_slow(decoder, text);
		*slot = key;
	}
	return slot->name;
}

/* For readers. */

int decoder_init(struct decoder *decoder, const char *path, const struct input_config *config);
void decoder_free(struct decoder *decoder);

/* NULL if no dialect has it. An empty @system matches any. */
struct tracepoint_state *decoder_tracepoint(const struct decoder *decoder, struct span system, struct span name);
/* Whether seeing more of the trace could change which dialects are chosen. */
bool decoder_undecided(const struct decoder *decoder);
/* Chooses the dialects, by the probes recorded and seen so far, and says which probes to decode. */
void decoder_choose(struct decoder *decoder);
/* Sends the tasks that are known already. @time is that of the trace's first event. */
int decoder_start(struct decoder *decoder, const struct event_sink *sink, s64 time);
/* Decodes a record that several buffers may have, unless another already gave it. */
int decoder_take_once(struct decoder *decoder, const struct tracepoint_state *tp,
		      const struct record *record, u32 buffer);
/* Sends EVENT_LOST. */
int decoder_lost(struct decoder *decoder, s32 cpu, s64 since, s64 until, u32 types);
/* The same, after the last event, for what is missing from @since on. */
int decoder_cut(struct decoder *decoder, s32 cpu, s64 since, u32 types);
/* Notes that a buffer has lost at least @count events so far. @advice may be NAME_UNKNOWN. */
int decoder_note_loss(struct decoder *decoder, u32 buffer, u64 count, u32 advice);
/* Notes the trace clock, given as its name or as the trace_clock file. */
void decoder_set_clock(struct decoder *decoder, struct span clock);
/* Fails if the only job events that were seen have an unfit format. */
int decoder_check_fit(struct decoder *decoder);
/* Brings types, shows and sources in the info up to date. */
int decoder_describe(struct decoder *decoder);
int decoder_finish(struct decoder *decoder);

int decoder_fail_foreign(struct decoder *decoder);
/* Warns, naming the file, and marks it as truncated. */
__printf(2, 3) void decoder_damage(struct decoder *decoder, const char *fmt, ...);

#endif
