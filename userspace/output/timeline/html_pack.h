/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The page's data is deflated and in base64. That keeps the file small enough to attach, and no
 * name from a trace ever meets the HTML parser.
 */
#ifndef OUTPUT_HTML_PACK_H
#define OUTPUT_HTML_PACK_H

#include <stdio.h>

/* A stream that packs into @out what is written to it, until fclose(). NULL without memory. */
FILE *html_pack_open(FILE *out);

#endif
