/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decoded events of the running kernel, in time order: a recorder joined to input/.
 *
 *	struct record_config config = { .groups = RECORD_JOBS | RECORD_FENCES };
 *
 *	err = feed_open(&feed, &config, names, EVENTS_JOBS, model_sink(model), &diag);
 *	while (!err && (err = feed_step(feed, -1)) > 0)
 *		err = look_at(model, feed_info(feed));
 *	err = feed_finish(feed, err);
 *	...
 *	feed_close(feed);
 */
#ifndef CMD_FEED_H
#define CMD_FEED_H

#include "input/input.h"
#include "model/model.h"
#include "record/recorder.h"

struct feed;

/* Starts recording, and the command. @types is the set of event types that @sink wants. */
int feed_open(struct feed **result, const struct record_config *config, struct names *names,
	      u32 types, struct event_sink sink, struct diag *diag);
/*
 * recorder_step(), and then delivers the events up to feed_info()->end. Returns 1 to go on, 0 when
 * recording has stopped and every event has been delivered, or an error.
 */
int feed_step(struct feed *feed, int wake_fd);
/* Finishes, and waits for the command. Returns @err if that is negative. These two take NULL. */
int feed_finish(struct feed *feed, int err);
void feed_close(struct feed *feed);

/* model_retire() for the model that is being fed; now and then it drops unused tasks too. */
int feed_retire(struct feed *feed, struct model *model, s64 time);

/* For model_settle(). Valid until feed_close(). */
const struct trace_info *feed_info(const struct feed *feed);
/* For recorder_stop() and recorder_status(). */
struct recorder *feed_recorder(const struct feed *feed);

#endif
