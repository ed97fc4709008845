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
	bool cut;
};

/* Fills @pages from @file. Both @file and @dat must outlive @pages. */
int dat_open(struct dat *dat, struct pages *pages, struct span file);
void dat_close(struct dat *dat);
/* Returns the text of dat.kallsyms or dat.printk. The caller frees @owned. */
struct span dat_text(struct dat *dat, const struct dat_section *section, void **owned);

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
void dat_read_part(struct dat *dat, enum dat_id id, struct cursor *cursor);
/* Adds the plain pages or the chunks of a CPU, or as much of them as the file has. */
int dat_add_cpu(struct dat *dat, u32 buffer, u32 cpu, u64 offset, u64 size, bool compressed);
/* Adds the chunks at @cursor, and moves past them. */
int dat_add_chunks(struct dat *dat, struct cpu_buffer *cb, struct cursor *cursor);
/* Sets @data to a section's contents, or to nothing if it is damaged. The caller frees @owned. */
int dat_unpack(struct dat *dat, const struct dat_section *section, struct span *data, void **owned);

/* dat_v7.c */
int dat_read_v7(struct dat *dat, struct cursor *cursor);
/* dat_recover.c finds the CPUs in a section of pages whose index was cut off. */
int dat_recover_buffer(struct dat *dat, const struct dat_section *section);
/* dat_options.c applies the options. Call it after every buffer has been added. */
void dat_apply_options(struct dat *dat);

#endif
