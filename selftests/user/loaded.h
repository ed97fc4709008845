/* SPDX-License-Identifier: GPL-2.0 */
/* A trace read into a model, for tests and fuzzers. Aborts if the reader breaks its promises. */
#ifndef SELFTESTS_LOADED_H
#define SELFTESTS_LOADED_H

#include "input/input.h"
#include "model/model.h"

/* Seconds for a test that reads many traces, on a busy machine. */
#define PATIENCE	240

struct loaded {
	struct names *names;
	struct diag diag;
	struct input *input;
	struct model *model;
	const struct trace_info *info;	/* NULL unless it was read */
	u64 counts[EVENT_TYPES];
	s64 now;
	void *copy;
};

/* Reads a copy of exactly that size, so that a sanitizer sees any read past its end. */
int loaded_from_memory(struct loaded *loaded, const void *data, size_t size);
int loaded_from_path(struct loaded *loaded, const char *path);
/* For another reader: an empty model, and the sink that fills it. */
struct event_sink loaded_begin(struct loaded *loaded, struct input_config *config);
void loaded_free(struct loaded *loaded);

/* Whether the error or a warning contains @text. */
bool loaded_says(const struct loaded *loaded, const char *text);

#endif
