// SPDX-License-Identifier: GPL-2.0
/* The first pass over a text: which events it has, and where some are missing. */
#include <errno.h>

#include "input/limits.h"
#include "input/paste.h"
#include "input/text.h"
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
	struct trace_info *info;
	VEC(struct cpu_lines) cpus;	/* by number plus one, so that the unknown one is first */
	s64 bad_since;			/* a line after this time could not be read */
	u64 in_buffer, written;		/* from the header of tracefs's trace file */
	u64 lost, long_lines;
	bool has_header, from_trace_cmd, in_ticks, lost_anywhere, elided;
	enum line_style style;
};

/* Leaves NULL for a number beyond the limit. */
static int survey_cpu(struct first_pass *survey, s64 number, struct cpu_lines **cpu)
{
	*cpu = NULL;
	if (number >= LIMIT_CPUS)
		return 0;
	while (survey->cpus.len <= number + 1)
		if (!vec_add(&survey->cpus))
			return -ENOMEM;
	*cpu = &survey->cpus.at[number + 1];
	return 0;
}

static int survey_add_gap(struct first_pass *survey, s32 cpu, s64 from, s64 to, u32 types)
{
	struct text_gap *gap = vec_add(&survey->text->survey.gaps);

	if (!gap)
		return -ENOMEM;
	*gap = (struct text_gap){ min(from, to), to, cpu, types };
	return 0;
}

static int survey_lost(struct first_pass *survey, s64 number, u64 count)
{
	struct cpu_lines *cpu;
	int err = survey_cpu(survey, number, &cpu);

	survey->lost = min(survey->lost + min(count, LOST_MAX), LOST_MAX);
	if (cpu && cpu->count)
		cpu->in_gap = true;
	else if (cpu)
		cpu->late = true;
	return err;
}

static void survey_event(struct first_pass *survey, struct text_event *event, struct span body)
{
	const u32 steps = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN) | BIT(EVENT_JOB_DONE);
	u64 hash = 0;

	event->seen = true;
	if (survey->has_header || !(steps & BIT(event->probe->tracepoint->type)) ||
	    !span_eat_through(&body, "fence="))
		return;
	for (; body.len && *body.at != ',' && !is_blank(*body.at); span_skip(&body, 1))
		hash = hash * 131 + *body.at;
	event->fence_sum += hash_pair(hash, 1);
}

static int survey_entry(struct first_pass *survey, const struct line *line)
{
	struct text_event *event = text_event_of(survey->text, line);
	struct trace_info *info = survey->info;
	struct cpu_lines *cpu;
	u64 count = 1;
	int err = survey_cpu(survey, line->cpu, &cpu);

	if (!cpu)
		return err ?: diag_error(survey->text->decoder->config.diag, -EFBIG,
					 "%s has events of CPU %d, and the limit is %d CPUs; remove those lines",
					 survey->text->decoder->path, line->cpu, LIMIT_CPUS);
	if (line_is_perf_loss(line)) {
		span_number_after(line->body, " lost", &count);
		return survey_lost(survey, line->cpu, count);
	}

	if (cpu->in_gap)
		err = survey_add_gap(survey, line->cpu, cpu->last, line->time, EVENTS_ALL);
	if (time_known(survey->bad_since) && survey->elided)
		decoder_damage(survey->text->decoder, "some of its lines were left out");
	if (!err && time_known(survey->bad_since))
		err = survey_add_gap(survey, CPU_UNKNOWN, survey->bad_since, line->time,
				     EVENTS_ALL);
	survey->bad_since = TIME_UNKNOWN;
	cpu->in_gap = false;
	cpu->first = cpu->count++ ? min(cpu->first, line->time) : line->time;
	cpu->last = line->time;

	survey->text->survey.unordered |= line->time + ORDER_SLACK < info->end;
	info->start = survey->text->survey.entries++ ? min(info->start, line->time) : line->time;
	info->end = max(info->end, line->time);
	if (survey->from_trace_cmd && !survey->text->survey.has_instances)
		survey->text->survey.has_instances = line_instance(line).len;
	survey->in_ticks |= line->in_ticks;
	survey->style = line->style;
	if (event)
		survey_event(survey, event, line->body);
	return err;
}

/* "CPU:1 [LOST 5 EVENTS]" from the kernel and "CPU:1 [5 EVENTS DROPPED]" from trace-cmd. */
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

/* The known event that a line names as its own line would; or NULL. */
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

/* "...", "[...]", "<snip>" and the like, which stand for lines that were left out. */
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

static void survey_bad_line(struct first_pass *survey)
{
	survey->bad_since = survey->info->end;
}

static void survey_header(struct first_pass *survey, struct span line)
{
	u64 in_buffer, written;

	span_eat_blanks(&line);
	if (!span_eat_u64(&line, &in_buffer) || !span_eat(&line, "/") ||
	    !span_eat_u64(&line, &written))
		return;
	survey->has_header = true;
	survey->in_buffer = min(survey->in_buffer + min(in_buffer, LOST_MAX), LOST_MAX);
	survey->written = min(survey->written + min(written, LOST_MAX), LOST_MAX);
}

static int survey_other(struct first_pass *survey, struct span whole)
{
	struct span line = span_trim(paste_unquote(whole));
	struct cpu_lines *cpu = NULL;
	u64 number, count;
	int err = 0;

	if (!line.len || span_starts(line, "=>"))
		return 0;
	if (parse_lost(line, &number, &count))
		return survey_lost(survey, number, count);

	if (span_eat_through(&line, "entries-in-buffer/entries-written:")) {
		survey_header(survey, line);
	} else if (span_find(line, "buffer started") && span_number_after(line, "CPU", &number)) {
		err = survey_cpu(survey, min(number, (u64)LIMIT_CPUS), &cpu);
		if (cpu)
			cpu->late = true;
	} else if (span_starts(line, "Processed ") && span_find(line, " chunks!") &&
		   span_number_after(line, " and lost", &count)) {
		/* perf's warning, which does not say when. */
		survey->lost_anywhere = true;
		survey->lost = max(survey->lost, min(count, LOST_MAX));
	} else if (span_starts(line, "cpus=")) {
		survey->from_trace_cmd = true;
	} else if (is_elision(line)) {
		survey->elided |= time_known(survey->info->end);
		survey_bad_line(survey);
	} else {
		const struct text_event *event = find_named_event(survey->text, line);

		if (!event)
			return 0;
		err = text_note_bad(survey->text, whole, event);
		survey_bad_line(survey);
	}
	return err;
}

static int survey_lines(struct first_pass *survey)
{
	struct span rest = survey->text->data;
	int err = 0;

	for (u32 count = 0; !err && rest.len; count++) {
		struct span text = text_take_line(&rest);
		struct line line;

		if (!(u16)count)
			text_progress(survey->text, 0, rest.at);
		if (text.len > LIMIT_LINE) {
			survey->long_lines++;
			survey_bad_line(survey);
		} else if (line_parse(text, &line)) {
			err = survey_entry(survey, &line);
		} else {
			err = survey_other(survey, text);
		}
	}
	return err;
}

/* Whether the same jobs are queued, run and end, which a buffer that began late would upset. */
static bool survey_is_balanced(const struct first_pass *survey)
{
	const struct decoder *decoder = survey->text->decoder;
	u64 sums[EVENT_TYPES] = {};

	for (u32 i = 0; i < decoder->probes.len; i++) {
		const struct text_event *event = &survey->text->events[i];

		if (event->probe->dialect == decoder->chosen[STORY_JOBS])
			sums[event->probe->tracepoint->type] += event->fence_sum;
	}
	return sums[EVENT_JOB_QUEUE] && sums[EVENT_JOB_QUEUE] == sums[EVENT_JOB_RUN] &&
	       sums[EVENT_JOB_QUEUE] == sums[EVENT_JOB_DONE];
}

static bool survey_is_whole(const struct first_pass *survey)
{
	if (survey->has_header)
		return survey->written <= survey->in_buffer &&
		       survey->text->survey.entries + survey->text->bad_lines >= survey->in_buffer;
	return survey->style == LINE_PERF || survey_is_balanced(survey);
}

/*
 * A CPU whose lines begin late was either idle or overwritten. The CPUs have equal room, so one
 * with far fewer lines than another never filled it.
 */
static int survey_find_starts(struct first_pass *survey)
{
	bool whole = survey_is_whole(survey);
	bool overwritten = survey->has_header ? survey->written > survey->in_buffer : !whole;
	struct trace_info *info = survey->info;
	u64 most = 0;
	int err = 0;

	vec_for_each(cpu, &survey->cpus)
		most = max(most, cpu->count);
	survey->text->decoder->maybe_edited = !whole;
	info->complete_from = info->start;
	info->complete_until = survey->lost_anywhere ? info->start : info->end;
	vec_for_each(cpu, &survey->cpus) {
		s32 number = cpu - survey->cpus.at - 1;

		if (cpu->in_gap && !err)
			err = survey_add_gap(survey, number, cpu->last, info->end, EVENTS_ALL);
		if (cpu->late || (overwritten && cpu->count * 8 > most))
			info->complete_from = max(info->complete_from,
						  cpu->count ? cpu->first : info->end);
	}
	if (info->complete_from > info->start)
		survey->text->decoder->unsure_until = info->complete_from;
	if (survey->lost_anywhere)
		survey->text->decoder->unsure_until = TIME_MAX;
	return err;
}

static int survey_note_losses(struct first_pass *survey)
{
	struct decoder *decoder = survey->text->decoder;
	u64 entries = survey->text->survey.entries + survey->text->bad_lines;
	const char *advice = survey->style == LINE_PERF ? "a larger buffer (perf record -m)" : "";

	if (survey->long_lines)
		decoder_damage(decoder, "lines longer than the limit of %s are left out: %" PRIu64,
			       units_size(LIMIT_LINE).text, survey->long_lines);
	/* A tracefs directory can change while it is read. */
	if (entries < survey->in_buffer && survey->written == survey->in_buffer &&
	    !decoder->is_tracefs)
		decoder_damage(decoder, "it was cut short or filtered: it has %" PRIu64
			       " of the %" PRIu64 " events that its header counts",
			       entries, survey->in_buffer);

	if (survey->written > survey->in_buffer)
		survey->lost = max(survey->lost, survey->written - survey->in_buffer);
	return decoder_note_loss(decoder, NAME_UNKNOWN, survey->lost,
				 decoder_name(decoder, span_of(advice)));
}

static int survey_conclude(struct first_pass *survey)
{
	struct decoder *decoder = survey->text->decoder;

	if (!survey->text->survey.entries && survey->long_lines)
		return diag_error(decoder->config.diag, -EFBIG,
				  "%s has a line longer than %s, which is the limit, and no event; it is not a trace's text",
				  decoder->path, units_size(LIMIT_LINE).text);
	if (!survey->text->survey.entries && !survey->text->bad_lines && !survey->has_header &&
	    !survey->from_trace_cmd)
		return decoder_fail_foreign(decoder);

	if (survey->style == LINE_PERF)
		survey->info->format = "perf script text";
	else
		survey->info->format = survey->from_trace_cmd ? "trace-cmd text" : "tracefs text";
	if (survey->in_ticks && survey->info->clock == NAME_UNKNOWN)
		diag_warn(decoder->config.diag,
			  "%s: its clock does not count time, so every time shown is really a number of ticks; record with the mono clock",
			  decoder->path);

	for (u32 i = 0; i < decoder->probes.len; i++) {
		decoder->probes.at[i].recorded = true;
		decoder->probes.at[i].seen = survey->text->events[i].seen;
	}
	decoder_choose(decoder);
	return survey_find_starts(survey) ?: survey_note_losses(survey);
}

int text_survey(struct text *text)
{
	struct first_pass survey = {
		.text = text,
		.info = &text->decoder->info,
		.bad_since = TIME_UNKNOWN,
	};
	int err = survey_lines(&survey) ?: survey_conclude(&survey);

	vec_free(&survey.cpus);
	return err;
}
