// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>

#include "trace/redact.h"

/* A kernel address in hexadecimal begins with "ff" and has this many digits. */
#define ADDRESS_DIGITS	16

enum field_content {
	FIELD_PLAIN,
	FIELD_TEXT,
	FIELD_ADDRESS,
	FIELD_UNSIGNED,		/* a number that is an address if it is in the kernel's range */
	FIELD_SIGNED,
	FIELD_BYTES,		/* of unknown meaning, with an address at any offset */
};

struct event_field {
	struct field_line line;
	enum field_content content;
	u32 word;		/* the size of each number in it */
};

static bool is_dynamic(const struct field_line *field)
{
	return span_starts(field->type, "__data_loc") || span_starts(field->type, "__rel_loc");
}

struct span field_value(const struct field_line *field, struct span event)
{
	size_t offset = field->offset, len = field->size ?: event.len;

	if (is_dynamic(field) && offset + sizeof(u32) <= event.len) {
		u32 location = load_u32(event.at + offset, false);

		offset = (u16)location + (span_starts(field->type, "__rel") ? offset + len : 0);
		len = location >> 16;
	}
	offset = min(offset, event.len);
	return (struct span){ event.at + offset, min(len, event.len - offset) };
}

static struct event_field classify(const struct redactor *redactor,
				   const struct event_format *format, struct field_line line)
{
	bool pointer = span_find(line.type, "*"), is_long = span_find(line.type, "long");
	bool list = line.array || !line.size || is_dynamic(&line);
	struct event_field field = { line, FIELD_PLAIN, list ? redactor->long_size : line.size };

	/* A marker's text or a stack trace extends to the end of the event. */
	if (line.array && !strcmp(format->system, "ftrace"))
		field.line.size = 0;
	if (list && !pointer && (span_find(line.type, "64") || span_find(line.type, "long long")))
		field.word = sizeof(u64);
	else if (list && !pointer && !is_long)
		field.word = 0;

	if (!field.word && span_find(line.type, "char") && !span_find(line.type, "unsigned") &&
	    strcmp(format->name, "raw_data") != 0)
		field.content = FIELD_TEXT;
	else if (!field.word || field.word > sizeof(u64))
		field.content = FIELD_BYTES;
	else if (field.word != redactor->long_size && field.word != sizeof(u64))
		field.content = FIELD_PLAIN;
	else if (pointer || span_is(line.name, "lock") || span_is(line.name, "caller") ||
		 span_is(line.name, "stack") || span_is(line.name, "ip"))
		field.content = FIELD_ADDRESS;
	else if (strcmp(format->system, "gpuline") != 0 && (field.word == sizeof(u64) || is_long))
		field.content = line.is_signed ? FIELD_SIGNED : FIELD_UNSIGNED;
	return field;
}

struct event_format *redactor_add(struct redactor *redactor, struct span system, struct span text)
{
	struct span name = text;
	struct event_format *format;
	struct field_line line;
	u64 id;

	if (!span_eat(&name, "name: ") || !span_number_after(name, "\nID:", &id))
		return NULL;
	name = span_split(&name, '\n');
	format = vec_add(&redactor->formats);
	format->system = xasprintf("%.*s", (int)system.len, system.at);
	format->name = xasprintf("%.*s", (int)name.len, name.at);
	bytebuf_add(&format->text, text.at, text.len);

	text = bytebuf_span(&format->text);
	text = span_between(text.at, span_find(text, "\nprint fmt:") ?: span_end(text));
	while (span_eat_through(&text, "field:")) {
		struct event_field field;

		if (!parse_field_line(span_split(&text, '\n'), &line))
			return NULL;
		field = classify(redactor, format, line);
		format->has_addresses |= field.content == FIELD_ADDRESS ||
					 field.content == FIELD_UNSIGNED;
		vec_push(&format->fields, field);
	}
	map_set(&redactor->by_id, id, 0, redactor->formats.len - 1);
	return format;
}

void redactor_free(struct redactor *redactor)
{
	vec_for_each(format, &redactor->formats) {
		free(format->system);
		free(format->name);
		vec_free(&format->text);
		vec_free(&format->fields);
	}
	vec_free(&redactor->formats);
	vec_free(&redactor->scratch);
	map_free(&redactor->by_id);
}

void redact_text(const struct redactor *redactor, char *text, size_t len)
{
	const char *name = redactor->host ?: "";
	size_t host = strcspn(name, "."), digits = 0;

	for (size_t end = 1; end <= len; end++) {
		digits = isxdigit((u8)text[end - 1]) ? digits + 1 : 0;
		if (digits >= ADDRESS_DIGITS && !strncasecmp(text + end - ADDRESS_DIGITS, "ff", 2))
			memset(text + end - ADDRESS_DIGITS, 'x', ADDRESS_DIGITS);
		if (host && end >= host && (end == len || !is_word(text[end])) &&
		    (end == host || !is_word(text[end - host - 1])) &&
		    !memcmp(text + end - host, name, host))
			/* The domain goes too, as far as it follows. */
			for (size_t i = 0; i < len - end + host && name[i] &&
			     text[end - host + i] == name[i]; i++)
				text[end - host + i] = 'x';
	}
}

/* Small negative numbers look like kernel addresses, and signed fields have larger ones. */
static bool may_be_address(enum field_content content, u32 word, u64 value)
{
	u64 all_ones = word == sizeof(u32) ? UINT32_MAX : UINT64_MAX;
	u64 lowest = word == sizeof(u32) ? 0x80000000 : UINT64_C(0xff) << 56;

	return value >= (content == FIELD_ADDRESS ? 4096 : lowest) &&
	       value < all_ones - (content == FIELD_SIGNED ? 0xffffff : 0xffff);
}

static void use_addresses(struct ksyms *ksyms, const struct event_format *format,
			  const struct event_field *field, char *data, u32 len)
{
	for (char *at = data; at + field->word <= data + len; at += field->word) {
		u64 value = load_word(at, field->word);

		if (may_be_address(field->content, field->word, value))
			store_word(at, field->word, strcmp(format->name, "print") ?
				   ksyms_use(ksyms, value) : ksyms_use_marker(ksyms, value));
	}
}

static void clear_addresses(u32 word, char *data, u32 len)
{
	for (char *at = data; at + word <= data + len; at++)
		if (may_be_address(FIELD_BYTES, word, load_word(at, word)))
			memset(at, 0, word);
}

/*
 * The kernel does not clear the space that it reserves for an event, so the bytes that belong to no
 * field can hold addresses from older events. Only the fields are copied.
 */
static void scrub(struct redactor *redactor, const struct event_format *format, char *data,
		  u32 size)
{
	vec_reserve(&redactor->scratch, size);
	memcpy(redactor->scratch.at, data, size);
	memset(data + COMMON_SIZE, 0, size - COMMON_SIZE);
	if (!format)
		return;
	vec_for_each(field, &format->fields) {
		struct span old = { redactor->scratch.at, size };
		struct span value = field_value(&field->line, old);
		char *to = data + (value.at - old.at);

		if (is_dynamic(&field->line) && field->line.offset + sizeof(u32) <= size)
			memcpy(data + field->line.offset, old.at + field->line.offset, sizeof(u32));
		if (field->content == FIELD_TEXT)
			value.len = strnlen(value.at, value.len);
		memcpy(to, value.at, value.len);
		/* A test machine may be named after its driver, whose name readers need. */
		if (field->content == FIELD_TEXT && !span_is(field->line.name, "driver"))
			redact_text(redactor, to, value.len);
		else if (field->content == FIELD_BYTES)
			clear_addresses(redactor->long_size, to, value.len);
	}
}

const struct event_format *redact_event(struct redactor *redactor, char *data, u32 size)
{
	u32 index = map_get(&redactor->by_id, load_u16(data, false), 0);
	struct event_format *format = index == NONE ? NULL : &redactor->formats.at[index];

	if (redactor->ksyms && redactor->ksyms->redact)
		scrub(redactor, format, data, size);
	if (!format || !redactor->ksyms)
		return format;
	format->used = true;
	vec_for_each(field, &format->fields) {
		struct span value;

		if (field->content < FIELD_ADDRESS || field->content == FIELD_BYTES)
			continue;
		value = field_value(&field->line, (struct span){ data, size });
		use_addresses(redactor->ksyms, format, field, (char *)value.at, value.len);
	}
	return format;
}

void redact_padding(const struct page_layout *layout, u8 *page)
{
	u8 *at = page + page_header_size(layout);
	u8 *end = at + page_length(layout, page);
	struct record_header entry;

	while (at + sizeof(entry) <= end) {
		size_t len = sizeof(entry), left = end - at;

		memcpy(&entry, at, sizeof(entry));
		if (entry.type == RECORD_PADDING && !entry.delta)
			len = left;
		else if (entry.type == RECORD_PADDING || !entry.type)
			len = min(sizeof(u32) + entry.word, left);
		else if (entry.type < RECORD_PADDING)
			len = min(sizeof(u32) * (entry.type + 1), left);
		if (entry.type == RECORD_PADDING && len > sizeof(entry))
			memset(at + sizeof(entry), 0, len - sizeof(entry));
		at += len;
	}
}
