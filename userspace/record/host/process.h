/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder as a process: its signals, its user, its priority and its child. */
#ifndef RECORD_PROCESS_H
#define RECORD_PROCESS_H

#include <poll.h>
#include <signal.h>

#include "util/diag.h"

/* Blocks the signals that would end the process, and delivers them through a signalfd. */
struct signals {
	int fd;
	sigset_t old_mask;
};

/*
 * Also catches SIGCHLD. Ignored signals stay ignored, except SIGINT, which a shell ignores for
 * every background job.
 */
int signals_catch(struct signals *signals);
/* Returns the next signal, or 0. @from_terminal says that the foreground process group got it. */
int signals_next(struct signals *signals, bool *from_terminal);
/* Returns the name, without "SIG", of a signal that would end the process; or NULL. */
const char *signal_name(int number);
/* Discards pending signals, and restores the signal mask. */
void signals_release(struct signals *signals);

/* Makes the user who ran this program through sudo the file's owner, if there is one. */
void sudo_chown(int fd);
/* Switches to that user's ids and environment, if there is one. Call it in a child, before exec. */
int sudo_become_user(void);

/*
 * Makes the calling thread, the worker, yield to every other task: it works in short slices at the
 * lowest priority. A starved thread can notice nothing, so a second one, the guard, raises its
 * priority while a file in @set is readable. The first element of @set is for the guard to fill in.
 * A scheduling policy that the user chose is left alone.
 *
 * Returns false if the priority is not lowered, mostly because it could not be raised again.
 */
bool pace_start(struct pollfd *set, u32 count);
/* The worker must wait here, and often. Returns what ppoll() does. */
int pace_wait(struct pollfd *set, u32 count, s64 deadline);
/* A signal ends each slice. Forbid that around calls that can fail with EINTR. */
void pace_allow_rest(bool allow);
/* Call this before closing the files. It may be called at any time. */
void pace_stop(void);

/* The recorded command. It is forked early and held, so that counters can be attached first. */

#define EXIT_CANNOT_RUN	126
#define EXIT_NOT_FOUND	127

/* A zeroed struct means that there is no child. */
struct child {
	const char *name;
	pid_t pid;		/* 0 once it has been reaped */
	int link;		/* a socket to it, or -1 once it is not held */
	int status;		/* its exit status, or 128 plus the signal */
	s64 terminated_at;	/* when it got SIGTERM, or 0 */
};

/* The command will have the signal mask @mask. */
int child_fork(struct child *child, char **command, bool as_sudo_user, const sigset_t *mask,
	       struct diag *diag);
/* Lets the child exec, and fails if the exec does. */
int child_release(struct child *child, struct diag *diag);
/* Reaps the child if it has ended. This does not block. */
bool child_has_ended(struct child *child);
/* Makes a child that is still held exit without running the command. */
void child_cancel(struct child *child);
/* The child must not have been reaped. */
void child_terminate(struct child *child);
/*
 * Waits for the child to end, but for at most ten seconds after its SIGTERM. A signal to this
 * process terminates the child. With @left_running, the first one from the terminal does not,
 * because the child has got that too. Returns false, with a warning, if it is still running.
 */
bool child_wait(struct child *child, struct signals *signals, bool left_running, struct diag *diag);

#endif
