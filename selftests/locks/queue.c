// SPDX-License-Identifier: GPL-2.0
/*
 * Queues with a known holder. A quick thread has the lock as everyone arrives. The first to
 * get it from that one is locks_slow, which sleeps in hold_NAME_slowly(). Three more quick
 * threads follow. So the owner at the start of every wait is the wrong one to blame.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/dma-resv.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kthread.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/timekeeping.h>

#include "locks.h"

#define MAX_THREADS	5
/* The slow hold is at least this many times as long as the queue took to form. */
#define SLOW_FACTOR	10

enum role { QUICK, QUICK_READER, SLOW };

struct queue {
	const char *name;
	void (*lock)(enum role role);
	void (*unlock)(enum role role);
	void (*hold_slowly)(void);
};

static struct thread {
	struct task_struct *task;
	void (*function)(void);
	bool started;
} threads[MAX_THREADS];

static unsigned int thread_count, slow_us;
static const struct queue *queue;
static DECLARE_COMPLETION(held);
static DECLARE_COMPLETION(formed);
static DECLARE_COMPLETION(finished);

static DEFINE_MUTEX(queue_mutex);
static DEFINE_MUTEX(queue_signal);
static DEFINE_RT_MUTEX(queue_rtmutex);
static DECLARE_RWSEM(queue_write);
static DECLARE_RWSEM(queue_read);
DEFINE_STATIC_PERCPU_RWSEM(queue_percpu);
static struct dma_resv queue_resv, queue_backoff, spare_resv;
static struct file *file;

/* Locks of no class. The first has a pointer to it just before it, as in a GEM object. */
static struct decoy {
	unsigned long padding[64];
	struct dma_resv *pointer;
	struct dma_resv resv;
	struct rw_semaphore rwsem;
} *decoy;

/* The barriers prevent tail calls, which would take a function off the stack. */
#define DEFINE_QUEUE(name, lock_it, unlock_it)						\
	static noinline void lock_##name(enum role role) { lock_it; barrier(); }	\
	static __always_inline void unlock_##name(enum role role) { unlock_it; }	\
	static void hold_##name##_slowly(void)						\
	{										\
		lock_##name(SLOW);							\
		fsleep(slow_us);							\
		unlock_##name(SLOW);							\
		barrier();								\
	}

DEFINE_QUEUE(mutex, mutex_lock(&queue_mutex), mutex_unlock(&queue_mutex))
DEFINE_QUEUE(resv, dma_resv_lock(&queue_resv, NULL), dma_resv_unlock(&queue_resv))
DEFINE_QUEUE(decoy, dma_resv_lock(&decoy->resv, NULL), dma_resv_unlock(&decoy->resv))
DEFINE_QUEUE(heap, down_write(&decoy->rwsem), up_write(&decoy->rwsem))
DEFINE_QUEUE(rtmutex, rt_mutex_lock(&queue_rtmutex), rt_mutex_unlock(&queue_rtmutex))
DEFINE_QUEUE(write, (role == QUICK_READER ? down_read : down_write)(&queue_write),
	     (role == QUICK_READER ? up_read : up_write)(&queue_write))
DEFINE_QUEUE(read, (role == SLOW ? down_read : down_write)(&queue_read),
	     (role == SLOW ? up_read : up_write)(&queue_read))
DEFINE_QUEUE(percpu, percpu_down_write(&queue_percpu), percpu_up_write(&queue_percpu))
DEFINE_QUEUE(inode, inode_lock(file_inode(file)), inode_unlock(file_inode(file)))

#define QUEUE(name) { #name, lock_##name, unlock_##name, hold_##name##_slowly }

static const struct queue queues[] = {
	QUEUE(mutex), QUEUE(resv), QUEUE(decoy), QUEUE(rtmutex), QUEUE(write), QUEUE(read),
	QUEUE(percpu), QUEUE(inode), QUEUE(heap),
};

static void hold_until_formed(void)
{
	queue->lock(QUICK);
	complete(&held);
	wait_for_completion(&formed);
	queue->unlock(QUICK);
}

static void write_quickly(void)
{
	queue->lock(QUICK);
	queue->unlock(QUICK);
}

static void read_quickly(void)
{
	queue->lock(QUICK_READER);
	queue->unlock(QUICK_READER);
}

static int thread_main(void *data)
{
	struct thread *thread = data;

	WRITE_ONCE(thread->started, true);
	thread->function();
	complete(&finished);
	return 0;
}

/* Returns once the thread is asleep in @function. */
static int start_sleeper(const char *name, void (*function)(void))
{
	struct thread *thread = &threads[thread_count];

	*thread = (struct thread){ .function = function };
	thread->task = kthread_create(thread_main, thread, "%s", name);
	if (IS_ERR(thread->task))
		return PTR_ERR(thread->task);

	thread_count++;
	get_task_struct(thread->task);
	wake_up_process(thread->task);
	while (!READ_ONCE(thread->started) || task_is_running(thread->task) ||
	       READ_ONCE(thread->task->on_cpu))
		usleep_range(100, 200);
	return 0;
}

static void join_threads(void)
{
	unsigned int i;

	for (i = 0; i < thread_count; i++)
		wait_for_completion(&finished);
	while (thread_count) {
		kthread_stop(threads[--thread_count].task);
		put_task_struct(threads[thread_count].task);
	}
}

static int play_queue(unsigned int hold_us)
{
	u64 start = ktime_get_ns();
	int err;

	err = start_sleeper("locks_quick", hold_until_formed);
	if (err)
		return err;

	/* The first writer of a percpu-rwsem sleeps before it has the lock, too. */
	wait_for_completion(&held);
	err = start_sleeper("locks_slow", queue->hold_slowly) ?:
	      start_sleeper("locks_quick", read_quickly) ?:
	      start_sleeper("locks_quick", write_quickly) ?:
	      start_sleeper("locks_quick", read_quickly);
	slow_us = max_t(u64, hold_us, SLOW_FACTOR * div_u64(ktime_get_ns() - start, NSEC_PER_USEC));
	complete(&formed);
	join_threads();
	return err;
}

static void wait_for_signal(void)
{
	allow_signal(SIGUSR1);
	if (!mutex_lock_interruptible(&queue_signal))
		mutex_unlock(&queue_signal);
}

static void wait_regardless(void)
{
	mutex_lock(&queue_signal);
	mutex_unlock(&queue_signal);
}

/* A signal ends one of two waits after @hold_us, and the release the other as much later. */
static noinline int play_signal(unsigned int hold_us)
{
	int err;

	mutex_lock(&queue_signal);
	err = start_sleeper("locks_leaver", wait_for_signal) ?:
	      start_sleeper("locks_stayer", wait_regardless);
	fsleep(hold_us);
	if (thread_count) {
		send_sig(SIGUSR1, threads[0].task, 1);
		wait_for_completion(&finished);
		complete(&finished);
	}
	fsleep(hold_us);
	mutex_unlock(&queue_signal);
	join_threads();
	return err;
}

static DECLARE_COMPLETION(younger_waits);

static void arrive_older(void)
{
	struct ww_acquire_ctx context;

	ww_acquire_init(&context, &reservation_ww_class);
	wait_for_completion(&younger_waits);
	if (!dma_resv_lock(&queue_backoff, &context))
		dma_resv_unlock(&queue_backoff);
	ww_acquire_fini(&context);
}

/* Only a context that holds a lock already is told to back off. */
static void wait_younger(void)
{
	struct ww_acquire_ctx context;

	ww_acquire_init(&context, &reservation_ww_class);
	if (!dma_resv_lock(&spare_resv, &context)) {
		if (!dma_resv_lock(&queue_backoff, &context))
			dma_resv_unlock(&queue_backoff);
		dma_resv_unlock(&spare_resv);
	}
	ww_acquire_fini(&context);
}

/* An older context arrives, and wakes a younger one to make it back off. */
static noinline int play_backoff(unsigned int hold_us)
{
	int err;

	reinit_completion(&younger_waits);
	dma_resv_lock(&queue_backoff, NULL);
	err = start_sleeper("locks_stayer", arrive_older) ?:
	      start_sleeper("locks_leaver", wait_younger);
	complete(&younger_waits);
	if (!err) {
		wait_for_completion(&finished);
		complete(&finished);
		while (task_is_running(threads[0].task) || READ_ONCE(threads[0].task->on_cpu))
			usleep_range(100, 200);
	}
	fsleep(hold_us);
	dma_resv_unlock(&queue_backoff);
	join_threads();
	return err;
}

int locks_queue_run(const char *name, unsigned int hold_us)
{
	if (!strcmp(name, "signal"))
		return play_signal(hold_us);
	if (!strcmp(name, "backoff"))
		return play_backoff(hold_us);

	for (queue = queues; queue < queues + ARRAY_SIZE(queues); queue++)
		if (!strcmp(queue->name, name))
			return play_queue(hold_us);
	return -EINVAL;
}

int __init locks_queue_init(void)
{
	decoy = kzalloc(sizeof(*decoy), GFP_KERNEL);
	if (!decoy)
		return -ENOMEM;
	file = filp_open("/tmp", O_TMPFILE | O_RDWR, 0600);
	if (IS_ERR(file)) {
		kfree(decoy);
		return PTR_ERR(file);
	}

	decoy->pointer = &decoy->resv;
	dma_resv_init(&decoy->resv);
	init_rwsem(&decoy->rwsem);
	dma_resv_init(&queue_resv);
	dma_resv_init(&queue_backoff);
	dma_resv_init(&spare_resv);
	return 0;
}

void locks_queue_exit(void)
{
	fput(file);
	kfree(decoy);
}
