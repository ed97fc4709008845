// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/verdict.h"

int cmd_diff(int argc, char **argv)
{
	struct filter filter = FILTER_ALL;
	enum format format = FORMAT_TEXT;
	const struct usage usage = {
		.synopsis = "[OPTION...] BEFORE AFTER",
		.description = "Say what changed between two traces, and if by more than noise.",
		.filter = &filter, .format = &format, .max_operands = RUNS,
	};
	char **paths = options_parse(argc, argv, &usage);
	struct diff diff = {};
	struct diag diag = {};
	int err = 0;

	if (!paths[BEFORE] || !paths[AFTER])
		options_fail("diff needs two traces, BEFORE and AFTER");
	if (!strcmp(paths[BEFORE], "-") && !strcmp(paths[AFTER], "-"))
		options_fail("the two traces cannot both be standard input");
	/* Only one trace is in memory at a time. */
	for (enum run run = BEFORE; run < RUNS && !err; run++) {
		struct trace trace = {};

		err = trace_load(&trace, paths[run], EVENTS_ALL) ?:
		      trace_check_jobs(&trace, paths[run], &filter);
		if (!err)
			diff_measure(&diff, run, trace.model, &filter);
		trace_close(&trace, "", &diag);
	}
	if (!err) {
		diff_compare(&diff);
		diff_write(&diff, format, &diag, working_output());
	}
	diff_free(&diff);
	return cmd_finish(&diag, err);
}
