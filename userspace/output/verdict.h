/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the results of "gpuline check", and explains each broken budget. */
#ifndef OUTPUT_VERDICT_H
#define OUTPUT_VERDICT_H

#include "analysis/budget/verdict.h"
#include "output/common/json.h"

void verdicts_write_ktap(const struct verdicts *verdicts, const struct model *model, FILE *out);
void verdicts_write_json(const struct verdicts *verdicts, const struct model *model,
			 const struct diag *diag, FILE *out);

#endif
