// SPDX-License-Identifier: GPL-2.0
/* Queues and jobs. */
#include <errno.h>

#include "internal.h"

int sim_queue_create(struct sim_queue *queue, const struct sim_dev *dev,
		     const struct sim_queue_create *args)
{
	struct sim_queue_create create = *args;
	int err = sim_ioctl(dev->fd, SIM_IOCTL_QUEUE_CREATE, &create);

	if (err)
		return err;
	*queue = (struct sim_queue){ .dev = dev, .id = create.id, .context = create.fence_context };
	return 0;
}

int sim_queue_open(struct sim_queue *queue, const struct sim_dev *dev, enum sim_ring ring,
		   enum sim_priority priority)
{
	struct sim_queue_create args = { .ring_mask = 1U << ring, .priority = priority };

	return sim_queue_create(queue, dev, &args);
}

int sim_queue_destroy(struct sim_queue *queue)
{
	struct sim_id args = { .id = queue->id };

	return sim_ioctl(queue->dev->fd, SIM_IOCTL_QUEUE_DESTROY, &args);
}

int sim_queue_fault(const struct sim_queue *queue)
{
	struct sim_id args = { .id = queue->id };

	return sim_ioctl(queue->dev->fd, SIM_IOCTL_QUEUE_FAULT, &args);
}

/* Appends @dep to @in.  A sync_file gets a temporary syncobj, which has point 0. */
static int add_dep(int fd, const struct sim_dep *dep, struct sim_sync *in, uint32_t *count)
{
	struct sim_sync sync = {
		.flags = (dep->prepare ? SIM_SYNC_PREPARE : 0) |
			 (dep->scheduled ? SIM_SYNC_SCHEDULED : 0),
	};

	if (*count == SIM_MAX_DEPS)
		return -E2BIG;

	if (dep->fence) {
		int err = sim_syncobj_import(fd, dep->fence, &sync.handle);

		if (err)
			return err;
	} else if (dep->timeline && dep->point) {
		sync.handle = dep->timeline->handle;
		sync.point = dep->point;
	} else {
		return -EINVAL;
	}
	in[(*count)++] = sync;
	return 0;
}

static int submit_and_export(int fd, struct sim_submit *submit, struct sim_job *job)
{
	int err = sim_ioctl(fd, SIM_IOCTL_SUBMIT, submit);

	if (err)
		return err;

	job->id = submit->id;
	job->ring = submit->ring;
	job->push_ns = submit->push_ns;
	job->fence.context = submit->fence_context;
	job->fence.seqno = submit->fence_seqno;
	if (!submit->out.handle)
		return 0;

	job->fence.fd = sim_syncobj_export(fd, submit->out.handle);
	return job->fence.fd < 0 ? job->fence.fd : 0;
}

int sim_submit(const struct sim_queue *queue, const struct sim_job_args *args,
	       struct sim_job *job)
{
	struct sim_sync in[SIM_MAX_DEPS];
	struct sim_submit submit = {
		.queue = queue->id,
		.flags = args->flags,
		.duration_ns = args->duration_ns,
		.outcome = args->outcome,
		.credits = args->credits,
		.in = (uintptr_t)in,
		.dep_copies = args->dep_copies,
	};
	int fd = queue->dev->fd;
	uint32_t count = 0;
	int err = 0;

	*job = (struct sim_job){ .dev = queue->dev, .fence = { .fd = -1, .owner_fd = -1 } };

	if (args->after)
		err = add_dep(fd, &(struct sim_dep){ .fence = args->after }, in, &count);
	for (size_t i = 0; !err && i < args->dep_count; i++)
		err = add_dep(fd, &args->deps[i], in, &count);
	submit.in_count = count;

	if (!err && !args->no_fd)
		err = sim_syncobj_create(fd, &submit.out.handle);
	if (!err)
		err = submit_and_export(fd, &submit, job);

	if (submit.out.handle)
		sim_syncobj_destroy(fd, submit.out.handle);
	for (uint32_t i = 0; i < count; i++) {
		if (!in[i].point)
			sim_syncobj_destroy(fd, in[i].handle);
	}
	return err;
}

int sim_job_wait(const struct sim_job *job, enum sim_stage stage)
{
	struct sim_job_wait args = { .id = job->id, .stage = stage };

	return sim_ioctl(job->dev->fd, SIM_IOCTL_JOB_WAIT, &args);
}

int sim_job_release(const struct sim_job *job)
{
	struct sim_id args = { .id = job->id };

	return sim_ioctl(job->dev->fd, SIM_IOCTL_JOB_RELEASE, &args);
}
