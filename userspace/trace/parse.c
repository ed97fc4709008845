// SPDX-License-Identifier: GPL-2.0
#include "trace/parse.h"

bool parse_kallsyms_line(struct span line, struct kallsyms_line *symbol)
{
	if (!span_eat_hex(&line, &symbol->address) || line.len < strlen(" t x"))
		return false;
	span_skip(&line, 1);
	symbol->text = line;
	symbol->type = line.at[0] | 0x20;
	span_skip(&line, 2);
	symbol->name = span_split(&line, '\t');
	return symbol->type != 'a' && symbol->name.len && symbol->name.at[0] != '$';
}

static u64 count_after(struct span text, const char *label)
{
	u64 value;

	return span_number_after(text, label, &value) ? min(value, LOST_MAX) : 0;
}

bool parse_cpu_stats(struct span text, struct cpu_stats *stats)
{
	stats->overrun = count_after(text, "\noverrun:");
	stats->dropped = count_after(text, "\ndropped events:");
	stats->lost = stats->overrun + stats->dropped + count_after(text, "\ncommit overrun:");
	stats->kept = count_after(text, "entries:") + count_after(text, "\nread events:");
	return span_find(text, "\noverrun:");
}

bool parse_field_line(struct span line, struct field_line *found)
{
	struct span declaration = span_trim(span_split(&line, ';'));
	const char *end = span_end(declaration), *start;

	found->array = declaration.len && end[-1] == ']';
	if (found->array)
		end = memrchr(declaration.at, '[', declaration.len) ?: end;
	for (start = end; start > declaration.at && start[-1] != ' ' && start[-1] != '*';)
		start--;
	found->type = span_between(declaration.at, start);
	found->name = span_between(start, end);
	if (!span_number_after(line, "signed:", &found->is_signed))
		found->is_signed = false;
	return span_number_after(line, "offset:", &found->offset) &&
	       span_number_after(line, "size:", &found->size) &&
	       found->offset <= UINT16_MAX && found->size <= UINT16_MAX;
}

bool parse_format_field(struct span format, struct span name, struct field_line *found)
{
	while (span_eat_through(&format, "field:"))
		if (parse_field_line(span_split(&format, '\n'), found) &&
		    span_equal(found->name, name))
			return true;
	return false;
}

u32 parse_long_size(struct span header_page)
{
	struct field_line commit;

	if (!parse_format_field(header_page, span_of("commit"), &commit))
		return 0;
	return commit.size == sizeof(u32) || commit.size == sizeof(u64) ? commit.size : 0;
}

bool cpu_list_parse(struct cpu_list *list, const char *text)
{
	struct span rest = span_of(text);
	u64 first, last;

	memset(list, 0, sizeof(*list));
	do {
		if (!span_eat_u64(&rest, &first))
			return false;
		last = first;
		if (span_eat(&rest, "-") && (!span_eat_u64(&rest, &last) || last < first))
			return false;
		for (u64 cpu = first; cpu <= last && cpu < LIMIT_CPUS; cpu++) {
			list->count += !cpu_list_has(list, cpu);
			list->bits[cpu / 8] |= BIT(cpu % 8);
			list->end = max(list->end, cpu + 1);
		}
	} while (span_eat(&rest, ","));
	return !rest.len;
}
