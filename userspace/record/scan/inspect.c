// SPDX-License-Identifier: GPL-2.0
#include <sched.h>

#include "record/scan/scan.h"
#include "util/os.h"

/* These events can appear in any buffer without being enabled. */
static const char *const ftrace_events[] = {
	"print", "bprint", "bputs", "raw_data", "kernel_stack", "user_stack",
};

static int copy_format(struct inspector *inspector, int dir, const struct enabled_event *enabled,
		       struct dat_head *head)
{
	/* Only the top-level directory is sure to have the formats of the ftrace system. */
	const char *up = strcmp(enabled->system, "ftrace") ? "" : "../../";
	const struct event_format *format;
	struct bytebuf text = {};
	int err = os_read(&text, dir, "%sevents/%s/%s/format", up, enabled->system, enabled->name);

	if (err)
		return err;
	dat_head_add_format(head, enabled->system, bytebuf_span(&text));
	format = redactor_add(&inspector->redactor, span_of(enabled->system), bytebuf_span(&text));
	if (format && inspector->redactor.ksyms)
		inspector->has_addresses[enabled->buffer] |= format->has_addresses;
	vec_free(&text);
	return !format && inspector->redact ? -EPROTO : 0;
}

static int copy_header(int dir, const char *name, struct bytebuf *out)
{
	struct bytebuf text = {};
	int err = os_read(&text, dir, "events/%s", name);

	bytebuf_string(out, name);
	bytebuf_u64(out, text.len);
	bytebuf_add(out, text.at, text.len);
	vec_free(&text);
	return err;
}

int inspector_read_formats(struct inspector *inspector, int dir, const struct event_list *enabled,
			   struct dat_head *head)
{
	int err = copy_header(dir, "header_page", &head->part[HEAD_LAYOUT]) ?:
		  copy_header(dir, "header_event", &head->part[HEAD_LAYOUT]);

	for (u32 i = 0; !err && i < ARRAY_SIZE(ftrace_events); i++) {
		struct enabled_event event = { "ftrace", ftrace_events[i], BUFFER_MARKERS };

		err = copy_format(inspector, dir, &event, head);
		err = err == -ENOENT ? 0 : err;
	}
	vec_for_each(event, &enabled->events)
		err = err ?: copy_format(inspector, dir, event, head);
	return err;
}

/* Returns nothing if the event has no such field. */
static struct span value_of(const struct event_format *format, struct span event, const char *name)
{
	struct field_line field;

	if (!parse_format_field(bytebuf_span(&format->text), span_of(name), &field))
		return (struct span){};
	return field_value(&field, event);
}

/* Returns false unless the event is a task_newtask or a task_rename. */
static bool note_change(struct task_table *tasks, const struct event_format *format, s32 pid,
			s64 time, struct span event)
{
	struct task_change change = { .time = time, .pid = pid, .parent = -1 };
	bool is_new = !strcmp(format->name, "task_newtask");
	struct span comm, own, flags;

	if (!is_new && strcmp(format->name, "task_rename") != 0)
		return false;
	comm = value_of(format, event, is_new ? "comm" : "newcomm");
	own = value_of(format, event, "pid");
	flags = value_of(format, event, "clone_flags");
	memcpy(change.comm, comm.at ?: "", min(comm.len, (size_t)COMM_SIZE - 1));
	if (own.len == sizeof(pid))
		change.pid = (s32)load_u32(own.at, false);
	if (flags.len == sizeof(u32) || flags.len == sizeof(u64)) {
		change.parent = pid;
		change.thread = load_word(flags.at, flags.len) & CLONE_THREAD;
	}
	vec_push(&tasks->changes, change);
	return true;
}

static void inspect_event(struct inspector *inspector, bool busy, s64 time, char *data, u32 size)
{
	const struct event_format *format = redact_event(&inspector->redactor, data, size);
	s32 pid = (s32)load_u32(data + COMMON_PID, false);

	/* Without a format, it is an event that another program enabled. */
	if (format &&
	    !note_change(inspector->tasks, format, pid, time, (struct span){ data, size }) && !busy)
		task_table_activate(inspector->tasks, pid);
}

void inspect_page(struct inspector *inspector, enum record_buffer buffer, void *page)
{
	bool busy = buffer == BUFFER_SCHED || buffer == BUFFER_EXTRA;
	const struct page_layout *layout = inspector->layout;
	const char *records = (char *)page + page_header_size(layout);
	struct page_walk walk = {
		records, records + page_length(layout, page), page_stamp(layout, page), UINT64_MAX
	};
	struct page_record record;

	if (inspector->redact)
		redact_padding(layout, page);
	else if (busy && !inspector->has_addresses[buffer])
		return;
	while (page_next(&walk, false, &record) == PAGE_RECORD)
		if (record.size >= COMMON_SIZE)
			inspect_event(inspector, busy, (s64)walk.stamp, (char *)record.data,
				      record.size);
}
