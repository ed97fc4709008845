// SPDX-License-Identifier: GPL-2.0
/* The first pass over a text trace finds which events it has, and where some are missing. */
#include <errno.h>

#include "input/text/text.h"
#include "trace/limits.h"
#include "util/units.h"

/* CPUs' clocks may be this far apart. Lines that are further out of order need sorting. */
#define ORDER_SLACK	NSEC_PER_MSEC
/* Perfetto's systrace text always claims to have this many entries. */
#define PERFETTO_ENTRIES	30624

struct cpu_lines {
	s64 first, last;
	u64 count;
	bool in_gap;
	bool late;		/* the text says that its beginning was overwritten */
};

struct first_pass {
	struct text *text;
	struct source *source;
	VEC(struct cpu_lines) cpus;	/* by number plus one, so that the unknown one is first */
	s64 bad_since;			/* a line after this time could not be read */
	u64 in_buffer, written;		/* from the header of tracefs's trace file */
	u64 lost, long_lines;
	u64 next_sequence;		/* of the kernel's log; or 0 */
	bool has_header, in_ticks, lost_anywhere, elided;
	enum line_style style;
};

/* @number is below LIMIT_CPUS. The pointer is valid until the next call. */
static struct cpu_lines *pass_cpu(struct first_pass *pass, s32 number)
{
	while (pass->cpus.len <= (u32)(number + 1))
		vec_add(&pass->cpus);
	return &pass->cpus.at[number + 1];
}

static void pass_add_gap(struct first_pass *pass, s32 cpu, s64 from, s64 to)
{
	from = min(from, to);
	vec_push(&pass->text->gaps, (struct text_gap){ from, to, from, cpu });
}

static void pass_lost(struct first_pass *pass, struct cpu_lines *cpu, u64 count)
{
	pass->lost = min(pass->lost + min(count, LOST_MAX), LOST_MAX);
	if (cpu->count)
		cpu->in_gap = true;
	else
		cpu->late = true;
}

static void pass_event(struct first_pass *pass, struct text_event *event, struct span body)
{
	const u32 steps = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN) | BIT(EVENT_JOB_DONE);
	u64 hash = 0;

	event->tp->seen = true;
	if (pass->has_header || !(steps & BIT(event->tp->tracepoint->type)) ||
	    !span_eat_through(&body, "fence="))
		return;
	for (; body.len && *body.at != ',' && !is_blank(*body.at); span_skip(&body, 1))
		hash = hash * 131 + *body.at;
	event->fence_sum += hash_pair(hash, 1);
}

static int pass_entry(struct first_pass *pass, const struct line *line)
{
	struct trace_info *info = &pass->source->info;
	struct span label = {};
	struct cpu_lines *cpu;
	u64 count = 1;

	if (line->cpu >= LIMIT_CPUS)
		return source_error(pass->source, -EFBIG,
				    "has events of CPU %d, and the limit is %d CPUs; remove those lines",
				    line->cpu, LIMIT_CPUS);
	cpu = pass_cpu(pass, line->cpu);
	if (line->is_perf_loss) {
		span_number_after(line->body, " lost", &count);
		pass_lost(pass, cpu, count);
		return 0;
	}

	if (cpu->in_gap)
		pass_add_gap(pass, line->cpu, cpu->last, line->time);
	if (time_known(pass->bad_since) && pass->elided)
		source_damage(pass->source, "some of its lines were left out");
	if (time_known(pass->bad_since))
		pass_add_gap(pass, CPU_UNKNOWN, pass->bad_since, line->time);
	pass->bad_since = TIME_UNKNOWN;
	cpu->in_gap = false;
	cpu->first = cpu->count++ ? min(cpu->first, line->time) : line->time;
	cpu->last = line->time;

	pass->text->unordered |= line->time + ORDER_SLACK < info->end ||
				 (line->time <= info->start && line->time < info->end);
	info->start = pass->text->entries++ ? min(info->start, line->time) : line->time;
	info->end = max(info->end, line->time);
	if (pass->text->from_trace_cmd && !pass->text->has_labels)
		line_comm(line, true, &label);
	pass->text->has_labels |= label.len && span_find(line->task, ": ");
	pass->in_ticks |= line->in_ticks;
	pass->style = line->style;
	if (line->event)
		pass_event(pass, line->event, line->body);
	return 0;
}

static void pass_header(struct first_pass *pass, struct span line)
{
	u64 in_buffer, written;

	span_eat_blanks(&line);
	if (!span_eat_u64(&line, &in_buffer) || !span_eat(&line, "/") ||
	    !span_eat_u64(&line, &written))
		return;
	if (in_buffer == PERFETTO_ENTRIES && written == PERFETTO_ENTRIES) {
		pass->text->from_perfetto = true;
		return;
	}
	pass->has_header = true;
	pass->in_buffer = min(pass->in_buffer + min(in_buffer, LOST_MAX), LOST_MAX);
	pass->written = min(pass->written + min(written, LOST_MAX), LOST_MAX);
}

static void pass_elide(struct first_pass *pass)
{
	pass->elided |= time_known(pass->source->info.end);
	pass->bad_since = pass->source->info.end;
}

/* What the log dropped before the first entry need not have been part of the trace. */
static void pass_dropped(struct first_pass *pass, u64 count)
{
	struct trace_info *info = &pass->source->info;

	if (!pass->text->entries)
		return;
	info->lost_events = min(info->lost_events + min(count, LOST_MAX), LOST_MAX);
	pass->bad_since = info->end;
	source_damage(pass->source,
		      "the kernel's log dropped some of its lines; next time use a larger log_buf_len, or a faster console");
}

/* Returns false if @line is no notice. */
static bool pass_notice(struct first_pass *pass, struct span line)
{
	u64 cpu, count;
	enum notice notice = paste_notice(line, &cpu, &count);

	if (notice == NOTICE_LOST)
		pass_lost(pass, pass_cpu(pass, cpu), count);
	else if (notice == NOTICE_DROPPED)
		pass_dropped(pass, count);
	else if (notice == NOTICE_ELIDED)
		pass_elide(pass);
	return notice;
}

/* Netconsole loses lines without a notice, but it numbers them. */
static void pass_sequence(struct first_pass *pass, struct span line)
{
	u64 sequence;

	if (!paste_eat_kmsg(&line, &sequence))
		return;
	if (pass->next_sequence && sequence > pass->next_sequence)
		pass_elide(pass);
	pass->next_sequence = sequence + 1;
}

static int pass_other(struct first_pass *pass, struct span raw)
{
	struct span line = span_trim(paste_unquote(raw));
	u64 number, count;

	if (!line.len || span_starts(line, "=>") || pass_notice(pass, line))
		return 0;
	if (span_eat_through(&line, "entries-in-buffer/entries-written:")) {
		pass_header(pass, line);
	} else if (span_find(line, "buffer started") && span_number_after(line, "CPU", &number)) {
		if (number < LIMIT_CPUS)
			pass_cpu(pass, number)->late = true;
	} else if (span_starts(line, "Processed ") && span_find(line, " chunks!") &&
		   span_number_after(line, " and lost", &count)) {
		/* This warning from perf does not say when the events were lost. */
		pass->lost_anywhere = true;
		pass->lost = max(pass->lost, min(count, LOST_MAX));
	} else if (span_starts(line, "cpus=") || span_find(line, ": cpus=")) {
		pass->text->from_trace_cmd = true;
	} else if (text_event_in(pass->text, line)) {
		pass->bad_since = pass->source->info.end;
		return text_note_bad(pass->text, raw, text_event_in(pass->text, line));
	}
	return 0;
}

static int pass_lines(struct first_pass *pass)
{
	struct span rest = pass->text->data;
	int err = 0;

	for (u32 count = 0; !err && rest.len; count++) {
		struct span text = text_take_line(&rest);
		struct line line;

		if (!(u16)count)
			text_progress(pass->text, 0, rest.at);
		pass_sequence(pass, text);
		if (text.len > LIMIT_LINE) {
			pass->long_lines++;
			pass->bad_since = pass->source->info.end;
		} else if (line_parse(pass->text, text, &line)) {
			/* Older kernels print their notice on the line of the next message. */
			if (span_starts(text, "** "))
				pass_notice(pass, line.task);
			err = pass_entry(pass, &line);
		} else {
			err = pass_other(pass, text);
		}
	}
	return err;
}

/* Returns true if the same jobs are queued, run and done, which is unlikely after an overwrite. */
static bool pass_is_balanced(const struct first_pass *pass)
{
	const struct tracepoint_set *set = &pass->text->decoder->tracepoints;
	u64 sums[EVENT_TYPES] = {};

	for (u32 i = 0; i < set->all.len; i++) {
		const struct text_event *event = &pass->text->events[i];

		if (tracepoints_use(set, event->tp->dialect))
			sums[event->tp->tracepoint->type] += event->fence_sum;
	}
	return sums[EVENT_JOB_QUEUE] && sums[EVENT_JOB_QUEUE] == sums[EVENT_JOB_RUN] &&
	       sums[EVENT_JOB_QUEUE] == sums[EVENT_JOB_DONE];
}

static bool pass_is_complete(const struct first_pass *pass)
{
	if (pass->has_header)
		return pass->written <= pass->in_buffer &&
		       pass->text->entries + pass->text->bad_lines >= pass->in_buffer;
	return pass->style == LINE_PERF || pass_is_balanced(pass);
}

/*
 * A CPU whose lines begin late was either idle or overwritten. All CPUs have buffers of the same
 * size, so one with far fewer lines than another never filled up.
 */
static void pass_find_starts(struct first_pass *pass)
{
	bool complete = pass_is_complete(pass);
	bool overwritten = pass->has_header ? pass->written > pass->in_buffer : !complete;
	struct trace_info *info = &pass->source->info;
	u64 most = 0;

	vec_for_each(cpu, &pass->cpus)
		most = max(most, cpu->count);
	pass->text->decoder->maybe_edited = !complete;
	info->complete_from = info->start;
	info->complete_until = pass->lost_anywhere ? info->start : info->end;
	vec_for_each(cpu, &pass->cpus) {
		s32 number = cpu - pass->cpus.at - 1;

		if (cpu->in_gap)
			pass_add_gap(pass, number, cpu->last, info->end);
		if (cpu->late || (overwritten && cpu->count * 8 > most))
			info->complete_from = max(info->complete_from,
						  cpu->count ? cpu->first : info->end);
	}
	if (info->complete_from > info->start)
		pass->text->decoder->maybe_lost_until = info->complete_from;
	if (pass->lost_anywhere)
		pass->text->decoder->maybe_lost_until = TIME_MAX;
}

static void pass_note_losses(struct first_pass *pass)
{
	struct source *source = pass->source;
	u64 entries = pass->text->entries + pass->text->bad_lines;
	const char *advice = pass->style == LINE_PERF ? "a larger buffer (perf record -m)" : "";

	if (pass->long_lines)
		source_damage(source, "lines longer than the limit of %s are left out: %" PRIu64,
			      units_size(LIMIT_LINE).text, pass->long_lines);
	if (entries < pass->in_buffer && pass->written == pass->in_buffer && !source->is_tracefs)
		source_damage(source, "it was cut short or filtered: it has %" PRIu64
			      " of the %" PRIu64 " events that its header counts",
			      entries, pass->in_buffer);

	if (pass->written > pass->in_buffer)
		pass->lost = max(pass->lost, pass->written - pass->in_buffer);
	source_note_loss(source, NAME_UNKNOWN, pass->lost, source_name(source, span_of(advice)));
}

static int pass_conclude(struct first_pass *pass)
{
	bool from_trace_cmd = pass->text->from_trace_cmd;
	struct source *source = pass->source;

	if (!pass->text->entries && pass->long_lines)
		return source_error(source, -EFBIG,
				    "has a line longer than %s, which is the limit, and no event; it is not a trace's text",
				    units_size(LIMIT_LINE).text);
	if (!pass->text->entries && !pass->text->bad_lines && !pass->has_header &&
	    !from_trace_cmd)
		return source_not_a_trace(source);

	if (pass->style == LINE_PERF)
		source->info.format = "perf script text";
	else
		source->info.format = from_trace_cmd ? "trace-cmd text" : "tracefs text";
	if (pass->in_ticks && pass->source->info.clock == NAME_UNKNOWN)
		source_warn(source,
			    "its times have no unit, and are taken for nanoseconds; that is right for the boot clock, but a clock that does not count time gives ticks; record with the mono clock");

	vec_for_each(tp, &pass->text->decoder->tracepoints.all)
		tp->recorded = true;
	pass->text->decoder->tracepoints.seen_all = true;
	tracepoints_choose(&pass->text->decoder->tracepoints);
	pass_find_starts(pass);
	pass_note_losses(pass);
	return 0;
}

int text_first_pass(struct text *text)
{
	struct first_pass pass = {
		.text = text,
		.source = text->source,
		.bad_since = TIME_UNKNOWN,
	};
	int err = pass_lines(&pass) ?: pass_conclude(&pass);

	vec_free(&pass.cpus);
	return err;
}
