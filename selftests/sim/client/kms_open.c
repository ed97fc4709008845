// SPDX-License-Identifier: GPL-2.0
/* Finding a display's objects and properties, and making its mode and buffers. */
#include <errno.h>
#include <libdrm/drm_fourcc.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"
#include "kms.h"

#define MAX_OBJECTS 64

/* The values of a plane's "type". */
enum { PLANE_OVERLAY, PLANE_PRIMARY, PLANE_CURSOR };

static int learn_property(struct kms_display *display, uint32_t id, const char **name)
{
	struct drm_mode_get_property property = { .prop_id = id };
	unsigned int i = 0;
	int err;

	while (i < display->prop_count && display->props[i].id != id)
		i++;
	if (i == KMS_MAX_PROPS)
		return -E2BIG;
	*name = display->props[i].name;
	if (i < display->prop_count)
		return 0;

	err = sim_ioctl(display->fd, DRM_IOCTL_MODE_GETPROPERTY, &property);
	if (err)
		return err;
	display->props[i].id = id;
	memcpy(display->props[i].name, property.name, sizeof(property.name));
	display->prop_count++;
	return 0;
}

/* Learns the names of an object's properties. Returns its "type", or 0 if it has none. */
static int learn_object(struct kms_display *display, uint32_t object)
{
	uint32_t ids[KMS_MAX_PROPS] = {};
	uint64_t values[KMS_MAX_PROPS] = {};
	struct drm_mode_obj_get_properties args = {
		.props_ptr = (uintptr_t)ids,
		.prop_values_ptr = (uintptr_t)values,
		.count_props = KMS_MAX_PROPS,
		.obj_id = object,
	};
	int err = sim_ioctl(display->fd, DRM_IOCTL_MODE_OBJ_GETPROPERTIES, &args), type = 0;

	for (uint32_t i = 0; !err && i < args.count_props && i < KMS_MAX_PROPS; i++) {
		const char *name;

		err = learn_property(display, ids[i], &name);
		if (!err && !strcmp(name, "type"))
			type = (int)values[i];
	}
	return err ?: type;
}

static int find_crtcs(struct kms_display *display)
{
	uint32_t crtcs[KMS_MAX_CRTCS] = {}, connectors[KMS_MAX_CRTCS] = {};
	struct drm_mode_card_res res = {
		.crtc_id_ptr = (uintptr_t)crtcs,
		.connector_id_ptr = (uintptr_t)connectors,
		.count_crtcs = KMS_MAX_CRTCS,
		.count_connectors = KMS_MAX_CRTCS,
	};
	int err = sim_ioctl(display->fd, DRM_IOCTL_MODE_GETRESOURCES, &res);

	if (err)
		return err;

	for (unsigned int i = 0; i < KMS_MAX_CRTCS && crtcs[i] && connectors[i]; i++) {
		display->outputs[i].crtc_id = crtcs[i];
		display->outputs[i].connector_id = connectors[i];
		display->count++;
	}
	return display->count ? learn_object(display, crtcs[0]) : -ENODEV;
}

static int add_plane(struct kms_display *display, uint32_t id)
{
	struct drm_mode_get_plane plane = { .plane_id = id };
	int type = sim_ioctl(display->fd, DRM_IOCTL_MODE_GETPLANE, &plane) ?:
		   learn_object(display, id);

	if (type != PLANE_PRIMARY && type != PLANE_CURSOR)
		return type < 0 ? type : 0;

	for (unsigned int i = 0; i < display->count; i++) {
		struct kms_output *output = &display->outputs[i];
		uint32_t *role = type == PLANE_PRIMARY ? &output->primary_id : &output->cursor_id;

		if (plane.possible_crtcs & 1U << i && !*role) {
			*role = id;
			break;
		}
	}
	return 0;
}

static int find_planes(struct kms_display *display)
{
	uint32_t ids[MAX_OBJECTS] = {};
	struct drm_mode_get_plane_res res = { (uintptr_t)ids, MAX_OBJECTS };
	int err = sim_ioctl(display->fd, DRM_IOCTL_MODE_GETPLANERESOURCES, &res);

	for (unsigned int i = 0; !err && i < MAX_OBJECTS && ids[i]; i++)
		err = add_plane(display, ids[i]);
	return err;
}

static int make_mode(struct kms_display *display, unsigned int hz)
{
	struct drm_mode_modeinfo modes[MAX_OBJECTS] = {}, *mode = &display->mode;
	struct drm_mode_get_connector probe = { .connector_id = display->outputs[0].connector_id };
	struct drm_mode_get_connector list = probe;
	struct drm_mode_create_blob blob = { .data = (uintptr_t)mode, .length = sizeof(*mode) };
	int err;

	/* Only a request with no room for modes makes the kernel probe for them. */
	list.modes_ptr = (uintptr_t)modes;
	list.count_modes = MAX_OBJECTS;
	err = sim_ioctl(display->fd, DRM_IOCTL_MODE_GETCONNECTOR, &probe) ?:
	      sim_ioctl(display->fd, DRM_IOCTL_MODE_GETCONNECTOR, &list);
	if (err || !modes[0].clock)
		return err ?: -ENODEV;

	*mode = modes[0];
	if (hz)
		mode->clock = (uint64_t)mode->htotal * mode->vtotal * hz / 1000;
	err = sim_ioctl(display->fd, DRM_IOCTL_MODE_CREATEPROPBLOB, &blob);
	display->mode_blob = blob.blob_id;
	return err;
}

static int make_buffer(const struct kms_display *display, struct kms_buffer *buffer)
{
	struct drm_mode_create_dumb dumb = {
		.width = display->mode.hdisplay,
		.height = display->mode.vdisplay,
		.bpp = 32,
	};
	struct drm_mode_fb_cmd2 fb = {
		.width = dumb.width,
		.height = dumb.height,
		.pixel_format = DRM_FORMAT_XRGB8888,
	};
	int err = sim_ioctl(display->fd, DRM_IOCTL_MODE_CREATE_DUMB, &dumb);

	if (err)
		return err;

	fb.handles[0] = dumb.handle;
	fb.pitches[0] = dumb.pitch;
	err = sim_ioctl(display->fd, DRM_IOCTL_MODE_ADDFB2, &fb);
	*buffer = (struct kms_buffer){ dumb.handle, fb.fb_id };
	return err;
}

int kms_open(struct kms_display *display, const char *driver, unsigned int nth, unsigned int hz)
{
	struct drm_set_client_cap atomic = { DRM_CLIENT_CAP_ATOMIC, 1 };
	int err;

	*display = (struct kms_display){ .fd = sim_open_node(SIM_NODE_PRIMARY, driver, nth) };
	if (display->fd < 0)
		return display->fd;

	err = sim_ioctl(display->fd, DRM_IOCTL_SET_CLIENT_CAP, &atomic) ?:
	      find_crtcs(display) ?: find_planes(display) ?: make_mode(display, hz);
	for (unsigned int i = 0; !err && i < display->count; i++)
		err = make_buffer(display, &display->outputs[i].buffers[0]) ?:
		      make_buffer(display, &display->outputs[i].buffers[1]);
	if (err)
		close(display->fd);
	return err;
}
