// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "output/common/phrase.h"
#include "output/verdict.h"

/* This limits the text, but never hides a significant change. */
#define MAX_ROWS	24

enum {
	COL_COMM, COL_DEV, COL_RING, COL_CRTC, COL_MARKER, COL_METRIC, COL_BEFORE, COL_AFTER,
	COL_SHARE, COL_LOW, COL_HIGH, COL_SIGNIFICANT, COL_SAMPLES,
};

static const struct column change_columns[] = {
	{ "comm", "CLIENT" }, { "dev", "DEVICE" }, { "ring", "RING" }, { "crtc", "CRTC" },
	{ "marker", "MARKER" }, { "metric", "METRIC" }, { "before_ns", "BEFORE" },
	{ "after_ns", "AFTER" }, { NULL, "CHANGE" }, { "low_ns", "AT LEAST" },
	{ "high_ns", "AT MOST" }, { "significant", "SIGNIFICANT" }, { "before_samples" },
	{ "after_samples" },
};

static const struct column count_columns[] = {
	{ "comm", "CLIENT" }, [COL_METRIC] = { "metric", "COUNT" }, { "before", "BEFORE" },
	{ "after", "AFTER" }, [COL_LOW] = { "low", "AT LEAST" }, { "high", "AT MOST" },
	{ "significant", "SIGNIFICANT" },
};

static const struct column unmatched_columns[] = {
	{ "comm", "CLIENT" }, { "dev", "DEVICE" }, { "ring", "RING" }, { "crtc", "CRTC" },
	{ "marker", "MARKER" }, { "what", "WHAT" }, { "only_in", "ONLY IN" },
};

static s64 rounded(double value)
{
	return llround(min(max(value, (double)-TIME_MAX), (double)TIME_MAX));
}

static void fill_names(const struct names *names, const struct figure *figure, struct cell *cells)
{
	cells[COL_COMM] = cell_text(names_get(names, figure->comm));
	cells[COL_DEV] = cell_text(names_get(names, figure->dev));
	cells[figure->metric == METRIC_FRAMETIME ? COL_MARKER : COL_RING] =
		cell_text(names_get(names, figure->ring));
	cells[COL_CRTC] = cell_if(figure->crtc != NONE, cell_int(figure->crtc));
}

static void fill_figure(const struct names *names, const struct figure *figure, struct cell *cells)
{
	bool count = metric_is_count(figure->metric);
	double before = figure->runs[BEFORE].mean;

	fill_names(names, figure, cells);
	cells[COL_METRIC] = cell_text(metric_name(figure->metric));
	for (int run = 0; run < RUNS; run++) {
		s64 value = rounded(figure->runs[run].mean);
		s64 bound = rounded(figure->change + (run ? figure->margin : -figure->margin));

		cells[COL_BEFORE + run] = count ? cell_int(value) : cell_duration(value);
		if (figure->margin >= 0)
			cells[COL_LOW + run] = (struct cell){ count ? CELL_INT : CELL_CHANGE,
							      .number = bound };
		cells[COL_SAMPLES + run] = cell_if(figure->metric != METRIC_LOCK_TOTAL,
						   cell_int(figure->runs[run].count));
	}
	if (before)
		cells[COL_SHARE] = (struct cell){ CELL_GROWTH, .share = figure->change / before };
	cells[COL_SIGNIFICANT] = cell_bool(figure->significant);
}

/* "execution time on gfx rose by 12.5%, from 3.00 ms to 3.38 ms" */
static struct phrase words_change(const struct diff *diff, const struct figure *figure)
{
	double before = figure->runs[BEFORE].mean, after = figure->runs[AFTER].mean;
	const char *name = metric_name(figure->metric == METRIC_FRAMETIME ? METRIC_FRAME :
				       figure->metric);
	const char *ring = names_get(diff->names, figure->ring);
	struct phrase what = phrase("%s time%s%.60s", name, ring ? " on " : "", ring ?: "");
	struct phrase range = phrase("from %s to %s", units_duration(rounded(before)).text,
				     units_duration(rounded(after)).text);
	const char *but = figure->lossy ? ", but events are missing" :
			  figure->margin < 0 ? ", on too few samples to be sure" :
			  figure->significant || figure->metric >= METRIC_HANGS ? "" :
			  ", which chance could explain";

	if (metric_is_count(figure->metric))
		return phrase("%s%s went from %.0f in %s to %.0f in %s%s", name,
			      figure->metric == METRIC_STUCK ? " jobs" : "", before,
			      units_duration(diff->duration[BEFORE]).text, after,
			      units_duration(diff->duration[AFTER]).text, but);
	if (metric_is_lock(figure->metric))
		what = phrase("wait for locks in each second");
	if (figure->in_doubt)
		return phrase("%s went %s%s", what.text, range.text, but);
	if (!figure->significant)
		return phrase("%s did not change beyond noise", what.text);
	return phrase("%s %s%s %s", what.text, after > before ? "rose" : "fell",
		      before ? phrase(" by %.1f%%,", 100 * fabs(after - before) / before).text : "",
		      range.text);
}

static struct phrase words_owned(const struct diff *diff, const struct figure *figure)
{
	return phrase("%.60s's %s", names_get(diff->names, figure->comm) ?: "an unknown client",
		      words_change(diff, figure).text);
}

/* Names the first significant change, what it did to that client's frames, and the first count. */
static struct phrase words_answer(const struct diff *diff)
{
	const struct figure *first = diff->changes.len ? *diff->changes.at : NULL;
	const struct figure *count = diff->counts.len ? *diff->counts.at : NULL;
	const struct figure *frames = NULL, *doubt = NULL;
	struct phrase text = { "Nothing can be compared: no client has enough jobs in both" };
	bool counts_matter = count && count_differs(count) &&
			     (count->significant || count->lossy || count->metric >= METRIC_HANGS);

	vec_for_each(change, &diff->changes) {
		if ((*change)->margin >= 0 && (*change)->metric != METRIC_LOCK_TOTAL)
			text = phrase("%s changed beyond noise%s",
				      counts_matter ? "No time" : "Nothing",
				      diff->unmatched.len ? " in what both traces have" : "");
		if ((*change)->metric == METRIC_FRAMETIME && (*change)->comm == first->comm)
			frames = frames ?: *change;
		if ((*change)->in_doubt)
			doubt = doubt ?: *change;
	}
	if (first && first->significant) {
		text = words_owned(diff, first);
		if (frames && first->metric != METRIC_FRAMETIME)
			text = phrase("%s; its %s", text.text, words_change(diff, frames).text);
		if (doubt && doubt->comm != first->comm)
			text = phrase("%s; %s", text.text, words_owned(diff, doubt).text);
	} else if (doubt) {
		text = phrase("Cannot tell: %s", words_owned(diff, doubt).text);
	}
	if (count && count_differs(count))
		text = phrase("%s; %s", text.text, words_owned(diff, count).text);
	return phrase("%s.", text.text);
}

static u32 text_rows(const struct figures *figures, u32 rows)
{
	while (rows > MAX_ROWS && !figures->at[rows - 1]->significant)
		rows--;
	return rows;
}

void diff_write(const struct diff *diff, enum format format, const struct diag *diag, FILE *out)
{
	u32 counts = diff->counts.len;

	if (format == FORMAT_JSON) {
		json_begin(out, "diff");
		json_put_cell(out, "answer", cell_text(words_answer(diff).text));
	} else if (format == FORMAT_TEXT) {
		text_printf(out, "%s\n", words_answer(diff).text);
		while (counts && !diff->counts.at[counts - 1]->weight)
			counts--;
	}
	table_for_each(i, cells, change_columns, diff->changes.len, format, out, "changes",
		       "Mean times; lock.total is for each second",
		       text_rows(&diff->changes, diff->changes.len), SEE_JSON)
		fill_figure(diff->names, diff->changes.at[i], cells);
	if (format == FORMAT_CSV)
		return;
	table_for_each(i, cells, count_columns, counts, format, out, "counts", "Counts",
		       text_rows(&diff->counts, counts), SEE_JSON)
		fill_figure(diff->names, diff->counts.at[i], cells);
	table_for_each(i, cells, unmatched_columns, diff->unmatched.len, format, out, "unmatched",
		       "Not compared", text_rows(&diff->unmatched, diff->unmatched.len), SEE_JSON) {
		const struct figure *only = diff->unmatched.at[i];

		fill_names(diff->names, only, cells);
		cells[COL_METRIC] = cell_text(only->metric == METRIC_FRAMETIME ? "frames" : "jobs");
		cells[COL_METRIC + 1] = cell_text(only->seen[BEFORE] ? "before" : "after");
	}
	if (format == FORMAT_JSON)
		json_end(out, diag);
	else
		fputs("\nA change is between AT LEAST and AT MOST, with 95% confidence for all\n"
		      "rows at once (batch means, Bonferroni). Runs differ more than frames do,\n"
		      "which one pair cannot show: compare two unchanged runs too.\n", out);
}
