// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <zlib.h>

#include "output/timeline/timeline.h"

/* The limits of a page. Jobs count even if they are only there for another's critical path. */
#define HTML_MAX_JOBS	250000
#define HTML_MAX_SPANS	4000000
/* With more states of tasks, a page would take seconds to open, so it sums most of them up. */
#define HTML_MAX_STATES	500000
/* Higher levels take several times as long on rows of digits, and save little. */
#define DEFLATE_LEVEL	4
/* Input bytes for each line of base64. */
#define LINE_BYTES	750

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
		if (!filter_job(page->tl.filter, model, job))
			continue;
		vec_push(&page->shown, job - model->jobs.at);
		floor = min(floor, job->seen);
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

/* Returns the time before which 90% of @limit spans, or of jobs' spans, start. */
static s64 end_that_fits(const struct timeline *tl, bool jobs, u32 count, u32 limit)
{
	VEC(s64) times = {};
	s64 end;

	vec_for_each(track, &tl->tracks)
		vec_for_each(span, &track->spans)
			if (!jobs || track->kind == TRACK_JOBS)
				vec_push(&times, span->from);
	end = count > limit ? percentile_of(times.at, times.len, 90.0 * limit / count) : TIME_MAX;
	vec_free(&times);
	return end;
}

static int fail_too_large(const struct html_page *page, struct diag *diag)
{
	const struct timeline *tl = &page->tl;
	s64 start = page->model->start;
	s64 end = min(end_that_fits(tl, true, page->job_count, HTML_MAX_JOBS),
		      end_that_fits(tl, false, tl->spans, HTML_MAX_SPANS));
	struct phrase how = phrase(", as with --from %s --to %s",
				   units_seconds(tl->from - start).text,
				   units_seconds(end - start).text);
	bool jobs = page->job_count > HTML_MAX_JOBS;

	return diag_error(diag, -E2BIG,
			  "the page would hold %u %s, and its limit is %u; narrow it%s, or write a .pftrace file",
			  jobs ? page->job_count : tl->spans, jobs ? "jobs" : "boxes",
			  jobs ? HTML_MAX_JOBS : HTML_MAX_SPANS,
			  end > tl->from ? how.text : " with --from and --to");
}

static void put_base64(FILE *out, const u8 *bytes, size_t len)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < len; at += 3) {
		u32 bits = 0;

		for (size_t i = 0; i < 3; i++)
			bits = bits << 8 | (at + i < len ? bytes[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(at + i <= len ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
		if (!((at + 3) % LINE_BYTES) || at + 3 >= len)
			putc_unlocked('\n', out);
	}
}

/* Packing keeps the page small enough to attach, and the trace's names from the HTML parser. */
static void put_page(FILE *out, struct html_page *page)
{
	size_t head = strlen((const char *)template), size;
	uLongf len;
	char *json;
	u8 *packed;

	page->out = must_alloc(open_memstream(&json, &size));
	html_data_write(page);
	if (ferror(page->out) || fclose(page->out))
		out_of_memory();
	len = compressBound(size);
	packed = xmalloc(len);
	if (compress2(packed, &len, (const u8 *)json, size, DEFLATE_LEVEL) != Z_OK)
		out_of_memory();
	fwrite(template, 1, head, out);
	put_base64(out, packed, len);
	fwrite(template + head + 1, 1, sizeof(template) - head - 1, out);
	free(packed);
	free(json);
}

static struct phrase words_summed(const struct timeline *tl)
{
	u32 all = tl->streams.stutters.len, cut = tl->stutters_cut;
	struct phrase where = cut ? phrase("%u of the %u stutters", all - cut, all) :
				    phrase("each stutter");

	return phrase_if(tl->kept_before,
			 "the page has every frame and job, but sums up threads and CPUs%s%s; for full detail, narrow it with --from and --to",
			 all ? " except around " : "", all ? where.text : "");
}

int html_write(FILE *out, const struct model *model, const struct filter *filter, const char *title,
	       struct diag *diag)
{
	struct html_page page = { .model = model, .title = title, .diag = diag };
	int err = 0;

	timeline_build(&page.tl, model, filter, HTML_MAX_STATES);
	page.summed = words_summed(&page.tl);
	page.paths = streams_paths(&page.tl.streams);
	choose_jobs(&page);
	if (page.job_count > HTML_MAX_JOBS || page.tl.spans > HTML_MAX_SPANS)
		err = fail_too_large(&page, diag);
	else
		put_page(out, &page);
	if (!err && *page.summed.text)
		diag_warn(diag, "%s", page.summed.text);

	vec_free(&page.shown);
	free(page.step_rows);
	free(page.job_rows);
	timeline_free(&page.tl);
	return err;
}
