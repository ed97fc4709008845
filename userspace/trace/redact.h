/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the kernel addresses in events by their formats, for the recorder and for "gpuline trim".
 * It collects their symbols and, if ksyms->redact is set, replaces them.
 */
#ifndef TRACE_REDACT_H
#define TRACE_REDACT_H

#include "trace/ksyms.h"
#include "trace/page.h"
#include "trace/parse.h"

struct event_format {
	char *system, *name;
	struct bytebuf text;
	VEC(struct event_field) fields;
	bool has_addresses;
	bool used;		/* an event has had it */
};

/* Set the first three members and zero the rest. */
struct redactor {
	struct ksyms *ksyms;	/* NULL if addresses need no names */
	u32 long_size;
	const char *host;	/* the name to remove from text, or NULL */
	VEC(struct event_format) formats;
	struct map by_id;
	VEC(char) scratch;
};

/* Copies a format file. Returns NULL if it is not understood; else valid until the next call. */
struct event_format *redactor_add(struct redactor *redactor, struct span system, struct span text);
void redactor_free(struct redactor *redactor);

/* Returns the format of an event of at least COMMON_SIZE bytes, or NULL if that is unknown. */
const struct event_format *redact_event(struct redactor *redactor, char *data, u32 size);
/* Overwrites the host's name, and addresses in hexadecimal. */
void redact_text(const struct redactor *redactor, char *text, size_t len);
/* Zeroes the discarded events of a page. */
void redact_padding(const struct page_layout *layout, u8 *page);

/* Returns the bytes of @field's value, clipped to the event. */
struct span field_value(const struct field_line *field, struct span event);

#endif
