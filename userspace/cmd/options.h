/* SPDX-License-Identifier: GPL-2.0 */
/* A subcommand's options, described once for both parsing and --help. */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include "analysis/filter.h"
#include "output/common/table.h"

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

#endif
