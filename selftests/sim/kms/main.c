// SPDX-License-Identifier: GPL-2.0
/*
 * The test display: an atomic KMS driver that shows nothing. The DRM core and its
 * helpers do all the work of a commit, and a timer stands in for each vblank.
 */
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/wait_bit.h>
#include <drm/drm_atomic_helper.h>
#include <drm/drm_drv.h>
#include <drm/drm_gem_framebuffer_helper.h>
#include <drm/drm_gem_shmem_helper.h>
#include <drm/drm_managed.h>
#include <drm/drm_modeset_helper_vtables.h>
#include <drm/drm_vblank.h>

#include "../driver/compat.h"
#include "kms.h"

#define MAX_DEVICES	8
/* Each CRTC has two planes, and a device can have 32. */
#define MAX_CRTCS	16
#define MAX_SIZE	4096

static unsigned int devices = 2;
module_param(devices, uint, 0444);
MODULE_PARM_DESC(devices, "Number of devices (default 2)");

static unsigned int crtcs = 2;
module_param(crtcs, uint, 0444);
MODULE_PARM_DESC(crtcs, "Number of CRTCs on each device (default 2)");

static bool vblank = true;
module_param(vblank, bool, 0444);
MODULE_PARM_DESC(vblank, "Whether the devices have vblanks (default true)");

struct kms_device {
	struct drm_device drm;
};

static struct platform_device *pdevs[MAX_DEVICES];
static atomic_t live_devices;

/* The default tail warns if a vblank is 100 ms late, which an emulated CPU can be. */
static void commit_tail(struct drm_atomic_commit *state)
{
	struct drm_device *drm = state->dev;

	drm_atomic_helper_commit_modeset_disables(drm, state);
	drm_atomic_helper_commit_modeset_enables(drm, state);
	drm_atomic_helper_commit_planes(drm, state, 0);
	drm_atomic_helper_fake_vblank(state);
	drm_atomic_helper_commit_hw_done(state);
	drm_atomic_helper_wait_for_flip_done(drm, state);
	drm_atomic_helper_cleanup_planes(drm, state);
}

static const struct drm_mode_config_helper_funcs mode_config_helpers = {
	.atomic_commit_tail = commit_tail,
};

static const struct drm_mode_config_funcs mode_config_funcs = {
	.fb_create = drm_gem_fb_create,
	.atomic_check = drm_atomic_helper_check,
	.atomic_commit = drm_atomic_helper_commit,
};

DEFINE_DRM_GEM_FOPS(kms_fops);

static const struct drm_driver kms_driver = {
	.driver_features = DRIVER_MODESET | DRIVER_ATOMIC | DRIVER_GEM,
	.fops = &kms_fops,
	DRM_GEM_SHMEM_DRIVER_OPS,
	.name = KBUILD_MODNAME,
	.desc = "gpuline's test display",
	SIM_DRIVER_DATE
};

static void device_released(struct drm_device *drm, void *data)
{
	if (atomic_dec_and_test(&live_devices))
		wake_up_var(&live_devices);
}

static int init_modeset(struct drm_device *drm)
{
	unsigned int i;
	int err;

	err = drmm_mode_config_init(drm);
	if (err)
		return err;

	drm->mode_config.max_width = MAX_SIZE;
	drm->mode_config.max_height = MAX_SIZE;
	drm->mode_config.async_page_flip = true;
	drm->mode_config.funcs = &mode_config_funcs;
	drm->mode_config.helper_private = &mode_config_helpers;

	err = vblank ? drm_vblank_init(drm, crtcs) : 0;
	for (i = 0; !err && i < crtcs; i++)
		err = kms_output_add(drm, i);
	if (!err)
		drm_mode_config_reset(drm);
	return err;
}

static int kms_probe(struct device *dev)
{
	struct kms_device *kms = devm_drm_dev_alloc(dev, &kms_driver, struct kms_device, drm);

	if (IS_ERR(kms))
		return PTR_ERR(kms);

	dev_set_drvdata(dev, &kms->drm);
	atomic_inc(&live_devices);
	return drmm_add_action_or_reset(&kms->drm, device_released, NULL) ?:
	       init_modeset(&kms->drm) ?: drm_dev_register(&kms->drm, 0);
}

static void unplug(void *drm)
{
	drm_dev_unplug(drm);
	drm_atomic_helper_shutdown(drm);
}

/* A device-managed action replaces remove(), whose return type differs between kernels. */
static int platform_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;

	return kms_probe(dev) ?: devm_add_action_or_reset(dev, unplug, dev_get_drvdata(dev));
}

static struct platform_driver platform_driver = {
	.probe = platform_probe,
	.driver.name = KBUILD_MODNAME,
};

static void kms_exit(void)
{
	unsigned int i;

	for (i = 0; i < devices; i++)
		platform_device_unregister(pdevs[i]);
	platform_driver_unregister(&platform_driver);

	/* A commit's worker holds its device, and does not hold this module. */
	wait_var_event(&live_devices, !atomic_read(&live_devices));
}
module_exit(kms_exit);

static int __init kms_init(void)
{
	unsigned int i;
	int err;

	if (devices > MAX_DEVICES || !crtcs || crtcs > MAX_CRTCS) {
		pr_err(KBUILD_MODNAME ": there can be up to %d devices, with 1 to %d CRTCs\n",
		       MAX_DEVICES, MAX_CRTCS);
		return -EINVAL;
	}

	err = platform_driver_register(&platform_driver);
	for (i = 0; !err && i < devices; i++) {
		pdevs[i] = platform_device_register_simple(KBUILD_MODNAME, i, NULL, 0);
		err = PTR_ERR_OR_ZERO(pdevs[i]);
		if (err)
			kms_exit();
	}
	return err;
}
module_init(kms_init);

MODULE_DESCRIPTION("A display for gpuline's tests");
MODULE_LICENSE("GPL");
