/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a task was waiting for, or a process had on the GPU, at a given time. */
#ifndef ANALYSIS_TASK_INDEX_H
#define ANALYSIS_TASK_INDEX_H

#include "model/model.h"

struct task_span {
	u32 task;
	u32 index;
	s64 from, to;
};

/* Sorted by task, then by start. */
struct task_spans {
	VEC(struct task_span) list;
};

struct task_index {
	struct task_spans locks;	/* of model.locks.waits */
	struct task_spans fences;	/* of model.fence_waits */
	/* Of model.jobs, by process, from their end. Only for those that have inferred flips. */
	struct task_spans jobs;
};

void task_index_build(struct task_index *index, const struct model *model);
void task_index_free(struct task_index *index);
/* Returns the last span of @task that began before @time, or NULL. */
const struct task_span *task_span_before(const struct task_spans *spans, u32 task, s64 time);

#endif
