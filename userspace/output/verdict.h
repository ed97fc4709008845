/* SPDX-License-Identifier: GPL-2.0 */
/* How budgets were kept, with the reason for each that was not. */
#ifndef OUTPUT_VERDICT_H
#define OUTPUT_VERDICT_H

#include "analysis/budget/verdict.h"
#include "output/common/json.h"

/* Returns 0 or -ENOMEM. */
int verdicts_write_ktap(const struct verdicts *verdicts, const struct model *model, FILE *out);
void verdicts_write_json(const struct verdicts *verdicts, const struct model *model,
			 struct json_doc *doc);

#endif
