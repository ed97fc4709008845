// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "input/text/text.h"
#include "output/common/phrase.h"
#include "output/verdict.h"
#include "util/os.h"

#define MAX_BUDGETS	1000

struct check_request {
	const char *input, *baseline, *file;
	struct filter filter;
	enum format format;
	VEC(const char *) given;	/* with --budget */
};

static const char *opt_budget(const char *arg, void *value)
{
	struct check_request *request = value;

	vec_push(&request->given, arg);
	return NULL;
}

static void parse(struct check_request *request, int argc, char **argv)
{
	const struct opt options[] = {
		{ 'b', "budget", "BUDGET", "keep this budget; may be repeated", opt_budget,
		  request },
		{ 0, "budget-file", "FILE", "keep the budgets in FILE, one a line", opt_string,
		  &request->file },
		{ 0, "baseline", "OLD", "the trace that limits such as +10% are relative to",
		  opt_string, &request->baseline },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE]",
		.description =
			"Hold a trace against budgets, and print KTAP. Exits with 3 if one is broken.\n\n"
			"A BUDGET is METRIC=LIMIT[,SELECTOR=VALUE]..., such as latency.p99=16ms,ring=gfx.\n"
			"  METRIC    errors, kills, hangs, stuck, stutters, lost, lock.max, lock.total; or .pN,\n"
			"            .mean or .max after latency, wait, dependency, scheduler, hw_queue,\n"
			"            execution, device, frametime or frame\n"
			"  LIMIT     a time or a count; +2ms, +0 or +10% over the baseline\n"
			"  SELECTOR  dev, ring, pid, comm; name for frames; caller for locks\n"
			"Without budgets: errors=0 hangs=0 stuck=0 lost=0 and, with a baseline,\n"
			"latency.p50=+10% latency.p99=+25%, for all jobs and for each client's.",
		.options = options,
		.input = &request->input,
		.filter = &request->filter,
		.format = &request->format,
		.no_csv = true,
	};

	options_parse(argc, argv, &usage);
	if (request->baseline && !strcmp(request->baseline, "-") && !strcmp(request->input, "-"))
		options_fail("the trace and the baseline cannot both be standard input");
}

/* @line is the line number in the budget file, or 0 for a budget from the command line. */
static void add_budget(struct verdicts *verdicts, const struct check_request *request,
		       const char *text, u32 line, struct diag *diag)
{
	const char *expected = verdicts_add(verdicts, text, &request->filter);
	const struct budget *budget = &verdicts->list.at[verdicts->list.len - 1].budget;
	struct phrase where = line ? phrase("%s:%u: ", request->file, line) : (struct phrase){ "" };

	if (verdicts->list.len > MAX_BUDGETS)
		options_fail("check takes at most %d budgets", MAX_BUDGETS);
	if (!expected && budget->kind != LIMIT_ABSOLUTE && !request->baseline)
		expected = "--baseline, since it is relative";
	if (expected)
		options_fail("%sthe budget '%.200s' needs %s", where.text, text, expected);
	if (budget->lacks_unit)
		diag_warn(diag, "%sthe limit of '%s' has no unit, and so is in seconds; %s",
			  where.text, text, "write ns, us, ms or s after it");
}

static int read_budgets(struct verdicts *verdicts, const struct check_request *request,
			struct diag *diag)
{
	struct bytebuf file = {};
	int err = os_read(&file, AT_FDCWD, "%s", request->file);
	struct span rest = bytebuf_span(&file);
	char *copy = NULL;

	if (rest.len && paste_classify(rest) != PASTE_TEXT)
		options_fail("%s is not text; save it as UTF-8", request->file);
	err = err ?: paste_clean(&rest, &copy);
	for (u32 number = 1; !err && rest.len; number++) {
		char *line = budget_take_line(&rest);

		if (*line)
			add_budget(verdicts, request, line, number, diag);
		free(line);
	}
	free(copy);
	free(file.at);
	if (err)
		return diag_error(diag, err, "cannot read the budgets in %s: %s", request->file,
				  strerror(-err));
	if (!verdicts->list.len)
		options_fail("%s holds no budget; write one a line, such as errors=0",
			     request->file);
	return 0;
}

/* Frees the baseline before the trace is read, so that only one is in memory at a time. */
static int measure_baseline(struct verdicts *verdicts, const char *path, struct diag *diag)
{
	struct trace old = {};
	int err = trace_load(&old, path, verdicts->types);

	if (!err)
		verdicts_measure_baseline(verdicts, old.model);
	trace_close(&old, "in the baseline: ", diag);
	vec_for_each(verdict, &verdicts->list)
		if (verdict->budget.kind != LIMIT_ABSOLUTE)
			return err;
	diag_warn(diag, "no budget is relative to the baseline; such a limit starts with '+'");
	return err;
}

int cmd_check(int argc, char **argv)
{
	struct check_request request = { .filter = FILTER_ALL };
	struct verdicts verdicts = {};
	struct trace trace = {};
	int err;

	parse(&request, argc, argv);
	err = request.file ? read_budgets(&verdicts, &request, &trace.diag) : 0;
	vec_for_each(text, &request.given)
		add_budget(&verdicts, &request, *text, 0, &trace.diag);
	if (!verdicts.list.len)
		verdicts_add_defaults(&verdicts, &request.filter, request.baseline);
	if (!err && request.baseline)
		err = measure_baseline(&verdicts, request.baseline, &trace.diag);
	err = err ?: trace_load(&trace, request.input, verdicts.types);
	if (!err) {
		verdicts_decide(&verdicts, trace.model);
		vec_for_each(verdict, &verdicts.list)
			if (request.file && verdict->found.value < 0 &&
			    strchr(verdict->budget.text, '#'))
				diag_warn(&trace.diag, "in '%s', the '#' is part of a name; %s",
					  verdict->budget.text, "to start a comment, write '# '");
		verdicts_write(&verdicts, trace.model, request.format, &trace.diag,
			       working_output());
	}

	verdicts_free(&verdicts);
	vec_free(&request.given);
	return trace_finish(&trace, err) ?:
	       (verdicts.counts[OUTCOME_FAIL] ? EXIT_BUDGET : EXIT_SUCCESS);
}
