/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Collects the kernel symbols that a recording refers to. A copy of all of /proc/kallsyms would be
 * most of a small trace, and would have to be read again for every snapshot.
 */
#ifndef TRACE_KSYMS_H
#define TRACE_KSYMS_H

#include <stdio.h>

#include "util/bytebuf.h"
#include "util/map.h"

struct ksym {
	u64 address;
	u64 shown;		/* the address that the trace gives it */
	u32 text;		/* the offset of its type and name in the table's text */
	bool emitted;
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
	u64 redacted_bytes;		/* how much of the redacted address space is in use */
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

#endif
