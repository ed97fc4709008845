// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/pacing.h"

#include <ctype.h>

#define MAX_NAME	256
#define MIN_INTERVALS	4

/* One CRTC's vblanks. */
struct beat {
	VEC(struct vblank) vblanks;
	s64 period;
};

struct member {
	u32 client, name;
	s64 from, end;
	bool ended;
	bool after_hole;	/* the frame before it was left out */
};

/* How a client's jobs fall among one CRTC's vblank intervals. */
struct habit {
	u32 first, last;
	u32 intervals;		/* in which it queued any */
	u32 jobs;
	u32 quick;		/* that took at most one refresh */
	bool marks_frames;
};

struct pacing_scan {
	struct pacing *pacing;
	const struct model *model;
	const struct filter *filter;
	struct beat beats[FRAMES_MAX_CRTCS];
	const struct beat *busiest;	/* or NULL */
	VEC(struct member) members;
	VEC(s64) values;
};

static u32 vblanks_until(const struct beat *beat, s64 time)
{
	return vec_count_until(&beat->vblanks, time, time);
}

static s64 job_end(const struct model *model, const struct job *job)
{
	return job->flags & JOB_OPEN ? model->end : job->done;
}

static void study_habits(const struct pacing_scan *scan, const struct beat *beat,
			 struct habit *habits)
{
	const struct model *model = scan->model;
	u32 interval = 0;

	vec_for_each(job, &model->jobs) {
		u32 client = job_client(model, job);
		struct habit *habit;

		while (interval < beat->vblanks.len &&
		       beat->vblanks.at[interval].time <= job->queued)
			interval++;
		if (client == NONE || !interval || interval == beat->vblanks.len)
			continue;
		habit = &habits[client];
		habit->first = habit->first ?: interval;
		habit->intervals += habit->last != interval;
		habit->last = interval;
		habit->jobs++;
		habit->quick += time_between(job->queued, job_end(model, job)) <= beat->period;
	}
	vec_for_each(member, &scan->members)
		if (member->client != NONE)
			habits[member->client].marks_frames = true;
}

/* Whether the client is one that draws for the display, and no background work. */
static bool keeps_pace(const struct pacing_scan *scan, const struct habit *habit)
{
	if (habit->marks_frames || scan->filter->comm || scan->filter->pid != PID_UNKNOWN)
		return true;
	return habit->intervals >= MIN_INTERVALS &&
	       habit->intervals > (habit->last - habit->first) / 2 &&
	       habit->quick > habit->jobs / 2;
}

/* -1 if no client keeps pace with the CRTC. */
static s64 missed_by_jobs(const struct pacing_scan *scan, const struct beat *beat,
			  const struct habit *habits)
{
	const struct model *model = scan->model;
	u32 counted = 0;
	s64 missed = -1;

	vec_for_each(job, &model->jobs) {
		u32 client = job_client(model, job), first, last;
		s64 end = job_end(model, job);
		bool quick = time_between(job->queued, end) <= beat->period;

		if ((quick && missed >= 0) || client == NONE ||
		    !keeps_pace(scan, &habits[client]) ||
		    !filter_job(scan->filter, model, job))
			continue;
		missed = max(missed, (s64)0);
		if (quick)
			continue;
		first = max(counted, vblanks_until(beat, job->queued));
		last = vblanks_until(beat, end - 1);
		if (last > first) {
			missed += last - first;
			counted = last;
		}
	}
	return missed;
}

static void add_crtc(struct pacing_scan *scan, u32 number)
{
	struct beat *beat = &scan->beats[number];
	struct crtc *crtc = vec_add(&scan->pacing->crtcs);
	struct habit *habits;
	u32 periods = 0;

	vec_reserve(&scan->values, beat->vblanks.len);
	*crtc = (struct crtc){ number, beat->vblanks.len, .missed = -1 };
	for (u32 i = 1; i < beat->vblanks.len; i++) {
		const struct vblank *vblank = &beat->vblanks.at[i];
		s32 step = (s32)(vblank->seq - vblank[-1].seq);

		if (step == 1)
			scan->values.at[periods++] = vblank->time - vblank[-1].time;
		else if (step > 1)
			crtc->unseen += step - 1;
	}
	crtc->period = percentiles_of(scan->values.at, periods);
	if (!periods)
		return;
	beat->period = crtc->period.p50;
	if (!scan->busiest || beat->vblanks.len > scan->busiest->vblanks.len)
		scan->busiest = beat;

	habits = xcalloc((size_t)scan->model->tasks.len + 1, sizeof(*habits));
	study_habits(scan, beat, habits);
	crtc->missed = missed_by_jobs(scan, beat, habits);
	free(habits);
}

static void add_crtcs(struct pacing_scan *scan)
{
	vec_for_each(vblank, &scan->model->vblanks)
		if (vblank->crtc < FRAMES_MAX_CRTCS &&
		    filter_span(scan->filter, scan->model, vblank->time, vblank->time))
			vec_push(&scan->beats[vblank->crtc].vblanks, *vblank);
	for (u32 number = 0; number < FRAMES_MAX_CRTCS; number++)
		if (scan->beats[number].vblanks.len)
			add_crtc(scan, number);
}

static u32 series_name(struct names *names, const char *name)
{
	char pattern[MAX_NAME];
	size_t len = 0;

	for (const char *c = name; *c && len < sizeof(pattern); c++) {
		if (!isdigit((unsigned char)*c))
			pattern[len++] = *c;
		else if (!isdigit((unsigned char)c[1]))
			pattern[len++] = '*';
	}
	return names_add(names, pattern, len);
}

static int member_order(const void *a, const void *b)
{
	const struct member *x = a, *y = b;

	return compare(x->client, y->client) ?: compare(x->name, y->name) ?:
	       compare(x->end, y->end) ?: compare(x->from, y->from);
}

static void find_members(struct pacing_scan *scan)
{
	const struct model *model = scan->model;
	struct frames frames = {};

	frames_of_programs(&frames, model, scan->filter);
	vec_reserve(&scan->members, frames.list.len);
	vec_reserve(&scan->values, frames.list.len);
	for (u32 i = 0; i < frames.list.len; i++) {
		const struct frame *frame = &frames.list.at[i];
		const char *name = model_name(model, model->markers.at[frame->marker].name);

		scan->members.at[scan->members.len++] = (struct member){
			frame_client(model, frame), series_name(scan->pacing->names, name ?: ""),
			frame->from, frame->end, frame->end_state == FRAME_ENDED,
		};
	}
	frames_free(&frames);
	vec_sort(&scan->members, member_order);
}

/* The first vblank after a frame's end shows that frame, so the next frame cannot miss it. */
static s64 missed_by_frames(const struct beat *beat, const struct member *members, u32 count)
{
	s64 missed = 0;

	for (u32 i = 0; i < count; i++) {
		u32 first, last;

		if (members[i].end - members[i].from <= beat->period)
			continue;
		first = vblanks_until(beat, members[i].from);
		if (i)
			first = max(first, vblanks_until(beat, members[i - 1].end - 1) + 1);
		last = vblanks_until(beat, members[i].end - 1);
		missed += last > first ? last - first : 0;
	}
	return missed;
}

/* Nearly every trace ends inside a frame. That one counts only if it is the slowest already. */
static u32 drop_unended(struct member *members, u32 count)
{
	s64 longest = TIME_UNKNOWN;
	u32 kept = 0;

	for (u32 i = 0; i < count; i++)
		if (members[i].ended)
			longest = max(longest, members[i].end - members[i].from);
	for (u32 i = 0; i < count; i++) {
		if (members[i].ended || members[i].end - members[i].from > longest)
			members[kept++] = members[i];
		else if (i + 1 < count)
			members[i + 1].after_hole = true;
	}
	return kept;
}

static void add_series(struct pacing_scan *scan, struct member *members, u32 count)
{
	struct series *series = vec_add(&scan->pacing->series);
	s64 *values = scan->values.at;
	u32 slowest = 0, intervals = 0;

	count = drop_unended(members, count);
	series->client = members->client;
	series->name = members->name;
	for (u32 i = 0; i < count; i++) {
		values[i] = members[i].end - members[i].from;
		if (values[i] > values[slowest])
			slowest = i;
	}
	series->slowest_at = members[slowest].from;
	series->time = percentiles_of(values, count);
	for (u32 i = 1; i < count; i++)
		if (!members[i].after_hole &&
		    !model_has_gap(scan->model, GAP_FRAMES, members[i - 1].end, members[i].end))
			values[intervals++] = members[i].end - members[i - 1].end;
	series->interval = percentiles_of(values, intervals);
	series->missed = scan->busiest ? missed_by_frames(scan->busiest, members, count) : -1;
}

static int series_order(const void *a, const void *b)
{
	const struct series *x = a, *y = b;

	return compare(y->time.count, x->time.count) ?: compare(x->client, y->client) ?:
	       compare(x->name, y->name);
}

void pacing_compute(struct pacing *pacing, const struct model *model, const struct filter *filter)
{
	struct pacing_scan scan = { pacing, model, filter };

	pacing->model = model;
	pacing->names = names_new();

	find_members(&scan);
	add_crtcs(&scan);
	for (u32 first = 0, i = 1; i <= scan.members.len; i++) {
		struct member *members = scan.members.at;

		if (i < scan.members.len && members[i].client == members[first].client &&
		    members[i].name == members[first].name)
			continue;
		add_series(&scan, &members[first], i - first);
		first = i;
	}
	vec_sort(&pacing->series, series_order);

	for (u32 number = 0; number < FRAMES_MAX_CRTCS; number++)
		vec_free(&scan.beats[number].vblanks);
	vec_free(&scan.members);
	vec_free(&scan.values);
}

void pacing_free(struct pacing *pacing)
{
	if (pacing->names)
		names_free(pacing->names);
	pacing->names = NULL;
	vec_free(&pacing->series);
	vec_free(&pacing->crtcs);
}
