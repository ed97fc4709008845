// SPDX-License-Identifier: GPL-2.0
/* Queues: a scheduler entity each, and on request a scheduler too. */
#include <linux/slab.h>
#include <linux/wait_bit.h>

#include "sim.h"

#define MAX_CREDIT_LIMIT 65536

/* In a worker, because the last reference often goes inside the queue's own scheduler. */
static void free_queue_work(struct work_struct *work)
{
	struct sim_queue *queue = container_of(work, struct sim_queue, free_work);
	struct sim_device *sdev = queue->sdev;

	if (queue->own_sched)
		sim_sched_fini(queue->own_sched);
	kfree(queue->own_sched);
	mutex_destroy(&queue->lock);
	kfree(queue);

	/* The device outlives this: it destroys the workqueue first. */
	if (atomic_dec_and_test(&sdev->users))
		wake_up_var(&sdev->users);
}

static void free_queue(struct kref *ref)
{
	struct sim_queue *queue = container_of(ref, struct sim_queue, ref);

	queue_work(queue->sdev->wq, &queue->free_work);
}

void sim_queue_put(struct sim_queue *queue)
{
	kref_put(&queue->ref, free_queue);
}

struct sim_queue *sim_queue_get(struct drm_file *file, u32 id)
{
	struct sim_client *client = file->driver_priv;
	struct sim_queue *queue;

	xa_lock(&client->queues);
	queue = xa_load(&client->queues, id);
	if (queue)
		kref_get(&queue->ref);
	xa_unlock(&client->queues);
	return queue;
}

static void kill_queue_work(struct work_struct *work)
{
	struct sim_queue *queue = container_of(work, struct sim_queue, kill_work);

	drm_sched_entity_fini(&queue->entity);
	complete(&queue->killed);
	sim_queue_put(queue);
}

/*
 * Some schedulers block in drm_sched_entity_fini() until the killed jobs'
 * dependencies have signalled, which the caller may mean to do next.  So a worker
 * calls it, and this waits only until the entity is off its run queue.
 */
static void kill_entity(struct sim_queue *queue)
{
	kref_get(&queue->ref);
	queue_work(queue->sdev->wq, &queue->kill_work);
	while (!wait_for_completion_timeout(&queue->killed, 1) && !list_empty(&queue->entity.list))
		;
}

/* Drops the file's reference. */
static void destroy_queue(struct sim_queue *queue)
{
	mutex_lock(&queue->lock);
	queue->dead = true;
	mutex_unlock(&queue->lock);

	if (!queue->direct)
		kill_entity(queue);
	sim_queue_put(queue);
}

static int create_own_sched(struct sim_queue *queue, struct sim_hw_ring *ring, u32 credit_limit)
{
	struct sim_sched *sched = kzalloc(sizeof(*sched), GFP_KERNEL);
	int err;

	if (!sched)
		return -ENOMEM;

	queue->credit_limit = credit_limit ?: ring->credit_limit;
	err = sim_sched_init(sched, ring, queue->credit_limit);
	if (err) {
		kfree(sched);
		return err;
	}
	queue->own_sched = sched;
	queue->scheds[0] = &sched->base;
	return 0;
}

static int init_entity(struct sim_queue *queue, const struct sim_queue_create *args)
{
	static const enum drm_sched_priority priorities[SIM_PRIORITIES] = {
		[SIM_PRIORITY_NORMAL] = DRM_SCHED_PRIORITY_NORMAL,
		[SIM_PRIORITY_LOW] = DRM_SCHED_PRIORITY_LOW,
		[SIM_PRIORITY_HIGH] = DRM_SCHED_PRIORITY_HIGH,
		[SIM_PRIORITY_KERNEL] = DRM_SCHED_PRIORITY_KERNEL,
	};
	struct sim_hw_ring *rings = queue->sdev->rings;
	unsigned long mask = args->ring_mask;
	unsigned int count = 0, i;
	int err;

	queue->credit_limit = U32_MAX;
	for_each_set_bit(i, &mask, SIM_RINGS) {
		queue->scheds[count++] = &rings[i].sched.base;
		queue->credit_limit = min(queue->credit_limit, rings[i].credit_limit);
	}

	if (args->flags & SIM_QUEUE_OWN_SCHED) {
		err = create_own_sched(queue, &rings[__ffs(mask)], args->credit_limit);
		if (err)
			return err;
	}

	err = drm_sched_entity_init(&queue->entity, priorities[args->priority], queue->scheds,
				    count, NULL);
	if (err)
		return err;

	atomic_set(&queue->entity.fence_seq, args->last_seqno);
	queue->context = queue->entity.fence_context + 1;
	return 0;
}

static void init_direct(struct sim_queue *queue, const struct sim_queue_create *args)
{
	queue->direct = true;
	queue->credit_limit = 1;
	queue->context = dma_fence_context_alloc(1);
	queue->seqno = args->last_seqno;
}

static bool valid_queue_args(const struct sim_queue_create *args)
{
	bool direct = args->ring_mask & BIT(SIM_RING_DIRECT);
	bool own_sched = args->flags & SIM_QUEUE_OWN_SCHED;

	if (!args->ring_mask || args->ring_mask >= BIT(SIM_RINGS) ||
	    args->priority >= SIM_PRIORITIES || (args->flags & ~SIM_QUEUE_OWN_SCHED))
		return false;
	if ((direct || own_sched) && hweight32(args->ring_mask) > 1)
		return false;
	if (own_sched)
		return !direct && args->credit_limit <= MAX_CREDIT_LIMIT;
	return !args->credit_limit;
}

static struct sim_queue *alloc_queue(struct sim_device *sdev)
{
	struct sim_queue *queue = kzalloc(sizeof(*queue), GFP_KERNEL);

	if (!queue)
		return NULL;

	kref_init(&queue->ref);
	queue->sdev = sdev;
	mutex_init(&queue->lock);
	init_completion(&queue->killed);
	INIT_WORK(&queue->kill_work, kill_queue_work);
	INIT_WORK(&queue->free_work, free_queue_work);
	atomic_inc(&sdev->users);
	return queue;
}

int sim_queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_client *client = file->driver_priv;
	struct sim_queue_create *args = data;
	struct sim_queue *queue;
	int err = 0;

	if (!valid_queue_args(args))
		return -EINVAL;

	queue = alloc_queue(to_sim_device(drm));
	if (!queue)
		return -ENOMEM;

	if (args->ring_mask == BIT(SIM_RING_DIRECT))
		init_direct(queue, args);
	else
		err = init_entity(queue, args);
	if (err) {
		sim_queue_put(queue);
		return err;
	}

	args->fence_context = queue->context;
	err = xa_alloc(&client->queues, &args->id, queue, xa_limit_32b, GFP_KERNEL);
	if (err)
		destroy_queue(queue);
	return err;
}

int sim_queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	struct sim_client *client = file->driver_priv;
	const struct sim_id *args = data;
	struct sim_queue *queue = xa_erase(&client->queues, args->id);

	if (!queue)
		return -ENOENT;

	destroy_queue(queue);
	return 0;
}

int sim_queue_fault_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct sim_id *args = data;
	struct sim_queue *queue = sim_queue_get(file, args->id);

	if (!queue)
		return -ENOENT;

	if (queue->direct) {
		sim_direct_fault(queue->sdev);
	} else {
		drm_sched_fault(queue->scheds[0]);
		flush_delayed_work(&queue->scheds[0]->work_tdr);
	}
	sim_queue_put(queue);
	return 0;
}

void sim_queues_close(struct sim_client *client)
{
	struct sim_queue *queue;
	unsigned long id;

	xa_for_each(&client->queues, id, queue)
		destroy_queue(queue);
	xa_destroy(&client->queues);
}
