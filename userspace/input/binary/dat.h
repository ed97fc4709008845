/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads trace-cmd's file format, versions 6 and 7. libtracecmd is not used because it crashes on
 * many truncated files and reads nothing of others, and a machine that hung leaves just such files.
 */
#ifndef INPUT_DAT_H
#define INPUT_DAT_H

#include "input/binary/pages.h"
#include "trace/dat_format.h"
#include "trace/meta.h"

struct dat_option {
	u16 id;
	struct span data;
};

struct dat_format {
	struct span system, text;
};

struct dat_section {
	bool found, compressed, cut;
	u16 id;
	struct span data;	/* as it is in the file */
};

struct dat {
	struct pages *pages;
	struct source *source;
	struct span file;
	bool swap;
	u32 page_size;
	u32 cpus;
	char format[32];

	VEC(struct dat_option) options;
	VEC(void *) owned;		/* decompressed sections that spans point into */
	struct dat_section kallsyms, printk;
	struct span header;		/* the section that describes a page */
	VEC(struct dat_format) formats;
	struct meta meta;		/* empty unless gpuline wrote the file */
	u64 unpacked;			/* the size that the compressed data claims in total */
	u64 claimed;			/* the bytes of the file that the CPU buffers cover */
};

/* Fills @pages from @file. Both @file and @dat must outlive @pages. */
int dat_open(struct dat *dat, struct pages *pages, struct span file);
void dat_close(struct dat *dat);
/* Returns the text of dat.kallsyms or dat.printk. */
struct span dat_text(struct dat *dat, const struct dat_section *section);

struct trim_range {
	s64 from, to;		/* on the trace's clock */
	bool redact;
};

/* Writes part of a trace, which must have been read, to the empty file @fd. Call it only once. */
int dat_trim(struct dat *dat, const struct trim_range *range, int fd);

/* dat_parts.c reads the parts that both versions have. */

/* Returns a cursor from @offset to the end of the file. */
struct cursor dat_cursor(const struct dat *dat, u64 offset);
int dat_fail_cut(const struct dat *dat, const char *where);
/* Reads the page header, the formats or the task names, as @id says. */
void dat_read_part(struct dat *dat, u16 id, struct cursor *cursor);
/* Each line is "PID TGID" or else "PID NAME". The first name of a pid is kept. */
void dat_read_tasks(struct dat *dat, struct span text, bool has_tgids);
/* Takes an offset and a size off @index, and adds what the file has of those pages or chunks. */
int dat_add_cpu(struct dat *dat, u32 buffer, u32 cpu, struct cursor *index, bool compressed);
/* Adds the chunks at @cursor, and moves past them. */
int dat_add_chunks(struct dat *dat, struct cpu_buffer *cb, struct cursor *cursor);
/* Sets @data to a section's contents, or to nothing if it is damaged. */
int dat_unpack(struct dat *dat, const struct dat_section *section, struct cursor *data);

/* dat_v7.c */
int dat_read_v7(struct dat *dat, struct cursor *cursor);

#endif
