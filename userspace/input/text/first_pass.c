// SPDX-License-Identifier: GPL-2.0
/* The first pass over a text trace finds which events it has, and where some are missing. */
#include <errno.h>

#include "input/text/text.h"
#include "trace/limits.h"
#include "util/units.h"

/* CPUs' clocks may be this far apart. Lines that are further out of order need sorting. */
#define ORDER_SLACK	NSEC_PER_MSEC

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
	bool has_header, from_trace_cmd, in_ticks, lost_anywhere, elided;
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
	vec_push(&pass->text->pass.gaps, (struct text_gap){ min(from, to), to, cpu });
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
	struct text_event *event = text_event_of(pass->text, line);
	struct trace_info *info = &pass->source->info;
	struct cpu_lines *cpu;
	u64 count = 1;

	if (line->cpu >= LIMIT_CPUS)
		return source_error(pass->source, -EFBIG,
				    "has events of CPU %d, and the limit is %d CPUs; remove those lines",
				    line->cpu, LIMIT_CPUS);
	cpu = pass_cpu(pass, line->cpu);
	if (line_is_perf_loss(line)) {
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

	pass->text->pass.unordered |= line->time + ORDER_SLACK < info->end;
	info->start = pass->text->pass.entries++ ? min(info->start, line->time) : line->time;
	info->end = max(info->end, line->time);
	if (pass->from_trace_cmd && !pass->text->pass.has_instances)
		pass->text->pass.has_instances = line_instance(line).len;
	pass->in_ticks |= line->in_ticks;
	pass->style = line->style;
	if (event)
		pass_event(pass, event, line->body);
	return 0;
}

/* The kernel prints "CPU:1 [LOST 5 EVENTS]", and trace-cmd "CPU:1 [5 EVENTS DROPPED]". */
static bool parse_lost(struct span line, u64 *cpu, u64 *count)
{
	if (!span_eat_through(&line, "CPU:") || !span_eat_u64(&line, cpu) || *cpu >= LIMIT_CPUS ||
	    !span_eat(&line, " ["))
		return false;
	span_eat(&line, "LOST ");
	if (!span_eat_u64(&line, count))
		*count = 1;
	return span_find(line, "EVENTS");
}

/* Looks for "EVENT: " in a line that could not be parsed. Returns that event, or NULL. */
static const struct text_event *find_named_event(const struct text *text, struct span line)
{
	while (line.len) {
		struct span part = span_split(&line, ':');
		const char *start = span_end(part);

		while (start > part.at && is_word(start[-1]))
			start--;
		part = span_between(start, span_end(part));
		if (line.len && is_blank(line.at[0]) && !span_is(part, "print") &&
		    text_find(text, part))
			return text_find(text, part);
	}
	return NULL;
}

/* Returns true for "...", "[...]", "<snip>" and the like, which mark omitted lines. */
static bool is_elision(struct span line)
{
	static const char *const words[] = { "...", "\xe2\x80\xa6", "snip", "cut", "8<" };

	if (line.len > 40)
		return false;
	while (line.len && line.at[0] && strchr("[<(- ", line.at[0]))
		span_skip(&line, 1);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (span_starts(line, words[i]) && !span_find(line, "cut here"))
			return true;
	return false;
}

static void pass_header(struct first_pass *pass, struct span line)
{
	u64 in_buffer, written;

	span_eat_blanks(&line);
	if (!span_eat_u64(&line, &in_buffer) || !span_eat(&line, "/") ||
	    !span_eat_u64(&line, &written))
		return;
	pass->has_header = true;
	pass->in_buffer = min(pass->in_buffer + min(in_buffer, LOST_MAX), LOST_MAX);
	pass->written = min(pass->written + min(written, LOST_MAX), LOST_MAX);
}

static int pass_other(struct first_pass *pass, struct span raw)
{
	struct span line = span_trim(paste_unquote(raw));
	u64 number, count;
	int err = 0;

	if (!line.len || span_starts(line, "=>"))
		return 0;
	if (parse_lost(line, &number, &count)) {
		pass_lost(pass, pass_cpu(pass, number), count);
	} else if (span_eat_through(&line, "entries-in-buffer/entries-written:")) {
		pass_header(pass, line);
	} else if (span_find(line, "buffer started") && span_number_after(line, "CPU", &number)) {
		if (number < LIMIT_CPUS)
			pass_cpu(pass, number)->late = true;
	} else if (span_starts(line, "Processed ") && span_find(line, " chunks!") &&
		   span_number_after(line, " and lost", &count)) {
		/* This warning from perf does not say when the events were lost. */
		pass->lost_anywhere = true;
		pass->lost = max(pass->lost, min(count, LOST_MAX));
	} else if (span_starts(line, "cpus=")) {
		pass->from_trace_cmd = true;
	} else if (is_elision(line)) {
		pass->elided |= time_known(pass->source->info.end);
		pass->bad_since = pass->source->info.end;
	} else {
		const struct text_event *event = find_named_event(pass->text, line);

		if (!event)
			return 0;
		err = text_note_bad(pass->text, raw, event);
		pass->bad_since = pass->source->info.end;
	}
	return err;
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
		if (text.len > LIMIT_LINE) {
			pass->long_lines++;
			pass->bad_since = pass->source->info.end;
		} else if (line_parse(text, &line)) {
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
		       pass->text->pass.entries + pass->text->bad_lines >= pass->in_buffer;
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
	u64 entries = pass->text->pass.entries + pass->text->bad_lines;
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
	struct source *source = pass->source;

	if (!pass->text->pass.entries && pass->long_lines)
		return source_error(source, -EFBIG,
				    "has a line longer than %s, which is the limit, and no event; it is not a trace's text",
				    units_size(LIMIT_LINE).text);
	if (!pass->text->pass.entries && !pass->text->bad_lines && !pass->has_header &&
	    !pass->from_trace_cmd)
		return source_not_a_trace(source);

	if (pass->style == LINE_PERF)
		source->info.format = "perf script text";
	else
		source->info.format = pass->from_trace_cmd ? "trace-cmd text" : "tracefs text";
	if (pass->in_ticks && pass->source->info.clock == NAME_UNKNOWN)
		source_warn(source,
			    "its clock does not count time, so every time shown is really a number of ticks; record with the mono clock");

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
