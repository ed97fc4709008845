// SPDX-License-Identifier: GPL-2.0
#include "util/span.h"

bool span_eat_s64(struct span *span, s64 *value)
{
	struct span rest = *span;
	bool negative = span_eat(&rest, "-");
	u64 size;

	if (!span_eat_u64(&rest, &size) || size > (u64)INT64_MAX + negative)
		return false;
	*value = negative ? -size : size;
	*span = rest;
	return true;
}

static int hex_digit(char c)
{
	if (is_digit(c))
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

bool span_eat_hex(struct span *span, u64 *value)
{
	struct span rest = *span;
	size_t len = 0;
	u64 sum = 0;

	span_eat(&rest, "0x");
	for (; len < rest.len && hex_digit(rest.at[len]) >= 0; len++)
		sum = sum << 4 | hex_digit(rest.at[len]);
	if (!len || len > 16)
		return false;
	span_skip(&rest, len);
	*span = rest;
	*value = sum;
	return true;
}

/* This uses integers, because a double would lose the nanoseconds of a large time stamp. */
bool span_eat_decimal(struct span *span, s64 one, s64 *value)
{
	struct span rest = *span;
	u64 integer = 0, fraction = 0;
	bool has_integer = span_eat_u64(&rest, &integer);
	size_t digits = 0;

	if (span_eat(&rest, "."))
		while (digits < rest.len && is_digit(rest.at[digits]))
			digits++;
	if ((!has_integer && !digits) || integer >= (u64)(TIME_MAX / one))
		return false;
	for (size_t i = digits; i--;)
		fraction = (fraction + (rest.at[i] - '0') * one) / 10;
	*span = span_between(rest.at + digits, span_end(rest));
	*value = integer * one + fraction;
	return true;
}

bool span_number_after(struct span span, const char *label, u64 *value)
{
	if (!span_eat_through(&span, label))
		return false;
	span_eat_blanks(&span);
	return span_eat_u64(&span, value);
}

size_t span_mask_numbers(struct span name, char mask, char *out, size_t size)
{
	bool in_parentheses = false, keep = false;
	size_t len = 0;

	for (size_t i = 0; i < name.len && len < size; i++) {
		char c = name.at[i];

		if (!is_digit(c)) {
			in_parentheses = c == '(' || (in_parentheses && c != ')');
			keep = in_parentheses && c == '-' && is_word(name.at[i - 1]);
		}
		if (!is_digit(c) || keep)
			out[len++] = c;
		else if (!i || !is_digit(name.at[i - 1]))
			out[len++] = mask;
	}
	return len;
}
