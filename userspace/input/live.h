/* SPDX-License-Identifier: GPL-2.0 */
/* Turns raw pages from this machine's running tracer into events, in time order. */
#ifndef INPUT_LIVE_H
#define INPUT_LIVE_H

#include "input/input.h"

struct live;
struct meta;

/* @tracefs is the top directory or an instance. Only formats are read from it. */
int live_open(struct live **result, const char *tracefs, const struct input_config *config,
	      const struct event_sink *sink);
void live_close(struct live *live);

/*
 * Call this for every enabled event before the first page, with "ftrace", "print" for markers.
 * Events that gpuline does not decode are ignored.
 */
void live_add_event(struct live *live, const char *system, const char *name);
/*
 * Returns the buffer's number, or a negative errno value. @types is the set of event types that the
 * buffer holds, and so can lose.
 */
int live_add_buffer(struct live *live, const char *name, u32 page_size, u32 types);

/* Copies one or more pages, as read from a CPU's trace_pipe_raw. The last may be short. */
int live_add_pages(struct live *live, u32 buffer, u32 cpu, const void *pages, size_t size);
/*
 * Delivers the events up to @watermark, a time on the trace clock by which every CPU of every
 * buffer has been read empty. An event that arrives too late gets the time of the one before it.
 * Task names come from /proc.
 */
void live_deliver(struct live *live, s64 watermark);
/* Forgets which tasks have been named, so that each is sent again when it next appears. */
void live_forget_tasks(struct live *live);
/* Delivers all the remaining events. */
int live_finish(struct live *live);

/* Copies what the recorder knows so far about the machine and about lost events into the info. */
void live_describe(struct live *live, const struct meta *meta);
/* Each delivery updates the info, which then ends at the watermark. The caller may add to it. */
struct trace_info *live_info(struct live *live);

#endif
