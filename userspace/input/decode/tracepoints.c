// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "input/decode/tracepoints.h"

/* A dialect needs these to be useful. Done is not one, because a fence's signal can replace it. */
static const u32 core_types[FAMILIES] = {
	[FAMILY_JOBS] = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN),
	[FAMILY_LOCKS] = EVENTS_LOCKS,
};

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
	}
	vec_free(&set->dialects);
	vec_free(&set->all);
}

struct tracepoint_state *tracepoints_find(const struct tracepoint_set *set, struct span system,
					  struct span name)
{
	vec_for_each(tp, &set->all)
		if (span_is(name, tp->tracepoint->name) &&
		    (!system.len || span_is(system, tp->tracepoint->system)))
			return tp;
	return NULL;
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
	return rivals > 1 && dialect_score(set, best, SEEN) < dialect_score(set, best, RECORDED);
}

bool tracepoints_undecided(const struct tracepoint_set *set)
{
	for (enum event_family family = 0; family < FAMILIES; family++)
		if (set->wanted_types & core_types[family] && family_undecided(set, family))
			return true;
	return false;
}

static const struct dialect *job_dialect(const struct tracepoint_set *set)
{
	return tracepoints_dialect(set, FAMILY_JOBS, NAME_UNKNOWN);
}

void tracepoints_choose(struct tracepoint_set *set)
{
	for (enum event_family family = 0; family < FAMILIES; family++)
		if (family != FAMILY_NONE)
			set->chosen[family] = family_best(set, family, SEEN) ?:
					      family_best(set, family, RECORDED);

	vec_for_each(tp, &set->all) {
		const struct tracepoint *point = tp->tracepoint;

		if (tp->bad_field || !(set->wanted_types & BIT(point->type)))
			continue;
		if (tracepoints_use(set, tp->dialect))
			tp->decode = point->decode;
		else if (job_dialect(set) && point->type == EVENT_JOB_RUN &&
			 point->fields[F_CONTEXT])
			tp->decode = job_dialect(set)->other_run;
	}
}

int tracepoints_check(const struct tracepoint_set *set, struct source *source)
{
	if (dialect_types(set, job_dialect(set), SEEN) & core_types[FAMILY_JOBS])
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
	return dialect->family == FAMILY_JOBS && dialect != job_dialect(set);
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

	info->sources.len = 0;
	vec_for_each(entry, &set->dialects) {
		const struct dialect *dialect = entry->dialect;
		u32 types = dialect_types(set, dialect, SEEN);
		struct trace_source *found;

		if (!types)
			continue;
		found = vec_add(&info->sources);
		*found = (struct trace_source){ dialect->key, dialect->title };
		if (is_unused(set, dialect))
			continue;
		found->lacks = dialect->lacks;
		found->advice = dialect->advice;
		found->jobs = dialect->family == FAMILY_JOBS;
		info->types |= types;
	}
}
