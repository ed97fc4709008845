/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the output of "gpuline diff". */
#ifndef OUTPUT_DIFF_H
#define OUTPUT_DIFF_H

#include "analysis/diff/diff.h"
#include "output/common/json.h"

void diff_write(const struct diff *diff, enum format format, const struct diag *diag, FILE *out);

#endif
