// SPDX-License-Identifier: GPL-2.0
#include "model/internal.h"

/* A sampled release stands for those up to this many times its weight before it. */
#define SAMPLE_REACH	8
/* The clocks of two events differ a little, so a turn is taken to be longer by this part. */
#define TURN_SLACK	64
/* A search among a waiter's states, other waits or a wait's turns takes this many steps. */
#define MAX_STEPS	64

const char *lock_type_name(u32 flags)
{
	static const char * const names[LOCK_KIND + 1] = {
		[0] = "semaphore",
		[GPULINE_LOCK_SPIN] = "spinlock",
		[GPULINE_LOCK_SPIN | GPULINE_LOCK_READ] = "rwlock:R",
		[GPULINE_LOCK_SPIN | GPULINE_LOCK_WRITE] = "rwlock:W",
		[GPULINE_LOCK_MUTEX] = "mutex",
		[GPULINE_LOCK_READ] = "rwsem:R",
		[GPULINE_LOCK_WRITE] = "rwsem:W",
		[GPULINE_LOCK_PERCPU | GPULINE_LOCK_READ] = "percpu-rwsem:R",
		[GPULINE_LOCK_PERCPU | GPULINE_LOCK_WRITE] = "percpu-rwsem:W",
		[GPULINE_LOCK_RT] = "rtmutex",
		[GPULINE_LOCK_RT | GPULINE_LOCK_READ] = "rt-rwlock:R",
		[GPULINE_LOCK_RT | GPULINE_LOCK_WRITE] = "rt-rwlock:W",
	};

	return names[flags & LOCK_KIND];
}

static u32 stack_get(struct locks *locks, const struct event_lock *event)
{
	u64 hash = 0;

	if (!event->depth)
		return NONE;
	for (const struct stack_frame *at = event->stack; at < event->stack + event->depth; at++)
		hash = hash_pair(hash, (u64)at->function << 32 | at->offset);
	for (u64 rank = event->depth;; rank += UINT64_C(1) << 32) {
		u32 index = map_number(&locks->stack_map, hash, rank);

		if (index == locks->stacks.len)
			break;
		if (!memcmp(&locks->frames.at[locks->stacks.at[index].first], event->stack,
			    event->depth * sizeof(*event->stack)))
			return index;
	}

	vec_push(&locks->stacks, (struct lock_stack){ locks->frames.len, event->depth });
	for (u32 i = 0; i < event->depth; i++)
		vec_push(&locks->frames, event->stack[i]);
	return locks->stacks.len - 1;
}

struct stack_frame lock_frame(const struct model *model, u32 stack, u32 depth)
{
	return stack == NONE ? (struct stack_frame){} :
			       model->locks.frames.at[model->locks.stacks.at[stack].first + depth];
}

/* @hold is a lock_holder event, read as if it were a wait. */
static void add_release(struct locks *locks, const struct lock_wait *hold)
{
	struct lock_turn turn = {
		hold->from - lock_wait_ns(hold) / TURN_SLACK, hold->to, hold->lock, hold->task,
		hold->owner, hold->stack, BY_RELEASE, hold->flags & GPULINE_LOCK_THROTTLED,
	};

	vec_push(&locks->turns[TURNS_RELEASED], turn);
	turn.from = turn.to - min(hold->weight_ns, TIME_MAX / SAMPLE_REACH) * SAMPLE_REACH;
	turn.evidence = BY_SAMPLE;
	if (hold->flags & GPULINE_LOCK_SAMPLED)
		vec_push(&locks->turns[TURNS_SAMPLED], turn);
}

void locks_add(struct model *model, const struct event *event)
{
	const struct event_lock *lock = &event->lock;
	struct lock_wait wait = {
		.from = event->time - min(max(lock->wait_ns, (s64)0), event->time),
		.to = event->time,
		.weight_ns = min(max(lock->weight_ns, (s64)0), TIME_MAX),
		.lock = lock->lock,
		.name = lock->name,
		.flags = lock->flags,
		.ret = lock->ret,
		.cpu = event->cpu,
		.caller = lock->caller,
		.pending = event->type == EVENT_LOCK_PENDING,
	};

	wait.task = task_get(model, event->pid);
	wait.owner = task_get(model, lock->owner_pid);
	wait.stack = stack_get(&model->locks, lock);
	if (event->type == EVENT_LOCK_HOLDER)
		add_release(&model->locks, &wait);
	else
		vec_push(&model->locks.waits, wait);
}

static void note_holder(struct locks *locks, const struct lock_wait *wait, s64 time, u32 task,
			enum lock_evidence evidence)
{
	vec_push(&locks->turns[TURNS_SEEN], (struct lock_turn){
		time, time, wait->lock, task, evidence == BY_WAKE_UP ? wait->task : NONE, NONE,
		evidence,
	});
}

/* A waiter wakes others as it gives up, and on PREEMPT_RT as it becomes a reader. */
static bool was_waiting(const struct locks *locks, u32 task, u64 lock, s64 time)
{
	const struct lock_wait *waits = locks->waits.at;
	u32 first = vec_count_until(&locks->waits, to, time);

	for (u32 i = first; i < locks->waits.len && i - first < MAX_STEPS; i++)
		if (waits[i].task == task && waits[i].lock == lock && waits[i].from < time)
			return true;
	return false;
}

static void find_holders(struct model *model, const struct lock_wait *wait)
{
	const struct task *task = vec_get(&model->tasks, wait->task);
	u32 end = task ? vec_count_until(&task->slices, from, wait->to) : 0;

	if (wait->owner != NONE)
		note_holder(&model->locks, wait, wait->from, wait->owner, BY_OWNER);
	/* A spinlock's first waiter is not traced, and a semaphore has no holder. */
	if (wait->ret || wait->pending || wait->flags & GPULINE_LOCK_SPIN || !(u8)wait->flags)
		return;

	/* Any of several readers may be the one that holds the lock for long. */
	note_holder(&model->locks, wait, wait->to,
		    wait->flags & GPULINE_LOCK_READ ? NONE : wait->task, BY_ACQUISITION);
	for (u32 i = end; i-- && end - i <= MAX_STEPS && task->slices.at[i].from > wait->from;) {
		const struct slice *slice = &task->slices.at[i];

		if (slice->wake == WAKE_TASK &&
		    !was_waiting(&model->locks, slice->by, wait->lock, slice->from))
			note_holder(&model->locks, wait, slice->from, slice->by, BY_WAKE_UP);
	}
}

/* Not every waiter can tell a lock's class. While two waits overlap, an address is one lock. */
static void share_name(struct locks *locks, struct map *named, u32 index)
{
	struct lock_wait *wait = &locks->waits.at[index];
	u32 known = map_get(named, wait->lock, 0);
	const struct lock_wait *other = vec_get(&locks->waits, known);

	/* Going forwards, keep the named wait that ends last; going back, the first to begin. */
	if (wait->name && (!other || index > known || wait->from < other->from))
		map_set(named, wait->lock, 0, index);
	else if (!wait->name && other && other->from <= wait->to && wait->from <= other->to)
		wait->name = other->name;
}

void locks_finalize(struct model *model)
{
	struct locks *locks = &model->locks;
	struct map earlier = {}, later = {};

	locks->turns[TURNS_SEEN].len = 0;
	for (u32 i = 0; i < locks->waits.len; i++) {
		find_holders(model, &locks->waits.at[i]);
		share_name(locks, &earlier, i);
		share_name(locks, &later, locks->waits.len - 1 - i);
	}
	for (int list = 0; list < TURN_LISTS; list++)
		vec_sort_by(&locks->turns[list], UP(lock), UP(to), UP(evidence), UP(task));
	map_free(&earlier);
	map_free(&later);
}

/* The last turn that ends before a time, and the first that does not. Either can be NULL. */
struct neighbours {
	const struct lock_turn *before, *after;
};

/* Looks in one of the lists, among the turns of @lock that end in @from..@to. */
static struct neighbours find_turns(const struct model *model, int list, u64 lock, s64 from,
				    s64 time, s64 to)
{
	const struct lock_turn *at = model->locks.turns[list].at;
	u32 len = model->locks.turns[list].len;
	u32 next = bisect(i, 0, len, (compare(at[i].lock, lock) ?: compare(at[i].to, time)) < 0);

	return (struct neighbours){
		next && at[next - 1].lock == lock && at[next - 1].to >= from ? &at[next - 1] : NULL,
		next < len && at[next].lock == lock && at[next].to <= to ? &at[next] : NULL,
	};
}

/* Whether @release, if there is one, let the waiter in. One release wakes all readers. */
static bool ended_wait(const struct lock_turn *release, const struct lock_wait *wait)
{
	return release && release->evidence <= BY_WAKE_UP && !wait->ret && !wait->pending &&
	       (release->woken == wait->task || wait->flags & GPULINE_LOCK_READ);
}

/* Whether @task was off the CPU for the first half of @from..@to, and so took no lock. */
static bool stayed_away(const struct model *model, u32 task, s64 from, s64 to)
{
	const struct slice *slice = focus_use(model, task_slice_at(&model->tasks.at[task], from));

	return slice && slice->state != TASK_RUNNING &&
	       slice == task_slice_at(&model->tasks.at[task], from + (to - from) / 2);
}

/* A waker had the lock before. Else a task that is seen with it keeps it until the next sign. */
static const struct lock_turn *infer_holder(const struct model *model, struct neighbours seen,
					    const struct lock_wait *wait)
{
	const struct lock_turn *before = seen.before, *after = seen.after;
	bool woke = after && after->evidence == BY_WAKE_UP;

	if (before && before->evidence != BY_WAKE_UP && before->task != NONE)
		return woke && (after->task == before->task ||
				!stayed_away(model, after->task, before->to, after->to)) ?
		       after : before;
	if (!woke && ended_wait(before, wait))
		return before;
	/* After a wake-up, the lock is kept for the task that takes it next. */
	return woke || (before && before->evidence == BY_WAKE_UP) ? after : NULL;
}

struct lock_turn lock_turn_at(const struct model *model, const struct lock_wait *wait, s64 time)
{
	bool acquired = !wait->ret && !wait->pending;
	struct neighbours release = find_turns(model, TURNS_RELEASED, wait->lock, wait->from, time,
					       acquired ? wait->to : TIME_MAX);
	s64 from = release.before ? release.before->to : wait->from;
	struct neighbours seen = find_turns(model, TURNS_SEEN, wait->lock, from, time, wait->to);
	const struct lock_turn *sample = find_turns(model, TURNS_SAMPLED, wait->lock, from, time,
						    TIME_MAX).after;
	const struct lock_turn *found = infer_holder(model, seen, wait);
	struct lock_turn turn = LOCK_TURN_UNKNOWN;

	if (release.after && release.after->from < time) {
		found = release.after;
		from = max(from, found->from);
	} else if (!release.after && ended_wait(release.before, wait)) {
		found = release.before;
	} else if (sample && acquired && wait->flags & GPULINE_LOCK_SLEPT && sample->from <= from &&
		   (sample->throttled ||
		    ((!found || found->task == sample->task) &&
		     time - from <= (sample->to - sample->from) / SAMPLE_REACH))) {
		/* Most waits for a throttled lock are missing, so what the rest show misleads. */
		found = sample;
	} else {
		from = seen.before ? seen.before->to : from;
		if (found && release.after && found->task == release.after->task &&
		    release.after->from <= wait->to)
			found = release.after;
	}

	if (found && found->task != NONE && found->task != wait->task)
		turn = *found;
	turn.over = turn.evidence <= BY_WAKE_UP && turn.to < time;
	turn.from = from;
	turn.to = time;
	return turn;
}

struct lock_turn lock_main_turn(const struct model *model, const struct lock_wait *wait)
{
	struct lock_turn longest = lock_turn_at(model, wait, wait->to), turn = longest;
	s64 step = lock_wait_ns(wait) / MAX_STEPS;

	while (min(turn.from, turn.to - step) > wait->from) {
		turn = lock_turn_at(model, wait, min(turn.from, turn.to - step));
		if (turn.to - turn.from >= longest.to - longest.from)
			longest = turn;
	}
	return longest;
}
