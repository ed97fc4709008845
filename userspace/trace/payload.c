// SPDX-License-Identifier: GPL-2.0
#include "trace/payload.h"

struct payload payload_field(struct payload payload, const struct tep_format_field *field)
{
	u32 offset = field->offset, len = field->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC && offset + sizeof(u32) <= payload.size) {
		u32 loc = load_word(payload.data + offset, sizeof(u32));

		offset = field->flags & TEP_FIELD_IS_RELATIVE ? offset + len : 0;
		offset += loc & 0xffff;
		len = loc >> 16;
	} else if (!len || (field->flags & TEP_FIELD_IS_ARRAY &&
			    !strcmp(field->event->system, "ftrace"))) {
		/* A marker's text or a stack trace extends to the end of the event. */
		len = payload.size;
	}
	offset = min(offset, payload.size);
	return (struct payload){ payload.data + offset, min(len, payload.size - offset) };
}

static bool is_text(const struct tep_format_field *field)
{
	return field->flags & TEP_FIELD_IS_ARRAY && strstr(field->type, "char") &&
	       !strstr(field->type, "unsigned") && !strchr(field->type, '*');
}

static void copy_fields(struct payload payload, const struct tep_format_field *field, u8 *to)
{
	for (; field; field = field->next) {
		struct payload value = payload_field(payload, field);

		if (field->flags & TEP_FIELD_IS_DYNAMIC &&
		    field->offset + sizeof(u32) <= payload.size)
			memcpy(to + field->offset, payload.data + field->offset, sizeof(u32));
		if (is_text(field))
			value.size = strnlen((char *)value.data, value.size);
		memcpy(to + (value.data - payload.data), value.data, value.size);
	}
}

void payload_scrub(struct payload payload, const struct tep_event *event, u8 *scratch)
{
	memset(scratch, 0, payload.size);
	copy_fields(payload, event->format.common_fields, scratch);
	copy_fields(payload, event->format.fields, scratch);
	memcpy(payload.data, scratch, payload.size);
}

void page_scrub_padding(const struct page_layout *layout, u8 *page)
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
