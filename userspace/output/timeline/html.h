/* SPDX-License-Identifier: GPL-2.0 */
/* The contents of a page. html.c selects them, and html_data.c encodes them for page/data.js. */
#ifndef OUTPUT_HTML_H
#define OUTPUT_HTML_H

#include "analysis/why/path.h"
#include "output/timeline/label.h"

struct html_page {
	const struct model *model;
	const char *title;
	const struct diag *diag;
	struct timeline timeline;
	struct labels labels;
	const struct paths *paths;
	/* These map each job and each path step to its row in the page's tables, or to NONE. */
	u32 *job_rows, *step_rows;
	u32 job_count;
	VEC(u32) shown;		/* the jobs that match the filter, in order */
};

/* Writes one JSON object. */
void html_data_write(FILE *out, struct html_page *page);

/*
 * Returns a stream that deflates its input and writes it to @out in base64, until fclose(). That
 * keeps the page small enough to attach, and keeps names from the trace away from the HTML parser.
 */
FILE *html_pack_open(FILE *out);

#endif
