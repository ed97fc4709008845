// SPDX-License-Identifier: GPL-2.0
/*
 * A CRTC whose only ability is to report vblanks through the DRM core.  It lives
 * on a DRM device of its own that is never registered, so it needs no modes.
 */
#include <linux/platform_device.h>
#include <drm/drm_crtc.h>
#include <drm/drm_drv.h>
#include <drm/drm_vblank.h>

#include "sim.h"

#define MIN_PERIOD_NS NSEC_PER_MSEC

struct sim_display {
	struct drm_device drm;
	struct drm_crtc crtc;
	struct hrtimer timer;
	wait_queue_head_t wait;
	atomic64_t last_ns;

	struct mutex lock;	/* starting and stopping; the fields below */
	u64 period_ns;
	const struct drm_file *starter;
};

static int enable_vblank(struct drm_crtc *crtc)
{
	return 0;
}

static void disable_vblank(struct drm_crtc *crtc)
{
}

static const struct drm_crtc_funcs crtc_funcs = {
	.enable_vblank = enable_vblank,
	.disable_vblank = disable_vblank,
	.destroy = drm_crtc_cleanup,
};

static const struct drm_driver display_driver = {
	.driver_features = DRIVER_MODESET,
	.name = SIM_DRIVER_NAME "_display",
};

static enum hrtimer_restart vblank_fired(struct hrtimer *timer)
{
	struct sim_display *display = container_of(timer, struct sim_display, timer);

	drm_crtc_handle_vblank(&display->crtc);
	atomic64_set(&display->last_ns, ktime_get_ns());
	wake_up_all(&display->wait);
	hrtimer_forward_now(timer, display->period_ns);
	return HRTIMER_RESTART;
}

static void set_period(struct sim_display *display, const struct drm_file *file, u64 period_ns)
{
	lockdep_assert_held(&display->lock);

	hrtimer_cancel(&display->timer);
	display->period_ns = period_ns;
	display->starter = period_ns ? file : NULL;
	if (period_ns)
		hrtimer_start(&display->timer, period_ns, HRTIMER_MODE_REL);
}

int sim_vblank_set_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_display *display = to_sim_device(drm)->display;
	const struct sim_time *args = data;

	if (args->ns && (args->ns < MIN_PERIOD_NS || args->ns > SIM_MAX_DURATION_NS))
		return -EINVAL;

	mutex_lock(&display->lock);
	set_period(display, file, args->ns);
	mutex_unlock(&display->lock);
	return 0;
}

int sim_vblank_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_display *display = to_sim_device(drm)->display;
	s64 last = atomic64_read(&display->last_ns);
	struct sim_time *args = data;
	long left;

	left = wait_event_interruptible_timeout(display->wait,
						atomic64_read(&display->last_ns) != last,
						SIM_WAIT_JIFFIES);
	args->ns = atomic64_read(&display->last_ns);
	return sim_wait_result(left);
}

void sim_display_close(struct sim_display *display, const struct drm_file *file)
{
	mutex_lock(&display->lock);
	if (display->starter == file)
		set_period(display, file, 0);
	mutex_unlock(&display->lock);
}

static void display_fini(void *data)
{
	struct sim_display *display = data;

	drm_crtc_vblank_put(&display->crtc);
	drm_crtc_vblank_off(&display->crtc);
}

static void remove_parent(void *pdev)
{
	platform_device_unregister(pdev);
}

/* DRM names a device after its parent, so the display cannot share the GPU's. */
static struct device *add_parent(struct sim_device *sdev)
{
	struct platform_device *pdev;
	int err;

	pdev = platform_device_register_simple(display_driver.name, sdev->index, NULL, 0);
	if (IS_ERR(pdev))
		return ERR_CAST(pdev);

	err = devm_add_action_or_reset(sdev->drm.dev, remove_parent, pdev);
	return err ? ERR_PTR(err) : &pdev->dev;
}

int sim_display_init(struct sim_device *sdev)
{
	struct device *parent = add_parent(sdev);
	struct sim_display *display;
	int err;

	if (IS_ERR(parent))
		return PTR_ERR(parent);

	display = devm_drm_dev_alloc(parent, &display_driver, struct sim_display, drm);
	if (IS_ERR(display))
		return PTR_ERR(display);

	hrtimer_setup(&display->timer, vblank_fired, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	init_waitqueue_head(&display->wait);
	mutex_init(&display->lock);
	sdev->display = display;

	err = drmm_mode_config_init(&display->drm);
	if (!err)
		err = drm_crtc_init_with_planes(&display->drm, &display->crtc, NULL, NULL,
						&crtc_funcs, NULL);
	if (!err)
		err = drm_vblank_init(&display->drm, 1);
	if (!err)
		err = drm_crtc_vblank_get(&display->crtc);
	if (err)
		return err;

	return devm_add_action_or_reset(parent, display_fini, display);
}
