// SPDX-License-Identifier: GPL-2.0
#include "output/why/why.h"

/* The sentence lists at most this many wake-ups. */
#define MAX_WAKE_UPS	4

struct short_text words_share(s64 part, s64 total)
{
	int percent = total > 0 ? (int)(100.0 * (double)part / (double)total + 0.5) : 0;

	if (!percent && part > 0)
		return (struct short_text){ "<1%" };
	if (percent == 100 && part < total)
		return (struct short_text){ ">99%" };
	return short_phrase("%d%%", percent);
}

const struct detail_text detail_text[DETAILS] = {
	[DETAIL_LOST] = { "missing_events", "the trace lacks the events" },
	[DETAIL_NO_DEPS] = { "no_dependencies",
		"a dependency or the scheduler; the trace lists no dependencies" },
	[DETAIL_DEPS_CUT] = { "dependencies_cut",
		"a dependency or the scheduler; its dependency list was cut" },
	[DETAIL_DEP_UNNAMED] = { "hidden_dependency", "a dependency that the trace does not name" },
	[DETAIL_DEP_END] = { "dependency_end",
		"the trace does not show when a dependency was met" },
	[DETAIL_NOT_QUEUED] = { "not_queued", "what it waited for last had not been queued yet" },
	[DETAIL_AMBIGUOUS] = { "ambiguous_ring",
		"the trace cannot tell the devices with this ring apart" },
	[DETAIL_NO_SWITCHES] = { "no_task_state",
		"the trace does not show what the task was doing" },
	[DETAIL_CYCLE] = { "cycle", "jobs wait for each other, or their events are out of order" },
	[DETAIL_COMMIT] = { "commit", "the flip was ready, but the display driver showed it late" },
	[DETAIL_RECOVERY] = { "recovery", "while the ring was being recovered" },
	[DETAIL_HOLDER_RUNNING] = { "holder_running", ", which was running" },
	[DETAIL_HOLDER_ASLEEP] = { "holder_asleep", ", which was asleep" },
	[DETAIL_LITTLE_CORE] = { "little_core", "on a little core" },
	[DETAIL_INTERRUPT] = { "interrupt", "until a timer or another interrupt" },
	[DETAIL_VBLANK] = { "vblank", "until a vblank" },
	[DETAIL_IDLE] = { "idle", "until another process had work for it" },
	[DETAIL_UNINTERRUPTIBLE] = { "uninterruptible", "in an uninterruptible wait" },
	[DETAIL_STOPPED] = { "stopped", "stopped by a signal or a debugger" },
};

bool segment_is_only_ahead(const struct model *model, const struct segment *segment)
{
	if (segment->waiter == segment->job)
		return false;
	job_for_each_dep(dep, model, &model->jobs.at[segment->waiter])
		if (dep_job(model, dep) == segment->job)
			return false;
	return true;
}

static struct phrase words_gpu(const struct why *why, const struct segment *segment, u32 parts)
{
	static const struct {
		const char *own, *other;
	} words[CAUSES] = {
		[CAUSE_EXECUTION] = { "executing", "" },
		[CAUSE_DEVICE] = { "inside the GPU", ", inside the GPU" },
		[CAUSE_TIMEOUT] = { "hung", ", which hung" },
	};
	const struct model *model = why->model;
	const struct job *job = &model->jobs.at[segment->job];
	struct phrase jobs = phrase_job(model, segment->job);
	const char *verb = segment_is_only_ahead(model, segment) ? "behind" : "waiting for";

	if (segment->detail == DETAIL_RECOVERY)
		return phrase("recovering from the %s of %s", job->flags & JOB_HUNG ? "hang" :
			      job->flags & JOB_TIMED_OUT ? "timeout" : "fault", jobs.text);
	if (why_is_own(why, segment))
		return phrase("%s%s", words[segment->cause].own,
			      phrase_job_ring(model, segment->job).text);

	if (segment->job == why->job && segment->cause == CAUSE_EXECUTION)
		verb = "executing";
	if (parts > 1)
		jobs = phrase("%u jobs%s, the longest %s%s", parts,
			      phrase_job_owner(model, segment->job).text,
			      fence_text(job->fence).text,
			      phrase_job_ring(model, segment->job).text);
	return phrase("%s %s%s", verb, jobs.text, words[segment->cause].other);
}

static struct phrase words_scheduler(const struct why *why, const struct segment *segment)
{
	const struct job *job = &why->model->jobs.at[segment->job];

	return phrase("waiting for the scheduler of %s%s",
		      phrase_ring(why->model, job_ring(why->model, job)).text,
		      phrase_if(!why_is_own(why, segment), ", with job %s ready",
				fence_text(job->fence).text).text);
}

struct phrase words_fence(const struct model *model, u32 index)
{
	const struct fence *fence = &model->fences.at[index];
	struct phrase name = phrase_fence(model, index);

	if (!time_known(fence->signaled))
		return phrase("%s, which was not seen to signal", name.text);
	if (fence->in_irq)
		return phrase("%s, signalled in an interrupt", name.text);
	if (fence->signaler == NONE)
		return name;
	return phrase("%s, signalled by %s", name.text, phrase_task(model, fence->signaler).text);
}

struct phrase words_lock(const struct model *model, const struct lock_wait *wait, s64 time,
			 bool mostly)
{
	return phrase("%s waiting for %s", phrase_task(model, wait->task).text,
		      phrase_lock(model, wait, time, mostly).text);
}

struct phrase words_holder(const struct model *model, const struct segment *segment)
{
	if (segment->lock_wait == NONE)
		return (struct phrase){ "" };
	if (segment->cause == CAUSE_LOCK)
		return phrase("%s", detail_text[segment->detail].words ?: "");
	return phrase("; that kept %s",
		      words_lock(model, &model->locks.waits.at[segment->lock_wait], segment->to,
				 false).text);
}

static struct phrase words_cpu(const struct model *model, const struct segment *segment, u32 parts)
{
	struct phrase task = phrase_task(model, segment->task);

	if (segment->rival == NONE)
		return phrase("%s waiting for a CPU", task.text);
	if (parts > 1)
		return phrase("%s waiting for a CPU, taken by several tasks, above all %s",
			      task.text, phrase_task(model, segment->rival).text);
	return phrase("%s waiting for CPU %d, taken by %s", task.text, segment->cpu,
		      phrase_task(model, segment->rival).text);
}

struct phrase words_unknown(const struct model *model, const struct segment *segment)
{
	struct short_text fence;

	if (segment->task != NONE)
		return phrase("the trace does not show what %s was doing",
			      phrase_task(model, segment->task).text);
	if (segment->fence == NONE)
		return phrase("%s", detail_text[segment->detail ?: DETAIL_LOST].words);
	fence = fence_text(model->fences.at[segment->fence].id);
	if (segment->detail == DETAIL_DEP_END)
		return phrase("the trace does not show when fence %s signalled", fence.text);
	return phrase("the trace lacks job %s, a dependency", fence.text);
}

struct phrase words_blocked(const struct model *model, const struct segment *segment)
{
	return phrase("%s%s", detail_text[DETAIL_UNINTERRUPTIBLE].words,
		      phrase_in(model, segment->function).text);
}

static struct phrase words_task_state(const struct model *model, const struct segment *segment)
{
	struct phrase task = phrase_task(model, segment->task);

	if (segment->detail == DETAIL_UNINTERRUPTIBLE)
		return phrase("%s %s", task.text, words_blocked(model, segment).text);
	if (segment->detail == DETAIL_STOPPED)
		return phrase("%s %s", task.text, detail_text[segment->detail].words);
	return phrase("%s %s%s%s", task.text, segment->cause == CAUSE_SLEEP ? "asleep" : "running",
		      segment->detail ? " " : "", detail_text[segment->detail].words ?: "");
}

struct phrase words_cause(const struct model *model, const struct segment *segment, u32 parts)
{
	switch (segment->cause) {
	case CAUSE_EXECUTION:
		return phrase("jobs%s executing", phrase_job_owner(model, segment->job).text);
	case CAUSE_DEVICE:
		return phrase("jobs%s inside the GPU", phrase_job_owner(model, segment->job).text);
	case CAUSE_TIMEOUT:
		return phrase("a hung job%s", phrase_job_owner(model, segment->job).text);
	case CAUSE_SCHEDULER:
		return phrase("waiting for the scheduler%s",
			      phrase_job_ring(model, segment->job).text);
	case CAUSE_DRIVER:
		return phrase("in the driver's run_job%s",
			      phrase_job_ring(model, segment->job).text);
	case CAUSE_FENCE:
		return phrase("waiting for %s", words_fence(model, segment->fence).text);
	case CAUSE_LOCK:
		return phrase("%s%s", words_lock(model, &model->locks.waits.at[segment->lock_wait],
						 segment->to, parts > 1).text,
			      words_holder(model, segment).text);
	case CAUSE_CPU:
		return words_cpu(model, segment, parts);
	case CAUSE_SLEEP:
	case CAUSE_RUNNING:
		return words_task_state(model, segment);
	default:
		return words_unknown(model, segment);
	}
}

struct phrase words_segment(const struct why *why, const struct segment *segment, u32 parts)
{
	if (cause_is_job(segment->cause))
		return words_gpu(why, segment, parts);
	if (segment->cause == CAUSE_SCHEDULER)
		return words_scheduler(why, segment);
	if (segment->cause == CAUSE_DRIVER && !why_is_own(why, segment))
		return phrase("in the driver's run_job for %s",
			      phrase_job(why->model, segment->job).text);
	return words_cause(why->model, segment, parts);
}

/* Returns "compositor's ", or "" if the client has no name. */
static struct phrase words_owner(const struct model *model, u32 client)
{
	return phrase_if(task_comm(model, client), "%.60s's ", task_comm(model, client));
}

static struct phrase words_job_end(const struct why *why)
{
	const struct job *job = &why->model->jobs.at[why->job];
	struct short_text ns = units_duration(why->path.to - why->path.from);

	if (job->flags & JOB_OPEN)
		return phrase("had not finished after %s", ns.text);
	if (!time_known(job_exact_end(job)) || (!time_known(job->queued) && !time_known(job->run)))
		return phrase("took an unknown time: the trace does not show when it %s",
			      time_known(job_exact_end(job)) ? "was queued" : "ended");
	if (!time_known(job->queued))
		return phrase("took at least %s: the trace does not show when it was queued",
			      ns.text);
	if (job_state(job) == JOB_STATE_KILLED)
		return phrase("was killed after %s", ns.text);
	if (job->error)
		return phrase("failed with %s after %s", units_errno(job->error).text, ns.text);
	if (job->flags & JOB_DROPPED)
		return phrase("was dropped at a reset after %s", ns.text);
	if (job->flags & JOB_TIMED_OUT)
		return phrase("timed out, but succeeded after %s", ns.text);
	return phrase("took %s", ns.text);
}

static struct phrase words_frame(const struct model *model, const struct frame *frame)
{
	struct phrase owner = words_owner(model, task_process(model, frame->task));

	if (frame->marker != NONE)
		return phrase("%sframe \"%.100s\"", owner.text,
			      model_name(model, model->markers.at[frame->marker].name) ?: "");
	if (frame->flip != NONE)
		return phrase("%sframe on CRTC %u", *owner.text ? owner.text : "the ",
			      model->crtcs.at[model->flips.at[frame->flip].crtc].number);
	return phrase("%sframe", *owner.text ? owner.text : "the ");
}

static struct phrase words_subject(const struct why *why)
{
	static const char *const verdicts[SIDES] = {
		[SIDE_UNKNOWN] = "",
		[SIDE_GPU] = ", because of the GPU",
		[SIDE_CPU] = ", because of the CPU",
		[SIDE_FENCE] = ", because of a fence",
	};
	static const char *const verbs[] = {
		[FRAME_ENDED] = "took",
		[FRAME_OPEN] = "had not finished after",
		[FRAME_MAYBE_LOST] = "took at least",
	};
	const struct model *model = why->model;
	const struct job *job = vec_get(&model->jobs, why->job);

	if (job && !why->is_frame && job->flags & JOB_KERNEL)
		return phrase("job %s%s %s", fence_text(job->fence).text,
			      phrase_job_owner(model, why->job).text, words_job_end(why).text);
	if (job && !why->is_frame)
		return phrase("%sjob %s %s", words_owner(model, job_client(model, job)).text,
			      fence_text(job->fence).text, words_job_end(why).text);
	return phrase("%s %s %s%s", words_frame(model, &why->frame).text,
		      verbs[why->frame.end_state], units_duration(frame_ns(&why->frame)).text,
		      verdicts[why_verdict(why)]);
}

/* Lists the chain of wake-ups that starts at the culprit. */
static struct phrase words_wake_ups(const struct why *why)
{
	const struct segment *culprit = &why->culprit.segment;
	u32 woken = culprit->waiter, count = 0;
	struct phrase text = { "" };

	vec_for_each(segment, &why->path.segments) {
		if (woken == NONE || count == MAX_WAKE_UPS)
			break;
		if (segment->from < culprit->to || !cause_is_task(segment->cause) ||
		    segment->task != woken)
			continue;
		text = phrase("%s%s woke %s", text.text, count++ ? ", which" : "; it",
			      phrase_task(why->model, woken).text);
		woken = segment->waiter;
	}
	return text;
}

static struct phrase words_suspects(const struct why *why)
{
	const struct suspect *first = why->suspects;

	if (!why->suspect_count)
		return phrase(", where the trace shows no other client's job");
	if (first->only_later)
		return phrase(", where other clients' jobs only came later and left later");
	return phrase(", executing or waiting; the %ssuspect is %s",
		      why->suspect_count > 1 ? "first " : "",
		      first->client == NONE || why->model->jobs.at[first->job].flags & JOB_KERNEL ?
		      phrase_job(why->model, first->job).text :
		      phrase_task(why->model, first->client).text);
}

static struct phrase words_culprit(const struct why *why)
{
	const struct growth *culprit = &why->culprit;
	enum cause cause = culprit->segment.cause;
	struct phrase share = phrase("%s (%s)", units_duration(culprit->ns).text,
				     words_share(culprit->ns, why->path.to - why->path.from).text);
	struct phrase what = words_segment(why, &culprit->segment, culprit->parts);
	struct phrase then = words_holder(why->model, &culprit->segment);

	if (cause == CAUSE_UNKNOWN)
		return phrase("%s unknown: %s", share.text, what.text);
	if (cause == CAUSE_LOCK || !*then.text)
		then = cause_is_task(cause) ? words_wake_ups(why) : (struct phrase){ "" };
	return phrase("%s %s%s%s%s", share.text, cause_is_task(cause) ? "with " : "", what.text,
		      cause == CAUSE_DEVICE ? words_suspects(why).text : "", then.text);
}

static struct phrase words_root(const struct why *why)
{
	const struct model *model = why->model;
	const struct blocker *root = &why->chain.at[why->chain.len - 1];
	const char *verb = why->chain.len > 1 ? "in the end it waits for" : "it waits for";
	u32 others = 0;

	if (root->kind == BLOCKER_FENCE)
		return phrase("%s %s", verb, words_fence(model, root->fence).text);
	if (!why->deadlock)
		return phrase("%s %s, %s", verb, phrase_job(model, root->job).text,
			      words_root_state(model, root->job).text);

	while (others + 1 < why->chain.len && (root - others - 1)->job != root->job)
		others++;
	return phrase("deadlock: %s waits for itself%s", phrase_job(model, root->job).text,
		      others ? phrase(" through %u other job%s", others, plural(others)).text : "");
}

struct phrase words_root_state(const struct model *model, u32 job)
{
	if (!(model->jobs.at[job].flags & JOB_OPEN))
		return phrase("whose end the trace does not show");
	return phrase("which %s", phrase_blocker(model, job).text);
}

struct phrase words_sentence(const struct why *why)
{
	const struct job *job = why->is_frame ? NULL : &why->model->jobs.at[why->job];
	struct phrase subject = words_subject(why);

	if (why->deadlock || (job && why->chain.len))
		return phrase("%s; %s", subject.text, words_root(why).text);
	if (!why->culprit.ns ||
	    (job && !(job->flags & JOB_OPEN) && !time_known(job_exact_end(job))))
		return subject;
	return phrase("%s; %s", subject.text, words_culprit(why).text);
}
