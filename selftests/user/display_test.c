// SPDX-License-Identifier: GPL-2.0
/* The model's CRTCs and flips, and the path of a frame that ends with a flip. */
#include "analysis/frames/stream.h"
#include "answer.h"
#include "kselftest_harness.h"

#define S	(&self->story)
#define FLIPS	(self->story.model->flips)
#define CRTCS	(self->story.model->crtcs)

enum { COMPOSITOR = 10, CLIENT = 20, WORKER = 30, OTHER = 40, FILE_A = 0xa0, FILE_B = 0xb0 };

FIXTURE(display) {
	struct story story;
	struct why why;
};

FIXTURE_SETUP(display)
{
	story_begin(S);
	story_as(S, OTHER, "other");
	story_as(S, WORKER, "kworker");
	story_as(S, CLIENT, "client");
	story_as(S, COMPOSITOR, "compositor");
}

FIXTURE_TEARDOWN(display)
{
	why_free(&self->why);
	story_free(S);
}

static void vblank(struct story *s, s64 time, u32 crtc, u32 seq)
{
	story_event(s, time, (struct event){ EVENT_VBLANK, .vblank = { crtc, seq } });
}

#define flip_event(s, time, type, ...) \
	story_event(s, time, (struct event){ type, .flip = { __VA_ARGS__ } })

static void queue_flip(struct story *s, s64 time, u64 id, const char *dev, u64 file, u32 seq)
{
	flip_event(s, time, EVENT_FLIP_QUEUE, id, file, .dev = story_name(s, dev), .seq = seq,
		   .tgid = s->pid);
}

/* A completion event, and the wake-up of @pid that follows it unless that is 0. */
static void deliver(struct story *s, s64 time, u64 file, u32 seq, s32 pid)
{
	s->in_irq = true;
	flip_event(s, time, EVENT_FLIP_DONE, .file = file, .seq = seq);
	if (pid)
		story_event(s, time, (struct event){ EVENT_WAKE, .wake = { pid } });
	s->in_irq = false;
}

TEST_F(display, counters_tell_two_devices_apart)
{
	for (u32 i = 0; i < 6; i++) {
		vblank(S, MS(10 * i), 0, 100 + i);
		vblank(S, MS(10 * i + 3), 0, 9000 + i);
		if (i == 2)
			queue_flip(S, MS(25), 1, "card1", FILE_A, 9002);
	}
	story_end(S, MS(60));
	ASSERT_EQ(2, CRTCS.len);
	EXPECT_EQ(6, CRTCS.at[0].vblanks.len);
	EXPECT_EQ(6, CRTCS.at[1].vblanks.len);
	EXPECT_EQ(NAME_UNKNOWN, CRTCS.at[0].dev);
	EXPECT_STREQ("card1", model_name(S->model, CRTCS.at[1].dev));
}

TEST_F(display, a_counter_may_jump_while_its_interrupt_is_off)
{
	vblank(S, 0, 0, 100);
	vblank(S, MS(5000), 0, 400);
	EXPECT_EQ(1, CRTCS.len);
}

TEST_F(display, a_completion_event_goes_to_the_flip_of_its_file)
{
	queue_flip(S, MS(1), 1, "card0", FILE_A, 5);
	queue_flip(S, MS(2), 2, "card1", FILE_B, 5);
	deliver(S, MS(8), FILE_B, 6, 0);
	deliver(S, MS(9), FILE_A, 6, 0);
	story_end(S, MS(20));
	ASSERT_EQ(2, FLIPS.len);
	EXPECT_EQ(MS(9), FLIPS.at[0].shown);
	EXPECT_EQ(MS(8), FLIPS.at[1].shown);
}

TEST_F(display, the_answer_to_a_vblank_request_is_no_flip)
{
	flip_event(S, MS(1), EVENT_VBLANK_REQUEST, .file = FILE_A, .seq = 6);
	deliver(S, MS(10), FILE_A, 6, COMPOSITOR);
	deliver(S, MS(20), 0, 7, 0);
	EXPECT_EQ(0, FLIPS.len);
	deliver(S, MS(30), FILE_A, 8, COMPOSITOR);
	EXPECT_EQ(1, FLIPS.len);
}

TEST_F(display, without_a_completion_event_the_commit_s_end_counts)
{
	queue_flip(S, MS(1), 1, "card0", FILE_A, 5);
	flip_event(S, MS(12), EVENT_FLIP_END, .id = 1);
	story_end(S, MS(20));
	EXPECT_EQ(MS(12), FLIPS.at->shown);
	EXPECT_TRUE(FLIPS.at->flags & FLIP_SHOWN_BY_END);
}

TEST_F(display, an_inferred_flip_belongs_to_whom_its_file_usually_wakes)
{
	static const s32 woken[] = { 0, COMPOSITOR, COMPOSITOR, OTHER, 0, COMPOSITOR };

	for (u32 i = 0; i < ARRAY_SIZE(woken); i++)
		deliver(S, MS(10 * i), FILE_A, i + 1, woken[i]);
	story_end(S, MS(60));
	ASSERT_EQ(ARRAY_SIZE(woken), FLIPS.len);
	vec_for_each(flip, &FLIPS)
		EXPECT_EQ(COMPOSITOR, task_pid(S->model, flip->task));
}

static const struct why *ask_flip(FIXTURE_DATA(display) * self, s64 from)
{
	const struct model *model = story_end(S, MS(100));
	struct frame frame = frame_between(from, FLIPS.at->shown, FLIPS.at->task);
	struct paths *paths = paths_new(model);

	frame.flip = 0;
	why_frame(&self->why, paths, &frame, NULL);
	paths_free(paths);
	return &self->why;
}

TEST_F(display, the_path_leads_through_the_compositor_s_job_to_the_client_s)
{
	const struct path *path = &self->why.path;

	S->pid = CLIENT;
	story_at(S, "card0", "gfx", 1);
	story_submit(S, 0, FENCE(2, 1));
	S->pid = COMPOSITOR;
	story_at(S, "card0", "blit", 2);
	story_queue(S, MS(1), FENCE(4, 1));
	story_dep(S, MS(1), FENCE(4, 1), FENCE(2, 1), DEP_IS_JOB);
	queue_flip(S, MS(2), 1, "card1", FILE_A, 0);
	flip_event(S, MS(2), EVENT_FLIP_DEP, .id = 1, .dep = FENCE(4, 1));
	story_done(S, MS(42), FENCE(2, 1), 0);
	story_run(S, MS(42), FENCE(4, 1));
	story_done(S, MS(44), FENCE(4, 1), 0);
	deliver(S, MS(50), FILE_A, 5, 0);

	ask_flip(self, 0);
	ASSERT_EQ(3, path->segments.len);
	EXPECT_EQ(CLIENT, task_pid(S->model, path->segments.at[0].task));
	EXPECT_EQ(MS(42), path->segments.at[0].to);
	EXPECT_EQ(COMPOSITOR, task_pid(S->model, path->segments.at[1].task));
	EXPECT_EQ(CAUSE_EXECUTION, path->segments.at[1].cause);
	EXPECT_EQ(DETAIL_VBLANK, path->segments.at[2].detail);
}

TEST_F(display, a_flip_that_was_ready_and_missed_a_vblank_waited_for_its_worker)
{
	queue_flip(S, MS(1), 1, "card1", FILE_A, 0);
	story_event(S, MS(1), (struct event){
		EVENT_SWITCH, .sched_switch = { WORKER, OTHER, TASK_RUNNABLE },
	});
	for (u32 seq = 1; seq <= 3; seq++)
		vblank(S, MS(10 * seq), 0, seq);
	story_event(S, MS(35), (struct event){
		EVENT_SWITCH, .sched_switch = { OTHER, WORKER, TASK_SLEEPING },
	});
	deliver(S, MS(40), FILE_A, 4, 0);
	S->pid = WORKER;
	flip_event(S, MS(41), EVENT_FLIP_END, .id = 1);

	ask_flip(self, MS(1));
	EXPECT_EQ(CAUSE_CPU, self->why.culprit.segment.cause);
	EXPECT_EQ(MS(29), self->why.culprit.ns);
	EXPECT_EQ(OTHER, task_pid(S->model, self->why.culprit.segment.rival));
}

/* @prev goes to sleep, and @next runs. */
static void hand_over(struct story *s, s64 time, s32 prev, s32 next)
{
	story_event(s, time, (struct event){
		EVENT_SWITCH, .sched_switch = { prev, next, TASK_SLEEPING },
	});
	s->pid = next;
}

/*
 * The compositor sleeps from 2 ms until the client wakes it at 8 ms, and from 10 ms until its flip
 * is shown. Returns how much of its path is the client's.
 */
static s64 client_time(FIXTURE_DATA(display) * self, bool flip_first)
{
	struct frame frame;
	struct paths *paths;
	s64 ns = 0;

	hand_over(S, 0, CLIENT, COMPOSITOR);
	if (flip_first)
		queue_flip(S, MS(1), 1, "card1", FILE_A, 0);
	hand_over(S, MS(2), COMPOSITOR, CLIENT);
	story_event(S, MS(8), (struct event){ EVENT_WAKE, .wake = { COMPOSITOR } });
	hand_over(S, MS(8), CLIENT, COMPOSITOR);
	if (!flip_first)
		queue_flip(S, MS(9), 1, "card1", FILE_A, 0);
	hand_over(S, MS(10), COMPOSITOR, OTHER);
	vblank(S, MS(12), 0, 1);
	deliver(S, MS(12), FILE_A, 1, COMPOSITOR);
	hand_over(S, MS(12), OTHER, COMPOSITOR);

	paths = paths_new(story_end(S, MS(20)));
	frame = frame_between(0, MS(13), task_find(S->model, COMPOSITOR));
	why_frame(&self->why, paths, &frame, NULL);
	paths_free(paths);
	vec_for_each(segment, &self->why.path.segments)
		if (task_pid(S->model, segment->task) == CLIENT)
			ns += segment_ns(segment);
	return ns;
}

TEST_F(display, a_client_that_wakes_the_compositor_before_its_flip_delays_it)
{
	EXPECT_EQ(MS(6), client_time(self, false));
}

TEST_F(display, a_client_that_is_answered_while_a_flip_is_pending_delays_nothing)
{
	EXPECT_EQ(0, client_time(self, true));
	EXPECT_EQ(DETAIL_VBLANK, self->why.culprit.segment.detail);
	EXPECT_EQ(MS(8), self->why.culprit.ns);
}

TEST_HARNESS_MAIN
