// SPDX-License-Identifier: GPL-2.0
/* The output of "gpuline why --stutter": what grew, and the late path beside a typical one. */
#include "output/frames/frames.h"

struct stutter_view {
	struct streams *streams;
	const struct stutter *stutter;
	struct comparison comparison;
	struct why late, typical;
};

static void write_growths(const struct stutter_view *view, bool all, FILE *out)
{
	const struct comparison *comparison = &view->comparison;

	fprintf(out, "\nWhat grew, against the median of %u ordinary frame%s nearby\n",
		comparison->neighbours, plural(comparison->neighbours));
	fputs("     LATE   USUALLY  CAUSE\n", out);
	vec_for_each(growth, &comparison->growths)
		if (all || growth_matters(growth, view->stutter, comparison))
			text_printf(out, "%9s %9s  %s\n", words_time(growth->ns).text,
				    words_time(growth->typical_ns).text,
				    words_cause(view->streams->model, &growth->segment, 1).text);
}

static void write_text(const struct stutter_view *view, const struct why_style *style, FILE *out)
{
	const struct stutter *stutter = view->stutter;
	const struct frame *late = &view->comparison.late, *typical = view->comparison.typical;

	fputs(style->colour ? "\033[1m" : "", out);
	text_put(out, words_stutter(view->streams, stutter).text);
	fputs(style->colour ? "\033[0m\n" : "\n", out);
	write_growths(view, style->unfolded, out);

	fprintf(out, "\nThe %slate frame%s%s, %s\n",
		phrase_if(stutter->count > 1, "%u ", stutter->count).text, plural(stutter->count),
		late->from < stutter->from ? " and the slow one before" : "",
		units_duration(frame_ns(late)).text);
	why_write_path(&view->late, style, out);
	if (typical) {
		s64 at = time_between(view->streams->model->start, typical->from);

		fprintf(out, "\nA typical frame, %s, from %s s\n",
			units_duration(frame_ns(typical)).text, units_seconds(at).text);
		why_write_path(&view->typical, style, out);
	}
	why_write_details(&view->late, style, out);
}

void stutter_write(struct streams *streams, const struct stutter *stutter, enum format format,
		   const struct why_style *style, const struct diag *diag, FILE *out)
{
	struct stutter_view view = { streams, stutter };
	const struct paths *paths = streams_paths(streams);

	stutter_compare(&view.comparison, streams, stutter);
	why_frame(&view.late, paths, &view.comparison.late, &stutter->culprit);
	if (view.comparison.typical)
		why_frame(&view.typical, paths, view.comparison.typical, NULL);
	if (format == FORMAT_JSON) {
		json_begin(out, "why");
		why_put_json(&view.late, words_stutter(streams, stutter).text, out);
		stutter_put_json(streams, stutter, &view.comparison, out);
		why_put_path(&view.typical, "typical_path", out);
		json_end(out, diag);
	} else {
		write_text(&view, style, out);
	}
	why_free(&view.late);
	why_free(&view.typical);
	vec_free(&view.comparison.growths);
}
