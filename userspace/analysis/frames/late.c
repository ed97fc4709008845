// SPDX-License-Identifier: GPL-2.0
/* Decides which frames of a stream are late, by comparing each with its neighbours. */
#include "analysis/frames/internal.h"

/* A frame is compared with this many before it and after it. Each STRIDE frames share the limit. */
#define WINDOW		64
#define STRIDE		16
/* Fewer frames than this are no cluster. */
#define MIN_CLUSTER	3
/* Nobody sees a shorter delay, at any frame rate. */
#define MIN_DELAY_NS	(2 * NSEC_PER_MSEC)

/* Irregular bursts may be parts of frames. Only a gap that is long for any frame is late. */
#define MIN_IRREGULAR_NS	(50 * NSEC_PER_MSEC)

struct norm {
	s64 typical;
	s64 limit;		/* a longer frame is late */
	bool often_late;
};

static void sort_times(s64 *times, u32 count)
{
	for (u32 i = 1; i < count; i++) {
		s64 time = times[i];
		u32 at = i;

		for (; at && times[at - 1] > time; at--)
			times[at] = times[at - 1];
		times[at] = time;
	}
}

/* Frames that are not late take about the same time. It looks only at the quicker half. */
static bool is_irregular(const struct stream *stream, s64 p10, s64 p45)
{
	return stream->basis == BASIS_SUBMIT && p45 / 2 > p10;
}

/* True if @centre is in a tight cluster of frame times, and over a tenth are far above it. */
static bool is_often_missed(const struct stream *stream, const s64 *times, u32 count, s64 centre)
{
	u32 cluster = 0;

	if (times[(count * 9 - 1) / 10] <= centre / 5 * 8 ||
	    (stream->basis == BASIS_SUBMIT && centre < PART_OF_FRAME_NS))
		return false;
	for (u32 i = 0; i < count; i++)
		cluster += llabs(times[i] - centre) <= centre / 10;
	return cluster >= MIN_CLUSTER && cluster >= count * 0.3;
}

/*
 * A late frame is an outlier: it takes 1.5 times the 90th percentile. But a program that is late
 * every few frames has no outliers, so there the norm is the cluster of its ordinary frames.
 */
static struct norm window_norm(const struct stream *stream, const s64 *all, u32 count)
{
	s64 times[WINDOW], median, quick, slow;

	memcpy(times, all, count * sizeof(*times));
	sort_times(times, count);
	median = times[(count - 1) / 2];
	quick = times[count / 4];
	slow = times[(count * 9 - 1) / 10];

	if (is_often_missed(stream, times, count, median))
		return (struct norm){ median, median / 5 * 8, .often_late = true };
	if (is_often_missed(stream, times, count, quick))
		return (struct norm){ quick, quick / 5 * 8, .often_late = true };
	if (is_irregular(stream, times[count / 10], times[count * 45 / 100]))
		return (struct norm){ median, max(time_add(time_add(slow, slow), slow),
						  MIN_IRREGULAR_NS) };
	return (struct norm){ median, slow + slow / 2 };
}

/*
 * Returns the norm for each STRIDE of @times. It is the laxer of the window before and the window
 * after, so that a lasting change of frame rate is no stutter.
 */
static struct norm *find_norms(const struct stream *stream, const s64 *times, u32 count)
{
	u32 blocks = (count + STRIDE - 1) / STRIDE, size = min(count, (u32)WINDOW);
	struct norm *norms = xcalloc(blocks, sizeof(*norms));

	for (u32 i = 0; i < blocks; i++)
		norms[i] = window_norm(stream, times + min(i * STRIDE, count - size), size);
	for (u32 i = blocks; i--;) {
		const struct norm *before = &norms[i - min(i, WINDOW / STRIDE - 1U)];

		if (before->limit > norms[i].limit)
			norms[i] = *before;
	}
	return norms;
}

static bool exceeds(const struct frame *frame, const struct norm *norm)
{
	return frame->end_state != FRAME_MAYBE_LOST && frame_ns(frame) > norm->limit &&
	       frame_ns(frame) - norm->typical >= MIN_DELAY_NS;
}

/* A long slowdown raises the norm of its own frames. They are late by the norm at its edge. */
static void mark_run(struct stream *stream, u32 index, const struct norm *norm)
{
	struct frame *frames = stream->frames.at;

	while (index && !frames[index - 1].kind && exceeds(&frames[index - 1], norm))
		index--;
	for (; index < stream->frames.len && exceeds(&frames[index], norm); index++) {
		frames[index].kind = FRAME_STUTTER;
		frames[index].typical = norm->typical;
		frames[index].often_late = norm->often_late;
	}
}

void stream_mark_late(struct stream *stream)
{
	s64 *times = xcalloc(stream->frames.len, sizeof(*times));
	struct norm *norms;
	u32 count = 0, seen = 0;
	s64 total = 0;

	vec_for_each(frame, &stream->frames)
		if (frame->end_state == FRAME_ENDED)
			times[count++] = frame_ns(frame);
	for (u32 i = 0; i < count; i++)
		total += times[i];
	norms = find_norms(stream, times, count);

	for (u32 i = 0; i < stream->frames.len && count; i++) {
		const struct norm *norm = &norms[min(seen, count - 1) / STRIDE];
		struct frame *frame = &stream->frames.at[i];

		seen += frame->end_state == FRAME_ENDED;
		if (frame->kind)
			continue;
		frame->typical = max(norm->typical, (s64)1);
		if (norm->typical && exceeds(frame, norm) &&
		    (stream->basis != BASIS_SUBMIT || norm->typical <= SLOWEST_FRAME_NS))
			mark_run(stream, i, norm);
	}
	stream->background = stream->basis == BASIS_SUBMIT &&
			     percentile_of(times, count, 25) > SLOWEST_FRAME_NS;
	/* Bursts that all fit in one slow frame, as a short encode's do, have no frame rate. */
	stream->irregular = !stream->background &&
			    ((stream->basis == BASIS_SUBMIT && total < SLOWEST_FRAME_NS) ||
			     is_irregular(stream, percentile_of(times, count, 10),
					  percentile_of(times, count, 45)));
	free(norms);
	free(times);
}
