// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "record/host/process.h"

/* These and the real-time signals would end the process. */
static const char *const fatal[] = {
	[SIGHUP] = "HUP", [SIGINT] = "INT", [SIGQUIT] = "QUIT", [SIGABRT] = "ABRT",
	[SIGUSR1] = "USR1", [SIGUSR2] = "USR2", [SIGPIPE] = "PIPE", [SIGALRM] = "ALRM",
	[SIGTERM] = "TERM", [SIGXCPU] = "XCPU", [SIGXFSZ] = "XFSZ", [SIGVTALRM] = "VTALRM",
	[SIGIO] = "POLL", [SIGPWR] = "PWR",
};

const char *signal_name(int number)
{
	return number < (int)ARRAY_SIZE(fatal) ? fatal[number] : number >= SIGRTMIN ? "RT" : NULL;
}

int signals_catch(struct signals *signals)
{
	struct sigaction action;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGCHLD);
	for (int number = 1; number <= SIGRTMAX; number++)
		if (signal_name(number) && !sigaction(number, NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&set, number);

	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return -errno;
	/* While SIGCHLD is ignored, the kernel discards the exit status of children. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, &signals->old_mask);
	return 0;
}

int signals_next(struct signals *signals, bool *from_terminal)
{
	struct signalfd_siginfo info;

	if (read(signals->fd, &info, sizeof(info)) != sizeof(info))
		return 0;
	*from_terminal = info.ssi_code == SI_KERNEL &&
			 (info.ssi_signo == SIGINT || info.ssi_signo == SIGQUIT);
	return info.ssi_signo;
}

void signals_release(struct signals *signals)
{
	bool from_terminal;

	if (signals->fd < 0)
		return;
	while (signals_next(signals, &from_terminal))
		continue;
	close(signals->fd);
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}
