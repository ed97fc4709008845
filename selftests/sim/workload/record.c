// SPDX-License-Identifier: GPL-2.0
/*
 * The workload's own account: lines of a kind and key=value pairs.  All the
 * processes append to one file, a whole line with each write.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define LINE_SIZE 1024

static int record_fd = -1;

void record_open(const char *path)
{
	record_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
	if (record_fd < 0)
		die("cannot create %s: %s", path, strerror(errno));
}

void record_line(const char *fmt, ...)
{
	char line[LINE_SIZE];
	va_list args;
	int length;

	if (record_fd < 0)
		return;

	va_start(args, fmt);
	length = vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	if (length < 0 || length >= LINE_SIZE)
		die("a line of the record is too long");

	line[length++] = '\n';
	errno = ENOSPC;
	if (write(record_fd, line, length) != length)
		die("cannot write %s: %s", options.record, strerror(errno));
}

struct short_text fence_name(const struct sim_fence *fence)
{
	struct short_text name;

	snprintf(name.text, sizeof(name.text), "%" PRIu64 ":%" PRIu64, fence->context,
		 fence->seqno);
	return name;
}

void record_job(const struct sim_job *job, int error, const struct sim_fence *const *deps,
		size_t dep_count)
{
	char list[LINE_SIZE] = "", end[16] = "unfinished";
	size_t length = 0;

	if (record_fd < 0)
		return;

	for (size_t i = 0; i < dep_count && length < sizeof(list); i++)
		length += snprintf(list + length, sizeof(list) - length, "%s%s",
				   i ? "," : "", fence_name(deps[i]).text);
	if (error != ERROR_UNFINISHED)
		snprintf(end, sizeof(end), "%d", error);

	record_line("job fence=%s dev=%s ring=%s pid=%d comm=%s error=%s deps=%s",
		    fence_name(&job->fence).text, job->ring == SIM_RING_NODEV ? "" : job->dev->name,
		    sim_ring_name(job->ring), getpid(), own_name(), end, list);
}
