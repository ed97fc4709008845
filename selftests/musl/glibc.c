// SPDX-License-Identifier: GPL-2.0
/*
 * What Debian's static libraries call in glibc and musl lacks. Most are the checking variants that
 * _FORTIFY_SOURCE selects. The decoder cannot use any, because musl's headers do not declare them.
 */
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

int __printf_chk(int flag, const char *fmt, ...)
{
	return with_args(fmt, vprintf(fmt, args));
}

int __fprintf_chk(FILE *out, int flag, const char *fmt, ...)
{
	return with_args(fmt, vfprintf(out, fmt, args));
}

int __sprintf_chk(char *to, int flag, size_t room, const char *fmt, ...)
{
	return with_args(fmt, vsprintf(to, fmt, args));
}

int __snprintf_chk(char *to, size_t size, int flag, size_t room, const char *fmt, ...)
{
	return with_args(fmt, vsnprintf(to, size, fmt, args));
}

int __asprintf_chk(char **to, int flag, const char *fmt, ...)
{
	return with_args(fmt, vasprintf(to, fmt, args));
}

int __vfprintf_chk(FILE *out, int flag, const char *fmt, va_list args)
{
	return vfprintf(out, fmt, args);
}

int __vsnprintf_chk(char *to, size_t size, int flag, size_t room, const char *fmt, va_list args)
{
	return vsnprintf(to, size, fmt, args);
}

int __vasprintf_chk(char **to, int flag, const char *fmt, va_list args)
{
	return vasprintf(to, fmt, args);
}

void __vsyslog_chk(int priority, int flag, const char *fmt, va_list args)
{
	vsyslog(priority, fmt, args);
}

void *__memcpy_chk(void *to, const void *from, size_t len, size_t room)
{
	return memcpy(to, from, len);
}

char *__strcat_chk(char *to, const char *from, size_t room)
{
	return strcat(to, from);
}

int __open_2(const char *path, int flags)
{
	return open(path, flags);
}

int __open64_2(const char *path, int flags)
{
	return open(path, flags);
}

long __fdelt_chk(long fd)
{
	return fd / (8 * (long)sizeof(long));
}

void *__sched_cpualloc(size_t count)
{
	return CPU_ALLOC(count);
}

void __sched_cpufree(void *set)
{
	free(set);
}

dev_t gnu_dev_makedev(unsigned int high, unsigned int low)
{
	return makedev(high, low);
}

unsigned int gnu_dev_major(dev_t dev)
{
	return major(dev);
}

unsigned int gnu_dev_minor(dev_t dev)
{
	return minor(dev);
}

int fcntl64(int fd, int command, long arg)
{
	return fcntl(fd, command, arg);
}

void arc4random_buf(void *to, size_t len)
{
	getrandom(to, len, 0);
}
