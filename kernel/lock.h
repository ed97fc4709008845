/* SPDX-License-Identifier: GPL-2.0 */
/* The lock_wait, lock_pending and lock_holder events. */
#ifndef GPULINE_LOCK_H
#define GPULINE_LOCK_H

#include <linux/string.h>
#include <linux/types.h>
#include <uapi/linux/gpuline.h>

struct attribute_group;

#define GPULINE_LOCK_KIND_BITS (GPULINE_LOCK_SPIN | GPULINE_LOCK_READ | GPULINE_LOCK_WRITE | \
				GPULINE_LOCK_RT | GPULINE_LOCK_PERCPU | GPULINE_LOCK_MUTEX)

/* The fields that the events share. lock_holder has no ret or owner, and wait_ns is blocked_ns. */
struct gpuline_lock_report {
	const void *lock;
	u64 wait_ns;
	u64 weight_ns;
	u32 flags;
	s32 ret;
	pid_t owner_pid;
	unsigned int depth;
	const unsigned long *stack;
};

/* Addresses are 64 bits wide in every kernel's events, and not always aligned. */
static inline void gpuline_lock_copy_stack(void *to, const struct gpuline_lock_report *report)
{
	unsigned int i;

	for (i = 0; i < report->depth; i++) {
		u64 address = report->stack[i];

		memcpy(to + i * sizeof(address), &address, sizeof(address));
	}
}

/* lock.c */
extern const struct attribute_group gpuline_lock_group;
int gpuline_lock_init(void);
void gpuline_lock_exit(void);

/* lock_class.c */
enum gpuline_lock_class gpuline_lock_class(const void *lock, u32 flags);

/* lock_holder.c */
int gpuline_holder_init(void);
void gpuline_holder_exit(void);

#endif /* GPULINE_LOCK_H */
