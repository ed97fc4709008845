// SPDX-License-Identifier: GPL-2.0
#include "analysis/summary/raster.h"

static double raster_span(const struct raster *raster)
{
	return (double)max(raster->summary->to - raster->summary->from, (s64)1);
}

double raster_position(const struct raster *raster, s64 time)
{
	double share = (double)(time - raster->summary->from) / raster_span(raster);

	return min(max(share, 0.0), 1.0) * raster->width;
}

s64 raster_time(const struct raster *raster, u32 column)
{
	return raster->summary->from + (s64)(raster_span(raster) * column / raster->width);
}

/* To stay linear, the full columns between the ends get a step up and a step down, summed later. */
static void paint(const struct raster *raster, struct pixel *pixels, enum activity activity,
		  s64 from, s64 to)
{
	double left = raster_position(raster, from), right = raster_position(raster, to);
	u32 first = (u32)left, last = (u32)right;

	if (left >= right)
		return;
	if (first == last) {
		pixels[first].cover[activity] += right - left;
		return;
	}
	pixels[first].cover[activity] += first + 1 - left;
	pixels[last].cover[activity] += right - last;
	pixels[first + 1].step[activity]++;
	pixels[last].step[activity]--;
}

static void mark(const struct raster *raster, struct pixel *pixels, u8 kind, s64 time)
{
	if (time >= raster->summary->from && time <= raster->summary->to)
		pixels[min((u32)raster_position(raster, time), raster->width - 1)].marks |= kind;
}

static void paint_job(const struct raster *raster, struct pixel *pixels, const struct job *job)
{
	s64 end = job_last_seen(raster->summary->model, job);
	enum job_state state = job_state(job);
	s64 start = job->start;

	if (!time_known(job->run)) {
		/* Without a run event, it is unknown when a job that ran stopped waiting. */
		if (state == JOB_STATE_WAITING || state == JOB_STATE_KILLED)
			paint(raster, pixels, ACTIVITY_WAITING, job->seen, end);
	} else if (job->flags & JOB_NO_HARDWARE && state != JOB_STATE_HUNG) {
		paint(raster, pixels, ACTIVITY_WAITING, job->seen, end);
	} else {
		enum activity activity = time_known(start) ? ACTIVITY_EXECUTING : ACTIVITY_IN_GPU;

		start = time_known(start) ? start : job->run;
		paint(raster, pixels, ACTIVITY_WAITING, job->seen, start);
		paint(raster, pixels, state == JOB_STATE_HUNG ? ACTIVITY_HUNG : activity, start,
		      end);
	}

	if (job->flags & JOB_OPEN)
		mark(raster, pixels, MARK_OPEN, end);
	else if (state == JOB_STATE_UNKNOWN)
		mark(raster, pixels, MARK_LOST, end);
	else if (job_state_is_failure(state))
		mark(raster, pixels, state == JOB_STATE_KILLED ? MARK_KILLED : MARK_FAILED, end);
}

static void add_rows(struct raster *raster, struct map *rows)
{
	struct raster_row *row = NULL;
	u32 on_ring = 0;

	vec_for_each(client, &raster->summary->clients) {
		if (!row || row->client->ring != client->ring) {
			if (raster->rings == RASTER_MAX_RINGS)
				break;
			raster->rings++;
			on_ring = 0;
		}
		if (on_ring++ < RASTER_MAX_CLIENTS) {
			row = vec_add(&raster->rows);
			row->client = client;
			row->pixels = xcalloc(raster->width + 1, sizeof(*row->pixels));
		}
		row->clients++;
		map_set(rows, client->ring, client->client, raster->rows.len - 1);
	}
}

static struct pixel *pixels_of(const struct raster *raster, const struct map *rows,
			       const struct job *job)
{
	const struct model *model = raster->summary->model;
	u32 row = map_get(rows, job_ring(model, job), job_client(model, job));

	return row == NONE ? NULL : raster->rows.at[row].pixels;
}

static void paint_all(const struct raster *raster, const struct map *rows)
{
	const struct summary *summary = raster->summary;
	const struct model *model = summary->model;

	vec_for_each(job, &model->jobs) {
		struct pixel *pixels = pixels_of(raster, rows, job);

		if (pixels && filter_job(&summary->filter, model, job))
			paint_job(raster, pixels, job);
	}
	vec_for_each(hang, &summary->hangs) {
		const struct timeout *timeout = &model->timeouts.at[*hang];
		struct pixel *pixels = pixels_of(raster, rows, &model->jobs.at[timeout->job]);

		if (pixels)
			mark(raster, pixels, MARK_TIMEOUT, timeout->from);
	}
	vec_for_each(row, &raster->rows) {
		s32 level[ACTIVITIES] = {};

		for (u32 x = 0; x < raster->width; x++) {
			for (int activity = 0; activity < ACTIVITIES; activity++) {
				level[activity] += row->pixels[x].step[activity];
				row->pixels[x].cover[activity] += level[activity];
			}
		}
	}
}

void raster_make(struct raster *raster, const struct summary *summary, u32 width)
{
	struct map rows = {};

	*raster = (struct raster){ summary, width };
	add_rows(raster, &rows);
	paint_all(raster, &rows);
	map_free(&rows);
}

void raster_free(struct raster *raster)
{
	vec_for_each(row, &raster->rows)
		free(row->pixels);
	vec_free(&raster->rows);
}
