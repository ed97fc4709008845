/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands share. Only cmd/ parses options and prints errors. */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "analysis/frames/stream.h"
#include "cmd/options.h"
#include "input/input.h"

#define EXIT_USAGE	2
#define EXIT_BUDGET	3

/* Each command returns the exit status. */
#define COMMAND(name, ...)	int cmd_##name(int argc, char **argv)
#include "cmd/commands.h"
#undef COMMAND

/* A trace and its model. Zero it before use. */
struct trace {
	struct diag diag;
	struct names *names;
	struct input *input;
	struct model *model;
};

/* Creates the name table and an empty model, for a live session to fill. */
void trace_begin(struct trace *trace);
/* Returns the name that messages use for the trace at @path. */
const char *trace_title(const char *path);
/* Returns @path as a suggested command should name it, or NULL for the default trace. */
const char *trace_argument(const char *path);
/* Reads the events in the mask @types, and finalizes the model. Shows progress on a terminal. */
int trace_load(struct trace *trace, const char *path, u32 types);
/* Like trace_load(), but fails if there is no job, and warns if @filter matches none. */
int trace_load_jobs(struct trace *trace, const char *path, u32 types, const struct filter *filter);
/* Only checks a loaded trace in that way. */
int trace_check_jobs(struct trace *trace, const char *path, const struct filter *filter);
/* Like trace_load(), and finds the streams. Fails if there is none. */
int trace_load_streams(struct trace *trace, const char *path, const struct filter *filter,
		       struct streams *streams);
/* The same, and fails unless there is a stutter with this @number. */
int trace_load_stutter(struct trace *trace, const char *path, const struct filter *filter,
		       struct streams *streams, u32 number);
/* Calls cmd_finish(), and then frees the trace. */
int trace_finish(struct trace *trace, int err);
/* Frees the trace, and moves its error to @diag, and its warnings with @prefix before each. */
void trace_close(struct trace *trace, const char *prefix, struct diag *diag);

/* Prints the warnings that have not been printed yet. */
void cmd_warn(struct diag *diag);
/* Prints the warnings, and the error if @err is negative; frees @diag; returns the exit status. */
int cmd_finish(struct diag *diag, int err);

/* True if standard output should use colour. */
bool terminal_has_colour(void);
int terminal_width(void);

#endif
