/* SPDX-License-Identifier: GPL-2.0 */
/* The contents of a page. html.c selects them, and html_data.c encodes them for page/data.js. */
#ifndef OUTPUT_HTML_H
#define OUTPUT_HTML_H

#include "analysis/why/path.h"
#include "output/timeline/label.h"

#define HTML_MAX_COLUMNS	12

struct html_page {
	const struct model *model;
	const char *title;
	const struct diag *diag;
	struct timeline tl;
	const struct paths *paths;
	/* These map each job and each path step to its row in the page's tables, or to NONE. */
	u32 *job_rows, *step_rows;
	u32 job_count;
	VEC(u32) shown;		/* the jobs that match the filter, in order */

	FILE *out;
	s64 above[HTML_MAX_COLUMNS];	/* the last row that was written */
	bool empty;			/* the table has no value yet */
};

/* Writes one JSON object to page.out. */
void html_data_write(struct html_page *page);

#endif
