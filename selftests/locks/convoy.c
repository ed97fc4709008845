// SPDX-License-Identifier: GPL-2.0
/*
 * Threads on one CPU pass a semaphore or an rtmutex round and hold it for no time, so that
 * whatever a tracer does with the lock held shows in the throughput. One thread in four
 * waits in take_convoy_few(), and the others in take_convoy_many().
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/rtmutex.h>
#include <linux/sched/task.h>
#include <linux/semaphore.h>
#include <linux/timekeeping.h>

#include "locks.h"

struct convoy_result locks_convoy;

/* The lock protects locks_convoy and passes_left. */
static unsigned int passes_left;
static DECLARE_COMPLETION(finished);
static bool use_rtmutex;

static __always_inline void lock(void)
{
	if (use_rtmutex)
		rt_mutex_lock(&locks_rtmutex);
	else
		down(&locks_semaphore);
}

static __always_inline void unlock(void)
{
	if (use_rtmutex)
		rt_mutex_unlock(&locks_rtmutex);
	else
		up(&locks_semaphore);
}

static __always_inline bool pass(struct convoy_caller *caller)
{
	u64 start = ktime_get_ns();
	bool more;

	lock();
	caller->wait_ns += ktime_get_ns() - start;
	caller->waits++;
	more = passes_left;
	passes_left -= more;
	unlock();
	return more;
}

static noinline bool take_convoy_many(void)
{
	return pass(&locks_convoy.many);
}

static noinline bool take_convoy_few(void)
{
	return pass(&locks_convoy.few);
}

static int convoy_thread(void *few)
{
	while (few ? take_convoy_few() : take_convoy_many())
		;
	complete(&finished);
	return 0;
}

static struct task_struct *start_waiter(bool few, int cpu)
{
	struct task_struct *thread = kthread_create(convoy_thread, few ? &locks_convoy : NULL,
						    "locks_convoy");

	if (IS_ERR(thread))
		return thread;

	get_task_struct(thread);
	kthread_bind(thread, cpu);
	/* If the thread that is woken could preempt the one that woke it, the queue would drain. */
	sched_set_fifo_low(thread);
	wake_up_process(thread);
	return thread;
}

int locks_convoy_run(unsigned int count, unsigned int passes, bool rtmutex)
{
	static struct task_struct *threads[MAX_CONVOY];
	int cpu = raw_smp_processor_id(), err = 0;
	unsigned int started, i;
	u64 start;

	use_rtmutex = rtmutex;
	lock();
	locks_convoy = (struct convoy_result){};
	for (started = 0; started < count; started++) {
		threads[started] = start_waiter(started % 4 == 3, cpu);
		err = PTR_ERR_OR_ZERO(threads[started]);
		if (err)
			break;
	}

	/* A thread that found the lock free would keep it to itself. */
	for (i = 0; i < started; i++)
		while (task_is_running(threads[i]))
			usleep_range(100, 200);

	passes_left = err ? 0 : passes;
	start = ktime_get_ns();
	unlock();
	for (i = 0; i < started; i++)
		wait_for_completion(&finished);
	locks_convoy.run_ns = ktime_get_ns() - start;

	for (i = 0; i < started; i++) {
		kthread_stop(threads[i]);
		put_task_struct(threads[i]);
	}
	return err;
}
