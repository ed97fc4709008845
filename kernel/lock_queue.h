/* SPDX-License-Identifier: GPL-2.0 */
/* How long the waiters of each sleeping lock have waited. Nothing here locks or allocates. */
#ifndef GPULINE_LOCK_QUEUE_H
#define GPULINE_LOCK_QUEUE_H

#include <linux/types.h>

u32 gpuline_queue_join(const void *lock, u64 time);
void gpuline_queue_leave(u32 id, u64 joined);
u64 gpuline_queue_blocked_ns(const void *lock, u64 now);
u64 gpuline_queue_end_turn(const void *lock, u64 now);
void gpuline_queues_clear(void);

#endif /* GPULINE_LOCK_QUEUE_H */
