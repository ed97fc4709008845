// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "trace/meta.h"

#define META_MAGIC	"gpuline"
#define MAX_LINE	4096
#define MAX_FIELDS	4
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

static char *unescape(char *field)
{
	char *text = field, *to = field;

	for (; *text; text++, to++) {
		*to = *text;
		if (!strncmp(text, "\\x", 2) && strspn(text + 2, "0123456789abcdef") >= 2) {
			*to = strtol((char[]){ text[2], text[3], '\0' }, NULL, 16);
			text += 3;
		}
	}
	*to = '\0';
	return field;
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

/* A line's key, and the fields after it. Those that are absent are empty. */
struct meta_line {
	char *key, *texts[MAX_FIELDS];
	s64 numbers[MAX_FIELDS];
	bool is_known;
};

/*
 * Returns true if @line has @key, and a number for each letter in @kinds: 'n' for a count, 'i' for
 * an id, 't' for a time and 'p' for a pid. The last two can be -1, for unknown. A '-' is any text.
 */
static bool line_is(struct meta_line *line, const char *key, const char *kinds)
{
	if (strcmp(line->key, key) != 0)
		return false;
	line->is_known = true;
	for (int i = 0; kinds[i]; i++) {
		s64 limit = kinds[i] == 'n' ? INT64_MAX : kinds[i] == 't' ? TIME_MAX : INT32_MAX;
		s64 least = strchr("tp", kinds[i]) ? -1 : 0, *number = &line->numbers[i];
		struct span rest = span_of(line->texts[i]);

		if (kinds[i] != '-' && (!span_eat_s64(&rest, number) || rest.len ||
					*number < least || *number > limit))
			return false;
	}
	return true;
}

/* Returns false if the line is damaged. */
static bool apply_line(struct meta *meta, struct meta_line *line)
{
	const s64 *number = line->numbers;
	char **text = line->texts;

	if (line_is(line, "task", "ip")) {
		struct meta_task task = { number[0], number[1] };

		memcpy(task.comm, text[2], strnlen(text[2], COMM_SIZE - 1));
		vec_push(&meta->tasks, task);
	} else if (line_is(line, "end", "t")) {
		meta->end = number[0];
	} else if (line_is(line, "cpu", "i") && number[0] < LIMIT_CPUS) {
		while (meta->cpus.len <= number[0])
			vec_add(&meta->cpus);
		meta->cpus.at[number[0]].kind = meta_name(meta, text[1]);
		meta->cpus.at[number[0]].little = !strcmp(text[2], "1");
	} else if (line_is(line, "buffer", "i--t") &&
		   number[0] <= min(meta->buffers.len, META_MAX_BUFFERS - 1U)) {
		if (number[0] == meta->buffers.len)
			vec_add(&meta->buffers);
		meta->buffers.at[number[0]].name = meta_name(meta, text[1]);
		meta->buffers.at[number[0]].groups = get_groups(text[2]);
		meta->buffers.at[number[0]].begin = number[3];
	} else if (line_is(line, "lost", "in") && number[0] < meta->buffers.len &&
		   number[1] <= INT64_MAX / META_MAX_BUFFERS) {
		meta->buffers.at[number[0]].lost = number[1];
		meta->buffers.at[number[0]].advice = meta_name(meta, text[2]);
	} else if (line_is(line, "gap", "tt") && *text[3]) {
		meta_interrupt(meta, (struct interruption){
			number[0], time_known(number[1]) ? number[1] : TIME_MAX,
			get_groups(text[2]), text[3],
		});
	} else if (line_is(line, "counter", *text[3] ? "" : "--n")) {
		vec_push(&meta->counters, (struct trace_counter){
			meta_name(meta, text[0]), meta_name(meta, text[1]), number[2],
			meta_name(meta, text[3]),
		});
	} else if (line_is(line, "stop", "")) {
		meta->stop_reason = meta_name(meta, text[0]);
		for (enum stop_kind kind = 0; kind < STOP_KINDS; kind++)
			if (!strcmp(text[1], stop_kinds[kind]))
				meta->stop_kind = kind;
	} else if (line_is(line, "kernel", "")) {
		meta->kernel = meta_name(meta, text[0]);
	} else if (line_is(line, "host", "")) {
		meta->host = meta_name(meta, text[0]);
	} else if (line_is(line, "device", "")) {
		vec_push(&meta->devices, (struct trace_device){
			meta_name(meta, text[0]), meta_name(meta, text[1])
		});
	} else if (line_is(line, "note", "")) {
		meta_note(meta, "%s", text[0]);
	} else if (line_is(line, "cut-short", "")) {
		meta->cut_short = true;
	} else if (line_is(line, "lock-drops", "n")) {
		meta->lock_drops = number[0];
	} else {
		return !line->is_known;
	}
	return true;
}

/* The fields point into @copy. Returns false if @text cannot be a line. */
static bool split_line(struct meta_line *line, struct span text, char copy[MAX_LINE])
{
	char *rest = copy;

	if (text.len >= MAX_LINE || memchr(text.at, '\0', text.len))
		return false;
	*(char *)mempcpy(copy, text.at, text.len) = '\0';
	line->key = unescape(strsep(&rest, "\t"));
	for (u32 i = 0; i < MAX_FIELDS; i++)
		line->texts[i] = unescape(strsep(&rest, "\t") ?: copy + text.len);
	return true;
}

void meta_parse(struct meta *meta, const char *text, size_t len, struct diag *diag)
{
	struct span rest = { text, len };
	bool damaged = false;

	while (span_find(rest, "\n")) {
		struct meta_line line = {};
		char copy[MAX_LINE];

		if (!split_line(&line, span_split(&rest, '\n'), copy)) {
			damaged = true;
		} else if (strcmp(line.key, META_MAGIC) != 0) {
			damaged |= !apply_line(meta, &line);
		} else if (!line_is(&line, META_MAGIC, "n") || *line.numbers > META_VERSION) {
			diag_warn(diag,
				  "a later gpuline recorded this trace; upgrade to see why it stopped and what it lost");
			return;
		}
	}
	if (damaged || rest.len)
		diag_warn(diag,
			  "the recorder's notes in the trace are damaged; names, losses or the stop reason may be missing");
}
