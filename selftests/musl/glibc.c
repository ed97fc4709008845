// SPDX-License-Identifier: GPL-2.0
/*
 * What Debian's static libraries call in glibc and musl lacks. Most are the checking variants that
 * _FORTIFY_SOURCE selects. The decoder cannot use any, because musl's headers do not declare them.
 */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/sysmacros.h>
#include <sys/types.h>
#include <syslog.h>

/* Makes a call that takes "args", the variable arguments after @last. */
#define with_args(last, call) ({	\
	va_list args;			\
	int ret;			\
					\
	va_start(args, last);		\
	ret = (call);			\
	va_end(args);			\
	ret;				\
})

#define DEFINE(head, value)	head; head { return value; }

DEFINE(int __printf_chk(int flag, const char *fmt, ...), with_args(fmt, vprintf(fmt, args)))
DEFINE(int __fprintf_chk(FILE *out, int flag, const char *fmt, ...),
       with_args(fmt, vfprintf(out, fmt, args)))
DEFINE(int __sprintf_chk(char *to, int flag, size_t room, const char *fmt, ...),
       with_args(fmt, vsprintf(to, fmt, args)))
DEFINE(int __snprintf_chk(char *to, size_t size, int flag, size_t room, const char *fmt, ...),
       with_args(fmt, vsnprintf(to, size, fmt, args)))
DEFINE(int __asprintf_chk(char **to, int flag, const char *fmt, ...),
       with_args(fmt, vasprintf(to, fmt, args)))
DEFINE(int __vfprintf_chk(FILE *out, int flag, const char *fmt, va_list args),
       vfprintf(out, fmt, args))
DEFINE(int __vsnprintf_chk(char *to, size_t size, int flag, size_t room, const char *fmt,
			   va_list args), vsnprintf(to, size, fmt, args))
DEFINE(int __vasprintf_chk(char **to, int flag, const char *fmt, va_list args),
       vasprintf(to, fmt, args))
DEFINE(void __vsyslog_chk(int priority, int flag, const char *fmt, va_list args),
       vsyslog(priority, fmt, args))
DEFINE(void *__memcpy_chk(void *to, const void *from, size_t len, size_t room),
       memcpy(to, from, len))
DEFINE(char *__strcat_chk(char *to, const char *from, size_t room), strcat(to, from))
DEFINE(int __open_2(const char *path, int flags), open(path, flags))
DEFINE(int __open64_2(const char *path, int flags), open(path, flags))
DEFINE(long __fdelt_chk(long fd), fd / (8 * (long)sizeof(long)))
DEFINE(void *__sched_cpualloc(size_t count), CPU_ALLOC(count))
DEFINE(void __sched_cpufree(void *set), free(set))
DEFINE(dev_t gnu_dev_makedev(unsigned int high, unsigned int low), makedev(high, low))
DEFINE(unsigned int gnu_dev_major(dev_t dev), major(dev))
DEFINE(unsigned int gnu_dev_minor(dev_t dev), minor(dev))
DEFINE(int fcntl64(int fd, int command, long arg), fcntl(fd, command, arg))
DEFINE(void arc4random_buf(void *to, size_t len), (void)getrandom(to, len, 0))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
