/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps the model of a long trace small while it is read. The user may ask about only a window of
 * it, and nearly all of it is the states of tasks that have nothing to do with drawing.
 */
#ifndef MODEL_FOCUS_H
#define MODEL_FOCUS_H

#include "model/model.h"

/* A trace with fewer events than this is kept whole. */
#define FOCUS_PERIOD	(256 << 10)

struct focus {
	s64 from, to;		/* the window, counted from the start of the trace */
	bool frames;		/* keep the frames that the window's are compared with */
	bool thin;		/* drop the states of tasks that no frame waited for */
	bool all_tasks;		/* but not inside the window */
	u32 period;		/* in events, such as FOCUS_PERIOD; 0 to keep everything */
	bool missed;		/* a path led to dropped states, so read again without @thin */
	s64 closed_at;		/* when the window's margin was over, and a gap begins; or 0 */
	u32 jobs_dropped;

	/* Private to model/, and zeroed for each reading. */
	const struct trace_info *info;
	u32 events, periods;
	s64 period_start;
	s64 thinned_until;
	u32 tasks_kept;
};

/* Returns a sink that fills @model. @info must have the trace's start by the first event. */
struct event_sink focus_sink(struct focus *focus, struct model *model,
			     const struct trace_info *info);

/* Returns @slice, which may be NULL. Whatever explains time by a slice must pass it through. */
static inline const struct slice *focus_use(const struct model *model, const struct slice *slice)
{
	if (slice && slice->thinned)
		model->focus->missed = true;
	return slice;
}

#endif
