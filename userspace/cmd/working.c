// SPDX-License-Identifier: GPL-2.0
/* A line on the terminal for work that takes long. A thread draws it, so the work need not. */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "util/os.h"

#define DELAY_NS	(500 * NSEC_PER_MSEC)
#define PERIOD_MS	100

static struct {
	const char *doing;	/* NULL while there is no thread */
	int file;
	atomic_ullong done, total;
	atomic_llong began;	/* when the first data came, or 0 */
	pthread_t thread;
	struct pollfd stop;
} work;

static void *draw(void *unused)
{
	bool shown = false;
	struct stat st;

	while (poll(&work.stop, 1, PERIOD_MS) <= 0) {
		u64 done = fstat(work.file, &st) ? work.done : (u64)st.st_size, total = work.total;

		/* Until data comes, the other end of a pipe may be asking for a password. */
		if (!work.began || os_now() - work.began < DELAY_NS ||
		    tcgetpgrp(STDERR_FILENO) != getpgrp())
			continue;
		fprintf(stderr, "\rgpuline: %" PRId64 " s, %s%s%s%s%s\033[K",
			(s64)((os_now() - work.began) / NSEC_PER_SEC), work.doing, done ? " " : "",
			done ? units_size(done).text : "", total ? " of " : "",
			total ? units_size(total).text : "");
		shown = true;
	}
	if (shown)
		fputs("\r\033[K", stderr);
	return NULL;
}

void working_progress(u64 done, u64 total)
{
	if (done && !work.began)
		work.began = os_now();
	work.done = done;
	work.total = total;
}

void working_on(const char *doing, int fd)
{
	if (work.doing) {
		eventfd_write(work.stop.fd, 1);
		pthread_join(work.thread, NULL);
		close(work.stop.fd);
	}
	working_progress(0, 0);
	work.doing = isatty(STDERR_FILENO) ? doing : NULL;
	if (!work.doing)
		return;
	work.file = fd;
	work.stop = (struct pollfd){ eventfd(0, EFD_CLOEXEC), POLLIN };
	if (work.stop.fd < 0 || pthread_create(&work.thread, NULL, draw, NULL))
		work.doing = NULL;
}

FILE *working_output(void)
{
	struct stat st;

	/* A terminal, or a pager on it, shows the output itself. */
	working_on(!fstat(STDOUT_FILENO, &st) && S_ISREG(st.st_mode) ? "writing" : NULL,
		   STDOUT_FILENO);
	return stdout;
}
