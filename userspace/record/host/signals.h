/* SPDX-License-Identifier: GPL-2.0 */
/* Blocks the signals that would end the process, and delivers them through a signalfd. */
#ifndef RECORD_SIGNALS_H
#define RECORD_SIGNALS_H

#include <signal.h>

#include "util/base.h"

struct signals {
	bool caught;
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
/* Discards pending signals, and restores the signal mask. */
void signals_release(struct signals *signals);

#endif
