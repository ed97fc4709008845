// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/resource.h>

#include "record/host/check.h"
#include "record/tracefs/tracer.h"
#include "trace/parse.h"
#include "util/os.h"
#include "util/units.h"

#define COPY_MARKERS	"options/copy_trace_marker"
#define LOCK_DROPPED	MODULE_SYSFS "/lock_dropped"
/* Below this, a buffer is more likely to lose events than to hold them. */
#define MIN_AUTOMATIC	(UINT64_C(64) << 10)
#define SIZE_STEPS	64

/* The second is for when the recorder decodes or saves between passes, or takes every lock wait. */
static const u64 default_size[RECORD_BUFFERS][2] = {
	[BUFFER_JOBS] = { 384 << 10, 1 << 20 },
	[BUFFER_LOCKS] = { 128 << 10, 512 << 10 },
	[BUFFER_SCHED] = { 768 << 10, 2 << 20 },
	[BUFFER_EXTRA] = { 2 << 20, 2 << 20 },
};

static struct tracer_buffer *find_buffer(struct tracer *tracer, enum record_buffer kind)
{
	for (u32 i = 0; i < tracer->count; i++)
		if (tracer->buffers[i].kind == kind)
			return &tracer->buffers[i];
	return NULL;
}

int tracer_open(struct tracer *tracer, const struct record_config *config, struct meta *meta,
		struct diag *diag)
{
	struct check check;
	u32 swept;

	*tracer = (struct tracer){ config, meta, diag, .tracefs = -1 };
	if (!check_tracefs(&check) || (!check_lockdown(&check) && check.verdict == CHECK_FAILED) ||
	    !check_permissions(&check))
		return diag_error(diag, -EPERM, "%s", check.message);
	tracer->tracefs = os_open(AT_FDCWD, O_RDONLY | O_DIRECTORY, "%s", tracefs_path());
	if (tracer->tracefs < 0)
		return diag_error(diag, tracer->tracefs,
				  "cannot open %s: %s; run gpuline with sudo",
				  tracefs_path(), strerror(-tracer->tracefs));
	swept = instances_sweep(tracer->tracefs, diag);
	if (swept)
		diag_warn(diag, "removed %u trace buffer%s that a killed recorder had left", swept,
			  plural(swept));
	machine_present_cpus(SYSFS, &tracer->cpus);
	return event_list_make(tracer);
}

static void plan_markers(struct tracer *tracer, u64 budget)
{
	u64 size = top_size(tracer->tracefs), page_kib = 0;
	bool shrink = !tracer->config->keep && top_size_is(size, TOP_USUAL_KIB);
	const char *problem;

	if (os_exists(tracer->tracefs, COPY_MARKERS)) {
		tracer->copies_markers = true;
		tracer->enabled.groups[BUFFER_JOBS] |= RECORD_MARKERS;
		return;
	}
	/* Only one tracer can have the top-level buffer. A live view leaves it for a recording. */
	if (!tracer->config->output)
		return;
	size = shrink ? TOP_SMALL_KIB << 10 : size;
	if (size * tracer->cpus.count > budget - budget / 4)
		problem = "the top-level buffer is too large; raise --max-memory";
	else if (!os_number(&page_kib, tracer->tracefs, "buffer_subbuf_size_kb") &&
		 page_kib << 10 != (u64)sysconf(_SC_PAGESIZE))
		problem = "the top-level buffer has large pages; reset its buffer_subbuf_size_kb";
	else
		problem = top_claim(tracer->tracefs, shrink, tracer->buffers[0].instance.undo);
	if (problem) {
		meta_note(tracer->meta, "markers were not recorded: %s, or pass --no-markers",
			  problem);
		return;
	}
	tracer->enabled.groups[BUFFER_MARKERS] = RECORD_MARKERS;
	tracer->buffers[tracer->count++] =
		(struct tracer_buffer){ BUFFER_MARKERS, { .dir = tracer->tracefs }, size };
}

/* Sizes that the user chose are kept, and the others shrink in steps until all fit. */
static int plan_sizes(struct tracer *tracer, u64 budget)
{
	const u64 *chosen = tracer->config->buffer_size;
	bool live = record_keeps_half(tracer->config), any_chosen = false;
	bool large = live || tracer->config->exact_locks;

	for (int share = SIZE_STEPS; share >= 0; share--) {
		tracer->memory = 0;
		for (u32 i = 0; i < tracer->count; i++) {
			struct tracer_buffer *buffer = &tracer->buffers[i];
			u64 automatic = default_size[buffer->kind][large] * share / SIZE_STEPS;

			automatic = max(automatic, MIN_AUTOMATIC);
			if (buffer->kind != BUFFER_MARKERS)
				buffer->size = chosen[buffer->kind] ?: automatic;
			any_chosen |= chosen[buffer->kind];
			tracer->memory += buffer->size * tracer->cpus.count;
		}
		if (tracer->memory <= budget)
			return 0;
	}
	return diag_error(tracer->diag, -ENOBUFS,
			  "the buffers of %u CPUs do not fit in the memory limit of %s; pass --max-memory %uM%s",
			  tracer->cpus.count, units_size(tracer->config->max_memory).text,
			  (u32)((tracer->memory * (1 + live) + tracer->own_memory) >> 20) + 2,
			  any_chosen ? ", or a smaller --buffer-size" : "");
}

static int plan_buffers(struct tracer *tracer, u64 budget)
{
	struct meta *meta = tracer->meta;

	tracer->buffers[tracer->count++].kind = BUFFER_JOBS;
	if (tracer->config->groups & RECORD_MARKERS)
		plan_markers(tracer, budget);
	for (enum record_buffer kind = 0; kind < RECORD_BUFFERS; kind++)
		if (tracer->enabled.groups[kind] && !find_buffer(tracer, kind))
			tracer->buffers[tracer->count++].kind = kind;
	if (tracer->config->exact_locks && tracer->enabled.module_locks)
		find_buffer(tracer, BUFFER_LOCKS)->instance.exact_locks = true;

	for (u32 i = 0; i < tracer->count; i++) {
		struct meta_buffer *buffer = vec_add(&meta->buffers);

		buffer->name = meta_name(meta, record_buffer_name(tracer->buffers[i].kind));
		buffer->groups = tracer->enabled.groups[tracer->buffers[i].kind];
		buffer->begin = TIME_UNKNOWN;
	}
	return plan_sizes(tracer, budget);
}

static int setup_error(struct tracer *tracer, const struct tracer_buffer *buffer, int err)
{
	const char *fix = "see 'gpuline doctor'";

	if (err == -ENOMEM)
		fix = "pass a smaller --buffer-size";
	else if (err == -EACCES || err == -EPERM)
		fix = "run gpuline with sudo";
	else if (err == -EMFILE)
		fix = "raise 'ulimit -n'";
	return diag_error(tracer->diag, -EIO, "cannot set up the %s buffer: %s; %s",
			  record_buffer_name(buffer->kind), strerror(-err), fix);
}

static int open_cpus(struct tracer *tracer, u32 index)
{
	int dir = tracer->buffers[index].instance.dir;

	for (u32 cpu = 0; cpu < tracer->cpus.end; cpu++) {
		struct tracer_cpu *cb;

		if (!cpu_list_has(&tracer->cpus, cpu))
			continue;
		cb = vec_add(&tracer->cpu_buffers);
		cb->buffer = index;
		cb->cpu = cpu;
		cb->fd = os_open(dir, O_RDONLY | O_NONBLOCK, "per_cpu/cpu%u/trace_pipe_raw", cpu);
		if (cb->fd < 0)
			return cb->fd;
	}
	return 0;
}

static int create_buffer(struct tracer *tracer, u32 index)
{
	struct tracer_buffer *buffer = &tracer->buffers[index];
	int err = 0;

	if (buffer->kind != BUFFER_MARKERS) {
		buffer->instance.buffer = buffer->kind;
		err = instance_create(&buffer->instance, tracer->tracefs, buffer->size);
		/* Writes to trace_marker fail while a buffer that copies them is off. */
		if (!err && !(buffer->kind == BUFFER_JOBS && tracer->copies_markers))
			os_put("1", buffer->instance.dir, "options/disable_on_free");
	}
	err = err ?: open_cpus(tracer, index);
	return err ? setup_error(tracer, buffer, err) : 0;
}

static int enable_events(struct tracer *tracer)
{
	vec_for_each(event, &tracer->enabled.events) {
		int dir = find_buffer(tracer, event->buffer)->instance.dir;
		int err = 0;

		if (event->filter)
			err = os_put(event->filter, dir, "events/%s/%s/filter", event->system,
				     event->name);
		err = err ?: os_put("1", dir, "events/%s/%s/enable", event->system, event->name);
		if (!err && event->with_stack)
			err = os_put("stacktrace", dir, "events/%s/%s/trigger", event->system,
				     event->name);
		if (err)
			return diag_error(tracer->diag, -EIO,
					  "cannot enable the event %s:%s: %s; see 'sudo dmesg', or leave it out",
					  event->system, event->name, strerror(-err));
		removals_watch_event(tracer, dir, event);
	}
	return 0;
}

/* The kernel's long can differ from this program's. */
static int read_layout(struct tracer *tracer)
{
	struct bytebuf text = {};

	os_read(&text, tracer->buffers[0].instance.dir, "events/header_page");
	tracer->layout.long_size = parse_long_size(bytebuf_span(&text));
	tracer->layout.page_size = sysconf(_SC_PAGESIZE);
	vec_free(&text);
	if (!tracer->layout.long_size)
		return diag_error(tracer->diag, -EPROTO,
				  "this kernel's trace pages are of an unknown kind; upgrade gpuline");
	tracer->page = xmalloc(tracer->layout.page_size);
	return 0;
}

int tracer_prepare(struct tracer *tracer, u64 budget, u64 own)
{
	struct rlimit files;
	int err;

	/* There is a file for each CPU of each buffer. */
	if (!getrlimit(RLIMIT_NOFILE, &files)) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
	tracer->own_memory = own;
	err = plan_buffers(tracer, budget);
	for (u32 i = 0; !err && i < tracer->count; i++)
		err = create_buffer(tracer, i);
	return err ?: read_layout(tracer) ?: enable_events(tracer);
}

static u32 advise(const struct tracer *tracer, const struct tracer_buffer *buffer)
{
	u64 kib = (buffer->size * 4) >> 10, needed;
	char text[128];
	int len;

	if (buffer->kind == BUFFER_MARKERS)
		return meta_name(tracer->meta, "a larger buffer_size_kb at the top of tracefs");
	len = snprintf(text, sizeof(text), "--buffer-size %s=%" PRIu64 "%c",
		       record_buffer_name(buffer->kind), kib % 1024 ? kib : kib >> 10,
		       kib % 1024 ? 'K' : 'M');
	needed = 2 * (tracer->memory + 3 * buffer->size * tracer->cpus.count) + tracer->own_memory;
	if (needed > tracer->config->max_memory)
		snprintf(text + len, sizeof(text) - len, " --max-memory %" PRIu64 "M",
			 (needed >> 20) + 2);
	return meta_name(tracer->meta, text);
}

static void count_buffer_losses(struct tracer *tracer, u32 index)
{
	struct tracer_buffer *buffer = &tracer->buffers[index];
	struct meta_buffer *described = &tracer->meta->buffers.at[index];
	u64 lost = 0;

	vec_for_each(cb, &tracer->cpu_buffers) {
		struct bytebuf text = {};
		struct cpu_stats stats;

		if (cb->buffer == index && cb->fd >= 0)
			os_read(&text, buffer->instance.dir, "per_cpu/cpu%u/stats", cb->cpu);
		parse_cpu_stats(bytebuf_span(&text), &stats);
		lost += stats.lost;
		vec_free(&text);
	}
	if (lost <= described->lost)
		return;
	described->lost = lost;
	described->advice = advise(tracer, buffer);
}

int tracer_start_jobs(struct tracer *tracer)
{
	struct tracer_buffer *top = find_buffer(tracer, BUFFER_MARKERS);
	struct tracer_buffer *jobs = &tracer->buffers[0];
	int err = top ? top_take(tracer->tracefs, jobs->instance.undo) : 0;

	if (err)
		return setup_error(tracer, top, err);
	tracer->on = true;
	err = os_put("1", jobs->instance.dir, "tracing_on");
	if (!err && tracer->copies_markers)
		err = os_put("1", jobs->instance.dir, COPY_MARKERS);
	return err ? setup_error(tracer, jobs, err) : 0;
}

int tracer_start_rest(struct tracer *tracer)
{
	os_number(&tracer->lock_drops_before, AT_FDCWD, LOCK_DROPPED);
	for (u32 i = 0; i < tracer->count; i++) {
		struct tracer_buffer *buffer = &tracer->buffers[i];
		int err = 0;

		if (buffer->kind == BUFFER_LOCKS && *buffer->instance.undo)
			err = os_put("0", AT_FDCWD, LOCK_THRESHOLD);
		if (!err && buffer->kind != BUFFER_JOBS && buffer->kind != BUFFER_MARKERS)
			err = os_put("1", buffer->instance.dir, "tracing_on");
		if (err)
			return setup_error(tracer, buffer, err);
	}
	return 0;
}

void tracer_flush_locks(struct tracer *tracer)
{
	if (tracer->on && tracer->enabled.module_locks)
		os_put("1", AT_FDCWD, MODULE_SYSFS "/lock_pending");
}

void tracer_stop(struct tracer *tracer)
{
	if (!tracer->on)
		return;
	tracer->on = false;
	if (tracer->copies_markers)
		os_put("0", tracer->buffers[0].instance.dir, COPY_MARKERS);
	for (u32 i = 0; i < tracer->count; i++)
		if (tracer->buffers[i].kind != BUFFER_MARKERS)
			os_put("0", tracer->buffers[i].instance.dir, "tracing_on");
	for (u32 i = 0; i < tracer->count; i++)
		count_buffer_losses(tracer, i);
}

void tracer_close(struct tracer *tracer)
{
	int lock;

	if (!tracer->meta)
		return;
	tracer_stop(tracer);
	vec_for_each(cb, &tracer->cpu_buffers)
		os_close(&cb->fd);
	vec_for_each(removable, &tracer->removables)
		os_close(&removable->dir);
	lock = instances_lock(tracer->tracefs);
	for (u32 i = 0; i < tracer->count; i++) {
		struct instance *instance = &tracer->buffers[i].instance;
		int err = instance_remove(instance, tracer->tracefs, tracer->diag);

		if (err)
			diag_warn(tracer->diag, "cannot remove %s/%s: %s; the next recording will",
				  tracefs_path(), instance->path, strerror(-err));
	}
	os_close(&lock);
	/* A recorder that was killed meanwhile would otherwise keep the lock threshold at 0. */
	instances_sweep(tracer->tracefs, tracer->diag);
	os_close(&tracer->tracefs);
	vec_free(&tracer->cpu_buffers);
	vec_free(&tracer->removables);
	vec_free(&tracer->enabled.events);
	free(tracer->page);
	*tracer = (struct tracer){};
}

/* Reading the top-level buffer would take the other tracer's events away from it. */
static void give_way(struct tracer *tracer)
{
	struct tracer_buffer *top = find_buffer(tracer, BUFFER_MARKERS);

	if (!top || tracer->gave_way || !top_is_wanted(tracer->tracefs))
		return;
	tracer->gave_way = true;
	top_undo_size(tracer->tracefs, tracer->buffers[0].instance.undo);
	vec_for_each(cb, &tracer->cpu_buffers)
		if (&tracer->buffers[cb->buffer] == top)
			os_close(&cb->fd);
	meta_note(tracer->meta,
		  "markers were not recorded to the end: another tracer took the top-level buffer; do not run both, or pass --no-markers");
}

static int read_cpu(struct tracer *tracer, struct tracer_cpu *cb, s64 until,
		    tracer_take_fn *take, void *context)
{
	const struct page_layout *layout = &tracer->layout;
	struct raw_page raw = { cb->buffer, cb->cpu, .data = tracer->page };
	bool counted = false, caught_up = false;
	int ret = 0;

	while (!ret && !caught_up) {
		ssize_t len = read(cb->fd, tracer->page, layout->page_size);

		cb->absent = len < 0 && errno == ENODEV;
		if (!len || cb->absent || (len < 0 && errno == EAGAIN))
			break;
		raw.len = page_used(layout, tracer->page);
		if (len < (ssize_t)raw.len)
			return diag_error(tracer->diag, -EIO,
					  "cannot read CPU %u's trace buffer: %s; see 'sudo dmesg'",
					  cb->cpu, strerror(len < 0 ? errno : EPROTO));
		if (!counted && page_commit(layout, tracer->page) & PAGE_MISSED_EVENTS) {
			count_buffer_losses(tracer, cb->buffer);
			counted = true;
		}
		/* A busy CPU's buffer is never empty, and must not starve the others. */
		caught_up = page_stamp(layout, tracer->page) > (u64)until;
		ret = take(context, &raw, tracer->page);
	}
	return ret;
}

int tracer_read(struct tracer *tracer, s64 until, tracer_take_fn *take, void *context)
{
	int ret = 0;
	u64 drops;

	give_way(tracer);
	if (tracer->enabled.module_locks && !os_number(&drops, AT_FDCWD, LOCK_DROPPED))
		tracer->meta->lock_drops = drops - tracer->lock_drops_before;
	vec_for_each(cb, &tracer->cpu_buffers)
		if (!ret && cb->fd >= 0)
			ret = read_cpu(tracer, cb, until, take, context);
	return ret;
}
