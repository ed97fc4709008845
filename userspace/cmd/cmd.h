/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands share. Only cmd/ parses options and prints errors. */
#ifndef CMD_CMD_H
#define CMD_CMD_H

#include "analysis/frames/stream.h"
#include "input/input.h"
#include "model/focus.h"
#include "output/common/table.h"
#include "util/tempfile.h"

/* A subcommand's options, described once for both parsing and --help. */

struct opt {
	char letter;		/* or 0 */
	const char *name;
	const char *arg;	/* NULL for no argument; in [brackets] if it is optional */
	const char *help;
	/* Stores @arg in @value. Returns NULL, or what was expected: "a size such as 16M". */
	const char *(*parse)(const char *arg, void *value);
	void *value;
};

const char *opt_true(const char *arg, void *value);		/* bool */
const char *opt_false(const char *arg, void *value);		/* bool */
const char *opt_string(const char *arg, void *value);		/* const char * */
const char *opt_duration(const char *arg, void *value);		/* s64 */
/* These reject zero, so that zero can mean that the option was not given. */
const char *opt_positive_int(const char *arg, void *value);		/* s32 */
const char *opt_stutter(const char *arg, void *value);		/* s32; 1 without @arg */
const char *opt_positive_duration(const char *arg, void *value);
const char *opt_positive_size(const char *arg, void *value);		/* u64 */

/* If the user names no input, usage.input is set to this pointer. Compare it with ==. */
extern const char * const options_default_input;

struct usage {
	const char *synopsis;	/* after "gpuline COMMAND " */
	const char *description;
	const struct opt *options;	/* ends with an empty entry; may be NULL */
	/* Each of these shared options is accepted only if its pointer is set. */
	const char **input;	/* -i, or the first operand */
	struct filter *filter;	/* --pid --comm --from --to, and --dev --ring */
	bool no_ring_filter;
	bool no_time_filter;
	enum format *format;	/* --json and --csv */
	bool no_csv;
	int max_operands;	/* besides the input */
	bool runs_command;	/* the first operand ends the options, and any number may follow */
};

/*
 * @argv[0] is the subcommand's name. Returns the operands, ending with NULL. Exits after --help,
 * and on wrong usage.
 */
char **options_parse(int argc, char **argv, const struct usage *usage);
/* Prints what is wrong with the command line, and exits with EXIT_USAGE. */
__printf(1, 2) _Noreturn void options_fail(const char *fmt, ...);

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
	struct focus focus;
	struct streams streams;	/* from trace_load_frames() */
};

/* Creates the name table and an empty model, for a live session to fill. */
void trace_begin(struct trace *trace);
/* Returns the name that messages use for the trace at @path. */
const char *trace_title(const char *path);
/* Returns @path as a suggested command should name it, or NULL for the default trace. */
const char *trace_argument(const char *path);
/* Makes the next load keep only what frames need, and only near @window unless that is NULL. */
void trace_focus(struct trace *trace, const char *path, const struct filter *window);
/* If that has dropped something that an answer needed, frees the trace for a load that keeps it. */
bool trace_read_again(struct trace *trace);
/* Reads the events in the mask @types, and finalizes the model. Calls working_on(). */
int trace_load(struct trace *trace, const char *path, u32 types);
/* Fails if the loaded trace has no job, and warns if @filter matches none. */
int trace_check_jobs(struct trace *trace, const char *path, const struct filter *filter);
/* Like trace_load(), and finds the streams. */
int trace_load_frames(struct trace *trace, const char *path, const struct filter *filter);
/* The same, and fails unless there is a stream, and at least @number stutters. */
int trace_load_stutter(struct trace *trace, const char *path, const struct filter *filter,
		       u32 number);
/* Creates a file that only those can read who can read @input, and that will not replace it. */
int trace_create_output(struct tempfile *file, const char *input, const char *path);
/* Gives it its name unless @err is set, and closes it. Explains any error, and returns it. */
int trace_commit_output(struct trace *trace, struct tempfile *file, const char *path, int err);
/* Calls cmd_finish(), and then frees the trace. */
int trace_finish(struct trace *trace, int err);
/* Frees the trace, and moves its error to @diag, and its warnings with @prefix before each. */
void trace_close(struct trace *trace, const char *prefix, struct diag *diag);

/* Tells a terminal what takes long, and the size of @fd if that is open. NULL ends the line. */
void working_on(const char *doing, int fd);
void working_progress(u64 done, u64 total);
/* Call this before printing a result. Returns stdout. */
FILE *working_output(void);

/* Prints the warnings that have not been printed yet. */
void cmd_warn(struct diag *diag);
/* Prints the warnings, and the error if @err is negative; frees @diag; returns the exit status. */
int cmd_finish(struct diag *diag, int err);

/* True if standard output should use colour. */
bool terminal_has_colour(void);
int terminal_width(void);

#endif
