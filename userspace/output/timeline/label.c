// SPDX-License-Identifier: GPL-2.0
#include <linux/gpuline.h>

#include "output/frames/frames.h"
#include "output/timeline/timeline.h"
#include "util/span.h"

#define MISSING	"not in the trace"

/* A timeline is made to be passed on, and an address tells an attacker where the kernel lies. */
static struct phrase phrase_address(struct timeline *tl, u64 address)
{
	return phrase("<address %u>", map_number(&tl->addresses, address, 0) + 1);
}

/* Stores and frees @text. */
static u32 store(struct timeline *tl, char *text)
{
	u32 number = names_add(tl->texts, text, strlen(text));

	free(text);
	return number;
}

/* A kernel address has the top bit of 32 or 64. A quoted line may have it bare, or cut short. */
static bool is_address(const char *at, const char *end, u64 value)
{
	bool prefixed = !strncmp(at, "0x", 2);

	if (value >> 32)
		return (prefixed && value >> 63) || !strncmp(prefixed ? at + 2 : at, "ff", 2);
	/* A decimal number is none, and nor is a device such as "fde60000.gpu". */
	return value >> 31 && (prefixed || (end - at == 8 && strspn(at, "0123456789") < 8 &&
					    !is_word(end[*end == '.'])));
}

u32 label_text(struct timeline *tl, const char *raw)
{
	char *text = text_escape(raw ?: "");

	for (char *at = text, *end, *hidden; (at = strpbrk(at, "089abcdef")); at++) {
		u64 address = strtoull(at, &end, 16);

		if ((at > text && is_word(at[-1]) && at[1] != 'x') || !is_address(at, end, address))
			continue;
		hidden = xasprintf("%.*s%s%s", (int)(at - text), text,
				   phrase_address(tl, address).text, end);
		at = hidden + (at - text);
		free(text);
		text = hidden;
	}
	return store(tl, text);
}

u32 label_comm(struct timeline *tl, u32 task)
{
	const char *comm = task == NONE ? "unknown" : task_comm(tl->model, task);

	return label_text(tl, comm ?: phrase_task_name(tl->model, task).text);
}

u32 label_frame(struct timeline *tl, const struct stack_frame *frame)
{
	const char *function = model_name(tl->model, frame->function);

	if (!function || !frame->offset)
		return label_text(tl, function);
	return label_text(tl, phrase("%s+%#x", function, frame->offset).text);
}

struct phrase phrase_signaler(const struct model *model, const struct fence *fence)
{
	if (fence->in_irq || fence->signaler == NONE)
		return phrase_if(fence->in_irq, "an interrupt");
	return phrase_task_name(model, fence->signaler);
}

struct phrase phrase_group(const struct model *model, const struct track_group *group)
{
	const char *dev;

	if (group_is_process(group))
		return phrase_task_name(model, group->ref);
	if (group->kind != GROUP_DEVICE)
		return phrase("%s", group_kinds[group->kind].title);
	dev = model_name(model, group->ref) ?: "unnamed device";
	vec_for_each(ring, &model->rings)
		if (ring->dev == group->ref && ring->driver != NAME_UNKNOWN)
			return phrase("%s (%s)", dev, model_name(model, ring->driver));
	return phrase("%s", dev);
}

struct phrase phrase_track(const struct timeline *tl, const struct track *track)
{
	const char *title = track_kinds[track->kind].title, *name;
	const struct model *model = tl->model;
	u32 ref = track->ref;

	switch (track->kind) {
	case TRACK_FRAMES:
		return phrase("frames of %s",
			      words_stream(&tl->streams, &tl->streams.list.at[ref]).text);
	case TRACK_VBLANKS:
	case TRACK_FLIPS:
		name = model_name(model, model->crtcs.at[ref].dev);
		return phrase("%s, CRTC %u%s%s", title, model->crtcs.at[ref].number,
			      name ? " of " : "", name ?: "");
	case TRACK_RING:
	case TRACK_BACKLOG:
	case TRACK_TIMEOUTS:
		name = model_name(model, model->rings.at[ref].name);
		return phrase("%s%s", name ?: "unknown ring", title);
	case TRACK_JOBS:
		return phrase("jobs on %s", phrase_ring(model, ref).text);
	case TRACK_COUNTER:
		return phrase("%s", model_name(model, model->counters.at[ref].name) ?: "counter");
	case TRACK_CPU:
		return phrase("CPU %u%s", ref, ref < model->info->cpus.len &&
			      model->info->cpus.at[ref].little ? " (little)" : "");
	default:
		if (!track_is_of_thread(track))
			return phrase("%s", title);
		return phrase("%s %d %s", task_comm(model, ref) ?: "thread", task_pid(model, ref),
			      title);
	}
}

struct phrase phrase_track_note(const struct timeline *tl, const struct track *track)
{
	const struct stream *stream = track->kind == TRACK_FRAMES ?
				      &tl->streams.list.at[track->ref] : NULL;
	const char *reason;

	if (stream && stream->time.total > 0 && stream->irregular)
		return phrase("%.0f irregular bursts a second", stream_rate(stream));
	if (stream && stream->time.total > 0)
		return phrase("%.1f fps (1%% low %.1f, by %s)", stream_rate(stream),
			      stream_low_rate(stream), basis_names[stream->basis]);
	if (track->kind != TRACK_RING)
		return (struct phrase){ "" };
	reason = ring_mode_reasons[tl->model->rings.at[track->ref].mode];
	if (!reason)
		return phrase("Execution is estimated from completion times.");
	return phrase("Time inside the GPU, executing or waiting: %s.", reason);
}

void property_number(struct label *label, const char *key, s64 number)
{
	if (number >= 0 && label->count < LABEL_MAX_PROPERTIES)
		label->properties[label->count++] = (struct property){ key, NAME_UNKNOWN, number };
}

void property_text(struct label *label, const char *key, const char *raw)
{
	if (raw && *raw && label->count < LABEL_MAX_PROPERTIES)
		label->properties[label->count++] =
			(struct property){ key, label_text(label->tl, raw) };
}

static void property_task(struct label *label, const char *key, u32 task)
{
	if (task != NONE)
		property_text(label, key, phrase_task_name(label->tl->model, task).text);
}

/* Without a @name, the label is named after its style. */
static void label_set(struct label *label, const char *style, const char *name)
{
	label->style = style;
	label->name = label_text(label->tl, name ?: style);
}

void label_job(struct timeline *tl, u32 index, struct label *label)
{
	static const char *const priorities[] = { "low", "normal", "high", "kernel" };
	const struct model *model = tl->model;
	const struct job *job = &model->jobs.at[index];

	*label = (struct label){ tl, .task = job_client(model, job), .job = index };
	label_set(label, job_state_names[job_state(job)], fence_text(job->fence).text);
	property_text(label, "state", label->style);
	if (job->flags & JOB_HAS_ERROR && job->error)
		property_text(label, "error", units_errno(job->error).text);
	property_task(label, "client", label->task);
	if (job->task != label->task)
		property_task(label, "thread", job->task);
	if (job->flags & JOB_KERNEL)
		property_text(label, "origin", "the kernel");
	property_text(label, "ring", phrase_ring(model, job_ring(model, job)).text);
	if (job->flags & JOB_HAS_PRIORITY && (u8)job->priority < ARRAY_SIZE(priorities))
		property_text(label, "priority", priorities[job->priority]);
	if (job->credits)
		property_number(label, "credits", job->credits);
}

static void describe_gap(struct label *label, u32 kinds)
{
	struct phrase list = phrase("%s%s%s", kinds & BIT(GAP_JOBS) ? ", jobs, fences" : "",
				    kinds & BIT(GAP_CPU) ? ", task states" : "",
				    kinds & BIT(GAP_FRAMES) ? ", markers, vblanks, flips" : "");

	label_set(label, "gap", phrase("may be missing:%s", list.text + !!kinds).text);
}

static void describe_frame(struct label *label, u32 stream, u32 index)
{
	const struct streams *streams = &label->tl->streams;
	const struct frame *frame = &streams->list.at[stream].frames.at[index];
	u32 number = map_get(&label->tl->stutter_map, stream, index);
	const struct stutter *stutter;

	label->job = frame->last_job;
	property_number(label, "typical_ns", frame->typical ?: TIME_UNKNOWN);
	if (number == NONE) {
		label_set(label, "frame", NULL);
		return;
	}
	if (frame->kind == FRAME_PAUSE) {
		stutter = &streams->pauses.at[number];
		label_set(label, "pause", NULL);
		property_text(label, "reason", pause_reason_names[stutter->pause]);
	} else {
		stutter = &streams->stutters.at[number];
		label_set(label, "stutter", phrase("stutter %u", number + 1).text);
	}
	property_text(label, "what_grew", words_growth(streams->model, &stutter->culprit).text);
	if (frame->end_state != FRAME_ENDED)
		property_text(label, "end", MISSING);
}

static void describe_flip(struct label *label, const struct flip *flip)
{
	label_set(label, "flip", NULL);
	label->task = task_process(label->tl->model, flip->task);
	property_task(label, "client", label->task);
	if (!time_known(flip->queued))
		property_text(label, "queued", MISSING);
	else if (flip->task != label->task)
		property_task(label, "thread", flip->task);
	if (flip->flags & FLIP_NO_FRAME)
		property_text(label, "picture", "unchanged");
	if (!time_known(flip->shown))
		property_text(label, "shown", MISSING);
	else if (flip->flags & FLIP_SHOWN_BY_END)
		property_text(label, "shown", "by the end of its commit");
	else if (flip->seq)
		property_number(label, "vblank", flip->seq);
}

/* The span is the run of the timeout handler, which begins long after the job hung. */
static void describe_timeout(struct label *label, const struct timeout *timeout)
{
	label_set(label, "timeout",
		  timeout->hang ? "timeout handler, for a hang" : "timeout handler");
	label->job = timeout->job;
	if (timeout->job != NONE) {
		const struct job *job = &label->tl->model->jobs.at[timeout->job];

		property_text(label, "oldest_job", fence_text(job->fence).text);
		property_number(label, "on_the_hardware_for_ns",
				time_between(job->run, timeout->from));
	}
	if (!time_known(timeout->to))
		property_text(label, "end", MISSING);
}

static void describe_fence(struct label *label, const char *prefix, u32 index)
{
	const struct model *model = label->tl->model;
	const struct fence *fence = &model->fences.at[index];
	struct fence_id id = fence->job == NONE ? fence->id : model->jobs.at[fence->job].fence;

	label_set(label, "fence", phrase("%s%s %s", prefix, fence->job == NONE ? "fence" : "job",
					 fence_text(id).text).text);
	label->job = fence->job;
	property_text(label, "driver", model_name(model, fence->driver));
	property_text(label, "timeline", model_name(model, fence->timeline));
	if (fence->job != NONE)
		return;
	if (time_known(fence->signaled))
		property_text(label, "signalled_by", phrase_signaler(model, fence).text);
	else
		property_text(label, "signal", MISSING);
}

static void describe_fence_wait(struct label *label, const struct fence_wait *wait)
{
	describe_fence(label, "wait for ", wait->fence);
	if (!time_known(wait->to))
		property_text(label, "end", wait->open ? "still waiting" : MISSING);
}

static void describe_marker(struct label *label, u32 index)
{
	struct timeline *tl = label->tl;
	const struct marker *marker = &tl->model->markers.at[index];
	const struct frame *frame = vec_get(&tl->marked.list, map_get(&tl->marked_map, index, 0));

	/* A program's own numbers are not addresses in the kernel. */
	label->name = store(tl, text_escape(model_name(tl->model, marker->name) ?: "marker"));
	label->style = "marker";
	if (frame && frame->end_state == FRAME_ENDED && frame->last_job != NONE) {
		label->job = frame->last_job;
		property_number(label, "with_its_jobs_ns", frame_ns(frame));
	}
	if (!time_known(marker->to) || slice_frame(tl->model, index).unclosed)
		property_text(label, "end", MISSING);
}

static struct phrase phrase_waker(const struct model *model, const struct slice *slice)
{
	static const char *const others[] = {
		[WAKE_NONE] = "", [WAKE_IRQ] = "an interrupt", [WAKE_VBLANK] = "a vblank",
		[WAKE_FLIP] = "a flip",
	};

	if (slice->wake == WAKE_TASK)
		return phrase_task_name(model, slice->by);
	if (slice->wake == WAKE_JOB)
		return phrase("the end of job %s",
			      fence_text(model->jobs.at[slice->by].fence).text);
	if (slice->wake == WAKE_FENCE)
		return phrase("fence %s", fence_text(model->fences.at[slice->by].id).text);
	return phrase("%s", others[slice->wake]);
}

static void describe_state(struct label *label, const struct slice *slice)
{
	static const char *const states[] = {
		[TASK_RUNNING] = "running",
		[TASK_RUNNABLE] = "runnable",
		[TASK_SLEEPING] = "sleeping",
		[TASK_BLOCKED] = "blocked",
		[TASK_STOPPED] = "stopped",
	};

	label_set(label, states[slice->state], NULL);
	if (slice->state == TASK_RUNNING || slice->state == TASK_RUNNABLE)
		property_number(label, "cpu", slice->cpu);
	property_text(label, "woken_by", phrase_waker(label->tl->model, slice).text);
	if (slice->wake == WAKE_JOB)
		label->job = slice->by;
}

static void describe_lock(struct label *label, const struct lock_wait *wait)
{
	const struct model *model = label->tl->model;
	struct lock_turn turn = lock_main_turn(model, wait);

	label_set(label, "lock", model_name(model, wait->caller.function) ?: "lock wait");
	if (wait->stack != NONE)
		label->stack = &model->locks.stacks.at[wait->stack];
	property_text(label, "type", lock_type_name(wait->flags));
	property_text(label, "lock",
		      model_name(model, wait->name) ?: phrase_address(label->tl, wait->lock).text);
	property_task(label, "owner", lock_holder(&turn));
	if (lock_holder(&turn) != NONE)
		property_text(label, "evidence", evidence_names[turn.evidence]);
	if (wait->ret)
		property_text(label, "error", units_errno(wait->ret).text);
	if (wait->flags & GPULINE_LOCK_SAMPLED)
		property_number(label, "stands_for_ns", wait->weight_ns);
	if (wait->flags & GPULINE_LOCK_IRQ)
		property_text(label, "waiter", "an interrupt");
	if (wait->pending)
		property_text(label, "end", "still waiting");
}

/* The page takes the height of the box from the number that its name begins with. */
static void describe_sum(struct label *label, const struct track_span *span)
{
	double share = (double)span->ref / (double)(span->to - span->from);

	label_set(label, "summed", phrase("%.0f%% running, summed up", 100 * share).text);
	property_number(label, "running_ns", span->ref);
	property_number(label, "boxes", span->summed + 1);
}

void label_span(struct timeline *tl, const struct track *track, const struct track_span *span,
		struct label *label)
{
	const struct model *model = tl->model;

	*label = (struct label){ tl, .task = NONE, .job = NONE };
	if (span->summed) {
		describe_sum(label, span);
		return;
	}
	switch (track->kind) {
	case TRACK_GAPS:
		describe_gap(label, span->ref);
		break;
	case TRACK_FRAMES:
		describe_frame(label, track->ref, span->ref);
		break;
	case TRACK_FLIPS:
		describe_flip(label, &model->flips.at[span->ref]);
		break;
	case TRACK_VBLANKS:
		label_set(label, "vblank", NULL);
		property_number(label, "sequence", model->vblanks.at[span->ref].seq);
		if (span > track->spans.at)
			property_number(label, "since_previous_ns", span->from - span[-1].from);
		break;
	case TRACK_RING:
	case TRACK_JOBS:
		label_job(tl, span->ref, label);
		break;
	case TRACK_TIMEOUTS:
		describe_timeout(label, &model->timeouts.at[span->ref]);
		break;
	case TRACK_FENCES:
		describe_fence(label, "", span->ref);
		break;
	case TRACK_CPU:
		label_set(label, "turn", phrase_task_name(model, span->ref).text);
		label->task = model->tasks.at[span->ref].process;
		break;
	case TRACK_MARKERS:
		describe_marker(label, span->ref);
		break;
	case TRACK_STATES:
		describe_state(label, &model->tasks.at[track->ref].slices.at[span->ref]);
		break;
	case TRACK_FENCE_WAITS:
		describe_fence_wait(label, &model->fence_waits.at[span->ref]);
		break;
	case TRACK_LOCKS:
		describe_lock(label, &model->locks.waits.at[span->ref]);
		break;
	case TRACK_BACKLOG:
	case TRACK_COUNTER:
		/* The value is text, so that a page keeps all 64 bits. */
		label->name = label_text(tl, phrase("%" PRId64, span->ref).text);
		break;
	}
}
