/* SPDX-License-Identifier: GPL-2.0 */
/* Traces as text: from tracefs, 'trace-cmd report' or 'perf script', and as people paste them. */
#ifndef INPUT_TEXT_H
#define INPUT_TEXT_H

#include "input/decoder.h"

/* Whether a file that begins so can be text. */
bool text_recognise(struct span start);
int text_read(struct decoder *decoder, struct span text, const struct event_sink *sink);

#endif
