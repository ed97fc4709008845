// SPDX-License-Identifier: GPL-2.0
#include "input/text/text.h"

#define ROLE_END	ROLES		/* no field follows the step's text */
#define ROLE_ANY	(ROLES + 1)	/* "{}" follows it */
_Static_assert(ROLE_ANY < 64, "ROLE_BIT() must work for every role");

/* A line gets this many attempts to end its strings, which keeps matching linear. */
#define MATCH_TRIES	64

struct match {
	struct source *source;
	struct record *record;
	int tries;
};

static int role_named(const struct tracepoint *tracepoint, struct span name)
{
	if (!name.len)
		return ROLE_ANY;
	for (int role = 0; role < ROLES; role++) {
		struct span field = span_of(tracepoint->fields[role] ?: "");

		if (span_equal(span_split(&field, '?'), name))
			return role;
	}
	return -1;
}

bool pattern_compile(struct pattern *pattern, const struct tracepoint *tracepoint,
		     const char *text)
{
	struct span rest = span_of(text);

	for (*pattern = (struct pattern){}; pattern->count < PATTERN_STEPS;) {
		struct pattern_step *step = &pattern->steps[pattern->count++];
		int role = ROLE_END;

		step->text = span_split(&rest, '{');
		if (rest.len)
			role = role_named(tracepoint, span_split(&rest, '}'));
		if (role < 0)
			break;
		step->role = role;
		if (role == ROLE_END)
			return true;
		pattern->has |= role < ROLES ? ROLE_BIT(role) : 0;
	}
	pattern->count = 0;
	return false;
}

enum role pattern_last_role(const struct pattern *pattern)
{
	const struct pattern_step *end = &pattern->steps[pattern->count - 1];

	return pattern->count < 2 || end->text.len || end[-1].role > ROLES ? ROLES : end[-1].role;
}

struct stack_frame pattern_frame(struct source *source, struct span text, u64 *address)
{
	struct span symbol = span_split(&text, ' '), name = span_split(&symbol, '+');
	u64 offset = 0;

	span_eat_hex(&symbol, &offset);
	*address = 0;
	if (span_eat_through(&text, "(") || span_eat_through(&text, "<"))
		span_eat_hex(&text, address);
	return (struct stack_frame){ source_name(source, name), offset };
}

static inline bool eat_fixed(struct span *text, struct span fixed)
{
	const char *at = text->at, *end = span_end(*text);

	for (size_t i = 0; i < fixed.len; i++) {
		if (at == end)
			return false;
		if (fixed.at[i] != ' ') {
			if (*at++ != fixed.at[i])
				return false;
			continue;
		}
		if (!is_blank(*at))
			return false;
		while (at < end && is_blank(*at))
			at++;
	}
	*text = span_between(at, end);
	return true;
}

static inline bool eat_number(struct span *text, bool is_hex, u64 *value)
{
	s64 negative;

	/* A pointer is "(____ptrval____)" until the kernel can hash it, and then fails to match. */
	if (is_hex) {
		*value = 0;
		return span_eat_hex(text, value) || span_eat(text, "(nil)") ||
		       span_eat(text, "(null)");
	}
	if (span_eat_u64(text, value))
		return true;
	if (!span_eat_s64(text, &negative))
		return false;
	*value = negative;
	return true;
}

static void store_string(struct match *match, int role, struct span text)
{
	u64 address;

	if (role == F_WORD || role == F_TEXT)
		match->record->text = text;
	else if (role == F_CALLER)
		match->record->caller = pattern_frame(match->source, text, &address);
	else if (ROLE_BIT(role) & ROLES_NAME)
		match->record->value[role] = source_name(match->source, text);
}

static bool match_fields(struct match *match, const struct pattern_step *step, struct span text);

/* The string ends at the first place from which the rest of the pattern matches. */
static bool match_string(struct match *match, const struct pattern_step *step, struct span text)
{
	struct span fixed = step[1].text;

	if (!fixed.len) {
		store_string(match, step->role, text);
		return true;
	}
	for (const char *at = text.at; at < span_end(text); at++) {
		struct span rest = span_between(at, span_end(text));

		if (fixed.at[0] == ' ' ? !is_blank(*at) : *at != fixed.at[0])
			continue;
		if (--match->tries < 0)
			break;
		if (eat_fixed(&rest, fixed) && match_fields(match, step + 1, rest)) {
			store_string(match, step->role, span_between(text.at, at));
			return true;
		}
	}
	return false;
}

/* Matches from the field of @step on. */
static bool match_fields(struct match *match, const struct pattern_step *step, struct span text)
{
	for (; ROLE_BIT(step->role) & ROLES_NUMBER; step++)
		if (!eat_number(&text, ROLE_BIT(step->role) & ROLES_HEX,
				&match->record->value[step->role]) ||
		    !eat_fixed(&text, step[1].text))
			return false;
	if (step->role != ROLE_END)
		return match_string(match, step, text);
	/* "seqno=12x" is damage, and not 12. */
	return step->text.len || !text.len || is_blank(text.at[0]) || text.at[0] == ',' ||
	       text.at[0] == '`';
}

bool pattern_match(const struct pattern *pattern, struct source *source, struct span text,
		   struct record *record)
{
	struct match match = { source, record, MATCH_TRIES };

	record->has = pattern->has;
	return eat_fixed(&text, pattern->steps[0].text) &&
	       match_fields(&match, pattern->steps, text);
}

/* Finds "@name=" at the start of a word. Its value ends before the next word that has a '='. */
static bool find_field(struct span text, struct span name, struct span *value)
{
	bool found = false;

	while (text.len) {
		struct span word = span_split(&text, ' '), rest = word;
		struct span key = span_split(&rest, '=');

		if (found && key.len < word.len)
			break;
		if (found)
			*value = span_between(value->at, span_end(word));
		else if (key.len < word.len && span_equal(key, name))
			*value = rest;
		else
			continue;
		found = true;
	}
	return found;
}

bool pattern_match_raw(const struct tracepoint *tracepoint, struct source *source, struct span text,
		       struct record *record, bool *certain)
{
	struct match match = { source, record };

	record->has = 0;
	for (enum role role = 0; role < ROLES; role++) {
		struct span field = span_of(tracepoint->fields[role] ?: ""), value;
		struct span name = span_split(&field, '?');
		bool printed = false;

		if (!name.len || !find_field(text, name, &value)) {
			if (name.len && !strchr(tracepoint->fields[role], '?'))
				return false;
			continue;
		}
		if (!(ROLE_BIT(role) & ROLES_NUMBER))
			store_string(&match, role, value);
		else if (!eat_number(&value, span_starts(value, "0x"), &record->value[role]) ||
			 span_trim(value).len)
			return false;
		record->has |= ROLE_BIT(role);
		for (u32 i = 0; i < TRACEPOINT_PATTERNS && tracepoint->patterns[i]; i++)
			printed |= find_field(span_of(tracepoint->patterns[i]), name, &value);
		*certain |= !printed;
	}
	return true;
}
