// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

/* These limit the text. JSON has every row. */
#define MAX_VICTIMS	10
#define MAX_CAUSES	3

static const struct column delay_columns[] = {
	{ "comm", "CLIENT" }, { "pid", "PID" }, { "total_ns", "DELAYED" },
	{ "by_comm", "BY" }, { "by_pid", "PID" }, { "ns", "FOR" }, { NULL, "SHARE" },
	{ "ring_ns", "ON A RING" }, { "dependency_ns", "DEPENDENCY" }, { "fence_ns", "FENCE" },
};

struct delay_rows {
	const struct delays *delays;
	bool text;
	const struct delay *shown[MAX_VICTIMS * MAX_CAUSES];	/* in text */
};

static void fill_delay(const struct table *table, u32 row, struct cell *cells)
{
	const struct delay_rows *rows = table->context;
	const struct delay *delay = rows->text ? rows->shown[row] : &rows->delays->list.at[row];

	cells_task(rows->delays->model, delay->victim, &cells[1], &cells[0]);
	cells[2] = cell_duration(delay->victim_ns);
	cells_task(rows->delays->model, delay->by, &cells[4], &cells[3]);
	cells[5] = cell_duration(delay->ns);
	cells[6] = cell_share(delay->ns, delay->victim_ns);
	for (int kind = 0; kind < DELAY_KINDS; kind++)
		if (delay->by_kind[kind] || !rows->text)
			cells[7 + kind] = cell_duration(delay->by_kind[kind]);
}

void delays_write(const struct delays *delays, enum format format, FILE *out)
{
	struct delay_rows rows = { delays, format == FORMAT_TEXT };
	struct table table = TABLE(delay_columns, delays->list.len, fill_delay, &rows);
	u32 victims = 0, causes = 0;

	if (!rows.text) {
		json_put_table(out, "delays", &table);
		return;
	}
	table.rows = 0;
	vec_for_each(delay, &delays->list) {
		if (delay == delays->list.at || delay->victim != delay[-1].victim) {
			if (victims++ == MAX_VICTIMS)
				break;
			causes = 0;
		}
		if (causes++ < MAX_CAUSES)
			rows.shown[table.rows++] = delay;
	}
	table_write_section(&table, "Who delayed whom", out);
	text_put_more(out, delays->list.len, table.rows, "--json has them");
}
