/* SPDX-License-Identifier: GPL-2.0 */
/* The whole terminal, through ncurses, for text that is redrawn in place. */
#ifndef OUTPUT_SCREEN_H
#define OUTPUT_SCREEN_H

#include "util/base.h"

struct screen;

/* NULL if the terminal cannot be driven. */
struct screen *screen_open(void);
/* Puts the terminal back. Safe on NULL. */
void screen_close(struct screen *screen);

/* The lines that screen_show() has for text. */
int screen_height(const struct screen *screen);
/* @text is safe already, and @footer is made so. Both are cut to fit; column titles stand out. */
void screen_show(struct screen *screen, const char *text, const char *footer);
/* The next key that is waiting, or 0. Notices a change of size too. */
int screen_key(struct screen *screen);

#endif
