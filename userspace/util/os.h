/* SPDX-License-Identifier: GPL-2.0 */
/* Helpers for the small files of tracefs, sysfs and /proc, and for other system calls. */
#ifndef UTIL_OS_H
#define UTIL_OS_H

#include <errno.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "util/bytebuf.h"

/* musl lacks this. */
#ifndef TEMP_FAILURE_RETRY
#define TEMP_FAILURE_RETRY(call) \
	({ long ret_; do { ret_ = (call); } while (ret_ == -1 && errno == EINTR); ret_; })
#endif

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
/* Returns a directory's names without a leading dot, in version order, and then NULL. */
__printf(2, 3) char **os_list(int dir, const char *fmt, ...);
void os_list_free(char ***list);

/* Declares @name, which is each name of os_list() in turn. An unreadable directory has none. */
#define os_for_each(name, ...)								\
	for (char **name##_list __attribute__((cleanup(os_list_free))) = os_list(__VA_ARGS__),	\
	     **name##_at = name##_list, *name; (name = *name##_at); name##_at++)

/* Returns what follows the last slash. musl's basename() may change its argument. */
const char *os_basename(const char *path);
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
