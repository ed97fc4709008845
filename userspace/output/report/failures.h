/* SPDX-License-Identifier: GPL-2.0 */
/* What went wrong in a trace: hangs, failed jobs, and whatever was still waiting at its end. */
#ifndef OUTPUT_FAILURES_H
#define OUTPUT_FAILURES_H

#include "analysis/summary/summary.h"
#include "output/common/json.h"

/*
 * Each writes nothing if it has nothing to say, and at most @limit items; else a blank line and a
 * heading come first. @more says how to see the rest.
 */
void failures_write_hangs(const struct summary *summary, u32 limit, const char *more, FILE *out);
void failures_write_failed_jobs(const struct summary *summary, u32 limit, const char *more, FILE *out);
void failures_write_open(const struct summary *summary, u32 limit, const char *more, FILE *out);

/* Adds "hangs", "open_jobs" and "waiting_tasks". */
void failures_write_json(const struct summary *summary, struct json_doc *doc);

#endif
