/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a list of jobs. Every command that lists jobs uses the same columns. */
#ifndef OUTPUT_JOBS_H
#define OUTPUT_JOBS_H

#include "output/common/json.h"

/* @name is the key in JSON. In text it is a section's heading, and leaves out the dependencies. */
void jobs_write(const struct model *model, const struct job_list *jobs, enum format format,
		const char *name, FILE *out);

/* Fills five cells for the job at @index: fence, pid, comm, dev and ring. */
void cells_job(const struct model *model, u32 index, struct cell *cells);

#endif
