/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a list of jobs. Every command that lists jobs uses the same columns. */
#ifndef OUTPUT_JOBS_H
#define OUTPUT_JOBS_H

#include "output/common/json.h"

/* The order in which tables show the phases of a job. */
extern const enum job_phase phase_order[JOB_PHASES];

void jobs_write(const struct model *model, const struct job_list *jobs, enum format format,
		const struct diag *diag, FILE *out);
/* Writes a section of a text report, without the dependencies. */
void jobs_write_section(const struct model *model, const struct job_list *jobs,
			const char *heading, FILE *out);
void jobs_write_json(const struct model *model, const struct job_list *jobs, const char *key,
		     FILE *out);

/* Fills five cells for the job at @index: fence, pid, comm, dev and ring. */
void cells_job(const struct model *model, u32 index, struct cell *cells);

#endif
