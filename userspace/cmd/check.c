// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>

#include "cmd/cmd.h"
#include "output/verdict.h"

#define MAX_BUDGETS	1000
#define MAX_LINE	1024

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
			"  METRIC    errors, kills, hangs, stuck, stutters, lost, lock.max, lock.total; or .pN\n"
			"            or .max after latency, wait, dependency, scheduler, hw_queue, execution,\n"
			"            device, frametime or frame\n"
			"  LIMIT     a time or a count; +2ms, +0 or +10% over the baseline\n"
			"  SELECTOR  dev, ring, pid, comm; name for frames; caller for locks\n"
			"Without budgets: errors=0 hangs=0 stuck=0 lost=0 and, with a baseline,\n"
			"latency.p50=+10% latency.p99=+25%.",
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

/* @line is the line number in the budget file, or 0 for a budget from elsewhere. */
static void add_budget(struct verdicts *verdicts, const struct check_request *request,
		       const char *text, u32 line)
{
	struct verdict *verdict = vec_add(&verdicts->list);
	const char *expected = NULL;

	if (verdicts->list.len > MAX_BUDGETS)
		options_fail("check takes at most %d budgets", MAX_BUDGETS);
	budget_parse(&verdict->budget, text, &request->filter, &expected);
	if (!expected && verdict->budget.kind != LIMIT_ABSOLUTE && !request->baseline)
		expected = "--baseline, since it is relative";
	if (expected && line)
		options_fail("%s:%u: the budget '%s' needs %s", request->file, line, text,
			     expected);
	if (expected)
		options_fail("the budget '%s' needs %s", text, expected);
}

static char *strip(char *line)
{
	size_t len = strcspn(line, "#");

	while (len && isspace((unsigned char)line[len - 1]))
		len--;
	line[len] = '\0';
	return line + strspn(line, " \t");
}

static int read_budgets(struct verdicts *verdicts, const struct check_request *request,
			struct diag *diag)
{
	FILE *file = fopen(request->file, "re");
	char line[MAX_LINE];
	int err = 0;

	for (u32 number = 1; file && fgets(line, sizeof(line), file); number++) {
		const char *text;

		if (!strchr(line, '\n') && !feof(file))
			options_fail("%s:%u is not text, or is longer than %d bytes", request->file,
				     number, MAX_LINE - 2);
		text = strip(line);
		if (*text)
			add_budget(verdicts, request, text, number);
	}
	if (!file || ferror(file))
		err = diag_error(diag, -errno, "cannot read the budgets in %s: %s", request->file,
				 strerror(errno));
	if (file)
		fclose(file);
	if (!err && !verdicts->list.len)
		options_fail("%s holds no budget; write one a line, such as errors=0",
			     request->file);
	return err;
}

static int add_budgets(struct verdicts *verdicts, const struct check_request *request,
		       struct diag *diag)
{
	static const char *const implied[] = {
		"errors=0", "hangs=0", "stuck=0", "lost=0", "latency.p50=+10%", "latency.p99=+25%",
	};
	int err = request->file ? read_budgets(verdicts, request, diag) : 0;

	if (err)
		return err;
	vec_for_each(text, &request->given)
		add_budget(verdicts, request, *text, 0);
	if (verdicts->list.len)
		return 0;

	for (u32 i = 0; i < ARRAY_SIZE(implied); i++)
		if (request->baseline || !strchr(implied[i], '+'))
			add_budget(verdicts, request, implied[i], 0);
	vec_for_each(verdict, &verdicts->list)
		verdict->budget.implied = true;
	return 0;
}

static int measure(struct verdicts *verdicts, struct trace *trace, const char *path, bool baseline)
{
	u32 types = 0;
	int err;

	vec_for_each(verdict, &verdicts->list)
		types |= budget_event_types(&verdict->budget);
	err = trace_load(trace, path, types);
	if (err)
		return err;
	vec_for_each(verdict, &verdicts->list)
		budget_measure(&verdict->budget, trace->model,
			       baseline ? &verdict->baseline : &verdict->found);
	return 0;
}

/* Frees the baseline before the trace is read, so that only one is in memory at a time. */
static int measure_baseline(struct verdicts *verdicts, const char *path, struct diag *diag)
{
	struct trace old = {};
	int err = measure(verdicts, &old, path, true);
	bool used = false;

	vec_for_each(warning, &old.diag.warnings)
		diag_warn(diag, "in the baseline: %s", *warning);
	if (err && old.diag.error)
		diag_error(diag, err, "%s", old.diag.error);
	diag_free(&old.diag);
	trace_finish(&old, 0);

	vec_for_each(verdict, &verdicts->list)
		used |= verdict->budget.kind != LIMIT_ABSOLUTE;
	if (!used)
		diag_warn(diag,
			  "no budget is relative to the baseline; such a limit starts with '+'");
	return err;
}

int cmd_check(int argc, char **argv)
{
	struct check_request request = { .filter = FILTER_ALL };
	struct verdicts verdicts = {};
	struct trace trace = {};
	bool broken;
	int err;

	parse(&request, argc, argv);
	err = add_budgets(&verdicts, &request, &trace.diag);
	if (!err && request.baseline)
		err = measure_baseline(&verdicts, request.baseline, &trace.diag);
	err = err ?: measure(&verdicts, &trace, request.input, false);
	if (!err) {
		verdicts_decide(&verdicts);
		if (request.format == FORMAT_JSON)
			verdicts_write_json(&verdicts, trace.model, &trace.diag, stdout);
		else
			verdicts_write_ktap(&verdicts, trace.model, stdout);
	}

	broken = verdicts_count(&verdicts, OUTCOME_FAIL);
	vec_for_each(verdict, &verdicts.list)
		budget_free(&verdict->budget);
	vec_free(&verdicts.list);
	vec_free(&request.given);
	return trace_finish(&trace, err) ?: (broken ? EXIT_BUDGET : EXIT_SUCCESS);
}
