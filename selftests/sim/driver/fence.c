// SPDX-License-Identifier: GPL-2.0
/* The driver's fences: those of the hardware, and foreign ones that userspace signals. */
#include <linux/slab.h>
#include <linux/sync_file.h>
#include <drm/drm_syncobj.h>

#include "sim.h"

struct sim_fence {
	struct dma_fence base;	/* first, since dma_fence_free() frees it */
	spinlock_t lock;	/* of @base */
	const char *timeline;
};

static const struct dma_fence_ops *stub_ops __ro_after_init;

/* Once, because older kernels take a lock for the stub that is not safe in interrupts. */
void __init sim_fences_init(void)
{
	struct dma_fence *stub = dma_fence_get_stub();

	stub_ops = stub->ops;
	dma_fence_put(stub);
}

static struct sim_fence *to_sim_fence(struct dma_fence *fence)
{
	return container_of(fence, struct sim_fence, base);
}

static const char *sim_fence_driver_name(struct dma_fence *fence)
{
	return SIM_DRIVER_NAME;
}

static const char *sim_fence_timeline_name(struct dma_fence *fence)
{
	return to_sim_fence(fence)->timeline;
}

static const struct dma_fence_ops sim_fence_ops = {
	.get_driver_name = sim_fence_driver_name,
	.get_timeline_name = sim_fence_timeline_name,
	SIM_FENCE_OPS_64BIT
};

/* Until sim_fence_init(), kfree() frees the result. */
struct dma_fence *sim_fence_alloc(const char *timeline)
{
	struct sim_fence *fence = kzalloc(sizeof(*fence), GFP_KERNEL);

	if (!fence)
		return NULL;

	spin_lock_init(&fence->lock);
	fence->timeline = timeline;
	return &fence->base;
}

void sim_fence_init(struct dma_fence *fence, u64 context, u64 seqno)
{
	dma_fence_init64(fence, &sim_fence_ops, &to_sim_fence(fence)->lock, context, seqno);
}

/*
 * Anyone can keep a signalled fence for as long as they like.  So that it neither
 * pins the module nor calls into it once it is gone, it gets the stub's operations.
 */
void sim_fence_signal(struct dma_fence *fence, int error)
{
	if (error)
		dma_fence_set_error(fence, error);
	dma_fence_signal(fence);
	WRITE_ONCE(fence->ops, stub_ops);
}

static void signal_foreign(struct dma_fence *fence)
{
	sim_fence_signal(fence, 0);
	dma_fence_put(fence);
}

static int create_foreign(struct sim_client *client, struct sim_fence_create *args,
			  struct drm_syncobj *syncobj)
{
	struct dma_fence *fence = sim_fence_alloc("foreign");
	int err;

	if (!fence)
		return -ENOMEM;

	args->context = dma_fence_context_alloc(1);
	if (args->flags & SIM_FENCE_WIDE_CONTEXT)
		args->context += args->context << 32;
	sim_fence_init(fence, args->context, args->seqno);
	drm_syncobj_replace_fence(syncobj, fence);

	err = xa_alloc(&client->fences, &args->id, fence, xa_limit_32b, GFP_KERNEL);
	if (err)
		signal_foreign(fence);
	return err;
}

int sim_fence_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_fence_create *args = data;
	struct drm_syncobj *syncobj;
	int err;

	if (args->pad || (args->flags & ~SIM_FENCE_WIDE_CONTEXT))
		return -EINVAL;

	syncobj = drm_syncobj_find(file, args->syncobj);
	if (!syncobj)
		return -ENOENT;

	err = create_foreign(file->driver_priv, args, syncobj);
	drm_syncobj_put(syncobj);
	return err;
}

int sim_fence_signal_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_client *client = file->driver_priv;
	const struct sim_id *args = data;
	struct dma_fence *fence = xa_erase(&client->fences, args->id);

	if (!fence)
		return -ENOENT;

	signal_foreign(fence);
	return 0;
}

int sim_fence_info_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_fence_info *args = data;
	struct dma_fence *fence = sync_file_get_fence(args->fd);

	if (!fence)
		return -EINVAL;

	args->context = fence->context;
	args->seqno = fence->seqno;
	dma_fence_put(fence);
	return 0;
}

int sim_fence_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct sim_id *args = data;
	struct dma_fence *fence = sync_file_get_fence(args->id);
	long left;

	if (!fence)
		return -EINVAL;

	left = dma_fence_wait_timeout(fence, true, SIM_WAIT_JIFFIES);
	dma_fence_put(fence);
	return sim_wait_result(left);
}

void sim_fences_close(struct sim_client *client)
{
	struct dma_fence *fence;
	unsigned long id;

	xa_for_each(&client->fences, id, fence)
		signal_foreign(fence);
	xa_destroy(&client->fences);
}
