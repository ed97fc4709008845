/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the object that --json prints one member at a time, so it is never held in memory. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "output/common/table.h"
#include "util/diag.h"

/* Opens the object, and sets "schema" to "gpuline.@command/1". */
void json_begin(FILE *out, const char *command);
void json_put_cell(FILE *out, const char *key, struct cell cell);
/* Writes an array with one object for each row. */
void json_put_table(FILE *out, const char *key, const struct table *table);
/* Writes the first row as an object, or null if the table is empty. */
void json_put_row(FILE *out, const char *key, const struct table *table);
/* Adds "warnings", and closes the object. */
void json_end(FILE *out, const struct diag *diag);

/* Writes a quoted string. A byte that is not valid UTF-8 becomes the four characters \xNN. */
void json_put_string(FILE *out, const char *text);

#endif
