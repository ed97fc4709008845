/* SPDX-License-Identifier: GPL-2.0 */
/* Makes the events of a game that writes no markers, with delays planted in it. */
#ifndef SELFTESTS_GAME_H
#define SELFTESTS_GAME_H

#include "story.h"

enum {
	GAME_MAIN = 10,
	GAME_WORKER = 11,
	GAME_RIVAL = 20,	/* hogs a CPU, holds a lock or has a long job */
	GAME_BACKGROUND = 30,
	GAME_COMPOSITOR = 40,
};

enum game_pacing {
	GAME_UNCAPPED,
	GAME_TIMER,
	GAME_VBLANK,		/* it waits for a vblank, and a compositor polls at each */
	GAME_FLIP,
	GAME_STOCK_FLIP,	/* the same, without gpuline's flip events */
	GAME_PACINGS
};

enum game_delay {
	DELAY_MAIN,
	DELAY_WORKER,
	DELAY_CPU,
	DELAY_LOCK,
	DELAY_DISK,
	DELAY_STOP,
	DELAY_OWN_JOB,
	DELAY_OTHER_JOB,
	DELAY_SLEEP,
	GAME_DELAYS
};

struct game {
	u64 seed;
	enum game_pacing pacing;
	s64 period;		/* of its frames, and of the display unless @refresh is set */
	s64 refresh;
	s64 begin;		/* how long after the trace's start it begins */
	bool execs;		/* the trace shows its exec, at @begin */
	u32 frames;
	u32 jobs;		/* in each frame */
	bool spread;		/* it submits them all through the frame, not in one burst */
	bool varying;		/* some frames have fewer */
	u32 noise;		/* by how many percent the work of a frame varies */
	bool background;	/* another process has a long job four times a second */
	bool streaming;		/* its worker uploads through another context, frame or no frame */
	bool computing;		/* its worker has a long job ten times a second */
	s64 menu_period;	/* of the first @menu_frames, which have one job */
	u32 menu_frames;
	s64 exit_ns;		/* how long it runs after its last frame */

	/* The frame @delayed gets the delay, as does each @every-th after, unless that is 0. */
	enum game_delay delay;
	s64 delay_ns;
	u32 delayed, every;
	u32 delayed_until;	/* if set, no frame from this one on gets it */
};

/* Fills @story, which must have been begun. Returns when the first delay began. */
s64 game_play(struct story *story, const struct game *game);

#endif
