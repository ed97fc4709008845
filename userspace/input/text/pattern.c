// SPDX-License-Identifier: GPL-2.0
#include "input/text/text.h"
#include "util/cursor.h"

#define ROLE_END	ROLES		/* no field follows the step's text */
#define ROLE_ANY	(ROLES + 1)	/* "{}" follows it */
_Static_assert(ROLE_ANY < 64, "ROLE_BIT() must work for every role");

/* A line gets this many attempts to end its strings, which keeps matching linear. */
#define MATCH_TRIES	64

struct match {
	struct source *source;
	struct record *record;
	const char *end;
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

	for (*pattern = (struct pattern){ .last_role = ROLES }; pattern->count < PATTERN_STEPS;) {
		struct pattern_step *step = &pattern->steps[pattern->count++];
		int role = ROLE_END;

		step->text = span_split(&rest, '{');
		step->first[0] = *step->text.at;
		memcpy(step->words, step->text.at, min(step->text.len, sizeof(step->words)));
		/* A final space would have to match all the blanks that follow. */
		if (step->text.len <= sizeof(step->masks) && last_of(step->text) != ' ')
			memset(step->masks, 0xff, step->text.len);
		if (rest.len)
			role = role_named(tracepoint, span_split(&rest, '}'));
		if (role < 0)
			break;
		step->role = role;
		if (ROLE_BIT(role) & ROLES_NUMBER)
			step->base = ROLE_BIT(role) & ROLES_HEX ? 16 : 10;
		if (role == ROLE_END)
			return true;
		pattern->has |= role < ROLES ? ROLE_BIT(role) : 0;
		if (role < ROLES && !rest.len)
			pattern->last_role = role;
	}
	pattern->count = 0;
	return false;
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

/* The skip_*() functions return the end of what they match at @at, or NULL. */

static const char *skip_loosely(const char *at, struct span fixed)
{
	if (!strncmp(at, fixed.at, fixed.len) && !is_blank(at[fixed.len]))
		return at + fixed.len;
	for (size_t i = 0; i < fixed.len; i++) {
		if (fixed.at[i] == ' ' ? !is_blank(*at++) : *at++ != fixed.at[i])
			return NULL;
		while (fixed.at[i] == ' ' && is_blank(*at))
			at++;
	}
	return at;
}

static inline const char *skip_fixed(const char *at, const struct pattern_step *step)
{
	if ((load_u64(at, false) & step->masks[0]) == step->words[0] &&
	    (load_u64(at + sizeof(u64), false) & step->masks[1]) == step->words[1])
		return at + step->text.len;
	return skip_loosely(at, step->text);
}

static const char *skip_any_number(struct span text, bool is_hex, u64 *value)
{
	*value = 0;
	/* A pointer is "(____ptrval____)" until the kernel can hash it, and then fails to match. */
	if (is_hex && (span_eat(&text, "(nil)") || span_eat(&text, "(null)")))
		return text.at;
	if (is_hex)
		return span_eat_hex(&text, value) ? text.at : NULL;
	return span_eat_u64(&text, value) || span_eat_s64(&text, (s64 *)value) ? text.at : NULL;
}

/* Nearly every number is up to 16 plain digits, which cannot overflow. */
static inline const char *skip_number(const char *at, const char *end, bool is_hex, u64 *value)
{
	/* Each is its value plus one. */
	static const u8 digits[UINT8_MAX + 1] = {
		['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
		['A'] = 11, 12, 13, 14, 15, 16,
		['a'] = 11, 12, 13, 14, 15, 16,
	};
	const char *first = is_hex && at[0] == '0' && at[1] == 'x' ? at + 2 : at, *next = first;
	u64 sum = 0, digit;

	if (is_hex)
		for (; (digit = digits[(u8)*next]); next++)
			sum = sum * 16 + digit - 1;
	else
		for (; (digit = (u8)*next - (u64)'0') < 10; next++)
			sum = sum * 10 + digit;
	*value = sum;
	if ((size_t)(next - first - 1) >= 16)
		return skip_any_number(span_between(at, end), is_hex, value);
	return next;
}

static inline void store_string(struct match *match, int role, struct span text)
{
	u64 address;

	if (role == F_WORD || role == F_TEXT)
		match->record->text = text;
	else if (role == F_CALLER)
		match->record->caller = pattern_frame(match->source, text, &address);
	else if (ROLE_BIT(role) & ROLES_NAME)
		match->record->value[role] = source_name(match->source, text);
}

static bool match_fields(struct match *match, const struct pattern_step *step, const char *at);

/* The string ends at the first place from which the rest of the pattern matches. */
static bool match_string(struct match *match, const struct pattern_step *step, const char *start)
{
	struct span fixed = step[1].text;
	const char *at = fixed.len ? start : match->end, *rest;

	for (; fixed.len; at++) {
		at += strcspn(at, *fixed.at == ' ' ? " \t\r" : step[1].first);
		if (at >= match->end || (*at && --match->tries < 0))
			return false;
		rest = skip_fixed(at, step + 1);
		if (rest && match_fields(match, step + 1, rest))
			break;
	}
	store_string(match, step->role, span_between(start, at));
	return true;
}

/* Matches from the field of @step on. */
static bool match_fields(struct match *match, const struct pattern_step *step, const char *at)
{
	for (; step->base; step++) {
		at = skip_number(at, match->end, step->base == 16,
				 &match->record->value[step->role]);
		at = at ? skip_fixed(at, step + 1) : NULL;
		if (!at)
			return false;
	}
	if (step->role != ROLE_END)
		return match_string(match, step, at);
	/* "seqno=12x" is damage, and not 12. */
	return step->text.len || at == match->end || is_blank(*at) || *at == ',' || *at == '`';
}

bool pattern_match(const struct pattern *pattern, struct source *source, struct span text,
		   struct record *record)
{
	struct match match = { source, record, span_end(text), MATCH_TRIES };
	const char *at = skip_fixed(text.at, pattern->steps);

	record->has = pattern->has;
	return at && match_fields(&match, pattern->steps, at);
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
		else if (skip_any_number(value, span_starts(value, "0x"), &record->value[role]) !=
			 span_end(span_trim(value)))
			return false;
		record->has |= ROLE_BIT(role);
		for (u32 i = 0; i < TRACEPOINT_PATTERNS && tracepoint->patterns[i]; i++)
			printed |= find_field(span_of(tracepoint->patterns[i]), name, &value);
		*certain |= !printed;
	}
	return true;
}
