/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the results of "gpuline check", and explains each broken budget. */
#ifndef OUTPUT_VERDICT_H
#define OUTPUT_VERDICT_H

#include "analysis/budget/budget.h"
#include "analysis/diff/diff.h"
#include "output/common/table.h"

/* The text is KTAP. */
void verdicts_write(const struct verdicts *verdicts, const struct model *model, enum format format,
		    const struct diag *diag, FILE *out);

/* Writes the output of "gpuline diff". */

void diff_write(const struct diff *diff, enum format format, const struct diag *diag, FILE *out);

#endif
