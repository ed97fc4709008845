/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises timeouts and commits among the system's work items, by their functions. */
#ifndef _GPULINE_WORK_H
#define _GPULINE_WORK_H

enum gpuline_work_kind {
	/* These functions run an atomic state's commit_work. */
	GPULINE_WORK_HELPER_COMMIT,
	GPULINE_WORK_I915_COMMIT,
	GPULINE_WORK_XE_COMMIT,
	GPULINE_WORK_NOUVEAU_COMMIT,
	GPULINE_WORK_COMMIT_KINDS,
	/* This one runs a scheduler's work_tdr. */
	GPULINE_WORK_TIMEOUT = GPULINE_WORK_COMMIT_KINDS,
	GPULINE_WORK_KINDS
};

void gpuline_work_watch(enum gpuline_work_kind kind, unsigned long func);
void gpuline_work_unwatch(enum gpuline_work_kind kind);
int gpuline_work_init(void);
void gpuline_work_exit(void);

#endif /* _GPULINE_WORK_H */
