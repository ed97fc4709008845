/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Connects a recorder to input/, to deliver the running kernel's events to a model in time order.
 * Call live_session_open(), live_session_step() until it returns 0, live_session_finish() and
 * live_session_close(). The last two are needed even if opening fails.
 */
#ifndef CMD_LIVE_SESSION_H
#define CMD_LIVE_SESSION_H

#include "analysis/watch.h"
#include "cmd/cmd.h"
#include "record/recorder.h"

struct live_session {
	struct recorder *recorder;
	struct trace_info *info;	/* for model_finalize(); valid until closing */

	/* The rest is private. */
	struct live *live;
	struct model *model;
	u32 types;		/* that @model wants */
	struct watch *watch;	/* or NULL */
	int buffers[RECORD_BUFFERS];	/* the reader's numbers; negative for one that it skips */
	s64 delivered;		/* the time of the last event */
	/* How many tasks the model and the watch's had after their last pruning. */
	u32 tasks_kept, watch_tasks_kept;
	bool ended;
};

/*
 * Starts recording, and the command. The model of @trace gets the events in the set @types. @watch,
 * if not NULL, gets every event, and a share of the memory limit.
 */
int live_session_open(struct live_session *session, struct record_config config,
		      struct trace *trace, u32 types, struct watch *watch);
/*
 * Calls recorder_step(), and delivers the events up to info->end. Returns 1 to go on, 0 when
 * recording has stopped and every event has been delivered, or an error.
 */
int live_session_step(struct live_session *session, int wake_fd);
/* Finishes, and waits for the command. Returns @err if that is negative. */
int live_session_finish(struct live_session *session, int err);
void live_session_close(struct live_session *session);

/* Calls model_prune(), and now and then drops the model's unused tasks too. */
void live_session_prune(struct live_session *session, s64 time);
/* The same for the watch, with watch_prune(). */
void live_session_prune_watch(struct live_session *session);

#endif
