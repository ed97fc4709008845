/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Errors and warnings, which are passed up to the command that prints them. A function that fails
 * returns a negative errno value, and leaves one line here that names the object, the cause and the
 * remedy. A zeroed struct is empty.
 */
#ifndef UTIL_DIAG_H
#define UTIL_DIAG_H

#include "util/vec.h"

#define DIAG_MAX_WARNINGS	100

struct diag {
	char *error;
	VEC(char *) warnings;
	u32 printed;		/* how many of the warnings the command has shown */
};

/* Replaces the error, and returns @err. The old one may be an argument. */
__printf(3, 4) int diag_error(struct diag *diag, int err, const char *fmt, ...);
/* Adds a warning, unless the same one is there already. */
__printf(2, 3) void diag_warn(struct diag *diag, const char *fmt, ...);
void diag_free(struct diag *diag);

#endif
