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

void delays_write(const struct delays *delays, enum format format, FILE *out)
{
	const struct delay *shown[MAX_VICTIMS * MAX_CAUSES];
	u32 victims = 0, causes = 0, count = 0;
	bool text = format == FORMAT_TEXT;

	vec_for_each(delay, &delays->list) {
		if (delay == delays->list.at || delay->victim != delay[-1].victim) {
			if (victims++ == MAX_VICTIMS)
				break;
			causes = 0;
		}
		if (causes++ < MAX_CAUSES)
			shown[count++] = delay;
	}
	table_for_each(i, cells, delay_columns, delays->list.len, format, out, "delays",
		       "Who delayed whom", count, SEE_JSON) {
		const struct delay *delay = text ? shown[i] : &delays->list.at[i];

		cells_task(delays->model, delay->victim, &cells[1], &cells[0]);
		cells[2] = cell_duration(delay->victim_ns);
		cells_task(delays->model, delay->by, &cells[4], &cells[3]);
		cells[5] = cell_duration(delay->ns);
		cells[6] = cell_share(delay->ns, delay->victim_ns);
		for (int kind = 0; kind < DELAY_KINDS; kind++)
			if (delay->by_kind[kind] || !text)
				cells[7 + kind] = cell_duration(delay->by_kind[kind]);
	}
}
