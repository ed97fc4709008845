/* SPDX-License-Identifier: GPL-2.0 */
/* Where a trace came from: its machine, its events and what they cannot show, and its losses. */
#ifndef OUTPUT_TRACE_INFO_H
#define OUTPUT_TRACE_INFO_H

#include "model/model.h"
#include "output/common/json.h"

/* Indented lines, to go under a report's first. */
void trace_info_write_text(const struct model *model, FILE *out);
/* The recorded command's hardware counters, under a heading; nothing if there are none. */
void trace_info_write_counters(const struct model *model, FILE *out);
void trace_info_write_json(const struct model *model, struct json_doc *doc);

#endif
