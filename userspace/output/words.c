// SPDX-License-Identifier: GPL-2.0
#include "output/words.h"

#include "output/why.h"

/* How many wake-ups the sentence lists. */
#define MAX_WAKE_UPS	4

bool words_begin(struct words *words)
{
	words->out = open_memstream(&words->text, &words->len);
	return words->out;
}

char *words_end(struct words *words)
{
	bool failed = ferror(words->out);

	if (!fclose(words->out) && !failed)
		return words->text;
	free(words->text);
	return NULL;
}

struct short_text words_share(s64 part, s64 whole)
{
	int percent = whole > 0 ? (int)(100.0 * (double)part / (double)whole + 0.5) : 0;
	struct short_text text;

	if (!percent && part > 0)
		return (struct short_text){ "<1%" };
	if (percent == 100 && part < whole)
		return (struct short_text){ ">99%" };
	snprintf(text.text, sizeof(text.text), "%d%%", percent);
	return text;
}

void words_task(FILE *out, const struct model *model, u32 task)
{
	if (task == NONE)
		fputs("an unknown task", out);
	else if (task_comm(model, task))
		fprintf(out, "%s (pid %d)", task_comm(model, task), task_pid(model, task));
	else
		fprintf(out, "pid %d", task_pid(model, task));
}

void words_ring(FILE *out, const struct model *model, u32 index)
{
	const struct ring *ring = index == NONE ? NULL : &model->rings.at[index];
	const char *dev = ring ? model_name(model, ring->dev) : NULL;
	const char *name = ring ? model_name(model, ring->name) : NULL;

	if (dev)
		fprintf(out, "%s %s", dev, name ?: "?");
	else
		fputs(name ?: "an unknown ring", out);
}

static void words_of_client(FILE *out, const struct model *model, const struct job *job)
{
	if (job->flags & JOB_KERNEL) {
		fputs(" of the kernel", out);
		if (job->task != NONE)
			fputs(", for ", out);
	} else if (job->task != NONE) {
		fputs(" of ", out);
	}
	if (job->task != NONE)
		words_task(out, model, job_client(model, job));
}

static void words_on_ring(FILE *out, const struct model *model, u32 job)
{
	fputs(" on ", out);
	words_ring(out, model, job_ring(model, &model->jobs.at[job]));
}

void words_job(FILE *out, const struct model *model, u32 job)
{
	fprintf(out, "job %s", fence_text(model->jobs.at[job].fence).text);
	words_of_client(out, model, &model->jobs.at[job]);
}

void words_job_on_ring(FILE *out, const struct model *model, u32 job)
{
	words_job(out, model, job);
	words_on_ring(out, model, job);
}

void words_fence(FILE *out, const struct model *model, u32 index)
{
	const struct fence *fence = &model->fences.at[index];
	const char *driver = model_name(model, fence->driver);
	const char *timeline = model_name(model, fence->timeline);

	fprintf(out, "fence %s", fence_text(fence->id).text);
	if (driver)
		fprintf(out, " (%s%s%s)", driver, timeline ? " " : "", timeline ?: "");
	if (!time_known(fence->signaled)) {
		fputs(", which was not seen to signal", out);
	} else if (fence->in_irq) {
		fputs(", signalled in an interrupt", out);
	} else if (fence->signaler != NONE) {
		fputs(", signalled by ", out);
		words_task(out, model, fence->signaler);
	}
}

const char *why_detail_words(enum detail detail)
{
	static const char *const words[DETAILS] = {
		[DETAIL_LOST] = "the trace lacks the events",
		[DETAIL_NO_DEPS] = "a dependency or the scheduler; the trace lists no dependencies",
		[DETAIL_DEP_END] = "the trace does not show when a dependency was met",
		[DETAIL_NOT_QUEUED] = "what it waited for last had not been queued yet",
		[DETAIL_AMBIGUOUS] = "the trace cannot tell the devices with this ring apart",
		[DETAIL_NO_SWITCHES] = "the trace does not show what the task was doing",
		[DETAIL_CYCLE] = "jobs wait for each other, or their events are out of order",
		[DETAIL_RECOVERY] = "while the ring was being recovered",
		[DETAIL_LITTLE_CORE] = "on a little core",
		[DETAIL_INTERRUPT] = "until a timer or another interrupt",
		[DETAIL_VBLANK] = "until a vblank",
	};

	return words[detail];
}

static bool only_ahead(const struct model *model, const struct segment *segment)
{
	if (segment->waiter == segment->job)
		return false;
	job_for_each_dep(dep, model, &model->jobs.at[segment->waiter])
		if (dep_job(model, dep) == segment->job)
			return false;
	return true;
}

static void words_jobs(FILE *out, const struct model *model, u32 job, u32 count)
{
	if (count <= 1) {
		words_job_on_ring(out, model, job);
		return;
	}
	fprintf(out, "%u jobs", count);
	words_of_client(out, model, &model->jobs.at[job]);
	words_on_ring(out, model, job);
	fprintf(out, ", the longest %s", fence_text(model->jobs.at[job].fence).text);
}

static void words_gpu(FILE *out, const struct why *why, const struct segment *segment, u32 parts)
{
	static const char *const own[CAUSES] = {
		[CAUSE_EXECUTION] = "executing",
		[CAUSE_DEVICE] = "inside the GPU",
		[CAUSE_TIMEOUT] = "hung",
	};
	const struct model *model = why->model;

	if (segment->detail == DETAIL_RECOVERY) {
		fputs("recovering from the hang of ", out);
		words_job_on_ring(out, model, segment->job);
		return;
	}
	if (why_is_own(why, segment)) {
		fputs(own[segment->cause], out);
		words_on_ring(out, model, segment->job);
		return;
	}

	if (segment->job == why->job && segment->cause == CAUSE_EXECUTION)
		fputs("executing ", out);
	else
		fputs(only_ahead(model, segment) ? "behind " : "waiting for ", out);
	words_jobs(out, model, segment->job, parts);
	if (segment->cause == CAUSE_TIMEOUT)
		fputs(", which hung", out);
	else if (segment->cause == CAUSE_DEVICE)
		fputs(", inside the GPU", out);
}

static void words_scheduler(FILE *out, const struct why *why, const struct segment *segment)
{
	const struct job *job = &why->model->jobs.at[segment->job];

	fputs("waiting for the scheduler of ", out);
	words_ring(out, why->model, job_ring(why->model, job));
	if (!why_is_own(why, segment))
		fprintf(out, ", with job %s ready", fence_text(job->fence).text);
}

static void words_lock(FILE *out, const struct model *model, const struct lock_wait *wait)
{
	const char *caller = model_name(model, wait->caller.function);

	fprintf(out, " waiting for %s", model_name(model, wait->name) ?: "a lock");
	if (caller)
		fprintf(out, " in %s", caller);
	if (wait->owner != NONE) {
		fputs(", held by ", out);
		words_task(out, model, wait->owner);
	}
}

static void words_cpu(FILE *out, const struct model *model, const struct segment *segment,
		      u32 parts)
{
	if (parts > 1 || segment->cpu == CPU_UNKNOWN)
		fputs(" waiting for a CPU", out);
	else
		fprintf(out, " waiting for CPU %d", segment->cpu);
	if (segment->rival == NONE)
		return;
	fputs(parts > 1 ? ", taken by several tasks, above all " : ", taken by ", out);
	words_task(out, model, segment->rival);
}

static void words_unknown(FILE *out, const struct why *why, const struct segment *segment)
{
	const struct model *model = why->model;

	if (segment->fence != NONE) {
		fprintf(out, "the trace does not show when fence %s signalled",
			fence_text(model->fences.at[segment->fence].id).text);
	} else if (segment->task != NONE) {
		fputs("the trace does not show what ", out);
		words_task(out, model, segment->task);
		fputs(" was doing", out);
	} else {
		fputs(why_detail_words(segment->detail ?: DETAIL_LOST), out);
	}
}

void words_segment(FILE *out, const struct why *why, const struct segment *segment, u32 parts)
{
	const struct model *model = why->model;

	if (cause_is_task(segment->cause))
		words_task(out, model, segment->task);
	switch (segment->cause) {
	case CAUSE_EXECUTION:
	case CAUSE_DEVICE:
	case CAUSE_TIMEOUT:
		words_gpu(out, why, segment, parts);
		break;
	case CAUSE_SCHEDULER:
		words_scheduler(out, why, segment);
		break;
	case CAUSE_FENCE:
		fputs("waiting for ", out);
		words_fence(out, model, segment->fence);
		break;
	case CAUSE_LOCK:
		words_lock(out, model, &model->locks.waits.at[segment->lock_wait]);
		break;
	case CAUSE_CPU:
		words_cpu(out, model, segment, parts);
		break;
	case CAUSE_SLEEP:
	case CAUSE_RUNNING:
		fputs(segment->cause == CAUSE_SLEEP ? " asleep" : " running", out);
		if (segment->detail)
			fprintf(out, " %s", why_detail_words(segment->detail));
		break;
	default:
		words_unknown(out, why, segment);
	}
}

void words_blocker(FILE *out, const struct why *why, const struct blocker *blocker)
{
	const struct model *model = why->model;
	const struct job *job;

	if (blocker->kind == BLOCKER_FENCE) {
		words_fence(out, model, blocker->fence);
		return;
	}
	job = &model->jobs.at[blocker->job];
	words_job_on_ring(out, model, blocker->job);
	if (job->flags & JOB_HUNG)
		fputs(", which had hung", out);
	else if (time_known(job->run))
		fprintf(out, ", on the hardware for %s",
			units_duration(time_between(job->run, model->end)).text);
	else if (!why->deadlock && blocker == &why->blockers.at[why->blockers.len - 1])
		fputs(", which the scheduler had not run", out);
}

static void words_owner(FILE *out, const struct model *model, u32 client)
{
	if (task_comm(model, client))
		fprintf(out, "%s's ", task_comm(model, client));
}

/* Returns false if there is no time to explain. */
static bool words_job_fate(FILE *out, const struct why *why)
{
	const struct job *job = &why->model->jobs.at[why->job];
	struct short_text ns = units_duration(why->path.to - why->path.from);

	words_owner(out, why->model, job_client(why->model, job));
	fprintf(out, "job %s ", fence_text(job->fence).text);
	if (job->flags & JOB_OPEN) {
		fprintf(out, "had not finished after %s", ns.text);
	} else if (!time_known(job_phase_ns(job, PHASE_LATENCY))) {
		fprintf(out, "took an unknown time: the trace does not show when it %s",
			time_known(job->queued) ? "ended" : "was queued");
		return false;
	} else if (job_state(job) == JOB_STATE_KILLED) {
		fprintf(out, "was killed after %s", ns.text);
	} else if (job->error) {
		fprintf(out, "failed with %s after %s", units_errno(job->error).text, ns.text);
	} else {
		fprintf(out, "took %s", ns.text);
	}
	return true;
}

static void words_frame_fate(FILE *out, const struct why *why)
{
	static const char *const verdicts[SIDES] = {
		[SIDE_UNKNOWN] = "",
		[SIDE_GPU] = ", because of the GPU",
		[SIDE_CPU] = ", because of the CPU",
		[SIDE_FENCE] = ", because of a fence",
	};
	const struct model *model = why->model;
	const struct frame *frame = &why->frame;
	bool open = why->job != NONE && model->jobs.at[why->job].flags & JOB_OPEN;

	if (frame->marker != NONE) {
		words_owner(out, model, frame_client(model, frame));
		fprintf(out, "frame \"%s\"",
			model_name(model, model->markers.at[frame->marker].name) ?: "");
	} else {
		fprintf(out, "the frame from vblank %u of CRTC %u",
			model->vblanks.at[frame->vblank].seq, model->vblanks.at[frame->vblank].crtc);
	}
	fprintf(out, " %s %s%s", open ? "had not finished after" : "took",
		units_duration(frame_ns(frame)).text, verdicts[why_verdict(why)]);
}

/* From the culprit, each task that was woken in turn. */
static void words_wake_ups(FILE *out, const struct why *why)
{
	const struct segment *culprit = &why->culprit.segment;
	u32 woken = culprit->waiter, count = 0;

	vec_for_each(segment, &why->path.segments) {
		if (woken == NONE || count == MAX_WAKE_UPS)
			break;
		if (segment->from < culprit->to || !cause_is_task(segment->cause) ||
		    segment->task != woken)
			continue;
		fputs(count++ ? ", which woke " : "; it woke ", out);
		words_task(out, why->model, woken);
		woken = segment->waiter;
	}
}

static void words_suspects(FILE *out, const struct why *why)
{
	if (!why->suspect_count) {
		fputs(", with no other client's job there", out);
		return;
	}
	fputs(", executing or waiting; the suspect is ", out);
	words_task(out, why->model, why->suspects[0].client);
	if (why->suspect_count > 1)
		fputs(", among others", out);
}

static void words_culprit(FILE *out, const struct why *why)
{
	const struct culprit *culprit = &why->culprit;
	enum cause cause = culprit->segment.cause;

	fprintf(out, "; %s (%s) ", units_duration(culprit->ns).text,
		words_share(culprit->ns, why->path.to - why->path.from).text);
	if (cause == CAUSE_UNKNOWN)
		fputs("unknown: ", out);
	else if (cause_is_task(cause))
		fputs("with ", out);
	words_segment(out, why, &culprit->segment, culprit->parts);
	if (cause == CAUSE_DEVICE)
		words_suspects(out, why);
	else if (cause_is_task(cause))
		words_wake_ups(out, why);
}

static void words_deadlock(FILE *out, const struct why *why)
{
	const struct blocker *last = &why->blockers.at[why->blockers.len - 1];
	u32 length = 1;

	while (length < why->blockers.len && (last - length)->job != last->job)
		length++;
	fputs("; deadlock: ", out);
	words_job(out, why->model, last->job);
	fputs(" waits for itself", out);
	if (length > 1)
		fprintf(out, " through %u other job%s", length - 1, plural(length - 1));
}

void words_sentence(FILE *out, const struct why *why)
{
	if (why->is_frame)
		words_frame_fate(out, why);
	else if (!words_job_fate(out, why))
		return;

	if (why->deadlock) {
		words_deadlock(out, why);
	} else if (why->blockers.len && !why->is_frame) {
		fputs(why->blockers.len > 1 ? "; in the end it waits for " : "; it waits for ", out);
		words_blocker(out, why, &why->blockers.at[why->blockers.len - 1]);
	} else if (why->culprit.ns) {
		words_culprit(out, why);
	}
}

char *why_sentence(const struct why *why)
{
	struct words words;

	if (!words_begin(&words))
		return NULL;
	words_sentence(words.out, why);
	return words_end(&words);
}

char *why_segment_words(const struct why *why, const struct segment *segment)
{
	struct words words;

	if (!words_begin(&words))
		return NULL;
	words_segment(words.out, why, segment, 1);
	return words_end(&words);
}
