/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds the kernel addresses in events by their formats, for the recorder and for "gpuline trim".
 * It collects their symbols and, if ksyms->redact is set, replaces them.
 */
#ifndef TRACE_REDACT_H
#define TRACE_REDACT_H

#include <stdio.h>

#include "trace/page.h"
#include "trace/parse.h"
#include "util/bytebuf.h"
#include "util/map.h"

/*
 * Collects the kernel symbols that a recording refers to. A copy of all of /proc/kallsyms would be
 * most of a small trace, and would have to be read again for every snapshot.
 */

struct ksym {
	u64 address;
	u32 redacted;		/* its false address */
	u32 text;		/* the offset of its type and name; emitting empties them */
};

struct ksym_table {
	VEC(struct ksym) symbols;	/* by address */
	struct bytebuf text;
};

/* Set the first four members and zero the rest. */
struct ksyms {
	const char *kallsyms;	/* the paths of the two files in /proc */
	const char *modules;
	bool redact;
	struct bytebuf *lines;	/* the symbols that are used are emitted here, as kallsyms lines */

	bool loaded;
	bool modules_checked;	/* clear it to make the next lookup notice a new module */
	bool marker_emitted;
	u64 modules_hash;
	struct ksym_table core, of_modules;
	u32 redacted_bytes;		/* how much of the redacted address space is in use */
	struct map serials;
};

/* Until this is called, no address has a symbol. */
void ksyms_load(struct ksyms *ksyms);
/* Does the same for another copy of kallsyms, and closes @file. Set @modules_checked. */
void ksyms_read(struct ksyms *ksyms, FILE *file);
void ksyms_free(struct ksyms *ksyms);

/*
 * Emits the symbol that contains @address, and returns the address to store in the trace. When
 * redacting, that is a false address with the same symbol and offset, or a serial number if there
 * is no symbol.
 */
u64 ksyms_use(struct ksyms *ksyms, u64 address);
/* Does the same for the address in a marker, whose symbol is known without kallsyms. */
u64 ksyms_use_marker(struct ksyms *ksyms, u64 address);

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
