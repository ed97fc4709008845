// SPDX-License-Identifier: GPL-2.0
/* The CPU scheduler's events. */
#include "input/decode/decoder.h"
#include "trace/limits.h"

/* These bits of prev_state mean the same on every kernel. A higher bit alone means preempted. */
#define STATE_UNINTERRUPTIBLE	0x002
#define STATE_STOPPED		0x00c
#define STATE_EXITED		0x030
#define STATE_ASLEEP		0x0ff
/* Before Linux 4.14, this bit marks the uninterruptible sleep of an idle kernel thread. */
#define STATE_NO_LOAD		0x400

struct cpu_state {
	bool has_waking;
};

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
	switch (letters.len ? letters.at[0] : '\0') {
	case 'R':
		return TASK_RUNNABLE;
	case 'D':
		return span_find(letters, "N") ? TASK_SLEEPING : TASK_BLOCKED;
	case 'X':
	case 'Z':
		return TASK_DEAD;
	case 'T':
	case 't':
		return TASK_STOPPED;
	case 'I':
	case 'P':
	case 'S':
	case 'W':	/* trace-cmd's letter for I */
	case 'x':
		return TASK_SLEEPING;
	default:
		return TASK_UNKNOWN;
	}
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
	struct event event;

	event_init(&event, EVENT_SWITCH, record);
	event.sched_switch = (struct event_switch){
		.prev_pid = record_pid(record, F_PID),
		.next_pid = record_pid(record, F_OTHER_PID),
		.prev_state = record->is_text ? state_of_letters(record->text) :
						state_of_bits(record->value[F_WORD]),
	};
	note_task(decoder, record, F_PID, F_COMM);
	note_task(decoder, record, F_OTHER_PID, F_OTHER_COMM);
	decoder_send(decoder, &event);
}

static void decode_wake(struct decoder *decoder, const struct record *record)
{
	u64 cpu = record->value[F_CPU];
	struct event event;

	event_init(&event, EVENT_WAKE, record);
	event.wake.pid = record_pid(record, F_PID);
	event.wake.target_cpu = cpu < LIMIT_CPUS ? (s32)cpu : CPU_UNKNOWN;
	note_task(decoder, record, F_PID, F_COMM);
	decoder_send(decoder, &event);
}

static void decode_waking(struct decoder *decoder, const struct record *record)
{
	struct cpu_state *state = decoder_state(decoder, &dialect_cpu);

	state->has_waking = true;
	decode_wake(decoder, record);
}

/* sched_waking is preferred, because sched_wakeup may fire on the target's CPU, not the waker's. */
static void decode_wakeup(struct decoder *decoder, const struct record *record)
{
	const struct cpu_state *state = decoder_state(decoder, &dialect_cpu);

	if (!state->has_waking)
		decode_wake(decoder, record);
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
	{ "sched", "sched_wakeup_new", decode_wake, EVENT_WAKE, ENABLE_NEVER, WAKE_LAYOUT },
	{}
};

const struct dialect dialect_cpu = {
	.key = "sched",
	.title = "CPU scheduling",
	.tracepoints = tracepoints,
	.state_size = sizeof(struct cpu_state),
};
