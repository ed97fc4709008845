// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the frames of a program that neither flips nor marks them. It submits a frame's jobs close
 * together, so a pause in its submissions ends a frame. Three things complicate that: the process
 * may also submit work that belongs to no frame, it may submit in several bursts a frame, and after
 * a stall it catches up without a pause.
 */
#include "analysis/frames/internal.h"
#include "model/focus.h"

/* A job counts for at most this much, so that long background jobs do not outweigh drawing. */
#define MAX_JOB_WEIGHT_NS	(10 * NSEC_PER_MSEC)
/* A burst that lasts this long is a stretch at a much higher frame rate, such as a menu. */
#define STRETCH_NS		(500 * NSEC_PER_MSEC)
/* How many gaps or bursts are examined to learn a program's habits. */
#define SAMPLE			1024
/* The last burst of a pattern exceeds the others by this factor. */
#define PEAK			1.2

struct context_use {
	s64 first, last;	/* when its jobs were queued */
	s64 gpu_ns;
	u32 jobs;
	double load;		/* its share of the GPU's time; 0 if it is too slow to draw */
	u32 in_step;		/* jobs queued close to one of a drawing context */
	bool draws;
};

struct burst {
	u32 first, count;	/* in the list of jobs */
	s64 gap;		/* from its last submission to the next burst */
	s64 gpu_ns;
	bool goes_on;		/* the next burst is part of the same frame */
};

/* What most passes need of a job. One client's jobs are too far apart for the cache. */
struct submit {
	s64 queued, weight;
	u32 use;
};

struct burst_finder {
	const struct model *model;
	struct job_list jobs;
	struct submit *submits;	/* one for each of @jobs */
	struct map context_map;
	VEC(struct context_use) contexts;
	s64 min_gap;		/* a longer one separates two bursts */
	VEC(struct burst) bursts;
};

static const struct job *job_at(const struct burst_finder *finder, u32 position)
{
	return job_of_list(finder->model, &finder->jobs, position);
}

static struct context_use *use_at(const struct burst_finder *finder, u32 position)
{
	return &finder->contexts.at[finder->submits[position].use];
}

static s64 job_weight(const struct job *job)
{
	s64 ns = time_between(time_known(job->start) ? job->start : job->run, job->done);

	return min(max(ns, NSEC_PER_USEC), MAX_JOB_WEIGHT_NS);
}

static s64 job_interval(const struct context_use *use)
{
	return (use->last - use->first) / use->jobs;
}

static void measure_contexts(struct burst_finder *finder)
{
	for (u32 i = 0; i < finder->jobs.len; i++) {
		const struct job *job = job_at(finder, i);
		struct context_use *use = map_element(&finder->context_map, job->context, 0,
						      &finder->contexts,
						      (struct context_use){ job->queued });

		finder->submits[i] = (struct submit){ job->queued, job_weight(job),
						      use - finder->contexts.at };
		use->last = job->queued;
		use->gpu_ns += finder->submits[i].weight;
		use->jobs++;
	}
	vec_for_each(use, &finder->contexts) {
		/* A few long jobs a second are more often background work than frames. */
		if (job_interval(use) > LONG_FRAME_NS)
			use->gpu_ns /= 4;
		if (use->last - use->first >= SLOWEST_FRAME_NS &&
		    job_interval(use) <= SLOWEST_FRAME_NS)
			use->load = (double)use->gpu_ns / (double)(use->last - use->first);
	}
}

/* The context with the most GPU time draws. So do those like it, and those before or after it. */
static void choose_contexts(struct burst_finder *finder)
{
	const struct context_use *top = finder->contexts.at;

	vec_for_each(use, &finder->contexts)
		if ((compare(use->load > 0, top->load > 0) ?:
		     compare(use->gpu_ns, top->gpu_ns)) > 0)
			top = use;
	vec_for_each(use, &finder->contexts)
		use->draws = !top->load || use->last < top->first || use->first > top->last ||
			     (use->load >= top->load / 2 &&
			      job_interval(use) / 2 <= job_interval(top));
}

/*
 * Most time passes between frames, so the limit is a fraction of the gap that a random moment falls
 * in. A limit with many gaps close to it would cut some frames and not others.
 */
static void choose_min_gap(struct burst_finder *finder, s64 most)
{
	static const int fractions[] = { 3, 2, 5, 8 };
	s64 previous = TIME_UNKNOWN, total = 0, sum = 0, moments[SAMPLE], usual;
	u32 fewest = UINT32_MAX, count = 0;
	VEC(s64) gaps = {};

	for (u32 i = 0; i < finder->jobs.len; i++) {
		s64 time = finder->submits[i].queued;

		if (!use_at(finder, i)->draws)
			continue;
		/* A long pause must not outweigh the frames. */
		if (time_known(previous)) {
			vec_push(&gaps, min(time_between(previous, time), LONG_FRAME_NS));
			total += gaps.at[gaps.len - 1];
		}
		previous = time;
	}
	vec_for_each(gap, &gaps)
		for (sum += *gap; count < SAMPLE && total / SAMPLE * count <= sum;)
			moments[count++] = *gap;
	usual = count ? percentile_of(moments, count, 50) : LONG_FRAME_NS;

	for (u32 i = 0; i < ARRAY_SIZE(fractions) && fewest > gaps.len / 50; i++) {
		s64 limit = min(usual / fractions[i], most);
		u32 close = 0;

		vec_for_each(gap, &gaps)
			close += llabs(*gap - limit) < limit / 4;
		if (close < fewest) {
			fewest = close;
			finder->min_gap = limit;
		}
	}
	vec_free(&gaps);
}

/* Keeps the jobs of the drawing contexts, and of those that submit with them in most frames. */
static void drop_unrelated_jobs(struct burst_finder *finder)
{
	u32 count = finder->jobs.len, next = 0, bursts = 0, kept = 0;
	s64 previous = -TIME_MAX;

	for (u32 i = 0; i < count; i++) {
		struct context_use *use = use_at(finder, i);
		s64 time = finder->submits[i].queued, following;

		if (use->draws) {
			bursts += time - previous > finder->min_gap;
			previous = time;
			continue;
		}
		for (next = max(next, i); next < count && !use_at(finder, next)->draws;)
			next++;
		following = next < count ? finder->submits[next].queued : TIME_MAX;
		use->in_step += min(time - previous, following - time) <= finder->min_gap;
	}
	for (u32 i = 0; i < count; i++) {
		const struct context_use *use = use_at(finder, i);

		if (use->draws || (use->in_step >= bursts / 2 && use->in_step >= use->jobs * 0.9)) {
			finder->submits[kept] = finder->submits[i];
			finder->jobs.at[kept++] = finder->jobs.at[i];
		}
	}
	finder->jobs.len = kept;
}

static void cut_at_gaps(struct burst_finder *finder)
{
	struct burst burst = {};

	for (u32 i = 0; i < finder->jobs.len; i++) {
		bool last = i + 1 == finder->jobs.len;

		burst.count++;
		burst.gpu_ns += finder->submits[i].weight;
		burst.gap = last ? 0 : finder->submits[i + 1].queued - finder->submits[i].queued;
		if (last || burst.gap > finder->min_gap) {
			vec_push(&finder->bursts, burst);
			burst = (struct burst){ i + 1 };
		}
	}
}

/* A way to recognise the last of the @period bursts that make a frame. */
struct pattern {
	u32 period;
	bool by_gap;		/* it has the longest gap after it; else the most GPU time */
};

/* True if the burst at @index exceeds, by @factor, all within half a period of it. */
static bool is_peak(const struct burst_finder *finder, struct pattern pattern, u32 index,
		    double factor)
{
	const struct burst *own = &finder->bursts.at[index];
	u32 end = min(index + pattern.period / 2 + 1, finder->bursts.len);

	for (u32 i = index - min(index, pattern.period / 2); i < end; i++) {
		const struct burst *other = &finder->bursts.at[i];

		if (i != index && (pattern.by_gap ? own->gap < factor * (double)other->gap :
				   own->gpu_ns < factor * (double)other->gpu_ns))
			return false;
	}
	return true;
}

static u32 sample_start(const struct burst_finder *finder)
{
	return (finder->bursts.len - min(finder->bursts.len, (u32)SAMPLE)) / 2;
}

/* True if clear peaks come exactly one period apart, in nearly all of the sample. */
static bool pattern_holds(const struct burst_finder *finder, struct pattern pattern)
{
	u32 first = sample_start(finder), count = min(finder->bursts.len, (u32)SAMPLE);
	u32 previous = NONE, covered = 0;

	for (u32 i = first; i < first + count; i++) {
		if (!is_peak(finder, pattern, i, PEAK))
			continue;
		if (previous != NONE && i - previous == pattern.period)
			covered += pattern.period;
		previous = i;
	}
	return count >= 8 * pattern.period && covered >= count * 0.8;
}

/* Returns a percentile of the time from a burst to the one that is @step later. */
static s64 burst_interval(const struct burst_finder *finder, u32 step, double percent)
{
	const struct burst *bursts = finder->bursts.at;
	s64 values[SAMPLE];
	u32 count = 0;

	for (u32 i = sample_start(finder); i + step < finder->bursts.len && count < SAMPLE; i++)
		values[count++] = time_between(finder->submits[bursts[i].first].queued,
					       finder->submits[bursts[i + step].first].queued);
	return percentile_of(values, count, percent);
}

s64 bursts_part_ns(const struct model *model)
{
	s64 fastest = TIME_MAX;

	vec_for_each(crtc, &model->crtcs)
		if (crtc_refresh_ns(model, crtc) > 0)
			fastest = min(fastest, crtc_refresh_ns(model, crtc));
	return (fastest == TIME_MAX ? USUAL_REFRESH_NS : fastest) / 4 * 3;
}

/*
 * A program that submits three times a frame looks much like one whose every third frame is late.
 * The bursts are parts of a frame if they are too close to be frames, or add up to whole refresh
 * periods, or alternate in both their spacing and their work.
 */
static bool pattern_is_one_frame(const struct burst_finder *finder, struct pattern pattern)
{
	/* The second longest of the pattern's intervals: the longest might be a late frame. */
	s64 inner = burst_interval(finder, 1, 100 - 150.0 / pattern.period);
	s64 total = burst_interval(finder, pattern.period, 50);
	bool in_sync = false;

	vec_for_each(crtc, &finder->model->crtcs) {
		s64 refresh = crtc_refresh_ns(finder->model, crtc);

		in_sync |= refresh > 0 && (total + refresh / 50) % refresh <= refresh / 25;
	}
	if (inner > bursts_part_ns(finder->model) || total > LONG_FRAME_NS)
		return false;
	pattern.by_gap = !pattern.by_gap;
	return inner < PART_OF_FRAME_NS || in_sync ||
	       (pattern.period == 2 && pattern_holds(finder, pattern));
}

/*
 * Returns when the thread that queued @burst last woke before the next burst, from a sleep until
 * the GPU, a timer or another process was ready; or TIME_UNKNOWN.
 */
static s64 paced_at(const struct burst_finder *finder, const struct burst *burst)
{
	const struct job *job = job_at(finder, burst->first + burst->count - 1);
	const struct task *tasks = finder->model->tasks.at, *task = &tasks[job->task];

	for (u32 i = vec_count_until(&task->slices, from, job->queued + burst->gap); i-- > 1;) {
		const struct slice *slice = focus_use(finder->model, &task->slices.at[i]);

		if (slice->from <= job->queued)
			break;
		if (slice->wake && slice[-1].state == TASK_SLEEPING &&
		    (slice->wake != WAKE_TASK || tasks[slice->by].process != task->process))
			return slice->from;
	}
	return TIME_UNKNOWN;
}

/* However a program spreads its submissions, a sleep with a steady beat comes once a frame. */
static bool join_by_sleeps(struct burst_finder *finder)
{
	struct burst *first = finder->bursts.at;
	s64 previous = TIME_UNKNOWN, quick, slow;
	VEC(s64) beats = {};
	bool steady;

	vec_for_each(burst, &finder->bursts) {
		s64 time = paced_at(finder, burst);

		if (time_known(time) && time_known(previous))
			vec_push(&beats, time_between(previous, time));
		previous = max(previous, time);
	}
	quick = percentile_of(beats.at, beats.len, 10);
	slow = percentile_of(beats.at, beats.len, 90);
	steady = beats.len >= 8 && beats.len < finder->bursts.len * 0.9 &&
		 slow <= min(quick + quick / 2, LONG_FRAME_NS);
	vec_free(&beats);

	/* A program that has fallen behind does not sleep, so longer stretches stay apart. */
	for (struct burst *last = first; steady && last < finder->bursts.at + finder->bursts.len;
	     last++) {
		s64 ns = finder->submits[last->first].queued - finder->submits[first->first].queued;

		if (!time_known(paced_at(finder, last)))
			continue;
		while (first < last)
			first++->goes_on = ns <= slow;
		first++;
	}
	return steady;
}

/* Finds the bursts that are only part of a frame. Returns false if there are none. */
static bool join_bursts(struct burst_finder *finder)
{
	bool repeats = false;

	for (u32 period = 2; period <= MAX_BURSTS_A_FRAME; period++) {
		for (int by_gap = 1; by_gap >= 0; by_gap--) {
			struct pattern pattern = { period, by_gap };

			if (!pattern_holds(finder, pattern))
				continue;
			repeats = true;
			if (!pattern_is_one_frame(finder, pattern))
				continue;
			/* Where the pattern stops, as in a menu, no burst is a clear peak. */
			for (u32 i = 0; i < finder->bursts.len; i++)
				finder->bursts.at[i].goes_on =
					!is_peak(finder, pattern, i, 1 / PEAK);
			return true;
		}
	}
	return !repeats && join_by_sleeps(finder);
}

/* Returns the number of jobs that nearly every burst has, or 0 if it varies. */
static u32 usual_job_count(const struct burst_finder *finder)
{
	u32 first = sample_start(finder), count = min(finder->bursts.len, (u32)SAMPLE), same = 0;
	s64 values[SAMPLE], median;

	for (u32 i = 0; i < count; i++)
		values[i] = finder->bursts.at[first + i].count;
	median = percentile_of(values, count, 50);
	for (u32 i = 0; i < count; i++)
		same += values[i] == median;
	return same >= count * 0.8 ? median : 0;
}

static void add_frame(struct frames *frames, const struct burst_finder *finder, u32 first, u32 end)
{
	const struct model *model = finder->model;
	struct frame frame = frame_between(finder->submits[first].queued, TIME_UNKNOWN, NONE);

	for (u32 i = first; i < end; i++) {
		const struct job *job = job_at(finder, i);

		if (job->flags & JOB_OPEN)
			frame.end_state = FRAME_OPEN;
		else if (!time_known(job->done) && frame.end_state != FRAME_OPEN)
			frame.end_state = FRAME_MAYBE_LOST;
		/* Of several unfinished jobs, the last is behind the others. */
		if (job_last_seen(model, job) >= frame.end) {
			frame.end = job_last_seen(model, job);
			frame.last_job = finder->jobs.at[i];
			frame.task = job->task;
		}
	}
	vec_push(&frames->list, frame);
}

/*
 * Where every frame has the same number of jobs, that number also separates the frames with which
 * a program catches up, and joins the two halves of a frame that was held up in the middle.
 */
static void add_frames(struct frames *frames, struct burst_finder *finder)
{
	u32 usual = join_bursts(finder) ? 0 : usual_job_count(finder), first = 0;

	vec_for_each(burst, &finder->bursts) {
		u32 end = burst->first + burst->count;

		if (finder->submits[end - 1].queued - finder->submits[burst->first].queued >
		    STRETCH_NS && finder->min_gap) {
			bursts_find(frames, finder->model,
				    (struct job_list){ finder->jobs.at + first, end - first },
				    finder->min_gap / 2);
			first = end;
			continue;
		}
		if (end < finder->jobs.len &&
		    (burst->goes_on || end + burst[1].count - first == usual))
			continue;
		for (; usual && end - first > usual && (end - first) % usual == 0; first += usual)
			add_frame(frames, finder, first, first + usual);
		add_frame(frames, finder, first, end);
		first = end;
	}
}

void bursts_find(struct frames *frames, const struct model *model, struct job_list jobs,
		 s64 max_inner_gap)
{
	struct burst_finder finder = { model, jobs, xcalloc(jobs.len, sizeof(struct submit)) };

	measure_contexts(&finder);
	choose_contexts(&finder);
	choose_min_gap(&finder, max_inner_gap);
	drop_unrelated_jobs(&finder);
	cut_at_gaps(&finder);
	add_frames(frames, &finder);
	free(finder.submits);
	map_free(&finder.context_map);
	vec_free(&finder.contexts);
	vec_free(&finder.bursts);
}
