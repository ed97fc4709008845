// SPDX-License-Identifier: GPL-2.0
/* Applies what gpuline's own recorder says about a trace, in a file or live. */
#include "input/binary/pages.h"
#include "trace/meta.h"

/* A running recorder numbers its strings in a struct names of its own. */
static u32 import_name(struct source *source, const struct meta *meta, u32 name)
{
	return source_name(source, span_of(names_get(meta->names, name) ?: ""));
}

void recording_describe(struct source *source, const struct meta *meta)
{
	struct trace_info *info = &source->info;

	info->devices.len = 0;
	info->cpus.len = 0;
	info->counters.len = 0;
	vec_for_each(dev, &meta->devices)
		vec_push(&info->devices, (struct trace_device){
			.name = import_name(source, meta, dev->name),
			.driver = import_name(source, meta, dev->driver),
		});
	vec_for_each(cpu, &meta->cpus)
		vec_push(&info->cpus,
			 (struct trace_cpu){ import_name(source, meta, cpu->kind), cpu->little });
	vec_for_each(counter, &meta->counters)
		vec_push(&info->counters, (struct trace_counter){
			.name = import_name(source, meta, counter->name),
			.kind = import_name(source, meta, counter->kind),
			.value = counter->value,
			.failure = import_name(source, meta, counter->failure),
		});
	info->kernel = import_name(source, meta, meta->kernel) ?: info->kernel;
	info->host = import_name(source, meta, meta->host) ?: info->host;
	info->stop_reason = import_name(source, meta, meta->stop_reason);
	info->lock_drops = meta->lock_drops;
	vec_for_each(buffer, &meta->buffers)
		source_note_loss(source, import_name(source, meta, buffer->name), buffer->lost,
				 import_name(source, meta, buffer->advice));
}

static void apply_buffer(struct pages *pages, const struct meta *meta,
			 const struct meta_buffer *from)
{
	u32 name = import_name(pages->source, meta, from->name);
	u32 index = pages_find_buffer(pages, from == meta->buffers.at ? NAME_UNKNOWN : name);
	u32 types = recording_types(from->groups);

	/* The recorder stores the formats of the events that it enabled, and of no others. */
	vec_for_each(tp, &pages->decoder->tracepoints.all)
		tp->enabled |= tp->recorded && types & BIT(tp->tracepoint->type);
	if (index == NONE)
		return;
	pages->buffers.at[index].name = name;
	pages->buffers.at[index].types = types;
	pages->buffers.at[index].begin = min(from->begin, TIME_MAX - 1);
}

static void apply_outcome(struct pages *pages, const struct meta *meta)
{
	struct source *source = pages->source;

	if (meta->cut_short)
		source_damage(source,
			      "its recorder never finished; the last moments may be missing");
	else
		source->info.end = min(meta->end, TIME_MAX);
	if (meta->cut_short || meta->stop_kind == STOP_NO_ROOM)
		pages->complete_until = max(meta->end, 0);

	if (meta->stop_kind != STOP_ORDINARY)
		source_warn(source, "recording stopped because %s",
			    names_get(meta->names, meta->stop_reason) ?: "");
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
	apply_outcome(pages, meta);
}
