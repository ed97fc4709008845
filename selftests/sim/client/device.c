// SPDX-License-Identifier: GPL-2.0
/* Finding and opening render nodes, and what belongs to a whole device. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "internal.h"

#define FIRST_RENDER_MINOR	128
#define MINORS_PER_KIND		64

const char *sim_ring_name(enum sim_ring ring)
{
	static const char *const names[SIM_RINGS] = SIM_RING_NAMES;

	return names[ring];
}

int sim_ioctl(int fd, unsigned long request, void *arg)
{
	while (ioctl(fd, request, arg) < 0) {
		if (errno != EINTR)
			return -errno;
	}
	return 0;
}

static bool node_has_driver(int fd, const char *driver)
{
	char name[32] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };

	return !sim_ioctl(fd, DRM_IOCTL_VERSION, &version) && !strcmp(name, driver);
}

int sim_open_node(enum sim_node node, const char *driver, unsigned int nth)
{
	int err = -ENODEV;

	for (int i = 0; i < MINORS_PER_KIND; i++) {
		char path[32];
		int fd;

		if (node == SIM_NODE_RENDER)
			snprintf(path, sizeof(path), "/dev/dri/renderD%d", FIRST_RENDER_MINOR + i);
		else
			snprintf(path, sizeof(path), "/dev/dri/card%d", i);
		fd = open(path, O_RDWR | O_CLOEXEC);
		if (fd < 0) {
			if (errno != ENOENT)
				err = -errno;
			continue;
		}
		if (node_has_driver(fd, driver) && !nth--)
			return fd;
		close(fd);
	}
	return err;
}

int sim_open(struct sim_dev *dev, unsigned int index)
{
	struct sim_info info = {};
	int err;

	/* The devices register in order, and each takes the lowest free minor. */
	dev->fd = sim_open_node(SIM_NODE_RENDER, SIM_DRIVER_NAME, index);
	if (dev->fd < 0)
		return dev->fd;

	err = sim_ioctl(dev->fd, SIM_IOCTL_INFO, &info);
	if (err) {
		sim_close(dev);
		return err;
	}
	dev->index = info.index;
	dev->features = info.features;
	dev->client_id = info.client_id;
	snprintf(dev->name, sizeof(dev->name), SIM_DRIVER_NAME ".%u", info.index);
	return 0;
}

void sim_close(struct sim_dev *dev)
{
	if (dev->fd >= 0)
		close(dev->fd);
	dev->fd = -1;
}

int sim_resv_hold(const struct sim_dev *dev, uint64_t ns)
{
	return sim_ioctl(dev->fd, SIM_IOCTL_RESV_HOLD, &(struct sim_time){ ns });
}

int sim_resv_wait_held(const struct sim_dev *dev)
{
	return sim_ioctl(dev->fd, SIM_IOCTL_RESV_WAIT, NULL);
}

int sim_io_wait(const struct sim_dev *dev, uint64_t ns)
{
	return sim_ioctl(dev->fd, SIM_IOCTL_IO_WAIT, &(struct sim_time){ ns });
}

int sim_vblank_set(const struct sim_dev *dev, uint64_t period_ns)
{
	return sim_ioctl(dev->fd, SIM_IOCTL_VBLANK_SET, &(struct sim_time){ period_ns });
}

int sim_vblank_wait(const struct sim_dev *dev)
{
	return sim_ioctl(dev->fd, SIM_IOCTL_VBLANK_WAIT, &(struct sim_time){});
}
