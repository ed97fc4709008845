// SPDX-License-Identifier: GPL-2.0
/* Mutexes, ww_mutexes, rtmutexes and the semaphores. */
#include <linux/mutex.h>
#include <linux/percpu-rwsem.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/sched/signal.h>
#include <linux/semaphore.h>
#include <linux/ww_mutex.h>

#include "locks.h"

static DEFINE_MUTEX(locks_mutex);
DEFINE_RT_MUTEX(locks_rtmutex);
static DECLARE_RWSEM(locks_rwsem);
DEFINE_STATIC_PERCPU_RWSEM(locks_percpu_rwsem);
struct semaphore locks_semaphore = __SEMAPHORE_INITIALIZER(locks_semaphore, 1);
struct semaphore locks_empty_semaphore = __SEMAPHORE_INITIALIZER(locks_empty_semaphore, 0);

/* Wait-die, as for dma_resv: the younger context backs off. */
static DEFINE_WD_CLASS(locks_ww_class);
static struct ww_mutex locks_ww_mutex, locks_ww_spare;
static struct ww_acquire_ctx holder_context;

#define DEFINE_HOLDER(name, lock_fn, unlock_fn, lock)			\
	static void hold_##name(void) { lock_fn(lock); }		\
	static void release_##name(void) { unlock_fn(lock); }

#define DEFINE_TAKER(name, lock_fn, unlock_fn, lock)			\
	static noinline void take_##name(void) { lock_fn(lock); unlock_fn(lock); }

DEFINE_HOLDER(mutex, mutex_lock, mutex_unlock, &locks_mutex)
DEFINE_HOLDER(rtmutex, rt_mutex_lock, rt_mutex_unlock, &locks_rtmutex)
DEFINE_HOLDER(rwsem, down_write, up_write, &locks_rwsem)
DEFINE_HOLDER(rwsem_shared, down_read, up_read, &locks_rwsem)
DEFINE_HOLDER(percpu, percpu_down_write, percpu_up_write, &locks_percpu_rwsem)
DEFINE_HOLDER(semaphore, down, up, &locks_semaphore)

DEFINE_TAKER(mutex, mutex_lock, mutex_unlock, &locks_mutex)
DEFINE_TAKER(rtmutex, rt_mutex_lock, rt_mutex_unlock, &locks_rtmutex)
DEFINE_TAKER(rwsem_read, down_read, up_read, &locks_rwsem)
DEFINE_TAKER(rwsem_write, down_write, up_write, &locks_rwsem)
DEFINE_TAKER(percpu_read, percpu_down_read, percpu_up_read, &locks_percpu_rwsem)
DEFINE_TAKER(percpu_write, percpu_down_write, percpu_up_write, &locks_percpu_rwsem)
DEFINE_TAKER(semaphore, down, up, &locks_semaphore)

static noinline void take_rwsem_from_reader(void)
{
	if (!down_write_killable(&locks_rwsem))
		up_write(&locks_rwsem);
}

static noinline void take_mutex_interrupted(void)
{
	if (!signal_pending(current)) {
		allow_signal(SIGUSR1);
		send_sig(SIGUSR1, current, 1);
	}
	if (!mutex_lock_interruptible(&locks_mutex))
		mutex_unlock(&locks_mutex);
}

static void hold_nothing(void)
{
}

static void release_nothing(void)
{
}

static noinline void take_semaphore_timeout(void)
{
	if (!down_timeout(&locks_empty_semaphore, 0))
		up(&locks_empty_semaphore);
}

/* No waiter exists until the holder has the lock. */
static void hold_ww(void)
{
	ww_mutex_init(&locks_ww_mutex, &locks_ww_class);
	ww_mutex_init(&locks_ww_spare, &locks_ww_class);
	ww_acquire_init(&holder_context, &locks_ww_class);
	WARN_ON(ww_mutex_lock(&locks_ww_mutex, &holder_context));
}

static void release_ww(void)
{
	ww_mutex_unlock(&locks_ww_mutex);
	ww_acquire_fini(&holder_context);
}

static noinline void take_ww_mutex(void)
{
	struct ww_acquire_ctx context;

	ww_acquire_init(&context, &locks_ww_class);
	if (!ww_mutex_lock(&locks_ww_mutex, &context))
		ww_mutex_unlock(&locks_ww_mutex);
	ww_acquire_fini(&context);
}

/* Apart from the planted wait, since with lockdep the kernel traces this one too. */
static noinline bool lock_ww_spare(struct ww_acquire_ctx *context)
{
	return !ww_mutex_lock(&locks_ww_spare, context);
}

/* Only a context that holds a lock already is told to back off. */
static noinline void take_ww_backoff(void)
{
	struct ww_acquire_ctx context;

	ww_acquire_init(&context, &locks_ww_class);
	if (lock_ww_spare(&context)) {
		if (!ww_mutex_lock(&locks_ww_mutex, &context))
			ww_mutex_unlock(&locks_ww_mutex);
		ww_mutex_unlock(&locks_ww_spare);
	}
	ww_acquire_fini(&context);
}

const struct scene sleeping_scenes[] = {
	SCENE(mutex, mutex),
	SCENE(mutex_interrupted, mutex, .gives_up = true),
	SCENE(ww_mutex, ww),
	SCENE(ww_backoff, ww, .gives_up = true),
	SCENE(rtmutex, rtmutex),
	SCENE(rwsem_read, rwsem),
	SCENE(rwsem_write, rwsem),
	SCENE(rwsem_from_reader, rwsem_shared),
	SCENE(percpu_read, percpu),
	SCENE(percpu_write, percpu),
	SCENE(semaphore, semaphore),
	SCENE(semaphore_timeout, nothing, .gives_up = true),
	{}
};
