// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/pacing.h"

struct member {
	u32 client, name;
	s64 from, end;
	bool ended;
	bool after_hole;	/* the frame before it was left out */
};

struct pacing_scan {
	struct pacing *pacing;
	const struct streams *streams;
	const struct model *model;
	struct refresh busiest;	/* of the CRTCs with a known period; zeroed if there is none */
	VEC(struct member) members;
	VEC(s64) values;
};

static s64 vblanks_lost(const struct stutter *stutter, s64 period)
{
	return (stutter->lost_ns + period / 2) / period;
}

/* Counts the stutters of the CRTC's own flips or, if the trace has none, those of all programs. */
static s64 missed_by_crtc(const struct streams *streams, u32 crtc, s64 period)
{
	bool has_flips = false, draws = false;
	s64 missed = 0;

	vec_for_each(stream, &streams->list) {
		has_flips |= stream->crtc == crtc;
		draws |= !stream->background && stream->crtc == NONE;
	}
	vec_for_each(stutter, &streams->stutters) {
		u32 own = streams->list.at[stutter->stream].crtc;

		if (has_flips ? own == crtc : own == NONE && stutter->same_as == NONE)
			missed += vblanks_lost(stutter, period);
	}
	return has_flips || draws ? missed : -1;
}

static void add_crtc(struct pacing_scan *scan, const struct crtc *crtc)
{
	const struct model *model = scan->model;
	struct refresh refresh = { crtc, .missed = -1 };
	const struct vblank *previous = NULL;

	scan->values.len = 0;
	vec_for_each(index, &crtc->vblanks) {
		const struct vblank *vblank = &model->vblanks.at[*index];
		s32 step = previous ? (s32)(vblank->seq - previous->seq) : 0;

		if (!filter_span(&scan->streams->filter, model, vblank->time, vblank->time))
			continue;
		if (step == 1)
			vec_push(&scan->values, time_between(previous->time, vblank->time));
		else if (step > 1)
			refresh.unseen += step - 1;
		refresh.vblanks++;
		previous = vblank;
	}
	refresh.period = percentiles_of(scan->values.at, scan->values.len);
	if (refresh.period.p50 > 0) {
		refresh.missed = missed_by_crtc(scan->streams, crtc - model->crtcs.at,
						refresh.period.p50);
		if (refresh.vblanks > scan->busiest.vblanks)
			scan->busiest = refresh;
	}
	if (refresh.vblanks)
		vec_push(&scan->pacing->crtcs, refresh);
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

	frames_find_marked(&frames, model, &scan->streams->filter, NULL);
	vec_for_each(frame, &frames.list)
		vec_push(&scan->members, (struct member){
			frame_client(model, frame),
			frame_series_name(scan->pacing->names, model, frame),
			frame->from, frame->end, frame->end_state == FRAME_ENDED,
		});
	vec_free(&frames.list);
	vec_sort(&scan->members, member_order);
	vec_reserve(&scan->values, scan->members.len);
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
}

/* Each series gets the stutters of its process. One that is too short to be a stream gets -1. */
static void count_missed(const struct pacing_scan *scan)
{
	const struct streams *streams = scan->streams;
	u32 unknown = scan->model->tasks.len;
	s64 *missed = memset(xcalloc(unknown + 1, sizeof(*missed)), 0xff,
			     (unknown + 1) * sizeof(*missed));

	if (scan->busiest.vblanks) {
		vec_for_each(stream, &streams->list)
			missed[min(stream->client, unknown)] = 0;
		vec_for_each(stutter, &streams->stutters)
			missed[min(streams->list.at[stutter->stream].client, unknown)] +=
				vblanks_lost(stutter, scan->busiest.period.p50);
	}
	vec_for_each(series, &scan->pacing->series)
		series->missed = missed[min(series->client, unknown)];
	free(missed);
}

static int series_order(const void *a, const void *b)
{
	const struct series *x = a, *y = b;

	return compare(y->time.count, x->time.count) ?: compare(x->client, y->client) ?:
	       compare(x->name, y->name);
}

static int refresh_order(const void *a, const void *b)
{
	const struct refresh *x = a, *y = b;

	return compare(x->crtc->number, y->crtc->number) ?: compare(x->crtc, y->crtc);
}

void pacing_compute(struct pacing *pacing, const struct streams *streams)
{
	struct pacing_scan scan = { pacing, streams, streams->model };

	pacing->model = streams->model;
	pacing->names = names_new();
	vec_for_each(crtc, &scan.model->crtcs)
		add_crtc(&scan, crtc);
	vec_sort(&pacing->crtcs, refresh_order);

	find_members(&scan);
	for (u32 first = 0, i = 1; i <= scan.members.len; i++) {
		struct member *members = scan.members.at;

		if (i < scan.members.len && members[i].client == members[first].client &&
		    members[i].name == members[first].name)
			continue;
		add_series(&scan, &members[first], i - first);
		first = i;
	}
	count_missed(&scan);
	vec_sort(&pacing->series, series_order);
	vec_free(&scan.members);
	vec_free(&scan.values);
}

void pacing_free(struct pacing *pacing)
{
	names_free(pacing->names);
	vec_free(&pacing->series);
	vec_free(&pacing->crtcs);
}
