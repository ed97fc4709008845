// SPDX-License-Identifier: GPL-2.0
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "cmd/live_session.h"
#include "input/input.h"
#include "record/host/check.h"

/* An event is time-stamped before it is committed, so the newest ones wait for late arrivals. */
#define DELIVERY_DELAY_NS	(20 * NSEC_PER_MSEC)

/* Pruned tasks must be looked up again, which is not worth it for fewer than this. */
#define FEW_TASKS	4096

/* The watch's model gets a third of the spare memory. Spare capacity and analysis need the rest. */
#define WATCH_SHARE	3
/* This bounds the time that one look takes. */
#define WATCH_MAX_SIZE	(UINT64_C(32) << 20)

static int take_raw_page(void *context, const struct raw_page *raw)
{
	struct live_session *session = context;
	int buffer = session->buffers[raw->buffer];

	if (buffer < 0)
		return 0;
	return live_add_pages(session->live, buffer, raw->cpu, raw->data, raw->len);
}

static void take_event(void *context, const struct event *event)
{
	struct live_session *session = context;

	session->delivered = event->time;
	if (BIT(event->type) & session->types)
		model_add(session->model, event);
	if (session->watch)
		model_add(session->watch->model, event);
}

/* The recorder knows tasks that are gone before the reader can look them up. */
static void take_task(void *context, const struct meta_task *task)
{
	struct live_session *session = context;
	struct event event = {
		.type = EVENT_TASK,
		.cpu = CPU_UNKNOWN,
		.time = session->delivered,
		.pid = PID_UNKNOWN,
		.task = { task->pid, task->tgid },
	};

	event.task.comm = names_add(session->model->names, task->comm, COMM_SIZE);
	take_event(session, &event);
}

static int describe_recording(struct live_session *session, u32 types)
{
	const struct tracer *tracer = recorder_status(session->recorder)->tracer;
	const struct meta *meta = tracer->meta;

	live_add_event(session->live, "ftrace", "print");
	vec_for_each(event, &tracer->enabled.events) {
		if (event->buffer != BUFFER_EXTRA)
			live_add_event(session->live, event->system, event->name);
		if (event->with_stack)
			live_add_event(session->live, "ftrace", "kernel_stack");
	}
	for (u32 i = 0; i < meta->buffers.len; i++) {
		const char *name = names_get(meta->names, meta->buffers.at[i].name);
		u32 held = recording_types(meta->buffers.at[i].groups & ~RECORD_EXTRA);

		session->buffers[i] = -1;
		if (!(held & types))
			continue;
		session->buffers[i] = live_add_buffer(session->live, name,
						      tracer->layout.page_size, held);
		if (session->buffers[i] < 0)
			return session->buffers[i];
	}
	return 0;
}

static void update_info(struct live_session *session)
{
	struct trace_info *info = live_info(session->live);

	session->info = info;
	info->start = recorder_status(session->recorder)->begin;
	info->end = max(info->end, info->start);
	live_describe(session->live, recorder_status(session->recorder)->meta);
}

int live_session_open(struct live_session *session, struct record_config config,
		      struct trace *trace, u32 types, struct watch *watch)
{
	struct input_config input = { trace->names, &trace->diag, watch ? EVENTS_ALL : types };
	struct record_callbacks callbacks = { take_raw_page, take_task, session, watch };
	int err;

	*session = (struct live_session){
		.model = trace->model, .types = types | EVENTS_JOBS, .watch = watch,
	};
	config.names = trace->names;
	err = recorder_open(&session->recorder, &config, &trace->diag) ?:
	      live_open(&session->live, tracefs_path(), &input,
			&(struct event_sink){ take_event, session }) ?:
	      describe_recording(session, input.types) ?:
	      recorder_start(session->recorder, &callbacks);
	if (err)
		return err;
	update_info(session);
	if (watch)
		watch->budget = min(recorder_status(session->recorder)->spare_memory / WATCH_SHARE,
				    WATCH_MAX_SIZE);
	return 0;
}

int live_session_step(struct live_session *session, int wake_fd)
{
	const struct record_status *status = recorder_status(session->recorder);
	int ret = recorder_step(session->recorder, wake_fd), err;

	if (ret < 0)
		return ret;
	session->ended = !ret;
	/* Decoding would use up the memory that is left for the last snapshot. */
	if (status->out_of_memory)
		return 0;
	live_deliver(session->live,
		     max(status->complete - (ret ? DELIVERY_DELAY_NS : 0), status->begin));
	err = session->ended ? live_finish(session->live) : 0;
	if (err)
		return err;
	update_info(session);
	return ret;
}

static void prune_tasks(struct live_session *session, struct model *model, u32 *kept)
{
	if (model->tasks.len < 2 * *kept + FEW_TASKS)
		return;
	live_forget_tasks(session->live);
	model_prune_tasks(model);
	*kept = model->tasks.len;
}

void live_session_prune(struct live_session *session, s64 time)
{
	model_prune(session->model, time);
	prune_tasks(session, session->model, &session->tasks_kept);
}

void live_session_prune_watch(struct live_session *session)
{
	watch_prune(session->watch);
	prune_tasks(session, session->watch->model, &session->watch_tasks_kept);
}

int live_session_finish(struct live_session *session, int err)
{
	int late = recorder_finish(session->recorder);

	if (!late && session->ended)
		update_info(session);
	recorder_wait(session->recorder);
	return err < 0 ? err : late;
}

void live_session_close(struct live_session *session)
{
	struct pollfd output = { STDOUT_FILENO };

	/* SIGPIPE is blocked. A reader that has left, as "head" does, must not become an error. */
	fflush(stdout);
	if (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP))
		clearerr(stdout);
	live_close(session->live);
	recorder_close(session->recorder);
}
