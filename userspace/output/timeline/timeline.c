// SPDX-License-Identifier: GPL-2.0
#include "analysis/locks/locks.h"
#include "output/frames/frames.h"
#include "output/timeline/timeline.h"

const struct timeline_kind group_kinds[] = {
	[GROUP_TRACE] = { "trace", "trace" },
	[GROUP_DISPLAY] = { "display", "frames and screens" },
	[GROUP_DEVICE] = { "device" },
	[GROUP_FENCES] = { "fences", "fences of no job in the trace" },
	[GROUP_CLIENT] = { "client", "unknown client" },
	[GROUP_NOTABLE] = { "notable", "an unknown task" },
	[GROUP_CPUS] = { "cpus", "CPUs" },
	[GROUP_PROCESS] = { "process", "an unknown task" },
};

const struct timeline_kind track_kinds[] = {
	[TRACK_GAPS] = { "gaps", "missing events" },
	[TRACK_FRAMES] = { "frames" },
	[TRACK_VBLANKS] = { "vblanks", "vblank" },
	[TRACK_FLIPS] = { "flips", "flips" },
	[TRACK_RING] = { "ring", "" },
	[TRACK_BACKLOG] = { "counter", " jobs waiting" },
	[TRACK_TIMEOUTS] = { "timeouts", " timeouts" },
	[TRACK_FENCES] = { "fences", "unsignalled fences" },
	[TRACK_JOBS] = { "jobs" },
	[TRACK_COUNTER] = { "counter" },
	[TRACK_CPU] = { "cpu" },
	[TRACK_MARKERS] = { "markers", "markers" },
	[TRACK_STATES] = { "states", "state" },
	[TRACK_FENCE_WAITS] = { "waits", "fence waits" },
	[TRACK_LOCKS] = { "locks", "lock waits" },
};

/* Identifies a track, which need not exist yet. */
struct track_id {
	struct track_group group;
	enum track_kind kind;
	u32 ref;
};

/* Returns how long a task ran in @span, if that is a state or a turn on a CPU; and else -1. */
static s64 running_ns(const struct timeline *tl, struct track_id id, const struct track_span *span)
{
	if (id.kind != TRACK_STATES && id.kind != TRACK_CPU)
		return -1;
	if (span->summed)
		return span->ref;
	if (id.kind == TRACK_STATES &&
	    tl->model->tasks.at[id.ref].slices.at[span->ref].state != TASK_RUNNING)
		return 0;
	return span->to - span->from;
}

static void add_span(struct timeline *tl, struct track_id id, s64 from, s64 to, s64 ref)
{
	/* A process has only one group. It takes the first kind that any track asks for. */
	u32 key = group_is_process(&id.group) ? GROUP_CLIENT : id.group.kind, index;
	struct track_span span = { from, max(from, to), ref }, *last;
	s64 running = running_ns(tl, id, &span);
	struct track_group *group;
	struct track *track;

	if (!time_known(from) || from > tl->to || span.to < tl->from)
		return;
	group = map_element(&tl->group_map, key, id.group.ref, &tl->groups, id.group);
	group->kind = min(group->kind, id.group.kind);
	group->running_ns = time_add(group->running_ns, max(running, 0));

	index = group - tl->groups.at;
	track = map_element(&tl->track_map, (u64)index << 32 | id.kind, id.ref, &tl->tracks,
			    (struct track){ id.kind, id.ref, index });
	last = vec_get(&track->spans, track->spans.len - 1);
	if (last && running >= 0 && detail_may_sum(tl, last, to))
		*last = (struct track_span){ last->from, to, running_ns(tl, id, last) + running,
					     .summed = last->summed + 1 };
	else
		vec_push(&track->spans, span);
}

static struct track_id on_ring(const struct timeline *tl, enum track_kind kind, u32 ring)
{
	return (struct track_id){ { GROUP_DEVICE, tl->model->rings.at[ring].dev }, kind, ring };
}

static void add_thread_span(struct timeline *tl, enum track_kind kind, u32 task, s64 from,
			    s64 to, s64 ref)
{
	bool notable = kind == TRACK_MARKERS || kind == TRACK_FENCE_WAITS;
	u32 process = task_process(tl->model, task);
	struct track_id id = { { notable ? GROUP_NOTABLE : GROUP_PROCESS, process }, kind, task };

	if (filter_task(tl->filter, tl->model, task))
		add_span(tl, id, from, to, ref);
}

static void add_phase_span(struct phase_spans *all, enum job_phase phase, s64 from, s64 to)
{
	if (!time_known(from) || !time_known(to))
		return;
	if (all->count)
		from = max(from, all->at[all->count - 1].to);
	all->at[all->count++] = (struct phase_span){ from, max(from, to), phase };
}

struct phase_spans job_phase_spans(const struct model *model, const struct job *job)
{
	s64 end = job->flags & JOB_OPEN ? model->end : job->done;
	bool never_ran = job_still_queued(job) || job->flags & JOB_NEVER_RAN;
	bool on_hardware = !(job->flags & JOB_NO_HARDWARE) || job->flags & (JOB_HUNG | JOB_DROPPED);
	s64 waited = never_ran ? end : job->run;
	struct phase_spans all = {};

	if (time_known(job->ready)) {
		add_phase_span(&all, PHASE_DEPENDENCY, job->queued, job->ready);
		add_phase_span(&all, PHASE_SCHEDULER, job->ready, waited);
	} else if (never_ran && job_has_unmet_dep(model, job)) {
		add_phase_span(&all, PHASE_DEPENDENCY, job->queued, waited);
	} else {
		add_phase_span(&all, PHASE_WAIT, job->queued, waited);
	}
	if (time_known(job->start)) {
		add_phase_span(&all, PHASE_HW_QUEUE, job->run, job->start);
		add_phase_span(&all, PHASE_EXECUTION, job->start, end);
	} else if (on_hardware) {
		add_phase_span(&all, PHASE_DEVICE, job->run, end);
	}
	return all;
}

/* This adds an instant for each step up or down. sum_backlog() later turns them into levels. */
static void add_backlog(struct timeline *tl, u32 ring, s64 from, s64 to)
{
	struct track_id id = on_ring(tl, TRACK_BACKLOG, ring);

	if (!time_known(from) || to <= from || to <= tl->from)
		return;
	from = max(from, tl->from);
	add_span(tl, id, from, from, 1);
	add_span(tl, id, to, to, -1);
}

static void sum_backlog(struct track *track, s64 end)
{
	struct track_span *spans = track->spans.at;
	u32 steps = track->spans.len, len = 0;
	s64 level = 0;

	for (u32 i = 0; i < steps; i++) {
		s64 from = spans[i].from, to = i + 1 < steps ? spans[i + 1].from : end;

		level += spans[i].ref;
		if (to > from)
			spans[len++] = (struct track_span){ .from = from, .to = to, .ref = level };
	}
	track->spans.len = len;
}

static void add_job(struct timeline *tl, u32 index)
{
	const struct model *model = tl->model;
	const struct job *job = &model->jobs.at[index];
	struct phase_spans all = job_phase_spans(model, job);
	const struct phase_span *last = &all.at[all.count ? all.count - 1 : 0];
	u32 ring = job_ring(model, job);
	struct track_id id = { { GROUP_CLIENT, job_client(model, job) }, TRACK_JOBS, ring };
	s64 waited = job_last_seen(model, job);

	add_span(tl, id, job->seen, waited, index);
	if (ring == NONE)
		return;
	if (all.count && (last->phase == PHASE_EXECUTION || last->phase == PHASE_DEVICE)) {
		add_span(tl, on_ring(tl, TRACK_RING, ring), last->from, last->to, index);
		waited = last->from;
	}
	add_backlog(tl, ring, job->queued, waited);
}

/* Adds the fence of @dep if it belongs to no job, unless it has been added already. */
static void add_fence(struct timeline *tl, const struct dep *dep, s64 from, s64 met, bool *added)
{
	struct track_id id = { { GROUP_FENCES, NONE }, TRACK_FENCES, NONE };

	if (!met || dep_job(tl->model, dep) != NONE || dep->flags & DEP_IS_JOB ||
	    added[dep->target])
		return;
	add_span(tl, id, from, min(met, tl->model->end), dep->target);
	added[dep->target] = true;
}

s64 flip_wait_end(const struct model *model, const struct flip *flip)
{
	if (time_known(flip->shown))
		return flip->shown;
	if (model->crtcs.at[flip->crtc].pending != flip - model->flips.at)
		return flip->queued;
	return min(model_gapless_until(model, GAP_FRAMES, flip->queued), model->end);
}

static void add_flip(struct timeline *tl, const struct flip *flip, bool *added)
{
	const struct model *model = tl->model;
	struct track_id id = { { GROUP_DISPLAY, NONE }, TRACK_FLIPS, flip->crtc };
	s64 to = flip_wait_end(model, flip), from = time_known(flip->queued) ? flip->queued : to;

	if (!filter_flip(tl->filter, model, flip))
		return;
	add_span(tl, id, from, to, flip - model->flips.at);
	flip_for_each_dep(dep, model, flip) {
		s64 met;

		if (dep_job(model, dep) != NONE || dep->flags & DEP_SIGNALED)
			continue;
		met = model->fences.at[dep->target].signaled;
		add_fence(tl, dep, from, time_known(met) || time_known(flip->shown) ? met : to,
			  added);
	}
}

static void add_jobs_and_flips(struct timeline *tl)
{
	const struct model *model = tl->model;
	bool *added = xcalloc(model->fences.len, sizeof(*added));

	vec_for_each(job, &model->jobs) {
		if (!filter_job(tl->filter, model, job))
			continue;
		add_job(tl, job - model->jobs.at);
		job_for_each_dep(dep, model, job)
			add_fence(tl, dep, job->seen, dep_met(model, job, dep), added);
	}
	vec_for_each(flip, &model->flips)
		add_flip(tl, flip, added);
	free(added);

	vec_for_each(timeout, &model->timeouts) {
		u32 ring = timeout->sched == NONE ? NONE : model->scheds.at[timeout->sched].ring;

		if (ring != NONE && filter_ring(tl->filter, model, ring))
			add_span(tl, on_ring(tl, TRACK_TIMEOUTS, ring), timeout->from,
				 timeout->to, timeout - model->timeouts.at);
	}
}

static void add_states(struct timeline *tl, u32 index)
{
	const struct task *task = &tl->model->tasks.at[index];
	struct track_id id = { { GROUP_PROCESS, task->process }, TRACK_STATES, index };

	for (u32 i = 0; i < task->slices.len; i++) {
		const struct slice *slice = &task->slices.at[i];
		s64 to = i + 1 < task->slices.len ? slice[1].from : tl->model->end;

		if (slice->state != TASK_UNKNOWN && slice->state != TASK_DEAD && to > slice->from)
			add_span(tl, id, slice->from, to, i);
	}
}

static void add_cpu(struct timeline *tl, u32 number)
{
	const struct model *model = tl->model;
	const struct cpu *cpu = &model->cpus.at[number];
	struct track_id id = { { GROUP_CPUS, NONE }, TRACK_CPU, number };

	for (u32 i = 0; i < cpu->switches.len; i++) {
		const struct cpu_switch *sw = &cpu->switches.at[i];
		s64 to = i + 1 < cpu->switches.len ? sw[1].from : model->end;

		if (sw->task != NONE && to > sw->from && filter_task(tl->filter, model, sw->task))
			add_span(tl, id, sw->from, to, sw->task);
	}
}

static void add_tasks(struct timeline *tl)
{
	const struct model *model = tl->model;
	const struct lock_filter all = LOCK_FILTER_ALL;
	struct pending waits = {};

	for (u32 i = 0; i < model->tasks.len; i++)
		if (filter_task(tl->filter, model, i))
			add_states(tl, i);
	for (u32 i = 0; i < model->cpus.len; i++)
		add_cpu(tl, i);
	vec_for_each(wait, &model->fence_waits)
		add_thread_span(tl, TRACK_FENCE_WAITS, wait->task, wait->from,
				wait->open ? model->end : wait->to, wait - model->fence_waits.at);
	lock_waits_find(&waits, model, &all);
	vec_for_each(wait, &waits)
		add_thread_span(tl, TRACK_LOCKS, (*wait)->task, (*wait)->from, (*wait)->to,
				*wait - model->locks.waits.at);
	vec_free(&waits);
}

static void add_counter(struct timeline *tl, u32 index)
{
	const struct counter *counter = &tl->model->counters.at[index];
	struct track_id id = { { GROUP_NOTABLE, counter->process }, TRACK_COUNTER, index };

	for (u32 i = 0; i < counter->samples.len; i++) {
		const struct counter_sample *sample = &counter->samples.at[i];
		s64 to = i + 1 < counter->samples.len ? sample[1].time : tl->model->end;

		add_span(tl, id, sample->time, to, sample->value);
	}
}

static void add_streams(struct timeline *tl)
{
	struct streams *streams = &tl->streams;

	stutters_index(&tl->stutter_map, streams->stutters.at, streams->stutters.len);
	stutters_index(&tl->stutter_map, streams->pauses.at, streams->pauses.len);
	vec_for_each(stream, &streams->list) {
		struct track_id id = {
			{ GROUP_DISPLAY, NONE }, TRACK_FRAMES, stream - streams->list.at
		};

		vec_for_each(frame, &stream->frames)
			if (!stream->background &&
			    (frame->kind == FRAME_PAUSE || stream_frame_counts(streams, frame)))
				add_span(tl, id, frame->from, frame->end,
					 frame - stream->frames.at);
	}
}

static void add_markers_and_vblanks(struct timeline *tl)
{
	const struct model *model = tl->model;

	frames_find_marked(&tl->marked, model, tl->filter, NULL);
	vec_for_each(frame, &tl->marked.list)
		map_set(&tl->marked_map, frame->marker, 0, frame - tl->marked.list.at);
	for (u32 i = 0; i < model->markers.len; i++)
		add_thread_span(tl, TRACK_MARKERS, model->markers.at[i].task,
				model->markers.at[i].from, slice_frame(model, i).to, i);
	for (u32 i = 0; i < model->counters.len; i++)
		if (filter_task(tl->filter, model, model->counters.at[i].process))
			add_counter(tl, i);
	vec_for_each(vblank, &model->vblanks) {
		struct track_id id = { { GROUP_DISPLAY, NONE }, TRACK_VBLANKS, vblank->crtc };

		add_span(tl, id, vblank->time, vblank->time, vblank - model->vblanks.at);
	}
}

/* Returns a mask of the kinds that have this very gap, as all do if they share a buffer. */
static u32 gap_kinds(const struct model *model, const struct gap *gap)
{
	u32 kinds = 0;

	for (u32 kind = 0; kind < GAP_LOCKS; kind++) {
		const struct gaps *gaps = &model->gaps[kind];
		u32 count = vec_count_until(&gaps->list, from, gap->from);

		if (count && !memcmp(&gaps->list.at[count - 1], gap, sizeof(*gap)))
			kinds |= BIT(kind);
	}
	return kinds;
}

static void add_gaps(struct timeline *tl)
{
	struct track_id id = { { GROUP_TRACE, NONE }, TRACK_GAPS, NONE };

	for (u32 kind = 0; kind < GAP_LOCKS; kind++)
		vec_for_each(gap, &tl->model->gaps[kind].list) {
			s64 from = max(gap->from, tl->from), to = min(gap->to, tl->to);
			u32 kinds = gap_kinds(tl->model, gap);

			if (to > from && !(kinds & (BIT(kind) - 1)))
				add_span(tl, id, from, to, kinds);
		}
}

static int compare_groups(const struct model *model, const struct track_group *a,
			  const struct track_group *b)
{
	if (a->kind != b->kind)
		return compare(a->kind, b->kind);
	if (a->kind == GROUP_DEVICE)
		return compare_names(model, a->ref, b->ref);
	if (a->kind == GROUP_PROCESS && a->running_ns != b->running_ns)
		return compare(b->running_ns, a->running_ns);
	/* Compare as unsigned, so that an unknown pid comes last. */
	return compare((u32)task_pid(model, a->ref), (u32)task_pid(model, b->ref));
}

/* The tracks of one ring stay together, and so do those of one CRTC or thread. */
static int compare_tracks(const void *left, const void *right, void *context)
{
	const struct track *a = left, *b = right;
	const struct timeline *tl = context;
	const struct model *model = tl->model;
	const struct track_group *groups = tl->groups.at;
	int order = 0;

	if (a->group != b->group)
		return compare_groups(model, &groups[a->group], &groups[b->group]) ?:
		       compare(a->group, b->group);
	if (groups[a->group].kind == GROUP_DEVICE)
		order = compare_names(model, model->rings.at[a->ref].name,
				      model->rings.at[b->ref].name);
	else if (track_is_of_thread(a) && track_is_of_thread(b))
		order = compare(task_pid(model, a->ref), task_pid(model, b->ref));
	else if (groups[a->group].kind == GROUP_DISPLAY && min(a->kind, b->kind) != TRACK_FRAMES)
		order = compare(a->ref, b->ref);
	return order ?: compare(a->kind, b->kind) ?: compare(a->ref, b->ref);
}

void timeline_build(struct timeline *tl, const struct model *model, const struct filter *filter,
		    u32 max_states)
{
	*tl = (struct timeline){ model, filter, .texts = names_new() };
	tl->from = max(filter_from(filter, model), (s64)0);
	tl->to = max(filter_to(filter, model), tl->from);
	streams_find(&tl->streams, model, filter);
	detail_choose(tl, max_states);

	add_gaps(tl);
	add_jobs_and_flips(tl);
	add_tasks(tl);
	add_markers_and_vblanks(tl);
	add_streams(tl);

	if (tl->tracks.len)
		qsort_r(tl->tracks.at, tl->tracks.len, sizeof(*tl->tracks.at),
			compare_tracks, tl);
	vec_for_each(track, &tl->tracks) {
		track_assign_lanes(track);
		if (track->kind == TRACK_BACKLOG)
			sum_backlog(track, tl->to);
		track->first = tl->spans;
		tl->spans += track->spans.len;
	}
}

void timeline_free(struct timeline *tl)
{
	vec_for_each(track, &tl->tracks)
		vec_free(&track->spans);
	vec_free(&tl->tracks);
	vec_free(&tl->groups);
	streams_free(&tl->streams);
	free(tl->kept_before);
	map_free(&tl->stutter_map);
	vec_free(&tl->marked.list);
	map_free(&tl->marked_map);
	names_free(tl->texts);
	map_free(&tl->addresses);
	map_free(&tl->group_map);
	map_free(&tl->track_map);
}
