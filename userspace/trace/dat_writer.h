/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes a trace.dat, version 7; libtracecmd has no public interface for that. Each CPU's pages
 * must be contiguous in the file, so it takes two passes over the raw pages: one to compute the
 * layout, and one to write. Pages that come CPU by CPU take one pass, and are compressed.
 */
#ifndef TRACE_DAT_WRITER_H
#define TRACE_DAT_WRITER_H

#include "trace/meta.h"
#include "trace/page.h"

/* What a file holds besides its pages. A spool stores these numbers. */
enum head_part {
	HEAD_LAYOUT	= 0,	/* the header section */
	HEAD_FTRACE	= 1,	/* the ftrace formats section */
	HEAD_EVENTS	= 2,	/* the event formats section */
	HEAD_PRINTK	= 3,	/* the text of printk_formats */
	HEAD_SYMBOLS	= 4,	/* lines as in /proc/kallsyms */
	HEAD_PARTS
};

struct dat_head {
	struct bytebuf part[HEAD_PARTS];
	const char *clock;	/* NULL for the recorder's */
};

void dat_head_add_format(struct dat_head *head, const char *system, struct span text);
void dat_head_free(struct dat_head *head);

/*
 * Counts the file's pages for each CPU of each buffer. Zero it first, and free @cpu_buffers last.
 */
struct file_layout {
	struct page_layout page;
	u32 cpus;
	u64 pages;
	struct file_cpu *cpu_buffers;
};

void file_layout_init(struct file_layout *layout, const struct page_layout *page, u32 cpus);
u32 file_layout_add(struct file_layout *layout, const struct raw_page *raw);
/* Returns an upper bound on the size of the file, if it names @tasks tasks. */
u64 file_layout_size(const struct file_layout *layout, const struct dat_head *head,
		     const struct meta *meta, u32 tasks);

struct page_source {
	/* Returns 1 and a page that is valid until the next call, 0 at the end, or an error. */
	int (*next)(void *context, struct raw_page *raw);
	void *context;
};

/* Writes to the empty file @fd. @source must yield the pages of @layout again, in order. */
int dat_write(int fd, const struct file_layout *layout, const struct dat_head *head,
	      const struct meta *meta, struct page_source source);

/* Begins a compressed trace in the empty file @fd. @head and @meta are read when it finishes. */
struct dat_writer *dat_writer_new(int fd, const struct page_layout *page, u32 cpus,
				  const struct dat_head *head, const struct meta *meta);
/* The pages of each buffer must come together, and within those the pages of each CPU. */
void dat_writer_add(struct dat_writer *writer, const struct raw_page *raw);
/* Frees @writer, and returns the first error. */
int dat_writer_finish(struct dat_writer *writer);

#endif
