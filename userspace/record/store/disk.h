/* SPDX-License-Identifier: GPL-2.0 */
/* Stores a recording in a spool, and converts that to a trace.dat at the end. */
#ifndef RECORD_DISK_H
#define RECORD_DISK_H

#include <limits.h>

#include "record/store/store.h"

struct disk;

/* Creates the spool. A spool that an earlier run left is renamed and kept. */
int disk_open(struct disk **result, const struct store_setup *setup);
/* Removes the spool, unless it holds pages that are nowhere else. */
void disk_close(struct disk *disk);
/* For exit(): removes the spool only if it is still empty. This allocates nothing. */
void disk_abandon(struct disk *disk);

/* Writes all that is known when recording begins. */
int disk_begin(struct disk *disk);
/* These two fail with -EFBIG at the size limit, or as write() does. They leave no message. */
int disk_add(struct disk *disk, const struct raw_page *raw);
/* Writes what is new in the head and the metadata, and starts an asynchronous sync. */
int disk_checkpoint(struct disk *disk);
void disk_add_task(struct disk *disk, const struct meta_task *task);
/* Returns true if a write has failed. */
bool disk_has_failed(const struct disk *disk);
/* Returns how many of @wanted tasks the trace can name within the size limit. */
u32 disk_room_for_tasks(const struct disk *disk, u32 wanted);

/* Returns the size of the trace, which is an estimate until disk_finish(). */
u64 disk_size(const struct disk *disk);
/* Writes the trace, and sets @saved to its name. A @failed run replaces no existing file. */
int disk_finish(struct disk *disk, bool failed, char saved[PATH_MAX]);

/* Converts the spool that a killed recorder left at @path. @output is replaced only on success. */
int spool_recover(const char *path, const char *output, struct diag *diag);

#endif
