// SPDX-License-Identifier: GPL-2.0
/* What 'gpuline record' adds to a trace.dat. */
#include <errno.h>

#include "input/dat.h"
#include "record/meta.h"

static u32 group_types(u32 groups)
{
	return (groups & RECORD_JOBS ? BIT(EVENT_FENCE_SIGNAL) - 1 : 0) |
	       (groups & RECORD_FENCES ? BIT(EVENT_FENCE_SIGNAL) : 0) |
	       (groups & RECORD_VBLANKS ? BIT(EVENT_VBLANK) : 0) |
	       (groups & RECORD_MARKERS ? BIT(EVENT_MARKER) : 0) |
	       (groups & RECORD_LOCKS ? EVENTS_LOCKS : 0) |
	       (groups & RECORD_SCHED ? EVENTS_CPU : 0);
}

static int apply_buffer(struct dat *dat, const struct meta_buffer *from, bool top)
{
	u32 index = pages_find_buffer(dat->pages, top ? NAME_UNKNOWN : from->name);
	struct trace_info *info = &dat->decoder->info;
	u32 types = group_types(from->groups);
	struct trace_loss *loss;

	vec_for_each(probe, &dat->decoder->probes)
		probe->enabled |= probe->recorded && types & BIT(probe->tracepoint->type);
	if (index != NONE) {
		struct buffer *buffer = &dat->pages->buffers.at[index];

		buffer->name = from->name;
		buffer->types = types;
		buffer->begin = min(from->begin, TIME_MAX - 1);
	}
	if (!from->lost)
		return 0;
	loss = vec_add(&info->losses);
	if (!loss)
		return -ENOMEM;
	*loss = (struct trace_loss){ from->name, from->lost, from->advice };
	return 0;
}

static int apply_machine(struct trace_info *info, const struct meta *meta)
{
	if (!vec_reserve(&info->devices, meta->devices.len) ||
	    !vec_reserve(&info->cpus, meta->cpus.len) ||
	    !vec_reserve(&info->counters, meta->counters.len))
		return -ENOMEM;
	vec_for_each(dev, &meta->devices)
		info->devices.at[info->devices.len++] = (struct trace_device){ dev->name, dev->driver };
	vec_for_each(cpu, &meta->cpus)
		info->cpus.at[info->cpus.len++] = (struct trace_cpu){ cpu->kind, cpu->little };
	vec_for_each(counter, &meta->counters)
		info->counters.at[info->counters.len++] = (struct trace_counter){
			counter->name, counter->kind, counter->value, counter->failure,
		};
	info->kernel = meta->kernel ?: info->kernel;
	info->host = meta->host ?: info->host;
	return 0;
}

static void apply_outcome(struct dat *dat, const struct meta *meta)
{
	struct decoder *decoder = dat->decoder;
	const char *reason = names_get(meta->names, meta->stop_reason);

	decoder->info.stop_reason = meta->stop_reason;
	decoder->info.lock_drops = meta->lock_drops;
	if (meta->cut_short) {
		decoder_damage(decoder, "its recorder never finished; the last moments may be missing");
		dat->pages->sure_until = max(meta->end, 0);
	} else {
		decoder->info.end = min(meta->end, TIME_MAX);
	}
	if (reason && (strstr(reason, "limit") || strstr(reason, "full")))
		diag_warn(decoder->config.diag, "%s: recording stopped because %s", decoder->path,
			  reason);
	vec_for_each(note, &meta->notes)
		diag_warn(decoder->config.diag, "%s: %s", decoder->path,
			  names_get(meta->names, *note) ?: "");
}

static int apply(struct dat *dat, const struct meta *meta)
{
	int err = apply_machine(&dat->decoder->info, meta);

	for (u32 i = 0; !err && i < meta->buffers.len; i++)
		err = apply_buffer(dat, &meta->buffers.at[i], !i);
	vec_for_each(task, &meta->tasks)
		err = err ?: decoder_task(dat->decoder, task->pid, task->tgid,
					  decoder_name(dat->decoder, span_of(task->comm)));
	apply_outcome(dat, meta);
	return err;
}

int dat_apply_meta(struct dat *dat)
{
	bool found = false;
	struct meta meta;
	int err = 0;

	meta_init(&meta, dat->decoder->config.names);
	vec_for_each(option, &dat->options) {
		if (option->id != META_OPTION || err)
			continue;
		err = meta_parse(&meta, option->data.at, option->data.len, dat->decoder->config.diag);
		found = true;
	}
	if (found && !err)
		err = apply(dat, &meta);
	meta_free(&meta);
	return err;
}
