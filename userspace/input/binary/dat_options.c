// SPDX-License-Identifier: GPL-2.0
/* Applies the options of a trace.dat that describe the machine, the clock and the buffers. */
#include "input/binary/dat.h"

/* @text is "Linux HOST RELEASE MACHINE". */
static void apply_uname(struct dat *dat, struct span text)
{
	struct trace_info *info = &dat->source->info;
	struct span host;

	span_split(&text, ' ');
	host = span_split(&text, ' ');
	if (!span_is(host, "(none)"))
		info->host = source_name(dat->source, host);
	info->kernel = source_name(dat->source, span_split(&text, ' '));
}

/* The statistics of an instance's CPUs follow a line with its name. */
static void apply_stats(struct dat *dat, struct span text, u32 *buffer)
{
	struct pages *pages = dat->pages;
	u64 cpu;
	u32 index;

	text = span_trim(text);
	if (span_eat(&text, "Buffer: ")) {
		u32 name = source_name(dat->source, span_split(&text, '\n'));

		*buffer = pages_find_buffer(pages, name);
		text = span_trim(text);
	}
	if (!span_eat(&text, "CPU: ") || !span_eat_u64(&text, &cpu))
		return;
	index = map_get(&pages->cpu_buffer_map, *buffer, cpu);
	if (index != NONE)
		pages_add_stats(pages, &pages->cpu_buffers.at[index], text);
}

static void apply_tsc(struct dat *dat, struct span data)
{
	struct cursor cursor = { data, dat->swap };
	u32 mult = cursor_number(&cursor, sizeof(u32)), shift = cursor_number(&cursor, sizeof(u32));

	if (cursor.failed || !mult || shift > 32)
		return;
	dat->pages->clock.mult = mult;
	dat->pages->clock.shift = shift;
	dat->source->info.clock = source_name(dat->source, span_of("tsc2nsec"));
}

/* trace-cmd stores --date in hexadecimal microseconds, and --ts-offset in nanoseconds. */
static void apply_offset(struct dat *dat, struct span text, u64 unit)
{
	u64 offset;
	s64 decimal;

	if (!span_starts(text, "0x") && span_eat_s64(&text, &decimal))
		offset = decimal;
	else if (!span_eat_hex(&text, &offset))
		return;
	dat->pages->clock.offset = (u64)dat->pages->clock.offset + unit * offset;
	dat->pages->clock.mult = dat->pages->clock.mult ?: 1;
}

/* Each line is "TID TGID". */
static void apply_tgids(struct dat *dat, struct span text)
{
	while (text.len) {
		struct span line = span_split(&text, '\n');
		u64 pid, tgid;

		if (span_eat_u64(&line, &pid) && span_eat(&line, " ") &&
		    span_eat_u64(&line, &tgid) && max(pid, tgid) <= INT32_MAX)
			decoder_task(dat->pages->decoder, pid, tgid, NAME_UNKNOWN);
	}
}

static void apply_recording(struct dat *dat)
{
	bool found = false;

	vec_for_each(option, &dat->options) {
		if (option->id != META_OPTION)
			continue;
		meta_parse(&dat->meta, option->data.at, option->data.len, dat->source->diag);
		found = true;
	}
	if (found)
		recording_apply(dat->pages, &dat->meta);
}

void dat_apply_options(struct dat *dat)
{
	u32 buffer = pages_find_buffer(dat->pages, NAME_UNKNOWN);
	bool converted;

	vec_for_each(option, &dat->options)
		if (option->id == DAT_TSC2NSEC)
			apply_tsc(dat, option->data);
	converted = dat->pages->clock.mult;

	vec_for_each(option, &dat->options) {
		struct span rest = option->data, text = span_split(&rest, '\0');

		if (option->id == DAT_UNAME)
			apply_uname(dat, text);
		else if (option->id == DAT_CPUSTAT)
			apply_stats(dat, text, &buffer);
		else if (option->id == DAT_DATE || option->id == DAT_OFFSET)
			apply_offset(dat, text, option->id == DAT_DATE ? NSEC_PER_USEC : 1);
		else if (option->id == DAT_BUFFER_CLOCK && !converted)
			source_set_clock(dat->source, text);
		else if (option->id == DAT_GPUVIS_TGIDS ||
			 (option->id == DAT_CPUCOUNT && option->data.len > sizeof(u64)))
			apply_tgids(dat, text);
	}
	/* The top-level buffer's clock comes last, because that buffer may be unused. */
	vec_for_each(option, &dat->options)
		if (option->id == DAT_TRACECLOCK && dat->source->info.clock == NAME_UNKNOWN)
			source_set_clock(dat->source, option->data);
	apply_recording(dat);
}
