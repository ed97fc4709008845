// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "output/frames/frames.h"
#include "output/report/report.h"
#include "util/span.h"

struct why_request {
	const char *input;
	struct filter filter;
	enum format format;
	struct why_style style;
	bool dot, frame;
	const char *which;	/* the argument of --frame */
	s32 stutter;		/* its number, or 0 */
	const char *job;
	struct fence_id fence;
};

static const char *opt_frame(const char *arg, void *value)
{
	struct why_request *request = value;

	request->frame = true;
	request->which = arg;
	return NULL;
}

/* Parses what fence_text() writes. For "?:N", the context becomes FENCE_UNNAMED. */
static bool parse_fence(struct span text, struct fence_id *id)
{
	id->context = FENCE_UNNAMED;
	return (span_eat(&text, "?") || span_eat_u64(&text, &id->context)) &&
	       span_eat(&text, ":") && span_eat_u64(&text, &id->seqno) && !text.len;
}

static void parse(struct why_request *request, int argc, char **argv)
{
	const struct opt options[] = {
		{ 'f', "frame", "[WHICH]",
		  "the slowest frame: by a marker's name, vblank, crtc:N or vblank:SEQ",
		  opt_frame, request },
		{ 's', "stutter", "[N]", "stutter N of 'gpuline frames', by default the worst",
		  opt_stutter, &request->stutter },
		{ 'a', "all", NULL, "list every segment of the path", opt_true,
		  &request->style.unfolded },
		{ 0, "dot", NULL, "print the dependency graph, for Graphviz", opt_true,
		  &request->dot },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE] [CONTEXT:SEQNO]",
		.description =
			"Say why a job (by default the slowest) or a frame was late, or what stuttered.",
		.options = options,
		.input = &request->input,
		.filter = &request->filter,
		.format = &request->format,
		.no_csv = true,
		.max_operands = 1,
	};
	const char *operand = *options_parse(argc, argv, &usage);

	if (request->dot && request->format != FORMAT_TEXT)
		options_fail("--dot and --json exclude each other");
	if (request->stutter && (request->frame || request->dot))
		options_fail("--stutter and --%s exclude each other",
			     request->dot ? "dot" : "frame");
	if (request->stutter && operand)
		options_fail("why does not expect '%s'; a stutter's number is written --stutter=N",
			     operand);
	if (!operand)
		return;
	if (parse_fence(span_of(operand), &request->fence))
		request->job = operand;
	if (request->frame && request->job)
		options_fail("a job and --frame exclude each other");
	if (request->which)
		options_fail("why does not expect '%s'", operand);
	if (request->frame)
		request->which = operand;
	else if (!request->job)
		options_fail("'%s' names no job; expected CONTEXT:SEQNO, such as 41:902", operand);
}

static u32 find_job(const struct model *model, struct fence_id id)
{
	if (id.context != FENCE_UNNAMED)
		return job_find(model, id);
	vec_for_each(job, &model->jobs)
		if (job->fence.context & FENCE_UNNAMED && job->fence.seqno == id.seqno)
			return job - model->jobs.at;
	return NONE;
}

static int explain_job(struct why *why, struct trace *trace, const struct paths *paths,
		       const struct why_request *request)
{
	u32 job = request->job ? find_job(trace->model, request->fence) :
				 why_slowest_job(trace->model, &request->filter);

	if (request->job && !filter_is_all(&request->filter))
		diag_warn(&trace->diag, "a filter only chooses a job, and has no effect on %s",
			  request->job);
	if (job != NONE) {
		why_job(why, paths, job);
		return 0;
	}
	if (request->job)
		return diag_error(&trace->diag, -ENOENT,
				  "%s has no job %s; 'gpuline jobs' lists those it has",
				  trace_title(request->input), request->job);
	return diag_error(&trace->diag, -ENOENT,
			  "no job of %s matches the filter; 'gpuline report' lists its rings and clients",
			  trace_title(request->input));
}

static int explain_frame(struct why *why, struct trace *trace, const struct paths *paths,
			 const struct why_request *request)
{
	struct frames frames = {};
	int err = 0;

	frames_select(&frames, trace->model, &request->filter, request->which);
	if (frames.doubtful_ns > (frames.list.len ? frame_ns(frames_worst(&frames)) : 0))
		diag_warn(&trace->diag,
			  "the frame at %s s may have taken %s, but events are missing there, so its end may be another's",
			  units_seconds(frames.doubtful_from - trace->model->start).text,
			  units_duration(frames.doubtful_ns).text);
	if (frames.list.len)
		why_frame(why, paths, frames_worst(&frames), &frames.culprit);
	else if (request->which || !filter_is_all(&request->filter))
		err = diag_error(&trace->diag, -ENOENT,
				 "no frame of %s matches; 'gpuline frames' lists what draws, and 'gpuline report' the markers and vblanks",
				 trace_title(request->input));
	else
		err = diag_error(&trace->diag, -ENOENT,
				 "%s has no program or screen that draws frames; record with 'gpuline record' while it does",
				 trace_title(request->input));
	vec_free(&frames.list);
	return err;
}

/* The slowest job is often a harmless one in the background, so say what is really wrong. */
static void print_findings(struct trace *trace, const struct why_request *request, u32 job)
{
	struct findings findings;
	struct summary summary;

	summary_make(&summary, trace->model, &request->filter);
	findings_make(&findings, &summary, &trace->streams, trace_argument(request->input));
	if (!findings.list.len)
		printf("\n%s\n", findings.healthy.text);
	vec_filter(finding, &findings.list, finding->job != job);
	if (findings.list.len) {
		puts("\nThat is only the slowest job. The trace also shows:");
		findings_write_text(&findings, stdout);
	}
	vec_free(&findings.list);
	summary_free(&summary);
}

static bool wants_findings(const struct why_request *request)
{
	return !request->job && !request->frame && !request->dot && request->format == FORMAT_TEXT;
}

static int explain_stutter(struct trace *trace, const struct why_request *request)
{
	int err = trace_load_stutter(trace, request->input, &request->filter, request->stutter);

	if (!err)
		stutter_write(&trace->streams, &trace->streams.stutters.at[request->stutter - 1],
			      request->format, &request->style, &trace->diag, working_output());
	return err;
}

static int load(struct trace *trace, const struct why_request *request)
{
	const char *path = request->input;

	if (!request->frame)
		return (wants_findings(request) ? trace_load_frames(trace, path, &request->filter) :
						  trace_load(trace, path, EVENTS_JOBS)) ?:
		       trace_check_jobs(trace, path, &(const struct filter)FILTER_ALL);
	/* "--frame vblank" without '=' takes "vblank" as the file name, so explain that mistake. */
	if (!request->which && path != options_default_input && strcmp(path, "-") != 0 &&
	    access(path, F_OK) && errno == ENOENT)
		return diag_error(&trace->diag, -ENOENT,
				  "cannot open %s: %s; if that names a frame, write --frame='%s'",
				  path, strerror(ENOENT), path);
	return trace_load(trace, path, EVENTS_ALL);
}

int cmd_why(int argc, char **argv)
{
	struct why_request request = { .filter = FILTER_ALL };
	struct paths *paths = NULL;
	struct trace trace = {};
	struct why why = {};
	int err;

	parse(&request, argc, argv);
	request.style.colour = terminal_has_colour();
	/* A job's path can go back to the start of the trace. */
	trace_focus(&trace, request.input, request.stutter ? &request.filter : NULL);
	if (request.stutter)
		return trace_finish(&trace, explain_stutter(&trace, &request));
	do {
		why_free(&why);
		paths_free(paths);
		err = load(&trace, &request);
		paths = err ? NULL : paths_new(trace.model);
		err = err ?: (request.frame ? explain_frame : explain_job)(&why, &trace, paths,
									   &request);
	} while (trace_read_again(&trace));
	working_output();
	if (!err && request.dot)
		why_write_dot(&why, stdout);
	else if (!err && request.format == FORMAT_JSON)
		why_write_json(&why, &trace.diag, stdout);
	else if (!err)
		why_write_text(&why, &request.style, stdout);
	if (!err && wants_findings(&request))
		print_findings(&trace, &request, why.job);
	why_free(&why);
	paths_free(paths);
	return trace_finish(&trace, err);
}
