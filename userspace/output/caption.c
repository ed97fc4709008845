// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include <linux/gpuline.h>

#include "analysis/frame.h"
#include "output/caption.h"
#include "output/phrase.h"
#include "output/text.h"
#include "util/format.h"

int captions_init(struct captions *captions, const struct model *model)
{
	*captions = (struct captions){ .model = model, .texts = names_new() };
	captions->scratch = open_memstream(&captions->buffer, &captions->size);
	return captions->texts && captions->scratch ? 0 : -ENOMEM;
}

bool captions_failed(const struct captions *captions)
{
	return captions->failed || names_failed(captions->texts);
}

void captions_free(struct captions *captions)
{
	if (captions->scratch)
		fclose(captions->scratch);
	free(captions->buffer);
	names_free(captions->texts);
}

u32 caption_text(struct captions *captions, const char *fmt, ...)
{
	char *raw = format_arguments(fmt);
	bool made = raw;

	rewind(captions->scratch);
	text_put(captions->scratch, raw ?: "");
	free(raw);
	if (!made || fflush(captions->scratch) || ferror(captions->scratch)) {
		captions->failed = true;
		return NAME_UNKNOWN;
	}
	return names_add(captions->texts, captions->buffer, captions->size);
}

u32 caption_word(struct captions *captions, const char *word)
{
	return word ? names_add(captions->texts, word, strlen(word)) : NAME_UNKNOWN;
}

const char *caption_get(const struct captions *captions, u32 text)
{
	return names_get(captions->texts, text) ?: "";
}

u32 caption_name(struct captions *captions, u32 name)
{
	return caption_text(captions, "%s", model_name(captions->model, name) ?: "");
}

u32 caption_comm(struct captions *captions, u32 task)
{
	const char *comm = task_comm(captions->model, task);

	if (comm)
		return caption_text(captions, "%s", comm);
	return task == NONE ? caption_word(captions, "unknown") :
			      caption_text(captions, "pid %d", task_pid(captions->model, task));
}

u32 caption_task(struct captions *captions, u32 task)
{
	return caption_text(captions, "%s", phrase_task(captions->model, task).text);
}

static const char *ring_name(const struct model *model, u32 ring)
{
	return model_name(model, model->rings.at[ring].name) ?: "unknown ring";
}

u32 caption_ring(struct captions *captions, u32 ring)
{
	return caption_text(captions, "%s", phrase_ring(captions->model, ring).text);
}

u32 caption_frame(struct captions *captions, const struct stack_frame *frame)
{
	const char *function = model_name(captions->model, frame->function);

	if (!function || !frame->offset)
		return caption_name(captions, frame->function);
	return caption_text(captions, "%s+%#x", function, frame->offset);
}

u32 caption_signaler(struct captions *captions, const struct fence *fence)
{
	if (fence->in_irq)
		return caption_word(captions, "an interrupt");
	return fence->signaler == NONE ? NAME_UNKNOWN : caption_task(captions, fence->signaler);
}

static u32 caption_device(struct captions *captions, u32 dev)
{
	const struct model *model = captions->model;
	const char *name = model_name(model, dev) ?: "unnamed device";

	vec_for_each(ring, &model->rings)
		if (ring->dev == dev && ring->driver != NAME_UNKNOWN)
			return caption_text(captions, "%s (%s)", name,
					    model_name(model, ring->driver));
	return caption_text(captions, "%s", name);
}

u32 caption_group(struct captions *captions, const struct scene_group *group)
{
	switch (group->kind) {
	case GROUP_TRACE:
		return caption_word(captions, "trace");
	case GROUP_DEVICE:
		return caption_device(captions, group->ref);
	case GROUP_FENCES:
		return caption_word(captions, "fences of no job in the trace");
	case GROUP_CPUS:
		return caption_word(captions, "CPUs");
	case GROUP_CLIENT:
		return group->ref == NONE ? caption_word(captions, "unknown client") :
					    caption_task(captions, group->ref);
	default:
		return caption_task(captions, group->ref);
	}
}

static u32 caption_thread(struct captions *captions, u32 task, const char *what)
{
	if (task == NONE)
		return caption_word(captions, what);
	return caption_text(captions, "%s %d %s", task_comm(captions->model, task) ?: "thread",
			    task_pid(captions->model, task), what);
}

static u32 caption_cpu(struct captions *captions, u32 cpu)
{
	const struct trace_info *info = captions->model->info;
	bool little = cpu < info->cpus.len && info->cpus.at[cpu].little;

	return caption_text(captions, "CPU %u%s", cpu, little ? " (little)" : "");
}

u32 caption_track(struct captions *captions, const struct track *track)
{
	const struct model *model = captions->model;

	switch (track->kind) {
	case TRACK_GAPS:
		return caption_word(captions, "missing events");
	case TRACK_VBLANKS:
		return caption_text(captions, "vblank, CRTC %u", track->ref);
	case TRACK_RING:
		return caption_text(captions, "%s", ring_name(model, track->ref));
	case TRACK_BACKLOG:
		return caption_text(captions, "%s jobs waiting", ring_name(model, track->ref));
	case TRACK_TIMEOUTS:
		return caption_text(captions, "%s timeouts", ring_name(model, track->ref));
	case TRACK_FENCES:
		return caption_word(captions, "unsignalled fences");
	case TRACK_JOBS:
		return caption_text(captions, "jobs on %s", phrase_ring(model, track->ref).text);
	case TRACK_COUNTER:
		return caption_text(captions, "%s",
				    model_name(model, model->counters.at[track->ref].name) ?:
				    "counter");
	case TRACK_CPU:
		return caption_cpu(captions, track->ref);
	case TRACK_MARKERS:
		return caption_thread(captions, track->ref, "markers");
	case TRACK_STATES:
		return caption_thread(captions, track->ref, "state");
	case TRACK_FENCE_WAITS:
		return caption_thread(captions, track->ref, "fence waits");
	default:
		return caption_thread(captions, track->ref, "lock waits");
	}
}

u32 caption_track_note(struct captions *captions, const struct track *track)
{
	const char *reason;

	if (track->kind != TRACK_RING)
		return NAME_UNKNOWN;
	reason = ring_mode_reason(captions->model->rings.at[track->ref].mode);
	if (!reason)
		return caption_word(captions, "Execution is estimated from completion times.");
	return caption_text(captions, "Time inside the GPU, executing or waiting: %s.", reason);
}

void fact_number(struct caption *caption, const char *key, s64 number)
{
	if (caption->count < CAPTION_MAX_FACTS)
		caption->facts[caption->count++] = (struct fact){ .key = key, .number = number };
}

void fact_text(struct caption *caption, const char *key, u32 text)
{
	if (text != NAME_UNKNOWN && caption->count < CAPTION_MAX_FACTS)
		caption->facts[caption->count++] = (struct fact){ .key = key, .text = text };
}

void fact_duration(struct caption *caption, const char *key, s64 ns)
{
	if (time_known(ns))
		fact_number(caption, key, ns);
}

static void fact_task(struct captions *captions, struct caption *caption, const char *key, u32 task)
{
	if (task != NONE)
		fact_text(caption, key, caption_task(captions, task));
}

u32 caption_fence(struct captions *captions, struct fence_id id)
{
	return caption_word(captions, fence_text(id).text);
}

void caption_job(struct captions *captions, u32 index, struct caption *caption)
{
	static const char *const priorities[] = { "low", "normal", "high", "kernel" };
	const struct model *model = captions->model;
	const struct job *job = &model->jobs.at[index];

	*caption = (struct caption){
		.label = caption_fence(captions, job->fence),
		.style = job_state_name(job_state(job)),
		.task = job_client(model, job),
		.job = index,
	};
	fact_text(caption, "state", caption_word(captions, caption->style));
	if (job->flags & JOB_HAS_ERROR && job->error)
		fact_text(caption, "error", caption_word(captions, units_errno(job->error).text));
	fact_task(captions, caption, "client", caption->task);
	if (job->task != caption->task)
		fact_task(captions, caption, "thread", job->task);
	if (job->flags & JOB_KERNEL)
		fact_text(caption, "origin", caption_word(captions, "the kernel"));
	fact_text(caption, "ring", caption_ring(captions, job_ring(model, job)));
	if (job->flags & JOB_HAS_PRIORITY && (u8)job->priority < ARRAY_SIZE(priorities))
		fact_text(caption, "priority", caption_word(captions, priorities[job->priority]));
	if (job->credits)
		fact_number(caption, "credits", job->credits);
}

static void describe_gap(struct captions *captions, u32 kinds, struct caption *caption)
{
	struct phrase list = phrase("%s%s%s", kinds & BIT(GAP_JOBS) ? ", jobs, fences" : "",
				    kinds & BIT(GAP_CPU) ? ", task states" : "",
				    kinds & BIT(GAP_FRAMES) ? ", markers, vblanks" : "");

	caption->label = caption_text(captions, "may be missing:%s", list.text + !!kinds);
	caption->style = "gap";
}

static void describe_vblank(struct captions *captions, const struct track *track,
			    const struct track_span *span, struct caption *caption)
{
	caption->label = caption_word(captions, "vblank");
	caption->style = "vblank";
	fact_number(caption, "sequence", captions->model->vblanks.at[span->ref].seq);
	if (span > track->spans.at)
		fact_duration(caption, "since_previous_ns", span->from - span[-1].from);
}

static void describe_timeout(struct captions *captions, const struct timeout *timeout,
			     struct caption *caption)
{
	caption->label = caption_word(captions, timeout->hang ? "hang" : "timeout");
	caption->style = "timeout";
	caption->job = timeout->job;
	if (timeout->job != NONE)
		fact_text(caption, "oldest_job",
			  caption_fence(captions, captions->model->jobs.at[timeout->job].fence));
	if (!time_known(timeout->to))
		fact_text(caption, "end", caption_word(captions, "not in the trace"));
}

static void describe_fence(struct captions *captions, const char *prefix, const struct fence *fence,
			   struct caption *caption)
{
	const struct model *model = captions->model;
	struct fence_id id = fence->job == NONE ? fence->id : model->jobs.at[fence->job].fence;

	caption->label = caption_text(captions, "%s%s %s", prefix,
				      fence->job == NONE ? "fence" : "job", fence_text(id).text);
	caption->style = "fence";
	caption->job = fence->job;
	fact_text(caption, "driver", caption_name(captions, fence->driver));
	fact_text(caption, "timeline", caption_name(captions, fence->timeline));
	if (fence->job != NONE)
		return;
	if (time_known(fence->signaled))
		fact_text(caption, "signalled_by", caption_signaler(captions, fence));
	else
		fact_text(caption, "signal", caption_word(captions, "not in the trace"));
}

static void describe_fence_wait(struct captions *captions, const struct fence_wait *wait,
				struct caption *caption)
{
	describe_fence(captions, "wait for ", &captions->model->fences.at[wait->fence], caption);
	if (!time_known(wait->to))
		fact_text(caption, "end",
			  caption_word(captions, wait->open ? "still waiting" :
							      "not in the trace"));
}

static void describe_marker(struct captions *captions, u32 index, struct caption *caption)
{
	const struct marker *marker = &captions->model->markers.at[index];

	caption->label = caption_name(captions, marker->name) ?: caption_word(captions, "marker");
	caption->style = "marker";
	if (!time_known(marker->to) || slice_frame(captions->model, index).unclosed)
		fact_text(caption, "end", caption_word(captions, "not in the trace"));
}

static u32 caption_waker(struct captions *captions, const struct slice *slice)
{
	const struct model *model = captions->model;

	switch (slice->wake) {
	case WAKE_TASK:
		return caption_task(captions, slice->by);
	case WAKE_IRQ:
		return caption_word(captions, "an interrupt");
	case WAKE_JOB:
		return caption_text(captions, "the end of job %s",
				    fence_text(model->jobs.at[slice->by].fence).text);
	case WAKE_FENCE:
		return caption_text(captions, "fence %s",
				    fence_text(model->fences.at[slice->by].id).text);
	case WAKE_VBLANK:
		return caption_word(captions, "a vblank");
	default:
		return NAME_UNKNOWN;
	}
}

static void describe_state(struct captions *captions, const struct slice *slice,
			   struct caption *caption)
{
	static const char *const states[] = {
		[TASK_RUNNING] = "running",
		[TASK_RUNNABLE] = "runnable",
		[TASK_SLEEPING] = "sleeping",
		[TASK_BLOCKED] = "blocked",
	};

	caption->style = states[slice->state];
	caption->label = caption_word(captions, caption->style);
	if (slice->cpu >= 0 && slice->state <= TASK_RUNNABLE)
		fact_number(caption, "cpu", slice->cpu);
	fact_text(caption, "woken_by", caption_waker(captions, slice));
	if (slice->wake == WAKE_JOB)
		caption->job = slice->by;
}

static void describe_lock(struct captions *captions, const struct lock_wait *wait,
			  struct caption *caption)
{
	const struct model *model = captions->model;

	caption->label = caption_name(captions, wait->caller.function) ?:
			 caption_word(captions, "lock wait");
	caption->style = "lock";
	if (wait->stack != NONE)
		caption->stack = &model->locks.stacks.at[wait->stack];
	fact_text(caption, "type", caption_word(captions, lock_type_name(wait->flags)));
	fact_text(caption, "lock", caption_name(captions, wait->name) ?:
				   caption_text(captions, "%#" PRIx64, wait->lock));
	fact_task(captions, caption, "owner", wait->owner);
	if (wait->ret)
		fact_text(caption, "error", caption_word(captions, units_errno(wait->ret).text));
	if (wait->flags & GPULINE_LOCK_SAMPLED)
		fact_duration(caption, "stands_for_ns", wait->weight_ns);
	if (wait->flags & GPULINE_LOCK_IRQ)
		fact_text(caption, "waiter", caption_word(captions, "an interrupt"));
	if (wait->pending)
		fact_text(caption, "end", caption_word(captions, "still waiting"));
}

void caption_span(struct captions *captions, const struct track *track, const struct track_span *span,
		  struct caption *caption)
{
	const struct model *model = captions->model;

	*caption = (struct caption){ .task = NONE, .job = NONE };
	switch (track->kind) {
	case TRACK_GAPS:
		describe_gap(captions, span->ref, caption);
		break;
	case TRACK_VBLANKS:
		describe_vblank(captions, track, span, caption);
		break;
	case TRACK_RING:
	case TRACK_JOBS:
		caption_job(captions, span->ref, caption);
		break;
	case TRACK_TIMEOUTS:
		describe_timeout(captions, &model->timeouts.at[span->ref], caption);
		break;
	case TRACK_FENCES:
		describe_fence(captions, "", &model->fences.at[span->ref], caption);
		break;
	case TRACK_CPU:
		caption->label = caption_task(captions, span->ref);
		caption->style = "turn";
		caption->task = model->tasks.at[span->ref].process;
		break;
	case TRACK_MARKERS:
		describe_marker(captions, span->ref, caption);
		break;
	case TRACK_STATES:
		describe_state(captions, &model->tasks.at[track->ref].slices.at[span->ref],
			       caption);
		break;
	case TRACK_FENCE_WAITS:
		describe_fence_wait(captions, &model->fence_waits.at[span->ref], caption);
		break;
	case TRACK_LOCKS:
		describe_lock(captions, &model->locks.waits.at[span->ref], caption);
		break;
	case TRACK_BACKLOG:
	case TRACK_COUNTER:
		break;
	}
}
