/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_FLIP_H
#define _GPULINE_FLIP_H

/* The code that has a work function of its own for nonblocking commits. */
enum gpuline_committer {
	GPULINE_COMMITTER_HELPER,
	GPULINE_COMMITTER_I915,
	GPULINE_COMMITTER_XE,
	GPULINE_COMMITTER_NOUVEAU,
	GPULINE_COMMITTERS
};

void gpuline_flip_watch(enum gpuline_committer committer, unsigned long func);
void gpuline_flip_unwatch(enum gpuline_committer committer);
int gpuline_flip_init(void);
void gpuline_flip_exit(void);

#endif /* _GPULINE_FLIP_H */
