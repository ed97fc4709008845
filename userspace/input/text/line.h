/* SPDX-License-Identifier: GPL-2.0 */
/* Parses the part of a line that all events have: the task, the CPU, the time and the name. */
#ifndef INPUT_LINE_H
#define INPUT_LINE_H

#include "trace/dialect.h"

enum line_style {
	LINE_FTRACE,		/* task-12 (   10) [001] d.h1. 1.000000: event: */
	LINE_LATENCY,		/* task-12 1d.h1. 1000000us : event: */
	LINE_PERF,		/* task 10/12 [001] 1.000000: system:event: */
};

struct line {
	enum line_style style;
	s64 time;
	bool in_ticks;		/* its clock does not count time */
	bool has_flags;
	enum irq_context context;
	s32 cpu, pid, tgid;
	struct span task;	/* all that precedes the pid */
	struct span system;	/* empty unless perf printed it */
	struct span event;	/* empty if the text is not an event's, as from a function tracer */
	struct span body;
};

/* Returns false unless @text is the line of an entry in a trace. */
bool line_parse(struct span text, struct line *line);
/* Returns the instance name that trace-cmd puts before the task, or nothing. */
struct span line_instance(const struct line *line);
/* Returns the task's name, or nothing if the kernel had forgotten it. */
struct span line_comm(const struct line *line);

#define PERF_LOSS	"PERF_RECORD_LOST"

static inline bool line_is_perf_loss(const struct line *line)
{
	return span_is(line->system, PERF_LOSS);
}

static inline bool is_word(char c)
{
	return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

#endif
