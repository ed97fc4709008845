/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel symbols that a recording refers to. All of /proc/kallsyms would be most of a small
 * trace, and would be read anew for every snapshot.
 */
#ifndef TRACE_KSYMS_H
#define TRACE_KSYMS_H

#include "util/bytebuf.h"
#include "util/map.h"

struct ksym {
	u64 address;
	u32 text;		/* the offset of its line, from the type on */
	u32 emitted_at;		/* 0 if it is not listed yet; when redacting, its made-up address */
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
	struct bytebuf *lines;	/* gets the symbols that are used, as kallsyms has them */

	bool loaded;
	bool modules_checked;
	bool marker_emitted;
	u64 modules_hash;
	struct ksym_table core, of_modules;
	u32 redacted_bytes;		/* the bytes of made-up addresses that are taken */
	struct map serials;
};

/* Without this, no address has a symbol. Returns 0 or -ENOMEM. */
void ksyms_load(struct ksyms *ksyms);
void ksyms_free(struct ksyms *ksyms);

/* Has the next address check whether a module has come or gone. */
static inline void ksyms_expire(struct ksyms *ksyms)
{
	ksyms->modules_checked = false;
}

/*
 * Lists the symbol that holds @address, and returns what the trace should say in its place. When
 * redacting, that is a made-up address with the same symbol and offset, or else a serial number.
 */
u64 ksyms_use(struct ksyms *ksyms, u64 address);
/* The same for the address in a marker, whose symbol is known without loading any. */
u64 ksyms_use_marker(struct ksyms *ksyms, u64 address);

#endif
