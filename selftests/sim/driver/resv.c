// SPDX-License-Identifier: GPL-2.0
/* One dma_resv per device, standing for a shared buffer, and a task that sits on it. */
#include <linux/sched/signal.h>

#include "sim.h"

void sim_resv_init(struct sim_resv *resv)
{
	drm_gem_private_object_init(&container_of(resv, struct sim_device, resv)->drm,
				    &resv->buffer, 0);
	init_waitqueue_head(&resv->wait);
}

/* A submitter's use of the buffer.  Not inlined: tests look for it as the lock's caller. */
noinline int sim_resv_reserve(struct sim_resv *resv)
{
	int err;

	atomic_inc(&resv->submitters);
	wake_up_all(&resv->wait);
	err = dma_resv_lock_interruptible(resv->buffer.resv, NULL);
	atomic_dec(&resv->submitters);
	if (!err)
		dma_resv_unlock(resv->buffer.resv);
	return err;
}

int sim_resv_hold_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_resv *resv = &to_sim_device(drm)->resv;
	const struct sim_time *args = data;
	long left;
	int err;

	if (args->ns > SIM_MAX_DURATION_NS)
		return -EINVAL;

	err = dma_resv_lock_interruptible(resv->buffer.resv, NULL);
	if (err)
		return err;

	WRITE_ONCE(resv->held, true);
	wake_up_all(&resv->wait);

	left = wait_event_interruptible_timeout(resv->wait, atomic_read(&resv->submitters),
						SIM_WAIT_JIFFIES);
	if (left > 0)
		schedule_timeout_killable(nsecs_to_jiffies(args->ns) + 1);

	WRITE_ONCE(resv->held, false);
	dma_resv_unlock(resv->buffer.resv);
	return sim_wait_result(left);
}

int sim_resv_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_resv *resv = &to_sim_device(drm)->resv;

	return sim_wait_result(wait_event_interruptible_timeout(resv->wait, READ_ONCE(resv->held),
								SIM_WAIT_JIFFIES));
}
