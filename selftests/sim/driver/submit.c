// SPDX-License-Identifier: GPL-2.0
/* The submit ioctl. */
#include <linux/dma-fence-chain.h>
#include <linux/uaccess.h>
#include <drm/drm_syncobj.h>

#include "sim.h"

#define SUBMIT_FLAGS (SIM_SUBMIT_HOLD | SIM_SUBMIT_HOLD_RECOVERY | SIM_SUBMIT_DONT_PIPELINE | \
		      SIM_SUBMIT_LOCK_RESV | SIM_SUBMIT_FROM_KTHREAD | SIM_SUBMIT_CLIENT_ZERO | \
		      SIM_SUBMIT_CLIENT_MAX | SIM_SUBMIT_RESERVE_DEP)

/* Where the finished fence goes; all that can fail is done before the job is armed. */
struct out_sync {
	struct drm_syncobj *syncobj;
	struct dma_fence_chain *chain;
	u64 point;
};

static int check_args(const struct sim_queue *queue, const struct sim_submit *args)
{
	if (args->out.flags || (args->flags & ~SUBMIT_FLAGS) ||
	    args->outcome >= SIM_OUTCOMES || args->in_count > SIM_MAX_DEPS ||
	    args->dep_copies > SIM_MAX_DEP_COPIES || args->duration_ns > SIM_MAX_DURATION_NS)
		return -EINVAL;
	if ((args->credits > 1 && !SIM_HAS_CREDITS) ||
	    ((args->flags & SIM_SUBMIT_DONT_PIPELINE) && !SIM_HAS_DONT_PIPELINE))
		return -EOPNOTSUPP;
	if (args->credits > queue->credit_limit || (queue->direct && args->outcome > SIM_ERROR))
		return -EINVAL;
	return 0;
}

static int out_sync_get(struct out_sync *out, struct drm_file *file, const struct sim_sync *sync)
{
	if (!sync->handle)
		return 0;

	out->syncobj = drm_syncobj_find(file, sync->handle);
	if (!out->syncobj)
		return -ENOENT;

	out->point = sync->point;
	if (!out->point)
		return 0;

	out->chain = dma_fence_chain_alloc();
	return out->chain ? 0 : -ENOMEM;
}

static void out_sync_install(struct out_sync *out, struct dma_fence *fence)
{
	if (out->chain)
		drm_syncobj_add_point(out->syncobj, out->chain, fence, out->point);
	else if (out->syncobj)
		drm_syncobj_replace_fence(out->syncobj, fence);
	out->chain = NULL;
}

static void out_sync_put(struct out_sync *out)
{
	dma_fence_chain_free(out->chain);
	if (out->syncobj)
		drm_syncobj_put(out->syncobj);
}

/* Takes the reference to @fence. Return: NULL if that is no scheduler's. */
static struct dma_fence *scheduled_fence(struct dma_fence *fence)
{
	struct drm_sched_fence *s_fence = to_drm_sched_fence(fence);
	struct dma_fence *scheduled = s_fence ? dma_fence_get(&s_fence->scheduled) : NULL;

	dma_fence_put(fence);
	return scheduled;
}

static int add_deps(struct sim_job *job, struct drm_file *file, const struct sim_submit *args)
{
	const struct sim_sync __user *in = u64_to_user_ptr(args->in);

	for (u32 i = 0; i < args->in_count; i++) {
		struct dma_fence *fence;
		struct sim_sync sync;
		int err;

		if (copy_from_user(&sync, &in[i], sizeof(sync)))
			return -EFAULT;
		if (sync.flags & ~(SIM_SYNC_PREPARE | SIM_SYNC_SCHEDULED))
			return -EINVAL;

		err = drm_syncobj_find_fence(file, sync.handle, sync.point, 0, &fence);
		if (err)
			return err;
		if (sync.flags & SIM_SYNC_SCHEDULED)
			fence = scheduled_fence(fence);
		if (!fence)
			return -EINVAL;

		if (job->queue->direct || (sync.flags & SIM_SYNC_PREPARE))
			job->deps[job->dep_count++] = fence;
		else
			err = drm_sched_job_add_dependency(&job->base, fence);
		if (err)
			return err;
	}
	return 0;
}

/* drm_sched_job_add_dependency() would drop the copies, and takes quadratic time. */
static int pad_deps(struct xarray *deps, const struct sim_submit *args)
{
	struct dma_fence *first = xa_load(deps, 0);
	int err;
	u32 id;

	if (args->dep_copies && !first)
		return -EINVAL;

	for (u32 i = 0; i < args->dep_copies; i++) {
		err = xa_alloc(deps, &id, first, xa_limit_32b, GFP_KERNEL);
		if (err)
			return err;
		dma_fence_get(first);
	}

	if (args->flags & SIM_SUBMIT_RESERVE_DEP)
		return xa_alloc(deps, &id, NULL, xa_limit_32b, GFP_KERNEL);
	return 0;
}

static struct dma_fence *arm_sched_job(struct sim_job *job, u32 flags)
{
	struct dma_fence *finished = &job->base.s_fence->finished;

	drm_sched_job_arm(&job->base);
	job->ring = container_of(job->base.sched, struct sim_sched, base)->ring;
	if (flags & SIM_SUBMIT_DONT_PIPELINE)
		set_bit(DRM_SCHED_FENCE_DONT_PIPELINE, &finished->flags);
	return finished;
}

static long queue_job(void *data)
{
	struct sim_job *job = data;

	if (job->queue->direct)
		sim_direct_push(job);
	else
		drm_sched_entity_push_job(&job->base);
	return 0;
}

/* Under the queue's lock.  After this the job may be gone. */
static void push_job(struct sim_job *job, struct sim_submit *args, struct out_sync *out)
{
	bool direct = job->queue->direct;
	struct dma_fence *finished = direct ? job->finished : arm_sched_job(job, args->flags);
	u64 start;

	args->id = job->id;
	args->ring = job->ring->index;
	args->fence_context = finished->context;
	args->fence_seqno = finished->seqno;
	out_sync_install(out, finished);
	sim_job_publish(job);

	start = ktime_get_ns();
	if (args->flags & SIM_SUBMIT_FROM_KTHREAD)
		work_on_cpu(raw_smp_processor_id(), queue_job, job);
	else
		queue_job(job);
	args->push_ns = ktime_get_ns() - start;
}

static u64 job_client_id(const struct drm_file *file, u32 flags)
{
	if (flags & SIM_SUBMIT_CLIENT_MAX)
		return U64_MAX;
	return flags & SIM_SUBMIT_CLIENT_ZERO ? 0 : sim_client_id(file);
}

static int prepare_and_push(struct sim_job *job, struct drm_file *file, struct sim_submit *args,
			    struct out_sync *out)
{
	struct sim_queue *queue = job->queue;
	int err;

	if (queue->dead)
		return -ENOENT;

	if (!queue->direct) {
		err = sim_compat_job_init(&job->base, &queue->entity, args->credits ?: 1, file,
					  job_client_id(file, args->flags));
		if (err)
			return err;
	}

	err = add_deps(job, file, args);
	if (!err)
		err = queue->direct ? sim_direct_prepare(job) :
				      pad_deps(&job->base.dependencies, args);
	if (!err)
		push_job(job, args, out);
	else if (!queue->direct)
		drm_sched_job_cleanup(&job->base);
	return err;
}

static int submit_job(struct sim_queue *queue, struct drm_file *file, struct sim_submit *args,
		      struct out_sync *out)
{
	struct sim_job *job = sim_job_create(queue, file, args);
	int err;

	if (IS_ERR(job))
		return PTR_ERR(job);

	mutex_lock(&queue->lock);
	err = prepare_and_push(job, file, args, out);
	mutex_unlock(&queue->lock);
	if (err)
		sim_job_retire(job);
	return err;
}

int sim_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_submit *args = data;
	struct sim_queue *queue = sim_queue_get(file, args->queue);
	struct out_sync out = {};
	int err;

	if (!queue)
		return -ENOENT;

	err = check_args(queue, args);
	if (!err)
		err = out_sync_get(&out, file, &args->out);
	if (!err && (args->flags & SIM_SUBMIT_LOCK_RESV))
		err = sim_resv_reserve(&queue->sdev->resv);
	if (!err)
		err = submit_job(queue, file, args, &out);

	out_sync_put(&out);
	sim_queue_put(queue);
	return err;
}
