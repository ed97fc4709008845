/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for the small files of tracefs, sysfs and /proc, and for other system calls. */
#ifndef UTIL_OS_H
#define UTIL_OS_H

#include <fcntl.h>
#include <time.h>

#include "util/bytebuf.h"

/* These format a path like printf(), relative to @dir. They fail with a negative errno value. */

__printf(3, 4) int os_open(int dir, int flags, const char *fmt, ...);
/* Appends the file, of at most 256 MiB, to @buf. On failure it appends nothing. */
__printf(3, 4) int os_read(struct bytebuf *buf, int dir, const char *fmt, ...);
/* Reads the first line, truncated to fit and without its newline. It is empty on failure. */
__printf(4, 5) int os_line(char *line, size_t size, int dir, const char *fmt, ...);
__printf(3, 4) int os_number(u64 *value, int dir, const char *fmt, ...);
/* Reads the last component of a symbolic link's target. It is empty on failure. */
__printf(4, 5) int os_link_name(char *name, size_t size, int dir, const char *fmt, ...);
/* Writes @text without O_TRUNC, which in tracefs would clear buffers and lists. */
__printf(3, 4) int os_put(const char *text, int dir, const char *fmt, ...);
__printf(2, 3) bool os_exists(int dir, const char *fmt, ...);
/* Calls @visit for each entry without a leading dot, in version order, until it returns nonzero. */
__printf(4, 5) int os_list(int (*visit)(void *context, const char *name), void *context, int dir,
			   const char *fmt, ...);

int os_write_at(int fd, const void *data, size_t len, u64 offset);
/* Closes *@fd unless it is negative, and sets it to -1. */
void os_close(int *fd);

/* Reads CLOCK_MONOTONIC, which is the "mono" trace clock. */
s64 os_now(void);
/* Returns the time left until @deadline, or zero, as a timeout for ppoll(). */
struct timespec os_time_until(s64 deadline);
/* Returns the resident set size of this process, in bytes. */
u64 os_memory_used(void);
/* Returns false in a pid namespace, where /proc's pids differ from those in trace events. */
bool os_sees_kernel_pids(void);

#endif
