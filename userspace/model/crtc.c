// SPDX-License-Identifier: GPL-2.0
/* Finds the CRTC that an event belongs to, by following each CRTC's vblank counter. */
#include "model/internal.h"

/* No display refreshes faster, so a counter that seems to is another device's. */
#define MIN_REFRESH_NS	NSEC_PER_MSEC
/* A device has at most 32 CRTCs. Past this many in all, events go to the closest counter. */
#define MAX_CRTCS	256
/* The refresh period is averaged over this many vblanks. */
#define REFRESH_SAMPLE	32
/* A prompt interrupt is this close to the hardware's time, which is that of the blanking's end. */
#define PROMPT_NS	(2 * NSEC_PER_MSEC)

static u32 crtc_new(struct model *model, u32 number, u32 seq)
{
	if (model->crtcs.len == MAX_CRTCS)
		return NONE;
	vec_push(&model->crtcs, (struct crtc){ .number = number, .seq = seq, .pending = NONE });
	return model->crtcs.len - 1;
}

/* True if @crtc's counter can have come to the event's value. A counter never goes back. */
static bool crtc_can_reach(const struct model *model, const struct crtc *crtc,
			   const struct event *event, u32 seq)
{
	if (event->type == EVENT_VBLANK && crtc->vblanks.len &&
	    model->vblanks.at[crtc->vblanks.at[crtc->vblanks.len - 1]].seq == seq)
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

u32 crtc_by_counter(struct model *model, const struct event *event, u32 number, u32 seq)
{
	u32 index = crtc_find(model, event, number, seq);

	if (index == NONE)
		index = crtc_new(model, number, seq);
	if (index != NONE) {
		model->crtcs.at[index].seq = seq;
		model->crtcs.at[index].seq_time = event->time;
	}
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
	if (index != NONE)
		model->crtcs.at[index].dev = flip->dev;
	return index;
}

void vblank_add(struct model *model, const struct event *event)
{
	u32 crtc = crtc_by_counter(model, event, event->vblank.crtc, event->vblank.seq), count;

	if (crtc == NONE)
		return;
	count = model->crtcs.at[crtc].vblanks.len;
	cpu_note_vblank(model, event, !count ? event->time :
			model->vblanks.at[model->crtcs.at[crtc].vblanks.at[count - 1]].interrupt);
	cpu_note_signal(model, event, WAKE_VBLANK, model->vblanks.len);
	vec_push(&model->crtcs.at[crtc].vblanks, model->vblanks.len);
	vec_push(&model->vblanks, (struct vblank){
		event->time, crtc, event->vblank.seq, event->time, event->vblank.hardware_time,
	});
}

/* Returns how far the trace's clock is ahead of CLOCK_MONOTONIC, by the promptest interrupt. */
static s64 crtc_clock_offset(const struct model *model, const struct crtc *crtc)
{
	const char *clock = model_name(model, model->info->clock);
	s64 least = TIME_MAX;

	vec_for_each(index, &crtc->vblanks) {
		const struct vblank *vblank = &model->vblanks.at[*index];

		if (vblank->monotonic)
			least = min(least, vblank->interrupt - vblank->monotonic);
	}
	return llabs(least) <= PROMPT_NS || (clock && !strcmp(clock, "mono")) ? 0 : least;
}

/* An asynchronous flip has the count of the last vblank too, but does not come with it. */
static void flip_take_vblank_time(const struct model *model, struct flip *flip)
{
	const struct crtc *crtc = &model->crtcs.at[flip->crtc];
	const struct vblank *all = model->vblanks.at, *vblank;
	u32 count = bisect(i, 0, crtc->vblanks.len,
			   all[crtc->vblanks.at[i]].interrupt <= flip->shown + SIGNAL_REACH_NS);

	vblank = count ? &all[crtc->vblanks.at[count - 1]] : NULL;
	if (vblank && vblank->monotonic && vblank->seq == flip->seq &&
	    flip->shown - vblank->interrupt <= SIGNAL_REACH_NS)
		flip->shown = max(vblank->time, flip->queued);
}

static void crtc_set_times(struct model *model, const struct crtc *crtc)
{
	s64 offset = crtc_clock_offset(model, crtc), previous = model->start;

	vec_for_each(index, &crtc->vblanks) {
		struct vblank *vblank = &model->vblanks.at[*index];
		s64 time = vblank->monotonic ? vblank->monotonic + offset : vblank->interrupt;

		/* Only a damaged time is this far ahead of its interrupt, or goes back. */
		time = min(time, time_add(vblank->interrupt, 4 * PROMPT_NS));
		vblank->time = max(time, previous);
		previous = vblank->time;
	}
}

void vblanks_finalize(struct model *model)
{
	vec_for_each(crtc, &model->crtcs)
		crtc_set_times(model, crtc);
	vec_for_each(flip, &model->flips)
		if (time_known(flip->shown) && !(flip->flags & FLIP_SHOWN_BY_END))
			flip_take_vblank_time(model, flip);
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
