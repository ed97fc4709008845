// SPDX-License-Identifier: GPL-2.0
#include "input/binary/pages.h"
#include "input/input.h"
#include "util/os.h"

/* After this many lookups the set of pids is cleared, and each task is looked up again. */
#define TASKS_MAX	16384
/* Names are never freed, so markers get only this many, of this length. */
#define MARKER_NAMES_MAX	4096
#define MARKER_NAME_SIZE	64

struct live {
	int dir;
	struct event_sink sink;
	struct source source;
	struct decoder decoder;
	struct pages pages;
	bool sees_pids;
	struct map looked_up;	/* the set of pids that have been looked up in /proc */
	struct map marker_names;	/* by a hash of their text */
};

/*
 * Programs put frame numbers and addresses in markers. Each number becomes 0, which keeps a
 * program's frames in one series. Only slices can be frames, so other markers get no name.
 */
static u32 live_marker_name(struct decoder *decoder, enum marker_kind kind, struct span text)
{
	struct live *live = decoder->queue.sink.context;
	char plain[MARKER_NAME_SIZE];
	size_t len;
	u64 hash = 0;
	u32 name;

	if (kind == MARKER_TEXT || kind == MARKER_COUNTER)
		return NAME_UNKNOWN;
	len = span_mask_numbers(text, '0', plain, sizeof(plain));
	for (size_t i = 0; i < len; i++)
		hash = hash_pair(hash, (u8)plain[i]);
	name = map_get(&live->marker_names, hash, len);
	if (name != NONE)
		return name;
	if (live->marker_names.len == MARKER_NAMES_MAX)
		return NAME_UNKNOWN;
	name = source_name(&live->source, (struct span){ plain, len });
	map_set(&live->marker_names, hash, len, name);
	return name;
}

static struct span live_load_symbols(void *context, void **owned)
{
	struct bytebuf text = {};

	os_read(&text, AT_FDCWD, "/proc/kallsyms");
	*owned = text.at;
	return bytebuf_span(&text);
}

void live_forget_tasks(struct live *live)
{
	map_clear(&live->looked_up);
	map_clear(&live->decoder.task_map);
	live->decoder.tasks.len = 0;
	live->decoder.task_indices.len = 0;
}

/* Sends a task's name and process from /proc, once, and then the same for that process. */
static void live_name_task(struct live *live, s32 pid)
{
	struct event event = { .type = EVENT_TASK, .cpu = CPU_UNKNOWN, .pid = PID_UNKNOWN };
	struct bytebuf file = {};
	struct span text;
	u64 tgid;

	if (pid <= 0 || !live->sees_pids || map_get(&live->looked_up, pid, 0) != NONE)
		return;
	if (live->looked_up.len >= TASKS_MAX)
		map_clear(&live->looked_up);
	map_set(&live->looked_up, pid, 0, 0);

	os_read(&file, AT_FDCWD, "/proc/%d/status", pid);
	text = bytebuf_span(&file);
	if (span_eat(&text, "Name:\t") && span_number_after(text, "\nTgid:", &tgid)) {
		event.time = live->decoder.queue.now;
		event.task = (struct event_task){
			pid, tgid, source_name(&live->source, span_split(&text, '\n')),
		};
		live->sink.take(live->sink.context, &event);
	}
	vec_free(&file);
	live_name_task(live, event.task.tgid);
}

static void live_take(void *context, const struct event *event)
{
	const u32 of_tasks = BIT(EVENT_JOB_QUEUE) | BIT(EVENT_FENCE_WAIT) | BIT(EVENT_MARKER) |
			     BIT(EVENT_FLIP_QUEUE);
	struct live *live = context;

	if (event->type == EVENT_TASK && event->task.is_new)
		map_remove(&live->looked_up, event->task.pid, 0);
	if (event->type == EVENT_SWITCH)
		live_name_task(live, event->sched_switch.next_pid);
	if (BIT(event->type) & (of_tasks | EVENTS_LOCKS))
		live_name_task(live, event->pid);
	if (BIT(event->type) & EVENTS_LOCKS)
		live_name_task(live, event->lock.owner_pid);
	live->sink.take(live->sink.context, event);
}

int live_open(struct live **result, const char *tracefs, const struct input_config *config,
	      const struct event_sink *sink)
{
	int dir = os_open(AT_FDCWD, O_PATH | O_DIRECTORY, "%s", tracefs);
	struct bytebuf header = {};
	struct live *live;

	*result = NULL;
	if (dir < 0)
		return diag_error(config->diag, dir,
				  "cannot open %s: %s; 'gpuline doctor' says why", tracefs,
				  strerror(-dir));
	live = xcalloc(1, sizeof(*live));
	live->dir = dir;
	live->sink = *sink;
	live->sees_pids = os_sees_kernel_pids();
	source_init(&live->source, "the live trace", config->names, config->diag);
	live->source.info.format = "live";
	decoder_init(&live->decoder, &live->source, dialects, config->types);
	live->decoder.symbols.load = live_load_symbols;
	live->decoder.marker_name = live_marker_name;
	pages_init(&live->pages, &live->decoder);
	live->pages.live = true;

	os_read(&header, dir, "events/header_page");
	formats_set_header(&live->pages.formats, bytebuf_span(&header));
	vec_free(&header);
	*result = live;
	return 0;
}

void live_close(struct live *live)
{
	if (!live)
		return;
	pages_free(&live->pages);
	decoder_free(&live->decoder);
	source_free(&live->source);
	map_free(&live->looked_up);
	map_free(&live->marker_names);
	os_close(&live->dir);
	free(live);
}

void live_add_event(struct live *live, const char *system, const char *name)
{
	struct tracepoint_state *tp;
	struct bytebuf format = {};

	tp = tracepoints_find(&live->decoder.tracepoints, span_of(system), span_of(name));
	if (!tp)
		return;
	os_read(&format, live->dir, "events/%s/%s/format", system, name);
	formats_add(&live->pages.formats, span_of(system), bytebuf_span(&format));
	vec_free(&format);
	tp->enabled = tp->recorded;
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
	int err;

	if (!size)
		return 0;
	err = pages_cpu_buffer(&live->pages, buffer, cpu, &cb);
	if (!err)
		cpu_buffer_add(cb, (struct span){ memcpy(xmalloc(size), pages, size), size }, 0);
	return err;
}

static void live_merge(struct live *live, s64 until)
{
	struct trace_info *info = &live->source.info;

	if (!live->decoder.queue.sink.take) {
		tracepoints_choose(&live->decoder.tracepoints);
		live->decoder.queue.sink = (struct event_sink){ live_take, live };
	}
	pages_merge(&live->pages, until);
	info->end = max(info->end, live->decoder.queue.now);
	if (until < TIME_MAX) {
		info->end = max(info->end, until);
		if (!time_known(info->start))
			info->start = until;
	}
	pages_describe(&live->pages);
}

void live_deliver(struct live *live, s64 watermark)
{
	live_merge(live, watermark);
	tracepoints_describe(&live->decoder.tracepoints, &live->source);
}

int live_finish(struct live *live)
{
	live_merge(live, TIME_MAX);
	return decoder_finish(&live->decoder);
}

void live_describe(struct live *live, const struct meta *meta)
{
	recording_describe(&live->source, meta);
}

struct trace_info *live_info(struct live *live)
{
	return &live->source.info;
}
