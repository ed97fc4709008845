// SPDX-License-Identifier: GPL-2.0
/* Finds the DRM scheduler's static functions. The callers serialise the updates. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cache.h>
#include <linux/printk.h>

#include "sched_code.h"
#include "symbol.h"

struct gpuline_sched_code gpuline_sched_code __read_mostly;

/*
 * Searches around @anchor, an address in the scheduler's code. @mod is NULL if the
 * scheduler is built in. The addresses cannot be learned from a queued job instead,
 * because tracing may start just before a job ends or during a hang.
 *
 * Return: false, after a message, if a function is missing.
 */
bool gpuline_sched_code_find(const struct module *mod, unsigned long anchor)
{
	struct gpuline_function functions[] = {
		{ "drm_sched_fence_release_scheduled" },
		{ "drm_sched_fence_release_finished" },
		{ "drm_sched_job_timedout" },
	};
	unsigned int i;

	gpuline_symbols_near(mod, anchor, functions, ARRAY_SIZE(functions));
	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		if (!functions[i].addr) {
			pr_err("%s lacks the function %s()\n", mod ? mod->name : "the kernel",
			       functions[i].name);
			return false;
		}
	}

	WRITE_ONCE(gpuline_sched_code.release_scheduled, functions[0].addr);
	WRITE_ONCE(gpuline_sched_code.release_finished, functions[1].addr);
	WRITE_ONCE(gpuline_sched_code.timedout, functions[2].addr);
	return true;
}

/* Call this before the scheduler is unloaded, since another module may reuse its addresses. */
void gpuline_sched_code_forget(void)
{
	WRITE_ONCE(gpuline_sched_code.release_scheduled, 0);
	WRITE_ONCE(gpuline_sched_code.release_finished, 0);
	WRITE_ONCE(gpuline_sched_code.timedout, 0);
}
