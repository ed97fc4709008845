/* SPDX-License-Identifier: GPL-2.0 */
/* Undoes what shells, terminals, mail and the kernel's log do to a trace's text. */
#ifndef INPUT_PASTE_H
#define INPUT_PASTE_H

#include "util/span.h"

enum paste_kind {
	PASTE_TEXT,
	PASTE_TEXT_WITH_NULS,	/* such as UTF-16 without a byte-order mark; it cannot be read */
	PASTE_BINARY,
};

/* Classifies a file by its first bytes. */
enum paste_kind paste_classify(struct span start);
/*
 * Converts @text to UTF-8 with line feeds, and removes any byte-order mark and escape sequences. If
 * that needs a copy, @owned is set to it, for the caller to free. Returns -EILSEQ for UTF-16
 * that is valid only in part, and keeps that part. Any other error comes from iconv_open().
 */
int paste_clean(struct span *text, char **owned);
/* Returns the line without its quoting and its log prefixes. */
struct span paste_unquote(struct span line);

#endif
