/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Connects a recorder to input/, to deliver the running kernel's events in time order.
 *
 *	struct record_config config = { .groups = RECORD_JOBS | RECORD_FENCES };
 *
 *	err = live_session_open(&session, &config, names, EVENTS_JOBS, model_sink(model), NULL,
 *				&diag);
 *	while (!err && (err = live_session_step(session, -1)) > 0)
 *		err = look_at(model, live_session_info(session));
 *	err = live_session_finish(session, err);
 *	...
 *	live_session_close(session);
 */
#ifndef CMD_LIVE_SESSION_H
#define CMD_LIVE_SESSION_H

#include "analysis/watch.h"
#include "input/input.h"
#include "record/recorder.h"

struct live_session;

/*
 * Starts recording, and the command. @types is the set of event types that @sink wants. @watch, if
 * not NULL, gets every event, and a share of the memory limit. It sets *@result even if it fails.
 */
int live_session_open(struct live_session **result, const struct record_config *config,
		      struct names *names, u32 types, struct event_sink sink, struct watch *watch,
		      struct diag *diag);
/*
 * Calls recorder_step(), and delivers the events up to live_session_info()->end. Returns 1 to go
 * on, 0 when recording has stopped and every event has been delivered, or an error.
 */
int live_session_step(struct live_session *session, int wake_fd);
/* Finishes, and waits for the command. Returns @err if that is negative. */
int live_session_finish(struct live_session *session, int err);
void live_session_close(struct live_session *session);

/* Calls model_prune() on the sink's model, and now and then drops its unused tasks too. */
void live_session_prune(struct live_session *session, struct model *model, s64 time);
/* The same for the watch, with watch_prune(). */
void live_session_prune_watch(struct live_session *session);

/* This is for model_finalize(), and is valid until live_session_close(). */
const struct trace_info *live_session_info(const struct live_session *session);
/* This is for recorder_stop() and recorder_status(). */
struct recorder *live_session_recorder(const struct live_session *session);

#endif
