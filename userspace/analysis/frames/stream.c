// SPDX-License-Identifier: GPL-2.0
/* Finds each screen and each program that draws, and makes a stream from its best evidence. */
#include "analysis/frames/internal.h"

/* With fewer frames it is no stream. */
#define MIN_FRAMES	4
/* A program that exits may take this long to, after its last frame. */
#define EXIT_NS		(2 * NSEC_PER_SEC)

struct stream_finder {
	struct streams *streams;
	const struct model *model;
	struct filter filter;	/* only the user's device and ring */
	struct map wanted;	/* the processes that have a thread which matches the filter */
	struct map has_stream;	/* by process */
};

static struct collection *collection_get(struct collections *all, u32 client, u32 key)
{
	return map_element(&all->map, client, key, &all->list, (struct collection){ client, key });
}

void collections_free(struct collections *all)
{
	vec_for_each(collection, &all->list) {
		vec_free(&collection->frames.list);
		vec_free(&collection->jobs);
	}
	vec_free(&all->list);
	map_free(&all->map);
}

/* A program that froze before it submitted anything has a last frame with no event at all. */
static void add_unbegun_frame(struct stream *stream, const struct model *model)
{
	const struct frame *last = &stream->frames.at[stream->frames.len - 1];
	s64 exit = min(exit_time(model, last->task), exit_time(model, stream->client));
	s64 until = min(model_gapless_until(model, GAP_JOBS, last->end),
			model_gapless_until(model, GAP_FRAMES, last->end));
	struct frame frame = frame_between(last->end, min(min(until, exit), model->end),
					   last->task);

	if (last->end_state != FRAME_ENDED || last->task == NONE || frame.to <= frame.from ||
	    exit - last->end < EXIT_NS)
		return;
	frame.end_state = FRAME_OPEN;
	vec_push(&stream->frames, frame);
}

/* Makes each of @found, of which only the end matters, begin where the one before it ended. */
static void link_frames(struct stream *stream, const struct model *model,
			const struct frames *found)
{
	s64 from = found->list.at->end;

	vec_reserve(&stream->frames, found->list.len);
	for (u32 i = 1; i < found->list.len && found->list.at[i - 1].end_state != FRAME_OPEN; i++) {
		struct frame frame = found->list.at[i];

		frame.from = from;
		frame.end = max(frame.end, from);
		frame.to = frame.end;
		frame.unclosed = false;
		if (found->list.at[i - 1].end_state != FRAME_ENDED ||
		    model_has_gap(model, stream_gap_kind(stream), from, frame.end))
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

/* Frees the frames of @found. */
static void add_stream(struct stream_finder *finder, enum basis basis, struct collection *found)
{
	const struct model *model = finder->model;
	struct stream stream = { basis, found->client, basis == BASIS_FLIP ? found->key : NONE };

	if (found->frames.list.len > MIN_FRAMES &&
	    map_get(&finder->wanted, found->client, 0) != NONE)
		link_frames(&stream, model, &found->frames);
	if (stream.frames.len >= MIN_FRAMES) {
		stream.dev = basis == BASIS_FLIP ? model->crtcs.at[stream.crtc].dev :
						   frames_dev(model, &found->frames);
		map_set(&finder->has_stream, found->client, 0,
			basis == BASIS_MARKER ? found->key : NAME_UNKNOWN);
		add_unbegun_frame(&stream, model);
	}
	vec_free(&found->frames.list);
	/* A frame in the range still needs its neighbours outside it. */
	if (stream.frames.len < MIN_FRAMES ||
	    !filter_span(&finder->streams->filter, model, stream.frames.at->from,
			 stream.frames.at[stream.frames.len - 1].end)) {
		vec_free(&stream.frames);
		return;
	}
	stream_mark_late(&stream, model);
	vec_push(&finder->streams->list, stream);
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

		if (flip->flags & FLIP_NO_FRAME || !filter_crtc(&finder->filter, model, flip->crtc))
			continue;
		frames = &collection_get(&screens, task_process(model, flip->task),
					 flip->crtc)->frames;
		/* Two completion events at one vblank cannot both be flips. */
		if (!time_known(flip->queued) && flip->seq && frames->list.len &&
		    model->flips.at[frames->list.at[frames->list.len - 1].flip].seq == flip->seq)
			continue;
		vec_push(&frames->list, flip_frame(model, flip));
	}
	vec_for_each(screen, &screens.list)
		add_stream(finder, BASIS_FLIP, screen);
	collections_free(&screens);
}

void series_find(struct collections *series, struct names *names, const struct model *model,
		 const struct filter *filter)
{
	struct frames marked = {};

	frames_find_marked(&marked, model, filter, NULL);
	vec_for_each(frame, &marked.list)
		vec_push(&collection_get(series, task_process(model, frame->task),
					 frame_series_name(names, model, frame))->frames.list,
			 *frame);
	vec_sort_by(&series->list, DOWN(frames.list.len), UP(client), UP(key));
	vec_for_each(one, &series->list)
		vec_sort_by(&one->frames.list, UP(end), UP(marker));
	vec_free(&marked.list);
}

static void find_submitters(struct stream_finder *finder, struct collections *clients)
{
	const struct model *model = finder->model;
	struct map by_context = {};

	vec_for_each(job, &model->jobs) {
		u32 client = job_client(model, job), first;

		if (!time_known(job->queued) || client == NONE ||
		    job->flags & (JOB_KERNEL | JOB_NEVER_RAN) ||
		    !filter_job(&finder->filter, model, job))
			continue;
		/* Where the trace has no tgids, threads that share a queue are one program. */
		if (model->tasks.at[client].tgid == PID_UNKNOWN &&
		    model->contexts.at[job->context].client_id) {
			first = map_get(&by_context, job->context, 0);
			client = first == NONE ? client : first;
			map_set(&by_context, job->context, 0, client);
		}
		vec_push(&collection_get(clients, client, 0)->jobs, job - model->jobs.at);
	}
	map_free(&by_context);
	vec_for_each(client, &clients->list)
		if (map_get(&finder->has_stream, client->client, 0) == NONE)
			bursts_find(&client->frames, model, client->jobs, PART_OF_FRAME_NS);
}

/* As "Paint (DP-1)" and "Paint (eDP-1)" do. A series has a digit only in an output's name. */
static bool differ_by_output(const char *a, const char *b)
{
	return strpbrk(a, "0123456789") && !strncmp(a, b, strcspn(a, "(") + 1);
}

/* Of a process's slices, those with the commonest name are its frames. Failing that, its bursts. */
static void add_programs(struct stream_finder *finder)
{
	struct collections series = {}, clients = {};
	struct names *names = names_new();

	series_find(&series, names, finder->model, &finder->filter);
	find_submitters(finder, &clients);
	vec_for_each(one, &series.list) {
		u32 bursts = collection_get(&clients, one->client, 0)->frames.list.len;
		u32 chosen = map_get(&finder->has_stream, one->client, 0);
		const char *name = names_get(names, one->key) ?: "";
		/* Slices around the odd upload are no frames, unless they say so. */
		bool are_frames = one->frames.list.len >= bursts / MAX_BURSTS_A_FRAME ||
				  strcasestr(name, "frame");

		if (chosen == NONE ? are_frames :
		    differ_by_output(name, names_get(names, chosen) ?: ""))
			add_stream(finder, BASIS_MARKER, one);
	}
	vec_for_each(client, &clients.list)
		if (map_get(&finder->has_stream, client->client, 0) == NONE)
			add_stream(finder, BASIS_SUBMIT, client);
	collections_free(&series);
	collections_free(&clients);
	names_free(names);
}

bool stream_frame_counts(const struct streams *streams, const struct frame *frame)
{
	return frame->kind != FRAME_PAUSE &&
	       (frame->end_state == FRAME_ENDED || frame->kind == FRAME_STUTTER) &&
	       filter_span(&streams->filter, streams->model, frame->from, frame->end);
}

static void measure_stream(const struct streams *streams, struct stream *stream)
{
	s64 *times = xcalloc(stream->frames.len, sizeof(*times)), least, excess = 0;
	u32 count = 0, slowest;

	vec_for_each(frame, &stream->frames)
		if (stream_frame_counts(streams, frame))
			times[count++] = frame_ns(frame);
	stream->time = percentiles_of(times, count);

	slowest = max(count / 100, 1U);
	least = percentile_of(times, count, 100.0 * (count + 1 - slowest) / max(count, 1U));
	for (u32 i = 0; i < count; i++)
		excess += time_between(least, times[i]);
	stream->slowest_ns = least + excess / slowest;
	free(times);
}

void streams_find(struct streams *streams, const struct model *model, const struct filter *filter)
{
	struct stream_finder finder = { streams, model, FILTER_ALL };

	*streams = (struct streams){ model, *filter };
	finder.filter.dev = filter->dev;
	finder.filter.ring = filter->ring;
	/* A frame needs the jobs of all threads, so a thread stands for its process. */
	for (u32 i = 0; i < model->tasks.len; i++)
		if (filter_task(filter, model, i))
			map_set(&finder.wanted, model->tasks.at[i].process, 0, 0);
	if (filter_task(filter, model, NONE))
		map_set(&finder.wanted, NONE, 0, 0);
	add_screens(&finder);
	add_programs(&finder);
	map_free(&finder.wanted);
	map_free(&finder.has_stream);

	vec_sort_by(&streams->list, UP(background), UP(crtc), DOWN(frames.len), UP(client));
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
	vec_free(&streams->by_time);
	vec_free(&streams->pauses);
	vec_free(&streams->causes);
	paths_free(streams->paths);
	streams->paths = NULL;
}

const char *const basis_names[BASES] = {
	[BASIS_FLIP] = "flip", [BASIS_MARKER] = "marker", [BASIS_SUBMIT] = "submit",
};
