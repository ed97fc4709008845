// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "trace/ksyms.h"
#include "trace/parse.h"
#include "util/os.h"

/* An address that is further than this from the previous symbol has no symbol. */
#define MAX_SYMBOL_SIZE		(1 << 20)

/* Redacted addresses are laid out as serial numbers, the marker's symbol, and the other symbols. */
#define FIRST_SERIAL		0x1000
#define REDACTED_MARKER		0x10000000
#define FIRST_REDACTED		0x10001000
#define END_MARK		"t end_of_symbol"

/* Padding and export tables make up nearly half of kallsyms, and no event points into them. */
static bool is_unused(struct span name)
{
	return span_eat(&name, "__") &&
	       (span_starts(name, "pfx_") || span_starts(name, "ksymtab_") ||
		span_starts(name, "kstrtab") || span_starts(name, "crc_"));
}

/* Readers use these to distinguish code from data, and locking code from other code. */
static bool is_section_symbol(const char *name)
{
	static const char *const names[] = {
		"_text", "_stext", "_etext", "_sdata", "_edata", "__bss_start", "__bss_stop",
		"_end", "__sched_text_start", "__sched_text_end", "__lock_text_start",
		"__lock_text_end",
	};

	for (u32 i = 0; *name == '_' && i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static void emit_line(struct ksyms *ksyms, u64 address, const char *text)
{
	bytebuf_printf(ksyms->lines, "%016" PRIx64 " %s\n", address, text);
}

static void add_line(struct ksyms *ksyms, char *line)
{
	struct kallsyms_line symbol;
	struct ksym_table *table;
	const char *text;

	line[strcspn(line, "\n")] = '\0';
	if (!parse_kallsyms_line(span_of(line), &symbol) || !symbol.address ||
	    is_unused(symbol.name))
		return;
	text = symbol.text.at;
	table = strchr(text, '\t') ? &ksyms->of_modules : &ksyms->core;
	if (table == &ksyms->core && ksyms->loaded)
		return;
	vec_push(&table->symbols, (struct ksym){ symbol.address, table->text.len });
	bytebuf_string(&table->text, text);
	if (!ksyms->redact && is_section_symbol(symbol.name.at))
		emit_line(ksyms, symbol.address, text);
}

/* Hashes each module's name, size and address, but not its ever-changing reference count. */
static u64 hash_modules(const struct ksyms *ksyms)
{
	struct bytebuf text = {};
	u32 field = 0;
	u64 hash = 0;

	os_read(&text, AT_FDCWD, "%s", ksyms->modules);
	for (u32 i = 0; i < text.len; i++) {
		field = text.at[i] == '\n' ? 0 : field + (text.at[i] == ' ');
		if (field < 2 || field == 5)
			hash = hash_pair(hash, text.at[i]);
	}
	vec_free(&text);
	return hash;
}

/* kallsyms is sorted for the core kernel but not for modules. A reload reads only the modules. */
void ksyms_load(struct ksyms *ksyms)
{
	FILE *file = fopen(ksyms->kallsyms, "re");
	char line[1024];

	if (!file)
		return;
	ksyms->modules_hash = hash_modules(ksyms);
	ksyms->of_modules.symbols.len = 0;
	ksyms->of_modules.text.len = 0;
	while (fgets_unlocked(line, sizeof(line), file))
		add_line(ksyms, line);
	fclose(file);
	vec_sort_by(&ksyms->of_modules.symbols, UP(address), UP(text));
	ksyms->loaded = ksyms->core.symbols.len;
}

void ksyms_free(struct ksyms *ksyms)
{
	vec_free(&ksyms->core.symbols);
	vec_free(&ksyms->core.text);
	vec_free(&ksyms->of_modules.symbols);
	vec_free(&ksyms->of_modules.text);
	map_free(&ksyms->serials);
}

/* Emits the symbol at index @end - 1, and all its aliases, with the address @address. */
static void emit_aliases(struct ksyms *ksyms, struct ksym_table *table, u32 end, u64 address)
{
	const struct ksym *symbols = table->symbols.at;
	u32 first = end - 1;

	while (first && symbols[first - 1].address == symbols[end - 1].address)
		first--;
	for (u32 i = first; i < end; i++)
		if (ksyms->redact || !is_section_symbol(table->text.at + symbols[i].text + 2))
			emit_line(ksyms, address, table->text.at + symbols[i].text);
}

static void emit_once(struct ksyms *ksyms, struct ksym_table *table, u32 end)
{
	struct ksym *symbol = &table->symbols.at[end - 1];

	if (!symbol->emitted_at)
		emit_aliases(ksyms, table, end, symbol->address);
	symbol->emitted_at = 1;
}

static u64 serial_number(struct ksyms *ksyms, u64 address)
{
	u32 serial = map_get(&ksyms->serials, address, 0);

	if (serial != NONE)
		return serial;
	serial = min(FIRST_SERIAL + ksyms->serials.len * 8, REDACTED_MARKER - 8U);
	map_set(&ksyms->serials, address, 0, serial);
	return serial;
}

static u64 redact_address(struct ksyms *ksyms, struct ksym_table *table, u32 end, u64 address)
{
	struct ksym *symbol = &table->symbols.at[end - 1];
	u64 size = MAX_SYMBOL_SIZE;

	if (!symbol->emitted_at) {
		if (ksyms->redacted_bytes > UINT32_MAX - FIRST_REDACTED - 2 * MAX_SYMBOL_SIZE)
			return serial_number(ksyms, address);
		if (end < table->symbols.len)
			size = min(size, symbol[1].address - symbol->address);
		symbol->emitted_at = FIRST_REDACTED + ksyms->redacted_bytes;
		ksyms->redacted_bytes += (size + 16) & ~15;
		emit_aliases(ksyms, table, end, symbol->emitted_at);
		emit_line(ksyms, symbol->emitted_at + size, END_MARK);
	}
	return symbol->emitted_at + (address - symbol->address);
}

u64 ksyms_use(struct ksyms *ksyms, u64 address)
{
	struct ksym_table *const tables[] = { &ksyms->core, &ksyms->of_modules }, *table = NULL;
	u64 offset = MAX_SYMBOL_SIZE;
	u32 end = 0;

	if (ksyms->loaded && !ksyms->modules_checked && hash_modules(ksyms) != ksyms->modules_hash)
		ksyms_load(ksyms);
	ksyms->modules_checked = true;

	for (u32 i = 0; i < ARRAY_SIZE(tables); i++) {
		u32 count = vec_count_until(&tables[i]->symbols, address, address);

		if (count && address - tables[i]->symbols.at[count - 1].address < offset) {
			table = tables[i];
			end = count;
			offset = address - table->symbols.at[count - 1].address;
		}
	}
	if (ksyms->redact)
		return table ? redact_address(ksyms, table, end, address) :
			       serial_number(ksyms, address);
	if (!table)
		return address;
	/* Readers assume that a symbol ends where the next one begins, so emit that too. */
	emit_once(ksyms, table, end);
	if (end < table->symbols.len)
		emit_once(ksyms, table, vec_count_until(&table->symbols, address,
							table->symbols.at[end].address));
	return address;
}

u64 ksyms_use_marker(struct ksyms *ksyms, u64 address)
{
	if (ksyms->loaded)
		return ksyms_use(ksyms, address);
	if (ksyms->redact)
		address = REDACTED_MARKER;
	if (!ksyms->marker_emitted) {
		emit_line(ksyms, address, "t tracing_mark_write");
		emit_line(ksyms, address + 1, END_MARK);
		ksyms->marker_emitted = true;
	}
	return address;
}
