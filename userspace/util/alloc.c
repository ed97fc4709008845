// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "util/alloc.h"

/* Any thread can run out of memory, so these are accessed atomically. */
static void *reserve;
static bool reserve_spent, exiting;

void out_of_memory(void)
{
	static __thread bool exiting_here;

	/* exit() must not be called twice: not by an exit handler, and not by a second thread. */
	if (exiting_here)
		_exit(EXIT_FAILURE);
	while (__atomic_exchange_n(&exiting, true, __ATOMIC_SEQ_CST))
		pause();
	exiting_here = true;
	fprintf(stderr, "gpuline: %s\n", strerror(ENOMEM));
	exit(EXIT_FAILURE);
}

void alloc_failed(void)
{
	void *spare = __atomic_exchange_n(&reserve, NULL, __ATOMIC_SEQ_CST);

	if (!spare)
		out_of_memory();
	free(spare);
	__atomic_store_n(&reserve_spent, true, __ATOMIC_SEQ_CST);
}

/* The pages are never touched, so the reserve does not count towards --max-memory. */
void alloc_reserve(size_t size)
{
	free(__atomic_exchange_n(&reserve, xmalloc(size), __ATOMIC_SEQ_CST));
}

bool alloc_reserve_is_spent(void)
{
	return __atomic_load_n(&reserve_spent, __ATOMIC_SEQ_CST);
}

void *xmalloc(size_t size)
{
	return must_alloc(malloc(size ?: 1));
}

void *xcalloc(size_t count, size_t size)
{
	return must_alloc(calloc(count ?: 1, size ?: 1));
}

void *xreallocarray(void *old, size_t count, size_t size)
{
	return must_alloc(reallocarray(old, count ?: 1, size ?: 1));
}

char *xstrdup(const char *text)
{
	return must_alloc(strdup(text));
}

char *xstrndup(const char *text, size_t len)
{
	return must_alloc(strndup(text, len));
}

char *xvasprintf(const char *fmt, va_list args)
{
	for (;; alloc_failed()) {
		va_list copy;
		char *text;
		int len;

		va_copy(copy, args);
		len = vasprintf(&text, fmt, copy);
		va_end(copy);
		if (len >= 0)
			return text;
	}
}

char *xasprintf(const char *fmt, ...)
{
	return format_arguments(fmt);
}
