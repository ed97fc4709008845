/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a report on who delayed whom. */
#ifndef OUTPUT_DELAYS_H
#define OUTPUT_DELAYS_H

#include "analysis/summary/delay.h"
#include "output/common/json.h"

/* An empty line, a heading and a table; nothing if nobody was delayed. */
void delays_write_text(const struct delays *delays, FILE *out);
/* "delays" */
void delays_write_json(const struct delays *delays, struct json_doc *doc);

#endif
