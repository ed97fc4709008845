// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>

#include "trace/meta.h"

#define META_MAGIC	"gpuline"
#define MAX_LINE	4096
#define MAX_FIELDS	8
#define MAX_NOTES	32
#define MAX_GAPS	64

/* These are in the order of the RECORD_* bits. */
static const char *const group_names[] = {
	"jobs", "fences", "vblanks", "markers", "locks", "sched", "extra",
};

static const char *const stop_kinds[STOP_KINDS] = {
	[STOP_ORDINARY] = "ordinary",
	[STOP_LIMIT] = "limit",
	[STOP_NO_ROOM] = "no-room",
};

void meta_init(struct meta *meta, struct names *names)
{
	*meta = (struct meta){ .names = names, .end = TIME_UNKNOWN };
}

void meta_free(struct meta *meta)
{
	vec_free(&meta->buffers);
	vec_free(&meta->devices);
	vec_free(&meta->cpus);
	vec_free(&meta->counters);
	vec_free(&meta->tasks);
	vec_free(&meta->interruptions);
	vec_free(&meta->notes);
}

u32 meta_name(struct meta *meta, const char *text)
{
	return text ? names_add(meta->names, text, strlen(text)) : NAME_UNKNOWN;
}

void meta_note(struct meta *meta, const char *fmt, ...)
{
	char *text = format_arguments(fmt);
	u32 name = meta_name(meta, text);

	free(text);
	if (name == NAME_UNKNOWN || meta->notes.len == MAX_NOTES)
		return;
	vec_for_each(note, &meta->notes)
		if (*note == name)
			return;
	vec_push(&meta->notes, name);
	if (meta->echo)
		diag_warn(meta->echo, "%s", names_get(meta->names, name));
}

void meta_interrupt(struct meta *meta, struct interruption new)
{
	new.cause = names_get(meta->names, meta_name(meta, new.cause));
	vec_for_each(old, &meta->interruptions)
		if (old->from == new.from && old->cause == new.cause)
			return;
	/* The last one that there is room for stands for all that follow. */
	if (meta->interruptions.len == MAX_GAPS - 1)
		new = (struct interruption){ new.from, TIME_MAX, RECORD_DEFAULT, new.cause };
	if (meta->interruptions.len < MAX_GAPS)
		vec_push(&meta->interruptions, new);
}

struct field {
	char text[MAX_LINE / 2];
};

/* Escapes control characters and backslashes as \xNN. @text may be NULL. */
static struct field escaped(const char *text)
{
	struct field field;
	size_t len = 0;

	for (; text && *text && len + sizeof("\\x00") <= sizeof(field.text); text++) {
		if ((u8)*text < ' ' || *text == '\\')
			len += sprintf(field.text + len, "\\x%02x", *text);
		else
			field.text[len++] = *text;
	}
	field.text[len] = '\0';
	return field;
}

#define NAME(meta, name)	(escaped(names_get((meta)->names, name)).text)

static struct field groups_field(u32 groups)
{
	struct field field = {};
	int len = 0;

	for (u32 i = 0; i < ARRAY_SIZE(group_names); i++)
		if (groups & BIT(i))
			len += sprintf(field.text + len, "%s%s", len ? "," : "", group_names[i]);
	return field;
}

void meta_write_fixed(const struct meta *meta, struct bytebuf *out)
{
	bytebuf_printf(out, META_MAGIC "\t%d\n", META_VERSION);
	if (meta->kernel)
		bytebuf_printf(out, "kernel\t%s\n", NAME(meta, meta->kernel));
	if (meta->host)
		bytebuf_printf(out, "host\t%s\n", NAME(meta, meta->host));
	vec_for_each(device, &meta->devices)
		bytebuf_printf(out, "device\t%s\t%s\n", NAME(meta, device->name),
			       NAME(meta, device->driver));
	vec_for_each(cpu, &meta->cpus)
		bytebuf_printf(out, "cpu\t%td\t%s\t%d\n", cpu - meta->cpus.at,
			       NAME(meta, cpu->kind), cpu->little);
	vec_for_each(buffer, &meta->buffers)
		bytebuf_printf(out, "buffer\t%td\t%s\t%s\t%" PRId64 "\n", buffer - meta->buffers.at,
			       NAME(meta, buffer->name), groups_field(buffer->groups).text,
			       buffer->begin);
}

void meta_write_progress(const struct meta *meta, struct bytebuf *out)
{
	vec_for_each(buffer, &meta->buffers)
		if (buffer->lost)
			bytebuf_printf(out, "lost\t%td\t%" PRIu64 "\t%s\n",
				       buffer - meta->buffers.at, buffer->lost,
				       NAME(meta, buffer->advice));
	if (meta->lock_drops)
		bytebuf_printf(out, "lock-drops\t%" PRIu64 "\n", meta->lock_drops);
	vec_for_each(gap, &meta->interruptions)
		bytebuf_printf(out, "gap\t%" PRId64 "\t%" PRId64 "\t%s\t%s\n", gap->from,
			       gap->to == TIME_MAX ? TIME_UNKNOWN : gap->to,
			       groups_field(gap->groups).text, escaped(gap->cause).text);
	vec_for_each(note, &meta->notes)
		bytebuf_printf(out, "note\t%s\n", NAME(meta, *note));
	bytebuf_printf(out, "end\t%" PRId64 "\n", meta->end);
}

void meta_write_task(const struct meta_task *task, struct bytebuf *out)
{
	bytebuf_printf(out, "task\t%d\t%d\t%s\n", task->pid, task->tgid, escaped(task->comm).text);
}

void meta_write_result(const struct meta *meta, struct bytebuf *out)
{
	bytebuf_printf(out, "stop\t%s\t%s\n", NAME(meta, meta->stop_reason),
		       stop_kinds[meta->stop_kind]);
	if (meta->cut_short)
		bytebuf_printf(out, "cut-short\n");
	vec_for_each(counter, &meta->counters) {
		bytebuf_printf(out, "counter\t%s\t%s\t", NAME(meta, counter->name),
			       NAME(meta, counter->kind));
		if (counter->failure == NAME_UNKNOWN)
			bytebuf_printf(out, "%" PRIu64, counter->value);
		bytebuf_printf(out, "\t%s\n", NAME(meta, counter->failure));
	}
	vec_for_each(task, &meta->tasks)
		meta_write_task(task, out);
}

static void unescape(char *text)
{
	char *to = text;

	while (*text) {
		if (!strncmp(text, "\\x", 2) && strspn(text + 2, "0123456789abcdef") >= 2) {
			*to++ = strtol((char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += 4;
		} else {
			*to++ = *text++;
		}
	}
	*to = '\0';
}

static bool get_unsigned(const char *text, u64 limit, u64 *value)
{
	struct span rest = span_of(text);

	return span_eat_u64(&rest, value) && !rest.len && *value <= limit;
}

/* Parses a time or a pid, where -1 means unknown. */
static bool get_optional(const char *text, s64 limit, s64 *value)
{
	u64 number = -1;

	if (strcmp(text, "-1") != 0 && !get_unsigned(text, limit, &number))
		return false;
	*value = number;
	return true;
}

/* An unknown group, from a later version, could hold any kind of event. */
static u32 get_groups(char *text)
{
	u32 groups = 0;

	for (const char *word; (word = strsep(&text, ",")) && *word;) {
		u32 bit = RECORD_EXTRA;

		for (u32 i = 0; i < ARRAY_SIZE(group_names); i++)
			if (!strcmp(word, group_names[i]))
				bit = BIT(i);
		groups |= bit;
	}
	return groups;
}

/* These parse the fields after the key, and return 0 or -EINVAL. */

static int parse_cpu(struct meta *meta, char **field)
{
	u64 cpu;

	if (!get_unsigned(field[0], LIMIT_CPUS - 1, &cpu))
		return -EINVAL;
	while (meta->cpus.len <= cpu)
		vec_add(&meta->cpus);
	meta->cpus.at[cpu].kind = meta_name(meta, field[1]);
	meta->cpus.at[cpu].little = !strcmp(field[2], "1");
	return 0;
}

static int parse_buffer(struct meta *meta, char **field)
{
	struct meta_buffer *buffer;
	u64 index;
	s64 begin;

	if (!get_unsigned(field[0], min(meta->buffers.len, META_MAX_BUFFERS - 1U), &index) ||
	    !get_optional(field[3], TIME_MAX, &begin))
		return -EINVAL;
	buffer = index < meta->buffers.len ? &meta->buffers.at[index] : vec_add(&meta->buffers);
	buffer->name = meta_name(meta, field[1]);
	buffer->groups = get_groups(field[2]);
	buffer->begin = begin;
	return 0;
}

static int parse_lost(struct meta *meta, char **field)
{
	u64 index, lost;

	if (!get_unsigned(field[0], META_MAX_BUFFERS, &index) || index >= meta->buffers.len ||
	    !get_unsigned(field[1], UINT64_MAX / 2 / META_MAX_BUFFERS, &lost))
		return -EINVAL;
	meta->buffers.at[index].lost = lost;
	meta->buffers.at[index].advice = meta_name(meta, field[2]);
	return 0;
}

static int parse_gap(struct meta *meta, char **field)
{
	s64 from, to;

	if (!get_optional(field[0], TIME_MAX, &from) || !get_optional(field[1], TIME_MAX, &to) ||
	    !*field[3])
		return -EINVAL;
	meta_interrupt(meta, (struct interruption){
		from, time_known(to) ? to : TIME_MAX, get_groups(field[2]), field[3],
	});
	return 0;
}

static int parse_counter(struct meta *meta, char **field)
{
	struct trace_counter *counter;
	u64 value = 0;

	if (!*field[3] && !get_unsigned(field[2], INT64_MAX, &value))
		return -EINVAL;
	counter = vec_add(&meta->counters);
	counter->name = meta_name(meta, field[0]);
	counter->kind = meta_name(meta, field[1]);
	counter->value = value;
	counter->failure = meta_name(meta, field[3]);
	return 0;
}

static int parse_task(struct meta *meta, char **field)
{
	struct meta_task *task;
	s64 tgid;
	u64 pid;

	if (!get_unsigned(field[0], INT32_MAX, &pid) || !get_optional(field[1], INT32_MAX, &tgid))
		return -EINVAL;
	task = vec_add(&meta->tasks);
	task->pid = pid;
	task->tgid = tgid;
	memcpy(task->comm, field[2], strnlen(field[2], COMM_SIZE - 1));
	return 0;
}

static int parse_stop(struct meta *meta, char **field)
{
	meta->stop_reason = meta_name(meta, field[0]);
	for (enum stop_kind kind = 0; kind < STOP_KINDS; kind++)
		if (!strcmp(field[1], stop_kinds[kind]))
			meta->stop_kind = kind;
	return 0;
}

static int parse_fields(struct meta *meta, const char *key, char **field)
{
	u64 value;

	if (!strcmp(key, "task"))
		return parse_task(meta, field);
	if (!strcmp(key, "end"))
		return get_optional(field[0], TIME_MAX, &meta->end) ? 0 : -EINVAL;
	if (!strcmp(key, "cpu"))
		return parse_cpu(meta, field);
	if (!strcmp(key, "buffer"))
		return parse_buffer(meta, field);
	if (!strcmp(key, "lost"))
		return parse_lost(meta, field);
	if (!strcmp(key, "gap"))
		return parse_gap(meta, field);
	if (!strcmp(key, "counter"))
		return parse_counter(meta, field);
	if (!strcmp(key, "stop"))
		return parse_stop(meta, field);
	if (!strcmp(key, META_MAGIC))
		return get_unsigned(field[0], META_VERSION, &value) ? 0 : -EPROTO;

	if (!strcmp(key, "kernel")) {
		meta->kernel = meta_name(meta, field[0]);
	} else if (!strcmp(key, "host")) {
		meta->host = meta_name(meta, field[0]);
	} else if (!strcmp(key, "device")) {
		vec_push(&meta->devices, (struct trace_device){
			meta_name(meta, field[0]), meta_name(meta, field[1])
		});
	} else if (!strcmp(key, "note")) {
		meta_note(meta, "%s", field[0]);
	} else if (!strcmp(key, "cut-short")) {
		meta->cut_short = true;
	} else if (!strcmp(key, "lock-drops")) {
		if (!get_unsigned(field[0], INT64_MAX, &value))
			return -EINVAL;
		meta->lock_drops = value;
	}
	return 0;
}

static int parse_line(struct meta *meta, const char *text, size_t len)
{
	char line[MAX_LINE], *rest = line, *field[MAX_FIELDS];

	if (len >= sizeof(line) || memchr(text, '\0', len))
		return -EINVAL;
	memcpy(line, text, len);
	line[len] = '\0';
	/* Fields that are absent are empty. */
	for (u32 i = 0; i < MAX_FIELDS; i++) {
		field[i] = strsep(&rest, "\t") ?: line + len;
		unescape(field[i]);
	}
	return parse_fields(meta, field[0], field + 1);
}

void meta_parse(struct meta *meta, const char *text, size_t len, struct diag *diag)
{
	bool damaged = false;

	for (const char *end; len && (end = memchr(text, '\n', len)); text = end + 1) {
		int err = parse_line(meta, text, end - text);

		if (err == -EPROTO) {
			diag_warn(diag,
				  "a later gpuline recorded this trace; upgrade to see why it stopped and what it lost");
			return;
		}
		damaged |= err < 0;
		len -= end + 1 - text;
	}
	if (damaged || len)
		diag_warn(diag,
			  "the recorder's notes in the trace are damaged; names, losses or the stop reason may be missing");
}
