/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of a report on frames and vblanks. Text with nothing to say prints nothing. */
#ifndef OUTPUT_PACING_H
#define OUTPUT_PACING_H

#include "analysis/frames/pacing.h"
#include "output/common/json.h"

/* Each section begins with an empty line and a heading. */
void pacing_write_text(const struct pacing *pacing, FILE *out);
/* "frames" and "vblanks" */
void pacing_write_json(const struct pacing *pacing, struct json_doc *doc);

#endif
