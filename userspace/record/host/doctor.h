/* SPDX-License-Identifier: GPL-2.0 */
/* Every check of record/host/check.h, in the order in which a user should fix them. */
#ifndef RECORD_DOCTOR_H
#define RECORD_DOCTOR_H

#include "record/host/check.h"

struct check_result {
	const char *topic;
	struct check check;
};

/* All zeroes is an empty one. */
struct doctor_report {
	VEC(struct check_result) results;
	enum check_status verdict;	/* the worst */
};

/* Loads the module if it is installed, as recording would. Returns 0 or -ENOMEM. */
void doctor_run(struct doctor_report *report);

#endif
