// SPDX-License-Identifier: GPL-2.0
/* __assign_str() takes its source from the field's declaration. */
#include <linux/stringify.h>
#include <trace/stages/stage6_event_callback.h>

const char feature[] = __stringify(__assign_str(field));
