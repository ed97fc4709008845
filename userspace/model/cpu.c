// SPDX-License-Identifier: GPL-2.0
/* Context switches and wake-ups, turned into each task's states and each CPU's turns. */
#include "model/internal.h"

/*
 * A fence's callbacks run straight after its signal, on the same CPU and in the same context.
 * Nothing marks the end of an interrupt, so a wake-up later than this is taken for another one's.
 */
#define SIGNAL_REACH_NS	NSEC_PER_MSEC

static s16 cpu_number(s32 cpu)
{
	return (s16)(cpu >= 0 && cpu <= INT16_MAX ? cpu : CPU_UNKNOWN);
}

static struct cpu *cpu_find(struct model *model, s32 cpu)
{
	return (u32)cpu < model->cpus.len ? &model->cpus.at[cpu] : NULL;
}

static int cpus_extend(struct model *model, s32 cpu)
{
	while ((s32)model->cpus.len <= cpu_number(cpu))
		if (!vec_add(&model->cpus))
			return -ENOMEM;
	return 0;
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

static int task_enter(struct model *model, u32 task, struct slice slice)
{
	struct slice *added;

	if (task == NONE)
		return 0;
	added = vec_add(&model->tasks.at[task].slices);
	if (!added)
		return -ENOMEM;
	*added = slice;
	return 0;
}

static enum task_state task_state(const struct task *task)
{
	return task->slices.len ? task->slices.at[task->slices.len - 1].state : TASK_UNKNOWN;
}

static int task_leave_cpu(struct model *model, u32 index, struct slice slice)
{
	struct task *task = index == NONE ? NULL : &model->tasks.at[index];

	if (!task)
		return 0;
	/* The waker can fire its event before the sleeper is off the CPU. */
	if (task->early_wake.wake && slice.state != TASK_RUNNABLE && slice.state != TASK_DEAD &&
	    slice.from - task->early_wake.from <= SIGNAL_REACH_NS) {
		if (task_enter(model, index, slice))
			return -ENOMEM;
		task->early_wake.from = slice.from;
		slice = task->early_wake;
		task->woken_early = true;
	}
	task->early_wake.wake = WAKE_NONE;
	return task_enter(model, index, slice);
}

int cpu_switched(struct model *model, const struct event *event)
{
	struct slice slice = { .from = event->time, .by = NONE, .cpu = cpu_number(event->cpu) };
	struct cpu_turn *turn;
	struct cpu *cpu;
	u32 prev, next;

	if (cpus_extend(model, event->cpu) ||
	    task_get(model, event->sched_switch.prev_pid, &prev) ||
	    task_get(model, event->sched_switch.next_pid, &next))
		return -ENOMEM;

	slice.state = event->sched_switch.prev_state;
	if (task_leave_cpu(model, prev, slice))
		return -ENOMEM;
	slice.state = TASK_RUNNING;
	if (task_enter(model, next, slice))
		return -ENOMEM;
	if (next != NONE)
		model->tasks.at[next].woken_early = false;

	cpu = cpu_find(model, event->cpu);
	if (!cpu)
		return 0;
	cpu->signal.cause = WAKE_NONE;
	turn = vec_add(&cpu->turns);
	if (!turn)
		return -ENOMEM;
	*turn = (struct cpu_turn){ event->time, next };
	return 0;
}

static int wake_cause(struct model *model, const struct event *event, struct slice *slice)
{
	const struct cpu *cpu = cpu_find(model, event->cpu);

	if (cpu && cpu->signal.cause && cpu->signal.pid == event->pid &&
	    cpu->signal.in_irq == event->in_irq &&
	    event->time - cpu->signal.time <= SIGNAL_REACH_NS) {
		slice->wake = cpu->signal.cause;
		slice->by = cpu->signal.by;
		return 0;
	}
	if (task_of_event(model, event, &slice->by))
		return -ENOMEM;
	slice->wake = slice->by == NONE ? WAKE_IRQ : WAKE_TASK;
	return 0;
}

int cpu_woke_task(struct model *model, const struct event *event)
{
	struct slice slice = {
		.from = event->time, .cpu = cpu_number(event->wake.target_cpu),
		.state = TASK_RUNNABLE,
	};
	struct task *task;
	u32 index;

	if (cpus_extend(model, event->cpu) || task_get(model, event->wake.pid, &index) ||
	    wake_cause(model, event, &slice))
		return -ENOMEM;
	if (index == NONE)
		return 0;

	task = &model->tasks.at[index];
	if (task->woken_early) {
		/* That one found it still running and was spent; this is the real one. */
		task->woken_early = false;
		task->slices.len--;
	}
	if (task_state(task) == TASK_RUNNING)
		task->early_wake = slice;
	else if (task_state(task) != TASK_RUNNABLE)
		return task_enter(model, index, slice);
	return 0;
}
