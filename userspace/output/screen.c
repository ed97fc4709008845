// SPDX-License-Identifier: GPL-2.0
#include <curses.h>
#include <locale.h>

#include "output/top.h"

/* The SCREEN from newterm(), while it is open. */
static void *terminal;

bool screen_open(void)
{
	/* Output is UTF-8, and sudo often leaves no locale. */
	if (!setlocale(LC_CTYPE, "C.UTF-8"))
		setlocale(LC_CTYPE, "");
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal)
		return false;
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	return true;
}

bool screen_close(void)
{
	if (!terminal)
		return false;
	endwin();
	delscreen(terminal);
	terminal = NULL;
	return true;
}

int screen_height(void)
{
	return max(LINES - 1, 1);
}

static void show_line(int y, const char *text, size_t len, attr_t look)
{
	char *line = xstrndup(text, len), *fitted = NULL;
	FILE *out = must_alloc(open_memstream(&fitted, &len));

	text_put_padded(out, line, COLS);
	if (fclose(out) || !fitted)
		out_of_memory();
	attrset(look);
	mvaddstr(y, 0, fitted);
	free(fitted);
	free(line);
}

/* A row of column titles follows a blank line and, unlike a sentence, has no punctuation. */
static bool is_title(const char *line, size_t len, bool after_blank)
{
	return after_blank && !memchr(line, ':', len) && !memchr(line, '.', len);
}

void screen_show(const char *text, const char *footer)
{
	bool after_blank = false;

	erase();
	for (int y = 0; *text && y < screen_height(); y++) {
		size_t len = strcspn(text, "\n");

		show_line(y, text, len, !y ? A_BOLD : is_title(text, len, after_blank) ? A_REVERSE :
										      A_NORMAL);
		after_blank = !len;
		text += len + !!text[len];
	}
	show_line(LINES - 1, footer, strlen(footer), A_DIM);
	refresh();
}

bool screen_wants_quit(void)
{
	for (int key; terminal && (key = getch()) != ERR;)
		if (key == 'q' || key == 'Q')
			return true;
	return false;
}
