// SPDX-License-Identifier: GPL-2.0
#include <sys/socket.h>
#include <sys/wait.h>

#include "record/host/process.h"
#include "util/os.h"

#define SIGTERM_TIMEOUT	(10 * NSEC_PER_SEC)

/*
 * The child waits for one byte on the socket, and exits at EOF, which means that the recorder has
 * failed or died. It sends errno back if exec fails; otherwise the recorder sees EOF.
 */
static _Noreturn void run(int link, char **command, bool as_sudo_user, const sigset_t *mask)
{
	int err = as_sudo_user ? -sudo_become_user() : 0;
	char go;

	if (TEMP_FAILURE_RETRY(read(link, &go, 1)) != 1)
		_exit(EXIT_FAILURE);
	if (!err) {
		sigprocmask(SIG_SETMASK, mask, NULL);
		execvp(command[0], command);
		err = errno;
	}
	send(link, &err, sizeof(err), MSG_NOSIGNAL);
	_exit(err == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int child_fork(struct child *child, char **command, bool as_sudo_user, const sigset_t *mask,
	       struct diag *diag)
{
	int link[2] = { -1, -1 };
	pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, link) ? -1 : fork();
	int err = errno;

	if (!pid) {
		close(link[0]);
		run(link[1], command, as_sudo_user, mask);
	}
	os_close(&link[1]);
	if (pid < 0) {
		os_close(&link[0]);
		return diag_error(diag, -err, "cannot start %s: %s; check 'ulimit -a'", command[0],
				  strerror(err));
	}
	*child = (struct child){ .name = command[0], .pid = pid, .link = link[0] };
	return 0;
}

static bool reap(struct child *child, int options)
{
	int status;

	if (child->pid && TEMP_FAILURE_RETRY(waitpid(child->pid, &status, options)) == child->pid) {
		child->pid = 0;
		child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	}
	return !child->pid;
}

int child_release(struct child *child, struct diag *diag)
{
	int err = 0;

	send(child->link, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(child->link, &err, sizeof(err))) != sizeof(err))
		err = 0;
	os_close(&child->link);
	if (!err)
		return 0;
	reap(child, 0);
	return diag_error(diag, -ECHILD, "cannot run %s: %s; check its %s", child->name,
			  strerror(err),
			  err == ENOENT ? "name and PATH" : "permissions and format");
}

bool child_has_ended(struct child *child)
{
	return reap(child, WNOHANG);
}

void child_cancel(struct child *child)
{
	if (!child->pid || child->link < 0)
		return;
	os_close(&child->link);
	reap(child, 0);
}

void child_terminate(struct child *child)
{
	kill(child->pid, SIGTERM);
	child->terminated_at = os_now();
}

bool child_wait(struct child *child, struct signals *signals, bool left_running, struct diag *diag)
{
	while (!child_has_ended(child)) {
		struct timespec left = os_time_until(child->terminated_at + SIGTERM_TIMEOUT);
		struct pollfd pending = { signals->fd, POLLIN };
		bool from_terminal;
		int number;

		if (!ppoll(&pending, 1, child->terminated_at ? &left : NULL, NULL)) {
			diag_warn(diag, "%s ignored SIGTERM, and is still running as process %d",
				  child->name, child->pid);
			return false;
		}
		while ((number = signals_next(signals, &from_terminal))) {
			if (number == SIGCHLD || number == SIGPIPE || number == SIGUSR1)
				continue;
			if (from_terminal && left_running)
				left_running = false;
			else if (!child->terminated_at)
				child_terminate(child);
		}
	}
	return true;
}
