// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "input/binary/dat.h"
#include "output/common/phrase.h"

/* A stutter is judged by the frames around it. This many are kept on each side, and this long. */
#define MARGIN_FRAMES	32
#define MARGIN_NS	(500 * NSEC_PER_MSEC)

/* The culprit may have been queued, or got its CPU, long before the frame that it held up. */
static void choose_around(struct trim_range *range, const struct streams *streams,
			  const struct stutter *stutter)
{
	const struct model *model = streams->model;
	const struct stream *stream = &streams->list.at[stutter->stream];
	const struct segment *culprit = &stutter->culprit.segment;
	u32 first = stutter->first - min(stutter->first, (u32)MARGIN_FRAMES);
	u32 end = min(stutter->first + stutter->count + MARGIN_FRAMES, stream->frames.len);
	u32 task = culprit->cause == CAUSE_CPU ? culprit->rival : culprit->task;
	const struct slice *slice = task == NONE || !cause_is_task(culprit->cause) ? NULL :
				    task_slice_at(&model->tasks.at[task], culprit->from);
	s64 from = min(stream->frames.at[first].from, stutter->from - MARGIN_NS);

	if (slice)
		from = min(from, slice->from);
	if (culprit->job != NONE)
		from = min(from, model->jobs.at[culprit->job].seen);
	range->from = max(from, model->start);
	range->to = min(max(stream->frames.at[end - 1].end, stutter->to + MARGIN_NS), model->end);
}

static int write_file(struct trace *trace, const struct trim_range *range, const char *input,
		      const char *path)
{
	struct tempfile file;
	int err = trace_create_output(&file, input, path) ?:
		  dat_trim(input_dat(trace->input), range, file.fd);
	u64 size = err ? 0 : lseek(file.fd, 0, SEEK_END);

	err = trace_commit_output(trace, &file, path, err);
	if (!err)
		text_printf(stdout, "Wrote %s (%s): %s s to %s s of the trace%s.\n", path,
			    units_size(size).text,
			    units_seconds(range->from - trace->model->start).text,
			    units_seconds(range->to - trace->model->start).text,
			    range->redact ? ", without the host's name and kernel addresses" : "");
	return err;
}

int cmd_trim(int argc, char **argv)
{
	struct filter filter = FILTER_ALL;
	const char *path, *output = NULL;
	struct trim_range range = {};
	struct trace trace = {};
	s32 stutter = 0;
	const struct opt options[] = {
		{ 'o', "output", "FILE", "write the new trace.dat here", opt_string, &output },
		{ 's', "stutter", "[N]", "keep stutter N of 'gpuline frames', by default the worst",
		  opt_stutter, &stutter },
		{ 0, "redact", NULL, "leave out the host name and kernel addresses", opt_true,
		  &range.redact },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE] -o FILE",
		.description = "Copy a range or a stutter to a smaller trace.dat, or redact one.",
		.options = options, .input = &path, .filter = &filter,
	};
	int err;

	options_parse(argc, argv, &usage);
	if (!output || !strcmp(output, "-"))
		options_fail("trim needs -o FILE, the trace to write");
	if (!stutter && (filter.dev || filter.ring || filter.comm || filter.pid != PID_UNKNOWN))
		options_fail("trim keeps every task and ring; a filter only chooses a --stutter");
	trace_focus(&trace, path, NULL);
	err = stutter ? trace_load_stutter(&trace, path, &filter, stutter) :
			trace_load(&trace, path, EVENTS_ALL);
	if (!err && !input_dat(trace.input))
		err = diag_error(&trace.diag, -EINVAL,
				 "%s is text, and trim takes a trace.dat; cut it with an editor",
				 trace_title(path));
	if (!err && filter.from > trace.model->end - trace.model->start)
		err = diag_error(&trace.diag, -ERANGE, "%s lasts only %s; choose an earlier --from",
				 trace_title(path),
				 units_duration(trace.model->end - trace.model->start).text);
	if (!err) {
		range.from = filter_from(&filter, trace.model);
		range.to = filter_to(&filter, trace.model);
		if (stutter)
			choose_around(&range, &trace.streams,
				      &trace.streams.stutters.at[stutter - 1]);
		/* The events from which such a gap was inferred are not copied. */
		vec_for_each(gap, &trace.model->interruptions)
			if (gap->from < range.from)
				meta_interrupt(&input_dat(trace.input)->meta, *gap);
		err = write_file(&trace, &range, path, output);
	}
	return trace_finish(&trace, err);
}
