// SPDX-License-Identifier: GPL-2.0
/* Loads a trace for the commands that read one. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "input/input.h"
#include "output/report/report.h"
#include "record/store/store.h"
#include "util/os.h"

#define PROGRESS_DELAY_NS	(500 * NSEC_PER_MSEC)
#define PROGRESS_PERIOD_NS	(100 * NSEC_PER_MSEC)

static s64 next_progress;
static bool progress_shown;

static void show_progress(u64 done, u64 total)
{
	if (os_now() < next_progress)
		return;
	next_progress = os_now() + PROGRESS_PERIOD_NS;
	progress_shown = true;
	fprintf(stderr, "\rgpuline: reading, %s", units_size(done).text);
	if (total)
		fprintf(stderr, " of %s", units_size(total).text);
	fputs("\033[K", stderr);
}

const char *trace_title(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

const char *trace_argument(const char *path)
{
	return path == options_default_input ? NULL : path;
}

void trace_begin(struct trace *trace)
{
	trace->names = names_new();
	trace->model = model_new(trace->names);
}

int trace_load(struct trace *trace, const char *path, u32 types)
{
	struct input_config config = {
		.diag = &trace->diag,
		.types = types | EVENTS_JOBS,
		.progress = isatty(STDERR_FILENO) ? show_progress : NULL,
	};
	struct event_thread *thread;
	struct event_sink sink;
	int err;

	trace_begin(trace);
	config.names = trace->names;
	sink = model_sink(trace->model);
	thread = event_thread_new(&sink);
	next_progress = os_now() + PROGRESS_DELAY_NS;
	err = input_open(&trace->input, path, &config) ?: input_read(trace->input, &sink);
	if (progress_shown)
		fputs("\r\033[K", stderr);
	event_thread_finish(thread);
	if (err)
		return err;
	model_finalize(trace->model, input_info(trace->input));
	vec_for_each(interruption, &trace->model->interruptions)
		diag_warn(&trace->diag, "%s: %s", trace_title(path),
			  words_interruption(trace->model, interruption).text);
	return 0;
}

int trace_check_jobs(struct trace *trace, const char *path, const struct filter *filter)
{
	const struct model *model = trace->model;
	const char *name = trace_title(path);

	if (!model->jobs.len && !model->timeouts.len)
		return diag_error(&trace->diag, -ENODATA, model->info->lost_events ?
				  "%s has lost events, and no GPU job is among the rest" :
				  "%s has no GPU job events; record with 'gpuline record' or 'trace-cmd record -e gpuline'",
				  name);
	vec_for_each(job, &model->jobs)
		if (filter_job(filter, model, job))
			return 0;
	if (model->jobs.len)
		diag_warn(&trace->diag,
			  "none of the %u jobs in %s, which lasts %s, matches the filter; 'gpuline report' without one lists the rings and clients",
			  model->jobs.len, name, units_duration(model->end - model->start).text);
	return 0;
}

int trace_load_jobs(struct trace *trace, const char *path, u32 types, const struct filter *filter)
{
	return trace_load(trace, path, types) ?: trace_check_jobs(trace, path, filter);
}

int trace_load_streams(struct trace *trace, const char *path, const struct filter *filter,
		       struct streams *streams)
{
	int err = trace_load(trace, path, EVENTS_ALL);

	if (err)
		return err;
	streams_find(streams, trace->model, filter);
	if (streams->list.len)
		return 0;
	if (!filter_is_all(filter))
		return diag_error(&trace->diag, -ENODATA,
				  "nothing that draws in %s matches the filter; 'gpuline frames' without one lists the programs",
				  trace_title(path));
	return diag_error(&trace->diag, -ENODATA,
			  "%s has no program or screen with five frames or more; record with 'gpuline record' while it draws",
			  trace_title(path));
}

int trace_load_stutter(struct trace *trace, const char *path, const struct filter *filter,
		       struct streams *streams, u32 number)
{
	int err = trace_load_streams(trace, path, filter, streams);
	u32 count = streams->stutters.len;

	if (err || number <= count)
		return err;
	return diag_error(&trace->diag, -ENOENT, "%s has %s; 'gpuline frames' sums it up",
			  trace_title(path), !count ? "no stutter" :
			  phrase("only %u stutter%s", count, plural(count)).text);
}

int trace_create_output(struct tempfile *file, const char *input, const char *path)
{
	struct stat trace = {}, own;
	bool known = !(strcmp(input, "-") ? stat(input, &trace) : fstat(STDIN_FILENO, &trace));
	mode_t mask = umask(0);
	int err;

	umask(mask);
	*file = (struct tempfile){ .fd = -1 };
	if (known && !stat(path, &own) && own.st_dev == trace.st_dev && own.st_ino == trace.st_ino)
		return -ETXTBSY;
	err = outfile_create(file, path, false);
	if (err || !S_ISREG(trace.st_mode) || fstat(file->fd, &own))
		return err;
	if (own.st_gid != trace.st_gid && !(trace.st_mode & 0004))
		mask |= 0070;
	fchmod(file->fd, (trace.st_mode | 0600) & 0666 & ~mask);
	return 0;
}

int trace_commit_output(struct trace *trace, struct tempfile *file, const char *path, int err)
{
	err = err ?: tempfile_commit(file, path, true);
	tempfile_close(file);
	if (!err || trace->diag.error)
		return err;
	return diag_error(&trace->diag, err, "cannot write %s: %s", path,
			  err == -ETXTBSY ? "it is the input; choose another path with -o" :
			  err == -EINVAL ? "it is not a regular file" : strerror(-err));
}

int trace_finish(struct trace *trace, int err)
{
	int status = cmd_finish(&trace->diag, err);

	model_free(trace->model);
	input_close(trace->input);
	names_free(trace->names);
	*trace = (struct trace){};
	return status;
}

void trace_close(struct trace *trace, const char *prefix, struct diag *diag)
{
	vec_for_each(warning, &trace->diag.warnings)
		diag_warn(diag, "%s%s", prefix, *warning);
	if (trace->diag.error)
		diag_error(diag, 0, "%s", trace->diag.error);
	diag_free(&trace->diag);
	trace_finish(trace, 0);
}
