/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that the dialects of job events share. */
#ifndef INPUT_JOB_H
#define INPUT_JOB_H

#include "input/decode/decoder.h"

#define ADVICE_MODULE	"load gpuline.ko and record with 'gpuline record'"

/* The context's top bit is cleared, because it marks a placeholder. No kernel counts that far. */
static inline struct fence_id record_fence(const struct record *record)
{
	return (struct fence_id){
		record->value[F_CONTEXT] & ~FENCE_UNNAMED, record->value[F_SEQNO],
	};
}

static inline struct fence_id record_other_fence(const struct record *record)
{
	return (struct fence_id){
		record->value[F_OTHER_CONTEXT] & ~FENCE_UNNAMED, record->value[F_OTHER_SEQNO],
	};
}

static inline struct name_info *decoder_name_info(struct decoder *decoder, u32 name)
{
	return rings_lookup(&decoder->rings, decoder->source, name);
}

/* Initializes a job's event from whichever of F_DEV, F_RING, F_CLIENT and F_ID the record has. */
void job_event_init(struct decoder *decoder, struct event *event, enum event_type type,
		    const struct record *record);

/* These decode functions suit any tracepoint that names a job by F_CONTEXT and F_SEQNO. */
void job_decode_queue(struct decoder *decoder, const struct record *record);
void job_decode_run(struct decoder *decoder, const struct record *record);
void job_decode_done(struct decoder *decoder, const struct record *record);

/*
 * A job has a scheduled fence and a finished fence, whose context is one higher. If @dep is on
 * either fence of a context in @finished_contexts, this flags it as a job's and makes it name the
 * finished fence.
 */
void dep_name_job(struct event_dep *dep, const struct map *finished_contexts);

/* Returns the DEP_* flags of one of gpuline.ko's dependency events. */
u32 gpuline_dep_flags(const struct record *record);

#endif
