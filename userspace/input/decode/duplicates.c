// SPDX-License-Identifier: GPL-2.0
#include "input/decode/duplicates.h"
#include "util/map.h"

/* The copies can be this far apart if the host preempts a virtual CPU between them. */
#define DUPLICATE_NS		(100 * NSEC_PER_MSEC)

/* Hashes the values and not the raw bytes, because the padding of two copies can differ. */
static u64 record_hash(const struct tracepoint *tracepoint, const struct record *record)
{
	u64 hash = hash_pair((uintptr_t)tracepoint, record->pid);
	bool has_text = record_has(record, F_TEXT);

	for (enum role role = 0; role < ROLES; role++)
		if (record->has & ~ROLES_SPECIAL & ROLE_BIT(role))
			hash = hash_pair(hash, record->value[role]);
	for (size_t i = 0; has_text && i < record->text.len; i++)
		hash = hash * 131 + record->text.at[i];
	return hash;
}

bool is_duplicate(struct duplicates *duplicates, const struct tracepoint *tracepoint,
		  const struct record *record, u32 buffer)
{
	u64 hash = record_hash(tracepoint, record);
	struct duplicates_cpu *cpu;

	while (duplicates->cpus.len <= (u32)(record->cpu + 1))
		vec_add(&duplicates->cpus);
	cpu = &duplicates->cpus.at[record->cpu + 1];

	/* A record has one copy in each buffer. A second like it, such as a marker, is new. */
	for (u32 back = 1; back <= DUPLICATE_DEPTH; back++) {
		struct recent_record *recent = &cpu->recent[(cpu->next - back) % DUPLICATE_DEPTH];

		if (recent->hash != hash || recent->buffer == buffer || recent->copied_by == buffer ||
		    record->time - recent->time > (duplicates->same_time ? 0 : DUPLICATE_NS))
			continue;
		recent->copied_by = buffer;
		return true;
	}
	cpu->recent[cpu->next] = (struct recent_record){ hash, record->time, buffer, buffer };
	cpu->next = (cpu->next + 1) % DUPLICATE_DEPTH;
	return false;
}
