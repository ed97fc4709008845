// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/diff/diff.h"
#include "analysis/locks/locks.h"

/* No interval of a time is narrower than this share of it, since two runs always differ. */
#define LEAST_SHARE	0.02
/* The same in nanoseconds: the resolution of a text trace, and lock waits for each second. */
#define LEAST_NS	NSEC_PER_USEC
#define LEAST_LOCK_NS	NSEC_PER_MSEC
/* A change of over this share is never called noise, however wide its interval. */
#define LARGE_SHARE	0.5

/* The trace that is being measured. */
struct pass {
	struct diff *diff;
	enum run run;
	const struct model *model;
	s64 from;
};

static u32 own_name(const struct pass *pass, const char *name)
{
	return name ? names_add(pass->diff->names, name, strlen(name)) : NAME_UNKNOWN;
}

static struct figure of_client(const struct pass *pass, u32 client)
{
	return (struct figure){ own_name(pass, task_comm(pass->model, client)), .crtc = NONE };
}

#define CLIENT_KEY(of)		((u64)(of)->comm << 32 | (of)->dev)
#define METRIC_KEY(of, metric)	((u64)(of)->ring << 32 | (of)->crtc << 8 | (metric))

/* Returns the figure with the names of @of, or NULL. */
static const struct figure *sibling(const struct diff *diff, const struct figure *of, u32 metric)
{
	u32 index = map_get(&diff->numbers, CLIENT_KEY(of), METRIC_KEY(of, metric));

	return vec_get(&diff->figures, index);
}

static struct samples *samples_of(const struct pass *pass, const struct figure *of, u32 metric)
{
	struct figure *figure = map_element(&pass->diff->numbers, CLIENT_KEY(of),
					    METRIC_KEY(of, metric), &pass->diff->figures, *of);

	figure->metric = metric;
	figure->seen[pass->run] = true;
	return &figure->samples;
}

/* The samples of counts and of lock waits are their sums over equal parts of the trace. */
static void add_at(const struct pass *pass, const struct figure *of, u32 metric, s64 time,
		   s64 amount)
{
	struct samples *samples = samples_of(pass, of, metric);
	s64 part = (time - pass->from) / (pass->diff->duration[pass->run] / DIFF_BATCHES + 1);
	s64 *sum;

	while (samples->values.len < DIFF_BATCHES)
		vec_push(&samples->values, 0);
	sum = &samples->values.at[min(max(part, (s64)0), (s64)DIFF_BATCHES - 1)];
	*sum = time_add(*sum, amount);
}

static void add_job(const struct pass *pass, const struct job *job)
{
	static const enum metric counts[] = { METRIC_ERRORS, METRIC_HANGS, METRIC_STUCK };
	const struct model *model = pass->model;
	struct figure of = of_client(pass, job_client(model, job));
	u32 ring = job_ring(model, job);

	for (u32 i = 0; i < ARRAY_SIZE(counts); i++)
		if (!count_is_unshown(counts[i], ring_shows(model, ring)))
			add_at(pass, &of, counts[i], job->seen, job_offends(counts[i], model, job));
	/* If locks were traced, a client that never waited has a figure too. */
	if (model->info->types & EVENTS_LOCKS)
		add_at(pass, &of, METRIC_LOCK_TOTAL, job->seen, 0);
	if (ring != NONE) {
		of.dev = own_name(pass, model_name(model, model->rings.at[ring].dev));
		of.ring = own_name(pass, model_name(model, model->rings.at[ring].name));
	}
	for (u32 phase = 0; phase < JOB_PHASES; phase++)
		samples_add_job(samples_of(pass, &of, phase), model, job, phase);
}

static void add_streams(const struct pass *pass, const struct filter *filter)
{
	struct names *names = pass->diff->names;
	struct streams streams;

	streams_find(&streams, pass->model, filter);
	vec_for_each(stream, &streams.list) {
		struct figure of = of_client(pass, stream->client);

		if (stream->background)
			continue;
		add_at(pass, &of, METRIC_STUTTERS, pass->from, 0);
		of.dev = own_name(pass, model_name(pass->model, stream->dev));
		of.crtc = stream->crtc == NONE ? NONE : pass->model->crtcs.at[stream->crtc].number;
		if (stream->basis == BASIS_MARKER)
			of.ring = frame_series_name(names, pass->model, stream->frames.at);
		/* A series has a digit only in an output's name, as in "Paint (DP-1)". */
		if (!strpbrk(names_get(names, of.ring) ?: "", "0123456789"))
			of.ring = NAME_UNKNOWN;
		samples_add_stream(samples_of(pass, &of, METRIC_FRAMETIME), &streams, stream);
	}
	vec_for_each(stutter, &streams.stutters) {
		struct figure of = of_client(pass, streams.list.at[stutter->stream].client);

		add_at(pass, &of, METRIC_STUTTERS, stutter->from, 1);
	}
	streams_free(&streams);
}

static void add_lock_waits(const struct pass *pass, const struct filter *filter)
{
	const struct model *model = pass->model;
	struct pending waits = {};

	lock_waits_find(&waits, model, &(struct lock_filter){ *filter });
	vec_for_each(wait, &waits) {
		struct figure of = of_client(pass, task_process(model, lock_waiter(*wait)));
		const struct figure *total = sibling(pass->diff, &of, METRIC_LOCK_TOTAL);

		if (of.comm && total && total->seen[pass->run])
			add_at(pass, &of, METRIC_LOCK_TOTAL, (*wait)->to, measure_lock_wait(*wait));
	}
	vec_free(&waits);
}

static struct estimate scaled(struct estimate from, double factor)
{
	return (struct estimate){ from.count, from.mean * factor, from.variance * factor * factor };
}

void diff_measure(struct diff *diff, enum run run, const struct model *model,
		  const struct filter *filter)
{
	const struct pass pass = { diff, run, model, filter_from(filter, model) };

	diff->names = diff->names ?: names_new();
	diff->duration[run] = max(filter_to(filter, model) - pass.from, (s64)1);
	vec_for_each(job, &model->jobs)
		if (filter_job(filter, model, job))
			add_job(&pass, job);
	add_streams(&pass, filter);
	add_lock_waits(&pass, filter);

	vec_for_each(figure, &diff->figures) {
		struct samples *samples = &figure->samples;
		double factor = metric_is_count(figure->metric) ? DIFF_BATCHES : 1;

		if (figure->metric == METRIC_LOCK_TOTAL)
			factor = (double)DIFF_BATCHES * NSEC_PER_SEC / (double)diff->duration[run];
		if (figure->metric >= METRIC_LOCK_TOTAL)
			figure->lossy |= metric_is_lossy(figure->metric, filter, model);
		samples_settle(samples, 0);
		figure->runs[run] = scaled(estimate_of(samples->values.at, samples->values.len),
					   factor);
		samples_free(samples);
	}
}

static bool is_measured(const struct figure *figure)
{
	return figure && figure->runs[BEFORE].count && figure->runs[AFTER].count;
}

/* PHASE_WAIT is the sum of two other phases, so it is compared only in their absence. */
static bool is_compared(const struct diff *diff, const struct figure *figure)
{
	return is_measured(figure) && (figure->metric != PHASE_WAIT ||
				       !is_measured(sibling(diff, figure, PHASE_DEPENDENCY)));
}

/* Returns @share of a time. A short phase is judged against its jobs' time on the GPU. */
static double share_of(const struct diff *diff, const struct figure *figure, double share)
{
	double scale = figure->runs[BEFORE].mean;

	if (metric_is_count(figure->metric))
		return 0;
	if (figure->metric < JOB_PHASES)
		scale = max(scale, sibling(diff, figure, PHASE_EXECUTION)->runs[BEFORE].mean +
				   sibling(diff, figure, PHASE_DEVICE)->runs[BEFORE].mean);
	return max(share * scale,
		   (double)(figure->metric == METRIC_LOCK_TOTAL ? LEAST_LOCK_NS : LEAST_NS));
}

static bool is_own_work(const struct figure *figure)
{
	return figure->metric == PHASE_EXECUTION || figure->metric == PHASE_DEVICE;
}

/*
 * A change in a client's own work makes others wait, by any multiple of it, so it comes first. The
 * other times go by what they add to each second, and a whole counts for less than its parts.
 */
static double weight_of(const struct diff *diff, const struct figure *figure)
{
	double rate = figure->runs[AFTER].count * 1e9 / (double)diff->duration[AFTER];
	bool whole = figure->metric == PHASE_LATENCY || figure->metric == METRIC_FRAMETIME;

	/* Of the counts that differ, the gravest are first. One that is 0 in both weighs 0. */
	if (metric_is_count(figure->metric))
		return count_differs(figure) ? figure->metric : figure->runs[AFTER].mean > 0;
	if (is_own_work(figure) || figure->metric == METRIC_LOCK_TOTAL)
		return fabs(figure->change);
	return fabs(figure->change) * rate / (whole ? 2 : 1);
}

static int compare_figures(const void *left, const void *right)
{
	const struct figure *a = *(const struct figure * const *)left;
	const struct figure *b = *(const struct figure * const *)right;

	return compare(b->significant, a->significant) ?: compare(is_own_work(b), is_own_work(a)) ?:
	       compare(b->weight, a->weight) ?: compare(a, b);
}

void diff_compare(struct diff *diff)
{
	double stretch = (double)diff->duration[AFTER] / (double)diff->duration[BEFORE];
	u32 intervals = 0;

	vec_for_each(figure, &diff->figures) {
		struct estimate *before = &figure->runs[BEFORE], *after = &figure->runs[AFTER];
		double expected = (before->mean + after->mean) / (1 + stretch);

		/* A count varies at least as a Poisson process with the rate of both traces. */
		if (metric_is_count(figure->metric)) {
			before->variance = max(before->variance, expected);
			after->variance = max(after->variance, expected * stretch);
		}
		/* A figure that never varies cannot raise a false alarm. */
		intervals += is_compared(diff, figure) && before->variance + after->variance;
	}
	vec_for_each(figure, &diff->figures) {
		bool count = metric_is_count(figure->metric);
		struct estimate before = scaled(figure->runs[BEFORE], count ? stretch : 1);

		if (figure->seen[BEFORE] != figure->seen[AFTER] &&
		    (figure->metric == PHASE_LATENCY || figure->metric == METRIC_FRAMETIME))
			vec_push(&diff->unmatched, figure);
		if (!is_compared(diff, figure))
			continue;
		figure->change = figure->runs[AFTER].mean - before.mean;
		figure->margin = figure->lossy ? -1 :
				 estimate_margin(&before, &figure->runs[AFTER], intervals);
		if (figure->margin >= 0)
			figure->margin = max(figure->margin, share_of(diff, figure, LEAST_SHARE));
		figure->significant = figure->margin >= 0 && fabs(figure->change) > figure->margin;
		figure->in_doubt = !count && !figure->significant &&
				   fabs(figure->change) > share_of(diff, figure, LARGE_SHARE);
		figure->weight = weight_of(diff, figure);
		vec_push(count ? &diff->counts : &diff->changes, figure);
	}
	vec_sort(&diff->changes, compare_figures);
	vec_sort(&diff->counts, compare_figures);
}

void diff_free(struct diff *diff)
{
	names_free(diff->names);
	vec_free(&diff->figures);
	map_free(&diff->numbers);
	vec_free(&diff->changes);
	vec_free(&diff->counts);
	vec_free(&diff->unmatched);
}
