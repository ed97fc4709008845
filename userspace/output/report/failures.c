// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

static struct short_text trace_time(const struct model *model, s64 time)
{
	return units_seconds(time_between(model->start, time));
}

static struct phrase phrase_outcome(const struct job *job)
{
	if (!time_known(job->done))
		return phrase(job->flags & JOB_OPEN ? "it had not ended when the trace did" :
						      "the trace does not show its end");
	if (job->error)
		return phrase("it ended with %s", units_errno(job->error).text);
	return phrase(job->flags & JOB_DROPPED ? "it was dropped at the reset" : "it ended");
}

static void write_timeout(const struct model *model, const struct timeout *timeout, FILE *out)
{
	const struct job *job = &model->jobs.at[timeout->job];
	const char *handler = timeout->hang ? "recovery" : "the handler";
	s64 recovery = time_between(timeout->from, timeout->to);

	text_printf(out, "  %s  %s timed out", trace_time(model, timeout->from).text,
		    phrase_job(model, timeout->job).text);
	if (time_known(job->run))
		fprintf(out, " %s after it ran", units_duration(timeout->from - job->run).text);
	fprintf(out, "\n  %*s  ", (int)strlen(trace_time(model, timeout->from).text), "");
	if (time_known(recovery))
		fprintf(out, "%s took %s", handler, units_duration(recovery).text);
	else
		fprintf(out, "the trace does not show %s end", handler);
	fprintf(out, "; %s\n", phrase_outcome(job).text);
}

void failures_write_hangs(const struct summary *summary, u32 limit, const char *hint, FILE *out)
{
	const struct model *model = summary->model;
	u32 others = summary->jobless_timeouts;

	if (summary->hangs.len)
		fputs("\nHangs\n", out);
	for (u32 i = 0; i < min(summary->hangs.len, limit); i++)
		write_timeout(model, &model->timeouts.at[summary->hangs.at[i]], out);
	text_put_more(out, summary->hangs.len, limit, hint);
	if (summary->overruns.len)
		fputs("\nPossible hangs: run again after a reset, or only slow\n", out);
	for (u32 i = 0; i < min(summary->overruns.len, limit); i++)
		write_timeout(model, &model->timeouts.at[summary->overruns.at[i]], out);
	text_put_more(out, summary->overruns.len, limit, hint);
	if (others)
		fprintf(out,
			"\nA timeout handler ran %u%s time%s; the trace shows no job on the hardware then.\n",
			others, summary->hangs.len + summary->overruns.len ? " more" : "",
			plural(others));
}

static void write_failure(const struct model *model, u32 index, FILE *out)
{
	const struct job *job = &model->jobs.at[index];

	text_printf(out, "  %s  %s ", trace_time(model, job_last_seen(model, job)).text,
		    phrase_job(model, index).text);
	if (job_state(job) == JOB_STATE_KILLED)
		fputs("was killed before it ran\n", out);
	else if (job_state(job) == JOB_STATE_HUNG)
		fprintf(out, "hung; %s\n", phrase_outcome(job).text);
	else if (job->error)
		fprintf(out, "failed with %s\n", units_errno(job->error).text);
	else
		fputs("was dropped at a reset\n", out);
}

void failures_write_failed_jobs(const struct summary *summary, u32 limit, const char *hint,
				FILE *out)
{
	if (summary->failures.len)
		fputs("\nJobs that failed\n", out);
	for (u32 i = 0; i < min(summary->failures.len, limit); i++)
		write_failure(summary->model, summary->failures.at[i], out);
	text_put_more(out, summary->failures.len, limit, hint);
}

static struct phrase phrase_awaited(const struct model *model, const struct waiting_task *waiter)
{
	if (waiter->fence != NONE)
		return phrase_fence(model, waiter->fence);
	return phrase_lock(model, &model->locks.waits.at[waiter->lock_wait],
			   model->locks.waits.at[waiter->lock_wait].to, false);
}

void failures_write_open(const struct summary *summary, u32 limit, const char *hint, FILE *out)
{
	const struct model *model = summary->model;

	if (summary->open.len || summary->waiters.len)
		fputs("\nStill waiting when the trace ended\n", out);
	for (u32 i = 0; i < min(summary->open.len, limit); i++) {
		u32 index = summary->open.at[i];
		const struct job *job = &model->jobs.at[index];

		text_printf(out, "  %8s  %s%s %s\n", units_duration(model->end - job->seen).text,
			    job_is_stuck(model, job) ? "stuck: " : "",
			    phrase_job(model, index).text,
			    phrase_blocker(model, index).text);
	}
	text_put_more(out, summary->open.len, limit, hint);
	for (u32 i = 0; i < min(summary->waiters.len, limit); i++) {
		const struct waiting_task *waiter = &summary->waiters.at[i];

		text_printf(out, "  %8s  %s waits for %s\n",
			    units_duration(model->end - waiter->since).text,
			    phrase_task(model, waiter->task).text,
			    phrase_awaited(model, waiter).text);
	}
	text_put_more(out, summary->waiters.len, limit, hint);
}

static void put_timeouts(const struct model *model, const u32 *timeouts, u32 count, const char *key,
			 FILE *out)
{
	json_for_each(i, cells, JOB_KEYS " from_ns to_ns", count, out, key) {
		const struct timeout *timeout = &model->timeouts.at[timeouts[i]];

		cells_job(model, timeout->job, cells);
		cells[5] = cell_time(timeout->from);
		cells[6] = cell_time(timeout->to);
	}
}

void failures_write_json(const struct summary *summary, FILE *out)
{
	const struct model *model = summary->model;

	put_timeouts(model, summary->hangs.at, summary->hangs.len, "hangs", out);
	put_timeouts(model, summary->overruns.at, summary->overruns.len, "possible_hangs", out);
	jobs_write(model, &summary->failures, FORMAT_JSON, "failed_jobs", out);
	jobs_write(model, &summary->open, FORMAT_JSON, "open_jobs", out);
	json_for_each(i, cells, "pid comm since_ns fence caller owner_pid", summary->waiters.len,
		      out, "waiting_tasks") {
		const struct waiting_task *waiter = &summary->waiters.at[i];
		const struct lock_wait *wait;

		cells_task(model, waiter->task, &cells[0], &cells[1]);
		cells[2] = cell_time(waiter->since);
		if (waiter->fence != NONE) {
			cells[3] = cell_fence(model->fences.at[waiter->fence].id);
			continue;
		}
		wait = &model->locks.waits.at[waiter->lock_wait];
		cells[4] = cell_text(model_name(model, wait->caller.function));
		cells[5] = cell_pid(task_pid(model, lock_turn_at(model, wait, wait->to).task));
	}
}
