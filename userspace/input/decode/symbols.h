/* SPDX-License-Identifier: GPL-2.0 */
/* Names kernel addresses. kallsyms is most of a small trace, so it is parsed only on first use. */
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
	/* If not NULL, this returns the text of kallsyms and sets @owned to what must be freed. */
	struct span (*load)(void *context, void **owned);
	void *context;

	/* The rest is private. */
	bool loaded;
	bool asked;		/* an address has been looked up */
	bool hidden;		/* the symbols are listed, but every address is zero */
	struct span text;
	void *owned;
	VEC(struct symbol) table;	/* by address */
	VEC(struct stack_frame) frames;
	struct map frame_map;
};

/* If lookups failed for lack of symbols, returns the cause and the remedy; otherwise NULL. */
const char *symbols_problem(const struct symbols *symbols);
/* Names a return address. If no symbol covers it, the name is the address in hexadecimal. */
struct stack_frame symbols_frame(struct symbols *symbols, u64 address);
/* Returns "name" or "name+0x10" for an address in static data, and NAME_UNKNOWN otherwise. */
u32 symbols_variable(struct symbols *symbols, u64 address);
/* Returns 0 if there is no such symbol. This searches the whole table. */
u64 symbols_address(struct symbols *symbols, const char *name);
void symbols_free(struct symbols *symbols);

#endif
