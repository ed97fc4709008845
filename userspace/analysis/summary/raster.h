/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts a summary into equal columns of time, and adds up what each client's jobs did in each. */
#ifndef ANALYSIS_RASTER_H
#define ANALYSIS_RASTER_H

#include "analysis/summary/summary.h"

enum activity {
	ACTIVITY_WAITING,	/* queued, and not yet on the hardware */
	ACTIVITY_EXECUTING,
	ACTIVITY_IN_GPU,	/* executing or waiting there */
	ACTIVITY_HUNG,
	ACTIVITIES
};

/* Events that have no duration. */
enum {
	MARK_FAILED	= BIT(0),
	MARK_KILLED	= BIT(1),
	MARK_OPEN	= BIT(2),
	MARK_TIMEOUT	= BIT(3),
	MARK_LOST	= BIT(4),	/* the last event of a job whose end is unknown */
};

struct pixel {
	double cover[ACTIVITIES];	/* 1 for each job that did so all through the column */
	s32 step[ACTIVITIES];		/* private to raster.c */
	u8 marks;
};

struct raster_row {
	const struct group *client;	/* the first, if the row stands for several */
	u32 clients;
	struct pixel *pixels;
};

struct raster {
	const struct summary *summary;
	u32 width;
	u32 rings;		/* how many of the summary's have rows */
	VEC(struct raster_row) rows;	/* in the order of summary.clients */
};

/* Beyond these, rings are left out, and a ring's last row takes all the clients that remain. */
#define RASTER_MAX_RINGS	64
#define RASTER_MAX_CLIENTS	8

void raster_make(struct raster *raster, const struct summary *summary, u32 width);
void raster_free(struct raster *raster);

/* Where @time lies, from 0 to the width. */
double raster_position(const struct raster *raster, s64 time);
s64 raster_time(const struct raster *raster, u32 column);

#endif
