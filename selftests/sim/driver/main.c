// SPDX-License-Identifier: GPL-2.0
/* The module, its two devices and their files. */
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/rcupdate.h>
#include <linux/wait_bit.h>
#include <drm/drm_drv.h>
#include <drm/drm_gem.h>
#include <drm/drm_ioctl.h>

#include "sim.h"

static struct platform_device *sim_pdevs[SIM_DEVICES];

static int sim_open(struct drm_device *drm, struct drm_file *file)
{
	struct sim_client *client = kzalloc(sizeof(*client), GFP_KERNEL);

	if (!client)
		return -ENOMEM;

	xa_init_flags(&client->queues, XA_FLAGS_ALLOC1);
	xa_init_flags(&client->fences, XA_FLAGS_ALLOC1);
	file->driver_priv = client;
	atomic_inc(&to_sim_device(drm)->users);
	return 0;
}

static void sim_postclose(struct drm_device *drm, struct drm_file *file)
{
	struct sim_device *sdev = to_sim_device(drm);
	struct sim_client *client = file->driver_priv;

	/* Queues first, or what follows would let their waiting jobs run. */
	sim_queues_close(client);
	sim_jobs_close(sdev, file);
	sim_fences_close(client);
	sim_display_close(sdev->display, file);
	kfree(client);
	if (atomic_dec_and_test(&sdev->users))
		wake_up_var(&sdev->users);
}

static int sim_info_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_info *info = data;

	info->index = to_sim_device(drm)->index;
	info->features = SIM_HAS_CREDITS | SIM_HAS_DONT_PIPELINE | SIM_HAS_CLIENT_ID;
	info->client_id = sim_client_id(file);
	return 0;
}

static int sim_io_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct sim_time *args = data;

	if (args->ns > SIM_MAX_DURATION_NS)
		return -EINVAL;

	set_current_state(TASK_UNINTERRUPTIBLE);
	io_schedule_timeout(nsecs_to_jiffies(args->ns) + 1);
	return 0;
}

#define SIM_IOCTL(request, handler)						\
	[_IOC_NR(SIM_IOCTL_##request) - DRM_COMMAND_BASE] = {			\
		.cmd = SIM_IOCTL_##request,					\
		.flags = DRM_RENDER_ALLOW,					\
		.func = handler,						\
		.name = #request,						\
	}

static const struct drm_ioctl_desc sim_ioctls[] = {
	SIM_IOCTL(INFO, sim_info_ioctl),
	SIM_IOCTL(QUEUE_CREATE, sim_queue_create_ioctl),
	SIM_IOCTL(QUEUE_DESTROY, sim_queue_destroy_ioctl),
	SIM_IOCTL(QUEUE_FAULT, sim_queue_fault_ioctl),
	SIM_IOCTL(SUBMIT, sim_submit_ioctl),
	SIM_IOCTL(JOB_WAIT, sim_job_wait_ioctl),
	SIM_IOCTL(JOB_RELEASE, sim_job_release_ioctl),
	SIM_IOCTL(FENCE_CREATE, sim_fence_create_ioctl),
	SIM_IOCTL(FENCE_SIGNAL, sim_fence_signal_ioctl),
	SIM_IOCTL(RESV_HOLD, sim_resv_hold_ioctl),
	SIM_IOCTL(RESV_WAIT, sim_resv_wait_ioctl),
	SIM_IOCTL(VBLANK_SET, sim_vblank_set_ioctl),
	SIM_IOCTL(VBLANK_WAIT, sim_vblank_wait_ioctl),
	SIM_IOCTL(FENCE_INFO, sim_fence_info_ioctl),
	SIM_IOCTL(FENCE_WAIT, sim_fence_wait_ioctl),
	SIM_IOCTL(IO_WAIT, sim_io_wait_ioctl),
};

DEFINE_DRM_GEM_FOPS(sim_fops);

static const struct drm_driver sim_drm_driver = {
	.driver_features = DRIVER_RENDER | DRIVER_SYNCOBJ | DRIVER_SYNCOBJ_TIMELINE,
	.open = sim_open,
	.postclose = sim_postclose,
	.ioctls = sim_ioctls,
	.num_ioctls = ARRAY_SIZE(sim_ioctls),
	.fops = &sim_fops,
	.name = SIM_DRIVER_NAME,
	.desc = "gpuline's test GPU",
	.major = 1,
	SIM_DRIVER_DATE
};

static void sim_ring_fini(void *data)
{
	struct sim_hw_ring *ring = data;

	if (ring->index != SIM_RING_DIRECT)
		sim_sched_fini(&ring->sched);
	destroy_workqueue(ring->wq);
	sim_engine_fini(&ring->engine);
}

static int sim_ring_init(struct sim_device *sdev, enum sim_ring index)
{
	static const char *const names[SIM_RINGS] = SIM_RING_NAMES;
	static const u32 credit_limits[SIM_RINGS] = {
		[SIM_RING_GFX] = 2,
		[SIM_RING_COMPUTE] = 4,
		[SIM_RING_COPY] = 1,
		[SIM_RING_VIDEO0] = 2,
		[SIM_RING_VIDEO1] = 2,
		[SIM_RING_NODEV] = 2,
		[SIM_RING_DIRECT] = 1,
	};
	struct sim_hw_ring *ring = &sdev->rings[index];
	int err;

	ring->sdev = sdev;
	ring->index = index;
	ring->name = names[index];
	ring->credit_limit = credit_limits[index];
	sim_engine_init(&ring->engine);

	ring->wq = alloc_ordered_workqueue("sim%u-%s", WQ_HIGHPRI, sdev->index, ring->name);
	if (!ring->wq)
		return -ENOMEM;

	if (index != SIM_RING_DIRECT) {
		err = sim_sched_init(&ring->sched, ring, ring->credit_limit);
		if (err) {
			destroy_workqueue(ring->wq);
			return err;
		}
	}
	return devm_add_action_or_reset(sdev->drm.dev, sim_ring_fini, ring);
}

static void sim_device_fini(void *data)
{
	struct sim_device *sdev = data;

	destroy_workqueue(sdev->wq);
	xa_destroy(&sdev->jobs);
	dma_resv_fini(sdev->resv.buffer.resv);
}

/* From here on every ioctl fails. The rings stay until every file is closed and its jobs end. */
static void sim_device_unregister(void *data)
{
	struct sim_device *sdev = data;

	drm_dev_unplug(&sdev->drm);
	wait_var_event(&sdev->users, !atomic_read(&sdev->users));
}

static int sim_probe(struct platform_device *pdev)
{
	struct sim_device *sdev;
	int err;

	sdev = devm_drm_dev_alloc(&pdev->dev, &sim_drm_driver, struct sim_device, drm);
	if (IS_ERR(sdev))
		return PTR_ERR(sdev);

	sdev->index = pdev->id;
	sdev->wq = alloc_workqueue("sim%u", WQ_UNBOUND, 0, sdev->index);
	if (!sdev->wq)
		return -ENOMEM;
	xa_init_flags(&sdev->jobs, XA_FLAGS_ALLOC1);
	sim_resv_init(&sdev->resv);

	err = devm_add_action_or_reset(&pdev->dev, sim_device_fini, sdev);
	for (int i = 0; !err && i < SIM_RINGS; i++)
		err = sim_ring_init(sdev, i);
	if (!err)
		err = sim_display_init(sdev);
	if (!err)
		err = drm_dev_register(&sdev->drm, 0);
	if (err)
		return err;

	return devm_add_action_or_reset(&pdev->dev, sim_device_unregister, sdev);
}

static struct platform_driver sim_platform_driver = {
	.probe = sim_probe,
	.driver = {
		.name = SIM_DRIVER_NAME,
		.probe_type = PROBE_FORCE_SYNCHRONOUS,
	},
};

static void sim_remove_all(void)
{
	for (int i = SIM_DEVICES - 1; i >= 0; i--)
		platform_device_unregister(sim_pdevs[i]);
	platform_driver_unregister(&sim_platform_driver);
}

static int __init sim_init(void)
{
	int err;

	sim_fences_init();
	err = platform_driver_register(&sim_platform_driver);
	if (err)
		return err;

	for (int i = 0; !err && i < SIM_DEVICES; i++) {
		sim_pdevs[i] = platform_device_register_simple(SIM_DRIVER_NAME, i, NULL, 0);
		err = PTR_ERR_OR_ZERO(sim_pdevs[i]);
		if (!err && !sim_pdevs[i]->dev.driver)
			err = -ENODEV;
	}
	if (err)
		sim_remove_all();
	return err;
}

static void __exit sim_exit(void)
{
	sim_remove_all();
	/* The scheduler frees a killed job from a system worker, which may still be in our code. */
	synchronize_rcu_tasks();
}

module_init(sim_init);
module_exit(sim_exit);

MODULE_DESCRIPTION("gpuline's test GPU: the real DRM scheduler, with timers for hardware");
MODULE_LICENSE("GPL");
