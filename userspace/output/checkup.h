/* SPDX-License-Identifier: GPL-2.0 */
/* What "gpuline doctor" found. */
#ifndef OUTPUT_CHECKUP_H
#define OUTPUT_CHECKUP_H

#include "output/json.h"
#include "record/checkup.h"

void checkup_write_text(const struct checkup *checkup, bool colour, FILE *out);
void checkup_write_json(const struct checkup *checkup, struct json_doc *doc);

#endif
