// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "input/binary/recording.h"

/* A running recorder has names of its own. */
static u32 own_name(struct decoder *decoder, const struct meta *meta, u32 name)
{
	return decoder_name(decoder, span_of(names_get(meta->names, name) ?: ""));
}

static int describe_machine(struct decoder *decoder, const struct meta *meta)
{
	struct trace_info *info = &decoder->info;

	if (!vec_reserve(&info->devices, meta->devices.len) ||
	    !vec_reserve(&info->cpus, meta->cpus.len) ||
	    !vec_reserve(&info->counters, meta->counters.len))
		return -ENOMEM;
	info->devices.len = 0;
	info->cpus.len = 0;
	info->counters.len = 0;
	vec_for_each(dev, &meta->devices)
		info->devices.at[info->devices.len++] = (struct trace_device){
			own_name(decoder, meta, dev->name), own_name(decoder, meta, dev->driver),
		};
	vec_for_each(cpu, &meta->cpus)
		info->cpus.at[info->cpus.len++] = (struct trace_cpu){
			own_name(decoder, meta, cpu->kind), cpu->little,
		};
	vec_for_each(counter, &meta->counters)
		info->counters.at[info->counters.len++] = (struct trace_counter){
			.name = own_name(decoder, meta, counter->name),
			.kind = own_name(decoder, meta, counter->kind),
			.value = counter->value,
			.failure = own_name(decoder, meta, counter->failure),
		};
	info->kernel = own_name(decoder, meta, meta->kernel) ?: info->kernel;
	info->host = own_name(decoder, meta, meta->host) ?: info->host;
	return 0;
}

int recording_describe(struct decoder *decoder, const struct meta *meta)
{
	int err = describe_machine(decoder, meta);

	decoder->info.stop_reason = own_name(decoder, meta, meta->stop_reason);
	decoder->info.lock_drops = meta->lock_drops;
	vec_for_each(buffer, &meta->buffers)
		err = err ?: decoder_note_loss(decoder, own_name(decoder, meta, buffer->name),
					       buffer->lost,
					       own_name(decoder, meta, buffer->advice));
	return err;
}

static void apply_buffer(struct pages *pages, const struct meta *meta,
			 const struct meta_buffer *from)
{
	u32 name = own_name(pages->decoder, meta, from->name);
	u32 index = pages_find_buffer(pages, from == meta->buffers.at ? NAME_UNKNOWN : name);
	u32 types = recording_types(from->groups);

	/* The recorder stores the formats of the events that it enabled, and of no others. */
	vec_for_each(tp, &pages->decoder->tracepoints)
		tp->enabled |= tp->recorded && types & BIT(tp->tracepoint->type);
	if (index == NONE)
		return;
	pages->buffers.at[index].name = name;
	pages->buffers.at[index].types = types;
	pages->buffers.at[index].begin = min(from->begin, TIME_MAX - 1);
}

static void apply_outcome(struct pages *pages, const struct meta *meta)
{
	const char *reason = names_get(meta->names, meta->stop_reason) ?: "";
	struct decoder *decoder = pages->decoder;

	if (meta->cut_short)
		decoder_damage(decoder,
			       "its recorder never finished; the last moments may be missing");
	else
		decoder->info.end = min(meta->end, TIME_MAX);
	if (meta->cut_short || meta->stop_kind == STOP_NO_ROOM)
		pages->sure_until = max(meta->end, 0);

	if (meta->stop_kind != STOP_ORDINARY)
		diag_warn(decoder->config.diag, "%s: recording stopped because %s", decoder->path,
			  reason);
	vec_for_each(note, &meta->notes)
		diag_warn(decoder->config.diag, "%s: %s", decoder->path,
			  names_get(meta->names, *note) ?: "");
}

int recording_apply(struct pages *pages, const struct meta *meta)
{
	struct decoder *decoder = pages->decoder;
	int err = recording_describe(decoder, meta);

	vec_for_each(buffer, &meta->buffers)
		apply_buffer(pages, meta, buffer);
	vec_for_each(task, &meta->tasks)
		err = err ?: decoder_task(decoder, task->pid, task->tgid,
					  decoder_name(decoder, span_of(task->comm)));
	apply_outcome(pages, meta);
	return err;
}
