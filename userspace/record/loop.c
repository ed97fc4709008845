// SPDX-License-Identifier: GPL-2.0
/* A recording under way: waiting, reading, and the limits. */
#include <errno.h>
#include <time.h>

#include "record/session.h"
#include "util/os.h"
#include "util/units.h"

/* Some kernels' buffers poll as readable at every event; this bounds what that costs. */
#define MIN_IDLE_WAIT		NSEC_PER_MSEC
/* How long a command gets to obey SIGTERM before it is left to itself. */
#define COMMAND_PATIENCE	(10 * NSEC_PER_SEC)

/* Ends the reading without being an error. */
#define STORE_CLOSED		1

static int close_store(struct recorder *recorder, int err)
{
	if (!err || err == -ENOMEM)
		return err;
	recorder->store_closed = true;
	if (err == -EFBIG && !disk_has_failed(recorder->disk)) {
		session_stop_at_size(recorder);
		return STORE_CLOSED;
	}
	recorder->write_error = err;
	if (outfile_is_full(err))
		session_out_of_room(recorder, "the disk was full");
	else
		session_out_of_room(recorder, "writing failed: %s", strerror(-err));
	return STORE_CLOSED;
}

static int take_raw_page(void *context, const struct raw_page *raw, void *page)
{
	struct recorder *recorder = context;
	int ret = 0;

	recorder->bytes_read += raw->len;
	inspect_page(recorder->inspector, recorder->tracer.buffers[raw->buffer].kind, page);
	if (recorder->head.part[HEAD_SYMBOLS].failed)
		return -ENOMEM;
	if (recorder->disk)
		ret = close_store(recorder, disk_add(recorder->disk, raw));
	else if (recorder->history)
		ret = history_add(recorder->history, raw, os_now());
	if (!ret && recorder->callbacks.raw)
		ret = recorder->callbacks.raw(recorder->callbacks.context, raw);
	return ret;
}

static int take_task(void *context, const struct task_entry *entry)
{
	struct recorder *recorder = context;

	if (recorder->disk)
		disk_add_task(recorder->disk, &entry->task);
	if (entry->active && recorder->callbacks.task)
		return recorder->callbacks.task(recorder->callbacks.context, &entry->task);
	return 0;
}

int session_read(struct recorder *recorder, s64 until)
{
	struct record_status *status = &recorder->status;
	int ret;

	ksyms_expire(&recorder->ksyms);
	ret = tracer_read(&recorder->tracer, until, take_raw_page, recorder);
	if (ret < 0)
		return ret;
	if (!ret) {
		status->complete = until;
		recorder->meta.end = until;
	}
	ret = task_table_apply(&recorder->tasks, until, take_task, recorder);
	if (recorder->disk)
		recorder->store.tasks = disk_room_for_tasks(recorder->disk,
							    recorder->tasks.entries.len);
	return ret;
}

void session_take_signals(struct recorder *recorder)
{
	bool from_terminal;
	int number;

	while ((number = signals_next(&recorder->signals, &from_terminal))) {
		const char *name = sigabbrev_np(number);

		if (number == SIGCHLD || number == SIGXFSZ)
			continue;
		if (number == SIGUSR1 && recorder->history)
			recorder->status.snapshot_wanted = true;
		else
			session_stop(recorder, from_terminal ? END_TERMINAL : END_SIGNAL,
				     STOP_ORDINARY,
				     "the recorder got SIG%s", name ?: "RT");
	}
	if (!recorder->config.command || !child_has_ended(&recorder->child))
		return;
	if (recorder->child.status)
		session_stop(recorder, END_FORCED, STOP_ORDINARY,
			     "the command ended with status %d",
			     recorder->child.status);
	session_stop(recorder, END_FORCED, STOP_ORDINARY, "the command ended");
}

static struct timespec timespec_of(s64 ns)
{
	ns = max(ns, 0);
	return (struct timespec){ ns / NSEC_PER_SEC, ns % NSEC_PER_SEC };
}

/* Returns whether the caller of recorder_step() has something to do. */
static bool wait_for_work(struct recorder *recorder, s64 deadline, int wake_fd)
{
	struct timespec timeout = timespec_of(deadline - os_now());
	struct pollfd *set = recorder->poll_set;

	set[POLL_SIGNALS] = (struct pollfd){ recorder->signals.fd, POLLIN };
	set[POLL_PROCESS] = (struct pollfd){ recorder->pidfd, POLLIN };
	set[POLL_WAKE] = (struct pollfd){ wake_fd, POLLIN };
	tracer_poll_set(&recorder->tracer, set + POLL_STREAMS);
	if (ppoll(set, POLL_STREAMS + recorder->tracer.streams.len, &timeout, NULL) < 0)
		return true;
	if (set[POLL_SIGNALS].revents)
		session_take_signals(recorder);
	if (set[POLL_PROCESS].revents)
		session_stop(recorder, END_FORCED, STOP_ORDINARY, "process %d ended",
			     recorder->config.pid);
	return set[POLL_WAKE].revents || recorder->status.snapshot_wanted;
}

static void check_memory(struct recorder *recorder)
{
	if (os_memory_used() + recorder->tracer.memory > recorder->max_memory)
		session_stop(recorder, END_FORCED, STOP_LIMIT,
			     "the memory limit of %s was reached (--max-memory)",
			     units_size(recorder->max_memory).text);
}

static int end_step(struct recorder *recorder)
{
	struct record_status *status = &recorder->status;
	s64 from = status->complete;
	int ret = 0;

	tracer_count_lock_drops(&recorder->tracer);
	status->lost = 0;
	vec_for_each(buffer, &recorder->meta.buffers)
		status->lost += buffer->lost;
	if (recorder->disk) {
		if (!recorder->store_closed)
			ret = close_store(recorder, disk_checkpoint(recorder->disk));
		status->size = disk_size(recorder->disk);
	}
	if (time_known(recorder->hold))
		from = min(from, recorder->hold);
	if (recorder->history)
		history_forget(recorder->history, from - recorder->config.keep);
	session_repeat_notes(recorder);
	return min(ret, 0);
}

static int last_step(struct recorder *recorder)
{
	struct tracer *tracer = &recorder->tracer;
	int err = 0;
	s64 end;

	tracer_flush_locks(tracer);
	end = os_now();
	tracer_stop(tracer);
	tracer_count_losses(tracer);
	if (!recorder->store_closed)
		err = session_read(recorder, os_now());
	recorder->meta.end = min(recorder->meta.end, end);
	recorder->status.complete = recorder->meta.end;
	err = err ?: end_step(recorder);
	recorder->stopped = !err;
	return err;
}

static int record_until(struct recorder *recorder, s64 deadline, int wake_fd)
{
	for (;;) {
		bool woken = wait_for_work(recorder, deadline, wake_fd);
		u64 before = recorder->bytes_read;
		s64 now = os_now();
		int err;

		if (recorder->ending)
			return 0;
		err = session_read(recorder, now);
		if (err || woken || now >= deadline || recorder->ending)
			return err;
		if (recorder->bytes_read - before < recorder->tracer.layout.page_size / 2)
			nanosleep(&(struct timespec){ 0, MIN_IDLE_WAIT }, NULL);
	}
}

int recorder_step(struct recorder *recorder, int wake_fd)
{
	const struct record_config *config = &recorder->config;
	s64 end = config->duration ? recorder->status.begin + config->duration : TIME_MAX, now;
	int err = 0;

	if (recorder->stopped)
		return 0;
	if (!recorder->ending)
		err = record_until(recorder, min(recorder->next_step, end), wake_fd);
	if (err)
		return err;
	now = os_now();
	if (now >= recorder->next_step)
		recorder->next_step = now + config->interval;
	if (now >= end)
		session_stop(recorder, END_ASKED, STOP_LIMIT,
			     "the time limit of %s was reached (--duration)",
			     units_duration(config->duration).text);
	check_memory(recorder);
	if (!recorder->ending)
		err = end_step(recorder);
	return err ?: recorder->ending ? last_step(recorder) : 1;
}

static void terminate_command(struct recorder *recorder)
{
	kill(recorder->child.pid, SIGTERM);
	recorder->terminated_at = os_now();
}

void session_end_command(struct recorder *recorder)
{
	child_cancel(&recorder->child);
	if (child_has_ended(&recorder->child))
		return;
	if (recorder->ending == END_ASKED || recorder->ending == END_SIGNAL)
		terminate_command(recorder);
	recorder->status.command_goes_on = recorder->ending == END_FORCED;
}

/* Returns false when the command has had long enough. */
static bool wait_for_signal(struct recorder *recorder)
{
	struct timespec left = timespec_of(recorder->terminated_at + COMMAND_PATIENCE - os_now());
	struct pollfd signals = { recorder->signals.fd, POLLIN };
	bool from_terminal;
	int number;

	if (!ppoll(&signals, 1, recorder->terminated_at ? &left : NULL, NULL))
		return false;
	while ((number = signals_next(&recorder->signals, &from_terminal))) {
		if (number == SIGCHLD || number == SIGPIPE || number == SIGUSR1)
			continue;
		if (from_terminal && recorder->ending == END_FORCED)
			recorder->ending = END_TERMINAL;
		else if (!recorder->terminated_at)
			terminate_command(recorder);
	}
	return true;
}

void recorder_wait(struct recorder *recorder)
{
	struct child *child = &recorder->child;

	child_cancel(child);
	while (!child_has_ended(child)) {
		if (!wait_for_signal(recorder)) {
			diag_warn(recorder->diag,
				  "%s ignored SIGTERM, and is still running as process %d",
				  recorder->config.command[0], child->pid);
			return;
		}
	}
	/* Being ended at a limit is not the command's failure. */
	if (recorder->ending != END_ASKED || child->status != 128 + SIGTERM)
		recorder->status.exit_status = child->status;
}
