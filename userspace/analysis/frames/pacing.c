// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/internal.h"
#include "analysis/frames/pacing.h"

struct pacing_scan {
	struct pacing *pacing;
	const struct streams *streams;
	const struct model *model;
	struct refresh busiest;	/* of the CRTCs with a known period; zeroed if there is none */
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

/* Nearly every trace ends inside a frame. That one counts only if it is the slowest already. */
static bool counts(const struct frame *frame, s64 longest)
{
	return frame->end_state == FRAME_ENDED || frame_ns(frame) > longest;
}

static void add_series(struct pacing_scan *scan, const struct collection *found)
{
	struct series series = { found->client, found->key };
	const struct frames *frames = &found->frames;
	s64 longest = TIME_UNKNOWN, slowest = TIME_UNKNOWN;

	vec_for_each(frame, &frames->list)
		if (frame->end_state == FRAME_ENDED)
			longest = max(longest, frame_ns(frame));
	scan->values.len = 0;
	vec_for_each(frame, &frames->list) {
		if (!counts(frame, longest))
			continue;
		vec_push(&scan->values, frame_ns(frame));
		if (frame_ns(frame) > slowest)
			series.slowest_at = frame->from;
		slowest = max(slowest, frame_ns(frame));
	}
	series.time = percentiles_of(scan->values.at, scan->values.len);

	scan->values.len = 0;
	vec_for_each(frame, &frames->list)
		if (frame > frames->list.at && counts(frame - 1, longest) && counts(frame, longest) &&
		    !model_has_gap(scan->model, GAP_FRAMES, frame[-1].end, frame->end))
			vec_push(&scan->values, frame->end - frame[-1].end);
	series.interval = percentiles_of(scan->values.at, scan->values.len);
	vec_push(&scan->pacing->series, series);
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
	struct collections series = {};

	pacing->model = streams->model;
	pacing->names = names_new();
	vec_for_each(crtc, &scan.model->crtcs)
		add_crtc(&scan, crtc);
	vec_sort(&pacing->crtcs, refresh_order);

	series_find(&series, pacing->names, scan.model, &streams->filter);
	vec_for_each(found, &series.list)
		add_series(&scan, found);
	count_missed(&scan);
	vec_sort(&pacing->series, series_order);
	collections_free(&series);
	vec_free(&scan.values);
}

void pacing_free(struct pacing *pacing)
{
	names_free(pacing->names);
	vec_free(&pacing->series);
	vec_free(&pacing->crtcs);
}
