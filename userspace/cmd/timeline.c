// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <strings.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "output/timeline/timeline.h"
#include "util/os.h"

static bool has_suffix(const char *path, const char *suffix)
{
	const char *dot = strrchr(path, '.');

	return dot && !strcasecmp(dot, suffix);
}

static bool is_page(const char *path)
{
	return has_suffix(path, ".html") || has_suffix(path, ".htm");
}

static const char *opt_output(const char *arg, void *value)
{
	if (!is_page(arg) && !has_suffix(arg, ".pftrace") && !has_suffix(arg, ".perfetto-trace"))
		return "a name that ends in .html or .pftrace";
	return opt_string(arg, value);
}

static int write_file(struct trace *trace, const struct filter *filter, const char *input,
		      const char *path)
{
	struct tempfile file;
	int err = trace_create_output(&file, input, path);
	FILE *out = err ? NULL : fdopen(dup(file.fd), "w");

	if (!out)
		return trace_commit_output(trace, &file, path, err ?: -errno);
	if (is_page(path))
		err = html_write(out, trace->model, filter, os_basename(trace_title(input)),
				 &trace->diag);
	else
		perfetto_write(out, trace->model, filter);
	if (!err && (fflush(out) || ferror(out)))
		err = -(errno ?: EIO);
	fclose(out);
	if (trace->focus.missed)
		err = -EAGAIN;
	return trace_commit_output(trace, &file, path, err);
}

static void draw(const struct model *model, const struct filter *filter, int width)
{
	struct summary summary;

	summary_make(&summary, model, filter);
	ascii_write(&summary, width ?: terminal_width(), terminal_has_colour(), working_output());
	summary_free(&summary);
}

int cmd_timeline(int argc, char **argv)
{
	struct filter filter = FILTER_ALL;
	const char *path, *output = NULL;
	struct trace trace = {};
	s32 width = 0;
	const struct opt options[] = {
		{ 'o', "output", "FILE",
		  "write a page (FILE.html) or a Perfetto trace (FILE.pftrace)",
		  opt_output, &output },
		{ 'w', "width", "COLUMNS", "draw this wide (default: as the terminal)",
		  opt_positive_int, &width },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE]",
		.description = "Draw each ring over time, with who used it and who waited for it.",
		.options = options, .input = &path, .filter = &filter,
	};
	int err;

	options_parse(argc, argv, &usage);
	if (output && width)
		options_fail("--output and --width exclude each other");
	if (filter.from || filter.to < TIME_MAX)
		trace_focus(&trace, path, &filter);
	trace.focus.frames = output;
	trace.focus.all_tasks = output;
	do {
		err = trace_load(&trace, path, output ? EVENTS_ALL : EVENTS_LOCKS | EVENTS_VBLANKS);
		err = err ?: trace_check_jobs(&trace, path, &filter);
		if (!err && output)
			err = write_file(&trace, &filter, path, output);
	} while (trace_read_again(&trace));
	if (!err && !output)
		draw(trace.model, &filter, width);
	return trace_finish(&trace, err);
}
