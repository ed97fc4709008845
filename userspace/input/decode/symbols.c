// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "input/decode/symbols.h"

/* An address further than this from the symbol before it is in memory that has none. */
#define FUNCTION_SIZE_MAX	(1 << 20)
#define VARIABLE_SIZE_MAX	(1 << 20)
/* The same at the end of a module, or of the kernel, where the next symbol is far away. */
#define LAST_SIZE_MAX		256
#define SYMBOL_NAME_MAX		512

static int symbol_compare(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare(a->address, b->address) ?: compare(a->name, b->name);
}

/* "ffffffff81000000 T _stext", and perhaps "\t[module]". */
static bool symbol_parse(const struct symbols *symbols, struct span line, struct symbol *symbol)
{
	if (!span_eat_hex(&line, &symbol->address) || line.len < 4)
		return false;
	symbol->type = line.at[1] | 0x20;
	span_skip(&line, 3);
	line = span_split(&line, '\t');
	symbol->name = line.at - symbols->text.at;
	symbol->len = min(line.len, (size_t)SYMBOL_NAME_MAX);
	/* Absolute values and ARM's mapping symbols name nothing. */
	return symbol->type != 'a' && line.len && line.at[0] != '$';
}

static void symbols_load(struct symbols *symbols)
{
	bool sorted = true;
	struct span rest;
	u64 previous = 0;

	if (symbols->loaded || !symbols->load)
		return;
	symbols->loaded = true;
	symbols->text = symbols->load(symbols->context, &symbols->owned);

	for (rest = symbols->text; rest.len;) {
		struct symbol symbol;

		if (!symbol_parse(symbols, span_split(&rest, '\n'), &symbol))
			continue;
		symbols->hidden = !symbol.address && !symbols->table.len;
		if (!symbol.address)
			continue;
		if (!vec_reserve(&symbols->table, (size_t)symbols->table.len + 1))
			break;
		sorted &= previous <= symbol.address;
		previous = symbol.address;
		symbols->table.at[symbols->table.len++] = symbol;
	}
	if (!sorted)
		vec_sort(&symbols->table, symbol_compare);
}

enum symbols_state symbols_state(struct symbols *symbols)
{
	symbols_load(symbols);
	if (symbols->table.len)
		return SYMBOLS_PRESENT;
	return symbols->hidden ? SYMBOLS_HIDDEN : SYMBOLS_MISSING;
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

/* The last symbol at or before @address, and in @next where the one after it is. */
static const struct symbol *symbols_find(struct symbols *symbols, u64 address, u64 *next)
{
	const struct symbol *table, *found;
	u32 low = 0, high;

	symbols_load(symbols);
	table = symbols->table.at;
	for (high = symbols->table.len; low < high;) {
		u32 middle = low + (high - low) / 2;

		if (table[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	*next = low < symbols->table.len ? table[low].address : UINT64_MAX;

	found = &table[low - 1];
	for (int tries = 0; tries < 8 && symbol_is_label(symbols, found); tries++)
		if (found > table && found[-1].address == found->address)
			found--;
	return symbol_is_label(symbols, found) ? NULL : found;
}

static struct stack_frame symbols_name_code(struct symbols *symbols, u64 address)
{
	const struct symbol *symbol;
	char text[24];
	u64 next;

	/* A call that never returns can be the last instruction of its function. */
	symbol = symbols_find(symbols, address - 1, &next);
	if (address && symbol && address - symbol->address <= FUNCTION_SIZE_MAX)
		return (struct stack_frame){
			names_add(symbols->names, symbol_name(symbols, symbol).at, symbol->len),
			address - symbol->address,
		};
	snprintf(text, sizeof(text), "0x%" PRIx64, address);
	return (struct stack_frame){ names_add(symbols->names, text, sizeof(text)), 0 };
}

static struct stack_frame symbols_name_data(struct symbols *symbols, u64 address)
{
	char text[SYMBOL_NAME_MAX + 24];
	const struct symbol *symbol;
	u64 next, offset;

	symbol = symbols_find(symbols, address, &next);
	if (!symbol || (symbol->type != 'd' && symbol->type != 'b'))
		return (struct stack_frame){};
	offset = address - symbol->address;
	if (next - symbol->address > VARIABLE_SIZE_MAX && offset >= LAST_SIZE_MAX)
		return (struct stack_frame){};
	snprintf(text, sizeof(text), offset ? "%.*s+0x%" PRIx64 : "%.*s", symbol->len,
		 symbol_name(symbols, symbol).at, offset);
	return (struct stack_frame){ names_add(symbols->names, text, sizeof(text)), 0 };
}

static struct stack_frame symbols_cached(struct symbols *symbols, u64 address, bool code)
{
	u32 index = map_get(&symbols->frame_map, address, code);
	struct stack_frame frame;

	if (index != NONE)
		return symbols->frames.at[index];
	symbols->asked = true;
	frame = code ? symbols_name_code(symbols, address) : symbols_name_data(symbols, address);
	/* Locks on the heap come and go, and a live reader must not grow with them. */
	if (frame.function == NAME_UNKNOWN)
		return frame;
	index = symbols->frames.len;
	if (vec_add(&symbols->frames) && !map_set(&symbols->frame_map, address, code, index))
		symbols->frames.at[index] = frame;
	return frame;
}

struct stack_frame symbols_frame(struct symbols *symbols, u64 address)
{
	return symbols_cached(symbols, address, true);
}

u32 symbols_variable(struct symbols *symbols, u64 address)
{
	return symbols_cached(symbols, address, false).function;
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
}
