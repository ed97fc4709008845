// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "output/timeline/timeline.h"
#include "record/host/process.h"
#include "util/os.h"
#include "util/tempfile.h"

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

static int write_tempfile(struct trace *trace, const struct filter *filter, const char *title,
			  bool page, int fd)
{
	FILE *out = fdopen(dup(fd), "w");
	int err = 0;

	if (!out)
		return -errno;
	if (page)
		err = html_write(out, trace->model, filter, title, &trace->diag);
	else
		perfetto_write(out, trace->model, filter);
	if (!err && (fflush(out) || ferror(out)))
		err = -(errno ?: EIO);
	fclose(out);
	return err;
}

/* Opens the private file @fd only to those who can read the trace. */
static void share_like(int fd, const char *input)
{
	mode_t mask = umask(0);
	struct stat trace, own;

	umask(mask);
	sudo_chown(fd);
	if ((strcmp(input, "-") ? stat(input, &trace) : fstat(STDIN_FILENO, &trace)) ||
	    fstat(fd, &own))
		return;
	/* If the trace is not for everyone, the members of another group must not see the file. */
	if (own.st_gid != trace.st_gid && !(trace.st_mode & 0004))
		mask |= 0070;
	fchmod(fd, (trace.st_mode | 0600) & 0666 & ~mask);
}

static int write_file(struct trace *trace, const struct filter *filter, const char *input,
		      const char *path)
{
	struct tempfile tempfile;
	int err = tempfile_create(&tempfile, path, false);

	if (!err) {
		share_like(tempfile.fd, input);
		err = write_tempfile(trace, filter, os_basename(trace_title(input)), is_page(path),
				     tempfile.fd) ?:
		      tempfile_commit(&tempfile, path, true);
	}
	tempfile_close(&tempfile);
	if (err && !trace->diag.error)
		diag_error(&trace->diag, err, "cannot write %s: %s", path,
			   err == -EINVAL ? "it is not a regular file" : strerror(-err));
	return err;
}

static void draw(const struct model *model, const struct filter *filter, int width)
{
	struct summary summary;

	summary_make(&summary, model, filter);
	ascii_write(&summary, width ?: terminal_width(), terminal_has_colour(), stdout);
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
	err = trace_load_jobs(&trace, path, output ? EVENTS_ALL : EVENTS_LOCKS | EVENTS_VBLANKS,
			      &filter);
	if (!err && output)
		err = write_file(&trace, &filter, path, output);
	else if (!err)
		draw(trace.model, &filter, width);
	return trace_finish(&trace, err);
}
