// SPDX-License-Identifier: GPL-2.0
#include <linux/gpuline.h>

#include "output/common/text.h"
#include "output/frames/frames.h"
#include "output/timeline/label.h"

void labels_init(struct labels *labels, const struct timeline *timeline)
{
	*labels = (struct labels){ timeline, timeline->model, names_new() };
}

void labels_free(struct labels *labels)
{
	names_free(labels->texts);
}

u32 label_text(struct labels *labels, const char *fmt, ...)
{
	char *raw = format_arguments(fmt), *safe = text_escape(raw);
	u32 text = label_word(labels, safe);

	free(safe);
	free(raw);
	return text;
}

u32 label_word(struct labels *labels, const char *word)
{
	return word ? names_add(labels->texts, word, strlen(word)) : NAME_UNKNOWN;
}

const char *label_get(const struct labels *labels, u32 text)
{
	return names_get(labels->texts, text) ?: "";
}

u32 label_name(struct labels *labels, u32 name)
{
	return label_text(labels, "%s", model_name(labels->model, name) ?: "");
}

u32 label_comm(struct labels *labels, u32 task)
{
	const char *comm = task_comm(labels->model, task);

	if (comm)
		return label_text(labels, "%s", comm);
	return task == NONE ? label_word(labels, "unknown") :
			      label_text(labels, "pid %d", task_pid(labels->model, task));
}

u32 label_task(struct labels *labels, u32 task)
{
	return label_text(labels, "%s", phrase_task(labels->model, task).text);
}

static const char *ring_name(const struct model *model, u32 ring)
{
	return model_name(model, model->rings.at[ring].name) ?: "unknown ring";
}

u32 label_ring(struct labels *labels, u32 ring)
{
	return label_text(labels, "%s", phrase_ring(labels->model, ring).text);
}

u32 label_frame(struct labels *labels, const struct stack_frame *frame)
{
	const char *function = model_name(labels->model, frame->function);

	if (!function || !frame->offset)
		return label_name(labels, frame->function);
	return label_text(labels, "%s+%#x", function, frame->offset);
}

u32 label_signaler(struct labels *labels, const struct fence *fence)
{
	if (fence->in_irq)
		return label_word(labels, "an interrupt");
	return fence->signaler == NONE ? NAME_UNKNOWN : label_task(labels, fence->signaler);
}

static u32 label_device(struct labels *labels, u32 dev)
{
	const struct model *model = labels->model;
	const char *name = model_name(model, dev) ?: "unnamed device";

	vec_for_each(ring, &model->rings)
		if (ring->dev == dev && ring->driver != NAME_UNKNOWN)
			return label_text(labels, "%s (%s)", name,
					  model_name(model, ring->driver));
	return label_text(labels, "%s", name);
}

u32 label_group(struct labels *labels, const struct track_group *group)
{
	switch (group->kind) {
	case GROUP_TRACE:
		return label_word(labels, "trace");
	case GROUP_DISPLAY:
		return label_word(labels, "frames and screens");
	case GROUP_DEVICE:
		return label_device(labels, group->ref);
	case GROUP_FENCES:
		return label_word(labels, "fences of no job in the trace");
	case GROUP_CPUS:
		return label_word(labels, "CPUs");
	case GROUP_CLIENT:
		return group->ref == NONE ? label_word(labels, "unknown client") :
					    label_task(labels, group->ref);
	default:
		return label_task(labels, group->ref);
	}
}

static u32 label_thread(struct labels *labels, u32 task, const char *what)
{
	if (task == NONE)
		return label_word(labels, what);
	return label_text(labels, "%s %d %s", task_comm(labels->model, task) ?: "thread",
			  task_pid(labels->model, task), what);
}

static u32 label_cpu(struct labels *labels, u32 cpu)
{
	const struct trace_info *info = labels->model->info;
	bool little = cpu < info->cpus.len && info->cpus.at[cpu].little;

	return label_text(labels, "CPU %u%s", cpu, little ? " (little)" : "");
}

static u32 label_crtc(struct labels *labels, u32 index, const char *what)
{
	const struct crtc *crtc = &labels->model->crtcs.at[index];
	const char *dev = model_name(labels->model, crtc->dev);

	return label_text(labels, "%s, CRTC %u%s%s", what, crtc->number, dev ? " of " : "",
			  dev ?: "");
}

u32 label_track(struct labels *labels, const struct track *track)
{
	const struct streams *streams = &labels->timeline->streams;
	const struct model *model = labels->model;

	switch (track->kind) {
	case TRACK_GAPS:
		return label_word(labels, "missing events");
	case TRACK_FRAMES:
		return label_text(labels, "frames of %s",
				  words_stream(streams, &streams->list.at[track->ref]).text);
	case TRACK_VBLANKS:
		return label_crtc(labels, track->ref, "vblank");
	case TRACK_FLIPS:
		return label_crtc(labels, track->ref, "flips");
	case TRACK_RING:
		return label_text(labels, "%s", ring_name(model, track->ref));
	case TRACK_BACKLOG:
		return label_text(labels, "%s jobs waiting", ring_name(model, track->ref));
	case TRACK_TIMEOUTS:
		return label_text(labels, "%s timeouts", ring_name(model, track->ref));
	case TRACK_FENCES:
		return label_word(labels, "unsignalled fences");
	case TRACK_JOBS:
		return label_text(labels, "jobs on %s", phrase_ring(model, track->ref).text);
	case TRACK_COUNTER:
		return label_text(labels, "%s",
				  model_name(model, model->counters.at[track->ref].name) ?:
				  "counter");
	case TRACK_CPU:
		return label_cpu(labels, track->ref);
	case TRACK_MARKERS:
		return label_thread(labels, track->ref, "markers");
	case TRACK_STATES:
		return label_thread(labels, track->ref, "state");
	case TRACK_FENCE_WAITS:
		return label_thread(labels, track->ref, "fence waits");
	default:
		return label_thread(labels, track->ref, "lock waits");
	}
}

static u32 label_rate(struct labels *labels, const struct stream *stream)
{
	if (stream->time.total <= 0)
		return NAME_UNKNOWN;
	if (stream->irregular)
		return label_text(labels, "%.0f irregular bursts a second", stream_rate(stream));
	return label_text(labels, "%.1f fps (1%% low %.1f, by %s)", stream_rate(stream),
			  stream_low_rate(stream), basis_name(stream->basis));
}

u32 label_track_note(struct labels *labels, const struct track *track)
{
	const char *reason;

	if (track->kind == TRACK_FRAMES)
		return label_rate(labels, &labels->timeline->streams.list.at[track->ref]);
	if (track->kind != TRACK_RING)
		return NAME_UNKNOWN;
	reason = ring_mode_reason(labels->model->rings.at[track->ref].mode);
	if (!reason)
		return label_word(labels, "Execution is estimated from completion times.");
	return label_text(labels, "Time inside the GPU, executing or waiting: %s.", reason);
}

void property_number(struct label *label, const char *key, s64 number)
{
	if (label->count < LABEL_MAX_PROPERTIES)
		label->properties[label->count++] = (struct property){ key, NAME_UNKNOWN, number };
}

void property_text(struct label *label, const char *key, u32 text)
{
	if (text != NAME_UNKNOWN && label->count < LABEL_MAX_PROPERTIES)
		label->properties[label->count++] = (struct property){ .key = key, .text = text };
}

void property_duration(struct label *label, const char *key, s64 ns)
{
	if (time_known(ns))
		property_number(label, key, ns);
}

static void property_task(struct labels *labels, struct label *label, const char *key, u32 task)
{
	if (task != NONE)
		property_text(label, key, label_task(labels, task));
}

u32 label_fence(struct labels *labels, struct fence_id id)
{
	return label_word(labels, fence_text(id).text);
}

void label_job(struct labels *labels, u32 index, struct label *label)
{
	static const char *const priorities[] = { "low", "normal", "high", "kernel" };
	const struct model *model = labels->model;
	const struct job *job = &model->jobs.at[index];

	*label = (struct label){
		.name = label_fence(labels, job->fence),
		.style = job_state_name(job_state(job)),
		.task = job_client(model, job),
		.job = index,
	};
	property_text(label, "state", label_word(labels, label->style));
	if (job->flags & JOB_HAS_ERROR && job->error)
		property_text(label, "error", label_word(labels, units_errno(job->error).text));
	property_task(labels, label, "client", label->task);
	if (job->task != label->task)
		property_task(labels, label, "thread", job->task);
	if (job->flags & JOB_KERNEL)
		property_text(label, "origin", label_word(labels, "the kernel"));
	property_text(label, "ring", label_ring(labels, job_ring(model, job)));
	if (job->flags & JOB_HAS_PRIORITY && (u8)job->priority < ARRAY_SIZE(priorities))
		property_text(label, "priority", label_word(labels, priorities[job->priority]));
	if (job->credits)
		property_number(label, "credits", job->credits);
}

static void describe_gap(struct labels *labels, u32 kinds, struct label *label)
{
	struct phrase list = phrase("%s%s%s", kinds & BIT(GAP_JOBS) ? ", jobs, fences" : "",
				    kinds & BIT(GAP_CPU) ? ", task states" : "",
				    kinds & BIT(GAP_FRAMES) ? ", markers, vblanks, flips" : "");

	label->name = label_text(labels, "may be missing:%s", list.text + !!kinds);
	label->style = "gap";
}

static void describe_vblank(struct labels *labels, const struct track *track,
			    const struct track_span *span, struct label *label)
{
	label->name = label_word(labels, "vblank");
	label->style = "vblank";
	property_number(label, "sequence", labels->model->vblanks.at[span->ref].seq);
	if (span > track->spans.at)
		property_duration(label, "since_previous_ns", span->from - span[-1].from);
}

static void describe_frame(struct labels *labels, u32 stream, u32 index, struct label *label)
{
	const struct streams *streams = &labels->timeline->streams;
	const struct frame *frame = &streams->list.at[stream].frames.at[index];
	u32 number = map_get(&labels->timeline->stutter_map, stream, index);
	bool pause = frame->kind == FRAME_PAUSE;
	const struct stutter *stutter;

	label->style = number == NONE ? "frame" : pause ? "pause" : "stutter";
	label->name = label_word(labels, label->style);
	label->job = frame->last_job;
	property_duration(label, "typical_ns", frame->typical ?: TIME_UNKNOWN);
	if (number == NONE)
		return;
	stutter = pause ? &streams->pauses.at[number] : &streams->stutters.at[number];
	if (pause)
		property_text(label, "reason",
			      label_word(labels, pause_reason_name(stutter->pause)));
	else
		label->name = label_text(labels, "stutter %u", number + 1);
	property_text(label, "what_grew",
		      label_text(labels, "%s",
				 words_growth(labels->model, &stutter->culprit).text));
	if (frame->end_state != FRAME_ENDED)
		property_text(label, "end", label_word(labels, "not in the trace"));
}

static void describe_flip(struct labels *labels, const struct flip *flip, struct label *label)
{
	label->task = flip_client(labels->model, flip);
	label->name = label_word(labels, "flip");
	label->style = "flip";
	property_task(labels, label, "client", label->task);
	if (!time_known(flip->queued))
		property_text(label, "queued", label_word(labels, "not in the trace"));
	else if (flip->task != label->task)
		property_task(labels, label, "thread", flip->task);
	if (flip->flags & FLIP_NO_FRAME)
		property_text(label, "picture", label_word(labels, "unchanged"));
	if (!time_known(flip->shown))
		property_text(label, "shown", label_word(labels, "not in the trace"));
	else if (flip->flags & FLIP_SHOWN_BY_END)
		property_text(label, "shown", label_word(labels, "by the end of its commit"));
	else if (flip->seq)
		property_number(label, "vblank", flip->seq);
}

/* The span is the run of the timeout handler, which begins long after the job hung. */
static void describe_timeout(struct labels *labels, const struct timeout *timeout,
			     struct label *label)
{
	const struct job *job = timeout->job == NONE ? NULL : &labels->model->jobs.at[timeout->job];

	label->name = label_text(labels, "timeout handler%s", timeout->hang ? ", for a hang" : "");
	label->style = "timeout";
	label->job = timeout->job;
	if (job) {
		property_text(label, "oldest_job", label_fence(labels, job->fence));
		property_duration(label, "on_the_hardware_for_ns",
				  time_between(job->run, timeout->from));
	}
	if (!time_known(timeout->to))
		property_text(label, "end", label_word(labels, "not in the trace"));
}

static void describe_fence(struct labels *labels, const char *prefix, const struct fence *fence,
			   struct label *label)
{
	const struct model *model = labels->model;
	struct fence_id id = fence->job == NONE ? fence->id : model->jobs.at[fence->job].fence;

	label->name = label_text(labels, "%s%s %s", prefix,
				 fence->job == NONE ? "fence" : "job", fence_text(id).text);
	label->style = "fence";
	label->job = fence->job;
	property_text(label, "driver", label_name(labels, fence->driver));
	property_text(label, "timeline", label_name(labels, fence->timeline));
	if (fence->job != NONE)
		return;
	if (time_known(fence->signaled))
		property_text(label, "signalled_by", label_signaler(labels, fence));
	else
		property_text(label, "signal", label_word(labels, "not in the trace"));
}

static void describe_fence_wait(struct labels *labels, const struct fence_wait *wait,
				struct label *label)
{
	describe_fence(labels, "wait for ", &labels->model->fences.at[wait->fence], label);
	if (!time_known(wait->to))
		property_text(label, "end",
			      label_word(labels, wait->open ? "still waiting" :
							      "not in the trace"));
}

static void describe_marker(struct labels *labels, u32 index, struct label *label)
{
	const struct marker *marker = &labels->model->markers.at[index];
	u32 marked = map_get(&labels->timeline->marked_map, index, 0);
	const struct frame *frame = marked == NONE ? NULL :
				    &labels->timeline->marked.list.at[marked];

	label->name = label_name(labels, marker->name) ?: label_word(labels, "marker");
	label->style = "marker";
	if (frame && frame->end_state == FRAME_ENDED && frame->last_job != NONE) {
		label->job = frame->last_job;
		property_duration(label, "with_its_jobs_ns", frame_ns(frame));
	}
	if (!time_known(marker->to) || slice_frame(labels->model, index).unclosed)
		property_text(label, "end", label_word(labels, "not in the trace"));
}

static u32 label_waker(struct labels *labels, const struct slice *slice)
{
	const struct model *model = labels->model;

	switch (slice->wake) {
	case WAKE_TASK:
		return label_task(labels, slice->by);
	case WAKE_IRQ:
		return label_word(labels, "an interrupt");
	case WAKE_JOB:
		return label_text(labels, "the end of job %s",
				  fence_text(model->jobs.at[slice->by].fence).text);
	case WAKE_FENCE:
		return label_text(labels, "fence %s",
				  fence_text(model->fences.at[slice->by].id).text);
	case WAKE_FLIP:
		return label_word(labels, "a flip");
	case WAKE_VBLANK:
		return label_word(labels, "a vblank");
	default:
		return NAME_UNKNOWN;
	}
}

static void describe_state(struct labels *labels, const struct slice *slice,
			   struct label *label)
{
	static const char *const states[] = {
		[TASK_RUNNING] = "running",
		[TASK_RUNNABLE] = "runnable",
		[TASK_SLEEPING] = "sleeping",
		[TASK_BLOCKED] = "blocked",
		[TASK_STOPPED] = "stopped",
	};

	label->style = states[slice->state];
	label->name = label_word(labels, label->style);
	if (slice->cpu >= 0 && (slice->state == TASK_RUNNING || slice->state == TASK_RUNNABLE))
		property_number(label, "cpu", slice->cpu);
	property_text(label, "woken_by", label_waker(labels, slice));
	if (slice->wake == WAKE_JOB)
		label->job = slice->by;
}

static void describe_lock(struct labels *labels, const struct lock_wait *wait,
			  struct label *label)
{
	const struct model *model = labels->model;

	label->name = label_name(labels, wait->caller.function) ?: label_word(labels, "lock wait");
	label->style = "lock";
	if (wait->stack != NONE)
		label->stack = &model->locks.stacks.at[wait->stack];
	property_text(label, "type", label_word(labels, lock_type_name(wait->flags)));
	property_text(label, "lock", label_name(labels, wait->name) ?:
				     label_text(labels, "%#" PRIx64, wait->lock));
	property_task(labels, label, "owner", wait->owner);
	if (wait->ret)
		property_text(label, "error", label_word(labels, units_errno(wait->ret).text));
	if (wait->flags & GPULINE_LOCK_SAMPLED)
		property_duration(label, "stands_for_ns", wait->weight_ns);
	if (wait->flags & GPULINE_LOCK_IRQ)
		property_text(label, "waiter", label_word(labels, "an interrupt"));
	if (wait->pending)
		property_text(label, "end", label_word(labels, "still waiting"));
}

void label_span(struct labels *labels, const struct track *track, const struct track_span *span,
		struct label *label)
{
	const struct model *model = labels->model;

	*label = (struct label){ .task = NONE, .job = NONE };
	switch (track->kind) {
	case TRACK_GAPS:
		describe_gap(labels, span->ref, label);
		break;
	case TRACK_FRAMES:
		describe_frame(labels, track->ref, span->ref, label);
		break;
	case TRACK_FLIPS:
		describe_flip(labels, &model->flips.at[span->ref], label);
		break;
	case TRACK_VBLANKS:
		describe_vblank(labels, track, span, label);
		break;
	case TRACK_RING:
	case TRACK_JOBS:
		label_job(labels, span->ref, label);
		break;
	case TRACK_TIMEOUTS:
		describe_timeout(labels, &model->timeouts.at[span->ref], label);
		break;
	case TRACK_FENCES:
		describe_fence(labels, "", &model->fences.at[span->ref], label);
		break;
	case TRACK_CPU:
		label->name = label_task(labels, span->ref);
		label->style = "turn";
		label->task = model->tasks.at[span->ref].process;
		break;
	case TRACK_MARKERS:
		describe_marker(labels, span->ref, label);
		break;
	case TRACK_STATES:
		describe_state(labels, &model->tasks.at[track->ref].slices.at[span->ref],
			       label);
		break;
	case TRACK_FENCE_WAITS:
		describe_fence_wait(labels, &model->fence_waits.at[span->ref], label);
		break;
	case TRACK_LOCKS:
		describe_lock(labels, &model->locks.waits.at[span->ref], label);
		break;
	case TRACK_BACKLOG:
	case TRACK_COUNTER:
		break;
	}
}
