// SPDX-License-Identifier: GPL-2.0
/*
 * The waits that have begun and not ended.
 *
 * A spinning waiter stays on its CPU, and has a slot there for its context. Any
 * other waiter is a task and may end on another CPU, so it takes a slot in a
 * table hashed by task. A wait that finds no slot is counted and not followed.
 */
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/hash.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <uapi/linux/gpuline.h>

#include "lock.h"
#include "lock_table.h"

/*
 * interrupt_context_level() tells task, softirq, hard interrupt and NMI apart. But the
 * end of irq_exit() runs at the level of the task or softirq that was interrupted, and
 * takes locks while that one spins. It has interrupts off, and what it interrupted did
 * not, so those two levels have a second context each.
 */
#define CONTEXT_LEVELS		4
#define INTERRUPTIBLE_LEVELS	2
#define CONTEXTS		(CONTEXT_LEVELS + INTERRUPTIBLE_LEVELS)

#define BUCKET_BITS	8
#define WAYS		16

/* An rwlock's waiters queue on a spinlock inside it, so a context can have one of each. */
enum { SLOT_SPINLOCK, SLOT_RWLOCK, SLOTS_PER_CONTEXT };

#define CPU_SLOTS	(CONTEXTS * SLOTS_PER_CONTEXT)

struct cpu_waits {
	struct open_wait slots[CPU_SLOTS];
};

static DEFINE_PER_CPU(struct cpu_waits, cpu_waits);

struct bucket {
	unsigned long taken;	/* a bit for each slot, so that a search skips the free ones */
	struct open_wait slots[WAYS];
} ____cacheline_aligned;

static struct bucket buckets[1 << BUCKET_BITS];
static atomic_long_t dropped;

static struct bucket *bucket_of(const struct task_struct *task)
{
	return &buckets[hash_ptr(task, BUCKET_BITS)];
}

/* Return: @task's next slot in @ways, a copy of bucket->taken that this consumes; or NULL. */
static __always_inline struct open_wait *next_of_task(struct bucket *bucket, unsigned long *ways,
						      const struct task_struct *task)
{
	struct open_wait *wait;

	while (*ways) {
		wait = &bucket->slots[__ffs(*ways)];
		*ways &= *ways - 1;
		if (READ_ONCE(wait->task) == task)
			return wait;
	}
	return NULL;
}

static bool is_open(const struct open_wait *wait)
{
	return READ_ONCE(wait->sequence) & 1;
}

/* A preemptible task may get any CPU's slots. That is harmless, since it owns none of them. */
static struct open_wait *context_slots(void)
{
	unsigned int context = interrupt_context_level();

	if (context < INTERRUPTIBLE_LEVELS && irqs_disabled())
		context += CONTEXT_LEVELS;
	return &raw_cpu_ptr(&cpu_waits)->slots[context * SLOTS_PER_CONTEXT];
}

static struct open_wait *claim_cpu_slot(u32 flags)
{
	bool rwlock = flags & (GPULINE_LOCK_READ | GPULINE_LOCK_WRITE);
	struct open_wait *wait = &context_slots()[rwlock ? SLOT_RWLOCK : SLOT_SPINLOCK];

	/* Another probe took a lock inside the wait, or the wait had no end event. Drop it. */
	if (unlikely(is_open(wait))) {
		gpuline_wait_close(wait);
		atomic_long_inc(&dropped);
	}
	return wait;
}

static __always_inline struct open_wait *find_task_slot(struct bucket *bucket, const void *lock)
{
	unsigned long ways = READ_ONCE(bucket->taken);
	struct open_wait *wait;

	do {
		wait = next_of_task(bucket, &ways, current);
	} while (wait && wait->lock != lock);
	return wait;
}

static struct open_wait *claim_task_slot(const void *lock)
{
	struct bucket *bucket = bucket_of(current);
	unsigned int way;

	/* A mutex begins again each time it wakes up and spins. */
	if (find_task_slot(bucket, lock))
		return NULL;

	for (way = 0; way < WAYS; way++)
		if (!test_bit(way, &bucket->taken) && !test_and_set_bit_lock(way, &bucket->taken))
			return &bucket->slots[way];

	atomic_long_inc(&dropped);
	return NULL;
}

/* Does nothing if the wait is open already, or has to be dropped. */
void gpuline_wait_open(const void *lock, u32 kind)
{
	bool spins = kind & GPULINE_LOCK_SPIN;
	struct open_wait *wait = spins ? claim_cpu_slot(kind) : claim_task_slot(lock);

	if (!wait)
		return;

	wait->lock = lock;
	wait->flags = in_task() ? kind : kind | GPULINE_LOCK_IRQ;
	wait->pid = current->pid;
	wait->switches = current->nvcsw;
	wait->excluded_ns = 0;
	wait->owner_pid = 0;
	if (spins || !gpuline_lock_owner(lock, kind, &wait->owner_pid))
		wait->flags |= GPULINE_LOCK_NO_OWNER;
	wait->start = ktime_get_mono_fast_ns();

	WRITE_ONCE(wait->task, current);
	/* Pairs with copy_if_open(): the fields are seen before the slot is. */
	smp_store_release(&wait->sequence, wait->sequence + 1);
}

/* Spinning waits come first, since a sleeping lock can share its address with its spinlock. */
struct open_wait *gpuline_wait_find(const void *lock)
{
	struct open_wait *slots = context_slots();
	int i;

	for (i = 0; i < SLOTS_PER_CONTEXT; i++)
		if (READ_ONCE(slots[i].task) == current && slots[i].lock == lock)
			return &slots[i];

	return interrupt_context_level() ? NULL : find_task_slot(bucket_of(current), lock);
}

void gpuline_wait_close(struct open_wait *wait)
{
	struct bucket *bucket = bucket_of(wait->task);

	WRITE_ONCE(wait->sequence, wait->sequence + 1);
	/* Pairs with gpuline_wait_still_open(): the slot closes before it changes. */
	smp_wmb();
	/* With this cleared, a task that finds itself in a slot owns it, and needs no barrier. */
	WRITE_ONCE(wait->task, NULL);
	if (!(wait->flags & GPULINE_LOCK_SPIN))
		clear_bit_unlock(wait - bucket->slots, &bucket->taken);
}

/* Subtracts @ns from every open wait that encloses the running code. */
void gpuline_waits_exclude(u64 ns)
{
	struct open_wait *wait = raw_cpu_ptr(&cpu_waits)->slots;
	struct bucket *bucket = bucket_of(current);
	unsigned long ways = READ_ONCE(bucket->taken);
	int i;

	for (i = 0; i < CPU_SLOTS; i++, wait++)
		if (READ_ONCE(wait->task) == current && is_open(wait))
			wait->excluded_ns += ns;
	while ((wait = next_of_task(bucket, &ways, current)))
		if (is_open(wait))
			wait->excluded_ns += ns;
}

static bool encloses(const struct open_wait *outer, const struct open_wait *inner)
{
	/* A coarse clock can give both the same start. */
	return READ_ONCE(outer->task) == inner->task && is_open(outer) &&
	       READ_ONCE(outer->start) <= inner->start &&
	       (READ_ONCE(outer->lock) != inner->lock || READ_ONCE(outer->flags) != inner->flags);
}

/* Return: whether the same task, or the code that it interrupted on @cpu, was already waiting. */
bool gpuline_wait_is_nested(const struct open_wait *copy, int cpu)
{
	struct bucket *bucket = bucket_of(copy->task);
	unsigned long ways = READ_ONCE(bucket->taken);
	const struct open_wait *outer;
	int i;

	if (copy->flags & GPULINE_LOCK_SPIN)
		for (i = 0; i < CPU_SLOTS; i++)
			if (encloses(&per_cpu(cpu_waits, cpu).slots[i], copy))
				return true;

	while ((outer = next_of_task(bucket, &ways, copy->task)))
		if (encloses(outer, copy))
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
	/* Pairs with gpuline_wait_open(). */
	unsigned int sequence = smp_load_acquire(&slot->sequence);

	if (!(sequence & 1))
		return false;
	/* A copy that raced with the waiter is thrown away. */
	data_race(memcpy(copy, slot, sizeof(*copy)));
	copy->sequence = sequence;
	return gpuline_wait_still_open(copy, slot);
}

/* Return: whether @task waits for a lock that can sleep. This runs at every wake-up. */
bool gpuline_wait_is_open(const struct task_struct *task)
{
	struct bucket *bucket = bucket_of(task);
	unsigned long ways = READ_ONCE(bucket->taken);

	return next_of_task(bucket, &ways, task);
}

/* Copies the wait with which @task has joined a queue, if there is one. @task may be running. */
bool gpuline_wait_copy_queued(const struct task_struct *task, struct open_wait *copy)
{
	struct bucket *bucket = bucket_of(task);
	unsigned long ways = READ_ONCE(bucket->taken);
	const struct open_wait *slot;

	while ((slot = next_of_task(bucket, &ways, task)))
		if (READ_ONCE(slot->queue) && copy_if_open(copy, slot) && copy->task == task &&
		    copy->queue)
			return true;
	return false;
}

static void visit_slots(struct open_wait *slots, int count, int cpu, open_wait_fn fn)
{
	struct open_wait copy;

	for (; count--; slots++)
		if (copy_if_open(&copy, slots))
			fn(&copy, slots, cpu);
	cond_resched();
}

/* Context: may sleep. */
void gpuline_waits_for_each(open_wait_fn fn)
{
	int cpu, i;

	for_each_possible_cpu(cpu)
		visit_slots(per_cpu(cpu_waits, cpu).slots, CPU_SLOTS, cpu, fn);
	for (i = 0; i < ARRAY_SIZE(buckets); i++)
		visit_slots(buckets[i].slots, WAYS, -1, fn);
}

unsigned long gpuline_waits_dropped(void)
{
	return atomic_long_read(&dropped);
}

/* Takes every slot out of its queue. No probe of lock_holder.c may be running. */
void gpuline_waits_unqueue(void)
{
	int i, way;

	for (i = 0; i < ARRAY_SIZE(buckets); i++)
		for (way = 0; way < WAYS; way++)
			WRITE_ONCE(buckets[i].slots[way].queue, 0);
}

static void forget(const struct open_wait *copy, struct open_wait *slot, int cpu)
{
	gpuline_wait_close(slot);
}

/* Forgets the waits whose end will not be seen. No probe may be running. */
void gpuline_waits_clear(void)
{
	gpuline_waits_for_each(forget);
}
