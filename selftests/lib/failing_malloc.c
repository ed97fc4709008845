// SPDX-License-Identifier: GPL-2.0
/*
 * A library for LD_PRELOAD that makes allocations fail. It numbers them from 1, and fails those
 * from $FAIL_FIRST to $FAIL_LAST. At exit it writes how many there were to the file $FAIL_COUNT.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Finds the allocator that this one stands in front of: the C library's, or a sanitizer's. */
#define next(function) ({						\
	static typeof(function) *next_;					\
									\
	next_ = next_ ?: dlsym(RTLD_NEXT, #function);			\
})

static unsigned long count, first, last;

#define fails()	fails_for(__builtin_return_address(0))

static bool fails_for(const void *caller)
{
	unsigned long number = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
	Dl_info object;

	if (number < first || number > last)
		return false;
	/* libarchive 3.6 uses some allocations unchecked, which its callers cannot help. */
	if (dladdr(caller, &object) && strstr(object.dli_fname, "libarchive"))
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : next(malloc)(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : next(calloc)(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : next(realloc)(ptr, size);
}

void *reallocarray(void *ptr, size_t nmemb, size_t size)
{
	return fails() ? NULL : next(reallocarray)(ptr, nmemb, size);
}

/* What the libraries allocated before this point is not the program's to handle. */
static __attribute__((constructor)) void begin(void)
{
	first = strtoul(getenv("FAIL_FIRST") ?: "0", NULL, 10);
	last = strtoul(getenv("FAIL_LAST") ?: "0", NULL, 10);
	count = 0;
}

static __attribute__((destructor)) void end(void)
{
	const char *path = getenv("FAIL_COUNT");
	int fd = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;

	if (fd < 0)
		return;
	dprintf(fd, "%lu\n", count);
	close(fd);
}
