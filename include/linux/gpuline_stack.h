/* SPDX-License-Identifier: GPL-2.0 */
/* The stack helper, for any module that probes the kernel's lock tracepoints. */
#ifndef _LINUX_GPULINE_STACK_H
#define _LINUX_GPULINE_STACK_H

#include <linux/instruction_pointer.h>
#include <linux/types.h>

/* The most frames that gpuline_stack_save() stores. */
#define GPULINE_STACK_MAX 32

/* Where a probe will return to. Its members are private. */
struct gpuline_stack_origin {
	unsigned long ip, sp, fp;
};

/**
 * GPULINE_STACK_ORIGIN() - initialise a struct gpuline_stack_origin
 *
 * Use it in the probe function itself, and mark that ``notrace``, because the
 * function graph tracer replaces return addresses.
 */
#define GPULINE_STACK_ORIGIN() { .ip = _RET_IP_, __GPULINE_STACK_FRAME }

/* sparse does not know the first of these built-ins. */
#if defined(CONFIG_X86_64) && !defined(__CHECKER__)
#define __GPULINE_STACK_FRAME					\
	.sp = (unsigned long)__builtin_dwarf_cfa(),		\
	.fp = *(unsigned long *)__builtin_frame_address(0)
#else
#define __GPULINE_STACK_FRAME
#endif

/**
 * gpuline_stack_save() - capture the stack of the code that asked for a lock
 * @store: Receives return addresses, the caller of the locking function first.
 * @size: The room in @store; more than %GPULINE_STACK_MAX is not used.
 * @origin: From GPULINE_STACK_ORIGIN(), in a probe that has not returned yet.
 *
 * Call it from a probe on ``contention_begin`` or ``contention_end``, or from a
 * function up to eight calls below one.
 *
 * Context: Any, NMI included. It takes no lock and allocates nothing.
 * Return: The number of frames stored. That is 0 if the stack cannot be unwound,
 * or if gpuline_stack_trusted() is false.
 */
unsigned int gpuline_stack_save(unsigned long *store, unsigned int size,
				const struct gpuline_stack_origin *origin);

/**
 * gpuline_stack_trusted() - tell whether the helper passed its check at load
 *
 * Context: Any.
 * Return: true if it found the right caller of a wait that it made itself.
 */
bool gpuline_stack_trusted(void);

#endif /* _LINUX_GPULINE_STACK_H */
