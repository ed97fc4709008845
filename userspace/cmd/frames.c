// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/frames/frames.h"

int cmd_frames(int argc, char **argv)
{
	struct frames_style style = {};
	struct filter filter = FILTER_ALL;
	enum format format = FORMAT_TEXT;
	struct trace trace = {};
	const char *path;
	const struct opt options[] = {
		{ 'a', "all", NULL, "show every program, stutter and pause", opt_true, &style.all },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE]",
		.description =
			"Find each program and screen that draws, its stutters, and their causes.",
		.options = options, .input = &path, .filter = &filter, .format = &format,
	};
	int err;

	options_parse(argc, argv, &usage);
	style.path = trace_argument(path);
	style.width = terminal_width();
	trace_focus(&trace, path, &filter);
	err = trace_load_stutter(&trace, path, &filter, 0);
	if (!err && format == FORMAT_JSON)
		frames_write_json(&trace.streams, &trace.diag, working_output());
	else if (!err && format == FORMAT_CSV)
		frames_write_csv(&trace.streams, working_output());
	else if (!err)
		frames_write_text(&trace.streams, &style, working_output());
	return trace_finish(&trace, err);
}
