/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the fields of an event's text by the patterns of its tracepoint. */
#ifndef INPUT_PATTERN_H
#define INPUT_PATTERN_H

#include "input/file/source.h"
#include "trace/dialect.h"

#define PATTERN_STEPS	20

/* A step is some fixed text, followed by a field. */
struct pattern_step {
	struct span text;
	u8 role;		/* an enum role, or pattern.c's ROLE_END or ROLE_ANY */
};

struct pattern {
	u64 has;		/* as in struct record */
	u32 count;		/* 0 for no pattern */
	struct pattern_step steps[PATTERN_STEPS];
};

/* Returns false if @text names a field that the tracepoint's table does not, or has too many. */
bool pattern_compile(struct pattern *pattern, const struct tracepoint *tracepoint,
		     const char *text);
bool pattern_match(const struct pattern *pattern, struct source *source, struct span text,
		   struct record *record);
/* Returns the role of the field that the pattern ends with, or ROLES. */
enum role pattern_last_role(const struct pattern *pattern);

/* Parses "function", "function+0x1c/0x40 [module]" or "function (ffffffff81000000)". */
struct stack_frame pattern_frame(struct source *source, struct span text, u64 *address);

#endif
