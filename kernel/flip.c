// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the work items of nonblocking atomic commits into display events.
 *
 * This code runs in the probes of work.c, so it takes no lock and no reference,
 * and allocates and prints nothing.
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
/* Serialises the functions that free slots outside the probes. */
static DEFINE_MUTEX(forget_lock);

static atomic64_t last_flip_id;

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
void gpuline_flip_queued(const struct work_struct *work)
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

/* The pool's lock orders this after gpuline_flip_queued(). */
void gpuline_flip_started(const struct work_struct *work)
{
	struct commit_slot *slot = slot_find(work);

	if (slot)
		WRITE_ONCE(slot->owner, current);
}

/* The current worker has returned from a commit's work function. */
void gpuline_flip_ended(void)
{
	struct commit_slot *slot = slot_find(current);
	unsigned int crtc;

	if (!slot)
		return;

	for_each_set_bit(crtc, &slot->crtc_mask, BITS_PER_LONG)
		trace_flip_end(slot->id, slot->dev, crtc);
	slot_release(slot);
}

/* Drops the commits that run @func. No probe may be handling one of them. */
void gpuline_flip_forget(unsigned long func)
{
	struct commit_slot *slot;

	mutex_lock(&forget_lock);
	for (slot = slots; slot < slots + ARRAY_SIZE(slots); slot++)
		if (READ_ONCE(slot->func) == func)
			slot_release(slot);
	mutex_unlock(&forget_lock);
}

/* No probe may be handling a commit. */
void gpuline_flip_forget_all(void)
{
	mutex_lock(&forget_lock);
	memset(slots, 0, sizeof(slots));
	mutex_unlock(&forget_lock);
}
