// SPDX-License-Identifier: GPL-2.0
/* Parses a budget. */
#include "analysis/budget/budget.h"

#include <errno.h>

#define DIGITS		"0123456789"
#define MAX_PERCENT	1e6

static bool parse_decimal(const char *text, const char *suffix, double *number)
{
	const char *end = text + strspn(text, DIGITS);

	if (end == text)
		return false;
	if (*end == '.')
		end += 1 + strspn(end + 1, DIGITS);
	*number = strtod(text, NULL);
	return !strcmp(end, suffix);
}

static bool parse_count(const char *text, s64 limit, s64 *count)
{
	*count = strtoll(text, NULL, 10);
	return *text && !text[strspn(text, DIGITS)] && *count <= limit;
}

static bool parse_statistic(const char *text, double *percentile)
{
	*percentile = 100;
	return !strcmp(text, "max") || (*text == 'p' && parse_decimal(text + 1, "", percentile) &&
					*percentile > 0 && *percentile <= 100);
}

static bool parse_metric(struct budget *budget, char *text)
{
	static const char *const names[] = {
		[METRIC_LOCK_MAX] = "lock.max", [METRIC_LOCK_TOTAL] = "lock.total",
		[METRIC_ERRORS] = "errors", [METRIC_KILLS] = "kills", [METRIC_HANGS] = "hangs",
		[METRIC_STUCK] = "stuck", [METRIC_LOST] = "lost", [METRIC_STUTTERS] = "stutters",
	};
	const char *subject;

	for (budget->metric = 0; budget->metric < ARRAY_SIZE(names); budget->metric++)
		if (names[budget->metric] && !strcmp(text, names[budget->metric]))
			return true;

	subject = strsep(&text, ".");
	if (!text || !parse_statistic(text, &budget->percentile))
		return false;
	budget->metric = METRIC_PHASE;
	for (budget->phase = 0; budget->phase < JOB_PHASES; budget->phase++)
		if (!strcmp(subject, job_phase_name(budget->phase)))
			return true;
	budget->metric = strcmp(subject, "frame") ? METRIC_FRAMETIME : METRIC_FRAME;
	return budget->metric == METRIC_FRAME || !strcmp(subject, "frametime");
}

static bool parse_limit(struct budget *budget, const char *text)
{
	if (*text == '+') {
		budget->kind = LIMIT_PERCENT;
		if (parse_decimal(++text, "%", &budget->percent))
			return budget->percent <= MAX_PERCENT;
		budget->kind = LIMIT_ADDED;
	}
	return budget_is_count(budget) ? parse_count(text, TIME_MAX, &budget->amount) :
					 units_parse_duration(text, &budget->amount);
}

/* Returns NULL, or what was expected. */
static const char *parse_selector(struct budget *budget, char *value)
{
	const char *key = strsep(&value, "=");
	bool locks = budget_is_lock(budget);
	s64 pid;

	if (budget->metric == METRIC_LOST)
		return "no selector, since nobody knows whose events were lost";
	if (!value || !*value)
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

static const char *parse_words(struct budget *budget)
{
	char *rest = budget->words, *limit = strsep(&rest, ","), *metric = strsep(&limit, "=");
	const char *expected = NULL;

	if (!limit || strchr(budget->text, '#'))
		return "METRIC=LIMIT, such as latency.p99=16ms";
	if (!parse_metric(budget, metric))
		return "a metric such as latency.p99, frametime.p99, stutters, errors or lock.max";
	if (!parse_limit(budget, limit))
		return budget_is_count(budget) ? "a limit such as 0, +2 or +10%" :
						 "a limit such as 16ms, +2ms or +10%";
	while (rest && !expected)
		expected = parse_selector(budget, strsep(&rest, ","));
	return expected;
}

int budget_parse(struct budget *budget, const char *text, const struct filter *filter,
		 const char **expected)
{
	*budget = (struct budget){ xstrdup(text), xstrdup(text), .filter = *filter };
	*expected = parse_words(budget);
	return *expected ? -EINVAL : 0;
}

void budget_free(struct budget *budget)
{
	free(budget->text);
	free(budget->words);
}

u32 budget_event_types(const struct budget *budget)
{
	if (budget_is_frame(budget))
		return EVENTS_ALL;
	return budget_is_lock(budget) ? EVENTS_JOBS | EVENTS_LOCKS : EVENTS_JOBS;
}
