// SPDX-License-Identifier: GPL-2.0
/*
 * Plays a scene. The calling task is the holder, and a thread on another CPU the
 * waiter. Each step waits for the other side's, so every round is one wait.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/timekeeping.h>

#include "locks.h"

#define TIMEOUT_NS	(15 * NSEC_PER_SEC)

struct run {
	const struct scene *scene;
	enum context context;
	unsigned int takes;	/* in each round */
	struct task_struct *waiter;
	struct completion go, done;
	bool taking;
	bool over;
};

/* How long the waiter took in the last round. */
u64 locks_run_ns;
/* The waiter, while it is known to be waiting; else 0. */
pid_t locks_blocked_pid;
int locks_waiter_cpu;

static int waiter_thread(void *data)
{
	struct run *run = data;
	unsigned int i;
	u64 start;

	for (;;) {
		wait_for_completion(&run->go);
		if (run->over)
			return 0;

		WRITE_ONCE(run->taking, true);
		start = ktime_get_ns();
		for (i = 0; i < run->takes; i++) {
			locks_context_call(run->context, run->scene->take);
			if (run->scene->gives_up)
				cond_resched();
		}
		locks_run_ns = ktime_get_ns() - start;
		WRITE_ONCE(run->taking, false);
		complete(&run->done);
	}
}

static bool waiter_is_blocked(const struct run *run)
{
	if (run->scene->queued)
		return run->scene->queued();
	if (!READ_ONCE(run->taking))
		return false;
	/* It left wait_for_completion() before it said so. */
	smp_rmb();
	return !READ_ONCE(run->waiter->on_rq) && !READ_ONCE(run->waiter->on_cpu);
}

static void holder_pause(const struct run *run)
{
	if (run->scene->queued)
		udelay(2);
	else
		usleep_range(200, 400);
}

/* A signal cuts the hold short. */
static int keep_waiting(const struct run *run, unsigned int hold_us)
{
	u64 end = ktime_get_ns() + TIMEOUT_NS;

	while (!waiter_is_blocked(run)) {
		if (ktime_get_ns() > end)
			return -ETIMEDOUT;
		holder_pause(run);
	}

	WRITE_ONCE(locks_blocked_pid, run->waiter->pid);
	end = ktime_get_ns() + (u64)hold_us * NSEC_PER_USEC;
	while (ktime_get_ns() < end && !signal_pending(current))
		holder_pause(run);
	WRITE_ONCE(locks_blocked_pid, 0);
	return 0;
}

static int play_round(struct run *run, unsigned int hold_us)
{
	int err = 0;

	run->scene->hold();
	complete(&run->go);
	if (run->scene->gives_up) {
		wait_for_completion(&run->done);
		run->scene->release();
	} else {
		err = keep_waiting(run, hold_us);
		run->scene->release();
		wait_for_completion(&run->done);
	}
	return err;
}

static int play(struct run *run, unsigned int rounds, unsigned int hold_us)
{
	int err = 0;

	locks_waiter_cpu = cpumask_any_but(cpu_online_mask, raw_smp_processor_id());
	if (locks_waiter_cpu >= nr_cpu_ids) {
		if (run->scene->queued)
			return -EOPNOTSUPP;
		locks_waiter_cpu = raw_smp_processor_id();
	}

	run->waiter = kthread_create(waiter_thread, run, "locks_waiter");
	if (IS_ERR(run->waiter))
		return PTR_ERR(run->waiter);
	get_task_struct(run->waiter);
	kthread_bind(run->waiter, locks_waiter_cpu);
	wake_up_process(run->waiter);

	while (rounds-- && !err && !signal_pending(current))
		err = play_round(run, hold_us);

	run->over = true;
	complete(&run->go);
	kthread_stop(run->waiter);
	put_task_struct(run->waiter);
	return err;
}

int locks_run(const struct scene *scene, enum context context, unsigned int rounds,
	      unsigned int hold_us)
{
	struct run run = {
		.scene = scene,
		.context = context,
		.takes = scene->gives_up ? rounds : 1,
	};
	int err;

	if (!((scene->contexts | BIT(IN_TASK) | BIT(IN_DEEP_TASK)) & BIT(context)) ||
	    !locks_context_exists(context))
		return -EOPNOTSUPP;

	init_completion(&run.go);
	init_completion(&run.done);

	migrate_disable();
	err = play(&run, scene->gives_up ? 1 : rounds, hold_us);
	migrate_enable();
	return err;
}
