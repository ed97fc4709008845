// SPDX-License-Identifier: GPL-2.0
#include "output/common/text.h"
#include "output/report/report.h"

/* These limit the text. JSON has every row. */
#define MAX_VICTIMS	10
#define MAX_CAUSES	3

static const struct column delay_columns[] = {
	{ "comm", "CLIENT" }, { "pid", "PID" }, { "total_ns", "DELAYED" },
	{ "by_comm", "BY" }, { "by_pid", "PID" }, { "ns", "FOR" }, { NULL, "SHARE" },
	{ "ring_ns", "ON A RING" }, { "dependency_ns", "DEPENDENCY" }, { "fence_ns", "FENCE" },
};

static void fill_delay(const struct model *model, const struct delay *delay, bool hide_zero,
		       struct cell *cells)
{
	static const enum delay_kind kinds[] = { DELAY_RING, DELAY_DEPENDENCY, DELAY_FENCE };

	cells_task(model, delay->victim, &cells[1], &cells[0]);
	cells[2] = cell_duration(delay->victim_ns);
	cells_task(model, delay->by, &cells[4], &cells[3]);
	cells[5] = cell_duration(delay->ns);
	cells[6] = cell_share(delay->ns, delay->victim_ns);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (delay->by_kind[kinds[i]] || !hide_zero)
			cells[7 + i] = cell_duration(delay->by_kind[kinds[i]]);
}

static void fill_any_delay(const void *context, u32 row, struct cell *cells)
{
	const struct delays *delays = context;

	fill_delay(delays->model, &delays->list.at[row], false, cells);
}

struct worst_delays {
	const struct model *model;
	const struct delay *rows[MAX_VICTIMS * MAX_CAUSES];
};

static void fill_worst_delay(const void *context, u32 row, struct cell *cells)
{
	const struct worst_delays *worst = context;

	fill_delay(worst->model, worst->rows[row], true, cells);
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
	table_write_section(&table, "Who delayed whom", out);
	text_put_more(out, delays->list.len, table.rows, "--json has them");
}

void delays_write_json(const struct delays *delays, FILE *out)
{
	json_put_table(out, "delays",
		       &TABLE(delay_columns, delays->list.len, fill_any_delay, delays));
}
