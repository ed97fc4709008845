/* SPDX-License-Identifier: GPL-2.0 */
/* Limits the time that recording adds to the holds of each lock. */
#ifndef GPULINE_LOCK_BUDGET_H
#define GPULINE_LOCK_BUDGET_H

#include <linux/types.h>

/* These take no lock, and work in any context. */
u32 gpuline_budget_sample(const void *lock, u32 threshold, u64 wait_ns, u64 now);
void gpuline_budget_charge(const void *lock, u64 cost_ns);

#endif /* GPULINE_LOCK_BUDGET_H */
