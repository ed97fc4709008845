// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/host/check.h"
#include "record/session.h"
#include "util/os.h"
#include "util/units.h"

#define DEFAULT_INTERVAL	NSEC_PER_SEC
#define DEFAULT_MAX_MEMORY	(UINT64_C(256) << 20)
#define LEAST_DEFAULT_MEMORY	(UINT64_C(64) << 20)
#define DEFAULT_SNAPSHOT_SIZE	(UINT64_C(1) << 30)
/* What this process may still need once it is set up: batches, task names, a reader's model. */
#define OWN_GROWTH		(UINT64_C(4) << 20)

static int describe_machine(struct recorder *recorder)
{
	struct meta *meta = &recorder->meta;
	struct utsname system = {};

	uname(&system);
	meta->kernel = meta_name(meta, system.release);
	if (!recorder->config.redact)
		meta->host = meta_name(meta, system.nodename);
	return machine_devices(SYSFS, meta) ?: machine_cpus(SYSFS, meta);
}

static int open_output(struct recorder *recorder)
{
	const struct record_config *config = &recorder->config;
	struct rlimit file_size;
	int err;

	recorder->store = (struct store_setup){
		.path = recorder->path,
		.public = config->redact,
		.max_size = config->max_size ?: config->keep ? DEFAULT_SNAPSHOT_SIZE : 0,
		.head = &recorder->head,
		.meta = &recorder->meta,
		.diag = recorder->diag,
	};
	if (!getrlimit(RLIMIT_FSIZE, &file_size) && file_size.rlim_cur != RLIM_INFINITY)
		recorder->store.max_size = min(recorder->store.max_size ?: UINT64_MAX,
					       max((u64)file_size.rlim_cur, 1U));
	err = outfile_check(config->output, recorder->path, recorder->diag);
	return err || config->keep ? err : disk_open(&recorder->disk, &recorder->store);
}

static int watch_process(struct recorder *recorder)
{
	s32 pid = recorder->config.pid;

	recorder->pidfd = syscall(SYS_pidfd_open, pid, 0);
	if (recorder->pidfd >= 0)
		return 0;
	return diag_error(recorder->diag, -ESRCH,
			  "cannot follow process %d: %s; give -p a number from 'ps'",
			  pid, errno == EINVAL ||
			  errno == ENOENT ? "it is a thread" : strerror(errno));
}

/* Only lock waits and events that the user named have addresses worth the time this takes. */
static int load_symbols(struct recorder *recorder)
{
	const u32 *groups = recorder->tracer.enabled.groups;
	struct ksyms *ksyms = &recorder->ksyms;
	char text[sizeof(struct check)];
	struct check check;
	int err;

	ksyms->kallsyms = "/proc/kallsyms";
	ksyms->modules = "/proc/modules";
	ksyms->redact = recorder->config.redact;
	ksyms->lines = &recorder->head.part[HEAD_SYMBOLS];
	if (groups[BUFFER_EXTRA] && !ksyms->redact)
		os_read(&recorder->head.part[HEAD_PRINTK], recorder->tracer.tracefs,
			"printk_formats");
	if (!groups[BUFFER_LOCKS] && !groups[BUFFER_EXTRA])
		return 0;
	err = ksyms_load(ksyms);
	if (err || ksyms->loaded || check_symbols(&check))
		return err;
	snprintf(text, sizeof(text), "%s; %s", check.found, check.fix);
	return meta_note(&recorder->meta, text);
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
	u64 own = os_memory_used() + OWN_GROWTH, left;
	int err;

	recorder->max_memory = config->max_memory ?: default_max_memory();
	left = recorder->max_memory > own ? recorder->max_memory - own : 0;
	err = tracer_prepare(tracer, config, record_keeps_half(config) ? left / 2 : left, own,
			     recorder->max_memory);
	if (err)
		return err;
	recorder->store.layout = tracer->layout;
	recorder->store.cpus = tracer->cpus.end;
	recorder->poll_set = calloc(POLL_STREAMS + tracer->streams.len, sizeof(struct pollfd));
	if (!recorder->poll_set)
		return -ENOMEM;
	if (!config->keep || !config->output)
		return 0;
	/* The remainder is for the triggers' model, and for gaps in the heap. */
	return history_new(&recorder->history, &recorder->store, (left - tracer->memory) * 2 / 3);
}

static int read_formats(struct recorder *recorder)
{
	struct tracer *tracer = &recorder->tracer;
	int err = inspector_new(&recorder->inspector, tracer->buffers[0].instance.dir,
				&tracer->enabled,
				&tracer->layout, &recorder->head,
				recorder->config.output ? &recorder->ksyms : NULL,
				&recorder->tasks);

	if (err == -EPROTO)
		return diag_error(recorder->diag, err,
				  "cannot redact an event whose format is not understood; leave out -e or --redact");
	if (err && err != -ENOMEM)
		return diag_error(recorder->diag, err,
				  "cannot read the event formats in %s: %s; see 'gpuline doctor'",
				  tracefs_path(), strerror(-err));
	return err;
}

static int set_up(struct recorder *recorder)
{
	const struct record_config *config = &recorder->config;
	int err = signals_catch(&recorder->signals);

	if (err)
		return diag_error(recorder->diag, err,
				  "cannot catch signals: %s; check 'ulimit -n'",
				  strerror(-err));
	/* First of all, so that the child shares none of our locks and little of our memory. */
	if (config->command)
		err = child_fork(&recorder->child, config->command, !config->as_root,
				 &recorder->signals.old_mask, recorder->diag);
	else if (config->pid)
		err = watch_process(recorder);
	err = err ?: tracer_open(&recorder->tracer, config, &recorder->meta, recorder->diag);
	if (!err && config->output)
		err = open_output(recorder) ?: load_symbols(recorder);
	return err ?: describe_machine(recorder) ?: make_buffers(recorder) ?:
	       read_formats(recorder);
}

int recorder_open(struct recorder **result, const struct record_config *config, struct diag *diag)
{
	struct recorder *recorder = calloc(1, sizeof(*recorder));
	struct names *names = names_new();

	*result = NULL;
	if (!recorder || !names) {
		free(recorder);
		names_free(names);
		return -ENOMEM;
	}
	*result = recorder;
	recorder->config = *config;
	recorder->config.interval = config->interval ?: DEFAULT_INTERVAL;
	recorder->diag = diag;
	recorder->pidfd = -1;
	recorder->hold = TIME_UNKNOWN;
	meta_init(&recorder->meta, names);
	return set_up(recorder);
}

static int open_counters(struct recorder *recorder)
{
	const struct record_config *config = &recorder->config;
	const char *failure;
	int err;

	err = pmu_counters_open(&recorder->counters, &pmu_this_host,
				config->command ? recorder->child.pid : config->pid,
				config->command);
	failure = err ? NULL : pmu_counters_failure(recorder->counters);
	if (failure)
		diag_warn(recorder->diag, "--counters cannot count: %s", failure);
	return err;
}

static void set_begin(struct recorder *recorder)
{
	s64 now = os_now();

	recorder->status.begin = now;
	recorder->status.complete = now;
	recorder->meta.end = now;
	recorder->next_step = now + recorder->config.interval;
	vec_for_each(buffer, &recorder->meta.buffers)
		buffer->begin = now;
}

/*
 * Tasks are listed once the events that tell of new ones are on, so that none is missed; but
 * before the busy buffers are, which could overflow in the meantime.
 */
int recorder_start(struct recorder *recorder, const struct record_callbacks *callbacks)
{
	const struct record_config *config = &recorder->config;
	int err = config->counters ? open_counters(recorder) : 0;

	if (callbacks)
		recorder->callbacks = *callbacks;
	err = err ?: tracer_start_rare(&recorder->tracer);
	if (!err && !task_table_scan(&recorder->tasks))
		err = meta_note(&recorder->meta,
				"recorded in a pid namespace, so tasks that were already running may lack names; record from the host");
	err = err ?: tracer_start_busy(&recorder->tracer);
	if (err)
		return err;
	set_begin(recorder);
	recorder->store.tasks = recorder->tasks.entries.len;
	if (recorder->disk)
		err = disk_begin(recorder->disk);
	session_take_signals(recorder);
	recorder->aborted = recorder->ending;
	if (!err && config->command && !recorder->aborted)
		err = child_release(&recorder->child, config->command[0], recorder->diag);
	recorder->status.exit_status = recorder->child.status;
	recorder->started = !err;
	session_repeat_notes(recorder);
	return err;
}

void session_repeat_notes(struct recorder *recorder)
{
	const struct meta *meta = &recorder->meta;

	for (; recorder->notes_repeated < meta->notes.len; recorder->notes_repeated++)
		diag_warn(recorder->diag, "%s",
			  names_get(meta->names, meta->notes.at[recorder->notes_repeated]));
}

void session_stop(struct recorder *recorder, enum ending ending, enum stop_kind kind,
		  const char *fmt, ...)
{
	va_list args;

	if (recorder->ending != GOING_ON)
		return;
	recorder->ending = ending;
	recorder->stop_kind = kind;
	va_start(args, fmt);
	vsnprintf(recorder->reason, sizeof(recorder->reason), fmt, args);
	va_end(args);
}

void recorder_stop(struct recorder *recorder, const char *reason)
{
	session_stop(recorder, END_ASKED, STOP_ORDINARY, "%s", reason);
}

void session_out_of_room(struct recorder *recorder, const char *fmt, ...)
{
	va_list args;

	recorder->ending = recorder->ending ?: END_FORCED;
	recorder->stop_kind = STOP_NO_ROOM;
	va_start(args, fmt);
	vsnprintf(recorder->reason, sizeof(recorder->reason), fmt, args);
	va_end(args);
}

void session_stop_at_size(struct recorder *recorder)
{
	u64 limit = recorder->store.max_size;
	bool asked = limit == recorder->config.max_size;

	if (asked && !recorder->ending)
		recorder->ending = END_ASKED;
	session_out_of_room(recorder, "the size limit of %s was reached (%s)",
			    units_size(limit).text,
			    asked || limit == DEFAULT_SNAPSHOT_SIZE ? "--max-size" : "ulimit -f");
}

/* Fills in what is looked up only when a file is about to be written. */
static int complete_meta(struct recorder *recorder, const char *reason)
{
	struct bytebuf cmdlines = {};
	int err;

	recorder->meta.stop_reason = meta_name(&recorder->meta, reason);
	os_read(&cmdlines, AT_FDCWD, "%s/saved_cmdlines", tracefs_path());
	err = task_table_export(&recorder->tasks, cmdlines.at, &recorder->meta);
	vec_free(&cmdlines);
	/* The size limit has allowed for this many. */
	recorder->meta.tasks.len = min(recorder->meta.tasks.len, recorder->store.tasks);
	return err;
}

int recorder_snapshot(struct recorder *recorder, const char *reason, bool update)
{
	const struct history_totals *totals = history_totals(recorder->history);
	struct record_status *status = &recorder->status;
	int err = 0;

	status->snapshot_wanted = false;
	if (!recorder->stopped) {
		tracer_flush_locks(&recorder->tracer);
		err = session_read(recorder, os_now());
	}
	if (!err && recorder->counters)
		err = pmu_counters_read(recorder->counters, &recorder->meta);
	recorder->store.tasks = recorder->tasks.entries.len;
	err = err ?: complete_meta(recorder, reason) ?:
	      history_save(recorder->history, update, recorder->hold);
	status->snapshots = totals->snapshots;
	status->writes = totals->writes;
	status->size = totals->size;
	status->saved = totals->last;
	if (err == -EFBIG) {
		session_stop_at_size(recorder);
		return 0;
	}
	if (err)
		session_out_of_room(recorder, "a snapshot could not be written");
	return err;
}

void recorder_hold(struct recorder *recorder, s64 time)
{
	recorder->hold = time;
}

static int write_trace(struct recorder *recorder)
{
	struct record_status *status = &recorder->status;
	int failure = recorder->write_error, err;

	err = complete_meta(recorder, recorder->reason) ?:
	      disk_finish(recorder->disk, failure || recorder->aborted || !recorder->stopped,
			  recorder->saved);
	status->saved = err ? NULL : recorder->saved;
	status->size = disk_size(recorder->disk);
	if (err || !failure)
		return err;
	return diag_error(recorder->diag, failure,
			  "recording stopped early: %s; make room, or choose another place with -o",
			  strerror(-failure));
}

int recorder_finish(struct recorder *recorder)
{
	int err = 0;

	if (!recorder->started) {
		tracer_close(&recorder->tracer);
		return 0;
	}
	recorder->started = false;
	session_stop(recorder, END_FORCED, STOP_NO_ROOM, "the recorder failed");
	recorder->meta.stop_reason = meta_name(&recorder->meta, recorder->reason);
	recorder->meta.stop_kind = recorder->stop_kind;
	tracer_stop(&recorder->tracer);
	if (recorder->counters)
		err = pmu_counters_read(recorder->counters, &recorder->meta);
	session_end_command(recorder);
	tracer_close(&recorder->tracer);
	ksyms_free(&recorder->ksyms);
	if (recorder->disk)
		err = write_trace(recorder) ?: err;
	disk_close(recorder->disk);
	recorder->disk = NULL;
	session_repeat_notes(recorder);
	return err;
}

void recorder_close(struct recorder *recorder)
{
	if (!recorder)
		return;
	tracer_close(&recorder->tracer);
	child_cancel(&recorder->child);
	disk_close(recorder->disk);
	history_free(recorder->history);
	pmu_counters_close(recorder->counters);
	inspector_free(recorder->inspector);
	ksyms_free(&recorder->ksyms);
	task_table_free(&recorder->tasks);
	dat_head_free(&recorder->head);
	meta_free(&recorder->meta);
	names_free(recorder->meta.names);
	os_close(&recorder->pidfd);
	signals_release(&recorder->signals);
	free(recorder->poll_set);
	free(recorder);
}

const struct record_status *recorder_status(const struct recorder *recorder)
{
	return &recorder->status;
}

const struct meta *recorder_meta(const struct recorder *recorder)
{
	return &recorder->meta;
}

const struct event_list *recorder_events(const struct recorder *recorder)
{
	return &recorder->tracer.enabled;
}

u32 recorder_page_size(const struct recorder *recorder)
{
	return recorder->tracer.layout.page_size;
}
