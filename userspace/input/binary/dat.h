/* SPDX-License-Identifier: GPL-2.0 */
/*
 * trace-cmd's container, versions 6 and 7. libtracecmd crashes on many truncated files and reads
 * nothing of others, and the trace of a machine that hung is the one that matters most.
 */
#ifndef INPUT_DAT_H
#define INPUT_DAT_H

#include "input/binary/pages.h"

#define DAT_MAGIC	"\x17\x08\x44tracing"

/* Options and, in version 7, the sections that they point to. */
enum dat_id {
	DAT_DONE		= 0,	/* as a section: options */
	DAT_DATE		= 1,
	DAT_CPUSTAT		= 2,
	DAT_BUFFER		= 3,
	DAT_TRACECLOCK		= 4,
	DAT_UNAME		= 5,
	DAT_OFFSET		= 7,
	DAT_TSC2NSEC		= 14,
	DAT_STRINGS		= 15,
	DAT_HEADER_INFO		= 16,
	DAT_FTRACE_EVENTS	= 17,
	DAT_EVENT_FORMATS	= 18,
	DAT_KALLSYMS		= 19,
	DAT_PRINTK		= 20,
	DAT_CMDLINES		= 21,
	DAT_BUFFER_TEXT		= 22,
	DAT_IDS,
	/* Not in any file: the clock in a DAT_BUFFER that has pages. */
	DAT_BUFFER_CLOCK	= UINT16_MAX,
};

struct dat_option {
	u16 id;
	struct span data;
};

struct dat_section {
	bool found, compressed, cut;
	u16 id;
	struct span data;	/* as it is in the file */
};

struct dat {
	struct pages *pages;
	struct decoder *decoder;
	struct span file;
	bool swap;
	u32 page_size;
	u32 cpus;
	char format[32];

	VEC(struct dat_option) options;
	VEC(void *) owned;		/* decompressed sections that options point into */
	struct dat_section kallsyms;
	u64 unpacked;			/* what all the compressed data claims to be */
	u64 claimed;			/* the bytes of the file that streams cover */
	bool cut;
};

/* Fills @pages from @file, which must outlive it, as must @dat. */
int dat_open(struct dat *dat, struct pages *pages, struct span file);
void dat_close(struct dat *dat);

/* The rest is for dat*.c. */

/* From @offset to the end of the file. */
struct cursor dat_cursor(const struct dat *dat, u64 offset);
int dat_fail_cut(const struct dat *dat, const char *where);
/* Parts that are laid out alike in both versions. */
int dat_read_part(struct dat *dat, enum dat_id id, struct cursor *cursor);
int dat_add_option(struct dat *dat, u16 id, struct span data);
/* Adds the plain pages or the chunks of a CPU, or as much of them as the file has. */
int dat_add_cpu(struct dat *dat, u32 buffer, u32 cpu, u64 offset, u64 size, bool compressed);
/* Adds the chunks at @cursor, and moves past them. */
int dat_add_chunks(struct dat *dat, struct cpu_buffer *cb, struct cursor *cursor);
/* The content of a section. Free @owned when done with it. Empty if it is damaged. */
int dat_unpack(struct dat *dat, const struct dat_section *section, struct span *data, void **owned);

int dat_read_v7(struct dat *dat, struct cursor *cursor);
/* Finds the CPUs in a section of pages whose index was cut off. */
int dat_recover_buffer(struct dat *dat, const struct dat_section *section);
/* Applies the options that describe the buffers and the machine, once there are buffers. */
int dat_apply_options(struct dat *dat);

#endif
