// SPDX-License-Identifier: GPL-2.0
/* Prints warnings and errors, and decides whether to use colour. */
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "output/common/phrase.h"
#include "util/span.h"

#define DEFAULT_WIDTH	100

void cmd_warn(struct diag *diag)
{
	for (; diag->printed < diag->warnings.len; diag->printed++)
		text_printf(stderr, "gpuline: warning: %s\n", diag->warnings.at[diag->printed]);
}

int cmd_finish(struct diag *diag, int err)
{
	working_on(NULL, -1);
	errno = 0;
	if ((fflush(stdout) || ferror(stdout)) && err >= 0)
		err = diag_error(diag, -EIO, "cannot write to standard output: %s",
				 strerror(errno ?: EIO));
	cmd_warn(diag);
	if (err < 0)
		text_printf(stderr, "gpuline: %s\n", diag->error ?: strerror(-err));
	diag_free(diag);
	return err < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

bool terminal_has_colour(void)
{
	const char *term = getenv("TERM"), *off = getenv("NO_COLOR");

	return isatty(STDOUT_FILENO) && !(off && *off) && term && strcmp(term, "dumb") != 0;
}

int terminal_width(void)
{
	struct span columns = span_of(getenv("COLUMNS") ?: "");
	struct winsize size;
	u64 width;

	if (span_eat_u64(&columns, &width) && !columns.len && width && width <= INT32_MAX)
		return (int)width;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_col)
		return size.ws_col;
	return DEFAULT_WIDTH;
}
