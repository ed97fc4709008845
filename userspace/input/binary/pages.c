// SPDX-License-Identifier: GPL-2.0
/* The buffers and streams of a binary trace, and what they say about how complete it is. */
#include <errno.h>

#include "input/binary/merge.h"
#include "input/binary/unpack.h"
#include "util/units.h"

/* No record is shorter than its header and the common fields. */
#define RECORD_SIZE_MIN	(sizeof(u32) + COMMON_SIZE)

void pages_init(struct pages *pages, struct decoder *decoder)
{
	memset(pages, 0, sizeof(*pages));
	pages->decoder = decoder;
	pages->sure_until = TIME_UNKNOWN;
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
	return diag_error(pages->decoder->config.diag, -EFBIG,
			  "%s claims more than %u %s, which is the limit; it is probably damaged",
			  pages->decoder->path, limit, what);
}

int pages_add_buffer(struct pages *pages, struct span name, u32 page_size)
{
	struct buffer *buffer;

	if (pages->buffers.len == LIMIT_BUFFERS)
		return pages_refuse(pages, "buffers", LIMIT_BUFFERS);
	if (page_size < LIMIT_PAGE_MIN || page_size > LIMIT_PAGE || page_size & (page_size - 1))
		return diag_error(pages->decoder->config.diag, -EINVAL,
				  "%s claims pages of %u bytes, not a power of two from %d to %s; it is probably damaged",
				  pages->decoder->path, page_size, LIMIT_PAGE_MIN,
				  units_size(LIMIT_PAGE).text);
	buffer = vec_add(&pages->buffers);
	if (!buffer)
		return -ENOMEM;
	buffer->name = decoder_name(pages->decoder, name);
	buffer->page_size = page_size;
	buffer->begin = TIME_UNKNOWN;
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
	if (!*cb)
		return -ENOMEM;
	(*cb)->buffer = buffer;
	(*cb)->cpu = cpu;
	cpu_buffer_rewind(*cb);
	return map_set(&pages->cpu_buffer_map, buffer, cpu, pages->cpu_buffers.len - 1);
}

int cpu_buffer_add(struct cpu_buffer *cb, struct span data, u32 unpacked)
{
	struct extent *extent = vec_add(&cb->extents);

	if (!extent)
		return -ENOMEM;
	*extent = (struct extent){ data, unpacked };
	cb->size += unpacked ?: data.len;
	return 0;
}

static u64 stats_number(struct span stats, const char *label)
{
	u64 value;

	return span_number_after(stats, label, &value) ? min(value, LOST_MAX) : 0;
}

void pages_add_stats(struct pages *pages, struct cpu_buffer *cb, struct span stats)
{
	u64 overrun = stats_number(stats, "\noverrun:");
	u64 dropped = stats_number(stats, "\ndropped events:");

	if (!span_find(stats, "\noverrun:"))
		return;
	pages->buffers.at[cb->buffer].lost_by_stats +=
		overrun + dropped + stats_number(stats, "\ncommit overrun:");
	/* A buffer that may not overwrite stops taking events when it is full. */
	cb->cut |= dropped;
	cb->expected = stats_number(stats, "entries:") + stats_number(stats, "\nread events:");
	if (cb->start == START_UNKNOWN && !overrun)
		cb->start = START_WHOLE;
}

int pages_add_cmdlines(struct pages *pages, struct span text)
{
	int err = 0;

	while (!err && text.len) {
		struct span line = span_split(&text, '\n');
		u64 pid;

		if (span_eat_u64(&line, &pid) && pid <= INT32_MAX && span_eat(&line, " ") &&
		    !span_is(line, "<...>") && !(decoder_find_task(pages->decoder, pid) &&
						 decoder_find_task(pages->decoder, pid)->comm))
			err = decoder_task(pages->decoder, pid, PID_UNKNOWN,
					   decoder_name(pages->decoder, line));
	}
	return err;
}

/*
 * A CPU whose events begin late was either idle or overwritten, and a file need not say which.
 * But the CPUs of one buffer have equal room, so one that holds much less than another never
 * filled it. Statistics count only if they can be of these pages, and not of a snapshot's.
 */
static void pages_judge_starts(struct pages *pages)
{
	u64 largest[LIMIT_BUFFERS] = {};

	vec_for_each(cb, &pages->cpu_buffers)
		largest[cb->buffer] = max(largest[cb->buffer], cb->size);
	vec_for_each(cb, &pages->cpu_buffers) {
		if (time_known(pages->buffers.at[cb->buffer].begin)) {
			cb->start = START_WHOLE;
			cb->expected = 0;
		}
		if (cb->start == START_WHOLE && !cb->cut &&
		    cb->expected > cb->size / RECORD_SIZE_MIN)
			cb->start = START_UNKNOWN;
		if (cb->start != START_UNKNOWN)
			continue;
		if (cb->cut || cb->size * 2 > largest[cb->buffer])
			cb->start = START_LATE;
		else
			cb->start = START_WHOLE;
	}
}

static void pages_find_span(struct pages *pages)
{
	struct trace_info *info = &pages->decoder->info;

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
	struct trace_info *info = &pages->decoder->info;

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
	if (time_known(pages->sure_until))
		info->complete_until = min(info->complete_until, pages->sure_until);
}

int pages_describe(struct pages *pages)
{
	int err = 0;

	pages_find_span(pages);
	pages_find_complete(pages);
	vec_for_each(buffer, &pages->buffers)
		err = err ?: decoder_note_loss(pages->decoder, buffer->name,
					       max(buffer->lost, buffer->lost_by_stats),
					       NAME_UNKNOWN);
	return err;
}

/* Tells of the streams that end early, now that it is known what their buffers held. */
static int pages_send_cuts(struct pages *pages)
{
	struct decoder *decoder = pages->decoder;
	s64 start = decoder->info.start;
	int err = 0;

	vec_for_each(cb, &pages->cpu_buffers)
		if (!err && (cb->cut || cb->in_gap))
			err = decoder_cut(decoder, cb->cpu, max(cb->last, start),
					  pages_buffer_types(pages, cb->buffer));
	for (u32 i = 0; !err && i < pages->buffers.len; i++)
		if (pages->buffers.at[i].cut)
			err = decoder_cut(decoder, CPU_UNKNOWN, start,
					  pages_buffer_types(pages, i));
	return err;
}

/* Reads on to the beginning of each buffer that began late, and tells of it. */
static int pages_send_beginnings(struct pages *pages)
{
	s64 start = pages->decoder->info.start, done = start;
	int err = 0;

	while (!err && time_known(start)) {
		s64 next = TIME_MAX;

		vec_for_each(buffer, &pages->buffers)
			if (buffer->begin > done)
				next = min(next, buffer->begin);
		if (next == TIME_MAX)
			break;
		err = pages_merge(pages, next);
		for (u32 i = 0; !err && i < pages->buffers.len; i++)
			if (pages->buffers.at[i].begin == next)
				err = decoder_lost(pages->decoder, CPU_UNKNOWN, start, next,
						   pages_buffer_types(pages, i));
		done = next;
	}
	return err;
}

static void pages_warn(struct pages *pages)
{
	if (pages->bad_pages)
		decoder_damage(pages->decoder,
			       "%" PRIu64 " page%s of events could not be read, or only in part",
			       pages->bad_pages, plural(pages->bad_pages));
	if (pages->bad_records)
		decoder_damage(pages->decoder, "%" PRIu64 " damaged event%s left out",
			       pages->bad_records, pages->bad_records == 1 ? " is" : "s are");
}

int pages_read(struct pages *pages, const struct event_sink *sink)
{
	struct decoder *decoder = pages->decoder;
	int err;

	vec_for_each(cb, &pages->cpu_buffers)
		pages->bytes_total += cb->size;
	pages_judge_starts(pages);
	err = pages_first_pass(pages);
	if (err)
		return err;
	decoder_choose(decoder);
	pages_find_span(pages);
	vec_for_each(cb, &pages->cpu_buffers)
		cpu_buffer_rewind(cb);

	err = decoder_start(decoder, sink, decoder->info.start) ?: pages_send_beginnings(pages) ?:
	      pages_merge(pages, TIME_MAX) ?: pages_describe(pages) ?: pages_send_cuts(pages) ?:
	      decoder_finish(decoder);
	pages_warn(pages);
	return err;
}
