// SPDX-License-Identifier: GPL-2.0
#include <sys/resource.h>

#include "record/capture.h"
#include "record/host/check.h"
#include "util/os.h"
#include "util/units.h"

#define SNAPSHOTS_SIZE	(UINT64_C(1) << 30)

void capture_init(struct capture *capture, const struct record_config *config,
		  struct store_totals *totals, struct diag *diag)
{
	*capture = (struct capture){
		.config = config,
		.ksyms = {
			"/proc/kallsyms", "/proc/modules", config->redact,
			&capture->head.part[HEAD_SYMBOLS]
		},
		.store = {
			.path = capture->path,
			.public = config->redact,
			.max_size = config->max_size ?: config->keep ? SNAPSHOTS_SIZE : UINT64_MAX,
			.head = &capture->head,
			.meta = &capture->meta,
			.totals = totals,
			.diag = diag,
		},
	};
	meta_init(&capture->meta, config->names);
	capture->meta.echo = diag;
}

void capture_free(struct capture *capture)
{
	disk_close(capture->disk);
	history_free(capture->history);
	redactor_free(&capture->inspector.redactor);
	ksyms_free(&capture->ksyms);
	task_table_free(&capture->tasks);
	dat_head_free(&capture->head);
	meta_free(&capture->meta);
}

void capture_stop(struct capture *capture, enum ending ending, enum stop_kind kind,
		  const char *fmt, ...)
{
	char *reason = format_arguments(fmt);

	if (!capture->ending || kind == STOP_NO_ROOM) {
		capture->ending = capture->ending ?: ending;
		capture->meta.stop_kind = kind;
		capture->meta.stop_reason = meta_name(&capture->meta, reason);
	}
	free(reason);
}

static int open_output(struct capture *capture)
{
	struct store_setup *store = &capture->store;
	struct rlimit limit;
	int err;

	if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur != RLIM_INFINITY)
		store->max_size = min(store->max_size, (u64)limit.rlim_cur);
	err = outfile_check(capture->config->output, capture->path, store->diag);
	return err || capture->config->keep ? err : disk_open(&capture->disk, store);
}

/* Reading kallsyms is slow, and only lock waits and the events of -e have addresses to name. */
static void load_symbols(struct capture *capture, const struct tracer *tracer)
{
	const u32 *groups = tracer->enabled.groups;
	struct check check;

	if (groups[BUFFER_EXTRA] && !capture->config->redact)
		os_read(&capture->head.part[HEAD_PRINTK], tracer->tracefs, "printk_formats");
	if (!groups[BUFFER_LOCKS] && !groups[BUFFER_EXTRA])
		return;
	ksyms_load(&capture->ksyms);
	if (!capture->ksyms.loaded && !check_symbols(&check))
		meta_note(&capture->meta, "%s", check.message);
}

int capture_open(struct capture *capture, const struct tracer *tracer)
{
	struct meta *meta = &capture->meta;

	if (capture->config->output) {
		int err = open_output(capture);

		if (err)
			return err;
		load_symbols(capture, tracer);
	}
	uname(&capture->system);
	meta->kernel = meta_name(meta, capture->system.release);
	if (!capture->config->redact)
		meta->host = meta_name(meta, capture->system.nodename);
	machine_devices(SYSFS, meta);
	machine_cpus(SYSFS, meta);
	return 0;
}

int capture_prepare(struct capture *capture, const struct tracer *tracer, u64 memory)
{
	const struct record_config *config = capture->config;
	struct ksyms *ksyms = config->output ? &capture->ksyms : NULL;
	int err;

	capture->store.page = tracer->layout;
	capture->store.cpus = tracer->cpus.end;
	/* The last third is for the trigger's model, and for fragmentation of the heap. */
	if (config->keep && config->output)
		capture->history = history_new(&capture->store, memory * 2 / 3);

	capture->inspector = (struct inspector){
		{ ksyms, tracer->layout.long_size, capture->system.nodename },
		&capture->store.page, &capture->tasks, config->redact,
	};
	err = inspector_read_formats(&capture->inspector, tracer->buffers[0].instance.dir,
				     &tracer->enabled, &capture->head);
	if (err == -EPROTO)
		return diag_error(capture->store.diag, err,
				  "cannot redact an event whose format is not understood; leave out -e or --redact");
	if (err)
		return diag_error(capture->store.diag, err,
				  "cannot read the event formats in %s: %s; see 'gpuline doctor'",
				  tracefs_path(), strerror(-err));
	return 0;
}

int capture_begin(struct capture *capture, s64 now)
{
	capture->meta.end = now;
	vec_for_each(buffer, &capture->meta.buffers)
		buffer->begin = now;
	capture->store.tasks = capture->tasks.entries.len;
	return capture->disk ? disk_begin(capture->disk) : 0;
}

void capture_end_pass(struct capture *capture)
{
	capture->ksyms.modules_checked = false;
	capture->store.tasks = capture->tasks.entries.len;
}

static void stop_at_size_limit(struct capture *capture)
{
	u64 limit = capture->store.max_size;
	bool asked = limit == capture->config->max_size;

	capture_stop(capture, asked ? END_ASKED : END_FORCED, STOP_NO_ROOM,
		     "the size limit of %s was reached (%s)", units_size(limit).text,
		     asked || limit == SNAPSHOTS_SIZE ? "--max-size" : "ulimit -f");
}

static void check_write(struct capture *capture, int err)
{
	if (!err)
		return;
	capture->closed = true;
	capture->write_error = err == -EMSGSIZE ? 0 : err;
	if (err == -EMSGSIZE)
		stop_at_size_limit(capture);
	else if (outfile_is_full(err))
		capture_stop(capture, END_FORCED, STOP_NO_ROOM, "the disk was full");
	else
		capture_stop(capture, END_FORCED, STOP_NO_ROOM, "writing failed: %s",
			     strerror(-err));
}

/* The memory reserve is for writing the last snapshot, so it must not be filled with pages. */
static void keep_in_memory(struct capture *capture, const struct raw_page *raw)
{
	if (!alloc_reserve_is_spent()) {
		if (!history_add(capture->history, raw, os_now()))
			return;
		alloc_failed();
	}
	capture->closed = true;
	capture_stop(capture, END_FORCED, STOP_NO_ROOM, STOP_OUT_OF_MEMORY);
}

void capture_add_page(struct capture *capture, enum record_buffer buffer,
		      const struct raw_page *raw, void *page)
{
	inspect_page(&capture->inspector, buffer, page);
	if (capture->disk)
		check_write(capture, disk_add(capture->disk, raw));
	else if (capture->history)
		keep_in_memory(capture, raw);
}

void capture_checkpoint(struct capture *capture, s64 keep_from)
{
	if (capture->disk && !capture->closed)
		check_write(capture, disk_checkpoint(capture->disk));
	if (capture->history)
		history_forget(capture->history, keep_from);
}

/* Fills in the metadata that is collected only just before a file is written. */
static void complete_meta(struct capture *capture)
{
	struct bytebuf cmdlines = {};

	os_read(&cmdlines, AT_FDCWD, "%s/saved_cmdlines", tracefs_path());
	task_table_export(&capture->tasks, cmdlines.at, &capture->meta);
	vec_free(&cmdlines);
}

int capture_snapshot(struct capture *capture, const char *reason, bool update, s64 hold)
{
	int err;

	complete_meta(capture);
	err = history_save(capture->history, reason, update, hold);
	if (err == -EFBIG) {
		stop_at_size_limit(capture);
		return 0;
	}
	if (err)
		capture_stop(capture, END_FORCED, STOP_NO_ROOM, "a snapshot could not be written");
	return err;
}

int capture_finish(struct capture *capture, bool failed)
{
	int failure = capture->write_error, err;

	ksyms_free(&capture->ksyms);
	complete_meta(capture);
	err = disk_finish(capture->disk, failed || failure);
	disk_close(capture->disk);
	capture->disk = NULL;
	if (err || !failure)
		return err;
	return diag_error(capture->store.diag, failure,
			  "recording stopped early: %s; make room, or choose another path with -o",
			  strerror(-failure));
}
