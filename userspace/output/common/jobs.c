// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/path.h"
#include "output/common/table.h"

enum {
	COL_FENCE, COL_DEV, COL_RING, COL_SCHED, COL_COMM, COL_PID, COL_TID, COL_CLIENT_ID,
	COL_KERNEL, COL_PRIORITY, COL_CREDITS,
	COL_QUEUED, COL_READY, COL_RUN, COL_START, COL_DONE,
	COL_UNTIL_RUN, COL_PHASES,
	COL_STATE = COL_PHASES + JOB_PHASES, COL_ERROR, COL_ERROR_NAME, COL_STUCK, COL_HW_FENCE,
	COL_WAITS_FOR, COL_DEPS, COL_KERNEL_KIND,
};

static const struct column columns[] = {
	[COL_FENCE] = { "fence", "JOB" },
	[COL_DEV] = { "dev", "DEVICE" },
	[COL_RING] = { "ring", "RING" },
	[COL_SCHED] = { "sched_id" },
	[COL_COMM] = { "comm", "CLIENT" },
	[COL_PID] = { "pid", "PID" },
	[COL_TID] = { "tid" },
	[COL_CLIENT_ID] = { "client_id" },
	[COL_KERNEL] = { "kernel" },
	[COL_PRIORITY] = { "priority" },
	[COL_CREDITS] = { "credits" },
	[COL_QUEUED] = { "queued_ns", "QUEUED" },
	[COL_READY] = { "ready_ns" },
	[COL_RUN] = { "run_ns" },
	[COL_START] = { "start_ns" },
	[COL_DONE] = { "done_ns" },
	[COL_UNTIL_RUN] = { NULL, "UNTIL RUN" },
	[COL_PHASES] = { "dependency_ns", "DEPS" }, { "scheduler_ns", "SCHED" },
	{ "hw_queue_ns", "HW QUEUE" }, { "execution_ns", "EXEC" }, { "device_ns", "IN GPU" },
	{ "wait_ns" }, { "latency_ns", "LATENCY" },
	[COL_STATE] = { "state", "STATE" },
	[COL_ERROR] = { "error" },
	[COL_ERROR_NAME] = { NULL, "ERROR" },
	[COL_STUCK] = { "stuck" },
	[COL_HW_FENCE] = { "hw_fence" },
	[COL_WAITS_FOR] = { "waits_for", "WAITS FOR" },
	[COL_DEPS] = { "deps", "DEPENDS ON" },
	[COL_KERNEL_KIND] = { "kernel_kind" },
};

void cells_job(const struct model *model, u32 index, struct cell *cells)
{
	const struct job *job = &model->jobs.at[index];

	cells[0] = cell_fence(job->fence);
	cells_task(model, job_client(model, job), &cells[1], &cells[2]);
	cells_ring(model, job_ring(model, job), &cells[3], &cells[4]);
}

static void fill_identity(const struct model *model, const struct job *job, struct cell *cells)
{
	u64 sched_id = job->sched == NONE ? 0 : model->scheds.at[job->sched].id;

	cells[COL_FENCE] = cell_fence(job->fence);
	cells_ring(model, job_ring(model, job), &cells[COL_DEV], &cells[COL_RING]);
	cells[COL_SCHED] = cell_if(sched_id, cell_id(sched_id));
	cells_task(model, job_client(model, job), &cells[COL_PID], &cells[COL_COMM]);
	cells[COL_TID] = cell_pid(task_pid(model, job->task));
	cells[COL_CLIENT_ID] = cell_if(job->flags & JOB_HAS_CLIENT,
				       cell_uint(model->contexts.at[job->context].client_id));
	cells[COL_KERNEL] = cell_if(job->flags & (JOB_HAS_CLIENT | JOB_KERNEL),
				    cell_bool(job->flags & JOB_KERNEL));
	cells[COL_KERNEL_KIND] = cell_text(job_kernel_kind(model, job));
	cells[COL_PRIORITY] = cell_if(job->flags & JOB_HAS_PRIORITY, cell_int((int)job->priority));
	cells[COL_CREDITS] = cell_if(job->credits, cell_int(job->credits));
}

static void fill_times(const struct job *job, struct cell *cells)
{
	cells[COL_QUEUED] = cell_time(job->queued);
	cells[COL_READY] = cell_time(job->ready);
	cells[COL_RUN] = cell_time(job->run);
	cells[COL_START] = cell_time(job->start);
	cells[COL_DONE] = cell_time(job_exact_end(job));
	if (!time_known(job->ready))
		cells[COL_UNTIL_RUN] = cell_duration(job_phase_ns(job, PHASE_WAIT));
	for (int i = 0; i < JOB_PHASES; i++) {
		cells[COL_PHASES + i] = cell_duration(job_phase_ns(job, i));
		cells[COL_PHASES + i].estimate = job_phase_is_estimate(i);
	}
}

static void fill_outcome(const struct model *model, u32 index, struct cell *cells)
{
	const struct job *job = &model->jobs.at[index];

	cells[COL_STATE] = cell_text(job_state_names[job_state(job)]);
	cells[COL_ERROR] = cell_if(job->flags & JOB_HAS_ERROR, cell_errno(job->error));
	cells[COL_ERROR_NAME] = job->error ? cell_errno(job->error) : cell_text("");
	cells[COL_STUCK] = cell_bool(job_is_stuck(model, job));
	cells[COL_HW_FENCE] = cell_if(job->flags & JOB_HAS_HW_FENCE, cell_fence(job->hw_fence));
	if (job->flags & JOB_OPEN) {
		struct blocker blocker = blocker_of(model, index);

		if (blocker.kind != BLOCKER_NONE)
			cells[COL_WAITS_FOR] = cell_fence(blocker_fence(model, &blocker));
	}
}

void jobs_write(const struct model *model, const struct job_list *jobs, enum format format,
		const char *name, FILE *out)
{
	VEC(struct cell) deps = {};

	table_for_each(i, cells, columns, jobs->len, format, out, name, name,
		       .origin = model->start, .alone = !name) {
		const struct job *job = job_of_list(model, jobs, i);

		fill_identity(model, job, cells);
		fill_times(job, cells);
		fill_outcome(model, jobs->at[i], cells);
		if (format == FORMAT_TEXT && name)
			continue;
		deps.len = 0;
		job_for_each_dep(dep, model, job)
			vec_push(&deps, cell_fence(dep_fence(model, dep)));
		cells[COL_DEPS] = cell_list(deps.at, deps.len);
	}
	vec_free(&deps);
}
