// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/live_session.h"
#include "output/frames/frames.h"
#include "output/top.h"

#define MIN_DELAY	(100 * NSEC_PER_MSEC)
/* Context switches are too many to leave undecoded for a whole --delay. */
#define MAX_STEP	(250 * NSEC_PER_MSEC)

struct top {
	struct record_config config;
	struct filter filter;
	s64 delay;
	s32 iterations;		/* updates that remain, or 0 for no limit */
	bool locks, frames;
	bool plain;

	struct trace trace;
	struct live_session session;
	struct watch watch;
	bool screen;		/* ncurses has the terminal */
	struct top_view view;
	char *text;		/* the last update, kept to redraw it after a resize */
};

static void render(struct top *top)
{
	size_t len;
	FILE *out;

	free(top->text);
	top->text = NULL;
	out = must_alloc(open_memstream(&top->text, &len));
	top_write(&top->view, top->screen ? screen_height() : 0, out);
	if (fclose(out) || !top->text)
		out_of_memory();
}

static void look_at_frames(struct top *top, bool last)
{
	struct watch *watch = &top->watch;

	watch_look(watch, top->session.info, last);
	if (watch->stalls.len)
		top->view.last_stutter = words_stutter(&watch->streams,
						       watch->stalls.at[watch->stalls.len - 1]);
	live_session_prune_watch(&top->session);
}

/* Sums up the events since the last call, and then prunes them from the model. */
static void update(struct top *top)
{
	struct model *model = top->trace.model;
	struct lock_query query = { .filter.common = top->filter };
	struct lock_summary locks = {};
	struct summary summary;

	model_finalize(model, top->session.info);
	summary_make(&summary, model, &top->filter);
	lock_summary_build(&locks, model, &query);
	top->view.summary = &summary;
	top->view.locks = &locks;
	top->view.jobs_ended += counts_ended(&summary.all);
	top->view.errors += summary.all.errors;
	top->view.hangs += summary.all.hangs;
	render(top);
	watch_restart_rates(&top->watch);
	lock_summary_free(&locks);
	summary_free(&summary);
	top->filter.from = model->end - model->start;
	live_session_prune(&top->session, model->end + 1);
}

static void show(struct top *top, bool is_new)
{
	const struct diag *diag = &top->trace.diag;

	if (top->screen) {
		screen_show(top->text ?: "gpuline top is starting",
			    diag->warnings.len ? diag->warnings.at[diag->warnings.len - 1] :
						 "q quits. ~ is an estimate.");
	} else if (is_new) {
		cmd_warn(&top->trace.diag);
		printf("%s\n", top->text);
		fflush(stdout);
	}
}

static int show_updates(struct top *top)
{
	const struct trace_info *info = top->session.info;
	s64 shown = info->start;
	int more = 1;
	bool due;

	while (more && !screen_wants_quit() && !ferror(stdout)) {
		show(top, false);
		more = live_session_step(&top->session, top->screen ? STDIN_FILENO : -1);
		if (more < 0)
			return more;
		/* A key press or a resize ends a step early, so count time and not steps. */
		due = !more || info->end - shown >= top->delay - top->config.interval / 2;
		if (top->frames && (due || watch_is_due(&top->watch, info->end)))
			look_at_frames(top, !more);
		if (!due)
			continue;
		shown = info->end;
		update(top);
		show(top, true);
		if (top->iterations && !--top->iterations)
			break;
	}
	return 0;
}

/*
 * The screen is still open at exit only if memory ran out. Closing it wipes the error message
 * from the terminal, so print that again.
 */
static void restore_terminal(void)
{
	if (screen_close() && isatty(STDERR_FILENO))
		fprintf(stderr, "gpuline: %s\n", strerror(ENOMEM));
}

static int run(struct top *top)
{
	struct trace *trace = &top->trace;
	int err;

	trace_begin(trace);
	watch_init(&top->watch, trace->names, &top->filter);
	top->view.watch = &top->watch;
	top->config.interval = top->delay / ((top->delay + MAX_STEP - 1) / MAX_STEP);
	top->config.groups = RECORD_JOBS | RECORD_FENCES | (top->locks ? RECORD_LOCKS : 0) |
			     (top->frames ? RECORD_VBLANKS | RECORD_MARKERS | RECORD_SCHED : 0);
	err = live_session_open(&top->session, top->config, trace, EVENTS_JOBS | EVENTS_LOCKS,
				top->frames ? &top->watch : NULL);
	if (err)
		return err;
	if (!top->plain && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
		atexit(restore_terminal);
		top->screen = screen_open();
		if (!top->screen)
			diag_warn(&trace->diag, "ncurses does not know this terminal; set TERM");
	}
	err = show_updates(top);
	screen_close();
	recorder_stop(top->session.recorder, "top was ended");
	return err;
}

int cmd_top(int argc, char **argv)
{
	struct top top = {
		.delay = NSEC_PER_SEC, .filter = FILTER_ALL, .locks = true, .frames = true,
	};
	const struct opt options[] = {
		{ 'd', "delay", "TIME", "time between updates (default: 1s)", opt_duration,
		  &top.delay },
		{ 'n', "iterations", "N", "stop after N updates", opt_positive_int,
		  &top.iterations },
		{ 'b', "batch", NULL, "print plain lines, as into a pipe", opt_true, &top.plain },
		{ 0, "no-locks", NULL, "do not watch lock waits", opt_false, &top.locks },
		{ 0, "no-frames", NULL, "do not watch frames, which needs every context switch",
		  opt_false, &top.frames },
		{ 0, "max-memory", "SIZE", "for buffers and gpuline together (default: up to 256M)",
		  opt_positive_size, &top.config.max_memory },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...]",
		.description = "Watch frame rates, stutters, rings, clients and lock waits, live.",
		.options = options, .filter = &top.filter, .no_time_filter = true,
	};
	const struct meta *meta;
	int err;

	options_parse(argc, argv, &usage);
	if (top.delay < MIN_DELAY)
		options_fail("--delay must be at least 100ms");
	err = run(&top);
	err = live_session_finish(&top.session, err);
	meta = recorder_status(top.session.recorder)->meta;
	if (!err && meta->stop_kind != STOP_ORDINARY)
		err = diag_error(&top.trace.diag, -ENOSPC, "top had to stop: %s",
				 names_get(meta->names, meta->stop_reason));
	live_session_close(&top.session);
	watch_free(&top.watch);
	free(top.text);
	return trace_finish(&top.trace, err);
}
