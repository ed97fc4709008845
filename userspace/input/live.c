// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "input/binary/recording.h"
#include "input/file/bytes.h"
#include "input/live.h"
#include "util/os.h"

/* When this many tasks are known, they are forgotten, and looked up again as they appear. */
#define TASKS_MAX	16384

struct live {
	int dir;
	struct event_sink sink;
	struct decoder decoder;
	struct pages pages;
	bool sees_pids;
	struct map named;	/* the pids that have been looked up */
};

static struct span live_load_symbols(void *context, void **owned)
{
	struct span text;

	*owned = read_file_at(AT_FDCWD, "/proc/kallsyms", &text);
	return text;
}

void live_forget_tasks(struct live *live)
{
	map_clear(&live->named);
	decoder_forget_tasks(&live->decoder);
}

static int live_name_task(struct live *live, s32 pid, bool with_process)
{
	struct event event = { .type = EVENT_TASK, .cpu = CPU_UNKNOWN, .pid = PID_UNKNOWN };
	struct span text;
	char name[32], *file;
	u64 tgid = 0;
	int err;

	if (pid <= 0 || !live->sees_pids || map_get(&live->named, pid, 0) != NONE)
		return 0;
	if (live->named.len >= TASKS_MAX)
		map_clear(&live->named);
	if (map_set(&live->named, pid, 0, 0))
		return -ENOMEM;

	snprintf(name, sizeof(name), "/proc/%d/status", pid);
	file = read_file_at(AT_FDCWD, name, &text);
	if (!span_eat(&text, "Name:\t") || !span_number_after(text, "\nTgid:", &tgid)) {
		free(file);
		return 0;
	}
	event.time = live->decoder.now;
	event.task = (struct event_task){
		pid, tgid, decoder_name(&live->decoder, span_split(&text, '\n')),
	};
	free(file);
	err = live->sink.take(live->sink.context, &event);
	return err ?: with_process ? live_name_task(live, tgid, false) : 0;
}

static int live_take(void *context, const struct event *event)
{
	const u32 of_tasks = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_FENCE_WAIT) | BIT(EVENT_MARKER);
	struct live *live = context;
	int err = 0;

	if (BIT(event->type) & (of_tasks | EVENTS_LOCKS))
		err = live_name_task(live, event->pid, true);
	if (!err && BIT(event->type) & EVENTS_LOCKS)
		err = live_name_task(live, event->lock.owner_pid, true);
	return err ?: live->sink.take(live->sink.context, event);
}

int live_open(struct live **result, const char *tracefs, const struct input_config *config,
	      const struct event_sink *sink)
{
	struct live *live = calloc(1, sizeof(*live));
	struct span text;
	char *file;
	int err;

	*result = NULL;
	if (!live)
		return -ENOMEM;
	live->sink = *sink;
	live->dir = open(tracefs, O_PATH | O_DIRECTORY | O_CLOEXEC);
	err = live->dir < 0 ? -errno : 0;
	if (err)
		diag_error(config->diag, err, "cannot open %s: %s; 'gpuline doctor' says why",
			   tracefs, strerror(-err));
	err = err ?: decoder_init(&live->decoder, "the live trace", config);
	pages_init(&live->pages, &live->decoder);
	if (err) {
		live_close(live);
		return err;
	}

	live->pages.live = true;
	live->sees_pids = os_sees_kernel_pids();
	live->decoder.info.format = "live";
	live->decoder.symbols.load = live_load_symbols;
	file = read_file_at(live->dir, "events/header_page", &text);
	formats_set_header(&live->pages.formats, text);
	free(file);
	*result = live;
	return 0;
}

void live_close(struct live *live)
{
	if (!live)
		return;
	pages_free(&live->pages);
	decoder_free(&live->decoder);
	map_free(&live->named);
	if (live->dir >= 0)
		close(live->dir);
	free(live);
}

int live_add_event(struct live *live, const char *system, const char *name)
{
	vec_for_each(tp, &live->decoder.tracepoints) {
		const struct tracepoint *point = tp->tracepoint;
		struct span text;
		char path[256], *file;
		int err;

		if (strcmp(system, point->system) || (name && strcmp(name, point->name)))
			continue;
		snprintf(path, sizeof(path), "events/%s/%s/format", system, point->name);
		file = read_file_at(live->dir, path, &text);
		err = formats_add(&live->pages.formats, span_of(system), text);
		free(file);
		if (err)
			return err;
		tp->enabled = tp->recorded;
	}
	return 0;
}

int live_add_buffer(struct live *live, const char *name, u32 page_size, u32 types)
{
	int buffer = pages_add_buffer(&live->pages, span_of(name ?: ""), page_size);

	if (buffer >= 0)
		live->pages.buffers.at[buffer].types = types;
	return buffer;
}

int live_add_pages(struct live *live, u32 buffer, u32 cpu, const void *pages, size_t size)
{
	struct cpu_buffer *cb;
	char *copy;
	int err;

	if (!size)
		return 0;
	err = pages_cpu_buffer(&live->pages, buffer, cpu, &cb);
	if (err)
		return err;
	copy = malloc(size);
	if (!copy)
		return -ENOMEM;
	err = cpu_buffer_add(cb, (struct span){ memcpy(copy, pages, size), size }, 0);
	if (err)
		free(copy);
	return err;
}

static int live_merge(struct live *live, s64 until)
{
	struct decoder *decoder = &live->decoder;
	int err = 0;

	if (!decoder->started) {
		decoder_choose(decoder);
		err = decoder_start(decoder, &(struct event_sink){ live_take, live }, TIME_UNKNOWN);
	}
	err = err ?: pages_merge(&live->pages, until);
	decoder->info.end = max(decoder->info.end, decoder->now);
	if (until < TIME_MAX) {
		decoder->info.end = max(decoder->info.end, until);
		if (!time_known(decoder->info.start))
			decoder->info.start = until;
	}
	return err ?: pages_describe(&live->pages);
}

int live_deliver(struct live *live, s64 watermark)
{
	return live_merge(live, watermark) ?: decoder_describe(&live->decoder);
}

int live_finish(struct live *live)
{
	return live_merge(live, TIME_MAX) ?: decoder_finish(&live->decoder);
}

int live_describe(struct live *live, const struct meta *meta)
{
	return recording_describe(&live->decoder, meta);
}

struct trace_info *live_info(struct live *live)
{
	return &live->decoder.info;
}
