/* SPDX-License-Identifier: GPL-2.0 */
/* The times of jobs or frames, from which both budgets and "gpuline diff" take their figures. */
#ifndef ANALYSIS_SAMPLES_H
#define ANALYSIS_SAMPLES_H

#include "analysis/frames/stream.h"

/* How long a job or a frame whose end the trace lacks may have taken. */
struct bounds {
	s64 at_least, at_most;
};

/* A zeroed struct is empty. */
struct samples {
	VEC(s64) values;	/* in time order, until a percentile is taken */
	VEC(struct bounds) unfinished;
	u64 early;		/* jobs without an end that were queued before all buffers began */
};

/* Returns the phase's time, or an open job's time in it so far, or TIME_UNKNOWN. */
s64 samples_add_job(struct samples *samples, const struct model *model, const struct job *job,
		    enum job_phase phase);
/* Adds the time from each frame to the next. Returns the slowest frame, or NULL. */
const struct frame *samples_add_stream(struct samples *samples, const struct streams *streams,
				       const struct stream *stream);
/*
 * Returns the percentile, or with 0 the mean, or -1 if nothing has finished. What is unfinished
 * joins the values if it is past the figure of the others already, since it can then only raise it.
 */
s64 samples_settle(struct samples *samples, double percentile);
/* Returns the same of the values alone. */
s64 samples_figure(struct samples *samples, double percentile);
void samples_free(struct samples *samples);

#endif
