// SPDX-License-Identifier: GPL-2.0
#include "trace/cpu_list.h"
#include "util/span.h"

bool cpu_list_parse(struct cpu_list *list, const char *text)
{
	struct span rest = span_of(text);
	u64 first, last;

	memset(list, 0, sizeof(*list));
	do {
		if (!span_eat_range(&rest, &first, &last))
			return false;
		for (u64 cpu = first; cpu <= last && cpu < LIMIT_CPUS; cpu++) {
			list->count += !cpu_list_has(list, cpu);
			list->bits[cpu / 8] |= BIT(cpu % 8);
			list->end = max(list->end, cpu + 1);
		}
	} while (span_eat(&rest, ","));
	return !rest.len;
}
