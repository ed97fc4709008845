/* SPDX-License-Identifier: GPL-2.0 */
/* A test module that contends locks from known functions. main.c describes its files. */
#ifndef GPULINE_LOCKS_H
#define GPULINE_LOCKS_H

#include <linux/types.h>

/**
 * struct scene - one way to wait for a lock
 * @name: The waiter's function is take_<name>().
 * @hold: Takes the lock, in the task that asked for the run.
 * @release: Undoes @hold.
 * @take: Waits for the lock and releases it.
 * @queued: Whether the kernel has traced the start of the wait. A scene that has
 *	this keeps its holder awake; in the others the waiter is seen to sleep.
 * @gives_up: @take fails at once instead of waiting for @release.
 * @contexts: Where @take is legal besides in a task, as a set of enum context.
 */
struct scene {
	const char *name;
	void (*hold)(void);
	void (*release)(void);
	void (*take)(void);
	bool (*queued)(void);
	bool gives_up;
	unsigned int contexts;
};

#define SCENE(scene, holder, ...) {					\
	.name = #scene, .take = take_##scene,				\
	.hold = hold_##holder, .release = release_##holder, __VA_ARGS__	\
}

enum context {
	IN_TASK,
	IN_DEEP_TASK,		/* a few calls further down */
	IN_SOFTIRQ,
	IN_HARDIRQ,
	IN_NMI,
	CONTEXTS
};

/* Both end with an empty entry. */
extern const struct scene spinning_scenes[];
extern const struct scene sleeping_scenes[];

/* sleeping.c */
extern struct semaphore locks_semaphore, locks_empty_semaphore;
extern struct rt_mutex locks_rtmutex;

/* convoy.c; one run at a time */
#define MAX_CONVOY 256

struct convoy_result {
	u64 run_ns;
	struct convoy_caller {
		u64 waits;
		u64 wait_ns;
	} many, few;
};

extern struct convoy_result locks_convoy;
int locks_convoy_run(unsigned int count, unsigned int passes, bool rtmutex);

/* queue.c; one run at a time */
int locks_queue_init(void);
void locks_queue_exit(void);
int locks_queue_run(const char *name, unsigned int hold_us);

/* context.c */
int locks_context_init(void);
void locks_context_exit(void);
bool locks_context_exists(enum context context);
void locks_context_call(enum context context, void (*function)(void));

/* run.c; one run at a time */
extern u64 locks_run_ns;
extern pid_t locks_blocked_pid;
extern int locks_waiter_cpu;
int locks_run(const struct scene *scene, enum context context, unsigned int rounds,
	      unsigned int hold_us);

/* probe.c */
#define MAX_NESTING 64
extern u64 locks_stretched_ns;
extern unsigned long locks_helper_caller;
int locks_probe_init(void);
int locks_probe_attach(unsigned int stretch_us);
void locks_probe_detach(void);
void locks_fire_nested(unsigned int count);
void locks_fire_irq_tail(void);
void locks_fire_siglock(void);
int locks_mislead(bool on);

#endif /* GPULINE_LOCKS_H */
