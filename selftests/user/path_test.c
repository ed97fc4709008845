// SPDX-License-Identifier: GPL-2.0
/* What holds of every critical path: on random job graphs, on nonsense, and on a million jobs. */
#include <errno.h>

#include "analysis/summary/summary.h"
#include "analysis/frames/stream.h"
#include "answer.h"
#include "kselftest_harness.h"
#include "output/why/why.h"

#define JOBS		40
#define CONTEXTS	6
#define RINGS		3
#define MAX_DEPS	3
/* Every time in a plan is a multiple of this, so a change smaller than it reorders nothing. */
#define TICK		1000

struct planned {
	struct fence_id fence;
	u32 ring;
	u32 deps[MAX_DEPS];	/* earlier jobs, or NONE */
	s64 signal;		/* of a foreign fence that it depends on, or TIME_UNKNOWN */
	s64 queued, length, lag;
	/* What the simulated scheduler makes of that. */
	s64 run, done;
};

struct plan {
	struct planned jobs[JOBS];
	u32 limit;
};

static void plan_make(struct plan *plan, u64 seed)
{
	u32 seqnos[CONTEXTS] = {};
	s64 time = 0;

	plan->limit = 1 + story_random(&seed, 3);
	for (u32 i = 0; i < JOBS; i++) {
		struct planned *job = &plan->jobs[i];
		u32 context = story_random(&seed, CONTEXTS);

		time += TICK * (s64)(1 + story_random(&seed, 400000));
		job->fence = FENCE(2 * context + 2, ++seqnos[context]);
		job->ring = context % RINGS;
		job->queued = time;
		job->length = TICK * (s64)(1 + story_random(&seed, 1000000));
		job->lag = TICK * (s64)(1 + story_random(&seed, 50000));
		job->signal = story_random(&seed, 8) ? TIME_UNKNOWN :
			      time + TICK * (s64)(1 + story_random(&seed, 3000000));
		for (u32 d = 0; d < MAX_DEPS; d++)
			job->deps[d] = i && !story_random(&seed, 3) ? story_random(&seed, i) : NONE;
	}
}

/* When job @index could run, given those that have; TIME_MAX if it needs one that has not. */
static s64 plan_could_run(const struct plan *plan, u32 index, s64 room, s64 ring_run)
{
	const struct planned *job = &plan->jobs[index];
	s64 time = max(max(job->queued, job->signal), max(room, ring_run));

	for (u32 i = 0; i < index; i++)
		if (plan->jobs[i].fence.context == job->fence.context)
			time = max(time, plan->jobs[i].run);
	for (u32 d = 0; d < MAX_DEPS; d++) {
		const struct planned *dep = job->deps[d] == NONE ? NULL : &plan->jobs[job->deps[d]];

		if (dep)
			time = max(time, dep->ring == job->ring ? dep->run : dep->done);
	}
	return time_add(time, job->lag);
}

static void plan_simulate(struct plan *plan)
{
	s64 dones[RINGS][JOBS], runs[RINGS] = {};
	u32 counts[RINGS] = {};

	for (u32 i = 0; i < JOBS; i++) {
		plan->jobs[i].run = TIME_MAX;
		plan->jobs[i].done = TIME_MAX;
	}
	for (u32 round = 0; round < JOBS; round++) {
		struct planned *next = plan->jobs;
		s64 soonest = TIME_MAX;
		u32 ring;

		for (u32 i = 0; i < JOBS; i++) {
			s64 room = 0, time;

			ring = plan->jobs[i].ring;
			if (counts[ring] >= plan->limit)
				room = dones[ring][counts[ring] - plan->limit];
			time = plan_could_run(plan, i, room, runs[ring]);
			if (plan->jobs[i].run == TIME_MAX && time < soonest) {
				soonest = time;
				next = &plan->jobs[i];
			}
		}
		ring = next->ring;
		next->run = soonest;
		next->done = max(soonest, counts[ring] ? dones[ring][counts[ring] - 1] : 0) +
			     next->length;
		runs[ring] = soonest;
		dones[ring][counts[ring]++] = next->done;
	}
}

enum step { QUEUE, SIGNAL, RUN, DONE, STEPS };

struct happening {
	s64 time;
	enum step step;
	u32 job;
};

static int happening_order(const void *a, const void *b)
{
	const struct happening *x = a, *y = b;

	return compare(x->time, y->time) ?: compare(x->step, y->step) ?: compare(x->job, y->job);
}

static void tell_queue(struct story *s, const struct plan *plan, u32 index, s64 time)
{
	const struct planned *job = &plan->jobs[index];

	story_as(s, (s32)job->fence.context, "client");
	story_queue(s, time, job->fence);
	if (time_known(job->signal))
		story_dep(s, time, job->fence, FENCE(100, index), 0);
	for (u32 d = 0; d < MAX_DEPS; d++) {
		const struct planned *dep = job->deps[d] == NONE ? NULL : &plan->jobs[job->deps[d]];

		if (dep)
			story_dep(s, time, job->fence, dep->fence,
				  DEP_IS_JOB | (dep->ring == job->ring ? DEP_RUN_ONLY : 0));
	}
}

/* With @damage, a seed, events go missing and clocks disagree. */
static const struct model *plan_tell(struct story *s, const struct plan *plan, u64 damage)
{
	static const char *const rings[RINGS] = { "gfx", "copy", "video" };
	struct happening list[JOBS * STEPS];
	u32 count = 0;

	story_begin(s);
	s->credit_limit = plan->limit;
	for (u32 i = 0; i < JOBS * STEPS; i++) {
		const struct planned *job = &plan->jobs[i / STEPS];
		const s64 times[STEPS] = { job->queued, job->signal, job->run, job->done };
		s64 skew = damage ? story_random(&damage, MS(100)) : 0;

		if (time_known(times[i % STEPS]) && (!damage || story_random(&damage, 10)))
			list[count++] = (struct happening){ times[i % STEPS] + skew, i % STEPS,
							    i / STEPS };
	}
	qsort(list, count, sizeof(*list), happening_order);
	for (const struct happening *at = list; at < list + count; at++) {
		const struct planned *job = &plan->jobs[at->job];

		story_at(s, "card0", rings[job->ring], job->ring);
		if (at->step == QUEUE)
			tell_queue(s, plan, at->job, at->time);
		else if (at->step == SIGNAL)
			story_signal(s, at->time, FENCE(100, at->job));
		else if (at->step == RUN)
			story_run(s, at->time, job->fence);
		else
			story_done(s, at->time, job->fence, 0);
	}
	return story_end(s, list[count - 1].time);
}

static s64 share_of(const struct why *why, u32 job)
{
	s64 ns = 0;

	vec_for_each(segment, &why->path.segments)
		if (segment->cause == CAUSE_EXECUTION && segment->job == job)
			ns += segment_ns(segment);
	return ns;
}

/* Whether the simulation agrees with what the segment claims. */
static bool segment_is_true(const struct plan *plan, const struct model *model,
			    const struct segment *segment)
{
	const struct planned *job = &plan->jobs[segment->job];

	if (segment->cause == CAUSE_EXECUTION)
		return segment->from >= job->done - job->length && segment->to <= job->done;
	if (segment->cause == CAUSE_FENCE)
		return segment->to == job->signal;
	for (const struct planned *other = plan->jobs; other < plan->jobs + JOBS; other++)
		if (other->ring == job->ring && other->done > segment->from &&
		    other->done - other->length < segment->to)
			return false;
	return segment->cause == CAUSE_SCHEDULER && segment->to <= job->run &&
	       segment->from >= model->jobs.at[segment->job].ready;
}

TEST(segments_cover_the_latency_and_are_true)
{
	for (u64 seed = 0; seed < 200; seed++) {
		struct why why = {};
		struct story story;
		struct plan plan;

		plan_make(&plan, seed << 32);
		plan_simulate(&plan);
		plan_tell(&story, &plan, 0);
		for (u32 i = 0; i < JOBS; i++) {
			answer_job(&why, &story, plan.jobs[i].fence);
			ASSERT_EQ(plan.jobs[i].queued, why.path.from);
			ASSERT_EQ(plan.jobs[i].done, why.path.to);
			ASSERT_EQ(0, why.by_cause[CAUSE_UNKNOWN]);
			ASSERT_EQ(plan.jobs[i].length, share_of(&why, i));
			vec_for_each(segment, &why.path.segments)
				ASSERT_TRUE(segment_is_true(&plan, story.model, segment));
		}
		why_free(&why);
		story_free(&story);
	}
}

TEST(lengthening_a_job_lengthens_its_share)
{
	u32 tried = 0;

	for (u64 seed = 0; seed < 200; seed++) {
		struct why before = {}, after = {};
		struct story story, longer;
		struct plan plan;

		plan_make(&plan, seed << 32);
		plan_simulate(&plan);
		plan_tell(&story, &plan, 0);
		answer_job(&before, &story, plan.jobs[JOBS - 1].fence);
		for (u32 i = 0; i < JOBS; i++) {
			struct plan changed = plan;

			if (!share_of(&before, i))
				continue;
			changed.jobs[i].length += TICK / 2;
			plan_simulate(&changed);
			plan_tell(&longer, &changed, 0);
			answer_job(&after, &longer, plan.jobs[JOBS - 1].fence);
			ASSERT_EQ(share_of(&before, i) + TICK / 2, share_of(&after, i));
			story_free(&longer);
			tried++;
		}
		why_free(&before);
		why_free(&after);
		story_free(&story);
	}
	EXPECT_GT(tried, 500);
}

static bool step_claims(const struct path_step *step, s64 from, s64 *time, const struct path *path)
{
	const struct segment *segment;

	if (from >= *time)
		return true;
	segment = &path->segments.at[vec_count_until(&path->segments, from, from) - 1];
	if (segment->to < *time)
		return false;
	*time = from;
	return segment->cause == step->cause && segment->job == step->job;
}

/* Follows the links as path.h tells a reader of stored steps to. */
static bool links_give(const struct paths *paths, u32 job, const struct path *path)
{
	struct path_step step, span;
	u32 budget = path_step_count(paths);
	s64 time = path->to;

	for (u32 id = path_first_step(job); id != NONE && time > path->from; id = step.next) {
		s64 until;

		step = path_step(paths, id);
		until = max(step.from, path->from);
		for (u32 via = step.via; via != NONE && time > until; via = span.next) {
			span = path_step(paths, via);
			if (!step_claims(span.idle ? &step : &span, max(span.from, until), &time,
					 path))
				return false;
		}
		if (!step_claims(&step, until, &time, path) || !budget--)
			return false;
	}
	return time == path->from || path->segments.at->cause == CAUSE_UNKNOWN;
}

static bool answer_is_sound(const struct why *why, FILE *sink)
{
	const struct why_style style = {};

	why_write_text(why, &style, sink);
	why_write_json(why, &(struct diag){}, sink);
	why_write_dot(why, sink);
	return path_is_exact(&why->path) && why->culprit.ns <= why->path.to - why->path.from;
}

static bool model_is_explained(const struct model *model, u64 seed)
{
	struct paths *paths = paths_new(model);
	const struct filter all = FILTER_ALL;
	FILE *sink = fopen("/dev/null", "we");
	struct frames frames = {};
	struct delays delays = {};
	struct pacing pacing = {};
	struct streams streams;
	struct why why = {};
	bool valid = sink;

	delays_compute(&delays, model, &all);
	streams_find(&streams, model, &all);
	pacing_compute(&pacing, &streams);
	frames_select(&frames, model, &all, seed % 2 ? NULL : FRAMES_VBLANK);
	/* Printing is slow, so only some of the answers are printed. */
	for (u32 job = 0; job < model->jobs.len && valid; job++) {
		why_job(&why, paths, job);
		valid = path_is_exact(&why.path) && links_give(paths, job, &why.path) &&
			((job + seed) % 8 || answer_is_sound(&why, sink));
	}
	vec_for_each(frame, &frames.list) {
		why_frame(&why, paths, frame, NULL);
		valid = valid && answer_is_sound(&why, sink);
	}

	why_free(&why);
	pacing_free(&pacing);
	vec_free(&delays.list);
	streams_free(&streams);
	vec_free(&frames.list);
	paths_free(paths);
	fclose(sink);
	return valid;
}

TEST(skewed_clocks_and_missing_events)
{
	for (u64 seed = 0; seed < 200; seed++) {
		struct story story;
		struct plan plan;

		plan_make(&plan, seed << 32);
		plan_simulate(&plan);
		ASSERT_TRUE(model_is_explained(plan_tell(&story, &plan, seed << 40), seed))
			TH_LOG("seed %" PRIu64, seed);
		story_free(&story);
	}
}

static void tell_nonsense(struct story *s, s64 time, u64 *seed)
{
	static const int errors[] = { 0, 0, -ETIME, -ESRCH };
	struct fence_id job = FENCE(1 + story_random(seed, 3), story_random(seed, 5));
	struct fence_id other = FENCE(1 + story_random(seed, 4), story_random(seed, 5));
	struct event event = { .type = story_random(seed, EVENT_TYPES) };
	s32 pid = (s32)story_random(seed, 5);

	switch (event.type) {
	case EVENT_JOB_QUEUE:
	case EVENT_JOB_NAMED:
		story_queue(s, time, job);
		return;
	case EVENT_JOB_RUN:
		story_run(s, time, job);
		return;
	case EVENT_JOB_DONE:
		story_done(s, time, job, errors[story_random(seed, ARRAY_SIZE(errors))]);
		return;
	case EVENT_JOB_DEP:
	case EVENT_JOB_BLOCKED:
		event.dep = (struct event_dep){ job, other,
						story_random(seed, DEP_EVENT_FLAGS + 1) };
		break;
	case EVENT_TIMEOUT:
	case EVENT_TIMEOUT_END:
		event.place = s->place;
		break;
	case EVENT_FENCE_SIGNAL:
	case EVENT_FENCE_WAIT:
	case EVENT_FENCE_WAIT_END:
		event.fence.id = other;
		break;
	case EVENT_VBLANK:
		event.vblank.seq = s->model->vblanks.len;
		break;
	case EVENT_MARKER:
		event.marker = (struct event_marker){ story_random(seed, 2), story_name(s, "frame"),
						      s->pid };
		break;
	case EVENT_LOCK_WAIT:
	case EVENT_LOCK_HOLDER:
		event.lock = (struct event_lock){
			.flags = GPULINE_LOCK_MUTEX | GPULINE_LOCK_SLEPT, .owner_pid = pid,
			.wait_ns = time / 4,
		};
		break;
	case EVENT_LOST:
		if (!story_random(seed, 8))
			story_lost(s, time - story_random(seed, 5), time);
		return;
	case EVENT_WAKE:
	case EVENT_TASK:
		event = (struct event){ .type = EVENT_WAKE, .wake = { pid, s->cpu } };
		break;
	default:
		event = (struct event){
			.type = EVENT_SWITCH,
			.sched_switch = { s->pid, pid, TASK_RUNNABLE + story_random(seed, 4) },
		};
	}
	story_event(s, time, event);
}

TEST(nonsense)
{
	for (u64 round = 0; round < 500; round++) {
		u64 seed = round << 32;
		struct story story;
		s64 time = 0;

		story_begin(&story);
		story.info.shows = story_random(&seed, 4) ? story.info.shows : 0;
		for (u32 i = story_random(&seed, 200); i; i--) {
			time += story_random(&seed, 3) * (round % 2 ? 1 : MS(1));
			story.pid = (s32)story_random(&seed, 5);
			story.cpu = (s32)story_random(&seed, 2);
			story_at(&story, "card0", story.cpu ? "gfx" : "copy",
				 story.cpu ? 1 : 2 + story_random(&seed, 2));
			tell_nonsense(&story, time, &seed);
		}
		ASSERT_TRUE(model_is_explained(story_end(&story, time), round))
			TH_LOG("round %" PRIu64, round);
		story_free(&story);
	}
}

#define CHAIN	1000000

/* Each job depends on the one before, on the other ring. */
static void queue_chain(struct story *s)
{
	struct ring_id places[2];

	story_begin(s);
	places[0] = s->place;
	story_at(s, "card0", "copy", 2);
	places[1] = s->place;
	for (u32 i = 0; i < CHAIN; i++) {
		s->place = places[i % 2];
		story_queue(s, 0, FENCE(2 + i % 2 * 2, i));
		story_dep(s, 0, FENCE(2 + i % 2 * 2, i),
			  FENCE(i ? 4 - i % 2 * 2 : 9, i ? i - 1 : 0), 0);
	}
}

FIXTURE(chain) {
	struct story story;
	struct why why;
};

FIXTURE_SETUP(chain)
{
	queue_chain(&self->story);
}

FIXTURE_TEARDOWN(chain)
{
	why_free(&self->why);
	story_free(&self->story);
}

/* First stuck at its root, then run to its end. */
TEST_F_TIMEOUT(chain, of_a_million, 300)
{
	struct story *s = &self->story;
	char *text;

	story_end(s, 0);
	answer_job(&self->why, s, FENCE(4, CHAIN - 1));
	EXPECT_EQ(CHAIN, self->why.chain.len);

	story_signal(s, 0, FENCE(9, 0));
	for (s64 i = 0; i < CHAIN; i++) {
		story_run(s, 10 * i + 1, FENCE(2 + i % 2 * 2, i));
		story_done(s, 10 * i + 10, FENCE(2 + i % 2 * 2, i), 0);
	}
	story_end(s, 10 * CHAIN);
	answer_job(&self->why, s, FENCE(4, CHAIN - 1));
	EXPECT_EQ(2 * CHAIN, self->why.path.segments.len);
	EXPECT_EQ(9 * CHAIN, self->why.by_cause[CAUSE_EXECUTION]);
	text = answer_text(&self->why);
	EXPECT_LT(strlen(text), 2000);
	free(text);
}

TEST_HARNESS_MAIN
