// SPDX-License-Identifier: GPL-2.0
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "record/host/machine.h"
#include "record/host/process.h"
#include "record/recorder.h"
#include "util/os.h"
#include "util/units.h"

#define DEFAULT_INTERVAL	NSEC_PER_SEC
#define DEFAULT_MAX_MEMORY	(UINT64_C(256) << 20)
#define LEAST_DEFAULT_MEMORY	(UINT64_C(64) << 20)
/* This process may grow by this much after setup: for write buffers, task names and a model. */
#define OWN_GROWTH		(UINT64_C(4) << 20)
/* Writing a trace that names the most tasks that the task table keeps needs about half of this. */
#define SAVE_RESERVE		(16 << 20)
/* Restoring tracefs lists /proc and reads the top-level buffer, which needs a little memory. */
#define EXIT_RESERVE		(1 << 20)
/* On some kernels, poll() returns for every event. A short sleep bounds the cost of that. */
#define MIN_IDLE_WAIT		NSEC_PER_MSEC
/* With passes this often, a buffer fills only in a flood, or when the recorder gets no CPU. */
#define PASS_INTERVAL		(100 * NSEC_PER_MSEC)

/* Indices in the poll set. The CPU buffers come last. */
enum {
	POLL_SIGNALS,
	POLL_PROCESS,
	POLL_WAKE,
	POLL_GUARD,
	POLL_CPU_BUFFERS
};

struct recorder {
	struct record_config config;
	struct record_callbacks callbacks;
	struct record_status status;
	struct diag *diag;

	struct tracer tracer;
	struct capture capture;
	struct signals signals;
	struct child child;
	int pidfd;
	struct pmu_counters *counters;

	struct pollfd *poll_set;
	s64 next_step;
	s64 hold;
	bool started;
	bool aborted;			/* a signal came before recording began */
	bool stopped;			/* the last page has been read */
};

/* The open recorder, for the exit handler. */
static struct {
	struct recorder *recorder;
	pid_t pid;
	void *reserve;
} cleanup;

/* Runs if an allocation exits. A forked child inherits it, but must not touch tracefs. */
static void clean_up_at_exit(void)
{
	struct recorder *recorder = cleanup.recorder;

	if (!recorder || cleanup.pid != getpid())
		return;
	free(cleanup.reserve);
	pace_stop();
	/* Once recording has begun, the spool is worth keeping. */
	if (!recorder->status.begin)
		disk_close(recorder->capture.disk);
	tracer_close(&recorder->tracer);
}

static int watch_process(struct recorder *recorder)
{
	s32 pid = recorder->config.pid;

	recorder->pidfd = syscall(SYS_pidfd_open, pid, 0);
	if (recorder->pidfd >= 0)
		return 0;
	return diag_error(recorder->diag, -ESRCH,
			  "cannot follow process %d: %s; give -p a number from 'ps'", pid,
			  errno == EINVAL || errno == ENOENT ? "it is a thread" : strerror(errno));
}

static u64 default_max_memory(void)
{
	u64 installed = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);

	return max(min(installed / 8, DEFAULT_MAX_MEMORY), LEAST_DEFAULT_MEMORY);
}

static int make_buffers(struct recorder *recorder)
{
	const struct record_config *config = &recorder->config;
	struct tracer *tracer = &recorder->tracer;
	u64 own = os_memory_used() + OWN_GROWTH;
	u64 left = config->max_memory > own ? config->max_memory - own : 0;
	int err = tracer_prepare(tracer, record_keeps_half(config) ? left / 2 : left, own);

	if (err)
		return err;
	recorder->poll_set = xcalloc(POLL_CPU_BUFFERS + tracer->cpu_buffers.len,
				     sizeof(*recorder->poll_set));
	recorder->status.spare_memory = (left - tracer->memory) / (config->keep ? 3 : 1);
	return capture_prepare(&recorder->capture, tracer, left - tracer->memory);
}

int recorder_open(struct recorder **result, const struct record_config *wanted, struct diag *diag)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	struct record_config *config = &recorder->config;
	int err;

	*result = recorder;
	*recorder = (struct recorder){ *wanted, .diag = diag, .pidfd = -1, .hold = TIME_UNKNOWN };
	config->interval = config->interval ?: DEFAULT_INTERVAL;
	config->max_memory = config->max_memory ?: default_max_memory();
	recorder->status = (struct record_status){
		config, &recorder->capture.meta, &recorder->tracer,
	};
	capture_init(&recorder->capture, config, &recorder->status.files, diag);
	err = signals_catch(&recorder->signals);
	if (err)
		return diag_error(diag, err, "cannot catch signals: %s; check 'ulimit -n'",
				  strerror(-err));
	/* Fork first, so that the child shares none of our file locks and little of our memory. */
	if (config->command)
		err = child_fork(&recorder->child, config->command, !config->as_root,
				 &recorder->signals.old_mask, diag);
	else if (config->pid)
		err = watch_process(recorder);
	if (err)
		return err;
	/* A huge page wastes memory, and takes longer than a slice to clear. */
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (!cleanup.pid)
		atexit(clean_up_at_exit);
	cleanup = (typeof(cleanup)){ recorder, getpid(), xmalloc(EXIT_RESERVE) };
	if (config->output)
		alloc_reserve(SAVE_RESERVE);
	return tracer_open(&recorder->tracer, config, &recorder->capture.meta, diag) ?:
	       capture_open(&recorder->capture, &recorder->tracer) ?: make_buffers(recorder);
}

static void handle_signals(struct recorder *recorder)
{
	struct capture *capture = &recorder->capture;
	bool from_terminal;
	int number;

	while ((number = signals_next(&recorder->signals, &from_terminal))) {
		if (number == SIGCHLD || number == SIGXFSZ)
			continue;
		if (number == SIGUSR1 && recorder->capture.history)
			recorder->status.snapshot_wanted = true;
		else
			capture_stop(capture, from_terminal ? END_TERMINAL : END_SIGNAL,
				     STOP_ORDINARY, "the recorder got SIG%s", signal_name(number));
	}
	if (recorder->config.command && child_has_ended(&recorder->child))
		capture_stop(capture, END_FORCED, STOP_ORDINARY, recorder->child.status ?
			     "the command ended with status %d" : "the command ended",
			     recorder->child.status);
}

/* Returns the size of the poll set. The guard thread reads this part of it too. */
static u32 list_cpu_buffers(struct recorder *recorder)
{
	u32 count = POLL_CPU_BUFFERS;

	vec_for_each(cb, &recorder->tracer.cpu_buffers)
		recorder->poll_set[count++] = (struct pollfd){ cb->absent ? -1 : cb->fd, POLLIN };
	return count;
}

/*
 * /proc is scanned after the task events are on, so that no new task is missed, but before the
 * high-rate buffers are on, because those could overflow during the scan.
 */
int recorder_start(struct recorder *recorder, const struct record_callbacks *callbacks)
{
	const struct record_config *config = &recorder->config;
	struct record_status *status = &recorder->status;
	struct capture *capture = &recorder->capture;
	int err;

	if (config->counters)
		recorder->counters = pmu_counters_open(&pmu_this_host,
						       recorder->child.pid ?: config->pid,
						       config->command);
	if (config->counters && pmu_counters_failure(recorder->counters))
		diag_warn(recorder->diag, "--counters cannot count: %s",
			  pmu_counters_failure(recorder->counters));
	if (callbacks)
		recorder->callbacks = *callbacks;
	err = tracer_start_jobs(&recorder->tracer);
	if (!err && !task_table_scan(&capture->tasks))
		meta_note(&capture->meta,
			  "recorded in a pid namespace, so tasks that were already running may lack names; record from the host");
	err = err ?: tracer_start_rest(&recorder->tracer);
	if (err)
		return err;

	status->begin = os_now();
	status->complete = status->begin;
	recorder->next_step = status->begin + config->interval;
	err = capture_begin(capture, status->begin);
	removals_check(&recorder->tracer);
	handle_signals(recorder);
	recorder->aborted = recorder->capture.ending;
	if (!err && config->command && !recorder->aborted)
		err = child_release(&recorder->child, recorder->diag);
	status->exit_status = recorder->child.status;
	recorder->started = !err;
	if (!err && !pace_start(recorder->poll_set + POLL_GUARD,
				list_cpu_buffers(recorder) - POLL_GUARD))
		diag_warn(recorder->diag,
			  "gpuline could not raise its priority again, so it does not lower it, and may delay frames; run it with sudo");
	return err;
}

/* Returns 1 to end the pass without an error. */
static int take_page(void *context, const struct raw_page *raw, void *page)
{
	struct recorder *recorder = context;
	const struct record_callbacks *callbacks = &recorder->callbacks;

	capture_add_page(&recorder->capture, recorder->tracer.buffers[raw->buffer].kind, raw, page);
	if (recorder->capture.closed)
		return 1;
	return callbacks->raw ? callbacks->raw(callbacks->context, raw) : 0;
}

static void take_task(void *context, const struct task_entry *entry)
{
	struct recorder *recorder = context;

	if (recorder->capture.disk)
		disk_add_task(recorder->capture.disk, &entry->task);
	if ((entry->active || recorder->callbacks.all_tasks) && recorder->callbacks.task)
		recorder->callbacks.task(recorder->callbacks.context, &entry->task);
}

/* Makes one pass over the kernel's buffers, and stores every event from before @until. */
static int read_buffers(struct recorder *recorder, s64 until)
{
	struct capture *capture = &recorder->capture;
	int ret;

	if (capture->closed)
		return 0;
	ret = tracer_read(&recorder->tracer, until, take_page, recorder);
	if (ret < 0)
		return ret;
	if (!ret) {
		recorder->status.complete = until;
		capture->meta.end = until;
	}
	task_table_apply(&capture->tasks, until, take_task, recorder);
	capture_end_pass(capture);
	return 0;
}

/* Returns true if the caller of recorder_step() has something to do. */
static bool wait_for_work(struct recorder *recorder, s64 deadline, int wake_fd)
{
	struct pollfd *set = recorder->poll_set;

	set[POLL_SIGNALS] = (struct pollfd){ recorder->signals.fd, POLLIN };
	set[POLL_PROCESS] = (struct pollfd){ recorder->pidfd, POLLIN };
	set[POLL_WAKE] = (struct pollfd){ wake_fd, POLLIN };
	if (pace_wait(set, list_cpu_buffers(recorder), min(deadline, os_now() + PASS_INTERVAL)) < 0)
		return true;
	if (set[POLL_SIGNALS].revents)
		handle_signals(recorder);
	if (set[POLL_PROCESS].revents)
		capture_stop(&recorder->capture, END_FORCED, STOP_ORDINARY, "process %d ended",
			     recorder->config.pid);
	return set[POLL_WAKE].revents || recorder->status.snapshot_wanted;
}

static int record_until(struct recorder *recorder, s64 deadline, int wake_fd)
{
	while (!recorder->capture.ending && !alloc_reserve_is_spent()) {
		bool woken = wait_for_work(recorder, deadline, wake_fd);
		s64 now = os_now();
		int err;

		if (recorder->capture.ending)
			break;
		err = read_buffers(recorder, now);
		if (err || woken || now >= deadline)
			return err;
		pace_wait(NULL, 0, now + MIN_IDLE_WAIT);
	}
	return 0;
}

static void check_memory(struct recorder *recorder)
{
	u64 limit = recorder->config.max_memory;

	if (alloc_reserve_is_spent()) {
		recorder->status.out_of_memory = true;
		capture_stop(&recorder->capture, END_FORCED, STOP_LIMIT, STOP_OUT_OF_MEMORY);
	} else if (os_memory_used() + recorder->tracer.memory > limit) {
		capture_stop(&recorder->capture, END_FORCED, STOP_LIMIT,
			     "the memory limit of %s was reached (--max-memory)",
			     units_size(limit).text);
	}
}

static void end_step(struct recorder *recorder)
{
	s64 from = recorder->status.complete;

	removals_check(&recorder->tracer);
	if (time_known(recorder->hold))
		from = min(from, recorder->hold);
	capture_checkpoint(&recorder->capture, from - recorder->config.keep);
}

static int last_step(struct recorder *recorder)
{
	struct meta *meta = &recorder->capture.meta;
	struct tracer *tracer = &recorder->tracer;
	s64 end;
	int err;

	tracer_flush_locks(tracer);
	end = os_now();
	tracer_stop(tracer);
	pace_stop();
	err = read_buffers(recorder, os_now());
	/* The flight recorder can run out of memory in this last pass too. */
	recorder->status.out_of_memory |= recorder->capture.history && recorder->capture.closed;
	meta->end = min(meta->end, end);
	recorder->status.complete = meta->end;
	if (err)
		return err;
	end_step(recorder);
	recorder->stopped = true;
	return 0;
}

int recorder_step(struct recorder *recorder, int wake_fd)
{
	const struct record_config *config = &recorder->config;
	s64 end = config->duration ? recorder->status.begin + config->duration : TIME_MAX, now;
	int err;

	err = record_until(recorder, min(recorder->next_step, end), wake_fd);
	if (err)
		return err;
	now = os_now();
	if (now >= recorder->next_step)
		recorder->next_step = now + config->interval;
	if (now >= end)
		capture_stop(&recorder->capture, END_ASKED, STOP_LIMIT,
			     "the time limit of %s was reached (--duration)",
			     units_duration(config->duration).text);
	check_memory(recorder);
	/* Ending the step writes to the disk, which can be a reason to stop too. */
	if (!recorder->capture.ending)
		end_step(recorder);
	return recorder->capture.ending ? last_step(recorder) : 1;
}

void recorder_stop(struct recorder *recorder, const char *reason)
{
	capture_stop(&recorder->capture, END_ASKED, STOP_ORDINARY, "%s", reason);
}

int recorder_snapshot(struct recorder *recorder, const char *reason, bool update)
{
	struct capture *capture = &recorder->capture;
	int err = 0;

	recorder->status.snapshot_wanted = false;
	if (!recorder->stopped) {
		tracer_flush_locks(&recorder->tracer);
		err = read_buffers(recorder, os_now());
		removals_check(&recorder->tracer);
	}
	if (recorder->counters)
		pmu_counters_read(recorder->counters, &capture->meta);
	return err ?: capture_snapshot(capture, reason, update, recorder->hold);
}

void recorder_hold(struct recorder *recorder, s64 time)
{
	recorder->hold = time;
}

static void end_command(struct recorder *recorder)
{
	enum ending ending = recorder->capture.ending;

	if (child_has_ended(&recorder->child))
		return;
	if (ending == END_ASKED || ending == END_SIGNAL)
		child_terminate(&recorder->child);
	recorder->status.command_goes_on = ending == END_FORCED;
}

int recorder_finish(struct recorder *recorder)
{
	struct record_status *status = &recorder->status;
	struct capture *capture = &recorder->capture;
	bool failed = recorder->aborted || !recorder->stopped || status->out_of_memory;
	int err = 0;

	child_cancel(&recorder->child);
	if (!recorder->started) {
		tracer_close(&recorder->tracer);
		return 0;
	}
	recorder->started = false;
	if (!capture->ending)
		capture_stop(capture, END_FORCED, STOP_NO_ROOM, "the recorder failed");
	tracer_stop(&recorder->tracer);
	pace_stop();
	if (recorder->counters)
		pmu_counters_read(recorder->counters, &capture->meta);
	end_command(recorder);
	tracer_close(&recorder->tracer);
	if (capture->disk)
		err = capture_finish(capture, failed);
	return err ?: status->out_of_memory ? -ENOMEM : 0;
}

void recorder_wait(struct recorder *recorder)
{
	enum ending ending = recorder->capture.ending;
	struct child *child = &recorder->child;

	if (!child_wait(child, &recorder->signals, ending == END_FORCED, recorder->diag))
		return;
	/* A command that we terminated at the user's limit has not failed. */
	if (ending != END_ASKED || child->status != 128 + SIGTERM)
		recorder->status.exit_status = child->status;
}

void recorder_close(struct recorder *recorder)
{
	tracer_close(&recorder->tracer);
	child_cancel(&recorder->child);
	if (cleanup.recorder == recorder) {
		cleanup.recorder = NULL;
		free(cleanup.reserve);
	}
	capture_free(&recorder->capture);
	pmu_counters_close(recorder->counters);
	os_close(&recorder->pidfd);
	signals_release(&recorder->signals);
	free(recorder->poll_set);
	free(recorder);
}

const struct record_status *recorder_status(const struct recorder *recorder)
{
	return &recorder->status;
}
