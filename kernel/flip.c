// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that turn nonblocking atomic commits into display events.
 *
 * DRM has no tracepoint for a commit, but a nonblocking one is a work item, and
 * its work function identifies it. The probes see every work item in the system,
 * so they must dismiss the others quickly. Like the probes in job.c, they take no
 * lock and no reference, and allocate and print nothing.
 */
#include <linux/limits.h>
#include <linux/mutex.h>
#include <linux/pid.h>
#include <linux/string.h>
#include <linux/workqueue.h>
#include <drm/drm_atomic.h>
#include <drm/drm_drv.h>
#include <drm/drm_vblank.h>

#include "compat.h"
#include "dep.h"
#include "event.h"
#include "flip.h"

#include "create_events.h"
#include <trace/events/gpuline_flip.h>

struct pool_workqueue;

/**
 * struct commit_slot - a copy of what flip_end needs
 * @owner: NULL if the slot is free, the work item while that is queued, and then
 *	the worker that runs it.
 * @func: The work function, or 0 if the slot is free.
 * @id: The commit's flip_id.
 * @crtc_mask: The CRTCs in the commit.
 * @dev: The device's name.
 *
 * When the work ends, it has freed the atomic state and perhaps the device, and a
 * newer commit can have the same address. Only the worker still identifies it.
 */
struct commit_slot {
	const void *owner;
	unsigned long func;
	u64 id;
	unsigned long crtc_mask;
	char dev[NAME_MAX + 1];
};

static struct commit_slot slots[GPULINE_FLIP_MAX_COMMITS];
/* Serialises release_abandoned(). */
static DEFINE_MUTEX(abandoned_lock);

static atomic64_t last_flip_id;

/* These addresses are only compared. An entry is 0 while its code is not traced. */
static unsigned long commit_funcs[GPULINE_COMMITTERS] __read_mostly;
/* Each of commit_funcs sets one bit here, so one test dismisses nearly all other functions. */
static unsigned long commit_filter __read_mostly;

static unsigned int filter_bit(unsigned long func)
{
	/* Functions are often aligned to 16 bytes. */
	return (func >> 4) % BITS_PER_LONG;
}

static __always_inline bool may_be_commit(work_func_t func)
{
	return unlikely(READ_ONCE(commit_filter) >> filter_bit((unsigned long)func) & 1);
}

static __always_inline bool is_commit(work_func_t func)
{
	unsigned int i;

	if (!may_be_commit(func) || !func)
		return false;

	for (i = 0; i < ARRAY_SIZE(commit_funcs); i++)
		if (READ_ONCE(commit_funcs[i]) == (unsigned long)func)
			return true;
	return false;
}

static struct commit_slot *slot_claim(const struct work_struct *work)
{
	struct commit_slot *slot;

	for (slot = slots; slot < slots + ARRAY_SIZE(slots); slot++)
		if (!READ_ONCE(slot->owner) && !cmpxchg(&slot->owner, NULL, work))
			return slot;
	return NULL;
}

static struct commit_slot *slot_find(const void *owner)
{
	struct commit_slot *slot;

	for (slot = slots; slot < slots + ARRAY_SIZE(slots); slot++)
		if (READ_ONCE(slot->owner) == owner)
			return slot;
	return NULL;
}

static void slot_release(struct commit_slot *slot)
{
	WRITE_ONCE(slot->func, 0);
	/* Finish with the slot first. Pairs with the cmpxchg() in slot_claim(). */
	smp_store_release(&slot->owner, NULL);
}

/* Frees the slots of @func, or all slots if that is 0. No probe may be using them. */
static void release_abandoned(unsigned long func)
{
	struct commit_slot *slot;

	mutex_lock(&abandoned_lock);
	for (slot = slots; slot < slots + ARRAY_SIZE(slots); slot++)
		if (!func || READ_ONCE(slot->func) == func)
			slot_release(slot);
	mutex_unlock(&abandoned_lock);
}

/* Return: the CRTCs on which a plane other than a cursor gets another framebuffer. */
static u32 crtcs_with_new_fb(const struct drm_atomic_commit *state)
{
	const struct drm_plane_state *old, *new;
	const struct drm_plane *plane;
	u32 mask = 0;
	int i;

	for_each_oldnew_plane_in_state(state, plane, old, new, i)
		if (plane->type != DRM_PLANE_TYPE_CURSOR && new->crtc &&
		    (new->fb != old->fb || new->crtc != old->crtc))
			mask |= drm_crtc_mask(new->crtc);
	return mask;
}

static void describe_crtc(struct gpuline_flip *flip, const struct drm_crtc *crtc,
			  const struct drm_crtc_state *new)
{
	const struct drm_device *drm = crtc->dev;

	flip->crtc = drm_crtc_index(crtc);
	flip->crtc_id = crtc->base.id;

	if (new->async_flip)
		flip->flags |= GPULINE_FLIP_ASYNC;
	if (drm_atomic_crtc_needs_modeset(new))
		flip->flags |= GPULINE_FLIP_MODESET;
	if (!new->active)
		flip->flags |= GPULINE_FLIP_INACTIVE;

	if (new->event)
		flip->file = READ_ONCE(new->event->base.file_priv);
	else
		flip->flags |= GPULINE_FLIP_NO_EVENT;

	/* Calling drm_crtc_vblank_count() would pin drm.ko. */
	if (flip->crtc < drm->num_crtcs)
		flip->seq = atomic64_read(&drm->vblank[flip->crtc].count);
	else
		flip->flags |= GPULINE_FLIP_NO_VBLANK;
}

static void report_crtcs(const struct drm_atomic_commit *state, const struct gpuline_flip *common)
{
	u32 with_new_fb = crtcs_with_new_fb(state);
	const struct drm_crtc_state *new;
	const struct drm_crtc *crtc;
	int i;

	for_each_new_crtc_in_state(state, crtc, new, i) {
		struct gpuline_flip flip = *common;

		if (!(with_new_fb & drm_crtc_mask(crtc)))
			flip.flags |= GPULINE_FLIP_SAME_FB;
		describe_crtc(&flip, crtc, new);
		trace_flip_queue(&flip);
	}
}

static u32 commit_crtcs(const struct drm_atomic_commit *state)
{
	const struct drm_crtc_state *new;
	const struct drm_crtc *crtc;
	u32 mask = 0;
	int i;

	for_each_new_crtc_in_state(state, crtc, new, i)
		mask |= drm_crtc_mask(crtc);
	return mask;
}

/*
 * This is the only moment at which the whole state can be read: the committing
 * task holds the modeset locks, and the work cannot start yet. The worker drops the
 * planes' fences, and after its hw_done the next commit can free the new states.
 *
 * Context: under the worker pool's raw lock, with interrupts off.
 */
static noinline void commit_queued(const struct work_struct *work)
{
	const struct drm_atomic_commit *state =
		container_of(work, struct drm_atomic_commit, commit_work);
	struct gpuline_flip flip = {
		.dev = gpuline_dev_name(state->dev->dev),
		.driver = state->dev->driver->name ?: "",
		.tgid = task_tgid_nr(current),
	};
	u32 crtc_mask = commit_crtcs(state);
	struct commit_slot *slot;

	if (!crtc_mask)
		return;

	flip.id = atomic64_inc_return(&last_flip_id);
	slot = slot_claim(work);
	if (slot) {
		WRITE_ONCE(slot->func, (unsigned long)work->func);
		slot->id = flip.id;
		slot->crtc_mask = crtc_mask;
		strscpy(slot->dev, flip.dev, sizeof(slot->dev));
	} else {
		flip.flags = GPULINE_FLIP_NO_END;
	}

	if (trace_flip_queue_enabled())
		report_crtcs(state, &flip);
	if (trace_flip_dep_enabled())
		gpuline_dep_report_commit(state, flip.id);
}

/* The pool's lock orders this after commit_queued(). */
static noinline void commit_started(const struct work_struct *work)
{
	struct commit_slot *slot = slot_find(work);

	if (slot)
		WRITE_ONCE(slot->owner, current);
}

static noinline void commit_ended(void)
{
	struct commit_slot *slot = slot_find(current);
	unsigned int crtc;

	if (!slot)
		return;

	for_each_set_bit(crtc, &slot->crtc_mask, BITS_PER_LONG)
		trace_flip_end(slot->id, slot->dev, crtc);
	slot_release(slot);
}

static void probe_commit_queue(void *data, int cpu, struct pool_workqueue *pwq,
			       struct work_struct *work)
{
	if (is_commit(work->func))
		commit_queued(work);
}

static void probe_commit_start(void *data, struct work_struct *work)
{
	if (is_commit(work->func))
		commit_started(work);
}

static void probe_commit_end(void *data, struct work_struct *work, work_func_t func)
{
	if (is_commit(func))
		commit_ended();
}

static void hook_detached(void)
{
	release_abandoned(0);
}

/* The last probe claims slots, so it is attached only while those that free them are. */
static struct gpuline_hook flip_hook = {
	.events = { GPULINE_EVENT(flip_queue), GPULINE_EVENT(flip_dep), GPULINE_EVENT(flip_end) },
	.detached = hook_detached,
	.probes = {
		{ .name = "workqueue_execute_end", .func = probe_commit_end },
		{ .name = "workqueue_execute_start", .func = probe_commit_start },
		{ .name = "workqueue_queue_work", .func = probe_commit_queue },
	},
};

static void set_commit_func(enum gpuline_committer committer, unsigned long func)
{
	unsigned long filter = 0;
	unsigned int i;

	WRITE_ONCE(commit_funcs[committer], func);
	for (i = 0; i < ARRAY_SIZE(commit_funcs); i++)
		if (commit_funcs[i])
			filter |= BIT(filter_bit(commit_funcs[i]));
	WRITE_ONCE(commit_filter, filter);
}

/*
 * Starts to take each work item that runs @func for the commit_work of an atomic
 * state. The caller serialises this and gpuline_flip_unwatch().
 */
void gpuline_flip_watch(enum gpuline_committer committer, unsigned long func)
{
	set_commit_func(committer, func);
}

/* Must be called before the code is freed, since the next module can reuse its address. */
void gpuline_flip_unwatch(enum gpuline_committer committer)
{
	unsigned long func = commit_funcs[committer];

	set_commit_func(committer, 0);

	/* A worker may have left the function and not reached its tracepoint yet. */
	tracepoint_synchronize_unregister();
	release_abandoned(func);
}

int __init gpuline_flip_init(void)
{
	return gpuline_hook_add(&flip_hook, NULL);
}

void gpuline_flip_exit(void)
{
	gpuline_hook_remove(&flip_hook);
}
