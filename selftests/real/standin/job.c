// SPDX-License-Identifier: GPL-2.0
/* The record of jobs, which tests take for the truth. The debugfs file "jobs" prints it. */
#include <drm/gpu_scheduler.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "standin.h"

static struct job jobs[RECORD_SIZE];
static u64 job_count;

static const char *const state_names[] = {
	[JOB_QUEUED] = "queued",
	[JOB_SUBMITTED] = "submitted",
	[JOB_WAITING] = "waiting",
	[JOB_RUNNING] = "running",
	[JOB_DONE] = "done",
	[JOB_RESET] = "reset",
};

static u64 oldest_job(void)
{
	return job_count - min_t(u64, job_count, RECORD_SIZE);
}

/* The caller is the task that queues the job. */
void job_add(const struct drm_sched_job *sched_job)
{
	struct job *job = &jobs[job_count++ % RECORD_SIZE];

	lockdep_assert_held(&standin_lock);

	*job = (struct job){
		.context = sched_job->s_fence->finished.context,
		.seqno = sched_job->s_fence->finished.seqno,
		.pid = current->tgid,
		.queued_ns = ktime_get_ns(),
	};
	strscpy(job->ring, sched_job->sched->name, sizeof(job->ring));
	strscpy(job->comm, current->group_leader->comm, sizeof(job->comm));
}

struct job *job_find(const struct drm_sched_job *sched_job)
{
	const struct dma_fence *fence = &sched_job->s_fence->finished;

	lockdep_assert_held(&standin_lock);

	for (u64 i = job_count; i-- > oldest_job();) {
		struct job *job = &jobs[i % RECORD_SIZE];

		if (job->context == fence->context && job->seqno == fence->seqno)
			return job;
	}
	return NULL;
}

static int jobs_show(struct seq_file *file, void *data)
{
	unsigned long flags;
	u64 i, end;

	raw_spin_lock_irqsave(&standin_lock, flags);
	i = oldest_job();
	end = job_count;
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	seq_puts(file, "# fence ring pid state planted queued submitted started ended comm\n");
	for (; i < end; i++) {
		struct job job;

		raw_spin_lock_irqsave(&standin_lock, flags);
		job = jobs[i % RECORD_SIZE];
		raw_spin_unlock_irqrestore(&standin_lock, flags);
		seq_printf(file, "%llu:%llu %s %d %s %d %llu %llu %llu %llu %s\n", job.context,
			   job.seqno, job.ring, job.pid, state_names[job.state], job.planted,
			   job.queued_ns, job.submitted_ns, job.started_ns, job.ended_ns, job.comm);
	}
	return 0;
}

/* With too small a buffer, seq_file would print the record again for each doubling. */
static int jobs_open(struct inode *inode, struct file *file)
{
	return single_open_size(file, jobs_show, NULL, RECORD_SIZE * 128);
}

static const struct file_operations jobs_fops = {
	.owner = THIS_MODULE,
	.open = jobs_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

void jobs_start(struct dentry *dir)
{
	debugfs_create_file("jobs", 0400, dir, NULL, &jobs_fops);
}
