// SPDX-License-Identifier: GPL-2.0
/*
 * Finds what grew in a stutter. Adds up the critical paths of the late frames and of ordinary
 * frames near them by cause and owner. What is largest need not be the cause: every frame may sleep
 * until a vblank.
 */
#include "analysis/frames/internal.h"
#include "analysis/why/walk.h"

#define NEIGHBOURS	16
/* How far from the stutter they are looked for. */
#define MAX_DISTANCE	64

struct owner_total {
	struct growth growth;
	s64 in_neighbour[NEIGHBOURS];
	s64 part_ns;		/* of the job, or the task that had the CPU, in growth.segment */
};

struct comparer {
	const struct model *model;
	struct map owner_map, part_map;
	VEC(struct owner_total) owners;
	VEC(s64) parts;
};

/* All waits for a CPU have one owner, since a parallel build takes it with many short tasks. */
static u64 segment_owner(const struct model *model, const struct segment *segment)
{
	switch (segment->cause) {
	case CAUSE_SCHEDULER:
	case CAUSE_DRIVER:
		return job_ring(model, &model->jobs.at[segment->job]);
	case CAUSE_LOCK:
		return model->locks.waits.at[segment->lock_wait].caller.function;
	case CAUSE_CPU:
	case CAUSE_UNKNOWN:
		return 0;
	default:
		return segment->task;
	}
}

static struct owner_total *owner_get(struct comparer *comparer, const struct segment *segment)
{
	bool by_detail = segment->cause == CAUSE_SLEEP || segment->detail == DETAIL_COMMIT;
	/* On a shared engine, a job that is executing in one frame has device time in another. */
	u64 cause = segment->cause == CAUSE_DEVICE ? CAUSE_EXECUTION : segment->cause;
	u64 kind = cause << 8 | (by_detail ? segment->detail : 0);
	u64 owner = segment_owner(comparer->model, segment);

	return map_element(&comparer->owner_map, kind, owner, &comparer->owners,
			   (struct owner_total){ .growth.segment = *segment });
}

static u32 segment_part(const struct segment *segment)
{
	if (segment->cause == CAUSE_CPU)
		return segment->rival;
	if (segment->cause == CAUSE_LOCK)
		return segment->rival * DETAILS + segment->detail;
	return cause_is_job(segment->cause) ? segment->job : NONE;
}

static void add_late(struct comparer *comparer, const struct segment *segment)
{
	struct owner_total *owner = owner_get(comparer, segment);
	u32 part = segment_part(segment);
	s64 *ns = map_element(&comparer->part_map, owner - comparer->owners.at, part,
			      &comparer->parts, 0);
	struct growth *growth = &owner->growth;
	bool same_part = growth->ns && part == segment_part(&growth->segment);

	growth->parts += !*ns;
	growth->ns += segment_ns(segment);
	*ns += segment_ns(segment);
	if (*ns <= owner->part_ns)
		return;
	owner->part_ns = *ns;
	if (!same_part || segment_ns(segment) > segment_ns(&growth->segment))
		growth->segment = *segment;
}

/* The frames with which a program catches up after a stutter are not ordinary. */
static bool is_ordinary(const struct frame *frame, s64 typical, bool strict)
{
	return frame->end_state == FRAME_ENDED && frame->kind == FRAME_ORDINARY &&
	       (!strict || llabs(frame_ns(frame) - typical) <= typical / 4);
}

static u32 find_neighbours(const struct frame **found, const struct stream *stream,
			   const struct stutter *stutter, s64 before, bool strict)
{
	const struct frame *frames = stream->frames.at;
	u32 count = 0;

	for (u32 i = 0; i < 2 * MAX_DISTANCE && count < NEIGHBOURS; i++) {
		u32 index = i % 2 ? stutter->first + stutter->count + i / 2 :
				    stutter->first - 1 - i / 2;

		if (index < stream->frames.len && (i % 2 || frames[index].end <= before) &&
		    is_ordinary(&frames[index], stutter->typical_ns, strict))
			found[count++] = &frames[index];
	}
	return count;
}

static int growth_order(const void *a, const void *b)
{
	const struct growth *x = a, *y = b;

	return compare(y->ns - y->typical_ns, x->ns - x->typical_ns) ?:
	       compare(x->segment.from, y->segment.from);
}

const struct paths *streams_paths(struct streams *streams)
{
	if (!streams->paths)
		streams->paths = paths_new(streams->model);
	return streams->paths;
}

/*
 * A small delay can make a frame miss its vblank without making it late. The next frame is then
 * the late one, so a slow frame just before a stutter is explained with it.
 */
static u32 choose_late(struct comparison *comparison, const struct stream *stream,
		       const struct stutter *stutter)
{
	const struct frame *before = stutter->first ? &stream->frames.at[stutter->first - 1] : NULL;
	bool extend = before && is_ordinary(before, 0, false) &&
		      frame_ns(before) > stutter->typical_ns + stutter->typical_ns / 8;

	comparison->late = stream->frames.at[stutter->first + stutter->count - 1];
	comparison->late.from = extend ? before->from : stutter->from;
	comparison->late.typical = stutter->typical_ns;
	return stutter->count + extend;
}

void stutter_compare(struct comparison *comparison, struct streams *streams,
		     const struct stutter *stutter)
{
	const struct stream *stream = &streams->list.at[stutter->stream];
	const struct paths *paths = streams_paths(streams);
	u32 frames = choose_late(comparison, stream, stutter), count;
	const struct frame *neighbours[NEIGHBOURS];
	struct comparer comparer = { streams->model };
	struct path path = {};

	path_of_frame(&path, paths, &comparison->late);
	vec_for_each(segment, &path.segments)
		add_late(&comparer, segment);

	count = find_neighbours(neighbours, stream, stutter, comparison->late.from, true) ?:
		find_neighbours(neighbours, stream, stutter, comparison->late.from, false);
	comparison->neighbours = count;
	comparison->typical = NULL;
	for (u32 i = 0; i < count; i++) {
		path_of_frame(&path, paths, neighbours[i]);
		vec_for_each(segment, &path.segments)
			owner_get(&comparer, segment)->in_neighbour[i] += segment_ns(segment);
		if (!i || llabs(frame_ns(neighbours[i]) - stutter->typical_ns) <
			  llabs(frame_ns(comparison->typical) - stutter->typical_ns))
			comparison->typical = neighbours[i];
	}

	comparison->growths.len = 0;
	vec_for_each(owner, &comparer.owners) {
		s64 median = count ? percentile_of(owner->in_neighbour, count, 50) : 0;

		owner->growth.typical_ns = median * frames;
		if (owner->growth.ns || median)
			vec_push(&comparison->growths, owner->growth);
	}
	vec_sort(&comparison->growths, growth_order);

	vec_free(&path.segments);
	vec_free(&comparer.owners);
	vec_free(&comparer.parts);
	map_free(&comparer.owner_map);
	map_free(&comparer.part_map);
}
