// SPDX-License-Identifier: GPL-2.0
/* Drops the second record of a tracepoint that is in two buffers, or of a buffer read twice. */
#include "input/decode/decoder.h"

/* The copies can be this far apart if the host preempts a virtual CPU between them. */
#define DUPLICATE_NS		(100 * NSEC_PER_MSEC)

/* Hashes the values and not the raw bytes, because the padding of two copies can differ. */
static u64 record_hash(const struct tracepoint *tracepoint, const struct record *record)
{
	u64 hash = hash_pair((uintptr_t)tracepoint, record->pid);

	for (u64 roles = record->has & ~ROLES_SPECIAL; roles; roles &= roles - 1)
		hash = hash_pair(hash, record->value[__builtin_ctzll(roles)]);
	for (size_t i = 0; record_has(record, F_TEXT) && i < record->text.len; i++)
		hash = hash * 131 + record->text.at[i];
	return hash;
}

void decoder_take_once(struct decoder *decoder, const struct tracepoint_state *tp,
		       const struct record *record, u32 buffer)
{
	s64 since = record->time - (decoder->copies_are_exact ? 0 : DUPLICATE_NS);
	u64 hash = record_hash(tp->tracepoint, record);
	struct recent_records *cpu;

	while (decoder->recent.len <= (u32)(record->cpu + 1))
		vec_add(&decoder->recent);
	cpu = &decoder->recent.at[record->cpu + 1];

	/* A record has one copy in each buffer. A second like it, such as a marker, is new. */
	for (u32 back = 1; back <= ARRAY_SIZE(cpu->at); back++) {
		struct recent_record *seen = &cpu->at[(cpu->count - back) % ARRAY_SIZE(cpu->at)];

		if (seen->hash == hash && seen->time >= since && seen->buffer != buffer &&
		    seen->copied_by != buffer) {
			seen->copied_by = buffer;
			return;
		}
	}
	cpu->at[cpu->count++ % ARRAY_SIZE(cpu->at)] = (struct recent_record){
		hash, record->time, buffer, buffer,
	};
	tp->decode(decoder, record);
}
