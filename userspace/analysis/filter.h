/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a trace that the user asked about. */
#ifndef ANALYSIS_FILTER_H
#define ANALYSIS_FILTER_H

#include "model/model.h"

struct filter {
	/* Shell patterns, or NULL. */
	const char *dev, *ring, *comm;
	s32 pid;		/* of a process or a thread, or PID_UNKNOWN */
	s64 from, to;		/* counted from the start of the trace */
	const char *client;	/* the exact name of a process, or NULL */
};

#define FILTER_ALL { .pid = PID_UNKNOWN, .to = TIME_MAX }

bool filter_is_all(const struct filter *filter);
/* The range on the trace's clock, cut to the trace. */
s64 filter_from(const struct filter *filter, const struct model *model);
s64 filter_to(const struct filter *filter, const struct model *model);

/* Each takes an index or NONE. A period matches if it overlaps the range. */
bool filter_ring(const struct filter *filter, const struct model *model, u32 ring);
bool filter_crtc(const struct filter *filter, const struct model *model, u32 crtc);
bool filter_task(const struct filter *filter, const struct model *model, u32 task);
bool filter_span(const struct filter *filter, const struct model *model, s64 from, s64 to);
bool filter_job(const struct filter *filter, const struct model *model, const struct job *job);

#endif
