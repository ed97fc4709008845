// SPDX-License-Identifier: GPL-2.0
#include "analysis/watch.h"

#define PERIOD_NS		(500 * NSEC_PER_MSEC)
/* The frame model compares a frame with this many before it. */
#define NEIGHBOURS		64
#define LEAD_IN_FRAMES		8
/* When recording ends, a shorter last frame may only be a program that is exiting. */
#define LAST_FREEZE_NS		(500 * NSEC_PER_MSEC)
/* A stream that has stuttered is remembered after it stops drawing, while there are this few. */
#define MAX_REMEMBERED		256

struct look {
	struct watch *watch;
	s64 floor;		/* the model cannot keep what is older */
	s64 until;		/* stutters that ended by then are reported */
	s64 freeze_ns;
	struct map known;	/* indexes watch.list by pid and CRTC */
};

void watch_init(struct watch *watch, struct names *names, const struct filter *filter)
{
	*watch = (struct watch){ model_new(names), *filter, UINT64_MAX };
}

void watch_free(struct watch *watch)
{
	streams_free(&watch->streams);
	vec_free(&watch->stalls);
	vec_free(&watch->list);
	model_free(watch->model);
}

bool watch_is_due(const struct watch *watch, s64 now)
{
	return now - watch->looked >= PERIOD_NS || model_size(watch->model) > watch->budget;
}

static s64 model_held_from(const struct model *model)
{
	return max(model->start, model->pruned_until);
}

/* A model that is over the budget is cut to three quarters of it, which leaves room to grow. */
static s64 find_floor(const struct watch *watch)
{
	const struct model *model = watch->model;
	double held = (double)(model->end - model_held_from(model));
	u64 size = model_size(model);

	if (size <= watch->budget)
		return model->end - WATCH_LONGEST_NS;
	return model->end - min((s64)(held * 0.75 * (double)watch->budget / (double)size),
				WATCH_LONGEST_NS);
}

/* Adds the stream to watch.list if it is new. The pointer is valid until the next call. */
static struct watched_stream *watched_of(struct look *look, u32 index)
{
	const struct stream *stream = &look->watch->streams.list.at[index];
	s32 pid = task_pid(look->watch->model, stream->client);

	return map_element(&look->known, pid, stream->crtc, &look->watch->list,
			   (struct watched_stream){ pid, .crtc = stream->crtc });
}

static void measure(const struct watch *watch, struct watched_stream *watched,
		    const struct stream *stream)
{
	if (stream->client != NONE)
		watched->comm = watch->model->tasks.at[stream->client].comm;
	watched->basis = stream->basis;
	watched->irregular = stream->irregular;
	watched->seen = watch->model->end;

	vec_for_each(frame, &stream->frames) {
		if (frame->from < max(watched->measured_until, watch->model->pruned_until) ||
		    frame->end_state != FRAME_ENDED)
			continue;
		watched->measured_until = frame->end;
		if (stream->background || frame->kind == FRAME_PAUSE || !frame_ns(frame))
			continue;
		watched->active = true;
		watched->frames++;
		watched->total_ns += frame_ns(frame);
		watched->slowest_ns = max(watched->slowest_ns, frame_ns(frame));
	}
}

static bool is_frozen(const struct look *look, const struct stutter *stutter)
{
	const struct stream *stream = &look->watch->streams.list.at[stutter->stream];

	return stutter->open &&
	       frame_ns(&stream->frames.at[stutter->first + stutter->count - 1]) >= look->freeze_ns;
}

/* A stutter whose start is about to be pruned cannot wait to be judged. */
static bool is_judged(const struct look *look, const struct stutter *stutter)
{
	if (stutter->from < look->watch->model->pruned_until)
		return false;
	if (stutter->open)
		return is_frozen(look, stutter);
	return stutter->to > look->watch->judged_until &&
	       (stutter->to <= look->until || stutter->from < look->floor + PERIOD_NS);
}

static void count(const struct look *look, struct watched_stream *watched,
		  const struct stutter *stutter)
{
	bool is_new = stutter->from >= watched->counted_until;
	bool has_thawed = watched->told_frozen && !stutter->open;

	watched->frozen = stutter->open;
	watched->active |= is_new || stutter->open;
	watched->stutters += is_new;
	if (stutter->to < watched->counted_until)
		return;
	watched->counted_until = stutter->to;
	watched->told_frozen = stutter->open;
	if ((is_new || has_thawed) && stutter->same_as == NONE)
		vec_push(&look->watch->stalls, stutter);
}

/* Returns where the neighbours of the stream's first frame that is not yet judged begin. */
static s64 stream_needed_from(const struct stream *stream, s64 judged_until)
{
	u32 first = vec_count_until(&stream->frames, end, judged_until);

	if (stream->background || first == stream->frames.len)
		return TIME_MAX;
	while (first && stream->frames.at[first - 1].kind)
		first--;
	if (first > NEIGHBOURS)
		return stream->frames.at[first - NEIGHBOURS - 1].from;
	/* Only the empty time before a program's first frame shows that it is starting up. */
	return stream->frames.at->from - LEAD_IN_FRAMES * stream->frames.at->typical;
}

static void forget_streams(struct watch *watch)
{
	bool has_room = watch->list.len <= MAX_REMEMBERED;

	vec_filter(watched, &watch->list, watched->seen > watch->model->end - WATCH_LONGEST_NS ||
		   (has_room && (watched->stutters || watched->active)));
	vec_sort_by(&watch->list, DOWN(active), UP(crtc), UP(pid));
}

void watch_look(struct watch *watch, const struct trace_info *info, bool last)
{
	struct look look = { watch, .freeze_ns = last ? LAST_FREEZE_NS : WATCH_DELAY_NS };
	struct filter filter = watch->filter;
	struct model *model = watch->model;
	s64 needed;

	model_finalize(model, info);
	look.floor = find_floor(watch);
	look.until = last ? model->end : max(model->end - WATCH_DELAY_NS, look.floor);
	/* Explaining a stutter is the costly part, so leave out those that have been reported. */
	filter.from = time_between(model->start, watch->judged_until);
	streams_find(&watch->streams, model, &filter);

	vec_for_each(watched, &watch->list) {
		map_number(&look.known, watched->pid, watched->crtc);
		watched->frozen = false;
	}
	needed = look.until;
	for (u32 i = 0; i < watch->streams.list.len; i++) {
		measure(watch, watched_of(&look, i), &watch->streams.list.at[i]);
		needed = min(needed, stream_needed_from(&watch->streams.list.at[i], look.until));
	}
	vec_for_each(stutter, &watch->streams.by_time)
		if (is_judged(&look, *stutter))
			count(&look, watched_of(&look, (*stutter)->stream), *stutter);
	map_free(&look.known);
	forget_streams(watch);

	watch->judged_until = max(watch->judged_until, look.until);
	watch->needed_from = max(needed, look.floor);
	watch->looked = model->end;
}

void watch_prune(struct watch *watch)
{
	struct model *model = watch->model;
	s64 from = model_held_from(model);

	streams_free(&watch->streams);
	watch->stalls.len = 0;
	/* Pruning moves all that stays, so wait until a good part can go. */
	if (watch->needed_from - from >= (model->end - from) / 5)
		model_prune(model, watch->needed_from);
}

void watch_restart_rates(struct watch *watch)
{
	vec_for_each(watched, &watch->list) {
		watched->active = false;
		watched->frames = 0;
		watched->total_ns = 0;
		watched->slowest_ns = 0;
	}
}
