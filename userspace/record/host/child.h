/* SPDX-License-Identifier: GPL-2.0 */
/* The recorded command. It is forked early and held, so that counters can be attached first. */
#ifndef RECORD_CHILD_H
#define RECORD_CHILD_H

#include <signal.h>

#include "util/diag.h"

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

/* All zeroes is no child. */
struct child {
	pid_t pid;		/* 0 once it has been waited for */
	bool held;
	int link;		/* a socket to it, while it is held */
	int status;		/* as a shell would give it */
};

/* The command will have the signal mask @mask. */
int child_fork(struct child *child, char **command, bool as_sudo_user, const sigset_t *mask,
	       struct diag *diag);
/* Lets it exec, and fails if it cannot. */
int child_release(struct child *child, const char *name, struct diag *diag);
/* Does not block. */
bool child_has_ended(struct child *child);
/* Ends one that is still held. */
void child_cancel(struct child *child);

#endif
