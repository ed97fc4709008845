// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/percentiles.h"
#include "output/timeline/html.h"
#include "output/timeline/html_pack.h"
#include "output/timeline/html_page.h"

/* page/index.html with its style and scripts in place, and a NUL where the data goes. */
static const unsigned char template[] = {
#include "page.inc"
};

/* Until number_rows(), any value but NONE marks what the page needs. */
#define NEEDED	0

static u32 *rows_new(size_t count)
{
	u32 *rows = reallocarray(NULL, count + 1, sizeof(*rows));

	return rows ? memset(rows, 0xff, count * sizeof(*rows)) : NULL;
}

static u32 number_rows(u32 *rows, u32 count)
{
	u32 next = 0;

	for (u32 i = 0; i < count; i++)
		if (rows[i] != NONE)
			rows[i] = next++;
	return next;
}

static void need_job(struct html_page *page, u32 job)
{
	if (job != NONE)
		page->job_rows[job] = NEEDED;
}

/* Marks @id, and gives the step; or false if it is NONE or was marked before. */
static bool need_step(struct html_page *page, u32 id, struct path_step *step)
{
	if (id == NONE || page->step_rows[id] != NONE)
		return false;
	page->step_rows[id] = NEEDED;
	*step = path_step(page->paths, id);
	need_job(page, step->job);
	return true;
}

/* No path on the page goes back past @floor, so the rest of a long trace stays out of it. */
static void need_path(struct html_page *page, u32 job, s64 floor)
{
	struct path_step step, via;

	for (u32 id = path_first_step(job); need_step(page, id, &step); id = step.next) {
		for (u32 at = step.via; need_step(page, at, &via) && via.from > floor;)
			at = via.next;
		if (step.from <= floor)
			break;
	}
}

static int choose_jobs(struct html_page *page)
{
	const struct model *model = page->model;
	s64 floor = TIME_MAX;

	page->job_rows = rows_new(model->jobs.len);
	page->step_rows = rows_new(path_step_count(page->paths));
	vec_reserve(&page->shown, page->layout.jobs);
	if (!page->job_rows || !page->step_rows)
		return -ENOMEM;

	vec_for_each(job, &model->jobs) {
		if (!filter_job(page->layout.filter, model, job))
			continue;
		page->shown.at[page->shown.len++] = job - model->jobs.at;
		floor = min(floor, job_first_seen(job));
	}
	vec_for_each(job, &page->shown) {
		need_job(page, *job);
		need_path(page, *job, floor);
		job_for_each_dep(dep, model, &model->jobs.at[*job])
			need_job(page, dep_job(model, dep));
	}
	page->job_count = number_rows(page->job_rows, model->jobs.len);
	number_rows(page->step_rows, path_step_count(page->paths));
	return 0;
}

/* The time by which @limit of @times have passed, less a margin for what straddles it. */
static s64 time_that_fits(s64 *times, u32 count, u32 limit)
{
	return count > limit ? percentile_of(times, count, 90.0 * limit / count) : TIME_MAX;
}

static s64 end_that_fits(const struct html_page *page, s64 *times)
{
	const struct model *model = page->model;
	u32 count = 0;
	s64 end;

	for (u32 i = 0; i < model->jobs.len; i++)
		if (page->job_rows[i] != NONE)
			times[count++] = job_first_seen(&model->jobs.at[i]);
	end = time_that_fits(times, count, HTML_MAX_JOBS);
	count = 0;
	vec_for_each(track, &page->layout.tracks)
		vec_for_each(span, &track->spans)
			times[count++] = span->from;
	return min(end, time_that_fits(times, count, HTML_MAX_SPANS));
}

static int refuse(const struct html_page *page, struct diag *diag)
{
	const struct layout *layout = &page->layout;
	s64 *times = calloc(max(page->job_count, layout->spans), sizeof(*times));
	s64 start = page->model->start, end;
	bool jobs = page->job_count > HTML_MAX_JOBS;

	if (!times)
		return -ENOMEM;
	end = end_that_fits(page, times);
	free(times);
	diag_error(diag, -E2BIG, "the page would hold %u %s, and its limit is %u",
		   jobs ? page->job_count : layout->spans, jobs ? "jobs" : "boxes",
		   jobs ? HTML_MAX_JOBS : HTML_MAX_SPANS);
	if (!diag->error)
		return -ENOMEM;
	if (end <= layout->from)
		return diag_error(diag, -E2BIG, "%s; %s", diag->error,
				  "narrow it with --from and --to, or write a .pftrace file");
	return diag_error(diag, -E2BIG, "%s; narrow it, as with --from %s --to %s, or %s",
			  diag->error, units_seconds(layout->from - start).text,
			  units_seconds(end - start).text, "write a .pftrace file");
}

static int put_page(FILE *out, struct html_page *page)
{
	size_t head = strlen((const char *)template);
	FILE *packed = html_pack_open(out);
	int err;

	if (!packed)
		return -ENOMEM;
	fwrite(template, 1, head, out);
	err = html_data_write(packed, page);
	if (fclose(packed))
		err = -ENOMEM;
	fwrite(template + head + 1, 1, sizeof(template) - head - 1, out);
	return err;
}

int html_write(FILE *out, const struct model *model, const struct filter *filter, const char *title,
	       struct diag *diag)
{
	struct html_page page = { .model = model, .title = title, .diag = diag };
	int err = labels_init(&page.labels, model);

	page.paths = paths_new(model);
	err = err ?: layout_build(&page.layout, model, filter);
	err = err ?: choose_jobs(&page);
	if (!err && (page.job_count > HTML_MAX_JOBS || page.layout.spans > HTML_MAX_SPANS))
		err = refuse(&page, diag);
	err = err ?: put_page(out, &page);

	vec_free(&page.shown);
	free(page.step_rows);
	free(page.job_rows);
	paths_free(page.paths);
	layout_free(&page.layout);
	labels_free(&page.labels);
	return err;
}
