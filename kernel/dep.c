// SPDX-License-Identifier: GPL-2.0
/*
 * Reports a dependency as the plain fences that it stands for.
 *
 * A probe cannot use the kernel's iterators or dma_fence_is_signaled(), because
 * they take references, signal fences and call into drivers. Here fences are
 * only read. Everything runs under rcu_read_lock().
 */
#include <linux/dma-fence-array.h>
#include <linux/dma-fence-chain.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>
#include <trace/events/gpuline.h>
#include <trace/events/gpuline_flip.h>

#include "compat.h"
#include "dep.h"
#include "sched_code.h"

/* The kernel allows only an array in a chain; the rest is for drivers that nest deeper. */
#define MAX_DEPTH 4

struct walk {
	enum gpuline_dep_event event;
	union {
		/* The finished fence of the job that waits. */
		const struct dma_fence *job;
		/* The plane that waits, with GPULINE_REPORT_FLIP. */
		const struct gpuline_flip_plane *plane;
	};
	/* How many more fences may be looked at. */
	unsigned int budget;
	/* These are added to the flags of every event. */
	u32 flags;
};

static bool signaled(const struct dma_fence *fence)
{
	return test_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &fence->flags);
}

static u32 signaled_flag(const struct dma_fence *fence)
{
	return signaled(fence) ? GPULINE_DEP_SIGNALED : 0;
}

static enum gpuline_fence_kind fence_kind(const struct dma_fence *fence)
{
	const struct dma_fence_ops *ops = compat_fence_ops(fence);
	unsigned long release;

	if (!ops)
		return GPULINE_FENCE_FOREIGN;
	if (!signaled(fence))
		return gpuline_fence_kind((unsigned long)ops->release);

	/* A signalled fence can linger after the module that has its ops was unloaded. */
	if (copy_from_kernel_nofault(&release, &ops->release, sizeof(release)))
		return GPULINE_FENCE_FOREIGN;
	return gpuline_fence_kind(release);
}

static void emit(const struct walk *walk, const struct dma_fence *fence,
		 enum gpuline_fence_kind kind, u32 flags)
{
	struct gpuline_dep dep = { fence->context, fence->seqno, walk->flags | flags };

	if (kind != GPULINE_FENCE_FOREIGN)
		dep.flags |= GPULINE_DEP_JOB;

	/* A job is named by its finished fence, which has the next context. */
	if (kind == GPULINE_FENCE_SCHEDULED) {
		dep.context++;
		dep.flags |= GPULINE_DEP_RUN_ONLY;
	}

	if (walk->event == GPULINE_REPORT_DEP)
		trace_job_dep(walk->job, &dep);
	else if (walk->event == GPULINE_REPORT_FLIP)
		trace_flip_dep(walk->plane, &dep);
	else if (!(flags & GPULINE_DEP_SIGNALED))
		trace_job_blocked(walk->job, &dep);
}

static void emit_leaf(const struct walk *walk, const struct dma_fence *fence, u32 flags)
{
	emit(walk, fence, fence_kind(fence), flags | signaled_flag(fence));
}

static void emit_unopened(const struct walk *walk, const struct dma_fence *container, u32 flags)
{
	emit(walk, container, GPULINE_FENCE_FOREIGN,
	     flags | signaled_flag(container) | GPULINE_DEP_UNOPENED);
}

/*
 * Copies @fence, whose only reference may be that of the chain node @holder.
 *
 * Return: whether @holder was alive throughout. If not, the memory may have been
 * reused, and the copy must be discarded.
 */
static bool copy_held(struct dma_fence *copy, const struct dma_fence *fence,
		      const struct dma_fence_chain *holder)
{
	if (copy_from_kernel_nofault(copy, fence, sizeof(*copy)))
		return false;

	/* Read the count last. Pairs with the release ordering of the final dma_fence_put(). */
	smp_rmb();
	return kref_read(&holder->base.refcount);
}

/* Earlier points that have signalled are left out, since the kernel unlinks them at any time. */
static void emit_earlier(const struct walk *walk, struct dma_fence *copy)
{
	if (signaled(copy))
		return;

	/* An array frees its list of fences without a grace period. */
	if (dma_fence_is_container(copy))
		emit_unopened(walk, copy, GPULINE_DEP_IN_CONTAINER);
	else
		emit_leaf(walk, copy, GPULINE_DEP_IN_CONTAINER);
}

/*
 * Tells whether the NULL in @node->prev was the start of the timeline. @later is the
 * node that led to @node. dma_fence_chain_release() also clears the link of each
 * node that only the released one still holds, before it drops that reference.
 */
static bool starts_timeline(const struct dma_fence_chain *node, const struct dma_fence_chain *later)
{
	/* Read these after the NULL. Pairs with the final dma_fence_put() of @later. */
	smp_rmb();
	return rcu_access_pointer(later->prev) == &node->base && kref_read(&later->base.refcount);
}

/*
 * Reports the pending points before @node on its timeline. The job does not pin
 * them, but chain nodes are freed by RCU. Return: false if some may be left.
 */
static noinline bool walk_earlier(struct walk *walk, struct dma_fence_chain *node)
{
	struct dma_fence_chain *later = NULL;
	struct dma_fence copy, *prev;

	while ((prev = rcu_dereference(node->prev))) {
		if (!copy_held(&copy, prev, node) || rcu_access_pointer(node->prev) != prev)
			return false;
		if (signaled(&copy))
			return true;
		if (!walk->budget)
			return false;
		walk->budget--;

		/* A timeline can begin with any fence. */
		if (!dma_fence_is_chain(&copy)) {
			emit_earlier(walk, &copy);
			return true;
		}

		later = node;
		node = container_of(prev, struct dma_fence_chain, base);
		if (!copy_held(&copy, node->fence, node))
			return false;
		emit_earlier(walk, &copy);
	}

	return !later || starts_timeline(node, later);
}

static void walk_pinned(struct walk *walk, struct dma_fence *fence, unsigned int depth, u32 flags);

/* Return: false if some fences were left. */
static bool walk_array(struct walk *walk, struct dma_fence_array *array, unsigned int depth,
		       u32 flags)
{
	unsigned int i;

	for (i = 0; i < array->num_fences && walk->budget; i++)
		walk_pinned(walk, array->fences[i], depth, flags);
	return i == array->num_fences;
}

/* Return: false if some fences may be left. */
static bool walk_chain(struct walk *walk, struct dma_fence_chain *chain, unsigned int depth,
		       u32 flags)
{
	walk_pinned(walk, chain->fence, depth, flags);
	return (flags & GPULINE_DEP_SIGNALED) || walk_earlier(walk, chain);
}

/* The job holds a reference to @fence, perhaps through containers. walk->budget is not 0. */
static void walk_pinned(struct walk *walk, struct dma_fence *fence, unsigned int depth, u32 flags)
{
	/* An array can signal with the first of its fences; the others are then not awaited. */
	u32 inner = flags | signaled_flag(fence) | GPULINE_DEP_IN_CONTAINER;
	struct dma_fence_array *array = to_dma_fence_array(fence);
	struct dma_fence_chain *chain = to_dma_fence_chain(fence);
	bool complete = false;

	if (!array && !chain) {
		walk->budget--;
		emit_leaf(walk, fence, flags);
		return;
	}

	if (depth == MAX_DEPTH)
		walk->budget--;
	else if (array)
		complete = walk_array(walk, array, depth + 1, inner);
	else
		complete = walk_chain(walk, chain, depth + 1, inner);

	if (!complete)
		emit_unopened(walk, fence, flags);
}

/*
 * The scheduler does not wait for a job of its own to finish, since the ring
 * keeps the two in order. @finished may have outlived its scheduler.
 */
static void report_job(const struct walk *walk, const struct drm_gpu_scheduler *sched,
		       struct dma_fence *finished)
{
	struct drm_sched_fence *s_fence = container_of(finished, struct drm_sched_fence, finished);

	if (finished->context == walk->job->context ||
	    (s_fence->sched == sched && compat_fence_may_pipeline(finished)))
		emit(walk, &s_fence->scheduled, GPULINE_FENCE_SCHEDULED,
		     signaled_flag(&s_fence->scheduled));
	else
		emit(walk, finished, GPULINE_FENCE_FINISHED, signaled_flag(finished));
}

static void report(struct walk *walk, const struct drm_gpu_scheduler *sched, struct dma_fence *dep,
		   unsigned int depth)
{
	if (sched && fence_kind(dep) == GPULINE_FENCE_FINISHED)
		report_job(walk, sched, dep);
	else
		walk_pinned(walk, dep, depth, 0);
}

/**
 * gpuline_dep_report() - emit the events for one dependency
 * @event: Which event.
 * @job: The finished fence of the job that waits.
 * @sched: That job's scheduler, or NULL if it has none.
 * @dep: What it waits for. The caller holds a reference.
 *
 * Context: under rcu_read_lock().
 */
void gpuline_dep_report(enum gpuline_dep_event event, const struct dma_fence *job,
			const struct drm_gpu_scheduler *sched, struct dma_fence *dep)
{
	struct walk walk = { .event = event, .job = job, .budget = GPULINE_DEP_MAX_FENCES };

	if (event == GPULINE_REPORT_BLOCKED) {
		if (signaled(dep))
			return;
		/* The scheduler never stops at a fence of the job's own entity. */
		if (sched && (dep->context == job->context || dep->context + 1 == job->context))
			return;
	}

	report(&walk, sched, dep, 0);
}

/* Reports one of a list's dependencies. Return: how many of @left fences remain. */
static unsigned int report_within(struct walk *walk, const struct drm_gpu_scheduler *sched,
				  struct dma_fence *dep, unsigned int left)
{
	unsigned int allowed = min_t(unsigned int, left - 1, GPULINE_DEP_MAX_FENCES);

	walk->budget = allowed;
	report(walk, sched, dep, 0);
	/* A plain fence costs one. A container costs one, and one for each fence in it. */
	return left - (dma_fence_is_container(dep) ? 1 + allowed - walk->budget : 1);
}

/* The last dependency is not opened, so it has a single event to carry the flag. */
static void report_last(struct walk *walk, const struct drm_gpu_scheduler *sched,
			struct dma_fence *dep, bool cut)
{
	walk->budget = 1;
	walk->flags = cut ? GPULINE_DEP_CUT : 0;
	report(walk, sched, dep, MAX_DEPTH);
}

static struct dma_fence *next_dep(struct xa_state *xas)
{
	struct dma_fence *dep;

	do {
		dep = xas_next_entry(xas, ULONG_MAX);
	} while (xas_retry(xas, dep));
	return dep;
}

/**
 * gpuline_dep_report_all() - emit job_dep for the dependencies of a job
 * @job: A job that is being queued, so that nobody else changes its list.
 *
 * The submitter chooses the length of the list and preemption may be off, so the
 * walk ends after %GPULINE_JOB_MAX_FENCES.
 */
void gpuline_dep_report_all(struct drm_sched_job *job)
{
	struct walk walk = { .event = GPULINE_REPORT_DEP, .job = &job->s_fence->finished };
	unsigned int left = GPULINE_JOB_MAX_FENCES;
	XA_STATE(xas, &job->dependencies, 0);
	struct dma_fence *dep;

	rcu_read_lock();
	while ((dep = next_dep(&xas)) && left > 1)
		left = report_within(&walk, job->sched, dep, left);
	if (dep)
		report_last(&walk, job->sched, dep, next_dep(&xas));
	rcu_read_unlock();
}

/* Return: the new state of the next plane that has a fence, from the index @next on; or NULL. */
static const struct drm_plane_state *next_fenced_plane(const struct drm_atomic_commit *state,
						       int *next)
{
	while (*next < state->dev->mode_config.num_total_plane) {
		const struct drm_plane_state *new = state->planes[(*next)++].new_state;

		if (new && new->fence && new->crtc)
			return new;
	}
	return NULL;
}

/**
 * gpuline_dep_report_commit() - emit flip_dep for the fences of a commit's planes
 * @state: A commit that is being queued, so that its worker has not dropped them yet.
 * @flip_id: Its id.
 *
 * Interrupts are off, so the walk ends after %GPULINE_FLIP_MAX_FENCES.
 */
void gpuline_dep_report_commit(const struct drm_atomic_commit *state, u64 flip_id)
{
	struct gpuline_flip_plane plane = { .flip_id = flip_id };
	struct walk walk = { .event = GPULINE_REPORT_FLIP, .plane = &plane };
	unsigned int left = GPULINE_FLIP_MAX_FENCES;
	const struct drm_plane_state *new;
	int next = 0;

	rcu_read_lock();
	while ((new = next_fenced_plane(state, &next))) {
		plane.crtc = drm_crtc_index(new->crtc);
		plane.id = new->plane->base.id;
		if (left <= 1) {
			report_last(&walk, NULL, new->fence, next_fenced_plane(state, &next));
			break;
		}
		left = report_within(&walk, NULL, new->fence, left);
	}
	rcu_read_unlock();
}
