// SPDX-License-Identifier: GPL-2.0
/*
 * Removing a stretch of one buffer from a trace, with a notice of the loss, may hide a stutter, a
 * hang or a culprit. It never makes one that the whole trace lacks.
 */
#include "analysis/frames/stream.h"
#include "analysis/why/why.h"
#include "game.h"
#include "kselftest_harness.h"
#include "loaded.h"
#include "output/frames/frames.h"

/* The jobs that are asked about are the first so many that the loss overlaps, and follows. */
#define JOBS_ASKED	12

static const struct filter all = FILTER_ALL;

/* What gpuline's recorder and trace-cmd's instances may put in one buffer. */
static const u32 buffers[] = {
	EVENTS_JOBS_AND_FENCES | EVENTS_FRAMES, EVENTS_JOBS_AND_FENCES, EVENTS_FRAMES, EVENTS_CPU,
	EVENTS_LOCKS, EVENTS_ALL & ~EVENTS_SYNTHETIC,
};

struct loss {
	u32 types;
	s32 cpu;		/* or CPU_UNKNOWN for all */
	s64 from, to;
};

struct reading {
	struct model *model;
	struct streams streams;
};

/* How many answers the lossy traces still gave. */
struct kept {
	u32 stutters, culprits, hangs;
};

static void read_with(struct reading *reading, const struct event_log *log, struct names *names,
		      const struct trace_info *info, struct loss loss)
{
	struct event notice = {
		EVENT_LOST, loss.cpu, loss.to, PID_UNKNOWN, .lost = { loss.from, loss.types },
	};

	reading->model = model_new(names);
	vec_for_each(event, log) {
		if (notice.lost.types && event->time >= loss.to) {
			model_add(reading->model, &notice);
			notice.lost.types = 0;
		}
		if (!(BIT(event->type) & loss.types) || event->time <= loss.from ||
		    event->time >= loss.to || (loss.cpu != CPU_UNKNOWN && event->cpu != loss.cpu))
			model_add(reading->model, event);
	}
	if (notice.lost.types)
		model_add(reading->model, &notice);
	model_finalize(reading->model, info);
	streams_find(&reading->streams, reading->model, &all);
}

static void reading_free(struct reading *reading)
{
	streams_free(&reading->streams);
	model_free(reading->model);
}

/* Returns the kind of cause, and who is blamed, in terms that two models share. */
static u64 blame(const struct model *model, const struct segment *segment)
{
	u32 task = segment->cause == CAUSE_CPU ? segment->rival : segment->task;
	u64 cause = segment->cause == CAUSE_DEVICE ? CAUSE_EXECUTION : segment->cause;

	if (segment->cause == CAUSE_LOCK)
		task = model->locks.waits.at[segment->lock_wait].owner;
	return cause << 32 | (u32)task_pid(model, task);
}

/* Without its queue event a job has no client, which blames nobody. */
static bool agrees(u64 lossy, u64 whole)
{
	return lossy >> 32 == CAUSE_UNKNOWN || lossy == whole || lossy == (whole | UINT32_MAX);
}

static s32 stutter_pid(const struct reading *reading, const struct stutter *stutter)
{
	return task_pid(reading->model, reading->streams.list.at[stutter->stream].client);
}

static struct phrase check_stutter(struct reading *whole, struct reading *lossy,
				   const struct stutter *stutter)
{
	const char *problem = "a new stutter";

	vec_for_each(known, &whole->streams.stutters) {
		if (known->from >= stutter->to || stutter->from >= known->to ||
		    stutter_pid(whole, known) != stutter_pid(lossy, stutter))
			continue;
		/* If the trace ends in a wait for a lock, all that is left to see is the sleep. */
		if (stutter->open && known->culprit.segment.cause == CAUSE_LOCK &&
		    stutter->culprit.segment.detail == DETAIL_UNINTERRUPTIBLE)
			return phrase("%s", "");
		if (agrees(blame(lossy->model, &stutter->culprit.segment),
			   blame(whole->model, &known->culprit.segment)))
			return phrase("%s", "");
		problem = "a new culprit of a stutter";
	}
	return phrase("%s at %" PRId64 "..%" PRId64 ": %s", problem, stutter->from, stutter->to,
		      words_stutter(&lossy->streams, stutter).text);
}

static u64 blame_for_job(struct reading *reading, u32 job)
{
	struct why why = {};
	u64 result;

	why_job(&why, streams_paths(&reading->streams), job);
	result = blame(reading->model, &why.culprit.segment);
	why_free(&why);
	return result;
}

static struct phrase check_jobs(struct reading *whole, struct reading *lossy, struct loss loss,
				struct kept *kept)
{
	u32 overlapping = 0, following = 0;

	vec_for_each(job, &lossy->model->jobs) {
		u32 index = job_find(whole->model, job->fence);
		u32 *asked = job->queued < loss.to ? &overlapping : &following;
		u64 said, truth;

		if (index == NONE)
			continue;
		if (job->flags & ~whole->model->jobs.at[index].flags & (JOB_HUNG | JOB_OPEN))
			return phrase("job %" PRIu64 ":%" PRIu64 " is hung or unfinished",
				      job->fence.context, job->fence.seqno);
		kept->hangs += !!(job->flags & JOB_HUNG);
		/* Without both its ends, a job's path is only that of a part of its life. */
		if (!time_known(job->queued) || job->done < loss.from || ++*asked > JOBS_ASKED)
			continue;
		said = blame_for_job(lossy, job - lossy->model->jobs.at);
		truth = blame_for_job(whole, index);
		kept->culprits += said == truth;
		if (!agrees(said, truth))
			return phrase("job %" PRIu64 ":%" PRIu64 " blames %s of %d, not %s of %d",
				      job->fence.context, job->fence.seqno,
				      cause_info[said >> 32].name, (s32)said,
				      cause_info[truth >> 32].name, (s32)truth);
	}
	return phrase("%s", "");
}

/* Half of the losses begin in or near a stutter, where they can do most harm. */
static struct loss random_loss(const struct reading *whole, u64 *random)
{
	const struct model *model = whole->model;
	s64 from = model->start, span = model->end - from;
	struct loss loss = { buffers[story_random(random, ARRAY_SIZE(buffers))] };

	loss.cpu = (s32)story_random(random, model->cpus.len + 1) - 1;
	if (whole->streams.stutters.len && story_random(random, 2)) {
		u32 index = story_random(random, whole->streams.stutters.len);
		const struct stutter *stutter = &whole->streams.stutters.at[index];

		from = max(from, stutter->from - stutter->typical_ns);
		span = stutter->to - from;
	}
	loss.from = from + span * story_random(random, 1000) / 1000;
	span = span * story_random(random, 1000) / 1000;
	loss.to = min(loss.from + 2 + (span >> story_random(random, 7)), model->end + 1);
	return loss;
}

/* Returns how many of @rounds losses made something up. */
static u32 try_losses(const struct event_log *log, struct names *names,
		      const struct trace_info *info, u64 seed, u32 rounds, struct kept *kept)
{
	struct reading whole, lossy;
	u64 random = seed << 32;
	u32 failures = 0;

	read_with(&whole, log, names, info, (struct loss){});
	while (rounds--) {
		struct loss loss = random_loss(&whole, &random);
		struct phrase problem;

		read_with(&lossy, log, names, info, loss);
		problem = check_jobs(&whole, &lossy, loss, kept);
		vec_for_each(stutter, &lossy.streams.stutters)
			if (!*problem.text)
				problem = check_stutter(&whole, &lossy, stutter);
		kept->stutters += lossy.streams.stutters.len;
		if (*problem.text)
			printf("# seed %" PRIu64 ", types %#x, CPU %d, %" PRId64 "..%" PRId64
			       ": %s\n", seed, loss.types, loss.cpu, loss.from, loss.to,
			       problem.text);
		failures += !!*problem.text;
		reading_free(&lossy);
	}
	reading_free(&whole);
	return failures;
}

/* $LOSS_ROUNDS makes the search longer. */
static u32 rounds(u32 usual)
{
	return usual * strtoul(getenv("LOSS_ROUNDS") ?: "1", NULL, 10);
}

FIXTURE(loss) {
	struct event_log log;
	struct kept kept;
};

FIXTURE_SETUP(loss)
{
}

FIXTURE_TEARDOWN(loss)
{
	vec_free(&self->log);
}

TEST_F_TIMEOUT(loss, in_games_with_planted_delays, PATIENCE)
{
	u32 games = rounds(2 * GAME_PACINGS * GAME_DELAYS), failures = 0;

	for (u64 seed = 0; seed < games; seed++) {
		u64 random = seed << 16;
		struct game game = {
			seed << 32, seed % GAME_PACINGS, NSEC_PER_SEC / 60, .frames = 60,
			.delay = seed / GAME_PACINGS % GAME_DELAYS, .delayed = 30,
		};
		struct story story;

		game.jobs = 1 + story_random(&random, 3);
		game.background = story_random(&random, 2);
		game.delay_ns = game.period * (2 + story_random(&random, 8));
		story_begin(&story);
		self->log.len = 0;
		story.log = &self->log;
		game_play(&story, &game);
		failures += try_losses(&self->log, story.names, &story.info, seed, 20, &self->kept);
		story_free(&story);
	}
	EXPECT_EQ(0, failures);
	EXPECT_LT(games * 8, self->kept.stutters);
	EXPECT_LT(games * 100, self->kept.culprits);
}

/* A lock's stack is valid only during the call. */
static void log_event(void *context, const struct event *event)
{
	struct event *copy = vec_add((struct event_log *)context);

	*copy = *event;
	if (BIT(event->type) & EVENTS_LOCKS)
		copy->lock.depth = 0;
}

/* $LOSS_TRACE replaces them with a trace of your own. */
TEST_F_TIMEOUT(loss, in_recordings, PATIENCE)
{
	static const char *const paths[] = {
		"selftests/demo/demo.dat.xz", "selftests/demo/marked.dat.xz",
		"selftests/user/fixtures/1.0.dat.xz", "selftests/user/fixtures/1.0-02e8ed6.dat.xz",
	};
	const struct event_sink sink = { log_event, &self->log };
	const char *own = getenv("LOSS_TRACE");

	for (u32 i = 0; i < (own ? 1 : ARRAY_SIZE(paths)); i++) {
		struct input_config config;
		struct loaded loaded;

		loaded_begin(&loaded, &config);
		self->log.len = 0;
		ASSERT_EQ(0, input_open(&loaded.input, own ?: paths[i], &config));
		ASSERT_EQ(0, input_read(loaded.input, &sink));
		EXPECT_EQ(0, try_losses(&self->log, loaded.names, input_info(loaded.input), i,
					rounds(100), &self->kept));
		loaded_free(&loaded);
	}
	EXPECT_TRUE(own || (self->kept.stutters && self->kept.culprits && self->kept.hangs));
}

TEST_HARNESS_MAIN
