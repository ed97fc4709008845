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
	char message[516];	/* both, as an error or a warning gives them */
};

/* Returns where tracefs is mounted, or NULL. */
const char *tracefs_path(void);
/* With "." for @name, any event of @system will do. */
bool kernel_has_event(const char *system, const char *name);
/* Returns true if gpuline.ko has found a DRM scheduler that it cannot trace. */
bool scheduler_is_refused(void);

/* Each returns whether its verdict is CHECK_OK. */

/* Mounts tracefs if that is necessary and permitted. */
bool check_tracefs(struct check *check);
bool check_permissions(struct check *check);
bool check_lockdown(struct check *check);
/* Runs modprobe if need be. Explains a refused signature; compares ABI versions. */
bool check_module(struct check *check);
bool check_stack_helper(struct check *check);
bool check_scheduler(struct check *check);
/* Checks that @driver, which may be NULL, uses the DRM scheduler. */
bool check_driver(struct check *check, const char *device, const char *driver);
bool check_symbols(struct check *check);

struct doctor_report {
	VEC(struct check_result { const char *topic; struct check check; }) results;
	enum check_status verdict;	/* the worst */
};

/*
 * Runs every check, in the order in which a user should fix them, and fills in the zeroed @report.
 * It loads the module if that is installed, as recording would.
 */
void doctor_run(struct doctor_report *report);

#endif
