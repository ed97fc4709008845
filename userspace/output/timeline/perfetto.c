// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a timeline in Perfetto's protobuf format, one track at a time, since Perfetto sorts a
 * file's events itself. The slices of a Perfetto track must nest, so each lane becomes a track of
 * its own. Perfetto shows sibling tracks that have the same name as one.
 */
#include "output/timeline/label.h"
#include "perfetto.pb-c.h"

/* A name is sent once for each of Perfetto's tables that it is used in. */
enum {
	SENT_EVENT_NAME		= BIT(0),
	SENT_ANNOTATION_NAME	= BIT(1),
};

/* Deeper stacks are cut at their outer end. */
#define MAX_FRAMES	128

/* An anchor identifies the event that begins or ends a span, by the span's number. */
#define ANCHOR_BEGIN(span)	((u64)(span) * 2)
#define ANCHOR_END(span)	((u64)(span) * 2 + 1)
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
	struct timeline timeline;
	struct labels labels;
	VEC(struct flow_end) flow_ends;	/* sorted by anchor */
	VEC(u8) sent;		/* SENT_* flags for each string */
	VEC(u64) flow_ids[2];	/* scratch: flows that begin and end at an event */
	VEC(s64) open;		/* scratch: end times of the open marker slices */
	u64 uuid;		/* the last track uuid used */
};

#define set(message, field, value) ((message)->has_##field = true, (message)->field = (value))

struct numbered_span {
	const struct track_span *span;	/* or NULL */
	u32 number;
};

/* The spans of a job. A fence or a flip has only a lifetime. */
struct job_spans {
	struct numbered_span hardware, lifetime;
};

/*
 * Perfetto reads events in time order, and drops a flow if it meets the end first. So a flow joins
 * the two jobs' spans on the hardware if that order holds, and their lifetimes otherwise.
 */
static void add_flow(struct perfetto_writer *writer, const struct job_spans *from,
		     const struct job_spans *to)
{
	const struct numbered_span *target = to->hardware.span ? &to->hardware : &to->lifetime;
	const struct numbered_span *source = &from->hardware;
	u64 id = writer->flow_ends.len / 2 + 1, end = ANCHOR_BEGIN(target->number);

	if (!source->span || source->span->from >= target->span->from)
		source = &from->lifetime;
	if (source->span->from >= target->span->from && target->span->to > target->span->from)
		end = ANCHOR_END(target->number);

	vec_push(&writer->flow_ends, (struct flow_end){ ANCHOR_BEGIN(source->number), id });
	vec_push(&writer->flow_ends, (struct flow_end){ end, id, .terminates = true });
}

static int compare_ends(const void *left, const void *right)
{
	const struct flow_end *a = left, *b = right;

	return compare(a->anchor, b->anchor) ?: compare(a->id, b->id);
}

static void find_spans(const struct timeline *tl, struct job_spans *jobs,
		       struct job_spans *fences, struct job_spans *flips)
{
	vec_for_each(track, &tl->tracks)
		vec_for_each(span, &track->spans) {
			u32 number = track->first + (span - track->spans.at);
			struct numbered_span found = { span, number };

			if (track->kind == TRACK_RING)
				jobs[span->ref].hardware = found;
			else if (track->kind == TRACK_JOBS)
				jobs[span->ref].lifetime = found;
			else if (track->kind == TRACK_FENCES)
				fences[span->ref].lifetime = found;
			else if (track->kind == TRACK_FLIPS)
				flips[span->ref].lifetime = found;
		}
}

static void add_dep_flow(struct perfetto_writer *writer, const struct dep *dep,
			 const struct job_spans *to, const struct job_spans *jobs,
			 const struct job_spans *fences)
{
	u32 job = dep_job(writer->timeline.model, dep);
	const struct job_spans *from = job == NONE ? &fences[dep->target] : &jobs[job];

	if (from->lifetime.span && to->lifetime.span)
		add_flow(writer, from, to);
}

/* Adds a flow for each dependency whose two sides are both shown. */
static void add_flows(struct perfetto_writer *writer)
{
	const struct model *model = writer->timeline.model;
	struct job_spans *jobs = xcalloc(model->jobs.len, sizeof(*jobs));
	struct job_spans *fences = xcalloc(model->fences.len, sizeof(*fences));
	struct job_spans *flips = xcalloc(model->flips.len, sizeof(*flips));

	find_spans(&writer->timeline, jobs, fences, flips);
	for (u32 i = 0; i < model->jobs.len; i++)
		job_for_each_dep(dep, model, &model->jobs.at[i])
			add_dep_flow(writer, dep, &jobs[i], jobs, fences);
	for (u32 i = 0; i < model->flips.len; i++)
		flip_for_each_dep(dep, model, &model->flips.at[i])
			add_dep_flow(writer, dep, &flips[i], jobs, fences);
	free(flips);
	free(fences);
	free(jobs);
	vec_sort(&writer->flow_ends, compare_ends);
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
	return (char *)names_get(writer->labels.texts, number);
}

static u64 intern(struct perfetto_writer *writer, u32 name, u8 table)
{
	Pf__InternedName entry = PF__INTERNED_NAME__INIT, *entries = &entry;
	Pf__InternedData data = PF__INTERNED_DATA__INIT;
	Pf__TracePacket packet = PF__TRACE_PACKET__INIT;

	while (writer->sent.len <= name)
		vec_push(&writer->sent, 0);
	if (writer->sent.at[name] & table)
		return name;
	writer->sent.at[name] |= table;

	set(&entry, iid, name);
	entry.name = text(writer, name);
	data.event_names = &entries;
	data.n_event_names = table == SENT_EVENT_NAME;
	data.debug_annotation_names = &entries;
	data.n_debug_annotation_names = table == SENT_ANNOTATION_NAME;
	packet.interned_data = &data;
	put_packet(writer, &packet);
	return name;
}

static u64 put_descriptor(struct perfetto_writer *writer, Pf__TrackDescriptor *descriptor,
			  u64 parent)
{
	Pf__TracePacket packet = PF__TRACE_PACKET__INIT;

	set(descriptor, uuid, ++writer->uuid);
	if (parent)
		set(descriptor, parent_uuid, parent);
	packet.track_descriptor = descriptor;
	put_packet(writer, &packet);
	return writer->uuid;
}

static u64 put_group(struct perfetto_writer *writer, const struct track_group *group)
{
	Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;
	Pf__ProcessDescriptor process = PF__PROCESS_DESCRIPTOR__INIT;

	if (group_is_process(group)) {
		set(&process, pid, task_pid(writer->timeline.model, group->ref));
		process.process_name = text(writer, label_comm(&writer->labels, group->ref));
		descriptor.process = &process;
	} else {
		descriptor.name = text(writer, label_group(&writer->labels, group));
		set(&descriptor, child_ordering,
		    PF__TRACK_DESCRIPTOR__CHILD_TRACKS_ORDERING__EXPLICIT);
	}
	return put_descriptor(writer, &descriptor, 0);
}

static u64 put_thread(struct perfetto_writer *writer, u32 task)
{
	const struct model *model = writer->timeline.model;
	Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;
	Pf__ThreadDescriptor thread = PF__THREAD_DESCRIPTOR__INIT;

	set(&thread, pid, task_pid(model, model->tasks.at[task].process));
	set(&thread, tid, task_pid(model, task));
	thread.thread_name = text(writer, label_comm(&writer->labels, task));
	descriptor.thread = &thread;
	return put_descriptor(writer, &descriptor, 0);
}

/* Returns the uuid of the first lane; the others follow it. */
static u64 put_lanes(struct perfetto_writer *writer, const struct track *track, u64 parent)
{
	Pf__CounterDescriptor counter = PF__COUNTER_DESCRIPTOR__INIT;
	Pf__TrackDescriptor descriptor = PF__TRACK_DESCRIPTOR__INIT;
	u64 first = writer->uuid + 1;

	descriptor.name = text(writer, label_track(&writer->labels, track));
	descriptor.description = text(writer, label_track_note(&writer->labels, track));
	descriptor.counter = track_is_counter(track) ? &counter : NULL;
	set(&descriptor, sibling_order_rank, track - writer->timeline.tracks.at);
	for (u32 lane = 0; lane < track->lanes; lane++)
		put_descriptor(writer, &descriptor, parent);
	return first;
}

static void attach_flows(struct perfetto_writer *writer, Pf__TrackEvent *event, u64 anchor)
{
	const struct flow_end *ends = writer->flow_ends.at;
	u32 count = writer->flow_ends.len, i = count;

	if (anchor != ANCHOR_NONE)
		i = bisect(at, 0, count, ends[at].anchor < anchor);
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
	set(&packet, sequence_flags, PF__TRACE_PACKET__SEQUENCE_FLAGS__SEQ_NEEDS_INCREMENTAL_STATE);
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

static Pf__DebugAnnotation *annotate(struct perfetto_writer *writer, struct annotations *all,
				     const char *key)
{
	Pf__DebugAnnotation *item = &all->items[all->count];

	pf__debug_annotation__init(item);
	set(item, name_iid,
	    intern(writer, label_word(&writer->labels, key), SENT_ANNOTATION_NAME));
	all->list[all->count++] = item;
	return item;
}

static void annotate_stack(struct perfetto_writer *writer, struct annotations *all,
			   const struct lock_stack *stack)
{
	const struct stack_frame *frames = writer->timeline.model->locks.frames.at + stack->first;
	Pf__DebugAnnotation *item = annotate(writer, all, "stack");

	item->array_values = all->stack;
	item->n_array_values = min(stack->depth, (u32)MAX_FRAMES);
	for (size_t i = 0; i < item->n_array_values; i++) {
		u32 frame = label_frame(&writer->labels, &frames[i]);

		pf__debug_annotation__init(&all->frames[i]);
		all->frames[i].string_value = text(writer, frame);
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
		Pf__DebugAnnotation *item = annotate(writer, &all, property->key);

		item->string_value = text(writer, property->text);
		if (!item->string_value)
			set(item, int_value, property->number);
	}
	if (label->stack && label->stack->depth)
		annotate_stack(writer, &all, label->stack);
	event.debug_annotations = all.list;
	event.n_debug_annotations = all.count;
	set(&event, name_iid, intern(writer, label->name, SENT_EVENT_NAME));
	set(&event, type, span->to > span->from ? PF__TRACK_EVENT__TYPE__TYPE_SLICE_BEGIN :
						  PF__TRACK_EVENT__TYPE__TYPE_INSTANT);
	put_event(writer, &event, uuid, span->from, anchor);
}

static void put_phases(struct perfetto_writer *writer, const struct job *job, u64 uuid)
{
	struct phase_spans all = job_phase_spans(writer->timeline.model, job);

	for (u32 i = 0; i < all.count; i++) {
		struct track_span span = { .from = all.at[i].from, .to = all.at[i].to };
		struct label label = {
			.name = label_word(&writer->labels, job_phase_name(all.at[i].phase)),
		};

		if (span.to == span.from)
			continue;
		put_begin(writer, &label, uuid, &span, ANCHOR_NONE);
		put_end(writer, uuid, span.to, ANCHOR_NONE);
	}
}

/* Perfetto picks a colour by name, so a job on a ring is named after its client. */
static void name_job(struct perfetto_writer *writer, const struct track *track, struct label *label)
{
	struct labels *labels = &writer->labels;
	const struct job *job = &writer->timeline.model->jobs.at[label->job];

	property_text(label, "fence", label->name);
	property_duration(label, "latency_ns", job_phase_ns(job, PHASE_LATENCY));
	label->name = track->kind == TRACK_RING ? label_comm(labels, label->task) :
						  label_word(labels, "job");
}

static void put_slice(struct perfetto_writer *writer, const struct track *track,
		      const struct track_span *span, u64 uuid)
{
	u32 number = track->first + (span - track->spans.at);
	struct label label;

	label_span(&writer->labels, track, span, &label);
	if (track_has_jobs(track))
		name_job(writer, track, &label);
	put_begin(writer, &label, uuid, span, ANCHOR_BEGIN(number));
	if (track->kind == TRACK_JOBS)
		put_phases(writer, &writer->timeline.model->jobs.at[span->ref], uuid);
	if (span->to > span->from)
		put_end(writer, uuid, span->to, ANCHOR_END(number));
}

static void put_sample(struct perfetto_writer *writer, const struct track_span *span, u64 uuid)
{
	Pf__TrackEvent event = PF__TRACK_EVENT__INIT;

	set(&event, type, PF__TRACK_EVENT__TYPE__TYPE_COUNTER);
	set(&event, counter_value, span->ref);
	put_event(writer, &event, uuid, span->from, ANCHOR_NONE);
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
		label_span(&writer->labels, track, span, &label);
		put_begin(writer, &label, thread, span, ANCHOR_NONE);
		if (span->to != span->from)
			vec_push(&writer->open, span->to);
	}
	close_markers(writer, thread, INT64_MAX);
}

static void put_track(struct perfetto_writer *writer, const struct track *track, u64 parent)
{
	u64 lanes;

	if (track->kind == TRACK_MARKERS && track_is_of_thread(track)) {
		put_markers(writer, track, parent);
		return;
	}
	lanes = put_lanes(writer, track, parent);
	vec_for_each(span, &track->spans) {
		if (track_is_counter(track))
			put_sample(writer, span, lanes);
		else
			put_slice(writer, track, span, lanes + span->lane);
	}
}

static void put_timeline(struct perfetto_writer *writer)
{
	Pf__TracePacket first = PF__TRACE_PACKET__INIT;
	u32 group = NONE, task = NONE;
	u64 group_uuid = 0, thread_uuid = 0;

	set(&first, sequence_flags,
	    PF__TRACE_PACKET__SEQUENCE_FLAGS__SEQ_INCREMENTAL_STATE_CLEARED);
	put_packet(writer, &first);

	vec_for_each(track, &writer->timeline.tracks) {
		if (track->group != group) {
			group = track->group;
			group_uuid = put_group(writer, &writer->timeline.groups.at[group]);
		}
		if (track_is_of_thread(track) && track->ref != task) {
			task = track->ref;
			thread_uuid = put_thread(writer, task);
		}
		put_track(writer, track, track_is_of_thread(track) ? thread_uuid : group_uuid);
	}
}

void perfetto_write(FILE *out, const struct model *model, const struct filter *filter)
{
	struct perfetto_writer writer = { .buffer.append = append, .out = out };

	timeline_build(&writer.timeline, model, filter);
	labels_init(&writer.labels, &writer.timeline);
	add_flows(&writer);
	put_timeline(&writer);
	vec_free(&writer.open);
	vec_free(&writer.flow_ids[0]);
	vec_free(&writer.flow_ids[1]);
	vec_free(&writer.sent);
	vec_free(&writer.flow_ends);
	timeline_free(&writer.timeline);
	labels_free(&writer.labels);
}
