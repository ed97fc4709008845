// SPDX-License-Identifier: GPL-2.0
#include "output/common/text.h"
#include "output/report/delays.h"

/* In text; JSON has them all. */
#define MAX_VICTIMS	10
#define MAX_CAUSES	3

static const struct column delay_columns[] = {
	{ "comm", "CLIENT" }, { "pid", "PID" }, { "total_ns", "DELAYED" },
	{ "by_comm", "BY" }, { "by_pid", "PID" }, { "ns", "FOR" }, { NULL, "SHARE" },
	{ "ring_ns", "ON A RING" }, { "dependency_ns", "DEPENDENCY" }, { "fence_ns", "FENCE" },
};

static void fill_delay(const struct model *model, const struct delay *delay, struct cell *cells)
{
	cells[0] = cell_text(task_comm(model, delay->victim));
	cells[1] = cell_pid(task_pid(model, delay->victim));
	cells[2] = cell_duration(delay->victim_ns);
	cells[3] = cell_text(task_comm(model, delay->by));
	cells[4] = cell_pid(task_pid(model, delay->by));
	cells[5] = cell_duration(delay->ns);
	cells[6] = cell_share(delay->ns, delay->victim_ns);
	for (int kind = 0; kind < DELAY_KINDS; kind++)
		cells[7 + kind] = cell_duration(delay->by_kind[kind]);
}

static void fill_any_delay(const void *context, u32 row, struct cell *cells)
{
	const struct delays *delays = context;

	fill_delay(delays->model, &delays->list.at[row], cells);
}

struct worst_delays {
	const struct model *model;
	const struct delay *rows[MAX_VICTIMS * MAX_CAUSES];
};

static void fill_worst_delay(const void *context, u32 row, struct cell *cells)
{
	const struct worst_delays *worst = context;
	const struct delay *delay = worst->rows[row];

	fill_delay(worst->model, delay, cells);
	for (int kind = 0; kind < DELAY_KINDS; kind++)
		cells[7 + kind] = cell_if(delay->by_kind[kind], cells[7 + kind]);
}

void delays_write_text(const struct delays *delays, FILE *out)
{
	struct worst_delays worst = { delays->model };
	struct table table = TABLE(delay_columns, 0, fill_worst_delay, &worst);
	u32 victims = 0, causes = 0;

	vec_for_each(delay, &delays->list) {
		if (delay == delays->list.at || delay->victim != delay[-1].victim) {
			if (victims++ == MAX_VICTIMS)
				break;
			causes = 0;
		}
		if (causes++ < MAX_CAUSES)
			worst.rows[table.rows++] = delay;
	}
	if (!table.rows)
		return;
	fputs("\nWho delayed whom\n", out);
	table_write_text(&table, out);
	text_put_more(out, delays->list.len, table.rows, "--json has them");
}

void delays_write_json(const struct delays *delays, struct json_doc *doc)
{
	json_doc_table(doc, "delays",
		       &TABLE(delay_columns, delays->list.len, fill_any_delay, delays));
}
