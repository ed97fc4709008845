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

bool span_eat_decimal(struct span *span, s64 one, s64 *value)
{
	struct span rest = *span;
	u64 integer, sum;

	if (!span_eat_u64(&rest, &integer) || __builtin_mul_overflow(integer, one, &sum) ||
	    sum > (u64)(TIME_MAX - one))
		return false;
	if (span_eat(&rest, ".")) {
		for (; rest.len && is_digit(*rest.at); span_skip(&rest, 1)) {
			one /= 10;
			sum += (*rest.at - '0') * one;
		}
	}
	*span = rest;
	*value = sum;
	return true;
}

bool span_number_after(struct span span, const char *label, u64 *value)
{
	if (!span_eat_through(&span, label))
		return false;
	span_eat_blanks(&span);
	return span_eat_u64(&span, value);
}
