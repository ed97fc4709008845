/* SPDX-License-Identifier: GPL-2.0 */
/* Raw pages from this machine's running tracer, as one stream of events in time order. */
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
 * Before the first page, name every event that is enabled, with "ftrace", "print" for markers.
 * A NULL @name is the whole system. Events that gpuline does not decode are ignored.
 */
int live_add_event(struct live *live, const char *system, const char *name);
/*
 * Returns the buffer's number, or a negative errno value. @types is the set of event types that it
 * holds, and so may lose.
 */
int live_add_buffer(struct live *live, const char *name, u32 page_size, u32 types);

/* Copies one or more pages, as read from a CPU's trace_pipe_raw. The last may be short. */
int live_add_pages(struct live *live, u32 buffer, u32 cpu, const void *pages, size_t size);
/*
 * Delivers the events up to @watermark, a time on the trace's clock by which every CPU of every
 * buffer has been read empty. A straggler is delivered with the time of the event before it.
 * Tasks are named from /proc.
 */
int live_deliver(struct live *live, s64 watermark);
/* Forgets which tasks it has named, so that each is sent again when it next appears. */
void live_forget_tasks(struct live *live);
/* Delivers all that is left. */
int live_finish(struct live *live);

/* Takes in what the recorder knows by now of the machine and of its losses. */
int live_describe(struct live *live, const struct meta *meta);
/* Up to date after each delivery, and ends at the watermark. The caller may add what it knows. */
struct trace_info *live_info(struct live *live);

#endif
