// SPDX-License-Identifier: GPL-2.0
/* Loads a trace for the commands that read one. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "input/input.h"
#include "output/report/report.h"
#include "record/store/store.h"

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

static void trace_free(struct trace *trace)
{
	streams_free(&trace->streams);
	diag_free(&trace->diag);
	model_free(trace->model);
	input_close(trace->input);
	names_free(trace->names);
	*trace = (struct trace){};
}

void trace_focus(struct trace *trace, const char *path, const struct filter *window)
{
	struct stat st;

	trace->focus.from = window ? window->from : 0;
	trace->focus.to = window ? window->to : TIME_MAX;
	trace->focus.period = FOCUS_PERIOD;
	/* A pipe cannot be read again. */
	trace->focus.thin = strcmp(path, "-") != 0 && !stat(path, &st) && S_ISREG(st.st_mode);
}

bool trace_read_again(struct trace *trace)
{
	const struct focus old = trace->focus;

	if (old.missed) {
		trace_free(trace);
		trace->focus = (struct focus){ old.from, old.to, old.frames, .period = old.period };
	}
	return old.missed;
}

int trace_load(struct trace *trace, const char *path, u32 types)
{
	struct input_config config = {
		.diag = &trace->diag,
		.types = types | EVENTS_JOBS,
		.progress = working_progress,
	};
	struct event_thread *thread;
	struct event_sink sink;
	int err;

	trace_begin(trace);
	config.names = trace->names;
	working_on("reading", -1);
	err = input_open(&trace->input, path, &config);
	if (err)
		return err;
	sink = focus_sink(&trace->focus, trace->model, input_info(trace->input));
	thread = event_thread_new(&sink);
	err = input_read(trace->input, &sink);
	event_thread_finish(thread);
	if (err)
		return err;
	working_on("analysing", -1);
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
	u32 jobs = model->jobs.len + trace->focus.jobs_dropped;

	if (!jobs && !model->timeouts.len)
		return diag_error(&trace->diag, -ENODATA, model->info->lost_events ?
				  "%s has lost events, and no GPU job is among the rest" :
				  "%s has no GPU job events; record with 'gpuline record' or 'trace-cmd record -e gpuline'",
				  name);
	vec_for_each(job, &model->jobs)
		if (filter_job(filter, model, job))
			return 0;
	if (jobs)
		diag_warn(&trace->diag,
			  "none of the %u jobs in %s, which lasts %s, matches the filter; 'gpuline report' without one lists the rings and clients",
			  jobs, name, units_duration(model->end - model->start).text);
	return 0;
}

int trace_load_frames(struct trace *trace, const char *path, const struct filter *filter)
{
	int err;

	trace->focus.frames = true;
	do {
		err = trace_load(trace, path, EVENTS_ALL);
		if (!err)
			streams_find(&trace->streams, trace->model, filter);
	} while (!err && trace_read_again(trace));
	return err;
}

int trace_load_stutter(struct trace *trace, const char *path, const struct filter *filter,
		       u32 number)
{
	int err = trace_load_frames(trace, path, filter);
	u32 count = trace->streams.stutters.len;

	if (err || (trace->streams.list.len && number <= count))
		return err;
	if (trace->streams.list.len)
		return diag_error(&trace->diag, -ENOENT, "%s has %s; 'gpuline frames' sums it up",
				  trace_title(path), !count ? "no stutter" :
				  phrase("only %u stutter%s", count, plural(count)).text);
	if (!filter_is_all(filter))
		return diag_error(&trace->diag, -ENODATA,
				  "nothing that draws in %s matches the filter; 'gpuline frames' without one lists the programs",
				  trace_title(path));
	return diag_error(&trace->diag, -ENODATA,
			  "%s has no program or screen with five frames or more; record with 'gpuline record' while it draws",
			  trace_title(path));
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
	working_on("writing", file->fd);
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
	working_on(NULL, -1);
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

	trace_free(trace);
	return status;
}

void trace_close(struct trace *trace, const char *prefix, struct diag *diag)
{
	vec_for_each(warning, &trace->diag.warnings)
		diag_warn(diag, "%s%s", prefix, *warning);
	if (trace->diag.error)
		diag_error(diag, 0, "%s", trace->diag.error);
	trace_free(trace);
}
