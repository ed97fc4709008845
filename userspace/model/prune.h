/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files that prune a model share. Pruning marks what is still needed, moves that to
 * the front of each array, and renumbers the references.
 */
#ifndef MODEL_PRUNE_H
#define MODEL_PRUNE_H

#include "model/internal.h"

/* One entry for each element: NONE if it is dropped; else 0 once marked, then its new index. */
struct survivors {
	u32 *jobs, *deps, *fences, *contexts, *scheds, *flips;
	u32 old_vblanks;	/* how many were dropped from the front */
};

static inline u32 *survivors_new(size_t count)
{
	return memset(xcalloc(count, sizeof(u32)), 0xff, count * sizeof(u32));
}

static inline void keep(u32 *survivors, u32 index)
{
	if (index != NONE)
		survivors[index] = 0;
}

static inline u32 moved(const u32 *survivors, u32 index)
{
	return index == NONE ? NONE : survivors[index];
}

/* Moves the marked elements to the front, and puts the new index of each in its mark. */
#define vec_slide(vec, survivors) do {							\
	typeof(vec) s_ = (vec);								\
	u32 *marks_ = (survivors), count_ = 0;						\
	for (u32 i_ = 0; i_ < s_->len; i_++)						\
		marks_[i_] = marks_[i_] == NONE ? NONE : count_++;			\
	vec_filter(element_, s_, marks_[element_ - s_->at] != NONE);			\
} while (0)

/*
 * Like vec_drop(), but frees spare memory, or each task would keep its peak for ever. What is
 * left is moved, because realloc() would leave it in the way of the next large array.
 */
#define vec_prune(vec, from, to) do {							\
	typeof(vec) p_ = (vec);								\
	vec_drop(p_, from, to);								\
	if (p_->cap / 4 > p_->len + 2) {						\
		void *old_ = p_->at;							\
		p_->cap = p_->len + p_->len / 2 + 1;					\
		p_->at = memcpy(xcalloc(p_->cap, sizeof(*p_->at)), old_,		\
				p_->len * sizeof(*p_->at));				\
		free(old_);								\
	}										\
} while (0)

/* Returns the index of the slice or switch that is in force at @time, or else 0. */
#define index_at(vec, time)	((vec_count_until(vec, from, time) ?: 1) - 1)

/* Marks the list of dependencies that begins with @first, and their targets. */
static inline void deps_keep(const struct model *model, struct survivors *alive, u32 first)
{
	for (u32 at = first; at != NONE; at = model->deps.at[at].next) {
		const struct dep *dep = &model->deps.at[at];

		keep(alive->deps, at);
		keep(dep->flags & DEP_ON_FENCE ? alive->fences : alive->jobs, dep->target);
	}
}

/* thin.c */
void model_thin(struct model *model, s64 since, s64 until);

/* prune_cpu.c */
void cpus_prune(struct model *model, struct survivors *alive, s64 time);
void cpus_renumber(struct model *model, const struct survivors *alive);

/* prune_frames.c */
/* Renumbers the values of @map, and removes those that were dropped. */
void renumber_map(struct map *map, const u32 *survivors);
/* Call this after cpus_prune(), which marks the flips that woke a task. */
void display_prune(struct model *model, struct survivors *alive, s64 time);
void display_renumber(struct model *model, const struct survivors *alive);
void markers_prune(struct model *model, s64 time);
void counters_index(struct model *model);

#endif
