// SPDX-License-Identifier: GPL-2.0
/* Fences as sync_files, and the syncobjs that carry them to and from the driver. */
#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <unistd.h>

#include "internal.h"

int sim_syncobj_create(int fd, uint32_t *handle)
{
	struct drm_syncobj_create args = {};
	int err = sim_ioctl(fd, DRM_IOCTL_SYNCOBJ_CREATE, &args);

	*handle = args.handle;
	return err;
}

void sim_syncobj_destroy(int fd, uint32_t handle)
{
	sim_ioctl(fd, DRM_IOCTL_SYNCOBJ_DESTROY, &(struct drm_syncobj_destroy){ .handle = handle });
}

int sim_syncobj_import(int fd, const struct sim_fence *fence, uint32_t *handle)
{
	struct drm_syncobj_handle args = {
		.flags = DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE,
		.fd = fence->fd,
	};
	int err = sim_syncobj_create(fd, handle);

	if (err)
		return err;

	args.handle = *handle;
	err = sim_ioctl(fd, DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE, &args);
	if (err)
		sim_syncobj_destroy(fd, *handle);
	return err;
}

int sim_syncobj_export(int fd, uint32_t handle)
{
	struct drm_syncobj_handle args = {
		.handle = handle,
		.flags = DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE,
	};
	int err = sim_ioctl(fd, DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD, &args);

	return err ? err : args.fd;
}

int sim_fence_foreign(struct sim_fence *fence, const struct sim_dev *dev, uint64_t seqno,
		      uint32_t flags)
{
	struct sim_fence_create args = { .seqno = seqno, .flags = flags };
	int ret = sim_syncobj_create(dev->fd, &args.syncobj);

	if (ret)
		return ret;

	ret = sim_ioctl(dev->fd, SIM_IOCTL_FENCE_CREATE, &args);
	if (!ret)
		ret = sim_syncobj_export(dev->fd, args.syncobj);
	sim_syncobj_destroy(dev->fd, args.syncobj);
	if (ret < 0)
		return ret;

	*fence = (struct sim_fence){
		.fd = ret,
		.context = args.context,
		.seqno = seqno,
		.owner_fd = dev->fd,
		.id = args.id,
	};
	return 0;
}

int sim_fence_signal(const struct sim_fence *fence)
{
	struct sim_id args = { .id = fence->id };

	if (fence->vgem)
		return sim_vgem_signal(fence);
	return sim_ioctl(fence->owner_fd, SIM_IOCTL_FENCE_SIGNAL, &args);
}

int sim_fence_merge(struct sim_fence *merged, const struct sim_fence *const *fences, size_t count)
{
	int fd;

	if (!count)
		return -EINVAL;

	fd = fcntl(fences[0]->fd, F_DUPFD_CLOEXEC, 0);
	if (fd < 0)
		return -errno;

	for (size_t i = 1; i < count; i++) {
		struct sync_merge_data args = { .name = "merged", .fd2 = fences[i]->fd };
		int err = sim_ioctl(fd, SYNC_IOC_MERGE, &args);

		close(fd);
		if (err)
			return err;
		fd = args.fence;
	}
	*merged = (struct sim_fence){ .fd = fd, .owner_fd = -1 };
	return 0;
}

int sim_fence_wait(const struct sim_fence *fence)
{
	struct pollfd pollfd = { .fd = fence->fd, .events = POLLIN };
	int ready;

	if (fence->fd < 0)
		return -EBADF;

	while ((ready = poll(&pollfd, 1, SIM_WAIT_SECONDS * 1000)) < 0) {
		if (errno != EINTR)
			return -errno;
	}
	if (!ready)
		return -ETIME;
	return pollfd.revents & POLLIN ? 0 : -EBADF;
}

int sim_fence_wait_in_driver(const struct sim_fence *fence, const struct sim_dev *dev)
{
	return sim_ioctl(dev->fd, SIM_IOCTL_FENCE_WAIT, &(struct sim_id){ .id = fence->fd });
}

int sim_fence_status(const struct sim_fence *fence)
{
	struct sync_file_info info = {};
	int err = sim_ioctl(fence->fd, SYNC_IOC_FILE_INFO, &info);

	return err ? err : info.status;
}

void sim_fence_close(struct sim_fence *fence)
{
	if (fence->fd >= 0)
		close(fence->fd);
	if (fence->vgem)
		close(fence->owner_fd);
	fence->fd = -1;
	fence->owner_fd = -1;
	fence->vgem = false;
}

int sim_timeline_create(struct sim_timeline *timeline, const struct sim_dev *dev)
{
	*timeline = (struct sim_timeline){ .dev = dev };
	return sim_syncobj_create(dev->fd, &timeline->handle);
}

int sim_timeline_add(struct sim_timeline *timeline, const struct sim_fence *fence)
{
	struct drm_syncobj_transfer args = {
		.dst_handle = timeline->handle,
		.dst_point = timeline->last_point + 1,
	};
	int fd = timeline->dev->fd;
	int err = sim_syncobj_import(fd, fence, &args.src_handle);

	if (err)
		return err;

	err = sim_ioctl(fd, DRM_IOCTL_SYNCOBJ_TRANSFER, &args);
	sim_syncobj_destroy(fd, args.src_handle);
	if (!err)
		timeline->last_point++;
	return err;
}

void sim_timeline_destroy(struct sim_timeline *timeline)
{
	sim_syncobj_destroy(timeline->dev->fd, timeline->handle);
}
