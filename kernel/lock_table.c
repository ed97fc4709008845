// SPDX-License-Identifier: GPL-2.0
/*
 * The waits that have begun and not ended.
 *
 * A spinning waiter stays on its CPU, and has a slot there for its context. Any
 * other waiter is a task and may end on another CPU, so it takes a slot in a
 * table hashed by task. A wait that finds no slot is counted and not followed.
 */
#include <linux/atomic.h>
#include <linux/hash.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <uapi/linux/gpuline.h>

#include "lock_table.h"

/* Task, softirq, hard interrupt and NMI. */
#define CONTEXTS	4
#define BUCKET_BITS	8
#define WAYS		16
#define TASK_SLOTS	(WAYS << BUCKET_BITS)

/* An rwlock's waiters queue on a spinlock inside it, so a context can have one of each. */
enum { SLOT_SPINLOCK, SLOT_RWLOCK, SLOTS_PER_CONTEXT };

#define CPU_SLOTS	(CONTEXTS * SLOTS_PER_CONTEXT)

struct cpu_waits {
	struct open_wait slots[CPU_SLOTS];
};

static DEFINE_PER_CPU(struct cpu_waits, cpu_waits);

/* Who has each of task_waits[]; kept apart so that a search reads two cache lines. */
static struct task_struct *tenants[TASK_SLOTS] ____cacheline_aligned;
static struct open_wait task_waits[TASK_SLOTS];

static atomic_long_t dropped;

static unsigned int first_way(const struct task_struct *task)
{
	return hash_ptr(task, BUCKET_BITS) * WAYS;
}

static bool is_open(const struct open_wait *wait)
{
	return READ_ONCE(wait->sequence) & 1;
}

/* A task that can be preempted may get any CPU's slots, and will own none of them. */
static struct open_wait *context_slots(void)
{
	return &raw_cpu_ptr(&cpu_waits)->slots[interrupt_context_level() * SLOTS_PER_CONTEXT];
}

static struct open_wait *claim_cpu_slot(u32 flags)
{
	bool rwlock = flags & (GPULINE_LOCK_READ | GPULINE_LOCK_WRITE);
	struct open_wait *wait = &context_slots()[rwlock ? SLOT_RWLOCK : SLOT_SPINLOCK];

	/* Another probe's own lock, or a wait with no end event. The newer one is real. */
	if (unlikely(is_open(wait))) {
		gpuline_wait_close(wait);
		atomic_long_inc(&dropped);
	}
	return wait;
}

static struct open_wait *find_task_slot(const void *lock)
{
	struct task_struct *task = current;
	unsigned int first = first_way(task), i;

	for (i = first; i < first + WAYS; i++)
		if (READ_ONCE(tenants[i]) == task && task_waits[i].lock == lock)
			return &task_waits[i];
	return NULL;
}

static struct open_wait *claim_task_slot(const void *lock)
{
	unsigned int first = first_way(current), i;

	/* A mutex begins again each time it changes between spinning and sleeping. */
	if (find_task_slot(lock))
		return NULL;

	for (i = first; i < first + WAYS; i++)
		if (!READ_ONCE(tenants[i]) && !cmpxchg_acquire(&tenants[i], NULL, current))
			return &task_waits[i];

	atomic_long_inc(&dropped);
	return NULL;
}

/* Returns a slot to fill in and publish, or NULL if the wait is open already or dropped. */
struct open_wait *gpuline_wait_claim(const void *lock, u32 flags)
{
	if (flags & GPULINE_LOCK_SPIN)
		return claim_cpu_slot(flags);
	return claim_task_slot(lock);
}

void gpuline_wait_publish(struct open_wait *wait)
{
	/* Pairs with copy_if_open(): the fields are seen before the slot is. */
	smp_store_release(&wait->sequence, wait->sequence + 1);
}

/* Innermost first, because a sleeping lock can share its address with its own spinlock. */
struct open_wait *gpuline_wait_find(const void *lock)
{
	struct open_wait *slots = context_slots();
	int i;

	for (i = 0; i < SLOTS_PER_CONTEXT; i++)
		if (is_open(&slots[i]) && READ_ONCE(slots[i].task) == current &&
		    READ_ONCE(slots[i].lock) == lock)
			return &slots[i];

	return interrupt_context_level() ? NULL : find_task_slot(lock);
}

void gpuline_wait_close(struct open_wait *wait)
{
	WRITE_ONCE(wait->sequence, wait->sequence + 1);
	/* Pairs with gpuline_wait_still_open(): the slot closes before it is used again. */
	smp_wmb();
	if (wait->flags & GPULINE_LOCK_SPIN)
		return;
	/* Pairs with claim_task_slot(): the next tenant comes after our last access. */
	smp_store_release(&tenants[wait - task_waits], NULL);
}

/* Takes @ns off every wait that the running code is inside of. */
void gpuline_waits_exclude(u64 ns)
{
	struct open_wait *slots = raw_cpu_ptr(&cpu_waits)->slots;
	unsigned int first = first_way(current), i;

	for (i = 0; i < CPU_SLOTS; i++)
		if (is_open(&slots[i]) && READ_ONCE(slots[i].task) == current)
			slots[i].excluded_ns += ns;
	for (i = first; i < first + WAYS; i++)
		if (READ_ONCE(tenants[i]) == current && is_open(&task_waits[i]))
			task_waits[i].excluded_ns += ns;
}

static bool encloses(const struct open_wait *outer, const struct open_wait *inner)
{
	/* A coarse clock can give both the same start. */
	return is_open(outer) && READ_ONCE(outer->task) == inner->task &&
	       data_race(outer->start) <= inner->start &&
	       (READ_ONCE(outer->lock) != inner->lock || READ_ONCE(outer->flags) != inner->flags);
}

/* Whether the same task, or the code that it interrupted on @cpu, was waiting already. */
bool gpuline_wait_is_nested(const struct open_wait *copy, int cpu)
{
	unsigned int first = first_way(copy->task), i;

	if (copy->flags & GPULINE_LOCK_SPIN)
		for (i = 0; i < CPU_SLOTS; i++)
			if (encloses(&per_cpu(cpu_waits, cpu).slots[i], copy))
				return true;

	for (i = first; i < first + WAYS; i++)
		if (READ_ONCE(tenants[i]) == copy->task && encloses(&task_waits[i], copy))
			return true;
	return false;
}

bool gpuline_wait_still_open(const struct open_wait *copy, const struct open_wait *slot)
{
	/* Pairs with gpuline_wait_close(). */
	smp_rmb();
	return READ_ONCE(slot->sequence) == copy->sequence;
}

static bool copy_if_open(struct open_wait *copy, const struct open_wait *slot)
{
	/* Pairs with gpuline_wait_publish(). */
	unsigned int sequence = smp_load_acquire(&slot->sequence);

	if (!(sequence & 1))
		return false;
	data_race(memcpy(copy, slot, sizeof(*copy)));
	copy->sequence = sequence;
	return gpuline_wait_still_open(copy, slot);
}

/* Context: may sleep. */
void gpuline_waits_for_each(open_wait_fn fn)
{
	const struct open_wait *slots;
	struct open_wait copy;
	int cpu, i;

	for_each_possible_cpu(cpu) {
		slots = per_cpu(cpu_waits, cpu).slots;
		for (i = 0; i < CPU_SLOTS; i++)
			if (copy_if_open(&copy, &slots[i]))
				fn(&copy, &slots[i], cpu);
	}

	for (i = 0; i < TASK_SLOTS; i++) {
		if (!copy_if_open(&copy, &task_waits[i]))
			continue;
		fn(&copy, &task_waits[i], -1);
		cond_resched();
	}
}

unsigned long gpuline_waits_dropped(void)
{
	return atomic_long_read(&dropped);
}

/* Forgets the waits whose end will not be seen. No probe may be running. */
void gpuline_waits_clear(void)
{
	struct open_wait *slots;
	int cpu, i;

	for_each_possible_cpu(cpu) {
		slots = per_cpu(cpu_waits, cpu).slots;
		for (i = 0; i < CPU_SLOTS; i++)
			if (is_open(&slots[i]))
				gpuline_wait_close(&slots[i]);
	}

	for (i = 0; i < TASK_SLOTS; i++)
		if (is_open(&task_waits[i]))
			gpuline_wait_close(&task_waits[i]);
}
