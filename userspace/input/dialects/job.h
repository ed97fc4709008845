/* SPDX-License-Identifier: GPL-2.0 */
/* What the dialects of job events share. */
#ifndef INPUT_JOB_H
#define INPUT_JOB_H

#include <errno.h>

#include "input/decode/decoder.h"

#define ADVICE_MODULE	"load gpuline.ko and record with 'gpuline record'"

/* The top bit of a context marks a stand-in. No kernel counts that far. */
static inline struct fence_id record_fence(const struct record *record, enum role context)
{
	return (struct fence_id){
		record->value[context] & ~FENCE_UNNAMED, record->value[context + 1],
	};
}

static inline struct name_facts *decoder_facts(struct decoder *decoder, u32 name)
{
	return rings_facts(&decoder->rings, decoder->config.names, &decoder->info, name);
}

/* Begins a job's event with whichever of F_DEV, F_RING, F_CLIENT and F_ID the record has. */
int job_event_init(struct decoder *decoder, struct event *event, enum event_type type,
		   const struct record *record);

/* Whole decoders, for a driver's events that name a job by F_CONTEXT and F_SEQNO. */
int job_decode_queue(struct decoder *decoder, const struct record *record);
int job_decode_run(struct decoder *decoder, const struct record *record);
int job_decode_done(struct decoder *decoder, const struct record *record);

/*
 * A job has two fences, and the context of the one that signals when it runs is one lower. Given
 * the set of contexts that finished fences have, this renames a dependency on such a fence.
 */
void dep_name_job(struct event_dep *dep, const struct map *finished_contexts);

#endif
