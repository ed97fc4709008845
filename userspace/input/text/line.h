/* SPDX-License-Identifier: GPL-2.0 */
/* The part of an event's line that is the same for all events. */
#ifndef INPUT_LINE_H
#define INPUT_LINE_H

#include "input/decode/dialect.h"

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

/* False unless @text is the line of an entry in a trace. */
bool line_parse(struct span text, struct line *line);
/* The name that trace-cmd puts before the events of an instance; or empty. */
struct span line_instance(const struct line *line);
/* The task's name; empty if the kernel had forgotten it. */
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
