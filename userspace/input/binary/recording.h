/* SPDX-License-Identifier: GPL-2.0 */
/* What gpuline's own recorder says about a trace, in a file or live. */
#ifndef INPUT_RECORDING_H
#define INPUT_RECORDING_H

#include "input/binary/pages.h"
#include "trace/meta.h"

/* Copies the machine, the losses and the outcome into the decoder's info. May be repeated. */
int recording_describe(struct decoder *decoder, const struct meta *meta);
/* The same for a file, whose buffers are all in @pages by now. */
int recording_apply(struct pages *pages, const struct meta *meta);

#endif
