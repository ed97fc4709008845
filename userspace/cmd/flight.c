// SPDX-License-Identifier: GPL-2.0
/* The flight recorder feeds a model from a live session, and saves when the trigger fires. */
#include "analysis/trigger.h"
#include "cmd/cmd.h"
#include "cmd/live_session.h"
#include "cmd/record.h"
#include "output/common/text.h"
#include "record/stop.h"

/* The trigger has seen every job that ended before this long ago. */
#define MODEL_MEMORY_NS	NSEC_PER_SEC

struct flight {
	const struct flight_config *config;
	struct trace trace;
	struct live_session *session;
	struct trigger trigger;
	struct progress progress;
};

static int save(struct flight *flight, const char *reason, bool update)
{
	struct recorder *recorder = live_session_recorder(flight->session);
	const struct record_status *status = recorder_status(recorder);
	u32 snapshots = status->snapshots, writes = status->writes;
	int err = recorder_snapshot(recorder, reason, update);

	progress_clear(&flight->progress);
	if (status->writes > writes)
		text_printf(stderr, "gpuline: %s %s: %s\n",
			    status->snapshots > snapshots ? "saved" : "updated", status->saved,
			    reason);
	return err;
}

static int watch(struct flight *flight, bool last)
{
	struct recorder *recorder = live_session_recorder(flight->session);
	const struct record_status *status = recorder_status(recorder);
	struct trigger *trigger = &flight->trigger;
	struct model *model = flight->trace.model;
	u32 enough = flight->config->snapshots;
	enum trigger_action action;
	int err = 0;

	model_finalize(model, live_session_info(flight->session));
	action = trigger_look(trigger, model, last);
	recorder_hold(recorder, trigger->hold);
	if (action == TRIGGER_SAVE && enough && status->snapshots >= enough)
		action = TRIGGER_WAIT;
	if (action != TRIGGER_WAIT)
		err = save(flight, trigger->reason, action == TRIGGER_UPDATE);
	if (!err && status->snapshot_wanted && (!enough || status->snapshots < enough)) {
		err = save(flight, "SIGUSR1 asked for a snapshot", false);
		/* An update replaces the last snapshot, which is no longer the incident's. */
		trigger->saved = INCIDENT_NONE;
	}
	if (!err && status->out_of_memory && action == TRIGGER_WAIT &&
	    (!enough || status->snapshots < enough))
		err = save(flight, STOP_OUT_OF_MEMORY, false);
	if (enough && status->snapshots >= enough && (!trigger->saved || status->snapshot_wanted))
		recorder_stop(recorder, "there were enough snapshots (--snapshots)");
	live_session_prune(flight->session, model, model->end - MODEL_MEMORY_NS);
	return err;
}

int flight_record(const struct record_config *config, const struct flight_config *flight_config)
{
	struct flight flight = {
		.config = flight_config,
		.trigger = { .slow = flight_config->slow, .span = config->keep },
	};
	struct trace *trace = &flight.trace;
	struct recorder *recorder;
	int err, more = 1, status;

	trace_begin(trace);
	err = live_session_open(&flight.session, config, trace->names, EVENTS_JOBS,
				model_sink(trace->model), &trace->diag);
	recorder = live_session_recorder(flight.session);
	if (!err)
		progress_begin(config, &trace->diag);
	while (!err && more) {
		more = live_session_step(flight.session, -1);
		err = more < 0 ? more : watch(&flight, !more);
		progress_show(&flight.progress, recorder, config, &trace->diag);
	}
	err = recorder_finish(recorder) ?: err;
	status = progress_end(&flight.progress, recorder, config, &trace->diag, err);
	live_session_close(flight.session);
	trace_finish(trace, 0);
	return status;
}
