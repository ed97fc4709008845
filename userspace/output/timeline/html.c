// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "analysis/percentiles.h"
#include "output/timeline/html.h"

/* The limits of a page. Jobs count even if they are only there for another's critical path. */
#define HTML_MAX_JOBS	250000
#define HTML_MAX_SPANS	4000000

/* This is page/index.html with its style and scripts inlined. A NUL marks where the data goes. */
static const unsigned char template[] = {
#include "page.inc"
};

/* Until number_rows(), any value but NONE marks what the page needs. */
#define NEEDED	0

static u32 *rows_new(size_t count)
{
	return memset(xreallocarray(NULL, count, sizeof(u32)), 0xff, count * sizeof(u32));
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

/* Marks step @id as needed and fetches it. Returns false if it is NONE or already marked. */
static bool need_step(struct html_page *page, u32 id, struct path_step *step)
{
	if (id == NONE || page->step_rows[id] != NONE)
		return false;
	page->step_rows[id] = NEEDED;
	*step = path_step(page->paths, id);
	need_job(page, step->job);
	return true;
}

/* Marks the steps back to @floor, the start of the earliest job that the page shows. */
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

static void choose_jobs(struct html_page *page)
{
	const struct model *model = page->model;
	s64 floor = TIME_MAX;

	page->job_rows = rows_new(model->jobs.len);
	page->step_rows = rows_new(path_step_count(page->paths));

	vec_for_each(job, &model->jobs) {
		if (!filter_job(page->timeline.filter, model, job))
			continue;
		vec_push(&page->shown, job - model->jobs.at);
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
}

/* Returns the time before which 90% of @limit items start. The rest is a safety margin. */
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
	vec_for_each(track, &page->timeline.tracks)
		vec_for_each(span, &track->spans)
			times[count++] = span->from;
	return min(end, time_that_fits(times, count, HTML_MAX_SPANS));
}

static int fail_too_large(const struct html_page *page, struct diag *diag)
{
	const struct timeline *tl = &page->timeline;
	s64 *times = xcalloc(max(page->job_count, tl->spans), sizeof(*times));
	s64 start = page->model->start, end;
	bool jobs = page->job_count > HTML_MAX_JOBS;

	end = end_that_fits(page, times);
	free(times);
	diag_error(diag, -E2BIG, "the page would hold %u %s, and its limit is %u",
		   jobs ? page->job_count : tl->spans, jobs ? "jobs" : "boxes",
		   jobs ? HTML_MAX_JOBS : HTML_MAX_SPANS);
	if (end <= tl->from)
		return diag_error(diag, -E2BIG, "%s; %s", diag->error,
				  "narrow it with --from and --to, or write a .pftrace file");
	return diag_error(diag, -E2BIG, "%s; narrow it, as with --from %s --to %s, or %s",
			  diag->error, units_seconds(tl->from - start).text,
			  units_seconds(end - start).text, "write a .pftrace file");
}

static void put_page(FILE *out, struct html_page *page)
{
	size_t head = strlen((const char *)template);
	FILE *packed = html_pack_open(out);

	fwrite(template, 1, head, out);
	html_data_write(packed, page);
	fclose(packed);
	fwrite(template + head + 1, 1, sizeof(template) - head - 1, out);
}

int html_write(FILE *out, const struct model *model, const struct filter *filter, const char *title,
	       struct diag *diag)
{
	struct html_page page = { .model = model, .title = title, .diag = diag };
	int err = 0;

	timeline_build(&page.timeline, model, filter);
	labels_init(&page.labels, &page.timeline);
	page.paths = streams_paths(&page.timeline.streams);
	choose_jobs(&page);
	if (page.job_count > HTML_MAX_JOBS || page.timeline.spans > HTML_MAX_SPANS)
		err = fail_too_large(&page, diag);
	else
		put_page(out, &page);

	vec_free(&page.shown);
	free(page.step_rows);
	free(page.job_rows);
	timeline_free(&page.timeline);
	labels_free(&page.labels);
	return err;
}
