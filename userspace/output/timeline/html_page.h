/* SPDX-License-Identifier: GPL-2.0 */
/* What goes into a page: chosen by html.c, and encoded by html_data.c for page/data.js. */
#ifndef OUTPUT_HTML_PAGE_H
#define OUTPUT_HTML_PAGE_H

#include "analysis/why/path.h"
#include "output/timeline/label.h"
#include "util/diag.h"

struct html_page {
	const struct model *model;
	const char *title;
	const struct diag *diag;
	struct layout layout;
	struct labels labels;
	struct paths *paths;
	/* For each job of the model and each step of a path, its row in the page or NONE. */
	u32 *job_rows, *step_rows;
	u32 job_count;
	VEC(u32) shown;		/* the jobs that match the filter, in order */
};

/* Writes one JSON object. Returns 0 or -ENOMEM. */
int html_data_write(FILE *out, struct html_page *page);

#endif
