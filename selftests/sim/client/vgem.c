// SPDX-License-Identifier: GPL-2.0
/* Fences of another real driver: vgem attaches them to a buffer, and signals them on request. */
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <unistd.h>

#include "internal.h"

/* vgem's two ioctls, which neither libdrm nor the distributions' kernel headers install. */
struct vgem_attach {
	__u32 handle;
	__u32 flags;
	__u32 out_fence;
	__u32 pad;
};

struct vgem_signal {
	__u32 fence;
	__u32 flags;
};

#define VGEM_ATTACH_WRITE	1
#define VGEM_IOCTL_ATTACH	DRM_IOWR(DRM_COMMAND_BASE + 1, struct vgem_attach)
#define VGEM_IOCTL_SIGNAL	DRM_IOW(DRM_COMMAND_BASE + 2, struct vgem_signal)

/* Returns a sync_file of the one fence on the buffer. */
static int export_fence(int fd, uint32_t handle)
{
	struct dma_buf_export_sync_file sync = { .flags = DMA_BUF_SYNC_READ };
	struct drm_prime_handle prime = { .handle = handle, .flags = DRM_CLOEXEC };
	int err = sim_ioctl(fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime);

	if (err)
		return err;

	err = sim_ioctl(prime.fd, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &sync);
	close(prime.fd);
	return err ? err : sync.fd;
}

static int attach_fence(struct sim_fence *fence)
{
	struct drm_mode_create_dumb dumb = { .width = 1, .height = 1, .bpp = 32 };
	struct vgem_attach attach = { .flags = VGEM_ATTACH_WRITE };
	int err = sim_ioctl(fence->owner_fd, DRM_IOCTL_MODE_CREATE_DUMB, &dumb);

	if (err)
		return err;

	attach.handle = dumb.handle;
	err = sim_ioctl(fence->owner_fd, VGEM_IOCTL_ATTACH, &attach);
	if (err)
		return err;

	fence->id = attach.out_fence;
	fence->fd = export_fence(fence->owner_fd, dumb.handle);
	return fence->fd < 0 ? fence->fd : 0;
}

/* No standard interface gives a fence's context and seqno, so the test GPU is asked. */
static int identify(struct sim_fence *fence)
{
	struct sim_fence_info info = { .fd = fence->fd };
	struct sim_dev dev;
	int err = sim_open(&dev, 0);

	if (err)
		return err;

	err = sim_ioctl(dev.fd, SIM_IOCTL_FENCE_INFO, &info);
	sim_close(&dev);
	fence->context = info.context;
	fence->seqno = info.seqno;
	return err;
}

int sim_fence_vgem(struct sim_fence *fence)
{
	/* Dumb buffers are refused on render nodes. */
	int fd = sim_open_node(SIM_NODE_PRIMARY, "vgem", 0);
	int err;

	if (fd < 0)
		return fd;

	*fence = (struct sim_fence){ .fd = -1, .owner_fd = fd, .vgem = true };
	err = attach_fence(fence);
	if (!err)
		err = identify(fence);
	if (err)
		sim_fence_close(fence);
	return err;
}

int sim_vgem_signal(const struct sim_fence *fence)
{
	struct vgem_signal args = { .fence = fence->id };

	return sim_ioctl(fence->owner_fd, VGEM_IOCTL_SIGNAL, &args);
}
