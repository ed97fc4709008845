/* SPDX-License-Identifier: GPL-2.0 */
/* Turns the signals that would end the process into something to poll() for. */
#ifndef RECORD_SIGNALS_H
#define RECORD_SIGNALS_H

#include <signal.h>

#include "util/base.h"

struct signals {
	bool caught;
	int fd;
	sigset_t old_mask;
};

/* SIGCHLD too. Signals that are ignored stay so, except SIGINT, which shells ignore unasked. */
int signals_catch(struct signals *signals);
/* The next signal, or 0. @from_terminal says that the whole foreground job got it. */
int signals_next(struct signals *signals, bool *from_terminal);
/* Drops those that are pending. */
void signals_release(struct signals *signals);

#endif
