/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder connects the reader of a file format, which produces records, to the dialects, which
 * turn records into events. It holds what several dialects or readers need to remember.
 */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "input/decode/rivals.h"
#include "input/decode/symbols.h"

/* One of these exists for every name in the trace. Which members apply depends on what it names. */
struct name_info {
	/* These apply to a ring. */
	u64 newest_id;
	u64 recent_ids;		/* bit n is set if job id newest_id - n has been seen */
	s32 thread;		/* the pid of the scheduler's own thread, or 0 */
	bool ambiguous;		/* several schedulers have this name */
	/* This applies to the driver of a fence. */
	enum fence_kind fence_kind;
};

/* The latest name and process that the trace has given for a pid. */
struct known_task {
	struct event_task task;
	bool seen;		/* an event has named it, and not only a table of the file */
	bool exited;		/* the next task with this pid is another one */
};

/* The last records of one CPU. An interrupt can write a few others between two copies of one. */
struct recent_records {
	struct recent_record {
		u64 hash;
		s64 time;
		u32 buffer;
		u32 copied_by;	/* the last buffer that had a copy, or else @buffer */
	} at[16];
	u32 count;
};

struct decoder {
	struct source *source;
	struct tracepoint_set tracepoints;
	struct event_queue queue;
	VEC(struct known_task) tasks;
	struct map task_map;
	u32 exits;
	struct symbols symbols;
	VEC(struct name_info) name_infos;
	struct map numbered_names;
	struct rivals rivals;
	VEC(struct recent_records) recent;	/* by CPU number plus one */
	bool copies_are_exact;	/* they come from one buffer, so their times are equal too */
	/* If set, this replaces source_name() for the text of markers. */
	u32 (*marker_name)(struct decoder *decoder, enum marker_kind kind, struct span text);

	/* Job events may be missing until this time. The reader raises it before a gap begins. */
	s64 maybe_lost_until;
	/* Set for a text trace that is not known to be complete: lines may have been deleted. */
	bool maybe_edited;
};

/* Dialects use these. */

/* Sets the time and the origin of @event. The caller fills in its member of the union. */
static inline void event_init(struct event *event, enum event_type type,
			      const struct record *record)
{
	event->type = type;
	event->cpu = record->cpu;
	event->time = record->time;
	event->pid = record->pid;
	event->in_irq = record->context != CONTEXT_TASK;
}

static inline void decoder_send(struct decoder *decoder, struct event *event)
{
	event_queue_send(&decoder->queue, event);
}

/* Sends an event whose @member of the union has the remaining arguments as its initializer. */
#define decoder_emit(decoder, type, record, member, ...) do {				\
	struct event event_;								\
	event_init(&event_, type, record);						\
	event_.member = (typeof(event_.member)){ __VA_ARGS__ };				\
	decoder_send(decoder, &event_);							\
} while (0)

/* Returns the private state of @dialect. */
void *decoder_state(const struct decoder *decoder, const struct dialect *dialect);
/* Returns a map for @dialect's own use, which is often all the state that it needs. */
struct map *decoder_map(const struct decoder *decoder, const struct dialect *dialect);
/* Records a task's process or name, either of which may be unknown, and sends any change. */
void decoder_task(struct decoder *decoder, s32 pid, s32 tgid, u32 comm);
/* Notes that the task that has been seen with @pid, if any, is gone. */
void decoder_task_exit(struct decoder *decoder, s32 pid);
/* Returns NULL if the task is not known. */
struct known_task *decoder_find_task(const struct decoder *decoder, s32 pid);

/* Readers use these. */

/* @list has the dialects, and ends with NULL. Events that are not in @types are not decoded. */
void decoder_init(struct decoder *decoder, struct source *source, const struct dialect *const *list,
		  u32 types);
void decoder_free(struct decoder *decoder);

/* Sets the sink, and sends it the tasks that are already known at the start of the trace. */
void decoder_start(struct decoder *decoder, const struct event_sink *sink);
/* Decodes a record, unless another buffer has just delivered a copy of it. */
void decoder_take_once(struct decoder *decoder, const struct tracepoint_state *tp,
		       const struct record *record, u32 buffer);
/* Sends EVENT_LOST for events of @types between @since and @until. */
void decoder_lost(struct decoder *decoder, s32 cpu, s64 since, s64 until, u32 types);
/* Does the same for a gap that lasts to the end of the trace. Call it after the last record. */
void decoder_cut(struct decoder *decoder, s32 cpu, s64 since, u32 types);
/* Sends the last events and completes the source's info. Fails as tracepoints_check() does. */
int decoder_finish(struct decoder *decoder);

#endif
