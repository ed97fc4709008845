// SPDX-License-Identifier: GPL-2.0
#include "output/why/why.h"

enum {
	WHO_CAUSE, WHO_DETAIL, WHO_FENCE, WHO_PID, WHO_COMM, WHO_DEV, WHO_RING,
	WHO_CALLER, WHO_OWNER_PID, WHO_OWNER_COMM, WHO_LOCK, WHO_HOLDER, WHO_EVIDENCE,
};

static void fill_lock(const struct model *model, const struct segment *segment, struct cell *cells)
{
	const struct lock_wait *wait = &model->locks.waits.at[segment->lock_wait];
	struct lock_turn turn = lock_turn_at(model, wait, segment->to);

	if (segment->cause == CAUSE_LOCK)
		cells[WHO_CALLER] = cell_text(model_name(model, wait->caller.function));
	cells[WHO_LOCK] = cell_text(model_name(model, wait->name));
	if (lock_holder(&turn) == NONE)
		return;
	cells[WHO_HOLDER] = cell_text(model_name(model, lock_frame(model, turn.stack, 0).function));
	cells[WHO_EVIDENCE] = cell_text(evidence_names[turn.evidence]);
}

static void fill_who(const struct model *model, const struct segment *segment, struct cell *cells)
{
	cells[WHO_CAUSE] = cell_text(cause_info[segment->cause].name);
	cells[WHO_DETAIL] = cell_text(detail_text[segment->detail].name);
	if (segment->cause == CAUSE_UNKNOWN)
		return;
	if (segment->cause == CAUSE_FENCE)
		cells[WHO_FENCE] = cell_fence(model->fences.at[segment->fence].id);
	else if (segment->job != NONE)
		cells_job(model, segment->job, &cells[WHO_FENCE]);
	cells_task(model, segment->task, &cells[WHO_PID], &cells[WHO_COMM]);

	if (segment->detail == DETAIL_UNINTERRUPTIBLE && segment->function != NONE)
		cells[WHO_CALLER] = cell_text(model_name(model, segment->function));
	if (segment->cause == CAUSE_CPU || segment->cause == CAUSE_DEVICE ||
	    segment->cause == CAUSE_LOCK)
		cells_task(model, segment->rival, &cells[WHO_OWNER_PID], &cells[WHO_OWNER_COMM]);
	if (segment->lock_wait != NONE)
		fill_lock(model, segment, cells);
}

void cells_culprit(const struct model *model, const struct segment *segment, struct cell *cells)
{
	fill_who(model, segment, cells);
	/* The job inside the GPU is not named, because it may be the victim of a suspect. */
	for (int i = WHO_FENCE; i <= WHO_COMM && segment->cause == CAUSE_DEVICE; i++)
		cells[i] = cell_text(NULL);
}

/* Tells the time of one's own job on the GPU from the time spent waiting for another's. */
static struct cell cell_relation(const struct why *why, const struct segment *segment)
{
	const struct model *model = why->model;

	if (!cause_is_job(segment->cause))
		return cell_text(NULL);
	if (why->is_frame ? segment->task == task_process(model, why->frame.task) :
			    segment->job == why->job)
		return cell_text("own");
	return cell_text(segment_is_only_ahead(model, segment) ? "behind" : "dependency");
}

static void fill_culprit(const struct why *why, struct cell *cells)
{
	const struct segment *segment = &why->culprit.segment;

	cells[0] = cell_duration(why->culprit.ns);
	cells[1] = cell_uint(why->culprit.parts);
	cells[2] = cell_if(segment->cause != CAUSE_DEVICE, cell_relation(why, segment));
	/* A driver's own events may give only device time. With no suspect, it is the job's. */
	if (segment->cause == CAUSE_DEVICE && !why->suspect_count &&
	    why->model->jobs.at[segment->job].flags & JOB_OWN_EVENTS)
		fill_who(why->model, segment, &cells[3]);
	else
		cells_culprit(why->model, segment, &cells[3]);
}

static void put_chain(const struct why *why, FILE *out)
{
	static const char *const links[] = {
		[BLOCKER_DEPENDENCY] = "dependency",
		[BLOCKER_CONTEXT] = "context",
		[BLOCKER_RING] = "ring",
		[BLOCKER_FENCE] = "fence",
	};
	const struct model *model = why->model;

	json_for_each(i, cells, "link state " JOB_KEYS, why->chain.len, out, "waits_for") {
		const struct blocker *blocker = &why->chain.at[i];

		cells[0] = cell_text(links[blocker->kind]);
		cells[2] = cell_fence(blocker_fence(model, blocker));
		if (blocker->kind == BLOCKER_FENCE)
			continue;
		cells[1] = cell_text(job_state_names[job_state(&model->jobs.at[blocker->job])]);
		cells_job(model, blocker->job, &cells[2]);
	}
}

static void fill_frame(const struct why *why, struct cell *cells)
{
	static const char *const sides[SIDES] = {
		[SIDE_UNKNOWN] = "unknown", [SIDE_GPU] = "gpu", [SIDE_CPU] = "cpu",
		[SIDE_FENCE] = "fence",
	};
	const struct model *model = why->model;
	const struct frame *frame = &why->frame;

	cells[0] = cell_time(frame->from);
	cells[1] = cell_if(!frame->unclosed, cell_time(frame->to));
	cells[2] = cell_text(sides[why_verdict(why)]);
	cells[3] = cell_duration(why->by_side[SIDE_CPU]);
	cells[4] = cell_duration(why->by_side[SIDE_GPU]);
	if (frame->marker != NONE)
		cells[5] = cell_text(model_name(model, model->markers.at[frame->marker].name));
	cells_task(model, task_process(model, frame->task), &cells[6], &cells[7]);
	if (frame->vblank != NONE) {
		const struct vblank *vblank = &model->vblanks.at[frame->vblank];

		cells[8] = cell_uint(model->crtcs.at[vblank->crtc].number);
		cells[9] = cell_uint(vblank->seq);
	}
}

void why_put_path(const struct why *why, const char *key, FILE *out)
{
	json_for_each(i, cells, "from_ns to_ns relation " WHO_KEYS, why->path.segments.len, out,
		      key) {
		const struct segment *segment = &why->path.segments.at[i];

		cells[0] = cell_time(segment->from);
		cells[1] = cell_time(segment->to);
		cells[2] = cell_relation(why, segment);
		fill_who(why->model, segment, &cells[3]);
	}
}

void why_put_json(const struct why *why, const char *answer, FILE *out)
{
	const struct job *job = vec_get(&why->model->jobs, why->job);
	const struct job *cut = vec_get(&why->model->jobs, why->deps_cut);
	s64 latency = job ? job_phase_ns(job, PHASE_LATENCY) : TIME_UNKNOWN;

	if (why->is_frame)
		latency = why->frame.end_state == FRAME_ENDED ? frame_ns(&why->frame) :
								TIME_UNKNOWN;
	json_put_cell(out, "answer", cell_text(answer));
	json_put_cell(out, "fence", job ? cell_fence(job->fence) : cell_text(NULL));
	json_put_cell(out, "state", cell_text(job ? job_state_names[job_state(job)] : NULL));
	json_put_cell(out, "from_ns", cell_time(why->path.from));
	json_put_cell(out, "to_ns", cell_time(why->path.to));
	json_put_cell(out, "latency_ns", cell_duration(latency));
	json_for_each(i, cells, "from_ns to_ns verdict cpu_ns gpu_ns name pid comm crtc seq",
		      why->is_frame, out, "frame", .single = true)
		fill_frame(why, cells);
	json_for_each(i, cells, "ns parts relation " WHO_KEYS, 1, out, "culprit", .single = true)
		fill_culprit(why, cells);
	json_for_each(i, cells, "ns jobs only_later " JOB_KEYS, why->suspect_count, out,
		      "suspects") {
		cells[0] = cell_duration(why->suspects[i].ns);
		cells[1] = cell_uint(why->suspects[i].jobs);
		cells[2] = cell_bool(why->suspects[i].only_later);
		cells_job(why->model, why->suspects[i].job, &cells[3]);
	}
	json_put_cell(out, "deadlock", cell_bool(why->deadlock));
	put_chain(why, out);
	json_put_cell(out, "dependencies_cut", cut ? cell_fence(cut->fence) : cell_text(NULL));
	why_put_path(why, "path", out);
}

void why_write_json(const struct why *why, const struct diag *diag, FILE *out)
{
	json_begin(out, "why");
	why_put_json(why, words_sentence(why).text, out);
	/* These belong to --stutter, but every key is always there. */
	json_put_cell(out, "stutter", cell_text(NULL));
	json_put_cell(out, "growth", cell_list(NULL, 0));
	json_put_cell(out, "typical_path", cell_list(NULL, 0));
	json_end(out, diag);
}
