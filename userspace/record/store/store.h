/* SPDX-License-Identifier: GPL-2.0 */
/* Where a recording's pages go: to a spool that becomes the trace, or to memory for snapshots. */
#ifndef RECORD_STORE_H
#define RECORD_STORE_H

#include "trace/dat_writer.h"

/* The settings of a disk or a history. It must outlive them; what it points to keeps changing. */
struct store_setup {
	const char *path;
	bool public;		/* others may read the files */
	u64 max_size;		/* 0 for none */
	struct page_layout page;
	u32 cpus;
	const struct dat_head *head;
	struct meta *meta;
	u32 tasks;		/* how many tasks the file will name */
	struct diag *diag;
};

#endif
