// SPDX-License-Identifier: GPL-2.0
/* Tells stutters from pauses, and groups the stutters by stall and by cause. */
#include "analysis/frames/internal.h"
#include "analysis/why/walk.h"
#include "model/focus.h"

/* A program has started up once it has drawn this many frames in a row on time, */
#define STEADY_FRAMES		6
/* if it does so within this many. Otherwise only its very first frames are excused. */
#define MAX_START_UP		20
#define MIN_START_UP		3
/* With no sign of its cause, a longer gap is more likely a program with nothing to draw. */
#define MAX_UNEXPLAINED_NS	NSEC_PER_SEC
/* One stall is looked for in this many other stutters. */
#define MAX_OVERLAPS		64
/* Whether a frame is late depends on this many before it and after it. */
#define NORM_REACH		64U

/* What is needed to judge the late frames of one stream. */
struct judge {
	struct streams *streams;
	struct stream *stream;
	struct comparison comparison;
	u32 start_up;		/* how many frames that took */
	bool mostly_drawing;	/* late frames take under half of the stream's time */
};

static u32 count_start_up(const struct model *model, const struct stream *stream)
{
	const struct frame *first = stream->frames.at;
	s64 seen_from = max(max(model->start, model->info->complete_from), model->pruned_until);
	s64 began = stream->client == NONE ? 0 : model->tasks.at[stream->client].began;
	u32 steady = 0;

	/* It was drawing already when the trace began, or what is left of a live one. */
	if ((began <= seen_from || began > first->from) &&
	    first->from - seen_from <= 4 * first->typical)
		return 0;
	for (u32 i = 0; i < min(stream->frames.len, (u32)MAX_START_UP); i++) {
		steady = first[i].kind == FRAME_ORDINARY ? steady + 1 : 0;
		if (steady == STEADY_FRAMES)
			return i + 1 - steady;
	}
	return MIN_START_UP;
}

static bool is_mostly_drawing(const struct stream *stream)
{
	s64 balance = 0;

	vec_for_each(frame, &stream->frames)
		if (frame->end_state == FRAME_ENDED)
			balance += frame->kind ? 2 * frame->typical - frame_ns(frame) :
						 frame_ns(frame);
	return balance > 0;
}

static s64 growth_ns(const struct growth *growth)
{
	return growth->ns - growth->typical_ns;
}

/*
 * Sets the culprit, and returns whether the program was idle.
 *
 * A frame that misses its vblank, or a compositor's deadline, sleeps until the next one. So the
 * sleeps by which a program paces itself can grow by up to a frame, in each late frame, without
 * being the cause.
 */
static bool find_culprit(struct stutter *stutter, const struct comparison *comparison)
{
	const struct growth *work = NULL, *idle = NULL;
	s64 idle_growth = 0, busy = 0, typical = stutter->typical_ns * stutter->count;
	bool paced = false;

	vec_for_each(growth, &comparison->growths) {
		if (!segment_is_idle(&growth->segment)) {
			work = work ?: growth;
			busy += growth->ns;
			continue;
		}
		idle = idle ?: growth;
		idle_growth += growth_ns(growth);
		paced |= growth->typical_ns || growth->segment.detail == DETAIL_VBLANK;
	}

	if (work && (!idle || growth_ns(work) >= idle_growth - (paced ? typical : 0))) {
		/* Work that barely grew is the cause only if it no longer fitted in a frame. */
		if (!idle || growth_ns(work) >= typical / 8 || busy >= typical) {
			stutter->culprit = *work;
			stutter->missed_deadline = idle && idle_growth > growth_ns(work);
			return false;
		}
	}
	stutter->culprit = *idle;
	return true;
}

/* Among uneven frames, those that were lost might have made a slow one ordinary. */
static bool norm_is_doubtful(const struct judge *judge, const struct stutter *stutter)
{
	const struct stream *stream = judge->stream;
	const struct frame *frames = stream->frames.at;
	u32 first = stutter->first - min(stutter->first, NORM_REACH);
	u32 end = min(stutter->first + stutter->count + NORM_REACH, stream->frames.len);
	const struct focus *focus = judge->streams->model->focus;
	s64 last = focus && focus->closed_at ? focus->closed_at : TIME_MAX;
	bool uneven = false;

	for (u32 i = first; i < end; i++)
		uneven |= frames[i].kind == FRAME_ORDINARY && frames[i].end_state == FRAME_ENDED &&
			  frame_ns(&frames[i]) / 2 > stutter->typical_ns;
	return uneven && model_has_gap(judge->streams->model, stream_gap_kind(stream),
				       first ? frames[first].from : 0,
				       end < stream->frames.len ? frames[end].from : last);
}

/* Whether lost events may hide what took most of the extra time, which could be a chosen sleep. */
static bool cause_may_be_lost(const struct model *model, const struct stutter *stutter)
{
	const struct growth *culprit = &stutter->culprit;
	bool unknown = culprit->segment.cause == CAUSE_UNKNOWN;

	/* A task's state is unknown from a loss until its next switch. */
	if (unknown && culprit->segment.detail == DETAIL_NO_SWITCHES &&
	    model_has_gap(model, GAP_CPU, 0, stutter->to))
		return true;
	for (enum gap_kind kind = 0; kind < GAP_LOCKS; kind++)
		if (model_has_gap(model, kind, stutter->from, stutter->to))
			return unknown || growth_ns(culprit) <= stutter->lost_ns / 2;
	return false;
}

/* Returns false if the frames are not worth listing, even as a pause. */
static bool judge_stutter(struct judge *judge, struct stutter *stutter)
{
	const struct model *model = judge->streams->model;
	struct segment *culprit = &stutter->culprit.segment;
	const struct frame *last = &judge->stream->frames.at[stutter->first + stutter->count - 1];
	bool pending = last->last_job != NONE || last->flip != NONE || last->marker != NONE;
	bool idle, unexplained, lost;

	stutter_compare(&judge->comparison, judge->streams, stutter);
	idle = find_culprit(stutter, &judge->comparison);
	/* Without wake-ups, a wait for another thread looks like a chosen sleep. */
	unexplained = idle ? !(model->types & BIT(EVENT_WAKE)) && culprit->detail == DETAIL_NONE :
			     culprit->cause == CAUSE_UNKNOWN && culprit->detail != DETAIL_COMMIT;
	lost = cause_may_be_lost(model, stutter);
	if (idle && !unexplained)
		stutter->pause = PAUSE_IDLE;
	else if (stutter->first < judge->start_up && culprit->cause != CAUSE_TIMEOUT)
		stutter->pause = PAUSE_START_UP;
	else if (lost || norm_is_doubtful(judge, stutter))
		stutter->pause = PAUSE_UNKNOWN;
	else if (unexplained &&
		 (!judge->mostly_drawing || stutter->lost_ns > MAX_UNEXPLAINED_NS ||
		  (stutter->open && !pending)))
		stutter->pause = PAUSE_UNKNOWN;

	/* A wait for a lock, without its event, looks like any other sleep or like running. */
	if (!idle && (lost || ((culprit->cause == CAUSE_SLEEP || culprit->cause == CAUSE_RUNNING) &&
			       model->types & EVENTS_LOCKS &&
			       model_has_gap(model, GAP_LOCKS, stutter->from, stutter->to))))
		*culprit = segment_of(CAUSE_UNKNOWN, DETAIL_LOST);

	/* A video whose rate does not divide the screen's holds some frames for one more vblank. */
	if (idle && judge->stream->frames.at[stutter->first].often_late &&
	    stutter->frame_ns < stutter->typical_ns / 2 * 5)
		return false;
	/* Every program that has stopped drawing is in a pause when the trace ends. */
	return !stutter->pause || !stutter->open || stutter->count > 1;
}

/* Returns the run of late frames that begins with the frame @first. */
static struct stutter stutter_at(const struct stream *stream, u32 first)
{
	const struct frame *frame = &stream->frames.at[first];
	struct stutter stutter = {
		.from = frame->from, .typical_ns = frame->typical, .first = first, .same_as = NONE,
	};

	for (; frame < stream->frames.at + stream->frames.len && frame->kind; frame++) {
		stutter.to = frame->end;
		stutter.frame_ns = max(stutter.frame_ns, frame_ns(frame));
		stutter.lost_ns += time_between(stutter.typical_ns, frame_ns(frame));
		stutter.open = frame->end_state == FRAME_OPEN;
		stutter.count++;
	}
	return stutter;
}

static void judge_stream(struct streams *streams, struct stream *stream)
{
	struct judge judge = {
		streams, stream,
		.start_up = count_start_up(streams->model, stream),
		.mostly_drawing = is_mostly_drawing(stream),
	};

	for (u32 i = 0; i < stream->frames.len; i++) {
		struct stutter stutter = stutter_at(stream, i);
		enum frame_kind kind = FRAME_ORDINARY;

		if (!stutter.count)
			continue;
		stutter.stream = stream - streams->list.at;
		i += stutter.count;
		if (!filter_span(&streams->filter, streams->model, stutter.from, stutter.to))
			continue;
		if (judge_stutter(&judge, &stutter))
			kind = stutter.pause ? FRAME_PAUSE : FRAME_STUTTER;
		for (u32 frame = stutter.first; frame < i; frame++)
			stream->frames.at[frame].kind = kind;

		stream->stutters += kind == FRAME_STUTTER;
		stream->pauses += kind == FRAME_PAUSE;
		if (kind == FRAME_STUTTER)
			vec_push(&streams->stutters, stutter);
		else if (kind == FRAME_PAUSE)
			vec_push(&streams->pauses, stutter);
	}
	vec_free(&judge.comparison.growths);
}

/* Identifies a culprit, whichever stream it held up. */
struct culprit_key {
	u64 kind, owner;
};

static struct culprit_key culprit_key(const struct model *model, const struct stutter *stutter)
{
	const struct segment *segment = &stutter->culprit.segment;
	struct culprit_key key = { segment->cause, segment->task };

	if (segment->cause == CAUSE_SLEEP)
		key.kind |= (u64)segment->detail << 8;
	if (segment->cause == CAUSE_CPU ||
	    (segment->cause == CAUSE_DEVICE && segment->rival != NONE))
		key.owner = segment->rival;
	if (segment->cause == CAUSE_LOCK) {
		const struct lock_wait *wait = &model->locks.waits.at[segment->lock_wait];

		key.owner = (u64)wait->caller.function << 32 | segment->rival;
	}
	return key;
}

/* A stall is told as the stutter of the program nearest to it: a client before its compositor. */
static int stall_rank(const struct streams *streams, const struct stutter *stutter)
{
	const struct stream *stream = &streams->list.at[stutter->stream];
	u32 job = stream->frames.at[stutter->first].last_job;

	if (stutter->culprit.segment.cause == CAUSE_UNKNOWN)
		return 0;
	if (stream->basis == BASIS_FLIP)
		return 1;
	return job != NONE && job_source(streams->model, &streams->model->jobs.at[job],
					 stutter->from) != NONE ? 2 : 3;
}

static bool same_stall(const struct streams *streams, const struct stutter *a,
		       const struct stutter *b)
{
	struct culprit_key x = culprit_key(streams->model, a), y = culprit_key(streams->model, b);

	return a->stream != b->stream && a->from < b->to && b->from < a->to &&
	       ((x.kind == y.kind && x.owner == y.owner) || x.kind == CAUSE_UNKNOWN ||
		y.kind == CAUSE_UNKNOWN);
}

static int compare_starts(const void *a, const void *b)
{
	const struct stutter *x = *(struct stutter *const *)a, *y = *(struct stutter *const *)b;

	return compare(x->from, y->from) ?: compare(x, y);
}

static void link_stalls(struct streams *streams)
{
	struct stutter *all = streams->stutters.at;
	u32 count = streams->stutters.len;

	vec_for_each(stutter, &streams->stutters)
		vec_push(&streams->by_time, stutter);
	vec_sort(&streams->by_time, compare_starts);
	for (u32 i = 0; i < count; i++) {
		for (u32 j = i + 1; j < min(count, i + MAX_OVERLAPS); j++) {
			struct stutter *a = streams->by_time.at[i], *b = streams->by_time.at[j];

			if (!same_stall(streams, a, b))
				continue;
			if ((compare(stall_rank(streams, a), stall_rank(streams, b)) ?:
			     compare(b, a)) > 0)
				b->same_as = a - all;
			else
				a->same_as = b - all;
		}
	}
	/* Each link leads to a higher rank or a lower index, so there is no cycle. */
	vec_for_each(stutter, &streams->stutters)
		while (stutter->same_as != NONE && all[stutter->same_as].same_as != NONE)
			stutter->same_as = all[stutter->same_as].same_as;
}

static void group_causes(struct streams *streams)
{
	struct map map = {};

	for (u32 i = 0; i < streams->stutters.len; i++) {
		const struct stutter *stutter = &streams->stutters.at[i];
		struct culprit_key key = culprit_key(streams->model, stutter);
		struct stutter_cause *cause;

		if (stutter->same_as != NONE)
			continue;
		cause = map_element(&map, key.kind, key.owner, &streams->causes,
				    (struct stutter_cause){ i });
		cause->count++;
		cause->lost_ns = time_add(cause->lost_ns, stutter->lost_ns);
	}
	vec_sort_by(&streams->causes, DOWN(lost_ns), UP(worst));
	map_free(&map);
}

void stutters_find(struct streams *streams)
{
	vec_for_each(stream, &streams->list)
		judge_stream(streams, stream);
	vec_sort_by(&streams->stutters, DOWN(lost_ns), UP(from), UP(stream));
	vec_sort_by(&streams->pauses, DOWN(lost_ns), UP(from), UP(stream));
	link_stalls(streams);
	group_causes(streams);
}

struct growth frame_culprit(struct streams *streams, const struct stream *stream,
			    const struct frame *frame)
{
	struct stutter stutter = {
		.from = frame->from, .to = frame->end, .typical_ns = frame->typical,
		.stream = stream - streams->list.at, .first = frame - stream->frames.at, .count = 1,
	};
	struct comparison comparison = {};

	stutter_compare(&comparison, streams, &stutter);
	find_culprit(&stutter, &comparison);
	vec_free(&comparison.growths);
	return stutter.culprit;
}

const char *const pause_reason_names[] = {
	[PAUSE_IDLE] = "idle", [PAUSE_START_UP] = "start_up", [PAUSE_UNKNOWN] = "unknown",
};
