// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "input/decode/decoder.h"

/* A dialect needs these to be useful. Done is not one, because a fence's signal can replace it. */
static const u32 core_types[FAMILIES] = {
	[FAMILY_JOBS] = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN),
	[FAMILY_LOCKS] = EVENTS_LOCKS,
};

/* These are taken from a lesser dialect of jobs, for the rings that no better one reports. */
#define RIVAL_TYPES	(BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_DEP) | BIT(EVENT_JOB_BLOCKED) |	\
			 BIT(EVENT_JOB_RUN) | BIT(EVENT_JOB_DONE))

/* A dialect is judged either by the tracepoints that occurred or by those that could occur. */
enum evidence { SEEN, RECORDED };

void tracepoints_init(struct tracepoint_set *set, const struct dialect *const *list, u32 types)
{
	*set = (struct tracepoint_set){ .wanted_types = types };
	for (; *list; list++) {
		const struct dialect *dialect = *list;
		void *state = dialect->state_size ? xcalloc(1, dialect->state_size) : NULL;

		vec_push(&set->dialects, (struct dialect_state){ dialect, state });
		for (const struct tracepoint *point = dialect->tracepoints; point->name; point++)
			vec_push(&set->all, (struct tracepoint_state){ point, dialect });
	}
}

void tracepoints_free(struct tracepoint_set *set)
{
	vec_for_each(entry, &set->dialects) {
		if (entry->dialect->release)
			entry->dialect->release(entry->state);
		free(entry->state);
		map_free(&entry->map);
	}
	vec_free(&set->dialects);
	vec_free(&set->all);
}

struct tracepoint_state *tracepoints_find(const struct tracepoint_set *set, struct span system,
					  struct span name)
{
	vec_for_each(tp, &set->all)
		if (span_is(name, tp->tracepoint->name) && span_is(system, tp->tracepoint->system))
			return tp;
	return NULL;
}

struct dialect_state *tracepoints_state(const struct tracepoint_set *set,
					const struct dialect *dialect)
{
	struct dialect_state *entry = set->dialects.at;

	while (entry->dialect != dialect)
		entry++;
	return entry;
}

static u32 dialect_types(const struct tracepoint_set *set, const struct dialect *dialect,
			 enum evidence evidence)
{
	u32 types = 0;

	vec_for_each(tp, &set->all)
		if (tp->dialect == dialect && !tp->tracepoint->incidental && !tp->bad_field &&
		    (evidence == RECORDED ? tp->recorded : tp->seen))
			types |= BIT(tp->tracepoint->type);
	return types;
}

static u32 dialect_score(const struct tracepoint_set *set, const struct dialect *dialect,
			 enum evidence evidence)
{
	u32 types = dialect_types(set, dialect, evidence);
	u32 core = types & core_types[dialect->family];

	if (!core)
		return !!types;
	return dialect->family == FAMILY_JOBS ? 1 + __builtin_popcount(core) : 2;
}

static const struct dialect *family_best(const struct tracepoint_set *set, enum event_family family,
					 enum evidence evidence)
{
	const struct dialect *best = NULL;
	u32 best_score = 0;

	vec_for_each(entry, &set->dialects) {
		u32 score = dialect_score(set, entry->dialect, evidence);

		if (entry->dialect->family == family && score > best_score) {
			best = entry->dialect;
			best_score = score;
		}
	}
	return best;
}

static bool family_undecided(const struct tracepoint_set *set, enum event_family family)
{
	const struct dialect *best = family_best(set, family, RECORDED);
	u32 rivals = 0;

	vec_for_each(entry, &set->dialects)
		rivals += entry->dialect->family == family &&
			  dialect_types(set, entry->dialect, RECORDED);
	return set->wanted_types & core_types[family] && rivals > 1 &&
	       dialect_score(set, best, SEEN) < dialect_score(set, best, RECORDED);
}

bool tracepoints_undecided(const struct tracepoint_set *set)
{
	return family_undecided(set, FAMILY_JOBS) || family_undecided(set, FAMILY_LOCKS);
}

static void choose_decode(struct tracepoint_set *set, struct tracepoint_state *tp)
{
	const struct tracepoint *point = tp->tracepoint;
	const struct dialect *dialect = tp->dialect;

	if (tp->bad_field || !(set->wanted_types & BIT(point->type)))
		return;
	if (tracepoints_use(set, dialect)) {
		tp->decode = point->decode;
		tracepoints_state(set, dialect)->wants_stacks |=
			dialect->stack && tracepoints_may_occur(set, tp);
	} else if (dialect->family == FAMILY_JOBS && BIT(point->type) & RIVAL_TYPES &&
		   tracepoints_may_occur(set, tp)) {
		set->job_rivals = true;
		if (!dialect->unchosen)
			tp->decode = point->decode;
		else if (BIT(point->type) & core_types[FAMILY_JOBS])
			tp->decode = dialect->unchosen;
	}
}

void tracepoints_choose(struct tracepoint_set *set)
{
	for (enum event_family family = FAMILY_NONE + 1; family < FAMILIES; family++)
		set->chosen[family] = family_best(set, family, SEEN) ?:
				      family_best(set, family, RECORDED);
	set->job_types = dialect_types(set, set->chosen[FAMILY_JOBS], SEEN) ?:
			 dialect_types(set, set->chosen[FAMILY_JOBS], RECORDED);
	vec_for_each(tp, &set->all)
		choose_decode(set, tp);
}

static bool gives_jobs(const struct tracepoint_set *set, const struct dialect_state *entry)
{
	u32 types = dialect_types(set, entry->dialect, SEEN);

	if (entry->dialect->family == FAMILY_NONE)
		types &= core_types[FAMILY_JOBS];
	return entry->used || (types & EVENTS_SCHEDULER && tracepoints_use(set, entry->dialect));
}

int tracepoints_check(const struct tracepoint_set *set, struct source *source)
{
	vec_for_each(entry, &set->dialects)
		if (gives_jobs(set, entry) &&
		    dialect_types(set, entry->dialect, SEEN) & core_types[FAMILY_JOBS])
			return 0;
	vec_for_each(tp, &set->all) {
		const struct tracepoint *point = tp->tracepoint;

		if (tp->bad_field && tp->seen && BIT(point->type) & core_types[FAMILY_JOBS])
			return diag_error(source->diag, -EPROTO,
					  "cannot read the jobs in %s: %s:%s has no usable field '%s'; %s",
					  source->path, point->system, point->name, tp->bad_field,
					  tp->dialect->if_bad_field ?:
					  "it is damaged, or needs a later gpuline");
	}
	return 0;
}

/* Returns true for a dialect of job events that another was preferred to. */
static bool is_unused(const struct tracepoint_set *set, const struct dialect *dialect)
{
	return dialect->family == FAMILY_JOBS && dialect != set->chosen[FAMILY_JOBS];
}

/* Lists the steps of a job that the best dialect has a tracepoint for, but the trace does not. */
static void find_missing(const struct tracepoint_set *set, struct trace_source *source, u32 types)
{
	u32 steps = core_types[FAMILY_JOBS];

	if (!(types & EVENTS_FENCE_SIGNALS))
		steps |= BIT(EVENT_JOB_DONE);
	vec_for_each(tp, &set->all) {
		const struct tracepoint *point = tp->tracepoint;
		size_t len = strlen(source->missing);

		if (tp->dialect == set->chosen[FAMILY_JOBS] && BIT(point->type) & steps & ~types)
			snprintf(source->missing + len, sizeof(source->missing) - len, "%s%s:%s",
				 len ? " " : "", point->system, point->name);
	}
}

static void describe_sources(const struct tracepoint_set *set, struct trace_info *info)
{
	u32 best = NONE, others = 0;

	info->sources.len = 0;
	vec_for_each(entry, &set->dialects) {
		const struct dialect *dialect = entry->dialect;
		u32 types = dialect_types(set, dialect, SEEN);
		struct trace_source *found;

		if (!types && !entry->used)
			continue;
		if (dialect == set->chosen[FAMILY_JOBS])
			best = info->sources.len;
		found = vec_add(&info->sources);
		*found = (struct trace_source){ dialect->key, dialect->title };
		found->jobs = gives_jobs(set, entry);
		if (is_unused(set, dialect) && !found->jobs)
			continue;
		found->lacks = dialect->lacks;
		found->advice = dialect->advice;
		others += found->jobs;
		info->types |= types;
	}
	if (best != NONE)
		find_missing(set, &info->sources.at[best], info->types);
	else if (others || (set->seen_all && !(info->types & EVENTS_SCHEDULER)))
		info->shows = 0;
}

void tracepoints_describe(const struct tracepoint_set *set, struct source *source)
{
	struct trace_info *info = &source->info;

	vec_for_each(tp, &set->all) {
		const struct tracepoint *point = tp->tracepoint;

		if (is_unused(set, tp->dialect))
			continue;
		if (tp->bad_field && tp->seen)
			source_warn(source,
				    "%s:%s is left out, because its format has no usable field '%s'",
				    point->system, point->name, tp->bad_field);
		if (tp->recorded)
			info->shows |= point->shows;
		if (tp->enabled && !point->incidental)
			info->types |= BIT(point->type);
	}
	describe_sources(set, info);
}
