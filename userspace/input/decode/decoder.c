// SPDX-License-Identifier: GPL-2.0
#include "input/decode/decoder.h"

void decoder_init(struct decoder *decoder, struct source *source, const struct dialect *const *list,
		  u32 types)
{
	*decoder = (struct decoder){
		.source = source,
		.symbols.names = source->names,
		.maybe_lost_until = TIME_UNKNOWN,
	};
	tracepoints_init(&decoder->tracepoints, list, types | EVENTS_JOBS);
}

void decoder_free(struct decoder *decoder)
{
	tracepoints_free(&decoder->tracepoints);
	vec_free(&decoder->queue.held);
	vec_free(&decoder->tasks);
	vec_free(&decoder->task_indices);
	map_free(&decoder->task_map);
	symbols_free(&decoder->symbols);
	vec_free(&decoder->name_infos);
	map_free(&decoder->numbered_names);
	rivals_free(&decoder->rivals);
	vec_free(&decoder->recent);
}

void *decoder_state(const struct decoder *decoder, const struct dialect *dialect)
{
	return tracepoints_state(&decoder->tracepoints, dialect)->state;
}

struct map *decoder_map(const struct decoder *decoder, const struct dialect *dialect)
{
	return &tracepoints_state(&decoder->tracepoints, dialect)->map;
}

void decoder_lost(struct decoder *decoder, s32 cpu, s64 since, s64 until, u32 types)
{
	struct event event = {
		.type = EVENT_LOST,
		.cpu = cpu,
		.time = until,
		.pid = PID_UNKNOWN,
		.lost = { min(max(since, 0), until), types },
	};

	vec_for_each(entry, &decoder->tracepoints.dialects) {
		const struct dialect *dialect = entry->dialect;

		if (dialect->lost && tracepoints_use(&decoder->tracepoints, dialect) &&
		    types & BIT(dialect->tracepoints->type))
			dialect->lost(decoder);
	}
	decoder_send(decoder, &event);
}

void decoder_cut(struct decoder *decoder, s32 cpu, s64 since, u32 types)
{
	s64 end = decoder->source->info.end;

	/* The gap covers the last event: if that queued a job, its dependencies may be missing. */
	if (time_known(end) && types)
		decoder_lost(decoder, cpu, since, min(end + 1, TIME_MAX), types);
}

int decoder_finish(struct decoder *decoder)
{
	const char *problem;
	int err;

	vec_for_each(entry, &decoder->tracepoints.dialects)
		if (entry->dialect->finish &&
		    tracepoints_use(&decoder->tracepoints, entry->dialect))
			entry->dialect->finish(decoder);
	event_queue_flush(&decoder->queue);
	rivals_describe(&decoder->rivals, &decoder->tracepoints, decoder->source);
	err = tracepoints_check(&decoder->tracepoints, decoder->source);
	if (!err)
		tracepoints_describe(&decoder->tracepoints, decoder->source);
	source_warn_losses(decoder->source);
	problem = symbols_problem(&decoder->symbols);
	if (problem)
		source_warn(decoder->source, "functions and locks have no names, because %s",
			    problem);
	return err;
}
