/* SPDX-License-Identifier: GPL-2.0 */
/* The way to the screen: CRTCs, their vblanks, and page flips. */
#ifndef MODEL_DISPLAY_H
#define MODEL_DISPLAY_H

#include "trace/event.h"
#include "util/vec.h"

struct model;

struct vblank {
	s64 time;		/* the hardware's if the driver has it, or else @interrupt */
	u32 crtc;		/* in model.crtcs */
	u32 seq;
	s64 interrupt;		/* the time of its event */
	s64 monotonic;		/* the hardware's time on CLOCK_MONOTONIC, or 0 */
};

/*
 * The kernel's vblank events give a CRTC's index but no device. CRTCs with the same index are told
 * apart by their vblank counters, and only gpuline's flip events give them a device.
 */
struct crtc {
	u32 dev;		/* or NAME_UNKNOWN */
	u32 number;		/* its index in its device */
	VEC(u32) vblanks;	/* in model.vblanks, by time */
	/* Private to model/. */
	u32 seq;		/* the last value of its counter, and when that was seen */
	s64 seq_time;
	u32 pending;		/* the flip that its next completion event belongs to, or NONE */
	u64 file;		/* that of its last flip_queue */
};

/* The FLIP_* flags of the flip's event, and: */
enum {
	FLIP_SHOWN_BY_END	= BIT(16),	/* no completion event came, so @shown is @ended */
};

/*
 * A flip on one CRTC. Without gpuline's flip events only its completion event is known: it then has
 * no @queued, @ended, @worker or @deps, and @task is the one that the events of its file wake.
 */
struct flip {
	s64 queued;
	s64 shown;		/* when it took effect; TIME_UNKNOWN if the trace lacks that */
	s64 ended;		/* when the commit's work returned */
	u64 file;		/* identifies the DRM file that gets its completion event */
	u32 crtc;		/* in model.crtcs */
	u32 seq;		/* of the vblank that showed it */
	u32 task;		/* the thread that asked for it, or NONE */
	u32 worker;		/* the kworker that ran the commit, or NONE */
	u32 commit;		/* the first flip of its commit, which has the @deps of all */
	u32 deps, last_dep;	/* in model.deps, or NONE */
	u32 flags;
};

/* The last thing that a flip waited for before it was ready for a vblank. */
struct flip_wait {
	s64 ready;		/* TIME_MAX if that had not come by the end; or TIME_UNKNOWN */
	u32 job;		/* or NONE */
	u32 fence;		/* in model.fences, if it is no job's; or NONE */
};

struct flip_wait flip_last_wait(const struct model *model, const struct flip *flip);

/* Returns the time between two vblanks in the middle of the trace, or TIME_UNKNOWN. */
s64 crtc_refresh_ns(const struct model *model, const struct crtc *crtc);
/* Returns how many of @crtc's vblanks came at or before @time. */
u32 crtc_vblanks_until(const struct model *model, const struct crtc *crtc, s64 time);

#define flip_for_each_dep(pos, model, flip) \
	__for_each_dep(pos, model, (model)->flips.at[(flip)->commit].deps)

#endif
