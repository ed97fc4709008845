/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Checks for what gpuline needs from this machine. "gpuline doctor" prints the results, and every
 * other command reports a problem in the same words.
 */
#ifndef RECORD_CHECK_H
#define RECORD_CHECK_H

#include "util/diag.h"

#define MODULE_SYSFS	"/sys/kernel/gpuline"

enum check_status {
	CHECK_OK,
	CHECK_LIMITED,		/* recording works, but shows less */
	CHECK_FAILED,
};

struct check {
	enum check_status verdict;
	char found[256];	/* a clause: what works, or the problem */
	char fix[256];		/* a clause in the imperative; empty if nothing is to be done */
};

/* Fills @check in, and returns whether it is CHECK_OK. @fix may be NULL. */
__printf(4, 5) bool check_set(struct check *check, enum check_status verdict, const char *fix,
			      const char *found, ...);
/* Puts "found; fix" in @diag as the error, and returns @err. */
int check_error(const struct check *check, struct diag *diag, int err);
/* Adds the same text as a warning, unless the check passed. */
void check_warn(const struct check *check, struct diag *diag);

/* Returns where tracefs is mounted, or NULL. */
const char *tracefs_path(void);
/* Returns true if gpuline.ko has found a DRM scheduler that it cannot trace. */
bool scheduler_is_refused(void);

/* Each returns whether its verdict is CHECK_OK. */

/* Mounts tracefs if that is necessary and permitted. */
bool check_tracefs(struct check *check);
bool check_permissions(struct check *check);
bool check_lockdown(struct check *check);
/* With @load, runs modprobe if need be. Explains a refused signature; compares ABI versions. */
bool check_module(struct check *check, bool load);
bool check_stack_helper(struct check *check);
bool check_scheduler(struct check *check);
/* Checks that @driver, which may be NULL, uses the DRM scheduler. */
bool check_driver(struct check *check, const char *device, const char *driver);
bool check_symbols(struct check *check);
/* Opens a cycle counter on each kind of core. */
bool check_pmus(struct check *check);

#endif
