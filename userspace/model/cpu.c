// SPDX-License-Identifier: GPL-2.0
/* Turns context switches and wake-ups into the states of each task and the tasks of each CPU. */
#include "model/internal.h"

static s16 cpu_number(s32 cpu)
{
	return (s16)(cpu >= 0 && cpu <= INT16_MAX ? cpu : CPU_UNKNOWN);
}

struct cpu *cpu_find(struct model *model, s32 cpu)
{
	return (u32)cpu < model->cpus.len ? &model->cpus.at[cpu] : NULL;
}

static struct cpu *cpu_get(struct model *model, s32 cpu)
{
	while ((s32)model->cpus.len <= cpu_number(cpu))
		vec_add(&model->cpus);
	return cpu_find(model, cpu);
}

void cpu_note_signal(struct model *model, const struct event *event, enum wake_cause cause, u32 by)
{
	struct cpu *cpu = cpu_find(model, event->cpu);

	if (!cpu)
		return;
	cpu->signal.time = event->time;
	cpu->signal.pid = event->pid;
	cpu->signal.by = by;
	cpu->signal.cause = cause;
	cpu->signal.in_irq = event->in_irq;
}

static void task_leave_cpu(struct task *task, struct slice slice)
{
	/* sched_waking can fire on another CPU before the sleeper has switched out. */
	if (task->early_wake.wake && slice.state != TASK_RUNNABLE && slice.state != TASK_DEAD &&
	    slice.from - task->early_wake.from <= SIGNAL_REACH_NS) {
		vec_push(&task->slices, slice);
		task->early_wake.from = slice.from;
		slice = task->early_wake;
		task->woken_early = true;
	}
	task->early_wake.wake = WAKE_NONE;
	vec_push(&task->slices, slice);
}

void cpu_switched(struct model *model, const struct event *event)
{
	struct slice slice = { .from = event->time, .by = NONE, .cpu = cpu_number(event->cpu) };
	u32 prev = task_get(model, event->sched_switch.prev_pid);
	u32 next = task_get(model, event->sched_switch.next_pid);
	struct cpu *cpu = cpu_get(model, event->cpu);

	if (prev != NONE) {
		slice.state = event->sched_switch.prev_state;
		task_leave_cpu(&model->tasks.at[prev], slice);
	}
	if (next != NONE) {
		slice.state = TASK_RUNNING;
		vec_push(&model->tasks.at[next].slices, slice);
		model->tasks.at[next].woken_early = false;
	}

	if (!cpu)
		return;
	cpu->signal.cause = WAKE_NONE;
	vec_push(&cpu->switches, (struct cpu_switch){ event->time, next });
}

static void wake_cause(struct model *model, const struct event *event, struct slice *slice)
{
	const struct cpu *cpu = cpu_find(model, event->cpu);
	s64 after = cpu ? event->time - cpu->signal.time : TIME_MAX;
	/* A fence chain passes a thread's signal on from an irq_work, which this trace may lack. */
	bool via_chain = event->in_irq && after <= CALLBACK_NS &&
			 !(model->types & EVENTS_FENCE_SIGNALS);

	if (cpu && cpu->signal.cause && cpu->signal.pid == event->pid && after <= SIGNAL_REACH_NS &&
	    (cpu->signal.in_irq == event->in_irq || via_chain)) {
		slice->wake = cpu->signal.cause;
		slice->by = cpu->signal.by;
	} else {
		slice->by = task_of_event(model, event);
		slice->wake = slice->by == NONE ? WAKE_IRQ : WAKE_TASK;
	}
}

void cpu_woke_task(struct model *model, const struct event *event)
{
	struct slice slice = {
		.from = event->time, .cpu = cpu_number(event->wake.target_cpu),
		.state = TASK_RUNNABLE,
	};
	u32 index = task_get(model, event->wake.pid);
	struct cpu *cpu = cpu_get(model, event->cpu);
	struct task *task;

	wake_cause(model, event, &slice);
	if (index == NONE)
		return;
	if (cpu && slice.wake == WAKE_IRQ)
		cpu->woken[cpu->wakes++ % CPU_WAKES] = event->wake.pid;

	/* Without a flip_queue, this is the only sign of who flipped. The reader is woken last. */
	if (slice.wake == WAKE_FLIP && !time_known(model->flips.at[slice.by].queued))
		model->flips.at[slice.by].task = index;

	task = &model->tasks.at[index];
	if (task->woken_early) {
		/* The earlier wake-up found the task running and had no effect. This one counts. */
		task->woken_early = false;
		task->slices.len--;
	}
	if (task_state(task) == TASK_RUNNING)
		task->early_wake = slice;
	else if (task_state(task) != TASK_RUNNABLE)
		vec_push(&task->slices, slice);
}

/*
 * The DRM core wakes those who wait for a vblank before it traces the vblank. The kernel's own
 * waits are uninterruptible, but they last only from the @previous vblank.
 */
void cpu_note_vblank(struct model *model, const struct event *event, s64 previous)
{
	struct cpu *cpu = cpu_find(model, event->cpu);

	if (!cpu)
		return;
	for (u32 i = 0; i < min(cpu->wakes, (u32)CPU_WAKES); i++) {
		struct task *task = vec_get(&model->tasks, task_find(model, cpu->woken[i]));

		/* It may be running on another CPU by now. */
		for (u32 back = 1; task && back < min(task->slices.len, 3U); back++) {
			struct slice *slice = &task->slices.at[task->slices.len - back];

			if (slice->wake == WAKE_IRQ && event->time - slice->from <= CALLBACK_NS &&
			    (slice[-1].state != TASK_BLOCKED || slice[-1].from >= previous))
				slice->wake = WAKE_VBLANK;
		}
	}
	cpu->wakes = 0;
}

/* A stack trace follows the switch away from the task. Android's event follows its wake-up. */
void task_blocked_in(struct model *model, const struct event *event)
{
	struct task *task = vec_get(&model->tasks, task_find(model, event->blocked.pid));

	for (u32 back = 1; task && back <= min(task->slices.len, 2U); back++)
		if (task->slices.at[task->slices.len - back].state == TASK_BLOCKED)
			task->slices.at[task->slices.len - back].function = event->blocked.function;
}
