/* SPDX-License-Identifier: GPL-2.0 */
/* Where a recording's pages go: to a spool that becomes the trace, or to memory for snapshots. */
#ifndef RECORD_STORE_H
#define RECORD_STORE_H

#include "trace/dat_writer.h"
#include "util/tempfile.h"

/* What has been written so far. */
struct store_totals {
	u64 size;		/* of all snapshots; or of the trace, estimated until the end */
	u32 snapshots;
	u32 writes;		/* of a snapshot, new or updated */
	char last[PATH_MAX];	/* the file written last; empty before the first */
};

/* The settings of a disk or a history. It must outlive them; what it points to keeps changing. */
struct store_setup {
	const char *path;
	bool public;		/* others may read the files */
	u64 max_size;		/* UINT64_MAX for none */
	struct page_layout page;
	u32 cpus;
	const struct dat_head *head;
	struct meta *meta;
	u32 tasks;		/* how many tasks the file will name */
	struct store_totals *totals;
	struct diag *diag;
};

/* The longest path that is accepted, which leaves room for a suffix. */
#define OUTFILE_MAX_PATH	(PATH_MAX - 64)

/* Rejects a @path that cannot become a trace. @resolved is @path, or its target if it is a link. */
int outfile_check(const char *path, char resolved[OUTFILE_MAX_PATH], struct diag *diag);

/* Calls tempfile_create(), and makes the sudo user the owner of the file. */
int outfile_create(struct tempfile *file, const char *path, bool public);

bool outfile_is_full(int err);
/* Explains @err, from writing @path, unless it is 0. Returns it. */
int outfile_error(struct diag *diag, int err, const char *path);

/* Stores a recording in a spool, and converts that to a trace.dat at the end. */
struct disk;

/* Creates the spool. A spool that an earlier run left is renamed and kept. */
int disk_open(struct disk **result, const struct store_setup *setup);
/* Removes the spool, unless disk_finish() has failed. This allocates nothing. */
void disk_close(struct disk *disk);

/* Writes all that is known when recording begins. */
int disk_begin(struct disk *disk);
/* These two fail with -EMSGSIZE at the size limit, or as write() does. They leave no message. */
int disk_add(struct disk *disk, const struct raw_page *raw);
/* Writes what is new in the head and the metadata, and starts an asynchronous sync. */
int disk_checkpoint(struct disk *disk);
void disk_add_task(struct disk *disk, const struct meta_task *task);

/* Writes the trace. A @failed run replaces no existing file. */
int disk_finish(struct disk *disk, bool failed);

/* Converts the spool that a killed recorder left at @path. @output is replaced only on success. */
int spool_recover(const char *path, const char *output, struct diag *diag);

/* The flight recorder's memory: the newest pages of each buffer, and snapshots of them. */
struct history;

/* The history uses at most @budget bytes. */
struct history *history_new(const struct store_setup *setup, u64 budget);
void history_free(struct history *history);

/*
 * Copies a page that was read at @now. To stay within the budget, the fullest buffer loses its
 * oldest pages. Returns -ENOMEM instead of exiting, so that the caller can still save a snapshot.
 */
int history_add(struct history *history, const struct raw_page *raw, s64 now);
/* Drops what was read before @time. */
void history_forget(struct history *history, s64 time);

/*
 * Writes a snapshot; see recorder.h for the arguments. If it would exceed the size limit, it is
 * shortened to fit where possible, and this returns -EFBIG without a message.
 */
int history_save(struct history *history, const char *reason, bool update, s64 hold);

#endif
