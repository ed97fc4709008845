// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/frames/frame.h"
#include "analysis/locks/locks.h"
#include "output/timeline/layout.h"

/* Names a track, whether or not it exists yet. */
struct place {
	struct layout_group group;
	enum track_kind kind;
	u32 ref;
};

static u32 group_get(struct layout *layout, struct layout_group want)
{
	/* A process has one group, of the most prominent kind that any of its tracks asks for. */
	u32 key = group_is_process(&want) ? GROUP_CLIENT : want.kind;
	u32 index = map_get(&layout->group_map, key, want.ref);
	struct layout_group *group;

	if (index != NONE) {
		group = &layout->groups.at[index];
		group->kind = min(group->kind, want.kind);
		return index;
	}
	index = layout->groups.len;
	group = vec_add(&layout->groups);
	map_set(&layout->group_map, key, want.ref, index);
	*group = want;
	return index;
}

static struct track *track_get(struct layout *layout, struct place place)
{
	u32 group = group_get(layout, place.group);
	u64 key = (u64)group << 32 | place.kind;
	u32 index = map_get(&layout->track_map, key, place.ref);
	struct track *track;

	if (index != NONE)
		return &layout->tracks.at[index];
	track = vec_add(&layout->tracks);
	map_set(&layout->track_map, key, place.ref, layout->tracks.len - 1);
	*track = (struct track){ .kind = place.kind, .ref = place.ref, .group = group };
	return track;
}

static void add_span(struct layout *layout, struct place place, s64 from, s64 to, s64 ref)
{
	struct track *track;
	struct track_span *span;

	to = max(from, to);
	if (layout->err || !time_known(from) || from > layout->to || to < layout->from)
		return;
	track = track_get(layout, place);
	span = track ? vec_add(&track->spans) : NULL;
	if (span)
		*span = (struct track_span){ .from = from, .to = to, .ref = ref };
	else
		layout->err = -ENOMEM;
}

static struct place on_ring(const struct layout *layout, enum track_kind kind, u32 ring)
{
	return (struct place){ { GROUP_DEVICE, layout->model->rings.at[ring].dev }, kind, ring };
}

static struct place on_thread(const struct layout *layout, enum track_kind kind, u32 task)
{
	bool notable = kind == TRACK_MARKERS || kind == TRACK_FENCE_WAITS;

	return (struct place){
		.group.kind = notable ? GROUP_NOTABLE : GROUP_PROCESS,
		.group.ref = task == NONE ? NONE : layout->model->tasks.at[task].process,
		.kind = kind,
		.ref = task,
	};
}

static bool shows_task(const struct layout *layout, u32 task)
{
	return filter_task(layout->filter, layout->model, task);
}

static void add_phase_span(struct phase_spans *all, enum job_phase phase, s64 from, s64 to)
{
	if (!time_known(from) || !time_known(to))
		return;
	if (all->count)
		from = max(from, all->at[all->count - 1].to);
	all->at[all->count++] = (struct phase_span){ from, max(from, to), phase };
}

static bool has_unmet_dep(const struct model *model, const struct job *job)
{
	job_for_each_dep(dep, model, job)
		if (dep_met(model, job, dep) == TIME_MAX)
			return true;
	return false;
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
	} else if (never_ran && has_unmet_dep(model, job)) {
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

/* Until sum_backlog(), a backlog track holds an instant for each step up or down. */
static void add_backlog(struct layout *layout, u32 ring, s64 from, s64 to)
{
	struct place place = on_ring(layout, TRACK_BACKLOG, ring);

	if (!time_known(from) || to <= from || to <= layout->from)
		return;
	from = max(from, layout->from);
	add_span(layout, place, from, from, 1);
	add_span(layout, place, to, to, -1);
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

static void add_job(struct layout *layout, u32 index)
{
	const struct model *model = layout->model;
	const struct job *job = &model->jobs.at[index];
	struct phase_spans all = job_phase_spans(model, job);
	const struct phase_span *last = &all.at[all.count ? all.count - 1 : 0];
	u32 ring = job_ring(model, job);
	struct place place = { { GROUP_CLIENT, job_client(model, job) }, TRACK_JOBS, ring };
	s64 waited = job_last_seen(model, job);

	layout->jobs++;
	add_span(layout, place, job_first_seen(job), waited, index);
	if (ring == NONE)
		return;
	if (last->phase == PHASE_EXECUTION || last->phase == PHASE_DEVICE) {
		add_span(layout, on_ring(layout, TRACK_RING, ring), last->from, last->to, index);
		waited = last->from;
	}
	add_backlog(layout, ring, job->queued, waited);
}

/* Adds each foreign fence that @job had to wait for, unless an earlier job did. */
static void add_fences(struct layout *layout, const struct job *job, bool *added)
{
	const struct model *model = layout->model;
	struct place place = { { GROUP_FENCES, NONE }, TRACK_FENCES, NONE };
	s64 from = job_first_seen(job);

	job_for_each_dep(dep, model, job) {
		s64 met;

		if (dep_job(model, dep) != NONE || added[dep->target] || dep->flags & DEP_IS_JOB)
			continue;
		met = dep_met(model, job, dep);
		if (!met)
			continue;
		add_span(layout, place, from, min(met, model->end), dep->target);
		added[dep->target] = true;
	}
}

static void add_jobs(struct layout *layout)
{
	const struct model *model = layout->model;
	bool *added = calloc((size_t)model->fences.len + 1, sizeof(*added));

	if (!added) {
		layout->err = -ENOMEM;
		return;
	}
	vec_for_each(job, &model->jobs) {
		if (!filter_job(layout->filter, model, job))
			continue;
		add_job(layout, job - model->jobs.at);
		add_fences(layout, job, added);
	}
	free(added);

	vec_for_each(timeout, &model->timeouts) {
		u32 ring = timeout->sched == NONE ? NONE : model->scheds.at[timeout->sched].ring;

		if (ring != NONE && filter_ring(layout->filter, model, ring))
			add_span(layout, on_ring(layout, TRACK_TIMEOUTS, ring), timeout->from,
				 timeout->to, timeout - model->timeouts.at);
	}
}

static void add_states(struct layout *layout, u32 index)
{
	const struct task *task = &layout->model->tasks.at[index];
	struct place place = on_thread(layout, TRACK_STATES, index);

	for (u32 i = 0; i < task->slices.len; i++) {
		const struct slice *slice = &task->slices.at[i];
		s64 to = i + 1 < task->slices.len ? slice[1].from : layout->model->end;

		if (slice->state != TASK_UNKNOWN && slice->state != TASK_DEAD && to > slice->from)
			add_span(layout, place, slice->from, to, i);
	}
}

static void add_turns(struct layout *layout, u32 number, const bool *shown)
{
	const struct model *model = layout->model;
	const struct cpu *cpu = &model->cpus.at[number];
	struct place place = { { GROUP_CPUS, NONE }, TRACK_CPU, number };

	for (u32 i = 0; i < cpu->switches.len; i++) {
		const struct cpu_switch *turn = &cpu->switches.at[i];
		s64 to = i + 1 < cpu->switches.len ? turn[1].from : model->end;

		if (turn->task != NONE && shown[turn->task] && to > turn->from)
			add_span(layout, place, turn->from, to, turn->task);
	}
}

static void add_tasks(struct layout *layout)
{
	const struct model *model = layout->model;
	bool *shown = calloc((size_t)model->tasks.len + 1, sizeof(*shown));

	if (!shown) {
		layout->err = -ENOMEM;
		return;
	}
	for (u32 i = 0; i < model->tasks.len; i++) {
		shown[i] = shows_task(layout, i);
		if (shown[i])
			add_states(layout, i);
	}
	for (u32 i = 0; i < model->cpus.len; i++)
		add_turns(layout, i, shown);
	free(shown);
}

static void add_lock_wait(struct layout *layout, const struct lock_wait *wait)
{
	if (shows_task(layout, wait->task))
		add_span(layout, on_thread(layout, TRACK_LOCKS, wait->task), wait->from, wait->to,
			 wait - layout->model->locks.waits.at);
}

static void add_lock_waits(struct layout *layout)
{
	const struct lock_filter all = LOCK_FILTER_ALL;
	struct pending pending = {};

	pending_find(&pending, layout->model, &all);
	vec_for_each(wait, &layout->model->locks.waits)
		if (!wait->pending)
			add_lock_wait(layout, wait);
	vec_for_each(wait, &pending)
		add_lock_wait(layout, *wait);
	vec_free(&pending);
}

static void add_waits(struct layout *layout)
{
	const struct model *model = layout->model;

	vec_for_each(wait, &model->fence_waits)
		if (shows_task(layout, wait->task))
			add_span(layout, on_thread(layout, TRACK_FENCE_WAITS, wait->task), wait->from,
				 wait->open ? model->end : wait->to, wait - model->fence_waits.at);
	add_lock_waits(layout);
}

static void add_counter(struct layout *layout, u32 index)
{
	const struct counter *counter = &layout->model->counters.at[index];
	struct place place = { { GROUP_NOTABLE, counter->process }, TRACK_COUNTER, index };

	for (u32 i = 0; i < counter->samples.len; i++) {
		const struct counter_sample *sample = &counter->samples.at[i];
		s64 to = i + 1 < counter->samples.len ? sample[1].time : layout->model->end;

		add_span(layout, place, sample->time, to, sample->value);
	}
}

static void add_frames(struct layout *layout)
{
	const struct model *model = layout->model;

	for (u32 i = 0; i < model->markers.len; i++) {
		const struct marker *marker = &model->markers.at[i];

		if (shows_task(layout, marker->task))
			add_span(layout, on_thread(layout, TRACK_MARKERS, marker->task), marker->from,
				 slice_frame(model, i).to, i);
	}
	for (u32 i = 0; i < model->counters.len; i++)
		if (shows_task(layout, model->counters.at[i].process))
			add_counter(layout, i);
	vec_for_each(vblank, &model->vblanks) {
		struct place place = { { GROUP_TRACE, NONE }, TRACK_VBLANKS, vblank->crtc };

		add_span(layout, place, vblank->time, vblank->time, vblank - model->vblanks.at);
	}
}

/* The kinds that have exactly this gap. One buffer usually holds them all. */
static u32 gap_kinds(const struct model *model, const struct gap *gap)
{
	u32 kinds = 0;

	for (u32 kind = 0; kind < GAP_KINDS; kind++) {
		const struct gaps *gaps = &model->gaps[kind];
		u32 count = vec_count_until(&gaps->list, from, gap->from);

		if (count && !memcmp(&gaps->list.at[count - 1], gap, sizeof(*gap)))
			kinds |= BIT(kind);
	}
	return kinds;
}

static void add_gaps(struct layout *layout)
{
	struct place place = { { GROUP_TRACE, NONE }, TRACK_GAPS, NONE };

	for (u32 kind = 0; kind < GAP_KINDS; kind++)
		vec_for_each(gap, &layout->model->gaps[kind].list) {
			s64 from = max(gap->from, layout->from), to = min(gap->to, layout->to);
			u32 kinds = gap_kinds(layout->model, gap);

			if (to > from && !(kinds & (BIT(kind) - 1)))
				add_span(layout, place, from, to, kinds);
		}
}

static void sum_running(struct layout *layout, const struct track *track)
{
	const struct task *task = &layout->model->tasks.at[track->ref];
	struct layout_group *group = &layout->groups.at[track->group];

	vec_for_each(span, &track->spans)
		if (task->slices.at[span->ref].state == TASK_RUNNING)
			group->running_ns = time_add(group->running_ns, span->to - span->from);
}

static int compare_names(const struct model *model, u32 a, u32 b)
{
	return strverscmp(model_name(model, a) ?: "", model_name(model, b) ?: "");
}

static int compare_groups(const struct model *model, const struct layout_group *a,
			  const struct layout_group *b)
{
	if (a->kind != b->kind)
		return compare(a->kind, b->kind);
	if (a->kind == GROUP_DEVICE)
		return compare_names(model, a->ref, b->ref);
	if (a->kind == GROUP_PROCESS && a->running_ns != b->running_ns)
		return compare(b->running_ns, a->running_ns);
	/* As unsigned, an unknown pid comes last. */
	return compare((u32)task_pid(model, a->ref), (u32)task_pid(model, b->ref));
}

/* The tracks of one ring stay together, and so do those of one thread. */
static int compare_tracks(const void *left, const void *right, void *context)
{
	const struct track *a = left, *b = right;
	const struct layout *layout = context;
	const struct model *model = layout->model;
	const struct layout_group *groups = layout->groups.at;
	int order = 0;

	if (a->group != b->group)
		return compare_groups(model, &groups[a->group], &groups[b->group]) ?:
		       compare(a->group, b->group);
	if (groups[a->group].kind == GROUP_DEVICE)
		order = compare_names(model, model->rings.at[a->ref].name,
				      model->rings.at[b->ref].name);
	else if (track_is_of_thread(a) && track_is_of_thread(b))
		order = compare(task_pid(model, a->ref), task_pid(model, b->ref));
	return order ?: compare(a->kind, b->kind) ?: compare(a->ref, b->ref);
}

int layout_build(struct layout *layout, const struct model *model, const struct filter *filter)
{
	*layout = (struct layout){ .model = model, .filter = filter };
	layout->from = max(filter_from(filter, model), (s64)0);
	layout->to = max(filter_to(filter, model), layout->from);

	add_gaps(layout);
	add_jobs(layout);
	add_tasks(layout);
	add_waits(layout);
	add_frames(layout);
	if (layout->err)
		return layout->err;

	vec_for_each(track, &layout->tracks)
		if (track->kind == TRACK_STATES)
			sum_running(layout, track);
	if (layout->tracks.len)
		qsort_r(layout->tracks.at, layout->tracks.len, sizeof(*layout->tracks.at),
			compare_tracks, layout);
	vec_for_each(track, &layout->tracks) {
		if (track_pack(track))
			return -ENOMEM;
		if (track->kind == TRACK_BACKLOG)
			sum_backlog(track, layout->to);
		track->first = layout->spans;
		layout->spans += track->spans.len;
	}
	return 0;
}

void layout_free(struct layout *layout)
{
	vec_for_each(track, &layout->tracks)
		vec_free(&track->spans);
	vec_free(&layout->tracks);
	vec_free(&layout->groups);
	map_free(&layout->group_map);
	map_free(&layout->track_map);
}
