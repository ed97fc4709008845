/* SPDX-License-Identifier: GPL-2.0 */
/* The trace that is being read: its path, what it says about itself, and messages about it. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "trace/info.h"
#include "util/diag.h"
#include "util/span.h"

/* A cache in front of names_add(). Most events repeat a few short names, such as a ring's. */
struct cached_name {
	u64 head, tail;		/* the first and the last bytes, which may overlap */
	u32 len, name;
};

struct source {
	const char *path;	/* as messages show it */
	struct names *names;
	struct diag *diag;
	void (*progress)(u64 done, u64 total);	/* or NULL */
	struct span mapping;	/* of the file, if it is one */
	bool is_tracefs;	/* a tracefs directory can change while it is read */
	struct trace_info info;
	struct cached_name cache[256];
};

void source_init(struct source *source, const char *path, struct names *names, struct diag *diag);
void source_free(struct source *source);

/* Returns the number of @text in the source's names. */
static inline u32 source_name(struct source *source, struct span text)
{
	struct cached_name key = { .len = text.len }, *slot;
	u32 head, tail;

	if (text.len < sizeof(head) || text.len > 2 * sizeof(key.head))
		return names_add(source->names, text.at, text.len);
	if (text.len >= sizeof(key.head)) {
		memcpy(&key.head, text.at, sizeof(key.head));
		memcpy(&key.tail, span_end(text) - sizeof(key.tail), sizeof(key.tail));
	} else {
		memcpy(&head, text.at, sizeof(head));
		memcpy(&tail, span_end(text) - sizeof(tail), sizeof(tail));
		key.head = head;
		key.tail = tail;
	}
	slot = &source->cache[(key.head * 31 + key.tail) * 0x9e3779b97f4a7c15ULL >> 56];
	if (slot->head != key.head || slot->tail != key.tail || slot->len != key.len) {
		key.name = names_add(source->names, text.at, text.len);
		*slot = key;
	}
	return slot->name;
}

/* The @len bytes before @at have been read. Unmaps such pages, or they would pile up. */
void source_release(const struct source *source, const char *at, size_t len);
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

/*
 * Maps a trace into memory, unpacked. What cannot be mapped directly, such as a pipe or a
 * compressed file, is first copied to an unlinked temporary file.
 */

struct bytes {
	/* The caller sets this. It sees the first bytes, and fails to avoid reading the rest. */
	int (*check_header)(struct source *source, struct span start);
	/* The caller sets this too. It sees the first bytes of each file in an archive. */
	bool (*is_trace)(struct span start);
	struct span data;
	const char *packing;	/* such as "xz"; NULL for a plain file */
};

/* Stops after about @limit bytes, unless that is 0. A limit is for a file that may never end. */
int bytes_load(struct bytes *bytes, struct source *source, int fd, u64 limit);
/* Loads the text of the tracefs directory @dir, and notes its clock and its machine in @source. */
int bytes_load_tracefs(struct bytes *bytes, struct source *source, int dir);
void bytes_free(struct bytes *bytes);
/* Returns the descriptor of an empty temporary file, or a negative errno value. */
int bytes_temporary(const struct source *source);

#endif
