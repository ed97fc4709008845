// SPDX-License-Identifier: GPL-2.0
/* Finds a job by its fence. The hash chains run through the jobs, to cost few bytes a job. */
#include "model/internal.h"

#define RUN_BITS	6

/*
 * Consecutive seqnos land in consecutive buckets, which keeps the lookups of a long trace in
 * cache. Only the low 32 bits count, as the kernel's fence events have no more.
 */
static u32 *job_bucket(const struct job_index *index, struct fence_id id)
{
	u32 hash = hash_pair((u32)id.context, (u32)id.seqno >> RUN_BITS) + id.seqno;

	return &index->buckets[hash & index->mask];
}

/* Only a trace that was crafted to collide reaches this limit, which keeps reading linear. */
#define MAX_CHAIN	256

static u32 job_search(const struct model *model, struct fence_id id, u64 mask)
{
	const struct job_index *index = &model->job_index;
	u32 at;

	/* Most signalled fences belong to no job, and a failed search costs a cache miss. */
	if (!index->contexts[id.context % sizeof(index->contexts)])
		return NONE;
	at = *job_bucket(index, id);
	for (int steps = 0; at != NONE && steps < MAX_CHAIN; steps++) {
		const struct job *job = &model->jobs.at[at];

		if (!((job->fence.seqno ^ id.seqno) & mask) &&
		    !((job->fence.context ^ id.context) & (mask | FENCE_UNNAMED)))
			return at;
		at = job->bucket_next;
	}
	return NONE;
}

u32 job_find(const struct model *model, struct fence_id id)
{
	return job_search(model, id, UINT64_MAX);
}

u32 job_find_narrow(const struct model *model, struct fence_id id)
{
	return job_search(model, id, UINT32_MAX);
}

static void job_link(struct model *model, u32 job)
{
	struct job_index *index = &model->job_index;
	struct fence_id id = model->jobs.at[job].fence;
	u32 *bucket = job_bucket(index, id);

	index->contexts[id.context % sizeof(index->contexts)] = true;
	model->jobs.at[job].bucket_next = *bucket;
	*bucket = job;
}

void job_index_rebuild(struct model *model)
{
	struct job_index *index = &model->job_index;

	if (!index->buckets)
		return;
	memset(index->buckets, 0xff, ((size_t)index->mask + 1) * sizeof(*index->buckets));
	for (u32 job = 0; job < model->jobs.len; job++)
		job_link(model, job);
}

void job_index_add(struct model *model, u32 job)
{
	struct job_index *index = &model->job_index;

	if (model->jobs.len <= index->mask) {
		job_link(model, job);
		return;
	}
	index->mask = index->mask << 2 | 1023;
	index->buckets = xreallocarray(index->buckets, (size_t)index->mask + 1, sizeof(u32));
	job_index_rebuild(model);
}

void job_index_remove(struct model *model, u32 job)
{
	u32 *link = job_bucket(&model->job_index, model->jobs.at[job].fence);

	while (*link != job)
		link = &model->jobs.at[*link].bucket_next;
	*link = model->jobs.at[job].bucket_next;
}
