/* SPDX-License-Identifier: GPL-2.0 */
/* Parsers for the kernel's text files that both the recorder and the reader need. */
#ifndef TRACE_PARSE_H
#define TRACE_PARSE_H

#include "trace/limits.h"
#include "util/span.h"

struct kallsyms_line {
	u64 address;		/* 0 if the kernel hides addresses */
	char type;		/* in lower case */
	struct span name;
	struct span text;	/* everything after the address: "T name", or "t name\t[module]" */
};

/* Returns false for a malformed line, an absolute symbol or an ARM mapping symbol. */
bool parse_kallsyms_line(struct span line, struct kallsyms_line *symbol);

/* The counts in per_cpu/cpuN/stats, each capped at LOST_MAX. */
struct cpu_stats {
	u64 overrun;		/* overwritten before they were read */
	u64 dropped;		/* refused, because the buffer was full and may not overwrite */
	u64 lost;		/* both of these, and the commit overruns */
	u64 kept;		/* still in the buffer, or already read */
};

/* Returns false if @text has no overrun count. A missing count is 0. */
bool parse_cpu_stats(struct span text, struct cpu_stats *stats);

/* A line of an event's format file: "field:char comm[16]; offset:8; size:16; signed:1;". */
struct field_line {
	struct span type, name;
	bool array;
	u64 offset, size, is_signed;
};

/* @line is what follows "field:". */
bool parse_field_line(struct span line, struct field_line *found);
bool parse_format_field(struct span format, struct span name, struct field_line *found);
/* Returns the size of the kernel's long according to events/header_page: 4, 8, or 0 if unknown. */
u32 parse_long_size(struct span header_page);

/* A set of CPUs, parsed from the kernel's list syntax, such as "0-3,8". */
struct cpu_list {
	u8 bits[LIMIT_CPUS / 8];
	u32 count;
	u32 end;		/* the highest CPU plus one */
};

/* Returns false if @text is empty or malformed. CPUs from LIMIT_CPUS up are ignored. */
bool cpu_list_parse(struct cpu_list *list, const char *text);

static inline bool cpu_list_has(const struct cpu_list *list, u32 cpu)
{
	return cpu < list->end && list->bits[cpu / 8] & BIT(cpu % 8);
}

#endif
