/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_JOB_H
#define _GPULINE_JOB_H

struct module;
struct work_struct;

int gpuline_job_hooks_add(const struct module *sched_module);
void gpuline_job_hooks_remove(void);
void gpuline_job_timeout_started(struct work_struct *work);
void gpuline_job_timeout_ended(struct work_struct *work);

#endif /* _GPULINE_JOB_H */
