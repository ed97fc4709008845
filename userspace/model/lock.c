// SPDX-License-Identifier: GPL-2.0
#include "model/internal.h"

const char *lock_type_name(u32 flags)
{
	static const char * const names[LOCK_KIND + 1] = {
		[0] = "semaphore",
		[GPULINE_LOCK_SPIN] = "spinlock",
		[GPULINE_LOCK_SPIN | GPULINE_LOCK_READ] = "rwlock:R",
		[GPULINE_LOCK_SPIN | GPULINE_LOCK_WRITE] = "rwlock:W",
		[GPULINE_LOCK_MUTEX] = "mutex",
		[GPULINE_LOCK_READ] = "rwsem:R",
		[GPULINE_LOCK_WRITE] = "rwsem:W",
		[GPULINE_LOCK_PERCPU | GPULINE_LOCK_READ] = "percpu-rwsem:R",
		[GPULINE_LOCK_PERCPU | GPULINE_LOCK_WRITE] = "percpu-rwsem:W",
		[GPULINE_LOCK_RT] = "rtmutex",
		[GPULINE_LOCK_RT | GPULINE_LOCK_READ] = "rt-rwlock:R",
		[GPULINE_LOCK_RT | GPULINE_LOCK_WRITE] = "rt-rwlock:W",
	};

	return names[flags & LOCK_KIND];
}

static bool stack_equal(const struct locks *locks, u32 index, const struct event_lock *event)
{
	const struct lock_stack *stack = &locks->stacks.at[index];

	return stack->depth == event->depth &&
	       !memcmp(&locks->frames.at[stack->first], event->stack,
		       event->depth * sizeof(*event->stack));
}

static u32 stack_get(struct locks *locks, const struct event_lock *event)
{
	u32 rank, index;
	u64 hash = 0;

	if (!event->depth)
		return NONE;
	for (const struct stack_frame *at = event->stack; at < event->stack + event->depth; at++)
		hash = hash_pair(hash, (u64)at->function << 32 | at->offset);
	for (rank = 0; (index = map_get(&locks->stack_map, hash, rank)) != NONE; rank++)
		if (stack_equal(locks, index, event))
			return index;

	map_set(&locks->stack_map, hash, rank, locks->stacks.len);
	vec_push(&locks->stacks, (struct lock_stack){ locks->frames.len, event->depth });
	for (u32 i = 0; i < event->depth; i++)
		vec_push(&locks->frames, event->stack[i]);
	return locks->stacks.len - 1;
}

void locks_add(struct model *model, const struct event *event)
{
	const struct event_lock *lock = &event->lock;
	struct lock_wait wait = {
		.from = event->time - min(max(lock->wait_ns, (s64)0), event->time),
		.to = event->time,
		.weight_ns = min(max(lock->weight_ns, (s64)0), TIME_MAX),
		.lock = lock->lock,
		.name = lock->name,
		.flags = lock->flags,
		.ret = lock->ret,
		.cpu = event->cpu,
		.caller = lock->caller,
		.pending = event->type == EVENT_LOCK_PENDING,
	};

	wait.task = task_get(model, event->pid);
	wait.owner = task_get(model, lock->owner_pid);
	wait.stack = stack_get(&model->locks, lock);
	vec_push(&model->locks.waits, wait);
}
