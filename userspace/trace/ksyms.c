// SPDX-License-Identifier: GPL-2.0
#include "trace/redact.h"
#include "trace/parse.h"
#include "util/os.h"

/* An address that is further than this from the previous symbol has no symbol. */
#define MAX_SYMBOL_SIZE		(1 << 20)
#define MAX_STEP		(MAX_SYMBOL_SIZE + UINT64_C(16))

/* Redacted addresses are laid out as serial numbers, the marker's symbol, and the other symbols. */
#define FIRST_SERIAL		0x1000
#define REDACTED_MARKER		0x10000000
#define FIRST_REDACTED		0x10001000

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
	vec_push(&table->symbols, (struct ksym){ symbol.address, .text = table->text.len });
	bytebuf_string(&table->text, text);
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

/* Emits the symbol at @index and all its aliases, unless that has been done. */
static void emit(struct ksyms *ksyms, struct ksym_table *table, u32 index)
{
	const struct ksym *symbols = table->symbols.at;

	if (index >= table->symbols.len || !table->text.at[symbols[index].text])
		return;
	while (index && symbols[index - 1].address == symbols[index].address)
		index--;
	for (u32 i = index; i < table->symbols.len && symbols[i].address == symbols[index].address;
	     i++) {
		emit_line(ksyms, ksyms->redact ? symbols[i].redacted : symbols[i].address,
			  table->text.at + symbols[i].text);
		table->text.at[symbols[i].text] = '\0';
	}
}

/*
 * False addresses keep the order and the sizes of symbols, by which readers tell what section an
 * address is in. They do not depend on where the kernel was loaded.
 */
static void place_symbols(struct ksyms *ksyms, struct ksym_table *table)
{
	u64 previous = 0;

	/* Sorting takes a copy, and the kernel's own symbols come in order. */
	for (u32 i = 1; i < table->symbols.len; i++)
		if (table->symbols.at[i].address < table->symbols.at[i - 1].address)
			vec_sort_by(&table->symbols, UP(address), UP(text));
	vec_for_each(symbol, &table->symbols) {
		ksyms->redacted_bytes += previous ? min(symbol->address - previous, MAX_STEP) : 0;
		symbol->redacted = FIRST_REDACTED + ksyms->redacted_bytes;
		previous = symbol->address;
	}
	ksyms->redacted_bytes += MAX_STEP;
	vec_for_each(symbol, &table->symbols)
		if (is_section_symbol(table->text.at + symbol->text + strlen("t ")))
			emit(ksyms, table, symbol - table->symbols.at);
}

/* A reload reads only the modules. */
void ksyms_read(struct ksyms *ksyms, FILE *file)
{
	char line[1024];

	ksyms->of_modules.symbols.len = 0;
	ksyms->of_modules.text.len = 0;
	while (fgets_unlocked(line, sizeof(line), file))
		add_line(ksyms, line);
	fclose(file);
	if (!ksyms->loaded)
		place_symbols(ksyms, &ksyms->core);
	place_symbols(ksyms, &ksyms->of_modules);
	ksyms->loaded = ksyms->core.symbols.len;
}

void ksyms_load(struct ksyms *ksyms)
{
	FILE *file = fopen(ksyms->kallsyms, "re");

	ksyms->modules_hash = hash_modules(ksyms);
	if (file)
		ksyms_read(ksyms, file);
}

void ksyms_free(struct ksyms *ksyms)
{
	vec_free(&ksyms->core.symbols);
	vec_free(&ksyms->core.text);
	vec_free(&ksyms->of_modules.symbols);
	vec_free(&ksyms->of_modules.text);
	map_free(&ksyms->serials);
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
	if (!table && ksyms->redact)
		return min(FIRST_SERIAL + map_number(&ksyms->serials, address, 0) * UINT64_C(8),
			   REDACTED_MARKER - UINT64_C(8));
	if (!table)
		return address;
	/* A symbol ends where the next begins, and a return address can be just past its end. */
	emit(ksyms, table, end - 1);
	emit(ksyms, table, end);
	if (!offset)
		emit(ksyms, table, vec_count_until(&table->symbols, address, address - 1) - 1);
	return ksyms->redact ? table->symbols.at[end - 1].redacted + offset : address;
}

u64 ksyms_use_marker(struct ksyms *ksyms, u64 address)
{
	if (ksyms->loaded)
		return ksyms_use(ksyms, address);
	if (ksyms->redact)
		address = REDACTED_MARKER;
	if (!ksyms->marker_emitted) {
		emit_line(ksyms, address, "t tracing_mark_write");
		emit_line(ksyms, address + 1, "t end_of_symbol");
		ksyms->marker_emitted = true;
	}
	return address;
}
