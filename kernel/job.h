/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_JOB_H
#define _GPULINE_JOB_H

struct module;

int gpuline_job_hooks_add(const struct module *sched_module);
void gpuline_job_hooks_remove(void);

#endif /* _GPULINE_JOB_H */
