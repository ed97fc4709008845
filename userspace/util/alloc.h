/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation that does not fail: without memory, the program prints an error and exits with 1.
 * Whatever must be undone then, such as a tracefs instance, is undone by an atexit() handler.
 */
#ifndef UTIL_ALLOC_H
#define UTIL_ALLOC_H

#include <stdarg.h>
#include <stdlib.h>

#include "util/base.h"

#define __nonnull_result	__attribute__((__returns_nonnull__))

/* Frees the reserve and returns, so that the caller can try again. Exits if there is none. */
void alloc_failed(void);
_Noreturn void out_of_memory(void);

/* Repeats @call, a library function that returns NULL only without memory, until it succeeds. */
#define must_alloc(call) ({								\
	typeof(call) p_;								\
											\
	while (!(p_ = (call)))								\
		alloc_failed();								\
	p_;										\
})

__nonnull_result void *xmalloc(size_t size);
__nonnull_result void *xcalloc(size_t count, size_t size);
__nonnull_result void *xreallocarray(void *old, size_t count, size_t size);
__nonnull_result char *xstrdup(const char *text);
__nonnull_result char *xstrndup(const char *text, size_t len);
__nonnull_result __printf(1, 0) char *xvasprintf(const char *fmt, va_list args);
__nonnull_result __printf(1, 2) char *xasprintf(const char *fmt, ...);

/* Formats the variable arguments that follow @fmt, into a string that the caller frees. */
#define format_arguments(fmt) ({							\
	va_list args_;									\
	char *text_;									\
											\
	va_start(args_, fmt);								\
	text_ = xvasprintf(fmt, args_);							\
	va_end(args_);									\
	text_;										\
})

/*
 * Sets @size bytes aside for a program that has something to save. The first allocation to fail
 * gets them, and the program should stop as soon as it sees alloc_reserve_is_spent().
 */
void alloc_reserve(size_t size);
bool alloc_reserve_is_spent(void);

#endif
