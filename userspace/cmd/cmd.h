/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands, and what they share. Only cmd/ reads options, prints errors or exits. */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "cmd/options.h"
#include "input/input.h"

#define EXIT_USAGE	2
#define EXIT_BUDGET	3

/* Each returns the exit status. */
int cmd_record(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_jobs(int argc, char **argv);
int cmd_timeline(int argc, char **argv);
int cmd_why(int argc, char **argv);
int cmd_locks(int argc, char **argv);
int cmd_top(int argc, char **argv);
int cmd_check(int argc, char **argv);
int cmd_doctor(int argc, char **argv);

/* A trace read into a settled model. All zeroes is an empty one. */
struct trace {
	struct diag diag;
	struct names *names;
	struct input *input;
	struct model *model;
};

/* Makes the names and an empty model. */
int trace_begin(struct trace *trace);
/* What to call the trace at @path. */
const char *trace_title(const char *path);
/* Reads the set of event @types from @path, with progress on a terminal. */
int trace_load(struct trace *trace, const char *path, u32 types);
/* The same, but fails if there is no job, and warns if @filter leaves none. */
int trace_load_jobs(struct trace *trace, const char *path, u32 types, const struct filter *filter);
/* cmd_finish(), then frees the trace. */
int trace_finish(struct trace *trace, int err);

/* Prints the warnings that have not been printed yet. */
void cmd_warn(struct diag *diag);
/* Prints the warnings, and the error if @err is negative; frees @diag; returns the exit status. */
int cmd_finish(struct diag *diag, int err);

/* Of standard output. */
bool terminal_has_colour(void);
int terminal_width(void);

#endif
