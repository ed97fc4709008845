/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbols. They are most of a small trace, so they are parsed on first use. */
#ifndef INPUT_SYMBOLS_H
#define INPUT_SYMBOLS_H

#include "trace/event.h"
#include "util/map.h"
#include "util/span.h"
#include "util/vec.h"

struct symbol {
	u64 address;
	u32 name;		/* an offset in the text */
	u16 len;
	char type;
};

struct symbols {
	struct names *names;
	/* Optional: gives the text of kallsyms, and in @owned what to free() when done with it. */
	struct span (*load)(void *context, void **owned);
	void *context;
	bool asked;		/* an address has been looked up */

	/* The rest is private. */
	bool loaded;
	bool hidden;
	struct span text;
	void *owned;
	VEC(struct symbol) table;	/* by address */
	VEC(struct stack_frame) frames;
	struct map frame_map;
};

enum symbols_state {
	SYMBOLS_PRESENT,
	SYMBOLS_MISSING,
	SYMBOLS_HIDDEN,		/* listed, but with every address zero */
};

enum symbols_state symbols_state(struct symbols *symbols);
/* Names a return address; by the address in hexadecimal if no symbol covers it. */
struct stack_frame symbols_frame(struct symbols *symbols, u64 address);
/* "name" or "name+0x10" for an address in static data; else NAME_UNKNOWN. */
u32 symbols_variable(struct symbols *symbols, u64 address);
/* 0 if there is no such symbol. This searches the whole table. */
u64 symbols_address(struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

#endif
