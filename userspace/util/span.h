/* SPDX-License-Identifier: GPL-2.0 */
/* A view of bytes that need not end in a NUL, and parsers that consume text from its front. */
#ifndef UTIL_SPAN_H
#define UTIL_SPAN_H

#include <string.h>

#include "util/base.h"

struct span {
	const char *at;
	size_t len;
};

static inline struct span span_of(const char *text)
{
	return (struct span){ text, strlen(text) };
}

static inline struct span span_between(const char *from, const char *to)
{
	return (struct span){ from, to - from };
}

static inline const char *span_end(struct span span)
{
	return span.at + span.len;
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && (!a.len || !memcmp(a.at, b.at, a.len));
}

static inline bool span_is(struct span span, const char *text)
{
	return span_equal(span, span_of(text));
}

static inline bool span_starts(struct span span, const char *text)
{
	return span.len >= strlen(text) && !memcmp(span.at, text, strlen(text));
}

static inline const char *span_find(struct span span, const char *text)
{
	return span.len ? memmem(span.at, span.len, text, strlen(text)) : NULL;
}

/* The span must have at least @count bytes. */
static inline void span_skip(struct span *span, size_t count)
{
	span->at += count;
	span->len -= count;
}

/* Consumes @text, if the span begins with it. */
static inline bool span_eat(struct span *span, const char *text)
{
	if (!span_starts(*span, text))
		return false;
	span_skip(span, strlen(text));
	return true;
}

/* Consumes everything up to the end of the first @text, if there is one. */
static inline bool span_eat_through(struct span *span, const char *text)
{
	const char *found = span_find(*span, text);

	if (found)
		span_skip(span, found - span->at + strlen(text));
	return found;
}

/* Consumes up to and including the first @separator, or all, and returns what precedes it. */
static inline struct span span_split(struct span *span, char separator)
{
	const char *found = span->len ? memchr(span->at, separator, span->len) : NULL;
	struct span head = { span->at, found ? (size_t)(found - span->at) : span->len };

	if (span->len)
		span_skip(span, head.len + !!found);
	return head;
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_word(char c)
{
	return is_digit(c) || c == '_' || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static inline void span_eat_blanks(struct span *span)
{
	while (span->len && is_blank(*span->at))
		span_skip(span, 1);
}

static inline struct span span_trim(struct span span)
{
	span_eat_blanks(&span);
	while (span.len && is_blank(span.at[span.len - 1]))
		span.len--;
	return span;
}

/* These consume a number. They fail, and consume nothing, if it is absent or too large. */
static inline bool span_eat_u64(struct span *span, u64 *value)
{
	size_t len = 0;
	u64 sum = 0;

	for (; len < span->len && is_digit(span->at[len]); len++) {
		u64 digit = span->at[len] - '0';

		if (len >= 19 && sum > (UINT64_MAX - digit) / 10)
			return false;
		sum = sum * 10 + digit;
	}
	if (!len)
		return false;
	span_skip(span, len);
	*value = sum;
	return true;
}

bool span_eat_s64(struct span *span, s64 *value);
/* The "0x" is optional. */
bool span_eat_hex(struct span *span, u64 *value);
/* Parses a decimal fraction such as "1.5", and multiplies it by @one. */
bool span_eat_decimal(struct span *span, s64 one, s64 *value);
/* Parses the number that follows the first @label and any blanks. */
bool span_number_after(struct span span, const char *label, u64 *value);

/*
 * Copies at most @size bytes of a marker's name to @out, with @mask for each number, and returns
 * how many. The number of a connector in parentheses, as in "Paint (DP-1)", is kept.
 */
size_t span_mask_numbers(struct span name, char mask, char *out, size_t size);

#endif
