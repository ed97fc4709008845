/* SPDX-License-Identifier: GPL-2.0 */
/* The one object that --json prints, written member by member so that its size costs no memory. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "output/common/table.h"
#include "util/diag.h"

struct json_doc {
	FILE *out;
	int err;
};

/* "schema" becomes "gpuline.@command/1". */
void json_doc_begin(struct json_doc *doc, FILE *out, const char *command);
void json_doc_cell(struct json_doc *doc, const char *key, struct cell cell);
/* An array with an object for each row. */
void json_doc_table(struct json_doc *doc, const char *key, const struct table *table);
/* The first row, as an object; null if there is none. */
void json_doc_row(struct json_doc *doc, const char *key, const struct table *table);
/* Adds "warnings". Returns 0, or -ENOMEM if any call above ran out. */
int json_doc_end(struct json_doc *doc, const struct diag *diag);

/* Any text, as a quoted string. Returns 0 or -ENOMEM. */
int json_put_string(FILE *out, const char *text);

#endif
