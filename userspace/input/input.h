/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a trace of any format as one sequence of events in time order. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "trace/event.h"
#include "trace/info.h"
#include "util/diag.h"
#include "util/span.h"

struct input;

struct input_config {
	struct names *names;
	struct diag *diag;
	u32 types;		/* the event types to deliver; the others are skipped cheaply */
	/* If not NULL, this is called now and then. @total is 0 for a pipe. */
	void (*progress)(u64 done, u64 total);
	/* A trace to read instead of the file, or NULL. It is neither copied nor unpacked. */
	const struct span *memory;
};

/* @path is a file, "-" for standard input, or a tracefs directory or instance. */
int input_open(struct input **result, const char *path, const struct input_config *config);
/* Delivers every event. Damage that leaves something to read is a warning, not an error. */
int input_read(struct input *input, const struct event_sink *sink);
/* The info is complete once input_read() has returned, and is valid until input_close(). */
const struct trace_info *input_info(const struct input *input);
/* Returns NULL for a text trace. */
struct dat *input_dat(struct input *input);
void input_close(struct input *input);

/*
 * Hands events to a sink on a second thread, in batches and in order, so that a long trace is
 * decoded on one core while its model is built on another. The sink must not use the struct
 * names, which the reader is still adding to.
 */
struct event_thread;

/* Replaces *@sink with one that feeds it through the thread. */
struct event_thread *event_thread_new(struct event_sink *sink);
/* Waits until the sink has received every event, and frees @thread. */
void event_thread_finish(struct event_thread *thread);

/* Turns raw pages from this machine's running tracer into events, in time order. */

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
