// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/cause.h"

const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSES] = {
		[CAUSE_UNKNOWN] = "unknown",
		[CAUSE_EXECUTION] = "execution",
		[CAUSE_DEVICE] = "device",
		[CAUSE_SCHEDULER] = "scheduler",
		[CAUSE_FENCE] = "fence",
		[CAUSE_TIMEOUT] = "timeout",
		[CAUSE_LOCK] = "lock",
		[CAUSE_CPU] = "cpu",
		[CAUSE_SLEEP] = "sleep",
		[CAUSE_RUNNING] = "running",
	};

	return names[cause];
}

const char *detail_name(enum detail detail)
{
	static const char *const names[DETAILS] = {
		[DETAIL_LOST] = "missing_events",
		[DETAIL_NO_DEPS] = "no_dependencies",
		[DETAIL_DEP_END] = "dependency_end",
		[DETAIL_NOT_QUEUED] = "not_queued",
		[DETAIL_AMBIGUOUS] = "ambiguous_ring",
		[DETAIL_NO_SWITCHES] = "no_task_state",
		[DETAIL_CYCLE] = "cycle",
		[DETAIL_RECOVERY] = "recovery",
		[DETAIL_LITTLE_CORE] = "little_core",
		[DETAIL_INTERRUPT] = "interrupt",
		[DETAIL_VBLANK] = "vblank",
	};

	return names[detail];
}

const char *side_name(enum side side)
{
	static const char *const names[SIDES] = {
		[SIDE_UNKNOWN] = "unknown",
		[SIDE_GPU] = "gpu",
		[SIDE_CPU] = "cpu",
		[SIDE_FENCE] = "fence",
	};

	return names[side];
}

enum side cause_side(enum cause cause)
{
	if (cause == CAUSE_UNKNOWN)
		return SIDE_UNKNOWN;
	if (cause == CAUSE_FENCE)
		return SIDE_FENCE;
	return cause_is_task(cause) ? SIDE_CPU : SIDE_GPU;
}
