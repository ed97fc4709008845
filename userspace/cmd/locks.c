// SPDX-License-Identifier: GPL-2.0
/* gpuline locks: sums up lock waits, from a trace or from the running kernel. */
#include <errno.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/live_session.h"
#include "output/locks.h"

/* Percentiles need every wait; this many take about half a gigabyte. */
#define MAX_LIVE_WAITS	4000000

struct locks_request {
	const char *input;
	struct lock_query query;
	enum format format;
	bool live;
	s64 duration;
	char **command;
};

static const char *opt_key(const char *arg, void *value)
{
	enum lock_key *key = value;

	for (*key = 0; *key < LOCK_KEYS; ++*key)
		if (lock_key_names[*key] && !strcmp(arg, lock_key_names[*key]))
			return NULL;
	return "caller, stack, lock, task, owner or holder";
}

static const char *opt_order(const char *arg, void *value)
{
	enum lock_figure *figure = value;

	for (*figure = 0; *figure < LOCK_FIGURES; ++*figure)
		if (!strcmp(arg, lock_figure_names[*figure]))
			return NULL;
	return "total, count, max, mean, p50 or p99";
}

static const char *opt_types(const char *arg, void *value)
{
	return lock_types_parse(value, arg) ? NULL :
	       "spinlock, rwlock, mutex, rwsem, percpu-rwsem, rtmutex, rt-rwlock or semaphore";
}

static const char *opt_cpus(const char *arg, void *value)
{
	static struct cpu_list cpus;

	*(const struct cpu_list **)value = &cpus;
	return cpu_list_parse(&cpus, arg) ? NULL : "a list such as 0,2-3";
}

static void check_request(const struct locks_request *request)
{
	if (request->query.folded && request->format != FORMAT_TEXT)
		options_fail("--folded excludes --json and --csv");
	if (request->query.filter.spinning && request->query.filter.sleeping)
		options_fail("--spinning and --sleeping exclude each other");
	if (request->live && request->input != options_default_input)
		options_fail("--live reads no file, such as '%s'; a command goes after '--'",
			     request->input);
	if (!request->live && request->duration)
		options_fail("--duration needs --live; to cut a trace use --from and --to");
	if (!request->live && *request->command)
		options_fail("locks reads one file, and runs '%s' only with --live",
			     *request->command);
}

static void parse(struct locks_request *request, int argc, char **argv)
{
	struct lock_query *query = &request->query;
	struct lock_filter *filter = &query->filter;
	const struct opt options[] = {
		{ 0, "live", NULL, "watch the running kernel, until COMMAND ends or Ctrl-C",
		  opt_true, &request->live },
		{ 'd', "duration", "TIME", "with --live, stop after this long",
		  opt_positive_duration, &request->duration },
		{ 'b', "by", "KEY",
		  "a row for each caller (default), stack, lock, task, owner or holder", opt_key,
		  &query->key },
		{ 's', "sort", "FIGURE", "by total (default), count, max, mean, p50 or p99",
		  opt_order, &query->order },
		{ 'n', "top", "N", "only the first N rows", opt_positive_int, &query->top },
		{ 0, "exact", NULL, "no estimates: leave samples out or, live, record every wait",
		  opt_true, &filter->exact },
		{ 0, "pending", NULL, "add up the waits that were still open instead", opt_true,
		  &query->pending },
		{ 0, "folded", NULL, "print folded stacks, for a flame graph", opt_true,
		  &query->folded },
		{ 0, "offsets", NULL, "show callers and holders with offsets, for faddr2line",
		  opt_true, &query->offsets },
		{ 't', "type", "LIST", "only these kinds of lock, such as mutex,rwsem:W", opt_types,
		  &filter->kinds },
		{ 0, "caller", "NAME", "only this caller; names may be shell patterns", opt_string,
		  &filter->caller },
		{ 0, "lock", "NAME", "only this lock, by name or address", opt_string,
		  &filter->lock },
		{ 0, "cpu", "LIST", "only waits that ended on these CPUs, such as 0,2-3", opt_cpus,
		  &filter->cpus },
		{ 0, "min-wait", "TIME", "only waits at least this long", opt_duration,
		  &filter->min_wait },
		{ 0, "spinning", NULL, "only waits that did not sleep", opt_true,
		  &filter->spinning },
		{ 0, "sleeping", NULL, "only waits that slept", opt_true, &filter->sleeping },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE | --live [-- COMMAND...]]",
		.description = "Add up the time spent waiting for the kernel's locks.",
		.options = options,
		.input = &request->input,
		.filter = &filter->common,
		.no_ring_filter = true,
		.format = &request->format,
		.runs_command = true,
	};

	request->command = options_parse(argc, argv, &usage);
	check_request(request);
}

static void warn_of_missing_data(const struct locks_request *request,
				 const struct lock_summary *summary, struct trace *trace)
{
	const struct model *model = trace->model;
	u32 sampled = 0, slept = 0, callers = 0, pending = 0, count = model->locks.waits.len;
	bool from_module = false;

	vec_for_each(source, &model->info->sources)
		from_module |= !strcmp(source->key, "gpuline_locks");
	vec_for_each(wait, &model->locks.waits) {
		sampled += !!(wait->flags & GPULINE_LOCK_SAMPLED);
		callers += !(wait->flags & GPULINE_LOCK_NO_STACK);
		slept += !!(wait->flags & GPULINE_LOCK_SLEPT);
		pending += wait->pending;
	}

	if (model->info->lock_drops)
		diag_warn(&trace->diag,
			  "%ju lock wait%s went unrecorded: too many were open at once for the module to follow",
			  (uintmax_t)model->info->lock_drops, plural(model->info->lock_drops));
	if (sampled && request->query.filter.exact)
		diag_warn(&trace->diag,
			  "--exact left out %u sampled wait%s, shorter than the threshold; to record every wait set the module's lock_threshold_ns to 0",
			  sampled, plural(sampled));
	if (count > pending && !callers && from_module)
		diag_warn(&trace->diag,
			  "the module captured no stack: its lock_stack_depth was 0, or its stack helper is not trusted; see 'gpuline doctor'");
	if (slept && request->query.key >= LOCK_BY_OWNER && ~model->types & BIT(EVENT_LOCK_HOLDER))
		diag_warn(&trace->diag,
			  "this trace has no lock_holder events, so owners are inferred and their functions unknown; 'gpuline record' adds them");
	if (!summary->rows.len && (request->query.pending ? pending : count - pending))
		diag_warn(&trace->diag, "no lock wait matches the filter; try without one");
	if (summary->pending.len && !request->query.pending &&
	    (request->query.folded || request->format == FORMAT_CSV))
		diag_warn(&trace->diag,
			  "%u more lock wait%s had not ended when the trace did; see --pending",
			  summary->pending.len, plural(summary->pending.len));
}

static void report(const struct locks_request *request, struct trace *trace)
{
	struct lock_summary summary = {};

	lock_summary_build(&summary, trace->model, &request->query);
	warn_of_missing_data(request, &summary, trace);
	locks_write(&summary, trace->model, &request->query, request->format, &trace->diag,
		    working_output());
	lock_summary_free(&summary);
}

static int watch(struct live_session *session, struct trace *trace)
{
	const struct locks *locks = &trace->model->locks;
	int err;

	while ((err = live_session_step(session, -1)) > 0) {
		cmd_warn(&trace->diag);
		if (locks->waits.len + locks->turns[TURNS_RELEASED].len < MAX_LIVE_WAITS)
			continue;
		recorder_stop(session->recorder, "too many lock waits to keep in memory");
		diag_warn(&trace->diag,
			  "stopped early, at %d lock events; a higher lock_threshold_ns records fewer",
			  MAX_LIVE_WAITS);
	}
	return err;
}

static int from_kernel(const struct locks_request *request)
{
	const struct record_config config = {
		.groups = RECORD_LOCKS,
		.stock_locks = true,
		.exact_locks = request->query.filter.exact,
		.command = *request->command ? request->command : NULL,
		.duration = request->duration,
	};
	struct trace trace = {};
	struct live_session session;
	int err, status;

	trace_begin(&trace);
	err = live_session_open(&session, config, &trace, EVENTS_LOCKS, NULL);
	if (!err && !config.command && !config.duration && isatty(STDERR_FILENO))
		fputs("gpuline: watching lock waits; press Ctrl-C for the report\n", stderr);
	err = live_session_finish(&session, err ?: watch(&session, &trace));
	if (!err) {
		model_finalize(trace.model, session.info);
		report(request, &trace);
	}

	status = err ? 0 : recorder_status(session.recorder)->exit_status;
	live_session_close(&session);
	return trace_finish(&trace, err) ?: status;
}

int cmd_locks(int argc, char **argv)
{
	struct locks_request request = { .query.filter = LOCK_FILTER_ALL };
	struct trace trace = {};
	int err;

	parse(&request, argc, argv);
	if (request.live)
		return from_kernel(&request);

	err = trace_load(&trace, request.input, EVENTS_LOCKS | EVENTS_CPU);
	/* A trace with the lock events enabled but no waits is a valid result, not an error. */
	if (!err && !(trace.model->info->types & EVENTS_LOCKS))
		err = diag_error(&trace.diag, -ENODATA,
				 "%s has no lock events; record with 'gpuline record' or 'trace-cmd record -e gpuline'",
				 trace_title(request.input));
	if (!err)
		report(&request, &trace);
	return trace_finish(&trace, err);
}
