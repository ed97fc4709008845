/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses what to record, and limits the time that this adds to the holds of each lock. */
#ifndef GPULINE_LOCK_BUDGET_H
#define GPULINE_LOCK_BUDGET_H

#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/percpu.h>
#include <linux/types.h>

/* The module's parameters. */
extern unsigned int gpuline_lock_threshold_ns, gpuline_lock_stack_depth;

DECLARE_PER_CPU(u32, gpuline_sample_phase);

/*
 * Return: true with probability @ns / @threshold. Steps of the golden ratio
 * cover their range more evenly than random numbers, also when every nth is taken,
 * so totals converge sooner and a periodic load does not skew them.
 */
static inline bool gpuline_lock_sample(u64 ns, u32 threshold)
{
	return ns >= threshold ||
	       reciprocal_scale(this_cpu_add_return(gpuline_sample_phase, GOLDEN_RATIO_32),
				threshold) < ns;
}

/* These take no lock, and work in any context. */
u32 gpuline_budget_sample(const void *lock, u32 threshold, u64 wait_ns, u64 now);
void gpuline_budget_charge(const void *lock, u64 cost_ns);

#endif /* GPULINE_LOCK_BUDGET_H */
