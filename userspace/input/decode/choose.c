// SPDX-License-Identifier: GPL-2.0
/* Which dialects a trace has, and which of them are decoded. */
#include <errno.h>

#include "input/decode/decoder.h"

/* With these, a dialect tells its story well enough. A fence's signal can stand in for done. */
static const u32 family_core[FAMILIES] = {
	[FAMILY_JOBS] = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN),
	[FAMILY_LOCKS] = BIT(EVENT_LOCK_WAIT) | BIT(EVENT_LOCK_PENDING),
};

struct tracepoint_state *decoder_tracepoint(const struct decoder *decoder, struct span system, struct span name)
{
	vec_for_each(tp, &decoder->tracepoints)
		if (span_is(name, tp->tracepoint->name) &&
		    (!system.len || span_is(system, tp->tracepoint->system)))
			return tp;
	return NULL;
}

/* The event types that @dialect has been seen to give or, with @recorded, may give. */
static u32 dialect_types(const struct decoder *decoder, const struct dialect *dialect,
			 bool recorded)
{
	u32 types = 0;

	vec_for_each(tp, &decoder->tracepoints)
		if (tp->dialect == dialect && !tp->tracepoint->incidental && !tp->bad_field &&
		    (recorded ? tp->recorded : tp->seen))
			types |= BIT(tp->tracepoint->type);
	return types;
}

static u32 dialect_score(const struct decoder *decoder, const struct dialect *dialect,
			 bool recorded)
{
	u32 types = dialect_types(decoder, dialect, recorded);
	u32 core = types & family_core[dialect->family];

	if (!core)
		return !!types;
	return dialect->family == FAMILY_JOBS ? 1 + __builtin_popcount(core) : 2;
}

static const struct dialect *family_best(const struct decoder *decoder, enum event_family family,
					 bool recorded)
{
	const struct dialect *best = NULL;
	u32 best_score = 0;

	for (u32 i = 0; dialects[i]; i++) {
		u32 score = dialect_score(decoder, dialects[i], recorded);

		if (dialects[i]->family == family && score > best_score) {
			best = dialects[i];
			best_score = score;
		}
	}
	return best;
}

static bool family_undecided(const struct decoder *decoder, enum event_family family)
{
	const struct dialect *best = family_best(decoder, family, true);
	u32 rivals = 0;

	for (u32 i = 0; dialects[i]; i++)
		rivals += dialects[i]->family == family && dialect_types(decoder, dialects[i], true);
	return rivals > 1 && dialect_score(decoder, best, false) < dialect_score(decoder, best,
										 true);
}

bool decoder_undecided(const struct decoder *decoder)
{
	return family_undecided(decoder, FAMILY_JOBS) ||
	       (decoder->config.types & EVENTS_LOCKS && family_undecided(decoder, FAMILY_LOCKS));
}

void decoder_choose(struct decoder *decoder)
{
	for (enum event_family family = FAMILY_JOBS; family < FAMILIES; family++)
		decoder->chosen[family] = family_best(decoder, family, false) ?:
					 family_best(decoder, family, true);

	vec_for_each(tp, &decoder->tracepoints) {
		const struct dialect *chosen = decoder->chosen[tp->dialect->family];
		const struct tracepoint *point = tp->tracepoint;

		if (tp->bad_field || !(decoder->config.types & BIT(point->type)))
			continue;
		if (tp->dialect->family == FAMILY_NONE || tp->dialect == chosen)
			tp->decode = point->decode;
		else if (chosen && point->type == EVENT_JOB_RUN && point->fields[F_CONTEXT])
			tp->decode = chosen->other_run;
	}
}

int decoder_check_fit(struct decoder *decoder)
{
	if (dialect_types(decoder, decoder->chosen[FAMILY_JOBS], false) & family_core[FAMILY_JOBS])
		return 0;
	vec_for_each(tp, &decoder->tracepoints)
		if (tp->bad_field && tp->seen &&
		    BIT(tp->tracepoint->type) & family_core[FAMILY_JOBS])
			return diag_error(decoder->config.diag, -EPROTO,
					  "cannot read the jobs in %s: %s:%s has no usable field '%s'; %s",
					  decoder->path, tp->tracepoint->system,
					  tp->tracepoint->name, tp->bad_field,
					  tp->dialect->if_bad_field ?:
					  "it is damaged, or needs a later gpuline");
	return 0;
}

static void warn_bad_field(const struct decoder *decoder)
{
	vec_for_each(tp, &decoder->tracepoints)
		if (tp->bad_field && tp->seen &&
		    (tp->dialect->family != FAMILY_JOBS ||
		     tp->dialect == decoder->chosen[FAMILY_JOBS]))
			diag_warn(decoder->config.diag,
				  "%s: %s:%s is left out, because its format has no usable field '%s'",
				  decoder->path, tp->tracepoint->system, tp->tracepoint->name,
				  tp->bad_field);
}

int decoder_describe(struct decoder *decoder)
{
	const struct dialect *jobs = decoder->chosen[FAMILY_JOBS];
	struct trace_info *info = &decoder->info;

	warn_bad_field(decoder);
	vec_for_each(tp, &decoder->tracepoints)
		if (tp->dialect == jobs && tp->recorded)
			info->shows |= tp->tracepoint->shows;
	vec_for_each(tp, &decoder->tracepoints)
		if (tp->enabled && !tp->tracepoint->incidental &&
		    (tp->dialect->family != FAMILY_JOBS || tp->dialect == jobs))
			info->types |= BIT(tp->tracepoint->type);

	info->sources.len = 0;
	for (u32 i = 0; dialects[i]; i++) {
		const struct dialect *dialect = dialects[i];
		u32 types = dialect_types(decoder, dialect, false);
		bool unused = dialect->family == FAMILY_JOBS && dialect != jobs;
		struct trace_source *source;

		if (!types)
			continue;
		source = vec_add(&info->sources);
		if (!source)
			return -ENOMEM;
		*source = (struct trace_source){ dialect->key, dialect->title };
		if (unused)
			continue;
		source->lacks = dialect->lacks;
		source->advice = dialect->advice;
		source->jobs = dialect == jobs;
		info->types |= types;
	}
	return 0;
}
