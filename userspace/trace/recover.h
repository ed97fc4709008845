/* SPDX-License-Identifier: GPL-2.0 */
/*
 * While it records to FILE, the recorder appends to FILE.spool. A spool is read by turning it into
 * the trace.dat that the recorder would have made of it.
 */
#ifndef TRACE_RECOVER_H
#define TRACE_RECOVER_H

#include "util/diag.h"

#define SPOOL_SUFFIX	".spool"

struct spool_reader;

/* Returns true if a file that begins with these @size bytes is a spool. 16 bytes are enough. */
bool spool_recognise(const void *data, size_t size);

/*
 * Writes a trace.dat to the empty file @fd, which can be a memfd. @data may be truncated or
 * damaged. The result is at most 64 MiB more than four times @size, and is marked as cut short.
 */
int spool_convert(const void *data, size_t size, int fd, struct diag *diag);

/* Does the same from @reader, and frees that. Messages call the spool @name. */
int spool_to_dat(struct spool_reader *reader, const char *name, int fd, struct diag *diag);

#endif
