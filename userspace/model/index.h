/* SPDX-License-Identifier: GPL-2.0 */
/* Finds a job by its fence, in a few bytes a job: buckets chained through the jobs. */
#ifndef MODEL_INDEX_H
#define MODEL_INDEX_H

#include "trace/event.h"

struct model;

struct job_index {
	u32 *buckets;
	u32 mask;
	u8 contexts[4096];	/* by a context's low bits: whether any job may be in it */
};

/* The newest job with that finished fence, or NONE. */
u32 job_find(const struct model *model, struct fence_id id);
/* The same, going by the low 32 bits of both numbers. */
u32 job_find_narrow(const struct model *model, struct fence_id id);

/* For model/ alone. */
int job_index_add(struct model *model, u32 job);
void job_index_remove(struct model *model, u32 job);
void job_index_rebuild(struct model *model);

#endif
