/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the known tracepoints a trace has, and which dialects are chosen to decode it. */
#ifndef INPUT_TRACEPOINTS_H
#define INPUT_TRACEPOINTS_H

#include "input/file/source.h"
#include "trace/dialect.h"
#include "util/map.h"

struct tracepoint_state {
	const struct tracepoint *tracepoint;
	const struct dialect *dialect;
	bool recorded;		/* it can occur: the trace has its format, or is text */
	bool enabled;		/* it is known to have been on, so its absence is evidence */
	bool seen;
	const char *bad_field;	/* a field that its format lacks, or has with an unusable type */
	/* This is NULL unless the tracepoint is to be decoded. */
	void (*decode)(struct decoder *decoder, const struct record *record);
};

struct dialect_state {
	const struct dialect *dialect;
	void *state;
	struct map map;
	bool used;		/* jobs were taken from it, although it may not be the best */
	bool wants_stacks;
};

struct tracepoint_set {
	u32 wanted_types;
	VEC(struct dialect_state) dialects;	/* the preferred ones come first */
	VEC(struct tracepoint_state) all;
	bool seen_all;		/* the whole trace was read before the dialects were chosen */
	/* tracepoints_choose() sets the rest. */
	const struct dialect *chosen[FAMILIES];	/* the best of each family, or NULL */
	u32 job_types;		/* the event types of the best dialect of jobs */
	bool job_rivals;	/* another dialect of that family may occur: see rivals.h */
};

/* @list ends with NULL. */
void tracepoints_init(struct tracepoint_set *set, const struct dialect *const *list, u32 types);
void tracepoints_free(struct tracepoint_set *set);

/* Returns NULL if no dialect has the tracepoint. */
struct tracepoint_state *tracepoints_find(const struct tracepoint_set *set, struct span system,
					  struct span name);
/* Returns true if reading more of the trace could change which dialects are chosen. */
bool tracepoints_undecided(const struct tracepoint_set *set);
/* Chooses the dialects by what has been recorded and seen so far, and sets each decode hook. */
void tracepoints_choose(struct tracepoint_set *set);

struct dialect_state *tracepoints_state(const struct tracepoint_set *set,
					const struct dialect *dialect);

static inline bool tracepoints_may_occur(const struct tracepoint_set *set,
					 const struct tracepoint_state *tp)
{
	return set->seen_all ? tp->seen : tp->recorded;
}

/* Returns true if @dialect is the best of its family, or has no rivals. */
static inline bool tracepoints_use(const struct tracepoint_set *set, const struct dialect *dialect)
{
	return dialect->family == FAMILY_NONE || dialect == set->chosen[dialect->family];
}

/* Fails if the only job events that were seen have a bad field. */
int tracepoints_check(const struct tracepoint_set *set, struct source *source);
/* Updates the types, shows and sources of the source's info, and warns of bad fields. */
void tracepoints_describe(const struct tracepoint_set *set, struct source *source);

#endif
