/* SPDX-License-Identifier: GPL-2.0 */
/* What shells, terminals, mail and the kernel's log do to a trace's text. */
#ifndef INPUT_PASTE_H
#define INPUT_PASTE_H

#include "util/span.h"

/* Whether a file that begins so can be text. */
bool paste_is_text(struct span start);
/*
 * Makes @text UTF-8 with line feeds, and without a byte-order mark or escape sequences. If that
 * takes a copy, leaves it in @owned, to be freed. Returns 0 or -ENOMEM.
 */
int paste_clean(struct span *text, char **owned);
/* The line without its quoting and its log prefixes. */
struct span paste_unquote(struct span line);

#endif
