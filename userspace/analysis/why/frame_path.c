// SPDX-License-Identifier: GPL-2.0
/*
 * A frame's path goes from a flip to the job or the thread that it waited for, from a job to the
 * thread that queued it, and from a sleeping thread to the task, job or flip that woke it. The
 * waker explains only the time for which the sleeper slept.
 */
#include "analysis/why/walk.h"
#include "model/focus.h"

/* Only a damaged trace makes the walk move between this many tasks at one instant. */
#define MAX_EMPTY_STEPS	256

/* Two processes work together if one has woken the other within this many frames. */
#define RECENT_FRAMES	8
/* How many of a task's states or jobs are searched, at most. */
#define MAX_LOOK_BACK	512
/* How long before a vblank a flip may have to be ready. */
#define LATCH_NS	NSEC_PER_MSEC

struct sleeper {
	u32 task;
	s64 since;
	/* The first sleeper so far whose wait is uninterruptible, and its function; or NONE. */
	u32 blocked, function;
	u32 lock_wait;		/* walk.lock_wait, for when the path comes back to it */
};

struct frame_walk {
	struct walk walk;
	VEC(struct sleeper) sleepers;	/* each waits for the next, and the last for @task */
	u32 task;		/* whose time is next to explain, or NONE */
	s64 typical;		/* as in struct frame */
	u32 source;		/* a client's job that the thread @source_user then used */
	u32 source_user;
	u32 flips_left;		/* only flips below this index are followed, so the walk ends */
	const struct flip *awaited;	/* the last one that was followed from a sleep, or NULL */
};

static void explain_worker(struct frame_walk *fw, u32 worker, s64 since);

/* Returns the wait that the task is in. If there is none, raises @from to the last one's end. */
static const struct task_span *current_wait(const struct frame_walk *fw,
					    const struct task_spans *waits, s64 *from)
{
	const struct task_span *wait = task_span_before(waits, fw->task, fw->walk.time);

	if (wait && wait->to >= fw->walk.time)
		return wait;
	if (wait)
		*from = max(*from, wait->to);
	return NULL;
}

static const struct sleeper *last_sleeper(const struct frame_walk *fw)
{
	return fw->sleepers.len ? &fw->sleepers.at[fw->sleepers.len - 1] : NULL;
}

/* Returns how far back the current task's time counts. */
static s64 task_floor(const struct frame_walk *fw)
{
	return fw->sleepers.len ? last_sleeper(fw)->since : fw->walk.path->from;
}

static struct segment task_segment(const struct frame_walk *fw, enum cause cause,
				   enum detail detail)
{
	struct segment what = segment_of(cause, detail);

	what.task = fw->task;
	if (fw->sleepers.len && cause != CAUSE_UNKNOWN)
		what.waiter = last_sleeper(fw)->task;
	return what;
}

/* @slice is the sleep of the current task, or NULL if that is not known. */
static void follow_waker(struct frame_walk *fw, u32 waker, s64 since, const struct slice *slice)
{
	struct sleeper sleeper = { fw->task, since, NONE, NONE, fw->walk.lock_wait };

	if (fw->sleepers.len && last_sleeper(fw)->blocked != NONE) {
		sleeper.blocked = last_sleeper(fw)->blocked;
		sleeper.function = last_sleeper(fw)->function;
	} else if (slice && slice->state == TASK_BLOCKED) {
		sleeper.blocked = fw->task;
		sleeper.function = slice->function;
	}
	vec_push(&fw->sleepers, sleeper);
	fw->task = waker;
}

u32 job_source(const struct model *model, const struct job *job, s64 since)
{
	u32 source = NONE;

	job_for_each_dep(dep, model, job) {
		u32 index = dep_job(model, dep);
		const struct job *other = vec_get(&model->jobs, index);

		if (other && other->done > since && other->task != NONE &&
		    job_client(model, other) != job_client(model, job)) {
			source = index;
			since = other->done;
		}
	}
	return source;
}

/* Returns the task that queued the job at which the steps end. */
static u32 take_job(struct frame_walk *fw, u32 job)
{
	const struct job *jobs = fw->walk.model->jobs.at;
	s64 from = fw->walk.path->from;
	u32 source = fw->typical ? job_source(fw->walk.model, &jobs[job], from) : NONE;
	u32 before = source == NONE ? NONE : jobs[source].context_prev;

	/* Remember the client's new job that this one used, if that client was drawing before. */
	if (before != NONE && jobs[before].done >= from - RECENT_FRAMES * fw->typical) {
		fw->source = source;
		fw->source_user = jobs[job].task;
	}
	return jobs[walk_job(&fw->walk, job, task_floor(fw))].task;
}

/* Goes on with @task, for which the current task has waited from @since. */
static void continue_with(struct frame_walk *fw, u32 task, s64 since)
{
	const struct task *tasks = fw->walk.model->tasks.at;

	if (fw->task == NONE || (task != NONE && tasks[task].process == tasks[fw->task].process))
		fw->task = task;
	else if (fw->walk.time > since)
		follow_waker(fw, task, since, NULL);
}

/* The current task has waited for @job from @since, which may be long after that was queued. */
static void follow_job(struct frame_walk *fw, u32 job, s64 since)
{
	continue_with(fw, take_job(fw, job), since);
}

static void follow_fence(struct frame_walk *fw, u32 index, s64 since)
{
	const struct fence *fence = &fw->walk.model->fences.at[index];
	struct segment what = segment_of(CAUSE_FENCE, DETAIL_NONE);

	if (fence->job != NONE) {
		follow_job(fw, fence->job, since);
		return;
	}
	what.fence = index;
	what.task = fence->signaler;
	walk_take(&fw->walk, since, what);
}

/* Whether the end of @fence is what ended a wait for it at the current time. */
static bool fence_explains(const struct frame_walk *fw, u32 index, s64 from)
{
	const struct model *model = fw->walk.model;
	u32 job = model->fences.at[index].job;

	return job == NONE || (job_last_seen(model, &model->jobs.at[job]) > from &&
			       model->jobs.at[job].seen < fw->walk.time);
}

/* Follows the dma_fence_wait() that the task is in. If there is none, raises @from likewise. */
static bool follow_fence_wait(struct frame_walk *fw, s64 *from)
{
	const struct task_span *wait = current_wait(fw, &fw->walk.paths->fences, from);
	u32 fence = wait ? fw->walk.model->fence_waits.at[wait->index].fence : NONE;

	if (fence == NONE || !fence_explains(fw, fence, max(*from, wait->from)))
		return false;
	follow_fence(fw, fence, max(*from, wait->from));
	return true;
}

/* Returns the time of the last vblank that @flip was not shown at, or TIME_UNKNOWN. */
static s64 vblank_before(const struct frame_walk *fw, const struct flip *flip)
{
	const struct model *model = fw->walk.model;
	const struct crtc *crtc = &model->crtcs.at[flip->crtc];
	s64 until = time_known(flip->shown) ? min(fw->walk.time, flip->shown) : fw->walk.time;
	u32 count = crtc_vblanks_until(model, crtc, until - SKEW_NS);

	return count ? model->vblanks.at[crtc->vblanks.at[count - 1]].time : TIME_UNKNOWN;
}

/*
 * Without a flip_queue, the flip became ready at some time after the previous vblank. If jobs of
 * its process finished in that time, it waited for the one that had taken longest.
 */
static struct flip_wait infer_flip_wait(const struct frame_walk *fw, const struct flip *flip)
{
	const struct model *model = fw->walk.model;
	const struct task_spans *jobs = &fw->walk.paths->jobs;
	u32 client = task_process(model, flip->task);
	const struct task_span *span = task_span_before(jobs, client, flip->shown);
	const struct slice *last = task_slice_at(&model->tasks.at[flip->task], flip->shown - 1);
	s64 earliest = vblank_before(fw, flip), longest = TIME_UNKNOWN;
	struct flip_wait wait = { .job = NONE, .fence = NONE };

	if (!time_known(earliest))
		earliest = fw->typical ? flip->shown - fw->typical : fw->walk.path->from;
	wait.ready = focus_use(model, last) ? max(last->from, earliest) : earliest;
	for (u32 i = 0; span && i <= span - jobs->list.at && i < MAX_LOOK_BACK; i++) {
		const struct task_span *job = span - i;
		s64 ns = job_phase_ns(&model->jobs.at[job->index], PHASE_LATENCY);

		if (job->task != client || job->to < earliest - SKEW_NS)
			break;
		if (ns > longest) {
			longest = ns;
			wait = (struct flip_wait){ job->to, job->index, NONE };
		}
	}
	return wait;
}

/* The current task, if there is one, has waited for @flip from @since. */
static void follow_flip(struct frame_walk *fw, const struct flip *flip, s64 since)
{
	struct segment what = segment_of(CAUSE_SLEEP, DETAIL_VBLANK);
	struct flip_wait wait = flip_last_wait(fw->walk.model, flip);
	s64 missed = vblank_before(fw, flip);

	if (!time_known(flip->queued) && flip->task != NONE)
		wait = infer_flip_wait(fw, flip);
	if (!time_known(wait.ready)) {
		walk_take(&fw->walk, since, segment_of(CAUSE_UNKNOWN, time_known(flip->queued) ?
						       DETAIL_DEP_END : DETAIL_NO_SWITCHES));
		return;
	}

	what.task = flip->task;
	if (time_known(flip->shown))
		walk_take(&fw->walk, max(since, max(wait.ready, missed)), what);
	/* Hardware needs a flip a little before the vblank. Any longer, and the commit was slow. */
	if (fw->walk.time > max(since, wait.ready + LATCH_NS)) {
		if (flip->worker == NONE)
			walk_take(&fw->walk, max(since, wait.ready),
				  segment_of(CAUSE_UNKNOWN, DETAIL_COMMIT));
		else
			explain_worker(fw, flip->worker, max(since, wait.ready));
	}
	walk_take(&fw->walk, max(since, wait.ready), what);
	if (fw->walk.time <= since)
		return;

	if (wait.job != NONE) {
		follow_job(fw, wait.job, since);
		return;
	}
	if (wait.fence != NONE)
		follow_fence(fw, wait.fence, max(since, flip->queued));
	continue_with(fw, flip->task, since);
}

/* True if a thread or a job of @process woke @task in @from..@to. */
static bool was_woken_by(const struct model *model, u32 task, u32 process, s64 from, s64 to)
{
	const struct slice *slices = model->tasks.at[task].slices.at;
	u32 end = vec_count_until(&model->tasks.at[task].slices, from, to);

	for (u32 i = end; i-- && end - i <= MAX_LOOK_BACK;) {
		/* A focus keeps every wake-up by a process that draws. */
		if (slices[i].state == TASK_UNKNOWN &&
		    (model->tasks.at[process].draws_since ?: TIME_MAX) > to)
			focus_use(model, &slices[i]);
		if (slices[i].from < from)
			break;
		if (slices[i].wake == WAKE_TASK ? model->tasks.at[slices[i].by].process == process :
		    slices[i].wake == WAKE_JOB &&
		    job_client(model, &model->jobs.at[slices[i].by]) == process)
			return true;
	}
	return false;
}

/*
 * True if the current task, asleep from @since, was waiting for @waker: it has asked the waker for
 * something, or has had its recent work from it. Otherwise it was idle, as a compositor is until
 * a new window appears, and what the waker did until then delayed nothing.
 */
static bool was_waiting_for(const struct frame_walk *fw, u32 waker, s64 since)
{
	const struct model *model = fw->walk.model;
	u32 own = model->tasks.at[fw->task].process, other = model->tasks.at[waker].process;
	s64 recent = since - RECENT_FRAMES * fw->typical;

	return !fw->typical || own == other || model->tasks.at[waker].tgid == PID_UNKNOWN ||
	       was_woken_by(model, fw->task, other, recent, since) ||
	       was_woken_by(model, waker, own, recent, since + fw->typical);
}

/*
 * A compositor that looks for new buffers at each vblank or timer is woken by no client. While it
 * slept with nothing to show, it was waiting for the job that it used next.
 */
static bool follow_source(struct frame_walk *fw, s64 from, struct segment sleep)
{
	u32 source = fw->source;
	s64 done = source == NONE ? TIME_UNKNOWN : fw->walk.model->jobs.at[source].done;

	if (fw->task != fw->source_user || done < from)
		return false;
	fw->source = NONE;
	walk_take(&fw->walk, done, sleep);
	follow_job(fw, source, task_floor(fw));
	return true;
}

/* Charges a sleep that no other task, job or flip explains. */
static void take_sleep(struct frame_walk *fw, s64 from, const struct slice *slice,
		       enum detail detail)
{
	struct segment what = task_segment(fw, CAUSE_SLEEP, detail);

	if (slice->state == TASK_STOPPED) {
		what.detail = DETAIL_STOPPED;
	} else if (fw->sleepers.len && last_sleeper(fw)->blocked != NONE) {
		/* Kernel threads that finish I/O are asleep until it is done, and are no cause. */
		what.detail = DETAIL_UNINTERRUPTIBLE;
		what.task = last_sleeper(fw)->blocked;
		what.function = last_sleeper(fw)->function;
		what.waiter = NONE;
	} else if (slice->state == TASK_BLOCKED &&
		   (detail != DETAIL_VBLANK || fw->walk.time - slice->from > fw->typical)) {
		/* A blocking commit waits less than a frame. Else the vblank was a coincidence. */
		what.detail = DETAIL_UNINTERRUPTIBLE;
		what.function = slice->function;
	} else if (follow_source(fw, from, what)) {
		return;
	}
	walk_take(&fw->walk, from, what);
}

/*
 * True if the current task had already queued a flip that it went on to wait for. A compositor
 * answers its clients meanwhile, and however long they take, its next frame begins no later.
 */
static bool awaits_own_flip(const struct frame_walk *fw, const struct slice *sleep)
{
	const struct flip *flip = fw->awaited;

	return sleep->state == TASK_SLEEPING && flip && flip->task == fw->task &&
	       time_known(flip->queued) && flip->queued <= sleep->from;
}

/* @next is the slice that ends the sleep, or NULL. */
static void explain_sleep(struct frame_walk *fw, s64 from, const struct slice *slice,
			  const struct slice *next)
{
	const struct model *model = fw->walk.model;
	enum wake_cause wake = next && slice->state != TASK_STOPPED ? next->wake : WAKE_NONE;

	if (slice->state != TASK_STOPPED && follow_fence_wait(fw, &from))
		return;
	if (wake == WAKE_TASK && awaits_own_flip(fw, slice)) {
		follow_flip(fw, fw->awaited, from);
	} else if (wake == WAKE_TASK && next->by != fw->task) {
		if (slice->state == TASK_BLOCKED || was_waiting_for(fw, next->by, slice->from))
			follow_waker(fw, next->by, from, slice);
		else
			take_sleep(fw, from, slice, DETAIL_IDLE);
	} else if (wake == WAKE_JOB && model->jobs.at[next->by].seen < fw->walk.time) {
		follow_job(fw, next->by, from);
	} else if (wake == WAKE_FENCE && fence_explains(fw, next->by, from)) {
		follow_fence(fw, next->by, from);
	} else if (wake == WAKE_FLIP && next->by < fw->flips_left &&
		   (slice->state != TASK_BLOCKED || model->flips.at[next->by].task == fw->task)) {
		fw->flips_left = next->by;
		fw->awaited = &model->flips.at[next->by];
		follow_flip(fw, fw->awaited, from);
	} else if (wake == WAKE_VBLANK || wake == WAKE_FLIP) {
		take_sleep(fw, from, slice, DETAIL_VBLANK);
	} else {
		take_sleep(fw, from, slice, wake == WAKE_IRQ ? DETAIL_INTERRUPT : DETAIL_NONE);
	}
}

/* Returns the last context switch on @cpu until @time, or NULL. */
static const struct cpu_switch *switch_at(const struct model *model, s32 cpu, s64 time)
{
	const struct cpu *on = (u32)cpu < model->cpus.len ? &model->cpus.at[cpu] : NULL;
	u32 count = on ? vec_count_until(&on->switches, from, time) : 0;

	return count ? &on->switches.at[count - 1] : NULL;
}

static void explain_runnable(struct frame_walk *fw, s64 from, s16 cpu)
{
	const struct cpu_switch *last = switch_at(fw->walk.model, cpu, fw->walk.time - 1);
	struct segment what = task_segment(fw, CAUSE_CPU, DETAIL_NONE);

	if ((u32)cpu < fw->walk.model->cpus.len)
		what.cpu = cpu;
	if (last && last->task != fw->task)
		what.rival = last->task;
	walk_take(&fw->walk, last ? max(from, last->from) : from, what);
}

/* A long wait for the scheduler is a wait for a CPU, as far as its thread was runnable. */
static void take_scheduler(struct walk *walk, s64 from, struct segment what)
{
	const struct model *model = walk->model;
	const struct job *job = &model->jobs.at[what.job];
	const struct cpu_switch *ran = switch_at(model, job->run_cpu, job->run);
	struct frame_walk runner = { *walk, .task = ran ? ran->task : NONE };

	from = max(from, walk->path->from);
	if (walk->time - from > SKEW_NS && runner.task != NONE &&
	    !model_has_gap(model, GAP_CPU, from, walk->time)) {
		const struct task *task = &model->tasks.at[runner.task];
		const struct slice *slice;

		while (runner.walk.time > from &&
		       (slice = focus_use(model, task_slice_at(task, runner.walk.time - 1)))) {
			if (slice->state == TASK_RUNNABLE)
				explain_runnable(&runner, max(from, slice->from), slice->cpu);
			else
				walk_take(&runner.walk, max(from, slice->from), what);
		}
		walk->time = runner.walk.time;
	}
	walk_take(walk, from, what);
}

static void explain_running(struct frame_walk *fw, s64 from, s16 cpu)
{
	const struct trace_info *info = fw->walk.model->info;
	struct segment what = task_segment(fw, CAUSE_RUNNING, DETAIL_NONE);

	what.cpu = cpu;
	if (cpu >= 0 && (u32)cpu < info->cpus.len && info->cpus.at[cpu].little)
		what.detail = DETAIL_LITTLE_CORE;
	walk_take(&fw->walk, from, what);
}

/* The task's state just before the current time, or NULL if the trace does not show it. */
static const struct slice *known_slice(const struct frame_walk *fw, s64 *from)
{
	const struct model *model = fw->walk.model;
	const struct slice *slice = task_slice_at(&model->tasks.at[fw->task], fw->walk.time - 1);

	if (!focus_use(model, slice))
		return NULL;
	*from = max(*from, slice->from);
	if (slice->state == TASK_UNKNOWN || slice->state == TASK_DEAD ||
	    model_has_gap(model, GAP_CPU, slice->from, fw->walk.time))
		return NULL;
	return slice;
}

/*
 * Returns whether the holder of a lock was waiting for a CPU, the GPU or another lock. If not,
 * @what says whether it ran or slept. Either way, @from is raised to when that began.
 */
static bool holder_waits(const struct frame_walk *holder, s64 *from, struct segment *what)
{
	const struct task *task = &holder->walk.model->tasks.at[holder->task];
	const struct task_span *lock = current_wait(holder, &holder->walk.paths->locks, from);
	const struct task_span *fence = current_wait(holder, &holder->walk.paths->fences, from);
	const struct slice *slice = known_slice(holder, from);

	if (slice && slice->state == TASK_RUNNABLE)
		return true;
	/* A deadlock would lead round in a circle, so only one more lock is followed. */
	if (fence || (lock && holder->walk.lock_wait == NONE)) {
		*from = max(*from, (fence ?: lock)->from);
		return true;
	}
	if (!slice)
		return false;
	what->detail = slice->state == TASK_RUNNING ? DETAIL_HOLDER_RUNNING : DETAIL_HOLDER_ASLEEP;
	return slice->state != TASK_RUNNING && slice + 1 < task->slices.at + task->slices.len &&
	       (slice[1].wake == WAKE_JOB || slice[1].wake == WAKE_FENCE);
}

/* The time goes to the lock, except while its holder was itself kept waiting. */
static void explain_lock(struct frame_walk *fw, s64 from, u32 index)
{
	const struct model *model = fw->walk.model;
	struct lock_turn turn = lock_turn_at(model, &model->locks.waits.at[index], fw->walk.time);
	struct segment what = task_segment(fw, CAUSE_LOCK, DETAIL_NONE);
	struct frame_walk holder = { fw->walk, .task = lock_holder(&turn) };

	from = max(from, turn.from);
	what.lock_wait = index;
	what.rival = holder.task;
	if (holder.task == NONE || turn.over || !holder_waits(&holder, &from, &what)) {
		walk_take(&fw->walk, from, what);
		return;
	}
	follow_waker(fw, holder.task, from, NULL);
	fw->walk.lock_wait = index;
}

/* Explains one state of the current task, or moves on to what the task waited for. */
static void explain_task(struct frame_walk *fw)
{
	const struct task *task = &fw->walk.model->tasks.at[fw->task];
	s64 from = task_floor(fw);
	const struct task_span *lock = current_wait(fw, &fw->walk.paths->locks, &from);
	const struct slice *slice = known_slice(fw, &from);

	/* Once a lock's waiter is woken, it waits for a CPU and no longer for the lock. */
	if (slice && slice->state == TASK_RUNNABLE) {
		explain_runnable(fw, from, slice->cpu);
	} else if (lock) {
		explain_lock(fw, max(from, lock->from), lock->index);
	} else if (!slice) {
		if (!follow_fence_wait(fw, &from))
			walk_take(&fw->walk, from,
				  task_segment(fw, CAUSE_UNKNOWN, DETAIL_NO_SWITCHES));
	} else if (slice->state == TASK_RUNNING) {
		explain_running(fw, from, slice->cpu);
	} else {
		explain_sleep(fw, from, slice,
			      slice + 1 < task->slices.at + task->slices.len ? slice + 1 : NULL);
	}
}

static void explain_tasks(struct frame_walk *fw, s64 floor)
{
	struct walk *walk = &fw->walk;
	u32 empty_steps = 0;

	while (walk->time > floor) {
		s64 before = walk->time;

		if (walk->time <= task_floor(fw)) {
			fw->task = last_sleeper(fw)->task;
			walk->lock_wait = last_sleeper(fw)->lock_wait;
			fw->sleepers.len--;
			continue;
		}
		if (fw->task == NONE || empty_steps > MAX_EMPTY_STEPS)
			walk_take(walk, task_floor(fw), segment_of(CAUSE_UNKNOWN, DETAIL_LOST));
		else
			explain_task(fw);
		empty_steps = walk->time == before ? empty_steps + 1 : 0;
	}
}

/* Explains the time back to @since by what the kworker of a commit did. */
static void explain_worker(struct frame_walk *fw, u32 worker, s64 since)
{
	/* It follows no flip, so this does not recurse. */
	struct frame_walk inner = { fw->walk, .task = worker, .source = NONE };

	vec_push(&inner.sleepers, (struct sleeper){ NONE, since, worker, NONE, NONE });
	explain_tasks(&inner, since);
	fw->walk.time = inner.walk.time;
	vec_free(&inner.sleepers);
}

void path_of_frame(struct path *path, const struct paths *paths, const struct frame *frame)
{
	const struct model *model = paths->model;
	struct frame_walk fw = {
		.task = NONE, .typical = frame->typical, .source = NONE,
		.flips_left = min(frame->flip, model->flips.len),
	};

	walk_begin(&fw.walk, path, paths, frame->from, frame->end);
	if (frame->typical)
		fw.walk.take_scheduler = take_scheduler;
	if (frame->flip != NONE)
		follow_flip(&fw, &model->flips.at[frame->flip], path->from);
	else if (frame->last_job != NONE &&
		 job_last_seen(model, &model->jobs.at[frame->last_job]) >= frame->end)
		fw.task = take_job(&fw, frame->last_job);
	else
		fw.task = frame->task;
	explain_tasks(&fw, path->from);
	vec_free(&fw.sleepers);
	walk_end(&fw.walk, DETAIL_LOST);
}
