/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of the job, ring and display events. */
#ifndef _GPULINE_EVENT_H
#define _GPULINE_EVENT_H

#include <linux/device.h>
#include <linux/sched.h>
#include <linux/siphash.h>
#include <linux/types.h>
#include <uapi/linux/gpuline.h>

struct gpuline_ring_info {
	const char *dev;
	const char *ring;
	u64 sched_id;
};

struct gpuline_submission {
	const char *driver;
	u64 client_id;
	pid_t tgid;
	u32 priority;
	u32 job_count;
	u32 credits;
	u32 credit_limit;
};

struct gpuline_dep {
	u64 context;
	u64 seqno;
	u32 flags;
};

struct gpuline_outcome {
	u64 hw_context;
	u64 hw_seqno;
	int error;
};

struct gpuline_flip {
	u64 id;
	const char *dev;
	const char *driver;
	const void *file;
	pid_t tgid;
	u32 crtc;
	u32 crtc_id;
	u32 seq;
	u32 flags;
};

struct gpuline_flip_plane {
	u64 flip_id;
	u32 crtc;
	u32 id;
};

/* sched_id is hashed with this key, so that a trace does not reveal the address. */
extern siphash_key_t gpuline_id_key;

static inline const char *gpuline_dev_name(const struct device *dev)
{
	return dev ? dev_name(dev) ?: "" : "";
}

/* Return: the job flags that describe the ring. */
static inline u32 gpuline_ring_info_init(struct gpuline_ring_info *info, const struct device *dev,
					 const char *ring, u64 sched_id)
{
	info->dev = gpuline_dev_name(dev);
	info->ring = ring ?: "";
	info->sched_id = sched_id;
	return dev ? 0 : GPULINE_JOB_NO_DEVICE;
}

/* A device that was unplugged has no driver, while its clients can still submit. */
static inline const char *gpuline_driver_name(const struct device *dev)
{
	const struct device_driver *driver = dev ? READ_ONCE(dev->driver) : NULL;

	return driver ? driver->name : "";
}

/* Return: the job flags for a submission whose client is unknown. */
static inline u32 gpuline_no_client_flags(void)
{
	return GPULINE_JOB_NO_CLIENT | (current->flags & PF_KTHREAD ? GPULINE_JOB_KERNEL : 0);
}

void gpuline_event_init(void);

#endif /* _GPULINE_EVENT_H */
