// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a timeline in Perfetto's protobuf format, one track at a time, since Perfetto sorts a
 * file's events itself. The slices of a Perfetto track must nest, so each lane becomes a track of
 * its own. Perfetto shows sibling tracks that have the same name as one.
 */
#include "output/timeline/timeline.h"
#include "perfetto.pb-c.h"

/* Deeper stacks are cut at their outer end. */
#define MAX_FRAMES	128

/* An anchor identifies the event that begins or ends a span. */
#define ANCHOR_BEGIN(span)	((u64)(uintptr_t)(span))
#define ANCHOR_END(span)	(ANCHOR_BEGIN(span) + 1)
#define ANCHOR_NONE		UINT64_MAX

/* Each dependency becomes a flow, which Perfetto draws as an arrow between two events. */
struct flow_end {
	u64 anchor;
	u64 id;
	bool terminates;
};

struct perfetto_writer {
	ProtobufCBuffer buffer;
	FILE *out;
	struct timeline tl;
	VEC(struct flow_end) flow_ends;	/* sorted by anchor */
	VEC(u64) flow_ids[2];	/* scratch: flows that begin and end at an event */
	VEC(s64) open;		/* scratch: end times of the open marker slices */
	u64 uuid;		/* of the next track; 0 is the root of them all */
	u32 clock;		/* Perfetto's number for the trace's clock, or 0 */
};

#define set(message, field, value) ((message)->has_##field = true, (message)->field = (value))

/* The spans of a job, or NULL. A fence or a flip has only a lifetime. */
struct job_spans {
	const struct track_span *hardware, *lifetime;
};

/*
 * Perfetto reads events in time order, and drops a flow if it meets the end first. So a flow joins
 * the two jobs' spans on the hardware if that order holds, and their lifetimes otherwise.
 */
static void add_flow(struct perfetto_writer *writer, const struct job_spans *from,
		     const struct job_spans *to)
{
	const struct track_span *source = from->hardware, *target = to->hardware ?: to->lifetime;
	u64 id = writer->flow_ends.len / 2 + 1, end = ANCHOR_BEGIN(target);

	if (!from->lifetime || !to->lifetime)
		return;
	if (!source || source->from >= target->from)
		source = from->lifetime;
	if (source->from >= target->from && target->to > target->from)
		end = ANCHOR_END(target);

	vec_push(&writer->flow_ends, (struct flow_end){ ANCHOR_BEGIN(source), id });
	vec_push(&writer->flow_ends, (struct flow_end){ end, id, .terminates = true });
}

/* @all has the spans of the jobs, then of the fences, and then of the flips. */
static const struct job_spans *spans_of_dep(const struct model *model, const struct job_spans *all,
					    const struct dep *dep)
{
	u32 job = dep_job(model, dep);

	return job == NONE ? &all[model->jobs.len + dep->target] : &all[job];
}

/* Adds a flow for each dependency whose two sides are both shown. */
static void add_flows(struct perfetto_writer *writer)
{
	const struct model *model = writer->tl.model;
	struct job_spans *jobs = xcalloc((size_t)model->jobs.len + model->fences.len +
					 model->flips.len, sizeof(*jobs));
	struct job_spans *fences = jobs + model->jobs.len, *flips = fences + model->fences.len;

	vec_for_each(track, &writer->tl.tracks)
		vec_for_each(span, &track->spans) {
			if (track->kind == TRACK_RING)
				jobs[span->ref].hardware = span;
			else if (track->kind == TRACK_JOBS)
				jobs[span->ref].lifetime = span;
			else if (track->kind == TRACK_FENCES)
				fences[span->ref].lifetime = span;
			else if (track->kind == TRACK_FLIPS)
				flips[span->ref].lifetime = span;
		}
	for (u32 i = 0; i < model->jobs.len; i++)
		job_for_each_dep(dep, model, &model->jobs.at[i])
			add_flow(writer, spans_of_dep(model, jobs, dep), &jobs[i]);
	for (u32 i = 0; i < model->flips.len; i++)
		flip_for_each_dep(dep, model, &model->flips.at[i])
			add_flow(writer, spans_of_dep(model, jobs, dep), &flips[i]);
	free(jobs);
	vec_sort_by(&writer->flow_ends, UP(anchor), UP(id));
}

static void append(ProtobufCBuffer *buffer, size_t len, const uint8_t *data)
{
	fwrite_unlocked(data, 1, len, ((struct perfetto_writer *)buffer)->out);
}

/* Concatenated Trace messages form one trace, so only one packet is in memory at a time. */
static void put_packet(struct perfetto_writer *writer, Pf__TracePacket *packet)
{
	Pf__Trace trace = PF__TRACE__INIT;

	set(packet, trusted_packet_sequence_id, 1);
	trace.n_packet = 1;
	trace.packet = &packet;
	pf__trace__pack_to_buffer(&trace, &writer->buffer);
}

/* protobuf-c only reads the strings that it is given. */
static char *text(const struct perfetto_writer *writer, u32 number)
{
	return (char *)names_get(writer->tl.texts, number);
}

static char *safe_text(struct perfetto_writer *writer, struct phrase raw)
{
	return text(writer, label_text(&writer->tl, raw.text));
}

/* It is ranked by @track, the first that it has, unless that is NULL. */
static u64 put_descriptor(struct perfetto_writer *writer, Pf__TrackDescriptor *descriptor,
			  const struct track *track, u64 parent)
{
	Pf__TracePacket packet = PF__TRACE_PACKET__INIT;

	set(descriptor, uuid, writer->uuid++);
	if (track)
		set(descriptor, sibling_order_rank, track - writer->tl.tracks.at);
	if (parent)
		set(descriptor, parent_uuid, parent);
	packet.track_descriptor = descriptor;
	put_packet(writer, &packet);
	return descriptor->uuid;
}

static u64 put_group(struct perfetto_writer *writer, const struct track *track)
{
	const struct track_group *group = &writer->tl.groups.at[track->group];
	Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;
	Pf__ProcessDescriptor process = PF__PROCESS_DESCRIPTOR__INIT;

	if (group_is_process(group)) {
		set(&process, pid, task_pid(writer->tl.model, group->ref));
		process.process_name = text(writer, label_comm(&writer->tl, group->ref));
		descriptor.process = &process;
	} else {
		descriptor.name = safe_text(writer, phrase_group(writer->tl.model, group));
		set(&descriptor, child_ordering, PF__ORDERING__TRACKS_BY_RANK);
	}
	return put_descriptor(writer, &descriptor, track, 0);
}

static u64 put_thread(struct perfetto_writer *writer, const struct track *track)
{
	const struct model *model = writer->tl.model;
	Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;
	Pf__ThreadDescriptor thread = PF__THREAD_DESCRIPTOR__INIT;

	set(&thread, pid, task_pid(model, model->tasks.at[track->ref].process));
	set(&thread, tid, task_pid(model, track->ref));
	thread.thread_name = text(writer, label_comm(&writer->tl, track->ref));
	descriptor.thread = &thread;
	return put_descriptor(writer, &descriptor, track, 0);
}

/* Returns the uuid of the first lane; the others follow it. */
static u64 put_lanes(struct perfetto_writer *writer, const struct track *track, u64 parent)
{
	Pf__CounterDescriptor counter = PF__COUNTER_DESCRIPTOR__INIT;
	Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;
	u64 first = writer->uuid;

	descriptor.name = safe_text(writer, phrase_track(&writer->tl, track));
	descriptor.description = safe_text(writer, phrase_track_note(&writer->tl, track));
	descriptor.counter = track_is_counter(track) ? &counter : NULL;
	for (u32 lane = 0; lane < track->lanes; lane++)
		put_descriptor(writer, &descriptor, track, parent);
	return first;
}

static void attach_flows(struct perfetto_writer *writer, Pf__TrackEvent *event, u64 anchor)
{
	const struct flow_end *ends = writer->flow_ends.at;
	u32 count = writer->flow_ends.len, i = bisect(at, 0, count, ends[at].anchor < anchor);

	writer->flow_ids[0].len = 0;
	writer->flow_ids[1].len = 0;
	for (; i < count && ends[i].anchor == anchor; i++)
		vec_push(&writer->flow_ids[ends[i].terminates], ends[i].id);
	event->flow_ids = writer->flow_ids[0].at;
	event->n_flow_ids = writer->flow_ids[0].len;
	event->terminating_flow_ids = writer->flow_ids[1].at;
	event->n_terminating_flow_ids = writer->flow_ids[1].len;
}

static void put_event(struct perfetto_writer *writer, Pf__TrackEvent *event, u64 uuid, s64 time,
		      u64 anchor)
{
	Pf__TracePacket packet = PF__TRACE_PACKET__INIT;

	set(event, track_uuid, uuid);
	attach_flows(writer, event, anchor);
	set(&packet, timestamp, time);
	if (writer->clock)
		set(&packet, timestamp_clock_id, writer->clock);
	packet.track_event = event;
	put_packet(writer, &packet);
}

static void put_end(struct perfetto_writer *writer, u64 uuid, s64 time, u64 anchor)
{
	Pf__TrackEvent event = PF__TRACK_EVENT__INIT;

	set(&event, type, PF__TRACK_EVENT__TYPE__TYPE_SLICE_END);
	put_event(writer, &event, uuid, time, anchor);
}

struct annotations {
	Pf__DebugAnnotation items[LABEL_MAX_PROPERTIES + 1], *list[LABEL_MAX_PROPERTIES + 1];
	Pf__DebugAnnotation frames[MAX_FRAMES], *stack[MAX_FRAMES];
	u32 count;
};

static Pf__DebugAnnotation *annotate(struct annotations *all, const char *key)
{
	Pf__DebugAnnotation *item = &all->items[all->count];

	pf__debug_annotation__init(item);
	item->name = (char *)key;
	all->list[all->count++] = item;
	return item;
}

static void annotate_stack(struct perfetto_writer *writer, struct annotations *all,
			   const struct lock_stack *stack)
{
	const struct stack_frame *frames = writer->tl.model->locks.frames.at + stack->first;
	Pf__DebugAnnotation *item = annotate(all, "stack");

	item->array_values = all->stack;
	item->n_array_values = min(stack->depth, (u32)MAX_FRAMES);
	for (size_t i = 0; i < item->n_array_values; i++) {
		pf__debug_annotation__init(&all->frames[i]);
		all->frames[i].string_value = text(writer, label_frame(&writer->tl, &frames[i]));
		all->stack[i] = &all->frames[i];
	}
}

/* Writes the start of a slice, or an instant event if the span has no length. */
static void put_begin(struct perfetto_writer *writer, const struct label *label, u64 uuid,
		      const struct track_span *span, u64 anchor)
{
	Pf__TrackEvent event = PF__TRACK_EVENT__INIT;
	struct annotations all;

	all.count = 0;
	for (u32 i = 0; i < label->count; i++) {
		const struct property *property = &label->properties[i];
		Pf__DebugAnnotation *item = annotate(&all, property->key);

		item->string_value = text(writer, property->text);
		if (!item->string_value)
			set(item, int_value, property->number);
	}
	if (label->stack && label->stack->depth)
		annotate_stack(writer, &all, label->stack);
	event.debug_annotations = all.list;
	event.n_debug_annotations = all.count;
	event.name = text(writer, label->name);
	set(&event, type, span->to > span->from ? PF__TRACK_EVENT__TYPE__TYPE_SLICE_BEGIN :
						  PF__TRACK_EVENT__TYPE__TYPE_INSTANT);
	put_event(writer, &event, uuid, span->from, anchor);
}

static void put_phases(struct perfetto_writer *writer, const struct job *job, u64 uuid)
{
	struct phase_spans all = job_phase_spans(writer->tl.model, job);

	for (u32 i = 0; i < all.count; i++) {
		struct track_span span = { .from = all.at[i].from, .to = all.at[i].to };
		struct label label = {
			.name = label_text(&writer->tl, job_phase_names[all.at[i].phase]),
		};

		if (span.to == span.from)
			continue;
		put_begin(writer, &label, uuid, &span, ANCHOR_NONE);
		put_end(writer, uuid, span.to, ANCHOR_NONE);
	}
}

static void put_slice(struct perfetto_writer *writer, const struct track *track,
		      const struct track_span *span, u64 uuid)
{
	struct label label;

	label_span(&writer->tl, track, span, &label);
	if (track_has_jobs(track)) {
		const struct job *job = &writer->tl.model->jobs.at[span->ref];

		property_text(&label, "fence", fence_text(job->fence).text);
		property_number(&label, "latency_ns", job_phase_ns(job, PHASE_LATENCY));
		/* Perfetto picks a colour by name, so a job on a ring is named after its client. */
		label.name = track->kind == TRACK_RING ? label_comm(&writer->tl, label.task) :
							 label_text(&writer->tl, "job");
	}
	put_begin(writer, &label, uuid, span, ANCHOR_BEGIN(span));
	if (track->kind == TRACK_JOBS)
		put_phases(writer, &writer->tl.model->jobs.at[span->ref], uuid);
	if (span->to > span->from)
		put_end(writer, uuid, span->to, ANCHOR_END(span));
}

static void close_markers(struct perfetto_writer *writer, u64 uuid, s64 time)
{
	while (writer->open.len && writer->open.at[writer->open.len - 1] <= time)
		put_end(writer, uuid, writer->open.at[--writer->open.len], ANCHOR_NONE);
}

/* Markers nest on the thread's own track. One that would not nest goes to its lane instead. */
static void put_markers(struct perfetto_writer *writer, const struct track *track, u64 thread)
{
	struct label label;
	u64 lanes = 0;

	vec_for_each(span, &track->spans) {
		close_markers(writer, thread, span->from);
		if (writer->open.len && span->to > writer->open.at[writer->open.len - 1]) {
			lanes = lanes ?: put_lanes(writer, track, thread);
			put_slice(writer, track, span, lanes + span->lane);
			continue;
		}
		label_span(&writer->tl, track, span, &label);
		put_begin(writer, &label, thread, span, ANCHOR_NONE);
		if (span->to != span->from)
			vec_push(&writer->open, span->to);
	}
	close_markers(writer, thread, INT64_MAX);
}

static void put_track(struct perfetto_writer *writer, const struct track *track, u64 parent)
{
	Pf__TrackEvent sample = PF__TRACK_EVENT__INIT;
	u64 lanes;

	if (track->kind == TRACK_MARKERS && track_is_of_thread(track)) {
		put_markers(writer, track, parent);
		return;
	}
	lanes = put_lanes(writer, track, parent);
	set(&sample, type, PF__TRACK_EVENT__TYPE__TYPE_COUNTER);
	vec_for_each(span, &track->spans) {
		set(&sample, counter_value, span->ref);
		if (track_is_counter(track))
			put_event(writer, &sample, lanes, span->from, ANCHOR_NONE);
		else
			put_slice(writer, track, span, lanes + span->lane);
	}
}

/* Names the clock, if Perfetto has it, so that the file can be merged with a program's trace. */
static void put_clock(struct perfetto_writer *writer)
{
	static const char *const clocks[] = { [3] = "mono", [5] = "mono_raw", [6] = "boot" };
	const char *name = model_name(writer->tl.model, writer->tl.model->info->clock) ?: "";
	Pf__Clock clock = PF__CLOCK__INIT, *list = &clock;
	Pf__ClockSnapshot snapshot = PF__CLOCK_SNAPSHOT__INIT;
	Pf__TracePacket packet = PF__TRACE_PACKET__INIT;

	for (u32 id = 0; id < ARRAY_SIZE(clocks); id++)
		if (clocks[id] && !strcmp(clocks[id], name))
			writer->clock = id;
	set(&clock, clock_id, writer->clock);
	set(&clock, timestamp, writer->tl.from);
	set(&snapshot, primary_trace_clock, writer->clock);
	snapshot.clocks = &list;
	snapshot.n_clocks = 1;
	packet.clock_snapshot = &snapshot;
	if (writer->clock)
		put_packet(writer, &packet);
}

static void put_timeline(struct perfetto_writer *writer)
{
	Pf__TrackDescriptor root = PF__TRACK_DESCRIPTOR__INIT;
	u32 group = NONE, task = NONE;
	u64 group_uuid = 0, thread_uuid = 0;

	set(&root, child_ordering, PF__ORDERING__TRACKS_BY_RANK);
	set(&root, process_ordering, PF__ORDERING__TASKS_BY_RANK);
	set(&root, thread_ordering, PF__ORDERING__TASKS_BY_RANK);
	put_descriptor(writer, &root, NULL, 0);

	vec_for_each(track, &writer->tl.tracks) {
		if (track->group != group) {
			group = track->group;
			group_uuid = put_group(writer, track);
		}
		if (track_is_of_thread(track) && track->ref != task) {
			task = track->ref;
			thread_uuid = put_thread(writer, track);
		}
		put_track(writer, track, track_is_of_thread(track) ? thread_uuid : group_uuid);
	}
}

void perfetto_write(FILE *out, const struct model *model, const struct filter *filter)
{
	struct perfetto_writer writer = { .buffer.append = append, .out = out };

	timeline_build(&writer.tl, model, filter, NONE);
	add_flows(&writer);
	put_clock(&writer);
	put_timeline(&writer);
	vec_free(&writer.open);
	vec_free(&writer.flow_ids[0]);
	vec_free(&writer.flow_ids[1]);
	vec_free(&writer.flow_ends);
	timeline_free(&writer.tl);
}
