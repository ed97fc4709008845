/* SPDX-License-Identifier: GPL-2.0 */
/* A set of CPUs, parsed from the kernel's list syntax, such as "0-3,8". */
#ifndef TRACE_CPU_LIST_H
#define TRACE_CPU_LIST_H

#include "trace/limits.h"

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
