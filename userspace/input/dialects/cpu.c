// SPDX-License-Identifier: GPL-2.0
/* The CPU scheduler's events, and system sleep, which stops every task. */
#include "input/decode/decoder.h"
#include "stack_rule.h"
#include "trace/limits.h"

/* These bits of prev_state mean the same on every kernel. A higher bit alone means preempted. */
#define STATE_UNINTERRUPTIBLE	0x002
#define STATE_STOPPED		0x00c
#define STATE_EXITED		0x030
#define STATE_ASLEEP		0x0ff
/* Before Linux 4.14, this bit marks the uninterruptible sleep of an idle kernel thread. */
#define STATE_NO_LOAD		0x400

static enum task_state state_of_bits(u64 bits)
{
	if (bits & STATE_EXITED)
		return TASK_DEAD;
	if (bits & STATE_UNINTERRUPTIBLE && !(bits & STATE_NO_LOAD))
		return TASK_BLOCKED;
	if (bits & STATE_STOPPED)
		return TASK_STOPPED;
	return bits & STATE_ASLEEP ? TASK_SLEEPING : TASK_RUNNABLE;
}

static enum task_state state_of_letters(struct span letters)
{
	static const enum task_state states[UINT8_MAX + 1] = {
		['R'] = TASK_RUNNABLE, ['D'] = TASK_BLOCKED, ['X'] = TASK_DEAD, ['Z'] = TASK_DEAD,
		['T'] = TASK_STOPPED, ['t'] = TASK_STOPPED, ['S'] = TASK_SLEEPING,
		['I'] = TASK_SLEEPING, ['P'] = TASK_SLEEPING, ['x'] = TASK_SLEEPING,
		['W'] = TASK_SLEEPING,	/* trace-cmd's letter for I */
	};
	enum task_state state = letters.len ? states[(u8)letters.at[0]] : TASK_UNKNOWN;

	return state == TASK_BLOCKED && span_find(letters, "N") ? TASK_SLEEPING : state;
}

static s32 record_pid(const struct record *record, enum role role)
{
	return max((s32)record->value[role], PID_UNKNOWN);
}

static void note_task(struct decoder *decoder, const struct record *record, enum role pid,
		      enum role comm)
{
	decoder_task(decoder, record_pid(record, pid), PID_UNKNOWN, record->value[comm]);
}

static void decode_switch(struct decoder *decoder, const struct record *record)
{
	enum task_state state = record->is_text ? state_of_letters(record->text) :
						  state_of_bits(record->value[F_WORD]);

	note_task(decoder, record, F_PID, F_COMM);
	note_task(decoder, record, F_OTHER_PID, F_OTHER_COMM);
	decoder_emit(decoder, EVENT_SWITCH, record, sched_switch, record_pid(record, F_PID),
		     record_pid(record, F_OTHER_PID), state);
	if (state == TASK_DEAD)
		decoder_task_exit(decoder, record_pid(record, F_PID));
}

static void decode_wake(struct decoder *decoder, const struct record *record)
{
	u64 cpu = record->value[F_CPU];

	note_task(decoder, record, F_PID, F_COMM);
	decoder_emit(decoder, EVENT_WAKE, record, wake, record_pid(record, F_PID),
		     cpu < LIMIT_CPUS ? (s32)cpu : CPU_UNKNOWN);
}

/* The dialect's state says that the trace has sched_waking. */
static void decode_waking(struct decoder *decoder, const struct record *record)
{
	*(bool *)decoder_state(decoder, &dialect_cpu) = true;
	decode_wake(decoder, record);
}

/* sched_waking is preferred, because sched_wakeup may fire on the target's CPU, not the waker's. */
static void decode_wakeup(struct decoder *decoder, const struct record *record)
{
	if (!*(bool *)decoder_state(decoder, &dialect_cpu))
		decode_wake(decoder, record);
}

static void decode_wakeup_new(struct decoder *decoder, const struct record *record)
{
	decoder_task_exit(decoder, record_pid(record, F_PID));
	decode_wake(decoder, record);
}

/*
 * The dialect's map is the set of pids that have queued a job. If no event has named such a task,
 * its name is from the file's table, which describes the last task with that pid.
 */
static void decode_newtask(struct decoder *decoder, const struct record *record)
{
	s32 pid = record_pid(record, F_PID);
	const struct known_task *known = decoder_find_task(decoder, pid);
	struct event_task later = known && !known->seen ? known->task : (struct event_task){};

	if (map_get(decoder_map(decoder, &dialect_cpu), pid, 0) == NONE)
		later.pid = 0;
	decoder_task(decoder, later.pid, PID_UNKNOWN,
		     source_name(decoder->source, span_of("<...>")));
	decoder_task_exit(decoder, pid);
	decoder_task(decoder, later.pid, later.tgid, later.comm);
}

/* An exec renames the task that calls it. Linux 6.14 dropped this event's pid field. */
static void decode_rename(struct decoder *decoder, const struct record *record)
{
	decoder_emit(decoder, EVENT_TASK, record, task, record->pid, PID_UNKNOWN, .began = true);
}

static void decode_blocked_reason(struct decoder *decoder, const struct record *record)
{
	decoder_emit(decoder, EVENT_BLOCKED_IN, record, blocked, record_pid(record, F_PID),
		     record->caller.function);
}

/* Like /proc/PID/wchan, this passes over the functions that only implement a wait. */
static bool only_waits(const char *function)
{
	struct span name = span_of(function + strspn(function, "_"));

	return stack_rule_skips(function) || span_starts(name, "schedule_hrtimeout") ||
	       span_starts(name, "wait_for_comp") || span_starts(name, "wait_for_common") ||
	       span_starts(name, "bit_wait") || span_find(name, "wait_on_bit");
}

/* The stack of a sched_switch is the only one that has __schedule() and belongs to a sleeper. */
static void decode_stack(struct decoder *decoder, const struct record *record)
{
	bool in_scheduler = false;

	for (u32 i = 0; i < record->depth && record->context == CONTEXT_TASK; i++) {
		u32 function = record->stack[i].function;
		const char *name = names_get(decoder->source->names, function) ?: "";

		if (in_scheduler && !only_waits(name)) {
			decoder_emit(decoder, EVENT_BLOCKED_IN, record, blocked, record->pid,
				     function);
			return;
		}
		in_scheduler |= !strcmp(name, "__schedule") || !strcmp(name, "schedule");
	}
}

/* power:suspend_resume would do, but in a binary trace its steps are only addresses of strings. */
static void decode_log(struct decoder *decoder, const struct record *record)
{
	struct span text = record->text;
	struct event event;

	if (!span_eat(&text, LOG_SUSPEND) && !span_eat(&text, LOG_HIBERNATE))
		return;
	event_init(&event, EVENT_SUSPEND, record);
	event.suspended = span_starts(text, "entry");
	if (event.suspended || span_starts(text, "exit"))
		decoder_send(decoder, &event);
}

/* The second pattern of each event is for libtraceevent's plugin, which trace-cmd and perf load. */
#define WAKE_LAYOUT									\
	.fields = { [F_COMM] = "comm", [F_PID] = "pid", [F_CPU] = "target_cpu" },	\
	.patterns = {									\
		"comm={comm} pid={pid} prio={}target_cpu={target_cpu}",			\
		"{comm}:{pid} [{}CPU:{target_cpu}",					\
	}

static const struct tracepoint tracepoints[] = {
	{
		"sched", "sched_switch", decode_switch, EVENT_SWITCH,
		.fields = {
			[F_COMM] = "prev_comm", [F_PID] = "prev_pid", [F_WORD] = "prev_state",
			[F_OTHER_COMM] = "next_comm", [F_OTHER_PID] = "next_pid",
		},
		.patterns = {
			"prev_comm={prev_comm} prev_pid={prev_pid} prev_prio={} prev_state={prev_state} ==> next_comm={next_comm} next_pid={next_pid} next_prio=",
			"{prev_comm}:{prev_pid} [{}] {prev_state} ==> {next_comm}:{next_pid} [",
		},
	},
	{ "sched", "sched_waking", decode_waking, EVENT_WAKE, WAKE_LAYOUT },
	{ "sched", "sched_wakeup", decode_wakeup, EVENT_WAKE, ENABLE_NEVER, WAKE_LAYOUT },
	{ "sched", "sched_wakeup_new", decode_wakeup_new, EVENT_WAKE, ENABLE_NEVER, WAKE_LAYOUT },
	{
		/* Only Android's kernels have this. */
		"sched", "sched_blocked_reason", decode_blocked_reason, EVENT_BLOCKED_IN,
		.fields = { [F_PID] = "pid", [F_CALLER] = "caller" },
		.patterns = { "pid={pid} {}caller={caller}" },
	}, {
		"task", "task_newtask", decode_newtask, EVENT_TASK, ENABLE_NEVER,
		.incidental = true,
		.fields = { [F_PID] = "pid" },
		.patterns = { "pid={pid} comm=" },
	}, {
		"task", "task_rename", decode_rename, EVENT_TASK, ENABLE_NEVER,
		.incidental = true, .patterns = { "{}oldcomm=" },
	}, {
		"printk", "console", decode_log, EVENT_SUSPEND, .incidental = true,
		.fields = { [F_TEXT] = "msg" },
		.patterns = { "{msg}" },
	},
	{}
};

const struct dialect dialect_cpu = {
	.key = "sched",
	.title = "CPU scheduling",
	.tracepoints = tracepoints,
	.state_size = sizeof(bool),
	.stack = decode_stack,
};
