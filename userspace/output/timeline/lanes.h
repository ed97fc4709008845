/* SPDX-License-Identifier: GPL-2.0 */
/* The timeline in a terminal: a lane for each ring, and under it a row for each client. */
#ifndef OUTPUT_LANES_H
#define OUTPUT_LANES_H

#include <stdio.h>

#include "analysis/summary/summary.h"

/* Returns 0 or -ENOMEM. Every distinction is made by characters; @colour only repeats it. */
int lanes_write(const struct summary *summary, int width, bool colour, FILE *out);

#endif
