// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "input/decode/decoder.h"
#include "trace/limits.h"

/* How many events may queue behind a reserved place. */
#define HELD_MAX	4096
/* The type of a reserved place. */
#define HELD_RESERVED	EVENT_TYPES

#define LOST_ADVICE	"a larger buffer (trace-cmd record -b, or buffer_size_kb in tracefs)"

static int decoder_add_dialect(struct decoder *decoder, const struct dialect *dialect)
{
	void **state = vec_add(&decoder->states);

	if (!state)
		return -ENOMEM;
	*state = calloc(1, dialect->state_size + 1);
	if (!*state)
		return -ENOMEM;
	for (const struct tracepoint *point = dialect->tracepoints; point->name; point++) {
		struct tracepoint_state *tp = vec_add(&decoder->tracepoints);

		if (!tp)
			return -ENOMEM;
		tp->tracepoint = point;
		tp->dialect = dialect;
	}
	return 0;
}

int decoder_init(struct decoder *decoder, const char *path, const struct input_config *config)
{
	int err = 0;

	*decoder = (struct decoder){
		.path = path,
		.config = *config,
		.info = {
			.start = TIME_UNKNOWN,
			.end = TIME_UNKNOWN,
			.complete_from = TIME_UNKNOWN,
			.complete_until = TIME_UNKNOWN,
		},
		.symbols.names = config->names,
		.maybe_lost_until = TIME_UNKNOWN,
	};
	decoder->config.types |= EVENTS_JOBS;
	for (u32 i = 0; !err && dialects[i]; i++)
		err = decoder_add_dialect(decoder, dialects[i]);
	return err;
}

void decoder_free(struct decoder *decoder)
{
	for (u32 i = 0; i < decoder->states.len; i++) {
		if (decoder->states.at[i] && dialects[i]->release)
			dialects[i]->release(decoder->states.at[i]);
		free(decoder->states.at[i]);
	}
	vec_free(&decoder->states);
	vec_free(&decoder->tracepoints);
	vec_free(&decoder->rings.facts);
	vec_free(&decoder->duplicates.cpus);
	vec_free(&decoder->tasks);
	map_free(&decoder->task_map);
	vec_free(&decoder->held);
	symbols_free(&decoder->symbols);
	vec_free(&decoder->info.sources);
	vec_free(&decoder->info.devices);
	vec_free(&decoder->info.cpus);
	vec_free(&decoder->info.counters);
	vec_free(&decoder->info.losses);
}

void *decoder_state(const struct decoder *decoder, const struct dialect *dialect)
{
	u32 i = 0;

	while (dialects[i] != dialect)
		i++;
	return decoder->states.at[i];
}

u32 decoder_name_slow(struct decoder *decoder, struct span text)
{
	return names_add(decoder->config.names, text.at, text.len);
}

/* What becomes of a place whose event was not confirmed. */
static struct event event_lapsed(s64 time)
{
	return (struct event){
		.type = EVENT_LOST,
		.cpu = CPU_UNKNOWN,
		.time = time,
		.pid = PID_UNKNOWN,
		.lost = { max(time - 1, 0), BIT(EVENT_JOB_DONE) },
	};
}

/* Sends the held events up to the first reserved place; with @all, those places lapse. */
static int decoder_flush(struct decoder *decoder, bool all)
{
	while (decoder->held_first < decoder->held.len) {
		struct event *event = &decoder->held.at[decoder->held_first];
		int err;

		if (event->type == HELD_RESERVED && !all)
			return 0;
		if (event->type == HELD_RESERVED)
			*event = event_lapsed(event->time);
		err = decoder->sink.take(decoder->sink.context, event);
		decoder->held_first++;
		if (err)
			return err;
	}
	decoder->held_base += decoder->held.len;
	decoder->held.len = 0;
	decoder->held_first = 0;
	return 0;
}

static int decoder_hold(struct decoder *decoder, const struct event *event)
{
	struct event *copy = vec_add(&decoder->held);

	if (!copy)
		return -ENOMEM;
	*copy = *event;
	return 0;
}

int decoder_send_held(struct decoder *decoder, const struct event *event)
{
	/* A lock event points to a stack that will not last. */
	if (decoder->held.len < HELD_MAX && !(BIT(event->type) & EVENTS_LOCKS))
		return decoder_hold(decoder, event);
	return decoder_flush(decoder, true) ?: decoder->sink.take(decoder->sink.context, event);
}

int decoder_reserve(struct decoder *decoder, s64 time, u64 *ticket)
{
	int err = decoder->held.len < HELD_MAX ? 0 : decoder_flush(decoder, true);

	decoder->now = max(decoder->now, time);
	*ticket = decoder->held_base + decoder->held.len;
	return err ?: decoder_hold(decoder,
				   &(struct event){ .type = HELD_RESERVED, .time = decoder->now });
}

int decoder_fill_slot(struct decoder *decoder, u64 ticket, const struct event *event)
{
	struct event *place;
	s64 time;

	if (ticket < decoder->held_base + decoder->held_first)
		return 0;
	place = &decoder->held.at[ticket - decoder->held_base];
	time = place->time;
	*place = event ? *event : event_lapsed(time);
	place->time = time;
	return decoder_flush(decoder, false);
}

static int decoder_send_task(struct decoder *decoder, const struct event_task *task)
{
	struct event event = {
		.type = EVENT_TASK,
		.cpu = CPU_UNKNOWN,
		.pid = PID_UNKNOWN,
		.task = *task,
	};

	return decoder_send(decoder, &event);
}

const struct event_task *decoder_find_task(const struct decoder *decoder, s32 pid)
{
	u32 index = map_get(&decoder->task_map, (u32)pid, 0);

	return index == NONE ? NULL : &decoder->tasks.at[index];
}

void decoder_forget_tasks(struct decoder *decoder)
{
	decoder->tasks.len = 0;
	map_clear(&decoder->task_map);
}

int decoder_task(struct decoder *decoder, s32 pid, s32 tgid, u32 comm)
{
	struct event_task *task;
	u32 index;

	if (pid <= 0 || (tgid <= 0 && comm == NAME_UNKNOWN))
		return 0;
	index = map_get(&decoder->task_map, pid, 0);
	if (index == NONE) {
		index = decoder->tasks.len;
		if (!vec_add(&decoder->tasks) || map_set(&decoder->task_map, pid, 0, index))
			return -ENOMEM;
		decoder->tasks.at[index] = (struct event_task){ pid, PID_UNKNOWN, NAME_UNKNOWN };
	}

	task = &decoder->tasks.at[index];
	tgid = tgid > 0 ? tgid : task->tgid;
	comm = comm != NAME_UNKNOWN ? comm : task->comm;
	if (task->tgid == tgid && task->comm == comm)
		return 0;
	task->tgid = tgid;
	task->comm = comm;
	return decoder->started ? decoder_send_task(decoder, task) : 0;
}

int decoder_start(struct decoder *decoder, const struct event_sink *sink, s64 time)
{
	int err = 0;

	decoder->sink = *sink;
	decoder->started = true;
	if (!time_known(time))
		return 0;
	decoder->now = time;
	for (u32 i = 0; !err && i < decoder->tasks.len; i++)
		err = decoder_send_task(decoder, &decoder->tasks.at[i]);
	return err;
}

int decoder_take_once(struct decoder *decoder, const struct tracepoint_state *tp,
		      const struct record *record, u32 buffer)
{
	int duplicate = duplicates_check(&decoder->duplicates, tp->tracepoint, record, buffer);

	return duplicate ? min(duplicate, 0) : tp->decode(decoder, record);
}

int decoder_lost(struct decoder *decoder, s32 cpu, s64 since, s64 until, u32 types)
{
	struct event event = {
		.type = EVENT_LOST,
		.cpu = cpu,
		.time = until,
		.pid = PID_UNKNOWN,
		.lost = { min(max(since, 0), until), types },
	};

	for (u32 i = 0; dialects[i]; i++)
		if (dialects[i]->lost && decoder->chosen[dialects[i]->family] == dialects[i] &&
		    types & BIT(dialects[i]->tracepoints->type))
			dialects[i]->lost(decoder);
	return decoder_send(decoder, &event);
}

int decoder_cut(struct decoder *decoder, s32 cpu, s64 since, u32 types)
{
	if (!time_known(decoder->info.end) || !types)
		return 0;
	/* This takes in the last event: if that queued a job, its dependencies may be missing. */
	return decoder_lost(decoder, cpu, since, min(decoder->info.end + 1, TIME_MAX), types);
}

int decoder_note_loss(struct decoder *decoder, u32 buffer, u64 count, u32 advice)
{
	struct trace_info *info = &decoder->info;
	struct trace_loss *loss = NULL;

	if (!count)
		return 0;
	vec_for_each(known, &info->losses)
		if (known->buffer == buffer)
			loss = known;
	loss = loss ?: vec_add(&info->losses);
	if (!loss)
		return -ENOMEM;

	count = max(min(count, LOST_MAX), loss->count);
	info->lost_events += count - loss->count;
	loss->buffer = buffer;
	loss->count = count;
	loss->advice = advice ?: loss->advice ?: decoder_name(decoder, span_of(LOST_ADVICE));
	return 0;
}

static void decoder_warn_losses(struct decoder *decoder)
{
	const struct names *names = decoder->config.names;

	vec_for_each(loss, &decoder->info.losses)
		diag_warn(decoder->config.diag,
			  "%s: at least %" PRIu64 " event%s lost%s%s%s; next time use %s",
			  decoder->path, loss->count, loss->count == 1 ? " was" : "s were",
			  loss->buffer ? " from the '" : "", names_get(names, loss->buffer) ?: "",
			  loss->buffer ? "' buffer" : "",
			  names_get(names, loss->advice) ?: "");
}

static void decoder_warn_symbols(struct decoder *decoder)
{
	enum symbols_state state = SYMBOLS_PRESENT;

	if (decoder->symbols.asked)
		state = symbols_state(&decoder->symbols);
	if (state == SYMBOLS_HIDDEN)
		diag_warn(decoder->config.diag,
			  "%s: functions and locks have no names, because the kernel hid its symbols' addresses; record as root, with kernel.kptr_restrict below 2",
			  decoder->path);
	else if (state == SYMBOLS_MISSING)
		diag_warn(decoder->config.diag,
			  "%s: functions and locks have no names, because it has no kernel symbols; record as root, on a kernel with CONFIG_KALLSYMS",
			  decoder->path);
}

int decoder_finish(struct decoder *decoder)
{
	int err = 0;

	for (u32 i = 0; !err && dialects[i]; i++)
		if (dialects[i]->finish && (dialects[i]->family == FAMILY_NONE ||
					    decoder->chosen[dialects[i]->family] == dialects[i]))
			err = dialects[i]->finish(decoder);
	err = err ?: decoder_flush(decoder, true) ?: decoder_check_fit(decoder) ?:
	      decoder_describe(decoder);
	decoder_warn_losses(decoder);
	decoder_warn_symbols(decoder);
	return names_failed(decoder->config.names) ? -ENOMEM : err;
}

void decoder_set_clock(struct decoder *decoder, struct span clock)
{
	static const char *const counters[] = { "counter", "x86-tsc", "ppc-tb", "uptime" };

	if (span_eat_through(&clock, "["))
		clock = span_split(&clock, ']');
	clock = span_trim(span_split(&clock, '\0'));
	if (decoder->info.clock == NAME_UNKNOWN)
		decoder->info.clock = decoder_name(decoder, clock);
	if (clock.len && decoder->info.clock != decoder_name(decoder, clock))
		diag_warn(decoder->config.diag,
			  "%s: its buffers have different clocks, so their events may be out of order; record all with the mono clock",
			  decoder->path);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (span_is(clock, counters[i]))
			diag_warn(decoder->config.diag,
				  "%s: its clock, %s, does not count nanoseconds, so every time shown is really a number of ticks; record with the mono clock",
				  decoder->path, counters[i]);
}

int decoder_fail_foreign(struct decoder *decoder)
{
	return diag_error(decoder->config.diag, -EINVAL,
			  "%s is not a trace; gpuline reads a trace.dat, or the text of tracefs, 'trace-cmd report' or 'perf script'",
			  decoder->path);
}

void decoder_damage(struct decoder *decoder, const char *fmt, ...)
{
	char text[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	decoder->info.truncated = true;
	diag_warn(decoder->config.diag, "%s: %s", decoder->path, text);
}
