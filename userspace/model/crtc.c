// SPDX-License-Identifier: GPL-2.0
/* Finds the CRTC that an event belongs to, by following each CRTC's vblank counter. */
#include "model/internal.h"

/* No display refreshes faster, so a counter that seems to is another device's. */
#define MIN_REFRESH_NS	NSEC_PER_MSEC
/* A device has at most 32 CRTCs. Past this many in all, events go to the closest counter. */
#define MAX_CRTCS	256
/* The refresh period is averaged over this many vblanks. */
#define REFRESH_SAMPLE	32

static u32 crtc_new(struct model *model, u32 number, u32 seq)
{
	if (model->crtcs.len == MAX_CRTCS)
		return NONE;
	vec_push(&model->crtcs, (struct crtc){ .number = number, .seq = seq, .pending = NONE });
	return model->crtcs.len - 1;
}

static bool crtc_has_vblank(const struct model *model, const struct crtc *crtc, u32 seq)
{
	return crtc->vblanks.len &&
	       model->vblanks.at[crtc->vblanks.at[crtc->vblanks.len - 1]].seq == seq;
}

/* True if @crtc's counter can have come to the event's value. A counter never goes back. */
static bool crtc_can_reach(const struct model *model, const struct crtc *crtc,
			   const struct event *event, u32 seq)
{
	if (event->type == EVENT_VBLANK && crtc_has_vblank(model, crtc, seq))
		return false;
	return (s32)(seq - crtc->seq) >= 0 &&
	       seq - crtc->seq <= (event->time - crtc->seq_time) / MIN_REFRESH_NS + 1;
}

/* Returns the CRTC with that index whose counter is closest below @seq, or NONE. */
static u32 crtc_find(const struct model *model, const struct event *event, u32 number, u32 seq)
{
	const struct crtc *best = NULL;

	vec_for_each(crtc, &model->crtcs) {
		if (crtc->number != number || (event->type == EVENT_FLIP_QUEUE && crtc->dev))
			continue;
		if (model->crtcs.len < MAX_CRTCS && !crtc_can_reach(model, crtc, event, seq))
			continue;
		if (!best || (compare(seq - crtc->seq, seq - best->seq) ?:
			      compare(crtc->seq_time, best->seq_time)) < 0)
			best = crtc;
	}
	return best ? (u32)(best - model->crtcs.at) : NONE;
}

void crtc_set_counter(struct crtc *crtc, u32 seq, s64 time)
{
	crtc->seq = seq;
	crtc->seq_time = time;
}

u32 crtc_by_counter(struct model *model, const struct event *event, u32 number, u32 seq)
{
	u32 index = crtc_find(model, event, number, seq);

	if (index == NONE)
		index = crtc_new(model, number, seq);
	if (index != NONE)
		crtc_set_counter(&model->crtcs.at[index], seq, event->time);
	return index;
}

/*
 * A flip gives the counter as the kernel last read it, which is long ago if the vblank interrupt
 * is off. So a CRTC that is first seen here gets no time, and its counter may jump by any amount.
 */
u32 crtc_by_device(struct model *model, const struct event *event)
{
	const struct event_flip *flip = &event->flip;
	u32 index = NONE;

	vec_for_each(crtc, &model->crtcs)
		if (crtc->dev == flip->dev && crtc->number == flip->crtc)
			return crtc - model->crtcs.at;

	if (!(flip->flags & FLIP_NO_VBLANK))
		index = crtc_find(model, event, flip->crtc, flip->seq);
	if (index == NONE)
		index = crtc_new(model, flip->crtc, flip->seq);
	if (index != NONE) {
		model->crtcs.at[index].dev = flip->dev;
		model->crtcs.at[index].driver = flip->driver;
	}
	return index;
}

void vblank_add(struct model *model, const struct event *event)
{
	u32 crtc = crtc_by_counter(model, event, event->vblank.crtc, event->vblank.seq);

	if (crtc == NONE)
		return;
	cpu_note_signal(model, event, WAKE_VBLANK, model->vblanks.len);
	vec_push(&model->crtcs.at[crtc].vblanks, model->vblanks.len);
	vec_push(&model->vblanks, (struct vblank){ event->time, crtc, event->vblank.seq });
}

u32 crtc_vblanks_until(const struct model *model, const struct crtc *crtc, s64 time)
{
	return bisect(i, 0, crtc->vblanks.len, model->vblanks.at[crtc->vblanks.at[i]].time <= time);
}

s64 crtc_refresh_ns(const struct model *model, const struct crtc *crtc)
{
	u32 middle = crtc->vblanks.len / 2, reach = min(middle, (u32)REFRESH_SAMPLE);
	const struct vblank *first, *last;

	if (!reach)
		return TIME_UNKNOWN;
	first = &model->vblanks.at[crtc->vblanks.at[middle - reach]];
	last = &model->vblanks.at[crtc->vblanks.at[middle]];
	return last->seq == first->seq ? TIME_UNKNOWN :
	       time_between(first->time, last->time) / (last->seq - first->seq);
}
