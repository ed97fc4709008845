/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the output of "gpuline report". Each section has a file of its own. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include "analysis/frames/stream.h"
#include "analysis/summary/summary.h"
#include "output/common/table.h"
#include "output/common/phrase.h"

/* Something that is wrong in a trace. */
struct finding {
	const char *kind;
	u32 job;		/* the one job that it is about, or NONE */
	struct phrase text;
	struct phrase command;	/* tells more */
};

struct findings {
	VEC(struct finding) list;	/* the worst first */
	struct phrase healthy;		/* what to say if the list is empty */
};

/* @path is the trace's, for the commands; NULL for the default. The caller frees the list. */
void findings_make(struct findings *findings, const struct summary *summary,
		   struct streams *streams, const char *path);
/* Says what happened, and which part of the trace that puts in doubt. */
struct phrase words_interruption(const struct model *model, const struct interruption *what);
void findings_write_text(const struct findings *findings, FILE *out);

struct report {
	const char *title;
	struct findings findings;
	struct summary summary;
	struct pacing pacing;
	struct delays delays;
	bool all;		/* in text, show every row, and the phases of each client */
};

void report_write(const struct report *report, enum format format, const struct diag *diag,
		  FILE *out);

/* In text, a section starts with a blank line and a heading. An empty section writes nothing. */

/* The trace's machine, events and losses. The text continues the report's heading. */
void trace_info_write_text(const struct model *model, FILE *out);
void trace_info_write_counters(const struct model *model, enum format format, FILE *out);
void trace_info_write_json(const struct model *model, FILE *out);

/* Statistics by ring and by client. */
void groups_write(const struct summary *summary, enum format format, bool all, FILE *out);
void delays_write(const struct delays *delays, enum format format, FILE *out);
void pacing_write(const struct pacing *pacing, enum format format, FILE *out);

/* Each list stops after @limit items, and @hint then says how to see the rest. */
void failures_write_hangs(const struct summary *summary, u32 limit, const char *hint, FILE *out);
void failures_write_failed_jobs(const struct summary *summary, u32 limit, const char *hint,
				FILE *out);
void failures_write_open(const struct summary *summary, u32 limit, const char *hint, FILE *out);
void failures_write_json(const struct summary *summary, FILE *out);

#endif
