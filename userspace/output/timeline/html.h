/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as one web page that needs nothing else. */
#ifndef OUTPUT_HTML_H
#define OUTPUT_HTML_H

#include <stdio.h>

#include "analysis/filter.h"
#include "util/diag.h"

/* What a page may hold. Jobs include those that are there only for another's critical path. */
#define HTML_MAX_JOBS	250000
#define HTML_MAX_SPANS	4000000

/*
 * Returns 0, -ENOMEM, or -E2BIG past a limit, in which case nothing was written. The caller checks
 * @out for errors.
 */
int html_write(FILE *out, const struct model *model, const struct filter *filter, const char *title,
	       struct diag *diag);

#endif
