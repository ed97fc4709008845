// SPDX-License-Identifier: GPL-2.0
/* Constructors for table cells, which keep an unknown value distinct from zero. */
#include "output/common/table.h"

struct cell cell_text(const char *text)
{
	return (struct cell){ .type = text ? CELL_TEXT : CELL_UNKNOWN, .text = text };
}

struct cell cell_pid(s32 pid)
{
	return (struct cell){ .type = pid == PID_UNKNOWN ? CELL_UNKNOWN : CELL_INT, .number = pid };
}

struct cell cell_duration(s64 ns)
{
	return (struct cell){ .type = time_known(ns) ? CELL_DURATION : CELL_UNKNOWN, .number = ns };
}

struct cell cell_time(s64 ns)
{
	return (struct cell){ .type = time_known(ns) ? CELL_TIME : CELL_UNKNOWN, .number = ns };
}

struct cell cell_share(s64 part, s64 total)
{
	if (part < 0 || total <= 0)
		return (struct cell){};
	return (struct cell){ .type = CELL_SHARE, .share = (double)part / (double)total };
}

struct cell cell_estimate(struct cell cell)
{
	cell.estimate = true;
	return cell;
}

struct cell cell_if(bool known, struct cell cell)
{
	return known ? cell : (struct cell){};
}

void cells_task(const struct model *model, u32 task, struct cell *pid, struct cell *comm)
{
	*pid = cell_pid(task_pid(model, task));
	*comm = cell_text(task_comm(model, task));
}

void cells_ring(const struct model *model, u32 ring, struct cell *dev, struct cell *name)
{
	*dev = cell_text(ring == NONE ? NULL : model_name(model, model->rings.at[ring].dev));
	*name = cell_text(ring == NONE ? NULL : model_name(model, model->rings.at[ring].name));
}

void cells_percentiles(const struct percentiles *percentiles, struct cell *cells)
{
	cells[0] = cell_duration(percentiles->p50);
	cells[1] = cell_duration(percentiles->p99);
	cells[2] = cell_duration(percentiles->max);
}
