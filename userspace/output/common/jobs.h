/* SPDX-License-Identifier: GPL-2.0 */
/* A list of jobs as a table, the same in every command that lists some. */
#ifndef OUTPUT_JOBS_H
#define OUTPUT_JOBS_H

#include "model/model.h"
#include "output/common/json.h"

struct job_table {
	struct table table;
	const struct model *model;
	const u32 *jobs;
	struct cell *deps;	/* room for the longest list */
	bool brief;		/* leaves the dependencies out */
};

/* @jobs must outlive @table, which must not move. Returns 0 or -ENOMEM. */
int job_table_init(struct job_table *table, const struct model *model, const struct job_list *jobs);
void job_table_free(struct job_table *table);

void jobs_write_json(const struct model *model, const struct job_list *jobs, const char *key,
		     struct json_doc *doc);

/* Cells that other tables have too. @ring is an index or NONE. */
struct cell cell_ring_dev(const struct model *model, u32 ring);
struct cell cell_ring_name(const struct model *model, u32 ring);

#endif
