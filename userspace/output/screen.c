// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "output/common/text.h"
#include "output/screen.h"

struct screen {
	SCREEN *terminal;
};

struct screen *screen_open(void)
{
	struct screen *screen = calloc(1, sizeof(*screen));

	if (!screen)
		return NULL;
	/* Output is UTF-8, and sudo often leaves no locale. */
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "");
	screen->terminal = newterm(NULL, stdout, stdin);
	if (!screen->terminal) {
		free(screen);
		return NULL;
	}
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	return screen;
}

void screen_close(struct screen *screen)
{
	if (!screen)
		return;
	endwin();
	delscreen(screen->terminal);
	free(screen);
}

int screen_height(const struct screen *screen)
{
	return max(LINES - 1, 1);
}

static void show_line(int y, const char *text, size_t len, attr_t look)
{
	char *line = strndup(text, len), *fitted = NULL;
	FILE *out = line ? open_memstream(&fitted, &len) : NULL;

	if (out) {
		text_put_padded(out, line, COLS);
		fclose(out);
		attrset(look);
		mvaddstr(y, 0, fitted ?: "");
	}
	free(fitted);
	free(line);
}

/* A table's first line, which alone follows a blank one without ending a sentence or a clause. */
static bool is_title(const char *line, size_t len, bool after_blank)
{
	return after_blank && !memchr(line, ':', len) && !memchr(line, '.', len);
}

void screen_show(struct screen *screen, const char *text, const char *footer)
{
	bool after_blank = false;

	erase();
	for (int y = 0; *text && y < screen_height(screen); y++) {
		size_t len = strcspn(text, "\n");

		show_line(y, text, len, !y ? A_BOLD : is_title(text, len, after_blank) ? A_REVERSE :
										      A_NORMAL);
		after_blank = !len;
		text += len + !!text[len];
	}
	show_line(LINES - 1, footer, strlen(footer), A_DIM);
	refresh();
}

int screen_key(struct screen *screen)
{
	int key = getch();

	return key == ERR ? 0 : key;
}
