// SPDX-License-Identifier: GPL-2.0
/* Steps through a table, and writes it as aligned text or as CSV. */
#include "output/common/table.h"
#include "output/common/phrase.h"

#define GUTTER		2
#define LIST_INDENT	"        "
/* One very long name overflows its own row, and does not widen every other. */
#define MAX_WIDTH	60

static struct short_text cell_exact_text(const struct cell *cell)
{
	struct short_text out;

	*cell_put_exact(out.text, cell) = '\0';
	return out;
}

/* Like cell_exact_text(), but with units and names for a human reader. */
static struct short_text human_text(const struct table *table, const struct cell *cell)
{
	switch (cell->type) {
	case CELL_UNKNOWN:
	case CELL_TEXT:
		return (struct short_text){ "-" };
	case CELL_BOOL:
		return cell->number ? (struct short_text){ "yes" } : (struct short_text){ "no" };
	case CELL_DURATION:
		return units_duration(cell->number);
	case CELL_CHANGE:
		return short_phrase("%c%.40s", cell->number < 0 ? '-' : '+',
				    units_duration(llabs(cell->number)).text);
	case CELL_GROWTH:
		return short_phrase("%+.1f%%", 100 * cell->share);
	case CELL_TIME:
		return units_seconds(time_between(table->origin, cell->number));
	case CELL_ERRNO:
		return units_errno((int)cell->number);
	case CELL_RATE:
		return short_phrase("%.1f", cell->share);
	case CELL_SHARE:
		if (cell->share > 0 && cell->share < 0.0005)
			return (struct short_text){ "<0.1%" };
		return short_phrase("%.1f%%", 100 * cell->share);
	default:
		return cell_exact_text(cell);
	}
}

/* Writes the cell unless @out is NULL, and returns its width. */
static int put_cell(const struct table *table, const struct cell *cell, FILE *out)
{
	const struct cell *items = cell->type == CELL_LIST ? cell->list.items : cell;
	int width = 0;

	for (u32 i = 0; i < (cell->type == CELL_LIST ? cell->list.count : 1); i++) {
		struct short_text number = human_text(table, &items[i]);
		const char *text = items[i].type == CELL_TEXT ? items[i].text : number.text;
		bool marked = items[i].estimate && items[i].type && *number.text != '<';

		if (out) {
			fputs(i ? " " : "", out);
			fputs(marked ? "~" : "", out);
			text_put(out, text);
		}
		width += !!i + marked + text_width(text);
	}
	return width;
}

static void measure_row(struct table *table)
{
	for (u32 i = 0; i < table->row.count; i++) {
		struct column_layout *layout = &table->layout[i];
		enum cell_type type = table->row.cells[i].type;
		int width;

		if (!table->row.columns[i].title || type == CELL_UNKNOWN)
			continue;
		width = put_cell(table, &table->row.cells[i], NULL);
		layout->width = max(layout->width, min(width, MAX_WIDTH));
		layout->shown |= width > 0;
		layout->left |= type == CELL_TEXT || type == CELL_LIST || type == CELL_FENCE ||
				type == CELL_ERRNO;
	}
}

static void put_text_row(const struct table *table, FILE *out)
{
	const struct column_layout *layout = table->layout;
	const struct cell *cells = table->row.cells;
	int spaces = 0;		/* held back, so that no line ends in white space */

	for (u32 i = 0; i < table->row.count; i++) {
		int width, pad;

		if (!layout[i].shown)
			continue;
		width = put_cell(table, &cells[i], NULL);
		pad = max(layout[i].width - width, 0);
		if (!layout[i].left)
			spaces += pad;
		for (; width && spaces; spaces--)
			putc_unlocked(' ', out);
		put_cell(table, &cells[i], out);
		spaces += GUTTER + (layout[i].left ? pad : 0);
	}
	putc('\n', out);
	for (u32 i = 0; i < table->row.count; i++)
		if (table->row.columns[i].below && cells[i].type == CELL_LIST)
			for (u32 n = 0; n < cells[i].list.count; n++)
				text_printf(out, LIST_INDENT "%s\n", cells[i].list.items[n].text);
}

static void put_titles(struct table *table, FILE *out)
{
	for (u32 i = 0; i < table->row.count; i++) {
		const char *title = table->row.columns[i].title;

		table->row.cells[i] = cell_text(title);
		table->layout[i].width = max(table->layout[i].width, text_width(title ?: ""));
		table->layout[i].shown |= title && !table->shown;
	}
	if (!table->alone)
		fprintf(out, table->heading ? "\n%s\n" : "\n", table->heading);
	put_text_row(table, out);
}

static void put_csv_cell(const struct cell *cell, FILE *out)
{
	const struct cell *items = cell->type == CELL_LIST ? cell->list.items : cell;
	u32 count = cell->type == CELL_LIST ? cell->list.count : 1;
	bool quote = false;

	for (u32 i = 0; i < count; i++)
		quote |= items[i].type == CELL_TEXT && strpbrk(items[i].text, ",;\"");
	fputs(quote ? "\"" : "", out);
	for (u32 i = 0; i < count; i++) {
		fputs(i ? " " : "", out);
		if (items[i].type != CELL_TEXT) {
			fputs(cell_exact_text(&items[i]).text, out);
			continue;
		}
		/* A spreadsheet would take these for the start of a formula. */
		if (strspn(items[i].text + strspn(items[i].text, " "), "=+-@"))
			putc('\'', out);
		text_put_escaping(out, items[i].text, '"');
	}
	fputs(quote ? "\"" : "", out);
}

static void put_csv_row(const struct table_row *row, bool keys, FILE *out)
{
	const char *separator = "";

	for (u32 i = 0; i < row->count; i++) {
		if (!row->columns[i].key)
			continue;
		fputs(separator, out);
		if (keys)
			fputs(row->columns[i].key, out);
		else
			put_csv_cell(&row->cells[i], out);
		separator = ",";
	}
	putc('\n', out);
}

/* Takes a table's @cells for *@row, which at first is NONE, and moves on to the next. */
bool table_next(struct cell *cells, u32 *row)
{
	struct table *table = (void *)((char *)cells - offsetof(struct table, row.cells));
	bool text = table->format == FORMAT_TEXT;

	if (*row == NONE) {
		table->shown = text && table->hint ? min(table->rows, table->limit) : table->rows;
		table->measuring = text && (table->shown || table->alone);
	}
	if (table->format == FORMAT_JSON)
		json_put_step(table, *row);
	else if (!text)
		put_csv_row(&table->row, *row == NONE, table->out);
	else if (table->measuring)
		measure_row(table);
	else if (*row != NONE)
		put_text_row(table, table->out);

	if (++*row == table->shown && table->measuring) {
		put_titles(table, table->out);
		table->measuring = false;
		*row = 0;
	}
	memset(cells, 0, table->row.count * sizeof(*cells));
	if (*row == table->shown)
		text_put_more(table->out, table->rows, table->shown, table->hint);
	return *row < table->shown;
}
