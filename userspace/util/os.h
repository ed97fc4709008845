/* SPDX-License-Identifier: GPL-2.0 */
/* The small files of tracefs, sysfs and /proc, and other help with system calls. */
#ifndef UTIL_OS_H
#define UTIL_OS_H

#include <fcntl.h>
#include <time.h>

#include "util/bytebuf.h"

/* The path is made by printf() and is relative to @dir. These fail with a negative errno value. */

__printf(3, 4) int os_open(int dir, int flags, const char *fmt, ...);
/* Appends the file, of at most 256 MiB, to @buf. On failure it appends nothing. */
__printf(3, 4) int os_read(struct bytebuf *buf, int dir, const char *fmt, ...);
/* The first line, cut to fit and without its newline; empty on failure. */
__printf(4, 5) int os_line(char *line, size_t size, int dir, const char *fmt, ...);
__printf(3, 4) int os_number(u64 *value, int dir, const char *fmt, ...);
/* The last part of where a symbolic link points; empty on failure. */
__printf(4, 5) int os_link_name(char *name, size_t size, int dir, const char *fmt, ...);
/* Never truncates, which in tracefs would erase things. */
__printf(3, 4) int os_put(const char *text, int dir, const char *fmt, ...);
__printf(2, 3) bool os_exists(int dir, const char *fmt, ...);
/* Calls @visit for each entry but the hidden, in order of name, until one returns other than 0. */
__printf(4, 5) int os_list(int (*visit)(void *context, const char *name), void *context, int dir,
			   const char *fmt, ...);

int os_write_at(int fd, const void *data, size_t len, u64 offset);
/* Closes *@fd unless it is negative, and makes it so. */
void os_close(int *fd);

/* CLOCK_MONOTONIC, which is the "mono" trace clock. */
s64 os_now(void);
/* Returns the time left until @deadline, or zero, as a timeout for ppoll(). */
struct timespec os_time_until(s64 deadline);
/* The resident size of this process. */
u64 os_memory_used(void);
/* Whether /proc numbers tasks as the kernel's events do, which in a container it does not. */
bool os_sees_kernel_pids(void);

#endif
