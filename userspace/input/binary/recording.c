// SPDX-License-Identifier: GPL-2.0
/* Applies what gpuline's own recorder says about a trace, in a file or live. */
#include "input/binary/pages.h"
#include "trace/meta.h"

#define vec_copy(to, from) do {							\
	(to)->len = 0;									\
	vec_for_each(element_, from)							\
		vec_push(to, *element_);						\
} while (0)

void recording_describe(struct source *source, const struct meta *meta)
{
	struct trace_info *info = &source->info;

	vec_copy(&info->devices, &meta->devices);
	vec_copy(&info->cpus, &meta->cpus);
	vec_copy(&info->counters, &meta->counters);
	vec_copy(&info->interruptions, &meta->interruptions);
	info->kernel = meta->kernel ?: info->kernel;
	info->host = meta->host ?: info->host;
	info->stop_reason = meta->stop_reason;
	info->lock_drops = meta->lock_drops;
	vec_for_each(buffer, &meta->buffers)
		source_note_loss(source, buffer->name, buffer->lost, buffer->advice);
}

static void apply_buffer(struct pages *pages, const struct meta *meta,
			 const struct meta_buffer *from)
{
	u32 index = pages_find_buffer(pages, from == meta->buffers.at ? NAME_UNKNOWN : from->name);
	u32 types = recording_types(from->groups);

	/* The recorder stores the formats of the events that it enabled, and of no others. */
	vec_for_each(tp, &pages->decoder->tracepoints.all)
		tp->enabled |= tp->recorded && types & BIT(tp->tracepoint->type);
	if (index == NONE)
		return;
	pages->buffers.at[index].name = from->name;
	pages->buffers.at[index].types = types;
	pages->buffers.at[index].begin = min(from->begin, TIME_MAX - 1);
}

static void apply_outcome(struct source *source, const struct meta *meta)
{
	const char *reason = names_get(meta->names, meta->stop_reason) ?: "the recorder failed";

	if (meta->cut_short)
		source_damage(source,
			      "its recorder never finished, or it is a copy of a damaged trace; the last moments may be missing");
	else
		source->info.end = min(meta->end, TIME_MAX);
	if (meta->cut_short || meta->stop_kind == STOP_NO_ROOM)
		vec_push(&source->info.interruptions, (struct interruption){
			meta->end, TIME_MAX, RECORD_DEFAULT, meta->cut_short ? NULL : reason,
		});

	if (meta->stop_kind != STOP_ORDINARY)
		source_warn(source, "recording stopped because %s", reason);
	vec_for_each(note, &meta->notes)
		source_warn(source, "%s", names_get(meta->names, *note) ?: "");
}

void recording_apply(struct pages *pages, const struct meta *meta)
{
	recording_describe(pages->source, meta);
	vec_for_each(buffer, &meta->buffers)
		apply_buffer(pages, meta, buffer);
	vec_for_each(task, &meta->tasks)
		decoder_task(pages->decoder, task->pid, task->tgid,
			     source_name(pages->source, span_of(task->comm)));
	apply_outcome(pages->source, meta);
}
