/* SPDX-License-Identifier: GPL-2.0 */
/* The output of "gpuline top": top.c formats an update, and screen.c shows it with ncurses. */
#ifndef OUTPUT_TOP_H
#define OUTPUT_TOP_H

#include <stdio.h>

#include "analysis/locks/locks.h"
#include "analysis/summary/summary.h"
#include "analysis/watch.h"
#include "output/common/phrase.h"

struct top_view {
	struct summary *summary;		/* of the last interval; its clients get sorted */
	const struct lock_summary *locks;	/* by caller */
	const struct watch *watch;
	struct phrase last_stutter;		/* or empty */
	u64 jobs_ended;				/* since the start, as are the next two */
	u64 errors;
	u64 hangs;
};

/* Shortens the lists to fit in @height lines, unless that is 0. */
void top_write(const struct top_view *view, int height, FILE *out);

/* Takes over the terminal. Returns false if ncurses does not know it. */
bool screen_open(void);
/* Restores the terminal. Returns false if the screen was not open. */
bool screen_close(void);
/* Returns the number of lines that screen_show() has for its text. */
int screen_height(void);
/* Cuts @text and @footer to fit the terminal, and highlights column titles. */
void screen_show(const char *text, const char *footer);
/* Returns true if "q" is among the pending keys. This also makes ncurses notice a resize. */
bool screen_wants_quit(void);

#endif
