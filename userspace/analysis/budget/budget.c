// SPDX-License-Identifier: GPL-2.0
/* Parses a budget. */
#include "analysis/budget/budget.h"

#define DIGITS		"0123456789"
#define MAX_PERCENT	1e6

const char *metric_name(u32 metric)
{
	static const char *const names[METRICS] = {
		[METRIC_FRAME] = "frame", [METRIC_FRAMETIME] = "frametime",
		[METRIC_LOCK_MAX] = "lock.max", [METRIC_LOCK_TOTAL] = "lock.total",
		[METRIC_ERRORS] = "errors", [METRIC_KILLS] = "kills", [METRIC_HANGS] = "hangs",
		[METRIC_STUCK] = "stuck", [METRIC_LOST] = "lost", [METRIC_STUTTERS] = "stutters",
	};

	return names[metric] ?: job_phase_names[metric];
}

/* Like strsep(), but drops the blanks around the word. */
static char *take_word(char **rest, const char *separators)
{
	char *word = strsep(rest, separators);
	struct span trimmed = span_trim(span_of(word));

	word += trimmed.at - word;
	word[trimmed.len] = '\0';
	return word;
}

static bool parse_decimal(const char *text, const char *suffix, double *number)
{
	const char *end = text + strspn(text, DIGITS);

	if (end == text)
		return false;
	if (*end == '.')
		end += 1 + strspn(end + 1, DIGITS);
	*number = strtod(text, NULL);
	return !strcmp(end + (*end == ' '), suffix);
}

static bool parse_count(const char *text, s64 limit, s64 *count)
{
	*count = strtoll(text, NULL, 10);
	return *text && !text[strspn(text, DIGITS)] && *count <= limit;
}

static bool parse_statistic(const char *text, double *percentile)
{
	*percentile = strcmp(text, ".mean") ? 100 : 0;
	return !*percentile || !strcmp(text, ".max") ||
	       (!strncmp(text, ".p", 2) && parse_decimal(text + 2, "", percentile) &&
		*percentile > 0 && *percentile <= 100);
}

static bool parse_metric(struct budget *budget, const char *text)
{
	for (budget->metric = 0; budget->metric < METRICS; budget->metric++) {
		struct span rest = span_of(text);

		if (span_eat(&rest, metric_name(budget->metric)) &&
		    (budget->metric > METRIC_FRAMETIME ? !rest.len :
		     parse_statistic(rest.at, &budget->percentile)))
			return true;
	}
	return false;
}

static bool parse_limit(struct budget *budget, const char *text)
{
	if (*text == '+') {
		budget->kind = LIMIT_PERCENT;
		if (parse_decimal(++text, "%", &budget->percent))
			return budget->percent <= MAX_PERCENT;
		budget->kind = LIMIT_ADDED;
	}
	if (metric_is_count(budget->metric))
		return parse_count(text, TIME_MAX, &budget->amount);
	budget->lacks_unit = !text[strspn(text, DIGITS ".")] && strtod(text, NULL) > 0;
	return units_parse_duration(text, &budget->amount);
}

/* Returns NULL, or what was expected. */
static const char *parse_selector(struct budget *budget, char *rest)
{
	const char *key = take_word(&rest, "="), *value = rest ? take_word(&rest, "") : "";
	bool locks = metric_is_lock(budget->metric);
	s64 pid;

	if (is_digit(*key))
		return "a number such as 1500 or 1.5, since a comma starts a selector";
	if (budget->metric == METRIC_LOST)
		return "no selector, since nobody knows whose events were lost";
	if (!*value)
		return "a selector such as ring=gfx after each comma";

	if (!strcmp(key, "comm"))
		budget->filter.comm = value;
	else if (!strcmp(key, "pid") && parse_count(value, INT32_MAX, &pid))
		budget->filter.pid = (s32)pid;
	else if (!strcmp(key, "dev") && !locks)
		budget->filter.dev = value;
	else if (!strcmp(key, "ring") && !locks)
		budget->filter.ring = value;
	else if (!strcmp(key, "caller") ? locks :
		 !strcmp(key, "name") && budget->metric == METRIC_FRAME)
		budget->name = value;
	else
		return locks ? "a selector among comm, pid and caller" :
			       "a selector among dev, ring, comm, pid and, for frames, name";
	return NULL;
}

const char *budget_parse(struct budget *budget, const char *text, const struct filter *filter)
{
	char *rest = xstrdup(text), *limit;
	const char *metric, *expected = NULL;

	*budget = (struct budget){ xstrdup(text), rest, .filter = *filter };
	limit = strsep(&rest, ",");
	metric = take_word(&limit, "=");
	if (!limit)
		return "METRIC=LIMIT, such as latency.p99=16ms";
	if (!parse_metric(budget, metric))
		return "a metric such as latency.p99, frametime.p99, stutters, errors or lock.max";
	if (!parse_limit(budget, take_word(&limit, "")))
		return metric_is_count(budget->metric) ? "a limit such as 0, +2 or +10%" :
							 "a limit such as 16ms, +2ms or +10%";
	while (rest && !expected)
		expected = parse_selector(budget, strsep(&rest, ","));
	return expected;
}

void budget_free(struct budget *budget)
{
	free(budget->text);
	free(budget->words);
}

/* In a selector, the '#' of "render#2" or of "Worker #2" belongs to the name. */
static bool starts_comment(const char *at, bool in_selector)
{
	size_t digits = strspn(at + 1, DIGITS), blanks = strspn(at + 1 + digits, " \t");

	if (!in_selector || !at[1] || is_blank(at[1]))
		return true;
	/* A number that words follow, as in "#123 was the bug", is no longer a name's. */
	return is_blank(at[-1]) && (!digits || (blanks && !strchr(",#", at[1 + digits + blanks])));
}

char *budget_take_line(struct span *file)
{
	const char *start = file->at;
	struct span line;
	char *text;

	while (file->len && *file->at != '\n' && *file->at != '\r')
		span_skip(file, 1);
	line = span_between(start, file->at);
	span_eat(file, "\r");
	span_eat(file, "\n");
	/* A NUL is taken for padding. It must not hide the rest of the line. */
	text = xcalloc(line.len + 1, 1);
	for (size_t i = 0; i < line.len; i++)
		text[i] = line.at[i] ?: ' ';
	for (char *at = text, *comma = strchr(text, ','); *at; at++)
		if (*at == '#' && starts_comment(at, comma && at > comma))
			*at = '\0';
	start = take_word(&(char *){ text }, "");
	return memmove(text, start, strlen(start) + 1);
}
