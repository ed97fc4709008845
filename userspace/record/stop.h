/* SPDX-License-Identifier: GPL-2.0 */
/* Why a recording ends. Any part of the recorder can ask for that; the main loop acts on it. */
#ifndef RECORD_STOP_H
#define RECORD_STOP_H

#include "trace/meta.h"

#define STOP_OUT_OF_MEMORY	"the recorder ran out of memory"

/* The cause decides what happens to the recorded command. */
enum ending {
	END_NONE,
	END_ASKED,		/* a limit that the user set: the command gets SIGTERM */
	END_SIGNAL,		/* a signal: the same, but death by that SIGTERM is passed on */
	END_TERMINAL,		/* a signal from the terminal, which the command has got too */
	END_FORCED,		/* anything else: the command keeps running */
};

struct stop {
	enum ending ending;
	enum stop_kind kind;
	char reason[160];
};

/* Only the first request counts, but readers must know of STOP_NO_ROOM, so that replaces it. */
__printf(4, 5) void stop_request(struct stop *stop, enum ending ending, enum stop_kind kind,
				 const char *fmt, ...);

#endif
