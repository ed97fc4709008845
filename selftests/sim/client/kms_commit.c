// SPDX-License-Identifier: GPL-2.0
/* Commits, and their completion events. */
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "kms.h"

/* Turning a CRTC on sets the most properties, which is 15. */
#define MAX_SETTINGS (16 * KMS_MAX_CRTCS)

/* The atomic ioctl takes an object any number of times, so each setting names its own. */
struct request {
	const struct kms_display *display;
	uint32_t objects[MAX_SETTINGS];
	uint32_t counts[MAX_SETTINGS];
	uint32_t props[MAX_SETTINGS];
	uint64_t values[MAX_SETTINGS];
	uint32_t count;
};

/* A property that the driver lacks gets the id 0, which fails the commit with ENOENT. */
static void set(struct request *request, uint32_t object, const char *name, uint64_t value)
{
	const struct kms_display *display = request->display;
	uint32_t at = request->count++;

	request->objects[at] = object;
	request->counts[at] = 1;
	request->values[at] = value;
	for (unsigned int i = 0; i < display->prop_count; i++)
		if (!strcmp(display->props[i].name, name))
			request->props[at] = display->props[i].id;
}

static void place_plane(struct request *request, uint32_t plane, uint32_t crtc_id)
{
	const struct drm_mode_modeinfo *mode = &request->display->mode;

	set(request, plane, "CRTC_ID", crtc_id);
	set(request, plane, "CRTC_W", mode->hdisplay);
	set(request, plane, "CRTC_H", mode->vdisplay);
	set(request, plane, "SRC_W", (uint64_t)mode->hdisplay << 16);
	set(request, plane, "SRC_H", (uint64_t)mode->vdisplay << 16);
}

static void add_output(struct request *request, const struct kms_output *output,
		       const struct kms_commit *commit)
{
	uint32_t plane = commit->change == KMS_CURSOR ? output->cursor_id : output->primary_id;
	unsigned int buffer = commit->change == KMS_REDRAW ? !output->back : output->back;

	if (commit->change == KMS_OFF) {
		set(request, output->crtc_id, "ACTIVE", 0);
		return;
	}

	if (commit->change == KMS_ON) {
		set(request, output->crtc_id, "ACTIVE", 1);
		set(request, output->crtc_id, "MODE_ID", request->display->mode_blob);
		set(request, output->crtc_id, "VRR_ENABLED", commit->vrr);
		set(request, output->connector_id, "CRTC_ID", output->crtc_id);
	}
	if (commit->change == KMS_ON || commit->change == KMS_CURSOR)
		place_plane(request, plane, output->crtc_id);
	set(request, plane, "FB_ID", output->buffers[buffer].fb_id);
	if (commit->fence)
		set(request, plane, "IN_FENCE_FD", commit->fence->fd);
}

int kms_commit(struct kms_display *display, const struct kms_commit *commit)
{
	struct request request = { .display = display };
	struct drm_mode_atomic args = {
		.flags = DRM_MODE_ATOMIC_ALLOW_MODESET |
			 (commit->blocking ? 0 : DRM_MODE_ATOMIC_NONBLOCK) |
			 (commit->no_event ? 0 : DRM_MODE_PAGE_FLIP_EVENT),
		.objs_ptr = (uintptr_t)request.objects,
		.count_props_ptr = (uintptr_t)request.counts,
		.props_ptr = (uintptr_t)request.props,
		.prop_values_ptr = (uintptr_t)request.values,
	};
	int err;

	if (commit->crtcs >> display->count)
		return -ENXIO;

	for (unsigned int i = 0; i < display->count; i++)
		if (commit->crtcs & 1U << i)
			add_output(&request, &display->outputs[i], commit);
	args.count_objs = request.count;
	err = sim_ioctl(display->fd, DRM_IOCTL_MODE_ATOMIC, &args);
	if (err)
		return err;

	if (!commit->no_event)
		display->pending |= commit->crtcs;
	if (commit->change == KMS_FLIP || commit->change == KMS_ON)
		for (unsigned int i = 0; i < display->count; i++)
			display->outputs[i].back ^= commit->crtcs >> i & 1;
	return 0;
}

int kms_page_flip(struct kms_display *display, unsigned int crtc, uint32_t flags)
{
	struct kms_output *output = &display->outputs[crtc];
	struct drm_mode_crtc_page_flip args = {
		.crtc_id = output->crtc_id,
		.fb_id = output->buffers[output->back].fb_id,
		.flags = flags | DRM_MODE_PAGE_FLIP_EVENT,
	};
	int err = sim_ioctl(display->fd, DRM_IOCTL_MODE_PAGE_FLIP, &args);

	if (err)
		return err;
	display->pending |= 1U << crtc;
	output->back ^= 1;
	return 0;
}

int kms_set_cursor(const struct kms_display *display, unsigned int crtc)
{
	struct drm_mode_create_dumb image = { .width = 64, .height = 64, .bpp = 32 };
	struct drm_mode_cursor cursor = {
		.flags = DRM_MODE_CURSOR_BO, .crtc_id = display->outputs[crtc].crtc_id,
		.width = image.width, .height = image.height,
	};
	int err = sim_ioctl(display->fd, DRM_IOCTL_MODE_CREATE_DUMB, &image);

	if (err)
		return err;
	cursor.handle = image.handle;
	err = sim_ioctl(display->fd, DRM_IOCTL_MODE_CURSOR, &cursor);
	sim_ioctl(display->fd, DRM_IOCTL_MODE_DESTROY_DUMB,
		  &(struct drm_mode_destroy_dumb){ image.handle });
	return err;
}

int kms_attach_fence(const struct kms_display *display, unsigned int crtc,
		     const struct sim_fence *fence)
{
	const struct kms_output *output = &display->outputs[crtc];
	struct dma_buf_import_sync_file sync = { .flags = DMA_BUF_SYNC_WRITE, .fd = fence->fd };
	struct drm_prime_handle prime = {
		.handle = output->buffers[output->back].handle,
		.flags = DRM_CLOEXEC,
	};
	int err = sim_ioctl(display->fd, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime);

	if (err)
		return err;

	err = sim_ioctl(prime.fd, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &sync);
	close(prime.fd);
	return err;
}

int kms_read_events(struct kms_display *display)
{
	struct pollfd pollfd = { .fd = display->fd, .events = POLLIN };
	struct drm_event_vblank events[KMS_MAX_CRTCS];
	int ready = poll(&pollfd, 1, SIM_WAIT_SECONDS * 1000);
	ssize_t size;

	if (ready <= 0)
		return ready ? -errno : -ETIME;
	size = read(display->fd, events, sizeof(events));
	if (size < 0)
		return -errno;

	for (size_t n = 0; n < size / sizeof(*events); n++) {
		for (unsigned int i = 0; i < display->count; i++) {
			if (display->outputs[i].crtc_id != events[n].crtc_id)
				continue;
			display->outputs[i].seq = events[n].sequence;
			display->pending &= ~(1U << i);
		}
	}
	return 0;
}

int kms_wait(struct kms_display *display, uint32_t crtcs)
{
	int err = 0;

	while (!err && display->pending & crtcs)
		err = kms_read_events(display);
	return err;
}
