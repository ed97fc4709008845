/* SPDX-License-Identifier: GPL-2.0 */
/* An answer, in words, as JSON and as a graph. */
#ifndef OUTPUT_WHY_H
#define OUTPUT_WHY_H

#include "analysis/why/why.h"
#include "output/common/json.h"

struct why_style {
	const char *prefix;	/* of every line, or NULL */
	bool colour;
	bool unfolded;
};

void why_write_text(const struct why *why, const struct why_style *style, FILE *out);
void why_write_json(const struct why *why, struct json_doc *doc);
/* Returns 0 or -ENOMEM. */
int why_write_dot(const struct why *why, FILE *out);

#endif
