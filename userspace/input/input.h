/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a trace of any format as one stream of events in time order. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "trace/event.h"
#include "trace/info.h"
#include "util/diag.h"

struct input;

struct input_config {
	struct names *names;
	struct diag *diag;
	u32 types;		/* the set of event types wanted; others cost next to nothing */
	/* Optional; called now and then. @total is 0 for a pipe. */
	void (*progress)(u64 done, u64 total);
};

/* @path is a file, "-" for standard input, or a tracefs directory or instance. */
int input_open(struct input **input, const char *path, const struct input_config *config);
/* The same for a trace that is not compressed as a whole, and that outlives the input. */
int input_open_memory(struct input **input, const char *name, const void *data, size_t size,
		      const struct input_config *config);
/* Delivers every event. Damage that leaves something to read is a warning, not an error. */
int input_read(struct input *input, const struct event_sink *sink);
/* Complete once input_read() has returned, and valid until input_close(). */
const struct trace_info *input_info(const struct input *input);
void input_close(struct input *input);

#endif
