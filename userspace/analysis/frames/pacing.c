// SPDX-License-Identifier: GPL-2.0
#include "analysis/frames/internal.h"

/*
 * Counts the refresh periods lost in the stutters of a process, or else of a CRTC's flips,
 * or else of all programs that do not flip. Returns -1 if no such stream draws.
 */
static s64 count_missed(const struct streams *streams, const u32 *client, u32 crtc, s64 period)
{
	bool draws = false;
	s64 missed = 0;

	vec_for_each(stream, &streams->list)
		draws |= client ? stream->client == *client :
				  stream->crtc == crtc && !stream->background;
	for (u32 i = 0; draws && i < streams->stutters.len; i++) {
		const struct stutter *stutter = &streams->stutters.at[i];
		const struct stream *stream = &streams->list.at[stutter->stream];

		if (client ? stream->client == *client :
		    stream->crtc == crtc && (crtc != NONE || stutter->same_as == NONE))
			missed += (stutter->lost_ns + period / 2) / period;
	}
	if (!draws && !client && crtc != NONE)
		return count_missed(streams, NULL, NONE, period);
	return draws ? missed : -1;
}

static void add_crtc(struct pacing *pacing, const struct streams *streams, const struct crtc *crtc)
{
	const struct model *model = pacing->model;
	struct refresh refresh = { crtc->number, crtc - model->crtcs.at, .missed = -1 };
	const struct vblank *previous = NULL;
	VEC(s64) values = {};

	vec_for_each(index, &crtc->vblanks) {
		const struct vblank *vblank = &model->vblanks.at[*index];
		s32 step = previous ? (s32)(vblank->seq - previous->seq) : 0;

		if (!filter_span(&streams->filter, model, vblank->time, vblank->time))
			continue;
		if (step == 1)
			vec_push(&values, time_between(previous->time, vblank->time));
		else if (step > 1)
			refresh.unseen += step - 1;
		refresh.vblanks++;
		previous = vblank;
	}
	refresh.period = percentiles_of(values.at, values.len);
	vec_free(&values);
	if (refresh.period.p50 > 0)
		refresh.missed = count_missed(streams, NULL, refresh.index, refresh.period.p50);
	if (refresh.vblanks)
		vec_push(&pacing->crtcs, refresh);
}

/* Nearly every trace ends inside a frame. That one counts only if it is the slowest already. */
static bool counts(const struct frame *frame, s64 most)
{
	return frame->end_state == FRAME_ENDED || frame_ns(frame) > most;
}

static struct series measure_series(const struct model *model, const struct collection *found)
{
	struct series series = { found->client, found->key };
	const struct frames *frames = &found->frames;
	s64 most = TIME_UNKNOWN, slowest = TIME_UNKNOWN;
	VEC(s64) values = {};

	vec_for_each(frame, &frames->list)
		if (frame->end_state == FRAME_ENDED)
			most = max(most, frame_ns(frame));
	vec_for_each(frame, &frames->list) {
		if (!counts(frame, most))
			continue;
		vec_push(&values, frame_ns(frame));
		if (frame_ns(frame) > slowest)
			series.slowest_at = frame->from;
		slowest = max(slowest, frame_ns(frame));
	}
	series.time = percentiles_of(values.at, values.len);

	values.len = 0;
	vec_for_each(frame, &frames->list)
		if (frame > frames->list.at && counts(frame - 1, most) && counts(frame, most) &&
		    !model_has_gap(model, GAP_FRAMES, frame[-1].end, frame->end))
			vec_push(&values, frame->end - frame[-1].end);
	series.interval = percentiles_of(values.at, values.len);
	vec_free(&values);
	return series;
}

void pacing_compute(struct pacing *pacing, const struct streams *streams)
{
	struct collections series = {};
	struct refresh busiest = {};

	*pacing = (struct pacing){ streams->model, names_new() };
	vec_for_each(crtc, &pacing->model->crtcs)
		add_crtc(pacing, streams, crtc);
	vec_for_each(refresh, &pacing->crtcs)
		if (refresh->period.p50 > 0 && refresh->vblanks > busiest.vblanks)
			busiest = *refresh;
	vec_sort_by(&pacing->crtcs, UP(number), UP(index));

	series_find(&series, pacing->names, pacing->model, &streams->filter);
	vec_for_each(found, &series.list) {
		struct series one = measure_series(pacing->model, found);

		one.missed = busiest.vblanks ?
			     count_missed(streams, &one.client, NONE, busiest.period.p50) : -1;
		vec_push(&pacing->series, one);
	}
	vec_sort_by(&pacing->series, DOWN(time.count), UP(client), UP(name));
	collections_free(&series);
}

void pacing_free(struct pacing *pacing)
{
	names_free(pacing->names);
	vec_free(&pacing->series);
	vec_free(&pacing->crtcs);
}
