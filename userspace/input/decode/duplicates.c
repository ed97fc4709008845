// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "input/decode/duplicates.h"
#include "util/map.h"

/* Long enough for a virtual CPU to lose its turn between the two. */
#define DUPLICATE_NS		(100 * NSEC_PER_MSEC)

/* Of the values, since the padding of two copies differs. */
static u64 record_hash(const struct tracepoint *tracepoint, const struct record *record)
{
	u64 hash = hash_pair((uintptr_t)tracepoint, record->pid);
	bool has_text = record_has(record, F_TEXT);

	for (enum role role = 0; role < F_WORD; role++)
		hash = hash_pair(hash, record_get(record, role));
	for (size_t i = 0; has_text && i < record->text.len; i++)
		hash = hash * 131 + record->text.at[i];
	return hash;
}

int duplicates_check(struct duplicates *duplicates, const struct tracepoint *tracepoint,
		     const struct record *record, u32 buffer)
{
	u64 hash = record_hash(tracepoint, record);
	struct duplicates_cpu *cpu;

	while (duplicates->cpus.len <= (u32)(record->cpu + 1))
		if (!vec_add(&duplicates->cpus))
			return -ENOMEM;
	cpu = &duplicates->cpus.at[record->cpu + 1];

	for (u32 i = 0; i < DUPLICATE_DEPTH; i++)
		if (cpu->recent[i].hash == hash && cpu->recent[i].buffer != buffer &&
		    record->time - cpu->recent[i].time < DUPLICATE_NS)
			return 1;
	cpu->recent[cpu->next].hash = hash;
	cpu->recent[cpu->next].time = record->time;
	cpu->recent[cpu->next].buffer = buffer;
	cpu->next = (cpu->next + 1) % DUPLICATE_DEPTH;
	return 0;
}
