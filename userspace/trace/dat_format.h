/* SPDX-License-Identifier: GPL-2.0 */
/* The constants of trace-cmd's file format, which trace-cmd.dat.v6(5) and .v7(5) describe. */
#ifndef TRACE_DAT_FORMAT_H
#define TRACE_DAT_FORMAT_H

#include "util/base.h"

#define DAT_MAGIC	"\x17\x08\x44tracing"
#define ZSTD_MAGIC	"\x28\xb5\x2f\xfd"

/* Option ids. In version 7, a section has the id of the option that points to it. */
enum dat_id {
	DAT_DONE		= 0,	/* as a section id, this means the options */
	DAT_DATE		= 1,
	DAT_CPUSTAT		= 2,
	DAT_BUFFER		= 3,
	DAT_TRACECLOCK		= 4,
	DAT_UNAME		= 5,
	DAT_OFFSET		= 7,
	DAT_CPUCOUNT		= 8,
	DAT_VERSION		= 9,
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
	/* gpuvis's table of threads. Its early versions use the id of DAT_CPUCOUNT. */
	DAT_GPUVIS_TGIDS	= 32,
	/* No file has this id. The reader gives it to the clock of a DAT_BUFFER that has pages. */
	DAT_BUFFER_CLOCK	= UINT16_MAX,
};

#endif
