/* SPDX-License-Identifier: GPL-2.0 */
/* The flight recorder's memory: the newest pages of each buffer, and snapshots of them. */
#ifndef RECORD_HISTORY_H
#define RECORD_HISTORY_H

#include "record/store/store.h"

struct history;

/* It takes at most @budget bytes. */
struct history *history_new(const struct store_setup *setup, u64 budget);
void history_free(struct history *history);

/* @now is when the piece was read. To make room, the fullest buffer loses its oldest pieces. */
int history_add(struct history *history, const struct raw_page *raw, s64 now);
/* Drops what was read before @time. */
void history_forget(struct history *history, s64 time);

/*
 * Writes a snapshot; see recorder.h for @update and @hold. One that would pass the size limit is
 * cut down to fit, if it can be, and then this returns -EFBIG without a message.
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
