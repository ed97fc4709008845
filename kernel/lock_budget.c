// SPDX-License-Identifier: GPL-2.0
/*
 * Limits the time that recording adds to the holds of each lock.
 *
 * contention_end fires with the lock taken, so recording a wait delays every waiter
 * behind it. With a long queue that makes every wait reach the threshold, and the
 * tracer causes the contention that it reports.
 *
 * So each event puts its lock in debt, and the time during which the lock has waiters
 * pays the debt off. Past an allowance for bursts, the lock's threshold doubles for
 * every few events of debt, until events are as rare as the budget requires. Waits below
 * that threshold are sampled and weighted as usual, which keeps totals unbiased. Dropping
 * just the stack would not do: writing the event can alone exceed the budget.
 *
 * An exclusive lock serialises the updates of its own budget. Readers, releases, and locks
 * that hash to the same entry, can race. That misjudges a threshold for a moment, but an
 * event's weight always matches the threshold that it was sampled with.
 */
#include <linux/gpuline_stack.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/moduleparam.h>
#include <linux/time64.h>

#include "lock_budget.h"

unsigned int gpuline_lock_threshold_ns = 50 * NSEC_PER_USEC;
module_param_named(lock_threshold_ns, gpuline_lock_threshold_ns, uint, 0644);
MODULE_PARM_DESC(lock_threshold_ns,
		 "Sample lock waits that are shorter than this; 0 records all (default 50000)");

static int set_stack_depth(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 0, GPULINE_STACK_MAX);
}

static const struct kernel_param_ops stack_depth_ops = {
	.set = set_stack_depth,
	.get = param_get_uint,
};

unsigned int gpuline_lock_stack_depth = 8;
module_param_cb(lock_stack_depth, &stack_depth_ops, &gpuline_lock_stack_depth, 0644);
MODULE_PARM_DESC(lock_stack_depth, "Frames in a lock event's stack, 0 to 32 (default 8)");

DEFINE_PER_CPU(u32, gpuline_sample_phase);

#define BUDGET_BITS		10

/* Recording may take one part in this many of the time during which a lock has waiters. */
#define TIME_PER_COST		64
/* Other time counts for this much less, so that a lock recovers once it is quiet. */
#define IDLE_DIVISOR		64

/* Debt is a number of events. */
#define BURST_DEBT		32
#define DEBT_PER_DOUBLING	4
#define MAX_DOUBLINGS		31
#define MAX_DEBT		(BURST_DEBT + MAX_DOUBLINGS * DEBT_PER_DOUBLING)

/* A coarse clock can measure a cost of 0, and an interrupt can add anything to one. */
#define MIN_COST_NS		250
#define MAX_COST_NS		NSEC_PER_MSEC

struct lock_budget {
	u64 paid_until;	/* the end of the last wait that was counted */
	u32 saved_ns;	/* time that has not paid for a whole event yet */
	u32 debt;
	u32 cost_ns;	/* a moving average of what an event costs; 0 before the first */
	u32 random;
};

static struct lock_budget budgets[1 << BUDGET_BITS];

static struct lock_budget *budget_of(const void *lock)
{
	return &budgets[hash_ptr(lock, BUDGET_BITS)];
}

/* Pays with a wait that ended at @now and stands for @weight_ns. Return: the debt that is left. */
static u32 pay_debt(struct lock_budget *budget, u64 weight_ns, u64 now)
{
	u64 elapsed = max_t(s64, now - READ_ONCE(budget->paid_until), 0);
	u32 price_ns = READ_ONCE(budget->cost_ns) * TIME_PER_COST;
	u32 debt = READ_ONCE(budget->debt), change_ns;
	u64 saved_ns = READ_ONCE(budget->saved_ns);

	WRITE_ONCE(budget->paid_until, now);
	if (!debt || !price_ns)
		return 0;

	/* Waits overlap, so count only the part of this one that came after the last. */
	saved_ns += min(weight_ns, elapsed) + elapsed / IDLE_DIVISOR;
	if (saved_ns >= price_ns) {
		debt -= min_t(u64, debt, div_u64_rem(saved_ns, price_ns, &change_ns));
		saved_ns = change_ns;
		WRITE_ONCE(budget->debt, debt);
	}
	WRITE_ONCE(budget->saved_ns, saved_ns);
	return debt;
}

/*
 * This is a linear congruential generator. The threshold depends on the earlier draws,
 * so an evenly spaced sequence would be correlated with it, and would bias totals.
 */
static u32 draw(struct lock_budget *budget)
{
	u32 random = READ_ONCE(budget->random) * 1664525 + 1013904223;

	WRITE_ONCE(budget->random, random);
	return random;
}

/**
 * gpuline_budget_sample() - decide whether a lock can afford to record a wait
 * @lock: The lock, or any other key for a budget.
 * @threshold: The threshold of a lock that is within its budget; not 0.
 * @wait_ns: The length of the wait. One below @threshold has been sampled already.
 * @now: When the wait ended.
 *
 * Return: the lock's threshold if the wait is to be recorded, and otherwise 0.
 */
u32 gpuline_budget_sample(const void *lock, u32 threshold, u64 wait_ns, u64 now)
{
	struct lock_budget *budget = budget_of(lock);
	u64 weight_ns = max_t(u64, wait_ns, threshold);
	u32 debt = pay_debt(budget, weight_ns, now), doublings;

	if (debt <= BURST_DEBT)
		return threshold;

	doublings = DIV_ROUND_UP(debt - BURST_DEBT, DEBT_PER_DOUBLING);
	threshold = min_t(u64, (u64)threshold << doublings, U32_MAX);
	return reciprocal_scale(draw(budget), threshold) < weight_ns ? threshold : 0;
}

/* Adds an event, which took @cost_ns to record, to the debt of @lock. */
void gpuline_budget_charge(const void *lock, u64 cost_ns)
{
	struct lock_budget *budget = budget_of(lock);
	u32 average = READ_ONCE(budget->cost_ns);
	u32 cost = clamp_t(u64, cost_ns, MIN_COST_NS, MAX_COST_NS);

	WRITE_ONCE(budget->cost_ns, average ? (7 * average + min(cost, 4 * average)) / 8 : cost);
	WRITE_ONCE(budget->debt, min_t(u32, READ_ONCE(budget->debt) + 1, MAX_DEBT));
}
