/* SPDX-License-Identifier: GPL-2.0 */
/* Every check of record/check.h, in the order in which a user should fix them. */
#ifndef RECORD_CHECKUP_H
#define RECORD_CHECKUP_H

#include "record/check.h"

struct finding {
	const char *topic;
	struct check check;
};

/* All zeroes is an empty one. */
struct checkup {
	VEC(struct finding) findings;
	enum check_status verdict;	/* the worst */
};

/* Loads the module if it is installed, as recording would. Returns 0 or -ENOMEM. */
int checkup_run(struct checkup *checkup);
void checkup_free(struct checkup *checkup);

#endif
