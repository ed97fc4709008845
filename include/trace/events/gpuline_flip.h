/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The display events. They are uAPI: add to them, and change nothing.
 * The comments on the events are the manual's text for them.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM gpuline

#if !defined(_TRACE_GPULINE_FLIP_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_GPULINE_FLIP_H

#include <linux/tracepoint.h>

#include "compat.h"
#include "event.h"

/**
 * DOC: flip_queue
 *
 * A driver has accepted a nonblocking atomic commit. The event fires once for
 * each CRTC in the commit, by rising index, in the thread that commits.
 *
 * ``u64 flip_id``
 *	The commit. One counter serves all devices. It starts again at 1 when the
 *	module is loaded.
 * ``string dev``
 *	The device's name, as in ``job_queue``.
 * ``u32 crtc``
 *	The CRTC's index on that device, as in the kernel's vblank events.
 * ``u32 crtc_id``
 *	The CRTC's KMS object id.
 * ``string driver``
 *	The DRM driver's name, as ``DRM_IOCTL_VERSION`` gives it.
 * ``s32 tgid``
 *	The committing process, in the initial pid namespace.
 * ``pointer file``
 *	The DRM file that asked for a completion event, or NULL if none did. The
 *	flip's ``drm_vblank_event_delivered`` has the same ``file``, unless the
 *	file is closed first.
 * ``u32 seq``
 *	The CRTC's vblank counter, as in the kernel's vblank events. The kernel
 *	does not update it while the vblank interrupt is off.
 * ``u32 flags``
 *	From enum gpuline_flip_flags.
 */
TRACE_EVENT(flip_queue,
	TP_PROTO(const struct gpuline_flip *flip),
	TP_ARGS(flip),
	TP_STRUCT__entry(
		__field(u64, flip_id)
		__field(const void *, file)
		__string(dev, flip->dev)
		__string(driver, flip->driver)
		__field(u32, crtc)
		__field(u32, crtc_id)
		__field(u32, seq)
		__field(s32, tgid)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->flip_id = flip->id;
		__entry->file = flip->file;
		compat_assign_str(dev, flip->dev);
		compat_assign_str(driver, flip->driver);
		__entry->crtc = flip->crtc;
		__entry->crtc_id = flip->crtc_id;
		__entry->seq = flip->seq;
		__entry->tgid = flip->tgid;
		__entry->flags = flip->flags;
	),
	TP_printk("dev=%s crtc=%u flip_id=%llu crtc_id=%u driver=%s tgid=%d file=%p seq=%u flags=0x%x",
		  __get_str(dev), __entry->crtc, __entry->flip_id, __entry->crtc_id,
		  __get_str(driver), __entry->tgid, __entry->file, __entry->seq, __entry->flags)
);

/**
 * DOC: flip_dep
 *
 * A plane in a commit has a fence: its ``IN_FENCE_FD``, or one that the driver
 * took from its framebuffer. Every CRTC in the commit waits for it. The event
 * fires once for each fence, signalled or not, after the commit's last
 * ``flip_queue`` and in the same thread. Arrays and chains are opened as for
 * ``job_dep``. A list of more than ``GPULINE_FLIP_MAX_FENCES`` fences ends early,
 * as a job's does.
 *
 * A driver can also wait for fences that it keeps elsewhere, as i915 does with
 * implicit fences on Linux 6.1, so a commit without this event may still wait.
 *
 * ``u64 flip_id``
 *	The commit that waits.
 * ``u32 crtc``
 *	The index of the plane's CRTC.
 * ``u32 plane_id``
 *	The plane's KMS object id.
 * ``u64 dep_context``, ``u64 dep_seqno``
 *	The job or other fence that it waits for.
 * ``u32 flags``
 *	From enum gpuline_dep_flags.
 */
TRACE_EVENT(flip_dep,
	TP_PROTO(const struct gpuline_flip_plane *plane, const struct gpuline_dep *dep),
	TP_ARGS(plane, dep),
	TP_STRUCT__entry(
		__field(u64, flip_id)
		__field(u64, dep_context)
		__field(u64, dep_seqno)
		__field(u32, crtc)
		__field(u32, plane_id)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->flip_id = plane->flip_id;
		__entry->dep_context = dep->context;
		__entry->dep_seqno = dep->seqno;
		__entry->crtc = plane->crtc;
		__entry->plane_id = plane->id;
		__entry->flags = dep->flags;
	),
	TP_printk("flip_id=%llu crtc=%u plane_id=%u dep=%llu:%llu flags=0x%x",
		  __entry->flip_id, __entry->crtc, __entry->plane_id,
		  __entry->dep_context, __entry->dep_seqno, __entry->flags)
);

/**
 * DOC: flip_end
 *
 * The work item that carries a commit out has returned. The event fires once for
 * each CRTC in the commit, in the worker, after the commit's other events. The
 * next commit's ``flip_queue`` can come first.
 *
 * This is not the moment at which the picture changed. The work usually ends just
 * after that, but it can wait for one more vblank or for a slower CRTC, and some
 * drivers do not wait for the flip at all.
 *
 * ``u64 flip_id``, ``string dev``, ``u32 crtc``
 *	As in ``flip_queue``.
 */
TRACE_EVENT(flip_end,
	TP_PROTO(u64 flip_id, const char *dev, u32 crtc),
	TP_ARGS(flip_id, dev, crtc),
	TP_STRUCT__entry(
		__field(u64, flip_id)
		__string(dev, dev)
		__field(u32, crtc)
	),
	TP_fast_assign(
		__entry->flip_id = flip_id;
		compat_assign_str(dev, dev);
		__entry->crtc = crtc;
	),
	TP_printk("dev=%s crtc=%u flip_id=%llu", __get_str(dev), __entry->crtc, __entry->flip_id)
);

#endif /* _TRACE_GPULINE_FLIP_H */

#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE gpuline_flip
#include <trace/define_trace.h>
