/* SPDX-License-Identifier: GPL-2.0 */
/* The trace that is being read: its path, what it says about itself, and messages about it. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "input/file/name_cache.h"
#include "trace/info.h"
#include "util/diag.h"

struct source {
	const char *path;	/* as messages show it */
	struct names *names;
	struct diag *diag;
	void (*progress)(u64 done, u64 total);	/* or NULL */
	bool is_tracefs;	/* a tracefs directory can change while it is read */
	struct trace_info info;
	struct name_cache cache;
};

void source_init(struct source *source, const char *path, struct names *names, struct diag *diag);
void source_free(struct source *source);

/* Returns the number of @text in the source's names. */
static inline u32 source_name(struct source *source, struct span text)
{
	return name_cache_add(&source->cache, source->names, text);
}

/* Records that @buffer has lost at least @count events so far. @advice may be NAME_UNKNOWN. */
void source_note_loss(struct source *source, u32 buffer, u64 count, u32 advice);
void source_warn_losses(struct source *source);
/* @clock is the name of the trace clock, or the contents of the trace_clock file. */
void source_set_clock(struct source *source, struct span clock);

/* Sets the error "PATH MESSAGE" and returns @err. */
__printf(3, 4) int source_error(const struct source *source, int err, const char *fmt, ...);
int source_not_a_trace(const struct source *source);
/* Adds the warning "PATH: MESSAGE". */
__printf(2, 3) void source_warn(const struct source *source, const char *fmt, ...);

/* Warns, and marks the trace as truncated or damaged. */
#define source_damage(trace, ...) do {							\
	struct source *source_ = (trace);						\
	source_->info.truncated = true;							\
	source_warn(source_, __VA_ARGS__);						\
} while (0)

#endif
