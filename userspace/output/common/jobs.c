// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/blocker.h"
#include "output/common/jobs.h"

enum {
	COL_FENCE, COL_DEV, COL_RING, COL_SCHED, COL_COMM, COL_PID, COL_TID, COL_CLIENT_ID,
	COL_KERNEL, COL_PRIORITY, COL_CREDITS,
	COL_QUEUED, COL_READY, COL_RUN, COL_START, COL_DONE,
	COL_UNTIL_RUN, COL_PHASES,
	COL_STATE = COL_PHASES + JOB_PHASES, COL_ERROR, COL_ERROR_NAME, COL_STUCK, COL_HW_FENCE,
	COL_WAITS_FOR, COL_DEPS,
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
	[COL_PHASES + PHASE_DEPENDENCY] = { "dependency_ns", "DEPS" },
	[COL_PHASES + PHASE_SCHEDULER] = { "scheduler_ns", "SCHED" },
	[COL_PHASES + PHASE_HW_QUEUE] = { "hw_queue_ns", "HW QUEUE" },
	[COL_PHASES + PHASE_EXECUTION] = { "execution_ns", "EXEC" },
	[COL_PHASES + PHASE_DEVICE] = { "device_ns", "IN GPU" },
	[COL_PHASES + PHASE_WAIT] = { "wait_ns" },
	[COL_PHASES + PHASE_LATENCY] = { "latency_ns", "LATENCY" },
	[COL_STATE] = { "state", "STATE" },
	[COL_ERROR] = { "error" },
	[COL_ERROR_NAME] = { NULL, "ERROR" },
	[COL_STUCK] = { "stuck" },
	[COL_HW_FENCE] = { "hw_fence" },
	[COL_WAITS_FOR] = { "waits_for", "WAITS FOR" },
	[COL_DEPS] = { "deps", "DEPENDS ON" },
};

struct cell cell_ring_dev(const struct model *model, u32 ring)
{
	return cell_text(ring == NONE ? NULL : model_name(model, model->rings.at[ring].dev));
}

struct cell cell_ring_name(const struct model *model, u32 ring)
{
	return cell_text(ring == NONE ? NULL : model_name(model, model->rings.at[ring].name));
}

static void fill_identity(const struct model *model, const struct job *job, struct cell *cells)
{
	u32 client = job_client(model, job);
	u64 sched_id = job->sched == NONE ? 0 : model->scheds.at[job->sched].id;

	cells[COL_FENCE] = cell_fence(job->fence);
	cells[COL_DEV] = cell_ring_dev(model, job_ring(model, job));
	cells[COL_RING] = cell_ring_name(model, job_ring(model, job));
	cells[COL_SCHED] = cell_if(sched_id, cell_id(sched_id));
	cells[COL_COMM] = cell_text(task_comm(model, client));
	cells[COL_PID] = cell_pid(task_pid(model, client));
	cells[COL_TID] = cell_pid(task_pid(model, job->task));
	cells[COL_CLIENT_ID] = cell_if(job->flags & JOB_HAS_CLIENT,
				       cell_uint(model->contexts.at[job->context].client_id));
	cells[COL_KERNEL] = cell_if(job->flags & (JOB_HAS_CLIENT | JOB_KERNEL),
				    cell_bool(job->flags & JOB_KERNEL));
	cells[COL_PRIORITY] = cell_if(job->flags & JOB_HAS_PRIORITY, cell_int(job->priority));
	cells[COL_CREDITS] = cell_if(job->credits, cell_int(job->credits));
}

static void fill_times(const struct job *job, struct cell *cells)
{
	cells[COL_QUEUED] = cell_time(job->queued);
	cells[COL_READY] = cell_time(job->ready);
	cells[COL_RUN] = cell_time(job->run);
	cells[COL_START] = cell_time(job->start);
	cells[COL_DONE] = cell_time(job->done);
	if (!time_known(job->ready))
		cells[COL_UNTIL_RUN] = cell_duration(job_phase_ns(job, PHASE_WAIT));
	for (int phase = 0; phase < JOB_PHASES; phase++) {
		cells[COL_PHASES + phase] = cell_duration(job_phase_ns(job, phase));
		cells[COL_PHASES + phase].estimate = job_phase_is_estimate(phase);
	}
}

static void fill_outcome(const struct model *model, u32 index, struct cell *cells)
{
	const struct job *job = &model->jobs.at[index];

	cells[COL_STATE] = cell_text(job_state_name(job_state(job)));
	cells[COL_ERROR] = cell_if(job->flags & JOB_HAS_ERROR, cell_errno(job->error));
	cells[COL_ERROR_NAME] = job->error ? cell_errno(job->error) : cell_text("");
	cells[COL_STUCK] = cell_bool(job_is_stuck(model, job));
	cells[COL_HW_FENCE] = cell_if(job->flags & JOB_HAS_HW_FENCE, cell_fence(job->hw_fence));
	if (job->flags & JOB_OPEN) {
		struct blocker blocker = blocker_of(model, index);

		if (blocker.kind)
			cells[COL_WAITS_FOR] = cell_fence(blocker_fence(model, &blocker));
	}
}

static void fill_job(const void *context, u32 row, struct cell *cells)
{
	const struct job_table *table = context;
	const struct model *model = table->model;
	const struct job *job = &model->jobs.at[table->jobs[row]];
	u32 count = 0;

	fill_identity(model, job, cells);
	fill_times(job, cells);
	fill_outcome(model, table->jobs[row], cells);
	if (table->brief)
		return;
	job_for_each_dep(dep, model, job)
		table->deps[count++] = cell_fence(dep_fence(model, dep));
	cells[COL_DEPS] = cell_list(table->deps, count);
}

int job_table_init(struct job_table *table, const struct model *model, const struct job_list *jobs)
{
	u32 most = 1;

	vec_for_each(index, jobs) {
		u32 count = 0;

		job_for_each_dep(dep, model, &model->jobs.at[*index])
			count++;
		most = max(most, count);
	}
	*table = (struct job_table){
		.table = TABLE(columns, jobs->len, fill_job, table),
		.model = model,
		.jobs = jobs->at,
		.deps = calloc(most, sizeof(*table->deps)),
	};
	table->table.origin = model->start;
	return table->deps ? 0 : -ENOMEM;
}

void job_table_free(struct job_table *table)
{
	free(table->deps);
}

void jobs_write_json(const struct model *model, const struct job_list *jobs, const char *key,
		     struct json_doc *doc)
{
	struct job_table table;

	if (job_table_init(&table, model, jobs))
		doc->err = -ENOMEM;
	else
		json_doc_table(doc, key, &table.table);
	job_table_free(&table);
}
