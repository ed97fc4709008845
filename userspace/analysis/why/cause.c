// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/cause.h"

const struct cause_info cause_info[CAUSES] = {
	[CAUSE_UNKNOWN] = { "unknown", SIDE_UNKNOWN },
	[CAUSE_EXECUTION] = { "execution", SIDE_GPU },
	[CAUSE_DEVICE] = { "device", SIDE_GPU },
	[CAUSE_SCHEDULER] = { "scheduler", SIDE_GPU },
	[CAUSE_DRIVER] = { "driver", SIDE_GPU },
	[CAUSE_FENCE] = { "fence", SIDE_FENCE },
	[CAUSE_TIMEOUT] = { "timeout", SIDE_GPU },
	[CAUSE_LOCK] = { "lock", SIDE_CPU },
	[CAUSE_CPU] = { "cpu", SIDE_CPU },
	[CAUSE_SLEEP] = { "sleep", SIDE_CPU },
	[CAUSE_RUNNING] = { "running", SIDE_CPU },
};
