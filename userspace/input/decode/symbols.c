// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "input/decode/decoder.h"
#include "trace/parse.h"

/* No function or variable is larger than this, so an address further past a symbol has no name. */
#define FUNCTION_SIZE_MAX	(1 << 20)
#define VARIABLE_SIZE_MAX	(1 << 20)
/* The last variable of a module or of the kernel has no known end, and is given this size. */
#define LAST_SIZE_MAX		256
#define SYMBOL_NAME_MAX		512

static void symbols_load(struct symbols *symbols)
{
	bool sorted = true;

	if (!symbols->load)
		return;
	symbols->text = symbols->load(symbols->context, &symbols->owned);
	symbols->load = NULL;

	for (struct span rest = symbols->text; rest.len;) {
		struct kallsyms_line symbol;

		if (!parse_kallsyms_line(span_split(&rest, '\n'), &symbol))
			continue;
		symbols->hidden = !symbol.address && !symbols->table.len;
		if (!symbol.address)
			continue;
		sorted &= !symbols->table.len ||
			  symbols->table.at[symbols->table.len - 1].address <= symbol.address;
		vec_push(&symbols->table, (struct symbol){
			.address = symbol.address,
			.name = symbol.name.at - symbols->text.at,
			.len = min(symbol.name.len, (size_t)SYMBOL_NAME_MAX),
			.type = symbol.type,
		});
	}
	if (!sorted)
		vec_sort_by(&symbols->table, UP(address), UP(name));
}

const char *symbols_problem(const struct symbols *symbols)
{
	if (!symbols->asked || symbols->table.len)
		return NULL;
	if (symbols->hidden)
		return "its symbols' addresses are hidden; record as root, with kptr_restrict < 2";
	return "it has no kernel symbols; record as root, on a kernel with CONFIG_KALLSYMS";
}

static struct span symbol_name(const struct symbols *symbols, const struct symbol *symbol)
{
	return (struct span){ symbols->text.at + symbol->name, symbol->len };
}

/* The linker's labels share their address with the first or next object of a section. */
static bool symbol_is_label(const struct symbols *symbols, const struct symbol *symbol)
{
	struct span name = symbol_name(symbols, symbol);

	return name.at[0] == '_' &&
	       (span_find(name, "_text_start") || span_find(name, "_text_end") ||
		span_starts(name, "__start_") || span_starts(name, "__stop_") ||
		span_starts(name, "__end_") || span_starts(name, "__bss_st") ||
		span_is(name, "_stext") || span_is(name, "_etext") || span_is(name, "_text") ||
		span_is(name, "_sdata") || span_is(name, "_edata") || span_is(name, "_end"));
}

/* Returns the last symbol at or before @address, and sets @next to the address of the next one. */
static const struct symbol *symbols_find(struct symbols *symbols, u64 address, u64 *next)
{
	const struct symbol *table, *found;
	u32 low;

	symbols->asked = true;
	symbols_load(symbols);
	table = symbols->table.at;
	low = vec_count_until(&symbols->table, address, address);
	if (!low)
		return NULL;
	*next = low < symbols->table.len ? table[low].address : UINT64_MAX;

	found = &table[low - 1];
	for (int tries = 0; tries < 8 && symbol_is_label(symbols, found); tries++)
		if (found > table && found[-1].address == found->address)
			found--;
	return symbol_is_label(symbols, found) ? NULL : found;
}

struct stack_frame symbols_frame(struct symbols *symbols, u64 address)
{
	u32 index = map_number(&symbols->frame_map, address, 0);
	const struct symbol *symbol;
	struct stack_frame *frame;
	char text[24];
	u64 next;

	if (index < symbols->frames.len)
		return symbols->frames.at[index];
	frame = vec_add(&symbols->frames);
	/* A call that never returns can be the last instruction of its function. */
	symbol = symbols_find(symbols, address - 1, &next);
	if (address && symbol && address - symbol->address <= FUNCTION_SIZE_MAX) {
		frame->function = names_add(symbols->names, symbol_name(symbols, symbol).at,
					    symbol->len);
		frame->offset = address - symbol->address;
	} else {
		snprintf(text, sizeof(text), "0x%" PRIx64, address);
		frame->function = names_add(symbols->names, text, sizeof(text));
	}
	return *frame;
}

u32 symbols_variable(struct symbols *symbols, u64 address)
{
	u32 name = map_get(&symbols->variables, address, 0);
	char text[SYMBOL_NAME_MAX + 24];
	const struct symbol *symbol;
	u64 next, offset;

	if (name != NONE)
		return name;
	/* Misses are not cached, or a live reader would grow with every lock on the heap. */
	symbol = symbols_find(symbols, address, &next);
	if (!symbol || (symbol->type != 'd' && symbol->type != 'b'))
		return NAME_UNKNOWN;
	offset = address - symbol->address;
	if (next - symbol->address > VARIABLE_SIZE_MAX && offset >= LAST_SIZE_MAX)
		return NAME_UNKNOWN;
	snprintf(text, sizeof(text), offset ? "%.*s+0x%" PRIx64 : "%.*s", symbol->len,
		 symbol_name(symbols, symbol).at, offset);
	name = names_add(symbols->names, text, sizeof(text));
	map_set(&symbols->variables, address, 0, name);
	return name;
}

u64 symbols_address(struct symbols *symbols, const char *name)
{
	struct span wanted = span_of(name);

	symbols_load(symbols);
	vec_for_each(symbol, &symbols->table)
		if (span_equal(symbol_name(symbols, symbol), wanted))
			return symbol->address;
	return 0;
}

void symbols_free(struct symbols *symbols)
{
	free(symbols->owned);
	vec_free(&symbols->table);
	vec_free(&symbols->frames);
	map_free(&symbols->frame_map);
	map_free(&symbols->variables);
}
