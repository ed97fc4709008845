/* SPDX-License-Identifier: GPL-2.0 */
/* Prints the results of "gpuline doctor". */
#ifndef OUTPUT_DOCTOR_H
#define OUTPUT_DOCTOR_H

#include "output/common/table.h"
#include "record/host/check.h"

void doctor_write_text(const struct doctor_report *report, bool colour, FILE *out);
void doctor_write_json(const struct doctor_report *report, FILE *out);

#endif
