/* SPDX-License-Identifier: GPL-2.0 */
/* An answer, in words, as JSON and as a graph. */
#ifndef OUTPUT_WHY_H
#define OUTPUT_WHY_H

#include "analysis/why.h"
#include "output/json.h"

struct why_style {
	const char *prefix;	/* of every line, or NULL */
	bool colour;
	bool unfolded;
};

/*
 * The answer in one sentence, and what a segment of its path was spent on. Names are as the trace
 * has them, so the caller makes the text safe, and frees it. NULL without memory.
 */
char *why_sentence(const struct why *why);
char *why_segment_words(const struct why *why, const struct segment *segment);
/* The same for a detail alone; NULL for DETAIL_NONE. */
const char *why_detail_words(enum detail detail);

void why_write_text(const struct why *why, const struct why_style *style, FILE *out);
void why_write_json(const struct why *why, struct json_doc *doc);
/* Returns 0 or -ENOMEM. */
int why_write_dot(const struct why *why, FILE *out);

#endif
