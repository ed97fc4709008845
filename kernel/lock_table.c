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

#include "lock_owner.h"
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
#define BUCKETS		BIT(BUCKET_BITS)
#define WAYS		16

/* An rwlock's waiters queue on a spinlock inside it, so a context can have one of each. */
enum { SLOT_SPINLOCK, SLOT_RWLOCK, SLOTS_PER_CONTEXT };

#define CPU_SLOTS	(CONTEXTS * SLOTS_PER_CONTEXT)

struct cpu_waits {
	struct open_wait slots[CPU_SLOTS];
	unsigned int open;	/* how many of them; mostly none, so a search can skip them */
};

static DEFINE_PER_CPU(struct cpu_waits, cpu_waits);

/* For each bucket: a bit for each of its slots, so that a search skips the free ones. */
static struct {
	unsigned long ways;
} ____cacheline_aligned taken[BUCKETS];
static struct open_wait task_slots[BUCKETS * WAYS] ____cacheline_aligned;
static atomic_long_t dropped;

/* The slots of one bucket that a search has yet to look at. */
struct search {
	unsigned long bucket;
	unsigned long ways;
};

static __always_inline struct search search_for(const struct task_struct *task)
{
	unsigned long bucket = hash_ptr(task, BUCKET_BITS);

	return (struct search){ bucket, READ_ONCE(taken[bucket].ways) };
}

/* Return: @task's next slot, or NULL. */
static __always_inline struct open_wait *next_of_task(struct search *search,
						      const struct task_struct *task)
{
	struct open_wait *wait;

	while (search->ways) {
		/* Only WAYS bits are ever set. An index would cost each wait a UBSAN check. */
		wait = task_slots + search->bucket * WAYS + __ffs(search->ways);
		search->ways &= search->ways - 1;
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

static __always_inline void publish(struct open_wait *wait, const void *lock, u32 flags,
				    pid_t owner_pid)
{
	struct task_struct *task = current;

	wait->lock = lock;
	wait->flags = flags;
	wait->pid = task->pid;
	wait->switches = task->nvcsw;
	wait->excluded_ns = 0;
	wait->owner_pid = owner_pid;
	wait->start = ktime_get_mono_fast_ns();

	WRITE_ONCE(wait->task, current);
	/* Pairs with copy_if_open(): the fields are seen before the slot is. */
	smp_store_release(&wait->sequence, wait->sequence + 1);
}

void gpuline_wait_open_spinning(const void *lock, u32 kind)
{
	bool rwlock = kind & (GPULINE_LOCK_READ | GPULINE_LOCK_WRITE);
	struct open_wait *wait = &context_slots()[rwlock ? SLOT_RWLOCK : SLOT_SPINLOCK];

	/* Another probe took a lock inside the wait, or the wait had no end event. Drop it. */
	if (unlikely(is_open(wait))) {
		gpuline_wait_close(wait);
		atomic_long_inc(&dropped);
	}
	this_cpu_inc(cpu_waits.open);
	publish(wait, lock, kind | GPULINE_LOCK_NO_OWNER | (in_task() ? 0 : GPULINE_LOCK_IRQ), 0);
}

static __always_inline struct open_wait *find_task_slot(struct search *search, const void *lock)
{
	struct open_wait *wait;

	do {
		wait = next_of_task(search, current);
	} while (wait && wait->lock != lock);
	return wait;
}

/* Does nothing if the wait is open already, or has to be dropped. */
void gpuline_wait_open_sleeping(const void *lock, u32 kind)
{
	struct search search = search_for(current);
	unsigned long way = 0;
	pid_t owner_pid;

	/* A mutex begins again each time it wakes up and spins. */
	if (find_task_slot(&search, lock))
		return;

	while (test_and_set_bit_lock(way, &taken[search.bucket].ways)) {
		if (++way == WAYS) {
			atomic_long_inc(&dropped);
			return;
		}
	}
	owner_pid = gpuline_lock_owner(lock, kind);
	if (owner_pid < 0) {
		kind |= GPULINE_LOCK_NO_OWNER;
		owner_pid = 0;
	}
	/* Only there can a softirq wait for a sleeping lock. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && !in_task())
		kind |= GPULINE_LOCK_IRQ;
	publish(task_slots + search.bucket * WAYS + way, lock, kind, owner_pid);
}

static __always_inline struct open_wait *find_sleeping(const void *lock)
{
	struct search search = search_for(current);

	/* As interrupt_context_level(), in one test. */
	if (preempt_count() & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET))
		return NULL;
	return find_task_slot(&search, lock);
}

/* Spinning waits come first, since a sleeping lock can share its address with its spinlock. */
static noinline struct open_wait *find_any(const void *lock)
{
	struct open_wait *slots = context_slots();
	int i;

	for (i = 0; i < SLOTS_PER_CONTEXT; i++)
		if (READ_ONCE(slots[i].task) == current && slots[i].lock == lock)
			return &slots[i];
	return find_sleeping(lock);
}

struct open_wait *gpuline_wait_find(const void *lock)
{
	return raw_cpu_read(cpu_waits.open) ? find_any(lock) : find_sleeping(lock);
}

void gpuline_wait_close(struct open_wait *wait)
{
	unsigned long index;

	WRITE_ONCE(wait->sequence, wait->sequence + 1);
	/* Pairs with gpuline_wait_still_open(): the slot closes before it changes. */
	smp_wmb();
	/* With this cleared, a task that finds itself in a slot owns it, and needs no barrier. */
	WRITE_ONCE(wait->task, NULL);
	if (wait->flags & GPULINE_LOCK_SPIN) {
		this_cpu_dec(cpu_waits.open);
	} else {
		index = wait - task_slots;
		clear_bit_unlock(index % WAYS, &taken[index / WAYS].ways);
	}
}

/* Subtracts @ns from every open wait that encloses the running code. */
void gpuline_waits_exclude(u64 ns)
{
	struct open_wait *wait = raw_cpu_ptr(&cpu_waits)->slots;
	struct search search = search_for(current);
	int i;

	for (i = 0; i < CPU_SLOTS; i++, wait++)
		if (READ_ONCE(wait->task) == current && is_open(wait))
			wait->excluded_ns += ns;
	while ((wait = next_of_task(&search, current)))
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
	struct search search = search_for(copy->task);
	const struct open_wait *outer;
	int i;

	if (copy->flags & GPULINE_LOCK_SPIN)
		for (i = 0; i < CPU_SLOTS; i++)
			if (encloses(&per_cpu(cpu_waits, cpu).slots[i], copy))
				return true;

	while ((outer = next_of_task(&search, copy->task)))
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
	/* Pairs with publish(). */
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
	struct search search = search_for(task);

	return next_of_task(&search, task);
}

/* Copies the wait with which @task has joined a queue, if there is one. @task may be running. */
bool gpuline_wait_copy_queued(const struct task_struct *task, struct open_wait *copy)
{
	struct search search = search_for(task);
	const struct open_wait *slot;

	while ((slot = next_of_task(&search, task)))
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
	for (i = 0; i < BUCKETS; i++)
		visit_slots(&task_slots[i * WAYS], WAYS, -1, fn);
}

unsigned long gpuline_waits_dropped(void)
{
	return atomic_long_read(&dropped);
}

/* Takes every slot out of its queue. No probe of lock_holder.c may be running. */
void gpuline_waits_unqueue(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(task_slots); i++)
		WRITE_ONCE(task_slots[i].queue, 0);
}

static void forget(const struct open_wait *copy, struct open_wait *slot, int cpu)
{
	gpuline_wait_close(slot);
}

/* Forgets the waits whose end will not be seen. No probe may be running. */
void gpuline_waits_clear(void)
{
	int cpu;

	gpuline_waits_for_each(forget);
	/* Those slots were counted down on this CPU, and not on their own. */
	for_each_possible_cpu(cpu)
		per_cpu(cpu_waits.open, cpu) = 0;
}
