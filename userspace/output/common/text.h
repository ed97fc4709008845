/* SPDX-License-Identifier: GPL-2.0 */
/* Text from a trace, made safe: it cannot move the cursor, reorder a line or be invalid UTF-8. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include <stdio.h>

#include "util/base.h"

/* Writes @text, with \xNN for each byte that is not printable. */
void text_put(FILE *out, const char *text);
/* The same, with each @quote written twice. */
void text_put_doubling(FILE *out, const char *text, char quote);
/* text_put() for a whole formatted string, except that a last newline stays one. */
__printf(2, 3) void text_printf(FILE *out, const char *fmt, ...);
/* Ends a list that was cut at @limit of @count items, if it was, with @how to see the rest. */
void text_put_more(FILE *out, u32 count, u32 limit, const char *how);
/* The columns that text_put() takes. */
int text_width(const char *text);
/* Writes exactly @width columns: padded, or cut with a final '~'. */
void text_put_padded(FILE *out, const char *text, int width);
/* A copy in valid UTF-8, with \xNN for each stray byte and controls kept. NULL without memory. */
char *text_to_utf8(const char *text);

#endif
