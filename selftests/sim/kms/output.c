// SPDX-License-Identifier: GPL-2.0
/* One output of the test display: a primary and a cursor plane, a CRTC and a connector. */
#include <drm/drm_atomic.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_edid.h>
#include <drm/drm_fourcc.h>
#include <drm/drm_managed.h>
#include <drm/drm_probe_helper.h>
#include <drm/drm_vblank.h>

#include "../driver/compat.h"
#include "kms.h"

#define MIN_PERIOD_NS NSEC_PER_MSEC
/* With variable refresh and no flip, the panel still refreshes this often. */
#define VRR_MAX_PERIOD_NS (NSEC_PER_SEC / 30)

struct kms_output {
	struct drm_crtc crtc;
	struct drm_connector connector;
	struct hrtimer timer;
	u64 period_ns;
	bool vrr;
	ktime_t last_vblank;
};

struct kms_plane {
	struct drm_plane base;
};

static struct kms_output *to_output(struct drm_crtc *crtc)
{
	return container_of(crtc, struct kms_output, crtc);
}

static void plane_update(struct drm_plane *plane, struct drm_atomic_commit *state)
{
}

static const struct drm_plane_helper_funcs plane_helpers = {
	.atomic_update = plane_update,
};

static const struct drm_plane_funcs plane_funcs = {
	.update_plane = drm_atomic_helper_update_plane,
	.disable_plane = drm_atomic_helper_disable_plane,
	.reset = drm_atomic_helper_plane_reset,
	.atomic_duplicate_state = drm_atomic_helper_plane_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_plane_destroy_state,
};

static struct drm_plane *add_plane(struct drm_device *drm, unsigned int index,
				   enum drm_plane_type type)
{
	static const u32 formats[] = { DRM_FORMAT_XRGB8888, DRM_FORMAT_ARGB8888 };
	struct kms_plane *plane;

	plane = drmm_universal_plane_alloc(drm, struct kms_plane, base, BIT(index), &plane_funcs,
					   formats, ARRAY_SIZE(formats), NULL, type, NULL);
	if (IS_ERR(plane))
		return ERR_CAST(plane);

	drm_plane_helper_add(&plane->base, &plane_helpers);
	return &plane->base;
}

static enum hrtimer_restart vblank_fired(struct hrtimer *timer)
{
	struct kms_output *output = container_of(timer, struct kms_output, timer);

	drm_crtc_handle_vblank(&output->crtc);
	output->last_vblank = ktime_get();
	hrtimer_forward_now(timer, output->vrr ? VRR_MAX_PERIOD_NS : output->period_ns);
	return HRTIMER_RESTART;
}

static void crtc_enable(struct drm_crtc *crtc, struct drm_atomic_commit *state)
{
	const struct drm_crtc_state *new = drm_atomic_get_new_crtc_state(state, crtc);
	const struct drm_display_mode *mode = &new->mode;
	struct kms_output *output = to_output(crtc);
	u64 pixels = (u64)mode->htotal * mode->vtotal;

	if (!drm_dev_has_vblank(crtc->dev))
		return;

	/* A mode's clock is in kHz. */
	output->period_ns = max_t(u64, div_u64(pixels * NSEC_PER_MSEC, mode->clock), MIN_PERIOD_NS);
	output->vrr = new->vrr_enabled;
	drm_crtc_vblank_on(crtc);
	hrtimer_start(&output->timer, output->period_ns, HRTIMER_MODE_REL);
}

static void crtc_disable(struct drm_crtc *crtc, struct drm_atomic_commit *state)
{
	if (!drm_dev_has_vblank(crtc->dev))
		return;

	hrtimer_cancel(&to_output(crtc)->timer);
	drm_crtc_vblank_off(crtc);
}

/* With variable refresh, a flip brings the next vblank as far forward as the mode allows. */
static void refresh_early(struct kms_output *output)
{
	hrtimer_cancel(&output->timer);
	hrtimer_start(&output->timer, ktime_add_ns(output->last_vblank, output->period_ns),
		      HRTIMER_MODE_ABS);
}

/* Without vblanks, drm_atomic_helper_fake_vblank() sends the event. */
static void crtc_flush(struct drm_crtc *crtc, struct drm_atomic_commit *state)
{
	struct drm_crtc_state *new = drm_atomic_get_new_crtc_state(state, crtc);

	if (!new->event || new->no_vblank)
		return;

	spin_lock_irq(&crtc->dev->event_lock);
	if (new->active && !new->async_flip && !drm_crtc_vblank_get(crtc))
		drm_crtc_arm_vblank_event(crtc, new->event);
	else
		drm_crtc_send_vblank_event(crtc, new->event);
	new->event = NULL;
	spin_unlock_irq(&crtc->dev->event_lock);

	if (new->active && to_output(crtc)->vrr)
		refresh_early(to_output(crtc));
}

static const struct drm_crtc_helper_funcs crtc_helpers = {
	.atomic_enable = crtc_enable,
	.atomic_disable = crtc_disable,
	.atomic_flush = crtc_flush,
};

/* The timer runs while the CRTC is on, and the core ignores it while vblanks are off. */
static int enable_vblank(struct drm_crtc *crtc)
{
	return 0;
}

static void disable_vblank(struct drm_crtc *crtc)
{
}

static const struct drm_crtc_funcs crtc_funcs = {
	.set_config = drm_atomic_helper_set_config,
	.page_flip = drm_atomic_helper_page_flip,
	.reset = drm_atomic_helper_crtc_reset,
	.atomic_duplicate_state = drm_atomic_helper_crtc_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_crtc_destroy_state,
	.enable_vblank = enable_vblank,
	.disable_vblank = disable_vblank,
};

/* The connector offers 640x480 at 60 Hz, and the CRTC takes any mode. */
static int get_modes(struct drm_connector *connector)
{
	return drm_add_modes_noedid(connector, 640, 480);
}

static const struct drm_connector_helper_funcs connector_helpers = {
	.get_modes = get_modes,
};

static const struct drm_connector_funcs connector_funcs = {
	.fill_modes = drm_helper_probe_single_connector_modes,
	.reset = drm_atomic_helper_connector_reset,
	.atomic_duplicate_state = drm_atomic_helper_connector_duplicate_state,
	.atomic_destroy_state = drm_atomic_helper_connector_destroy_state,
};

static int add_connector(struct kms_output *output)
{
	struct drm_device *drm = output->crtc.dev;
	struct drm_encoder *encoder;
	int err;

	encoder = drmm_plain_encoder_alloc(drm, NULL, DRM_MODE_ENCODER_VIRTUAL, NULL);
	if (IS_ERR(encoder))
		return PTR_ERR(encoder);
	encoder->possible_crtcs = drm_crtc_mask(&output->crtc);

	err = drmm_connector_init(drm, &output->connector, &connector_funcs,
				  DRM_MODE_CONNECTOR_VIRTUAL, NULL);
	if (err)
		return err;

	drm_connector_helper_add(&output->connector, &connector_helpers);
	return drm_connector_attach_encoder(&output->connector, encoder);
}

/* An ioctl that raced with unplugging may have turned the CRTC on again. */
static void stop_timer(struct drm_device *drm, void *timer)
{
	hrtimer_cancel(timer);
}

int kms_output_add(struct drm_device *drm, unsigned int index)
{
	struct drm_plane *primary, *cursor;
	struct kms_output *output;

	primary = add_plane(drm, index, DRM_PLANE_TYPE_PRIMARY);
	if (IS_ERR(primary))
		return PTR_ERR(primary);
	cursor = add_plane(drm, index, DRM_PLANE_TYPE_CURSOR);
	if (IS_ERR(cursor))
		return PTR_ERR(cursor);

	output = drmm_crtc_alloc_with_planes(drm, struct kms_output, crtc, primary, cursor,
					     &crtc_funcs, NULL);
	if (IS_ERR(output))
		return PTR_ERR(output);

	drm_crtc_helper_add(&output->crtc, &crtc_helpers);
	hrtimer_setup(&output->timer, vblank_fired, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	return drmm_add_action_or_reset(drm, stop_timer, &output->timer) ?: add_connector(output);
}
