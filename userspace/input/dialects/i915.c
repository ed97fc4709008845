// SPDX-License-Identifier: GPL-2.0
/*
 * i915's request events. A request is a job, and ctx:seqno is its fence. Only a kernel that was
 * built with the low-level tracepoints shows a request go to the hardware and leave it.
 */
#include "input/dialects/job.h"

#define VIRTUAL_INSTANCE	65534
/* More interrupts than all engines have before a request is retired. */
#define NOTIFIES		32768

/* On old kernels, an interrupt gives the engine's own seqno of the request that has just ended. */
struct notify {
	u64 key;
	s64 time;
};

struct i915_state {
	bool described;
	bool has_runs, has_outs, has_queues;
	struct notify notifies[NOTIFIES];	/* by the low bits of the key */
};

static void decode_step(struct decoder *decoder, const struct record *record);

static struct i915_state *i915_state(struct decoder *decoder)
{
	struct i915_state *state = decoder_state(decoder, &dialect_i915);

	if (state->described)
		return state;
	state->described = true;
	vec_for_each(tp, &decoder->tracepoints.all) {
		enum event_type type = tp->tracepoint->type;

		if (!tracepoints_may_occur(&decoder->tracepoints, tp) ||
		    tp->dialect != &dialect_i915)
			continue;
		state->has_runs |= type == EVENT_JOB_RUN && tp->decode == decode_step;
		state->has_outs |= type == EVENT_JOB_DONE && tp->decode;
	}
	return state;
}

/* Old kernels number the engines in place of giving a class and an instance. */
static u32 engine_name(struct decoder *decoder, const struct record *record)
{
	static const char *const classes[] = { "rcs", "bcs", "vcs", "vecs", "ccs" };
	static const u8 numbered[][2] = { { 0, 0 }, { 1, 0 }, { 2, 0 }, { 2, 1 }, { 3, 0 } };
	u32 class = record_get(record, F_CLASS), instance = record_get(record, F_INSTANCE);
	u32 number = record_get(record, F_RING_NUMBER);

	if (number >= ARRAY_SIZE(numbered))
		return decoder_numbered_name(decoder, "ring", number);
	if (!record_has(record, F_CLASS)) {
		class = numbered[number][0];
		instance = numbered[number][1];
	}
	if (class >= ARRAY_SIZE(classes))
		return decoder_numbered_name(decoder, "class", class);
	/* A virtual engine has the bare name of its class, until the request gets a real one. */
	return decoder_numbered_name(decoder, classes[class],
				     instance == VIRTUAL_INSTANCE ? NONE : instance);
}

static void send_request(struct decoder *decoder, enum event_type type, const struct record *record,
			 u32 flags, s64 ago)
{
	const struct i915_state *state = i915_state(decoder);
	struct event event;

	driver_event_init(decoder, &event, type, record, "i915");
	if (!event.job.place.dev)
		event.job.place.dev = decoder_numbered_name(decoder, "card", record->value[F_ID]);
	event.job.place.ring = engine_name(decoder, record);
	event.job.fence = record_fence(record);
	event.job.flags |= flags | JOB_LAZY_SIGNAL |
			   (state->has_runs && state->has_outs ? 0 : JOB_UNSEEN_START);
	event.job.ago = ago;
	decoder_send(decoder, &event);
}

/* The dialect's map is the set of the requests between i915_request_queue and _add. */
static void decode_queue(struct decoder *decoder, const struct record *record)
{
	i915_state(decoder)->has_queues = true;
	map_set(decoder_map(decoder, &dialect_i915), record->value[F_CONTEXT],
		record->value[F_SEQNO], 0);
}

/* Only a program's request has an i915_request_queue. */
static void decode_add(struct decoder *decoder, const struct record *record)
{
	struct i915_state *state = i915_state(decoder);
	struct map *from_programs = decoder_map(decoder, &dialect_i915);
	u64 context = record->value[F_CONTEXT], seqno = record->value[F_SEQNO];
	bool kernel = state->has_queues && record->time > decoder->maybe_lost_until &&
		      map_get(from_programs, context, seqno) == NONE;

	map_remove(from_programs, context, seqno);
	send_request(decoder, EVENT_JOB_QUEUE, record, kernel ? JOB_KERNEL : 0, 0);
	if (!state->has_runs)
		send_request(decoder, EVENT_JOB_RUN, record, 0, 0);
}

static void decode_step(struct decoder *decoder, const struct record *record)
{
	send_request(decoder, record->type, record, 0, 0);
}

static void decode_guc_submit(struct decoder *decoder, const struct record *record)
{
	send_request(decoder, EVENT_JOB_RUN, record, JOB_UNSEEN_START, 0);
}

/* A request that leaves the hardware unfinished was preempted, and will go back. */
static void decode_out(struct decoder *decoder, const struct record *record)
{
	if (!record_has(record, F_FLAGS) || record->value[F_FLAGS])
		send_request(decoder, EVENT_JOB_DONE, record, 0, 0);
}

static u64 notify_key(const struct record *record)
{
	return record->value[F_ID] << 40 | record_get(record, F_OTHER_SEQNO) << 3 |
	       record_get(record, F_RING_NUMBER);
}

static void decode_notify(struct decoder *decoder, const struct record *record)
{
	u64 key = notify_key(record);
	struct notify *notify = &i915_state(decoder)->notifies[key % NOTIFIES];

	if (notify->key != key)
		*notify = (struct notify){ key, record->time };
}

/* Retiring can come a second after the end, but it says which interrupt was the request's. */
static void decode_retire(struct decoder *decoder, const struct record *record)
{
	u64 key = notify_key(record);
	const struct notify *notify = &i915_state(decoder)->notifies[key % NOTIFIES];
	bool notified = record_get(record, F_OTHER_SEQNO) && notify->key == key && notify->time;

	send_request(decoder, EVENT_JOB_RETIRED, record, 0,
		     notified ? time_between(notify->time, record->time) : 0);
}

static void decode_wait(struct decoder *decoder, const struct record *record)
{
	decoder_emit(decoder, record->type, record, fence, record_fence(record),
		     decoder_numbered_name(decoder, "i915", NONE));
}

#define FIELDS										\
	[F_ID] = "dev", [F_CONTEXT] = "ctx", [F_SEQNO] = "seqno", [F_CLASS] = "class?",	\
	[F_INSTANCE] = "instance?", [F_RING_NUMBER] = "ring?"
/* Some kernels print a hw_id where the patterns have "{}". */
#define BY_CLASS	"dev={dev}, engine={class}:{instance}, {}ctx={ctx}, seqno={seqno}"
#define BY_NUMBER	"dev={dev}, {}ring={ring}, ctx={ctx}, seqno={seqno}"
#define COMPLETED	",{}completed?={completed}"

#define LAYOUT		.fields = { FIELDS }, .patterns = { BY_CLASS, BY_NUMBER }
#define OUT_LAYOUT									\
	.fields = { FIELDS, [F_FLAGS] = "completed?" },					\
	.patterns = { BY_CLASS COMPLETED, BY_NUMBER COMPLETED, BY_NUMBER }
#define RETIRE_LAYOUT									\
	.fields = { FIELDS, [F_OTHER_SEQNO] = "global?" },				\
	.patterns = { BY_CLASS, BY_NUMBER ", global={global}", BY_NUMBER }
/* The oldest kernels have "gem" in the names. */
#define REQUEST(name, ...)								\
	{ "i915", "i915_request_" name, __VA_ARGS__ },					\
	{ "i915", "i915_gem_request_" name, __VA_ARGS__ }

static const struct tracepoint tracepoints[] = {
	REQUEST("add", decode_add, EVENT_JOB_QUEUE, LAYOUT),
	REQUEST("queue", decode_queue, EVENT_JOB_QUEUE, LAYOUT),
	REQUEST("submit", decode_step, EVENT_JOB_READY, LAYOUT),
	REQUEST("execute", decode_step, EVENT_JOB_RUN, LAYOUT),
	REQUEST("in", decode_step, EVENT_JOB_RUN, LAYOUT),
	REQUEST("out", decode_out, EVENT_JOB_DONE, OUT_LAYOUT),
	REQUEST("retire", decode_retire, EVENT_JOB_RETIRED, RETIRE_LAYOUT),
	REQUEST("wait_begin", decode_wait, EVENT_FENCE_WAIT, LAYOUT),
	REQUEST("wait_end", decode_wait, EVENT_FENCE_WAIT_END, LAYOUT),
	{ "i915", "i915_request_guc_submit", decode_guc_submit, EVENT_JOB_RUN, LAYOUT },
	{
		"i915", "intel_engine_notify", decode_notify, EVENT_JOB_RETIRED,
		.incidental = true,
		.fields = { [F_ID] = "dev", [F_RING_NUMBER] = "ring?", [F_OTHER_SEQNO] = "seqno" },
		.patterns = {
			"dev={dev}, ring={ring}, seqno={seqno}", "dev={dev}, {}seqno={seqno}",
		},
	},
	{}
};

const struct dialect dialect_i915 = {
	.key = "i915",
	.title = "i915's request events",
	.lacks = "dependencies, errors, hangs, and the end of a request that nothing waited for",
	.advice = "record dma_fence_signaled, with CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS set",
	.tracepoints = tracepoints,
	.state_size = sizeof(struct i915_state),
};
