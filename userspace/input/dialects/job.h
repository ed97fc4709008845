/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers that the dialects of job events share. */
#ifndef INPUT_JOB_H
#define INPUT_JOB_H

#include "input/decode/decoder.h"

#define ADVICE_MODULE	"load gpuline.ko and record with 'gpuline record'"

#define FENCE_FIELDS \
	[F_CONTEXT] = "fence_context", [F_SEQNO] = "fence_seqno"
#define FENCE_TEXT	"fence={fence_context}:{fence_seqno}"

/* The kernel's dma_fence events have this layout. */
#define FENCE_LAYOUT									\
	.fields = {									\
		[F_DRIVER] = "driver", [F_RING] = "timeline",				\
		[F_CONTEXT] = "context", [F_SEQNO] = "seqno",				\
	},										\
	.patterns = { "driver={driver} timeline={timeline} context={context} seqno={seqno}" }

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

/* The pointer is valid until the next call. */
struct name_info *decoder_name_info(struct decoder *decoder, u32 name);
/* Returns the name @prefix@number, or @prefix alone for NONE. @prefix must be static. */
u32 decoder_numbered_name(struct decoder *decoder, const char *prefix, u32 number);

/* A dialect of FAMILY_JOBS sends its jobs' and dependencies' events with this. */
void job_send(struct decoder *decoder, const struct dialect *dialect, struct event *event,
	      const struct record *record);

/* Initializes the event of a job that only its @driver reports. The name must be static. */
void driver_event_init(struct decoder *decoder, struct event *event, enum event_type type,
		       const struct record *record, const char *driver);
/* Initializes a job's event from whichever roles of a fence, ring and client the record has. */
void job_event_init(struct decoder *decoder, struct event *event, enum event_type type,
		    const struct record *record);

/*
 * A job has a scheduled fence and a finished fence, whose context is one higher. If @dep is on
 * either fence of a context in @finished_contexts, this flags it as a job's and makes it name the
 * finished fence.
 */
void dep_name_job(struct event_dep *dep, const struct map *finished_contexts);

/* Returns the DEP_* flags of one of gpuline.ko's dependency events. */
u32 gpuline_dep_flags(const struct record *record);

#endif
