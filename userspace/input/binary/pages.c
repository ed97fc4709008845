// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "input/binary/pages.h"
#include "trace/parse.h"
#include "util/units.h"

/* No record is shorter than its header and the common fields. */
#define RECORD_SIZE_MIN	(sizeof(u32) + COMMON_SIZE)

void pages_init(struct pages *pages, struct decoder *decoder)
{
	memset(pages, 0, sizeof(*pages));
	pages->source = decoder->source;
	pages->decoder = decoder;
	pages->formats.decoder = decoder;
	pages->formats.layout.long_size = sizeof(long);
}

void pages_free(struct pages *pages)
{
	unpacker_free(pages->unpacker);
	vec_for_each(cb, &pages->cpu_buffers) {
		for (u32 i = 0; pages->live && i < cb->extents.len; i++)
			free((void *)cb->extents.at[i].data.at);
		vec_free(&cb->extents);
	}
	vec_free(&pages->cpu_buffers);
	vec_free(&pages->buffers);
	vec_free(&pages->heap);
	map_free(&pages->cpu_buffer_map);
	formats_free(&pages->formats);
}

int pages_refuse(struct pages *pages, const char *what, u32 limit)
{
	return source_error(pages->source, -EFBIG,
			    "claims more than %u %s, which is the limit; it is probably damaged",
			    limit, what);
}

int pages_add_buffer(struct pages *pages, struct span name, u32 page_size)
{
	if (pages->buffers.len == LIMIT_BUFFERS)
		return pages_refuse(pages, "buffers", LIMIT_BUFFERS);
	if (page_size < LIMIT_PAGE_MIN || page_size > LIMIT_PAGE || page_size & (page_size - 1))
		return source_error(pages->source, -EINVAL,
				    "claims pages of %u bytes, not a power of two from %d to %s; it is probably damaged",
				    page_size, LIMIT_PAGE_MIN, units_size(LIMIT_PAGE).text);
	vec_push(&pages->buffers, (struct buffer){
		source_name(pages->source, name), page_size, .begin = TIME_UNKNOWN,
	});
	return pages->buffers.len - 1;
}

u32 pages_find_buffer(const struct pages *pages, u32 name)
{
	for (u32 i = 0; i < pages->buffers.len; i++)
		if (pages->buffers.at[i].name == name)
			return i;
	return NONE;
}

int pages_cpu_buffer(struct pages *pages, u32 buffer, u32 cpu, struct cpu_buffer **cb)
{
	u32 index = map_get(&pages->cpu_buffer_map, buffer, cpu);

	if (index != NONE) {
		*cb = &pages->cpu_buffers.at[index];
		return 0;
	}
	if (cpu >= LIMIT_CPUS)
		return pages_refuse(pages, "CPUs", LIMIT_CPUS);
	if (pages->cpu_buffers.len == LIMIT_CPU_BUFFERS)
		return pages_refuse(pages, "CPU buffers", LIMIT_CPU_BUFFERS);
	*cb = vec_add(&pages->cpu_buffers);
	(*cb)->buffer = buffer;
	(*cb)->cpu = cpu;
	cpu_buffer_rewind(*cb);
	map_set(&pages->cpu_buffer_map, buffer, cpu, pages->cpu_buffers.len - 1);
	return 0;
}

void cpu_buffer_add(struct cpu_buffer *cb, struct span data, u32 unpacked)
{
	vec_push(&cb->extents, (struct extent){ data, unpacked });
	cb->size += unpacked ?: data.len;
}

void pages_add_stats(struct pages *pages, struct cpu_buffer *cb, struct span text)
{
	struct cpu_stats stats;

	if (!parse_cpu_stats(text, &stats))
		return;
	pages->buffers.at[cb->buffer].lost_by_stats += stats.lost;
	/* A buffer that may not overwrite stops taking events when it is full. */
	cb->cut |= stats.dropped;
	cb->expected = stats.kept;
	if (cb->start == START_UNKNOWN && !stats.overrun)
		cb->start = START_INTACT;
}

/*
 * A CPU whose events begin late was either idle or overwritten, and the file may not say which.
 * But all CPUs of a buffer have the same size, so one that holds much less than another never
 * filled up. Statistics that count more records than the pages can hold are ignored: they describe
 * the main buffer, and these pages are a snapshot.
 */
static void pages_classify_starts(struct pages *pages)
{
	u64 largest[LIMIT_BUFFERS] = {};

	vec_for_each(cb, &pages->cpu_buffers)
		largest[cb->buffer] = max(largest[cb->buffer], cb->size);
	vec_for_each(cb, &pages->cpu_buffers) {
		if (time_known(pages->buffers.at[cb->buffer].begin)) {
			cb->start = START_INTACT;
			cb->expected = 0;
		}
		if (cb->start == START_INTACT && !cb->cut &&
		    cb->expected > cb->size / RECORD_SIZE_MIN)
			cb->start = START_UNKNOWN;
		if (cb->start != START_UNKNOWN)
			continue;
		if (cb->cut || cb->size * 2 > largest[cb->buffer])
			cb->start = START_LATE;
		else
			cb->start = START_INTACT;
	}
}

static void pages_find_span(struct pages *pages)
{
	struct trace_info *info = &pages->source->info;

	vec_for_each(cb, &pages->cpu_buffers) {
		if (!time_known(cb->first))
			continue;
		if (!time_known(info->start) || cb->first < info->start)
			info->start = cb->first;
		if (!pages->live)
			info->end = max(info->end, cb->last);
	}
}

static void pages_find_complete(struct pages *pages)
{
	struct trace_info *info = &pages->source->info;

	info->complete_from = info->start;
	info->complete_until = info->end;
	vec_for_each(cb, &pages->cpu_buffers) {
		bool ends_early = cb->cut || (cb->in_gap && !pages->live);

		if (!(pages_buffer_types(pages, cb->buffer) & EVENTS_JOBS_AND_FENCES))
			continue;
		if (cb->start == START_LATE || (!ends_early && !pages->bad_pages &&
						cb->records < cb->expected / 2))
			info->complete_from = max(info->complete_from, cb->first);
		if (ends_early)
			info->complete_until = min(info->complete_until,
						   max(cb->last, info->start));
	}
	for (u32 i = 0; i < pages->buffers.len; i++) {
		if (!(pages_buffer_types(pages, i) & EVENTS_JOBS_AND_FENCES))
			continue;
		info->complete_from = max(info->complete_from, pages->buffers.at[i].begin);
		if (pages->buffers.at[i].cut)
			info->complete_until = info->start;
	}
}

void pages_describe(struct pages *pages)
{
	pages_find_span(pages);
	pages_find_complete(pages);
	vec_for_each(buffer, &pages->buffers)
		source_note_loss(pages->source, buffer->name,
				 max(buffer->lost, buffer->lost_by_stats), NAME_UNKNOWN);
}

/* Reports the buffers that end early. This comes last, when their event types are known. */
static void pages_send_cuts(struct pages *pages)
{
	s64 start = pages->source->info.start;

	vec_for_each(cb, &pages->cpu_buffers)
		if (cb->cut || cb->in_gap)
			decoder_cut(pages->decoder, cb->cpu, max(cb->last, start),
				    pages_buffer_types(pages, cb->buffer));
	for (u32 i = 0; i < pages->buffers.len; i++)
		if (pages->buffers.at[i].cut)
			decoder_cut(pages->decoder, CPU_UNKNOWN, start,
				    pages_buffer_types(pages, i));
}

/* For each buffer that began late, delivers the events until then and reports the gap. */
static void pages_send_beginnings(struct pages *pages)
{
	s64 start = pages->source->info.start, done = start;

	while (time_known(start)) {
		s64 next = TIME_MAX;

		vec_for_each(buffer, &pages->buffers)
			if (buffer->begin > done)
				next = min(next, buffer->begin);
		if (next == TIME_MAX)
			break;
		pages_merge(pages, next);
		for (u32 i = 0; i < pages->buffers.len; i++)
			if (pages->buffers.at[i].begin == next)
				decoder_lost(pages->decoder, CPU_UNKNOWN, start, next,
					     pages_buffer_types(pages, i));
		done = next;
	}
}

int pages_read(struct pages *pages, const struct event_sink *sink)
{
	struct decoder *decoder = pages->decoder;
	int err;

	vec_for_each(cb, &pages->cpu_buffers)
		pages->bytes_total += cb->size;
	pages_classify_starts(pages);
	pages_first_pass(pages);
	tracepoints_choose(&decoder->tracepoints);
	pages_find_span(pages);
	vec_for_each(cb, &pages->cpu_buffers)
		cpu_buffer_rewind(cb);

	decoder_start(decoder, sink);
	pages_send_beginnings(pages);
	pages_merge(pages, TIME_MAX);
	pages_describe(pages);
	pages_send_cuts(pages);
	err = decoder_finish(decoder);
	if (pages->bad_pages)
		source_damage(pages->source,
			      "%" PRIu64 " page%s of events could not be read, or only in part",
			      pages->bad_pages, plural(pages->bad_pages));
	if (pages->bad_records)
		source_damage(pages->source, "%" PRIu64 " damaged event%s left out",
			      pages->bad_records, pages->bad_records == 1 ? " is" : "s are");
	return err;
}
