/* SPDX-License-Identifier: GPL-2.0 */
/* The report on a trace. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "analysis/summary/summary.h"
#include "output/report/delays.h"
#include "output/report/pacing.h"

struct report {
	const char *title;
	const struct summary *summary;
	const struct pacing *pacing;
	const struct delays *delays;
	bool all;		/* in text: every row, and the phases of each client */
};

/* Returns 0 or -ENOMEM. */
int report_write_text(const struct report *report, FILE *out);
void report_write_csv(const struct report *report, FILE *out);
void report_write_json(const struct report *report, struct json_doc *doc);

#endif
