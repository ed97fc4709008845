/* SPDX-License-Identifier: GPL-2.0 */
/* The stack helper, for any module that probes the kernel's lock tracepoints. */
#ifndef _LINUX_GPULINE_STACK_H
#define _LINUX_GPULINE_STACK_H

#include <linux/types.h>

/* The most frames that gpuline_stack_save() stores. */
#define GPULINE_STACK_MAX 32

/**
 * gpuline_stack_save() - capture the stack of the code that asked for a lock
 * @store: Receives return addresses, the caller of the locking function first.
 * @size: The room in @store; more than %GPULINE_STACK_MAX is not used.
 * @probe_return: ``_RET_IP_``, taken in the probe function itself.
 *
 * Call it from a probe on ``contention_begin`` or ``contention_end``, or from a
 * function up to eight calls below one. Mark the probe ``notrace``, because the
 * function graph tracer replaces return addresses.
 *
 * Context: Any, NMI included. It takes no lock and allocates nothing.
 * Return: The number of frames stored. That is 0 if @probe_return is not on the
 * stack, or if gpuline_stack_trusted() is false.
 */
unsigned int gpuline_stack_save(unsigned long *store, unsigned int size,
				unsigned long probe_return);

/**
 * gpuline_stack_trusted() - tell whether the helper passed its check at load
 *
 * Context: Any.
 * Return: true if it found the right caller of a wait that it made itself.
 */
bool gpuline_stack_trusted(void);

#endif /* _LINUX_GPULINE_STACK_H */
