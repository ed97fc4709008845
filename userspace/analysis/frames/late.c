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

struct norm {
	s64 typical;
	s64 limit;		/* a longer frame is late */
	bool often_late, irregular;
};

static int compare_times(const void *a, const void *b)
{
	return compare(*(const s64 *)a, *(const s64 *)b);
}

/* True if @centre is in a tight cluster of frame times, and over a tenth are far above it. */
static bool is_often_missed(const s64 *times, u32 count, s64 centre)
{
	u32 cluster = 0;

	for (u32 i = 0; i < count; i++)
		cluster += llabs(times[i] - centre) <= centre / 10;
	return cluster >= MIN_CLUSTER && cluster >= count * 0.3 &&
	       times[(count * 9 - 1) / 10] > centre / 5 * 8;
}

/*
 * A late frame is an outlier: it takes 1.5 times the 90th percentile. But a program that is late
 * every few frames has no outliers, so there the norm is the cluster of its ordinary frames.
 *
 * @part_ns is 0 unless the frames are bursts. Closer bursts may be parts of frames, so among those
 * only a gap that would show on a screen is late.
 */
static struct norm window_norm(const s64 *all, u32 count, s64 part_ns)
{
	s64 times[WINDOW], median, centre, slow;

	memcpy(times, all, count * sizeof(*times));
	qsort(times, count, sizeof(*times), compare_times);
	median = times[(count - 1) / 2];
	centre = is_often_missed(times, count, median) ? median : times[count / 4];
	slow = min(times[(count * 9 - 1) / 10], TIME_MAX / 3);

	if (is_often_missed(times, count, centre)) {
		s64 least = centre < part_ns ? USUAL_REFRESH_NS / 2 * 3 : 0;

		return (struct norm){ centre, max(centre / 5 * 8, least), .often_late = true };
	}
	/* Frames that are not late take about the same time, so look at the quicker half. */
	if (part_ns && times[count * 45 / 100] / 2 > times[count / 10])
		return (struct norm){ median, max(3 * slow, LONG_FRAME_NS), .irregular = true };
	/* Frames that vary too much to form a cluster are still late if they are far above it. */
	if (slow / 3 > median)
		return (struct norm){ median,
				      min(slow + slow / 2, max(3 * median, LONG_FRAME_NS)) };
	return (struct norm){ median, slow + slow / 2 };
}

/*
 * Returns the norm for each STRIDE of @times. It is the laxer of the window before and the window
 * after, so that a lasting change of frame rate is no stutter.
 */
static struct norm *find_norms(const s64 *times, u32 count, s64 part_ns)
{
	u32 blocks = (count + STRIDE - 1) / STRIDE, size = min(count, (u32)WINDOW);
	struct norm *norms = xcalloc(blocks, sizeof(*norms));

	for (u32 i = 0; i < blocks; i++)
		norms[i] = window_norm(times + min(i * STRIDE, count - size), size, part_ns);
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

void stream_mark_late(struct stream *stream, const struct model *model)
{
	s64 *times = xcalloc(stream->frames.len, sizeof(*times));
	struct norm *norms;
	u32 count = 0, seen = 0, irregular = 0;

	vec_for_each(frame, &stream->frames)
		if (frame->end_state == FRAME_ENDED)
			times[count++] = frame_ns(frame);
	norms = find_norms(times, count, stream->basis != BASIS_SUBMIT ? 0 :
			   max(bursts_part_ns(model), PART_OF_FRAME_NS));

	for (u32 i = 0; i < stream->frames.len && count; i++) {
		const struct norm *norm = &norms[min(seen, count - 1) / STRIDE];
		struct frame *frame = &stream->frames.at[i];

		seen += frame->end_state == FRAME_ENDED;
		irregular += norm->irregular;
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
	stream->irregular = !stream->background && stream->basis == BASIS_SUBMIT &&
			    (irregular > count / 2 ||
			     percentiles_of(times, count).total < SLOWEST_FRAME_NS);
	free(norms);
	free(times);
}
