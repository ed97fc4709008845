/* SPDX-License-Identifier: GPL-2.0 */
/* Runs every check of record/host/check.h, in the order in which a user should fix them. */
#ifndef RECORD_DOCTOR_H
#define RECORD_DOCTOR_H

#include "record/host/check.h"

struct check_result {
	const char *topic;
	struct check check;
};

struct doctor_report {
	VEC(struct check_result) results;
	enum check_status verdict;	/* the worst */
};

/* Fills in the zeroed @report. It loads the module if that is installed, as recording would. */
void doctor_run(struct doctor_report *report);

#endif
