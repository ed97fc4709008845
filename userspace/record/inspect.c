// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <event-parse.h>
#include <kbuffer.h>
#include <sched.h>

#include "record/inspect.h"
#include "record/os.h"

#define COMMON_PID_OFFSET	4
#define COMMON_SIZE		8

enum role {
	ROLE_OTHER,
	ROLE_MARKER,
	ROLE_NEW_TASK,
	ROLE_RENAME,
};

/* A field that holds addresses, or may. */
struct address_field {
	const struct tep_format_field *format;
	u32 size;		/* of one */
	bool certain;
	bool open_ended;	/* a stack, which is as long as the record */
};

struct event_kind {
	enum role role;
	VEC(struct address_field) addresses;
	const struct tep_format_field *pid, *comm, *clone_flags;
};

struct inspector {
	struct tep_handle *tep;
	struct kbuffer *kbuffer;
	u32 long_size;
	struct ksyms *ksyms;
	struct roster *roster;
	VEC(struct event_kind) kinds;
	struct map kind_map;		/* by event id */
	bool has_addresses[RECORD_BUFFERS];
};

/* What any buffer can hold without an event being enabled. */
static const char *const ftrace_events[] = {
	"print", "bprint", "bputs", "raw_data", "kernel_stack", "user_stack",
};

static bool is_address_name(const char *name)
{
	return !strcmp(name, "lock") || !strcmp(name, "caller") || !strcmp(name, "stack") ||
	       !strcmp(name, "ip");
}

static int find_addresses(const struct inspector *inspector, const struct tep_event *event,
			  struct event_kind *kind)
{
	bool ours = !strcmp(event->system, "gpuline");

	for (const struct tep_format_field *field = event->format.fields; field; field = field->next) {
		bool array = field->flags & TEP_FIELD_IS_ARRAY;
		struct address_field address = {
			.format = field,
			.size = array ? field->elementsize : (u32)field->size,
			.certain = field->flags & TEP_FIELD_IS_POINTER || is_address_name(field->name),
			.open_ended = array && !strcmp(event->system, "ftrace"),
		};

		if (address.size != inspector->long_size && address.size != sizeof(u64))
			continue;
		if (!address.certain && (ours || field->flags & TEP_FIELD_IS_SIGNED ||
					 (address.size == 4 &&
					  !(field->flags & TEP_FIELD_IS_LONG))))
			continue;
		if (!vec_reserve(&kind->addresses, kind->addresses.len + 1))
			return -ENOMEM;
		kind->addresses.at[kind->addresses.len++] = address;
	}
	return 0;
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

static int learn(struct inspector *inspector, const struct chosen *chosen,
		 const struct blob *format)
{
	struct tep_event *event = NULL;
	struct event_kind *kind;
	int err;

	tep_parse_format(inspector->tep, &event, format->at, format->len, chosen->system);
	/* The library returns no event if it could not parse the fields. */
	if (!event)
		return inspector->ksyms && inspector->ksyms->redact ? -EPROTO : 0;
	kind = vec_add(&inspector->kinds);
	if (!kind)
		return -ENOMEM;
	find_role(event, kind);
	err = inspector->ksyms ? find_addresses(inspector, event, kind) : 0;
	inspector->has_addresses[chosen->buffer] |= kind->addresses.len > 0;
	return err ?: map_set(&inspector->kind_map, event->id, 0, inspector->kinds.len - 1);
}

/* Appends the event's format to @out, after its length. */
static int take_format(struct inspector *inspector, int dir, const struct chosen *chosen,
		       struct blob *out)
{
	struct blob format = {};
	int err = os_read(&format, dir, "events/%s/%s/format", chosen->system, chosen->name);

	if (!err) {
		blob_u64(out, format.len);
		blob_append(out, &format);
		err = learn(inspector, chosen, &format);
	}
	vec_free(&format);
	return err;
}

static void count_one(struct blob *out, u32 offset)
{
	if (!out->failed)
		store_word(out->at + offset, sizeof(u32),
			   load_word(out->at + offset, sizeof(u32)) + 1);
}

/* Newer kernels show the ftrace system's formats at the top level only. */
static int take_ftrace_formats(struct inspector *inspector, int dir, struct blob *out)
{
	int top = os_open(dir, O_PATH, "../.."), err = 0;

	blob_u32(out, 0);
	for (u32 i = 0; !err && i < ARRAY_SIZE(ftrace_events); i++) {
		struct chosen chosen = { "ftrace", ftrace_events[i], BUFFER_MARKERS };

		err = take_format(inspector, top, &chosen, out);
		if (!err)
			count_one(out, 0);
		else if (err == -ENOENT)
			err = 0;
	}
	os_close(&top);
	return err;
}

/* The file allows a system to be listed more than once. */
static int take_event_formats(struct inspector *inspector, int dir, const struct choice *choice,
			      struct blob *out)
{
	const char *system = "";
	u32 count = 0;
	int err = 0;

	blob_u32(out, 0);
	for (u32 i = 0; !err && i < choice->events.len; i++) {
		const struct chosen *chosen = &choice->events.at[i];

		if (strcmp(chosen->system, system) != 0) {
			system = chosen->system;
			count_one(out, 0);
			blob_string(out, system);
			count = out->len;
			blob_u32(out, 0);
		}
		count_one(out, count);
		err = take_format(inspector, dir, chosen, out);
	}
	return err;
}

static int take_header(int dir, const char *name, struct blob *out)
{
	struct blob text = {};
	int err = os_read(&text, dir, "events/%s", name);

	blob_string(out, name);
	blob_u64(out, text.len);
	blob_append(out, &text);
	vec_free(&text);
	return err;
}

int inspector_new(struct inspector **result, int dir, const struct choice *choice,
		  const struct subbuf_layout *layout, struct dat_head *head, struct ksyms *ksyms,
		  struct roster *roster)
{
	struct inspector *inspector = calloc(1, sizeof(*inspector));

	*result = inspector;
	if (!inspector)
		return -ENOMEM;
	inspector->long_size = layout->long_size;
	inspector->ksyms = ksyms;
	inspector->roster = roster;
	inspector->tep = tep_alloc();
	inspector->kbuffer = kbuffer_alloc(layout->long_size == 8 ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
					   tep_is_bigendian() ? KBUFFER_ENDIAN_BIG :
								KBUFFER_ENDIAN_LITTLE);
	if (!inspector->tep || !inspector->kbuffer)
		return -ENOMEM;
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(inspector->tep, layout->long_size);
	return take_header(dir, "header_page", &head->part[HEAD_LAYOUT]) ?:
	       take_header(dir, "header_event", &head->part[HEAD_LAYOUT]) ?:
	       take_ftrace_formats(inspector, dir, &head->part[HEAD_FTRACE]) ?:
	       take_event_formats(inspector, dir, choice, &head->part[HEAD_EVENTS]);
}

void inspector_free(struct inspector *inspector)
{
	if (!inspector)
		return;
	vec_for_each(kind, &inspector->kinds)
		vec_free(&kind->addresses);
	vec_free(&inspector->kinds);
	map_free(&inspector->kind_map);
	if (inspector->kbuffer)
		kbuffer_free(inspector->kbuffer);
	tep_free(inspector->tep);
	free(inspector);
}

/* Where @field's bytes are in a record of @size. Returns how many there are. */
static u32 locate(const struct tep_format_field *field, const u8 *record, u32 size, u32 *offset)
{
	u32 len = field->size;

	*offset = field->offset;
	if (field->flags & TEP_FIELD_IS_DYNAMIC && *offset + sizeof(u32) <= size) {
		u32 place = load_word(record + *offset, sizeof(u32));

		*offset = (place & 0xffff) + (field->flags & TEP_FIELD_IS_RELATIVE ? *offset + len : 0);
		len = place >> 16;
	}
	return *offset < size ? min(len, size - *offset) : 0;
}

/* Small negative numbers look like addresses too. */
static bool may_be_address(const struct address_field *field, u64 value)
{
	u64 all_ones = field->size == sizeof(u32) ? UINT32_MAX : UINT64_MAX;
	u64 lowest = field->size == sizeof(u32) ? 0x80000000 : UINT64_C(0xff) << 56;

	return value >= (field->certain ? 4096 : lowest) && value < all_ones - 0xffff;
}

static void use_addresses(struct inspector *inspector, const struct event_kind *kind, u8 *record,
			  u32 size)
{
	vec_for_each(field, &kind->addresses) {
		u32 at, len = locate(field->format, record, size, &at);
		u32 end = field->open_ended ? size : at + len;

		for (; at + field->size <= end; at += field->size) {
			u64 value = load_word(record + at, field->size);

			if (!may_be_address(field, value))
				continue;
			value = kind->role == ROLE_MARKER ? ksyms_use_marker(inspector->ksyms,
									     value) :
							    ksyms_use(inspector->ksyms, value);
			store_word(record + at, field->size, value);
		}
	}
}

static u64 read_number(const struct tep_format_field *field, const u8 *record, u32 size)
{
	u32 offset, len = locate(field, record, size, &offset);

	return len == sizeof(u32) || len == sizeof(u64) ? load_word(record + offset, len) : 0;
}

static void note_change(struct inspector *inspector, const struct event_kind *kind, s32 pid,
			s64 time, const u8 *record, u32 size)
{
	struct roster_change change = { .time = time, .pid = pid, .maker = -1 };
	u32 offset, len = locate(kind->comm, record, size, &offset);

	memcpy(change.comm, record + offset, min(len, COMM_SIZE - 1U));
	if (kind->pid)
		change.pid = read_number(kind->pid, record, size);
	if (kind->role == ROLE_NEW_TASK) {
		change.maker = pid;
		change.thread = read_number(kind->clone_flags, record, size) & CLONE_THREAD;
	}
	roster_change(inspector->roster, &change);
}

void inspect_page(struct inspector *inspector, enum record_buffer buffer, void *page)
{
	bool busy = buffer == BUFFER_SCHED || buffer == BUFFER_EXTRA;
	struct kbuffer *kbuffer = inspector->kbuffer;
	unsigned long long time;
	s32 last_pid = 0;

	if ((busy && !inspector->has_addresses[buffer]) || kbuffer_load_subbuffer(kbuffer, page))
		return;
	for (u8 *record = kbuffer_read_event(kbuffer, &time); record;
	     record = kbuffer_next_event(kbuffer, &time)) {
		u32 size = kbuffer_event_size(kbuffer), index;
		const struct event_kind *kind;
		u16 id;
		s32 pid;

		if (size < COMMON_SIZE)
			continue;
		memcpy(&id, record, sizeof(id));
		memcpy(&pid, record + COMMON_PID_OFFSET, sizeof(pid));
		index = map_get(&inspector->kind_map, id, 0);
		if (index == NONE)
			continue;
		kind = &inspector->kinds.at[index];
		if (kind->role == ROLE_NEW_TASK || kind->role == ROLE_RENAME) {
			note_change(inspector, kind, pid, time, record, size);
			continue;
		}
		if (!busy && pid != last_pid)
			roster_activate(inspector->roster, pid);
		last_pid = pid;
		use_addresses(inspector, kind, record, size);
	}
}
