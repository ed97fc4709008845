/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's memory: the newest pages of each buffer, and snapshots of them. */
#ifndef RECORD_HISTORY_H
#define RECORD_HISTORY_H

#include "record/store/store.h"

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
 * Writes a snapshot; see recorder.h for @update and @hold. If it would exceed the size limit, it is
 * shortened to fit where possible, and this returns -EFBIG without a message.
 */
int history_save(struct history *history, bool update, s64 hold);

struct history_totals {
	u32 snapshots;
	u32 writes;
	u64 size;
	const char *last;	/* NULL before the first */
};

const struct history_totals *history_totals(const struct history *history);

#endif
