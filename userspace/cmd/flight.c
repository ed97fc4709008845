// SPDX-License-Identifier: GPL-2.0
/* The flight recorder feeds a model from a live session, and saves when the trigger fires. */
#include <unistd.h>

#include "analysis/watch.h"
#include "cmd/cmd.h"
#include "cmd/live_session.h"
#include "cmd/record.h"
#include "output/common/phrase.h"
#include "output/frames/frames.h"

/* The trigger has seen every job that ended before this long ago. */
#define MODEL_MEMORY_NS	NSEC_PER_SEC

struct flight {
	const struct flight_config *config;
	struct trace trace;
	struct live_session session;
	struct trigger trigger;
	struct watch watch;		/* only with --stutter */
	struct progress progress;
	VEC(char *) snapshots;
};

static bool has_enough(const struct flight *flight)
{
	return flight->config->snapshots && flight->snapshots.len >= (u32)flight->config->snapshots;
}

static int save(struct flight *flight, const char *reason, enum trigger_action action)
{
	const struct store_totals *files = &recorder_status(flight->session.recorder)->files;
	u32 snapshots = files->snapshots, writes = files->writes;
	int err;

	if (action == TRIGGER_WAIT)
		return 0;
	if (action == TRIGGER_SAVE && has_enough(flight)) {
		trigger_other_snapshot(&flight->trigger);
		return 0;
	}
	err = recorder_snapshot(flight->session.recorder, reason, action == TRIGGER_UPDATE);
	progress_clear(&flight->progress);
	if (files->snapshots > snapshots)
		vec_push(&flight->snapshots, xstrdup(files->last));
	if (files->writes > writes)
		text_printf(stderr, "gpuline: %s %s: %s\n",
			    files->snapshots > snapshots ? "saved" : "updated", files->last,
			    reason);
	return err;
}

/* On a busy machine, writing a snapshot can make a frame late. Saving that too would never end. */
static bool is_our_fault(const struct model *model, const struct stutter *stutter)
{
	const struct segment *culprit = &stutter->culprit.segment;

	return culprit->cause == CAUSE_CPU && task_pid(model, culprit->rival) == getpid();
}

/* The reason gives no time, because a snapshot counts from its own start. */
static int save_stutter(struct flight *flight, const struct stutter *stutter)
{
	struct streams *streams = &flight->watch.streams;
	const struct stream *stream = &streams->list.at[stutter->stream];
	struct phrase reason = phrase("%s %s for %s: %s", words_stream(streams, stream).text,
				      stutter->open ? "froze" : "stuttered",
				      units_duration(stutter->to - stutter->from).text,
				      words_stutter_cause(streams, stutter).text);

	return save(flight, reason.text, trigger_stutter(&flight->trigger, stutter, reason.text));
}

static int watch_frames(struct flight *flight, bool last)
{
	struct watch *watch = &flight->watch;
	int err = 0;

	if (!flight->config->stutter || (!last && !watch_is_due(watch, flight->session.info->end)))
		return 0;
	watch_look(watch, flight->session.info, last);
	vec_for_each(stall, &watch->stalls)
		if (!err && !is_our_fault(watch->model, *stall))
			err = save_stutter(flight, *stall);
	live_session_prune_watch(&flight->session);
	return err;
}

/* However short --keep is, a snapshot holds the frames with which its stutter was compared. */
static s64 hold_time(const struct flight *flight)
{
	const struct watch *watch = &flight->watch;

	if (!flight->config->stutter)
		return flight->trigger.hold;
	return min(flight->trigger.hold,
		   min(watch->judged_until, watch->needed_from + flight->trigger.span));
}

static int look(struct flight *flight, bool last)
{
	const struct record_status *status = recorder_status(flight->session.recorder);
	struct trigger *trigger = &flight->trigger;
	struct model *model = flight->trace.model;
	enum trigger_action action;
	u32 writes = status->files.writes;
	int err;

	model_finalize(model, flight->session.info);
	action = trigger_look(trigger, model, last);
	recorder_hold(flight->session.recorder, hold_time(flight));
	err = save(flight, trigger->reason, action);
	/* Looking at frames would use up the memory that is left for the last snapshot. */
	if (!err && !status->out_of_memory)
		err = watch_frames(flight, last);
	if (!err && status->snapshot_wanted && !has_enough(flight)) {
		err = save(flight, "SIGUSR1 asked for a snapshot", TRIGGER_SAVE);
		trigger_other_snapshot(trigger);
	}
	if (!err && status->out_of_memory && status->files.writes == writes)
		err = save(flight, STOP_OUT_OF_MEMORY, TRIGGER_SAVE);
	if (has_enough(flight) && (!trigger->saved || status->snapshot_wanted))
		recorder_stop(flight->session.recorder,
			      "there were enough snapshots (--snapshots)");
	live_session_prune(&flight->session, model->end - MODEL_MEMORY_NS);
	return err;
}

int flight_record(const struct record_config *config, const struct flight_config *flight_config)
{
	struct flight flight = {
		.config = flight_config,
		.trigger = { .slow = flight_config->slow, .span = config->keep },
	};
	const struct filter all = FILTER_ALL;
	struct trace *trace = &flight.trace;
	int err, more = 1, status;

	trace_begin(trace);
	watch_init(&flight.watch, trace->names, &all);
	err = live_session_open(&flight.session, *config, trace, EVENTS_JOBS,
				flight_config->stutter ? &flight.watch : NULL);
	if (!err)
		progress_begin(config, &trace->diag);
	while (!err && more) {
		more = live_session_step(&flight.session, -1);
		err = more < 0 ? more : look(&flight, !more);
		progress_show(&flight.progress, recorder_status(flight.session.recorder),
			      &trace->diag);
	}
	err = recorder_finish(flight.session.recorder) ?: err;
	status = progress_end(&flight.progress, flight.session.recorder, &trace->diag, err);
	watch_free(&flight.watch);
	findings_show((const char *const *)flight.snapshots.at, flight.snapshots.len,
		      flight.session.recorder, true);
	vec_for_each(path, &flight.snapshots)
		free(*path);
	vec_free(&flight.snapshots);
	live_session_close(&flight.session);
	trace_finish(trace, 0);
	return status;
}
