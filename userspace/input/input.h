/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a trace of any format as one sequence of events in time order. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "trace/event.h"
#include "trace/info.h"
#include "util/diag.h"

struct input;

struct input_config {
	struct names *names;
	struct diag *diag;
	u32 types;		/* the event types to deliver; the others are skipped cheaply */
	/* If not NULL, this is called now and then. @total is 0 for a pipe. */
	void (*progress)(u64 done, u64 total);
};

/* @path is a file, "-" for standard input, or a tracefs directory or instance. */
int input_open(struct input **input, const char *path, const struct input_config *config);
/* Opens a trace in memory, which must outlive the input and must not need unpacking. */
int input_open_memory(struct input **input, const char *name, const void *data, size_t size,
		      const struct input_config *config);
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

#endif
