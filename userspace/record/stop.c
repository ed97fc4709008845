// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "record/stop.h"

void stop_request(struct stop *stop, enum ending ending, enum stop_kind kind, const char *fmt, ...)
{
	va_list args;

	if (stop->ending && kind != STOP_NO_ROOM)
		return;
	stop->ending = stop->ending ?: ending;
	stop->kind = kind;
	va_start(args, fmt);
	vsnprintf(stop->reason, sizeof(stop->reason), fmt, args);
	va_end(args);
}
