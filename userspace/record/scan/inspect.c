// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sched.h>

#include "record/scan/scan.h"
#include "trace/payload.h"
#include "util/os.h"

enum inspect_role {
	ROLE_OTHER,
	ROLE_MARKER,
	ROLE_NEW_TASK,
	ROLE_RENAME,
};

/* A field that holds kernel addresses or, unless @certain, may hold them. */
struct address_field {
	const struct tep_format_field *format;
	u32 size;		/* of one element */
	bool certain;
};

struct event_kind {
	const struct tep_event *event;
	enum inspect_role role;
	VEC(struct address_field) addresses;
	const struct tep_format_field *pid, *comm, *clone_flags;
};

struct inspector {
	struct tep_handle *tep;
	struct page_layout layout;
	u8 *scratch;		/* a page, if redacting; else NULL */
	struct ksyms *ksyms;
	struct task_table *tasks;
	VEC(struct event_kind) kinds;
	struct map kind_map;		/* by event id */
	bool has_addresses[RECORD_BUFFERS];
};

/* These events can appear in any buffer without being enabled. */
static const char *const ftrace_events[] = {
	"print", "bprint", "bputs", "raw_data", "kernel_stack", "user_stack",
};

static bool is_address(const struct tep_format_field *field)
{
	const char *name = field->name;

	return field->flags & TEP_FIELD_IS_POINTER || !strcmp(name, "lock") ||
	       !strcmp(name, "caller") || !strcmp(name, "stack") || !strcmp(name, "ip");
}

static void find_addresses(const struct inspector *inspector, const struct tep_event *event,
			   struct event_kind *kind)
{
	const struct tep_format_field *field = event->format.fields;
	bool ours = !strcmp(event->system, "gpuline");

	for (; field; field = field->next) {
		bool array = field->flags & TEP_FIELD_IS_ARRAY;
		struct address_field address = {
			.format = field,
			.size = array ? field->elementsize : (u32)field->size,
			.certain = is_address(field),
		};

		if (address.size != inspector->layout.long_size && address.size != sizeof(u64))
			continue;
		if (!address.certain && (ours || field->flags & TEP_FIELD_IS_SIGNED ||
					 (address.size == 4 &&
					  !(field->flags & TEP_FIELD_IS_LONG))))
			continue;
		vec_push(&kind->addresses, address);
	}
}

static void find_role(struct tep_event *event, struct event_kind *kind)
{
	if (!strcmp(event->system, "ftrace") && !strcmp(event->name, "print"))
		kind->role = ROLE_MARKER;
	if (strcmp(event->system, "task") != 0)
		return;
	kind->pid = tep_find_field(event, "pid");
	kind->comm = tep_find_field(event, "comm") ?: tep_find_field(event, "newcomm");
	kind->clone_flags = tep_find_field(event, "clone_flags");
	if (kind->comm && kind->pid && kind->clone_flags && !strcmp(event->name, "task_newtask"))
		kind->role = ROLE_NEW_TASK;
	else if (kind->comm && !strcmp(event->name, "task_rename"))
		kind->role = ROLE_RENAME;
}

static int parse_format(struct inspector *inspector, const struct enabled_event *enabled,
			const struct bytebuf *format)
{
	struct tep_event *event = NULL;
	struct event_kind *kind;

	tep_parse_format(inspector->tep, &event, format->at, format->len, enabled->system);
	/* The library returns no event if it could not parse the fields. */
	if (!event)
		return inspector->scratch ? -EPROTO : 0;
	kind = vec_add(&inspector->kinds);
	kind->event = event;
	find_role(event, kind);
	if (inspector->ksyms)
		find_addresses(inspector, event, kind);
	inspector->has_addresses[enabled->buffer] |= kind->addresses.len > 0;
	map_set(&inspector->kind_map, event->id, 0, inspector->kinds.len - 1);
	return 0;
}

/* Appends the event's format to @out, after its length. */
static int copy_format(struct inspector *inspector, int dir, const struct enabled_event *enabled,
		       struct bytebuf *out)
{
	struct bytebuf format = {};
	int err = os_read(&format, dir, "events/%s/%s/format", enabled->system, enabled->name);

	if (!err) {
		bytebuf_u64(out, format.len);
		bytebuf_add(out, format.at, format.len);
		err = parse_format(inspector, enabled, &format);
	}
	vec_free(&format);
	return err;
}

static void count_one(struct bytebuf *out, u32 offset)
{
	store_word(out->at + offset, sizeof(u32), load_u32(out->at + offset, false) + 1);
}

/* Only the top-level directory is sure to have the formats of the ftrace system. */
static int copy_ftrace_formats(struct inspector *inspector, int dir, struct bytebuf *out)
{
	int top = os_open(dir, O_PATH, "../.."), err = 0;

	bytebuf_u32(out, 0);
	for (u32 i = 0; !err && i < ARRAY_SIZE(ftrace_events); i++) {
		struct enabled_event enabled = { "ftrace", ftrace_events[i], BUFFER_MARKERS };

		err = copy_format(inspector, top, &enabled, out);
		if (!err)
			count_one(out, 0);
		else if (err == -ENOENT)
			err = 0;
	}
	os_close(&top);
	return err;
}

/* trace.dat allows a system to be listed more than once, so the events need not be sorted. */
static int copy_event_formats(struct inspector *inspector, int dir, const struct event_list *list,
			      struct bytebuf *out)
{
	const char *system = "";
	u32 count = 0;
	int err = 0;

	bytebuf_u32(out, 0);
	for (u32 i = 0; !err && i < list->events.len; i++) {
		const struct enabled_event *enabled = &list->events.at[i];

		if (strcmp(enabled->system, system) != 0) {
			system = enabled->system;
			count_one(out, 0);
			bytebuf_string(out, system);
			count = out->len;
			bytebuf_u32(out, 0);
		}
		count_one(out, count);
		err = copy_format(inspector, dir, enabled, out);
	}
	return err;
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

int inspector_new(struct inspector **result, int dir, const struct event_list *enabled,
		  const struct page_layout *layout, struct dat_head *head, struct ksyms *ksyms,
		  struct task_table *tasks)
{
	struct inspector *inspector = xcalloc(1, sizeof(*inspector));
	bool redact = ksyms && ksyms->redact;

	*result = inspector;
	inspector->layout = *layout;
	inspector->ksyms = ksyms;
	inspector->tasks = tasks;
	inspector->tep = must_alloc(tep_alloc());
	inspector->scratch = redact ? xmalloc(layout->page_size) : NULL;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(inspector->tep, layout->long_size);
	return copy_header(dir, "header_page", &head->part[HEAD_LAYOUT]) ?:
	       copy_header(dir, "header_event", &head->part[HEAD_LAYOUT]) ?:
	       copy_ftrace_formats(inspector, dir, &head->part[HEAD_FTRACE]) ?:
	       copy_event_formats(inspector, dir, enabled, &head->part[HEAD_EVENTS]);
}

void inspector_free(struct inspector *inspector)
{
	if (!inspector)
		return;
	vec_for_each(kind, &inspector->kinds)
		vec_free(&kind->addresses);
	vec_free(&inspector->kinds);
	map_free(&inspector->kind_map);
	tep_free(inspector->tep);
	free(inspector->scratch);
	free(inspector);
}

/* The upper bound excludes small negative numbers, which look like kernel addresses. */
static bool may_be_address(const struct address_field *field, u64 value)
{
	u64 all_ones = field->size == sizeof(u32) ? UINT32_MAX : UINT64_MAX;
	u64 lowest = field->size == sizeof(u32) ? 0x80000000 : UINT64_C(0xff) << 56;

	return value >= (field->certain ? 4096 : lowest) && value < all_ones - 0xffff;
}

static void use_addresses(struct ksyms *ksyms, const struct event_kind *kind,
			  struct payload payload)
{
	vec_for_each(field, &kind->addresses) {
		struct payload values = payload_field(payload, field->format);

		for (u32 at = 0; at + field->size <= values.size; at += field->size) {
			u64 value = load_word(values.data + at, field->size);

			if (!may_be_address(field, value))
				continue;
			value = kind->role == ROLE_MARKER ? ksyms_use_marker(ksyms, value) :
							    ksyms_use(ksyms, value);
			store_word(values.data + at, field->size, value);
		}
	}
}

static u64 read_number(struct payload payload, const struct tep_format_field *field)
{
	struct payload value = payload_field(payload, field);

	if (value.size != sizeof(u32) && value.size != sizeof(u64))
		return 0;
	return load_word(value.data, value.size);
}

static void note_change(struct task_table *tasks, const struct event_kind *kind, s32 pid, s64 time,
			struct payload payload)
{
	struct task_change change = { .time = time, .pid = pid, .parent = -1 };
	struct payload comm = payload_field(payload, kind->comm);

	memcpy(change.comm, comm.data, min(comm.size, COMM_SIZE - 1U));
	if (kind->pid)
		change.pid = (s32)read_number(payload, kind->pid);
	if (kind->role == ROLE_NEW_TASK) {
		change.parent = pid;
		change.thread = read_number(payload, kind->clone_flags) & CLONE_THREAD;
	}
	vec_push(&tasks->changes, change);
}

static void inspect_event(struct inspector *inspector, bool busy, s64 time, struct payload payload)
{
	s32 pid = (s32)load_word(payload.data + COMMON_PID, sizeof(pid));
	u32 index = map_get(&inspector->kind_map, load_u16(payload.data, false), 0);
	const struct event_kind *kind;

	if (index == NONE) {
		/* Another program enabled it. The trace lacks its format, so nobody can read it. */
		if (inspector->scratch)
			memset(payload.data + COMMON_SIZE, 0, payload.size - COMMON_SIZE);
		return;
	}
	kind = &inspector->kinds.at[index];
	if (inspector->scratch)
		payload_scrub(payload, kind->event, inspector->scratch);
	if (kind->role == ROLE_NEW_TASK || kind->role == ROLE_RENAME)
		note_change(inspector->tasks, kind, pid, time, payload);
	else if (!busy)
		task_table_activate(inspector->tasks, pid);
	use_addresses(inspector->ksyms, kind, payload);
}

void inspect_page(struct inspector *inspector, enum record_buffer buffer, void *page)
{
	bool busy = buffer == BUFFER_SCHED || buffer == BUFFER_EXTRA;
	const struct page_layout *layout = &inspector->layout;
	const char *records = (char *)page + page_header_size(layout);
	struct page_walk walk = {
		records, records + page_length(layout, page), page_stamp(layout, page), UINT64_MAX
	};
	struct page_record record;

	if (inspector->scratch)
		page_scrub_padding(layout, page);
	else if (busy && !inspector->has_addresses[buffer])
		return;
	while (page_next(&walk, false, &record) == PAGE_RECORD) {
		struct payload payload = { (u8 *)record.data, record.size };

		if (payload.size >= COMMON_SIZE)
			inspect_event(inspector, busy, (s64)walk.stamp, payload);
	}
}
