// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "input/text.h"

bool text_recognise(struct span start)
{
	return false;
}

int text_read(struct decoder *decoder, struct span text, const struct event_sink *sink)
{
	return -EINVAL;
}
