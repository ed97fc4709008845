// SPDX-License-Identifier: GPL-2.0
/* Markers in atrace's format, as games and compositors write them. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

static __printf(1, 2) void mark(const char *fmt, ...)
{
	static int fd = -1;
	va_list args;
	int written;

	if (fd < 0)
		fd = open(options.marker, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0)
		die("cannot open %s: %s; name another file with --marker", options.marker,
		    strerror(errno));

	va_start(args, fmt);
	written = vdprintf(fd, fmt, args);
	va_end(args);
	/* EBADF is tracefs saying that tracing is off. */
	if (written < 0 && errno != EBADF)
		die("cannot write %s: %s", options.marker, strerror(errno));
}

void slice_begin(const char *name)
{
	mark("B|%d|%s\n", getpid(), name);
}

void slice_end(void)
{
	mark("E|%d\n", getpid());
}

void counter(const char *name, s64 value)
{
	mark("C|%d|%s|%" PRId64 "\n", getpid(), name, value);
}
