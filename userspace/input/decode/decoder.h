/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decoder connects the reader of a file format, which produces records, to the dialects, which
 * turn records into events. It holds what several dialects or readers need to remember.
 */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "input/file/source.h"
#include "trace/dialect.h"
#include "util/map.h"
#include "util/vec.h"

/* Which of the known tracepoints a trace has, and which dialects are chosen to decode it. */

struct tracepoint_state {
	const struct tracepoint *tracepoint;
	const struct dialect *dialect;
	bool recorded;		/* it can occur: the trace has its format, or is text */
	bool enabled;		/* it is known to have been on, so its absence is evidence */
	bool seen;
	const char *bad_field;	/* a field that its format lacks, or has with an unusable type */
	/* This is NULL unless the tracepoint is to be decoded. */
	void (*decode)(struct decoder *decoder, const struct record *record);
};

struct dialect_state {
	const struct dialect *dialect;
	void *state;
	struct map map;
	bool used;		/* jobs were taken from it, although it may not be the best */
	bool wants_stacks;
};

struct tracepoint_set {
	u32 wanted_types;
	VEC(struct dialect_state) dialects;	/* the preferred ones come first */
	VEC(struct tracepoint_state) all;
	bool seen_all;		/* the whole trace was read before the dialects were chosen */
	/* tracepoints_choose() sets the rest. */
	const struct dialect *chosen[FAMILIES];	/* the best of each family, or NULL */
	u32 job_types;		/* the event types of the best dialect of jobs */
	bool job_rivals;	/* another dialect of that family may occur: see rivals.h */
};

/* @list ends with NULL. */
void tracepoints_init(struct tracepoint_set *set, const struct dialect *const *list, u32 types);
void tracepoints_free(struct tracepoint_set *set);

/* Returns NULL if no dialect has the tracepoint. */
struct tracepoint_state *tracepoints_find(const struct tracepoint_set *set, struct span system,
					  struct span name);
/* Returns true if reading more of the trace could change which dialects are chosen. */
bool tracepoints_undecided(const struct tracepoint_set *set);
/* Chooses the dialects by what has been recorded and seen so far, and sets each decode hook. */
void tracepoints_choose(struct tracepoint_set *set);

struct dialect_state *tracepoints_state(const struct tracepoint_set *set,
					const struct dialect *dialect);

static inline bool tracepoints_may_occur(const struct tracepoint_set *set,
					 const struct tracepoint_state *tp)
{
	return set->seen_all ? tp->seen : tp->recorded;
}

/* Returns true if @dialect is the best of its family, or has no rivals. */
static inline bool tracepoints_use(const struct tracepoint_set *set, const struct dialect *dialect)
{
	return dialect->family == FAMILY_NONE || dialect == set->chosen[dialect->family];
}

/* Fails if the only job events that were seen have a bad field. */
int tracepoints_check(const struct tracepoint_set *set, struct source *source);
/* Updates the types, shows and sources of the source's info, and warns of bad fields. */
void tracepoints_describe(const struct tracepoint_set *set, struct source *source);

/*
 * Passes events to the sink in time order. A dialect can reserve a slot for an event that only a
 * later record can confirm, or offer one that a later record may withdraw. The events behind such a
 * slot are held until it is settled.
 */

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

/*
 * Several dialects can report the same jobs, and a trace can have a GPU that only a lesser one
 * reports. So each ring gets the best dialect that is seen to report it.
 */

/* One dialect's view of one ring. */
struct claim {
	const struct dialect *dialect;
	u32 dev, ring;
	u32 rank;		/* 0 is the best */
	u32 next;		/* another claim to a ring of this name, or NONE */
	u32 beaten_by;		/* a better claim to the same ring, or NONE */
	s64 since;
	struct fence_id last_run;
};

/* An event that waits in the queue while a better claim to its ring may still come. */
struct held_event {
	u64 slot;
	u32 claim;
};

struct rivals {
	VEC(struct claim) claims;
	VEC(struct held_event) held;
	struct map by_ring, by_name, by_context;
};

/* Sends a job's or a dependency's event of @dialect, unless a better dialect reports that job. */
void rivals_send(struct rivals *rivals, struct tracepoint_set *set, struct event_queue *queue,
		 const struct dialect *dialect, struct event *event);
/* Returns the job that a dialect better than @dialect last ran on @ring, or NULL. */
const struct fence_id *rivals_last_run(const struct rivals *rivals, const struct dialect *dialect,
				       u32 ring);
/* Marks the dialects that have a ring as used. Warns of a ring whose dialect cannot be decoded. */
void rivals_describe(const struct rivals *rivals, struct tracepoint_set *set,
		     struct source *source);
void rivals_free(struct rivals *rivals);

/* Names kernel addresses. kallsyms is most of a small trace, so it is parsed only on first use. */

struct symbol {
	u64 address;
	u32 name;		/* an offset in the text */
	u16 len;
	char type;
};

struct symbols {
	struct names *names;
	/* If not NULL, this returns the text of kallsyms and sets @owned to what must be freed. */
	struct span (*load)(void *context, void **owned);
	void *context;

	/* The rest is private. */
	bool asked;		/* an address has been looked up */
	bool hidden;		/* the symbols are listed, but every address is zero */
	struct span text;
	void *owned;
	VEC(struct symbol) table;	/* by address */
	VEC(struct stack_frame) frames;
	struct map frame_map, variables;
};

/* If lookups failed for lack of symbols, returns the cause and the remedy; otherwise NULL. */
const char *symbols_problem(const struct symbols *symbols);
/* Names a return address. If no symbol covers it, the name is the address in hexadecimal. */
struct stack_frame symbols_frame(struct symbols *symbols, u64 address);
/* Returns "name" or "name+0x10" for an address in static data, and NAME_UNKNOWN otherwise. */
u32 symbols_variable(struct symbols *symbols, u64 address);
/* Returns 0 if there is no such symbol. This searches the whole table. */
u64 symbols_address(struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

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
	VEC(u32) task_indices;	/* in @tasks, or NONE; in runs that @task_map numbers */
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
