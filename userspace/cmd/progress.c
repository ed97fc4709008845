// SPDX-License-Identifier: GPL-2.0
/* Prints the progress and the outcome of a recording. */
#include <errno.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "cmd/record.h"
#include "output/common/phrase.h"
#include "util/units.h"

void progress_begin(const struct record_config *config, struct diag *diag)
{
	cmd_warn(diag);
	if (config->keep)
		fprintf(stderr,
			"gpuline: recording, with the last %s in memory; 'kill -USR1 %d' saves them\n",
			units_duration(config->keep).text, getpid());
	else if (config->pid)
		fprintf(stderr, "gpuline: recording until process %d ends\n", config->pid);
	else if (!config->command)
		fputs("gpuline: recording; Ctrl-C stops\n", stderr);
}

void progress_clear(struct progress *progress)
{
	if (progress->line_shown)
		fputs("\r\033[K", stderr);
	progress->line_shown = false;
}

/* While recording, a buffer is mentioned again each time its losses have grown tenfold. */
static void show_losses(struct progress *progress, const struct meta *meta, bool final)
{
	for (u32 i = 0; i < meta->buffers.len; i++) {
		const struct meta_buffer *buffer = &meta->buffers.at[i];

		if (buffer->lost <= progress->lost[i] * (final ? 0 : 10))
			continue;
		progress->lost[i] = buffer->lost;
		fprintf(stderr, "gpuline: warning: the %s buffer %s %" PRIu64 " event%s%s; ",
			names_get(meta->names, buffer->name), final ? "lost" : "has lost",
			buffer->lost, plural(buffer->lost), final ? "" : " so far");
		fprintf(stderr, "record with %s\n", names_get(meta->names, buffer->advice));
	}
}

void progress_show(struct progress *progress, const struct record_status *status, struct diag *diag)
{
	u64 lost = 0;

	progress_clear(progress);
	cmd_warn(diag);
	show_losses(progress, status->meta, false);
	/* The terminal belongs to the command, or to the shell if we are in the background. */
	if (status->config->command || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	vec_for_each(buffer, &status->meta->buffers)
		lost += buffer->lost;
	fprintf(stderr, "gpuline: %" PRId64 " s, ",
		(status->complete - status->begin) / NSEC_PER_SEC);
	if (status->config->keep)
		fprintf(stderr, "%u snapshot%s, ", status->files.snapshots,
			plural(status->files.snapshots));
	fprintf(stderr, "%s, %" PRIu64 " event%s lost", units_size(status->files.size).text, lost,
		plural(lost));
	progress->line_shown = true;
}

static void summarize(struct progress *progress, const struct record_status *status)
{
	const struct meta *meta = status->meta;
	const char *reason = names_get(meta->names, meta->stop_reason);

	show_losses(progress, meta, true);
	if (status->config->keep && reason)
		fprintf(stderr, "gpuline: saved %u snapshot%s in %s; stopped because %s\n",
			status->files.snapshots, plural(status->files.snapshots),
			units_duration(status->complete - status->begin).text, reason);
	else if (*status->files.last)
		text_printf(stderr, "gpuline: wrote %s (%s, %s); stopped because %s\n",
			    status->files.last,
			    units_duration(time_between(status->begin, meta->end)).text,
			    units_size(status->files.size).text, reason);
}

int progress_end(struct progress *progress, struct recorder *recorder, struct diag *diag, int err)
{
	int status;

	progress_clear(progress);
	cmd_warn(diag);
	summarize(progress, recorder_status(recorder));
	status = cmd_finish(diag, err);
	if (recorder_status(recorder)->command_goes_on)
		text_printf(stderr, "gpuline: waiting for %s, which is no longer recorded\n",
			    recorder_status(recorder)->config->command[0]);
	recorder_wait(recorder);
	cmd_finish(diag, 0);
	return err && err != -ECHILD ? status : recorder_status(recorder)->exit_status;
}
