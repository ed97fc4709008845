// SPDX-License-Identifier: GPL-2.0
/* Finds each screen and each program that draws, and makes a stream from its best evidence. */
#include "analysis/frames/internal.h"

/* With fewer frames it is no stream. */
#define MIN_FRAMES	4

/* Sets of frames or jobs that are being collected, each under a pair of numbers. */
struct collection {
	u64 a, b;
	struct frames frames;
	struct job_list jobs;
};

struct collections {
	struct map map;
	VEC(struct collection) list;
};

struct stream_finder {
	struct streams *streams;
	const struct model *model;
	struct filter filter;	/* the user's, without its range */
	struct map has_stream;	/* by process */
};

static struct collection *collection_get(struct collections *all, u64 a, u64 b)
{
	u32 index = map_get(&all->map, a, b);

	if (index != NONE)
		return &all->list.at[index];
	map_set(&all->map, a, b, all->list.len);
	vec_push(&all->list, (struct collection){ a, b });
	return &all->list.at[all->list.len - 1];
}

static void collections_free(struct collections *all)
{
	vec_for_each(collection, &all->list) {
		vec_free(&collection->frames.list);
		vec_free(&collection->jobs);
	}
	vec_free(&all->list);
	map_free(&all->map);
}

static bool task_has_exited(const struct model *model, u32 task)
{
	const struct slice *last = task_slice_at(&model->tasks.at[task], model->end);

	return last && last->state == TASK_DEAD;
}

/* A program that froze before it submitted anything has a last frame with no event at all. */
static void add_unbegun_frame(struct stream *stream, const struct model *model)
{
	const struct frame *last = &stream->frames.at[stream->frames.len - 1];
	s64 until = min(model_gapless_until(model, GAP_JOBS, last->end),
			model_gapless_until(model, GAP_FRAMES, last->end));
	struct frame frame = frame_between(last->end, min(until, model->end), last->task);

	if (last->end_state != FRAME_ENDED || last->task == NONE || frame.to <= frame.from ||
	    task_has_exited(model, last->task) || task_has_exited(model, stream->client))
		return;
	frame.end_state = FRAME_OPEN;
	vec_push(&stream->frames, frame);
}

/* Makes each of @found, of which only the end matters, begin where the one before it ended. */
static void link_frames(struct stream *stream, const struct model *model,
			const struct frames *found)
{
	enum gap_kind kind = stream->basis == BASIS_SUBMIT ? GAP_JOBS : GAP_FRAMES;
	s64 from = found->list.at->end;

	vec_reserve(&stream->frames, found->list.len);
	for (u32 i = 1; i < found->list.len && found->list.at[i - 1].end_state != FRAME_OPEN; i++) {
		struct frame frame = found->list.at[i];

		frame.from = from;
		frame.end = max(frame.end, from);
		frame.to = frame.end;
		frame.unclosed = false;
		if (found->list.at[i - 1].end_state != FRAME_ENDED ||
		    model_has_gap(model, kind, from, frame.end))
			frame.end_state = FRAME_MAYBE_LOST;
		vec_push(&stream->frames, frame);
		from = frame.end;
	}
}

static u32 frames_dev(const struct model *model, const struct frames *frames)
{
	u32 job = frames->list.at[frames->list.len / 2].last_job;
	u32 ring = job == NONE ? NONE : job_ring(model, &model->jobs.at[job]);

	return ring == NONE ? NAME_UNKNOWN : model->rings.at[ring].dev;
}

static void add_stream(struct stream_finder *finder, enum basis basis, u32 client, u32 crtc,
		       const struct frames *found)
{
	const struct model *model = finder->model;
	struct stream stream = { basis, client, crtc };

	if (found->list.len > MIN_FRAMES)
		link_frames(&stream, model, found);
	if (stream.frames.len < MIN_FRAMES) {
		vec_free(&stream.frames);
		return;
	}
	stream.dev = crtc == NONE ? frames_dev(model, found) : model->crtcs.at[crtc].dev;
	add_unbegun_frame(&stream, model);
	stream_mark_late(&stream);
	vec_push(&finder->streams->list, stream);
	map_set(&finder->has_stream, client, 0, 0);
}

static struct frame flip_frame(const struct model *model, const struct flip *flip)
{
	bool shown = time_known(flip->shown);
	struct frame frame = frame_between(0, shown ? flip->shown : model->end, flip->task);
	const struct crtc *crtc = &model->crtcs.at[flip->crtc];

	frame.flip = flip - model->flips.at;
	frame.last_job = flip_last_wait(model, flip).job;
	if (!shown)
		frame.end_state = crtc->pending == frame.flip ? FRAME_OPEN : FRAME_MAYBE_LOST;
	if (frame.end_state == FRAME_MAYBE_LOST)
		frame.end = flip->queued;
	return frame;
}

static void add_screens(struct stream_finder *finder)
{
	const struct model *model = finder->model;
	struct collections screens = {};

	vec_for_each(flip, &model->flips) {
		struct frames *frames;

		if (flip->flags & FLIP_NO_FRAME ||
		    !filter_task(&finder->filter, model, flip->task) ||
		    !filter_crtc(&finder->filter, model, flip->crtc))
			continue;
		frames = &collection_get(&screens, flip_client(model, flip), flip->crtc)->frames;
		/* Two completion events at one vblank cannot both be flips. */
		if (!time_known(flip->queued) && flip->seq && frames->list.len &&
		    model->flips.at[frames->list.at[frames->list.len - 1].flip].seq == flip->seq)
			continue;
		vec_push(&frames->list, flip_frame(model, flip));
	}
	vec_for_each(screen, &screens.list)
		add_stream(finder, BASIS_FLIP, screen->a, screen->b, &screen->frames);
	collections_free(&screens);
}

static int compare_ends(const void *a, const void *b)
{
	const struct frame *x = a, *y = b;

	return compare(x->end, y->end) ?: compare(x->marker, y->marker);
}

static int compare_sizes(const void *a, const void *b)
{
	const struct collection *x = a, *y = b;

	return compare(y->frames.list.len, x->frames.list.len) ?: compare(x->a, y->a) ?:
	       compare(x->b, y->b);
}

/* Of a process's slices, those with the commonest name are its frames. */
static void add_marked(struct stream_finder *finder)
{
	const struct model *model = finder->model;
	struct names *names = names_new();
	struct collections series = {};
	struct frames marked = {};

	frames_find_marked(&marked, model, &finder->filter, NULL);
	vec_for_each(frame, &marked.list)
		vec_push(&collection_get(&series, frame_client(model, frame),
					 frame_series_name(names, model, frame))->frames.list,
			 *frame);
	vec_sort(&series.list, compare_sizes);
	vec_for_each(one, &series.list) {
		if (map_get(&finder->has_stream, one->a, 0) != NONE)
			continue;
		vec_sort(&one->frames.list, compare_ends);
		add_stream(finder, BASIS_MARKER, one->a, NONE, &one->frames);
	}
	collections_free(&series);
	vec_free(&marked.list);
	names_free(names);
}

static void add_submitters(struct stream_finder *finder)
{
	const struct model *model = finder->model;
	struct collections clients = {};

	vec_for_each(job, &model->jobs)
		if (time_known(job->queued) && job->task != NONE &&
		    !(job->flags & (JOB_KERNEL | JOB_NEVER_RAN)) &&
		    filter_job(&finder->filter, model, job))
			vec_push(&collection_get(&clients, job_client(model, job), 0)->jobs,
				 job - model->jobs.at);
	vec_for_each(client, &clients.list) {
		if (map_get(&finder->has_stream, client->a, 0) != NONE)
			continue;
		bursts_find(&client->frames, model, &client->jobs);
		add_stream(finder, BASIS_SUBMIT, client->a, NONE, &client->frames);
		vec_free(&client->frames.list);
	}
	collections_free(&clients);
}

bool stream_frame_counts(const struct streams *streams, const struct frame *frame)
{
	return frame->kind != FRAME_PAUSE &&
	       (frame->end_state == FRAME_ENDED || frame->kind == FRAME_STUTTER) &&
	       filter_span(&streams->filter, streams->model, frame->from, frame->end);
}

static void measure_stream(const struct streams *streams, struct stream *stream)
{
	s64 *times = xcalloc(stream->frames.len, sizeof(*times));
	u32 count = 0, slowest, above = 0;
	s64 least, total = 0;

	vec_for_each(frame, &stream->frames)
		if (stream_frame_counts(streams, frame))
			times[count++] = frame_ns(frame);
	stream->time = percentiles_of(times, count);

	slowest = max(count / 100, 1U);
	least = percentile_of(times, count, 100.0 * (count + 1 - slowest) / max(count, 1U));
	for (u32 i = 0; i < count; i++) {
		above += times[i] > least;
		total += times[i] > least ? times[i] : 0;
	}
	stream->slowest_ns = count ? (total + (slowest - above) * least) / slowest : TIME_UNKNOWN;
	free(times);
}

static int stream_order(const void *a, const void *b)
{
	const struct stream *x = a, *y = b;

	return compare(x->background, y->background) ?: compare(x->crtc, y->crtc) ?:
	       compare(y->frames.len, x->frames.len) ?: compare(x->client, y->client);
}

static void drop_streams_out_of_range(struct streams *streams)
{
	u32 kept = 0;

	vec_for_each(stream, &streams->list) {
		if (filter_span(&streams->filter, streams->model, stream->frames.at->from,
				stream->frames.at[stream->frames.len - 1].end))
			streams->list.at[kept++] = *stream;
		else
			vec_free(&stream->frames);
	}
	streams->list.len = kept;
}

void streams_find(struct streams *streams, const struct model *model, const struct filter *filter)
{
	struct stream_finder finder = { streams, model, *filter };

	*streams = (struct streams){ model, *filter };
	/* A frame in the range still needs its neighbours outside it. */
	finder.filter.from = 0;
	finder.filter.to = TIME_MAX;
	add_screens(&finder);
	add_marked(&finder);
	add_submitters(&finder);
	map_free(&finder.has_stream);

	drop_streams_out_of_range(streams);
	vec_sort(&streams->list, stream_order);
	stutters_find(streams);
	vec_for_each(stream, &streams->list)
		measure_stream(streams, stream);
}

void streams_free(struct streams *streams)
{
	vec_for_each(stream, &streams->list)
		vec_free(&stream->frames);
	vec_free(&streams->list);
	vec_free(&streams->stutters);
	vec_free(&streams->pauses);
	vec_free(&streams->causes);
	paths_free(streams->paths);
	streams->paths = NULL;
}

const char *basis_name(enum basis basis)
{
	static const char *const names[BASES] = {
		[BASIS_FLIP] = "flip", [BASIS_MARKER] = "marker", [BASIS_SUBMIT] = "submit",
	};

	return names[basis];
}
