// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "record/host/process.h"

static void add_unless_ignored(sigset_t *set, int number)
{
	struct sigaction action;

	if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
		sigaddset(set, number);
}

int signals_catch(struct signals *signals)
{
	static const int fatal[] = {
		SIGHUP, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGTERM, SIGXCPU,
		SIGXFSZ, SIGVTALRM, SIGIO, SIGPWR,
	};
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGCHLD);
	for (u32 i = 0; i < ARRAY_SIZE(fatal); i++)
		add_unless_ignored(&set, fatal[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		add_unless_ignored(&set, number);

	signals->fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals->fd < 0)
		return -errno;
	/* While SIGCHLD is ignored, the kernel discards the exit status of children. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, &signals->old_mask);
	signals->caught = true;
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

	if (!signals->caught)
		return;
	while (signals_next(signals, &from_terminal))
		continue;
	close(signals->fd);
	sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
	signals->caught = false;
}
