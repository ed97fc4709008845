// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for a DRM scheduler that was built with other headers. It has the
 * tracepoints and functions that gpuline looks for, but its jobs are laid out
 * differently, and full of poison: a probe that read one would oops.
 */
#include <linux/module.h>
#include <linux/poison.h>
#include <linux/string.h>

#define CREATE_TRACE_POINTS
#include "alien_trace.h"

struct drm_sched_job {
	u8 unlike_the_headers[1024];
};

/* Under the real name, modpost and depmod would link the test GPU to this module. */
void alien_sched_push_job(struct drm_sched_job *job)
{
	trace_drm_sched_job_queue(job, job);
	trace_drm_sched_job_unschedulable(job, job);
	trace_drm_sched_job_run(job, job);
}
EXPORT_SYMBOL(alien_sched_push_job);

static __used int drm_sched_fence_release_scheduled(void)
{
	return 1;
}

static __used int drm_sched_fence_release_finished(void)
{
	return 2;
}

static __used int drm_sched_job_timedout(void)
{
	return 3;
}

static int push_job(const char *value, const struct kernel_param *param)
{
	static struct drm_sched_job job;

	memset(&job, POISON_FREE, sizeof(job));
	alien_sched_push_job(&job);
	return 0;
}

module_param_call(push, push_job, NULL, NULL, 0200);
MODULE_PARM_DESC(push, "Write anything to take one job through the tracepoints");

MODULE_DESCRIPTION("A DRM scheduler whose structures gpuline must not read");
MODULE_LICENSE("GPL");
