/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes text from a trace safely. Invalid UTF-8, and characters that could move the cursor or
 * reorder a line, are escaped as \xNN for each byte.
 */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include <stdio.h>

#include "util/base.h"

void text_put(FILE *out, const char *text);
/* Also escapes @special: '"' by doubling it, as CSV requires, and any other as \xNN. */
void text_put_escaping(FILE *out, const char *text, char special);
/* Writes exactly @width columns: pads the text, or cuts it and ends it with '~'. */
void text_put_padded(FILE *out, const char *text, int width);
/* Escapes the formatted string, except for a newline at the end of @fmt. */
__printf(2, 3) void text_printf(FILE *out, const char *fmt, ...);
/* Returns what text_put() would write. The caller frees it. */
char *text_escape(const char *text);
/* Returns the number of terminal columns that text_put() would use. */
int text_width(const char *text);
/* Decodes the UTF-8 character at @text. Returns its length in bytes, or 0 if it is not valid. */
int text_char(const char *text, u32 *code);
/* Matches control characters, line separators and bidirectional formatting marks. */
bool text_is_control(u32 code);

/* If only @limit of @count items were listed, says so, with a @hint on how to see the rest. */
void text_put_more(FILE *out, u32 count, u32 limit, const char *hint);

#endif
