// SPDX-License-Identifier: GPL-2.0
/* Why a frame was late, across tasks and jobs; frame pacing; and who delayed whom. */
#include <linux/gpuline.h>

#include "analysis/summary/summary.h"
#include "analysis/frames/stream.h"
#include "answer.h"
#include "kselftest_harness.h"

#define JOB	FENCE(2, 1)

enum { IDLE = 0, APP = 10, HOG = 20, FIRST = 30, SECOND = 40 };

static const struct filter all = FILTER_ALL;

FIXTURE(frame) {
	struct story story;
	struct why why;
};

FIXTURE_SETUP(frame)
{
	story_begin(&self->story);
	story_as(&self->story, 10, "app");
}

FIXTURE_TEARDOWN(frame)
{
	why_free(&self->why);
	story_free(&self->story);
}

static const struct why *ask(FIXTURE_DATA(frame) * self)
{
	story_end(&self->story, MS(200));
	answer_frame(&self->why, &self->story, NULL);
	return &self->why;
}

#define EXPECT_PATH(self, expected)	EXPECT_PHRASE(expected, answer_path(ask(self)))
#define EXPECT_ANSWER(self, expected)	EXPECT_PHRASE(expected, words_sentence(&(self)->why))

/* The current task leaves the CPU in @state, and @next becomes the current task. */
static void switch_to(struct story *s, s64 time, enum task_state state, s32 next)
{
	story_event(s, time, (struct event){
		.type = EVENT_SWITCH, .sched_switch = { s->pid, next, state },
	});
	s->pid = next;
}

static void wake(struct story *s, s64 time, s32 pid)
{
	story_event(s, time, (struct event){ .type = EVENT_WAKE, .wake = { pid, s->cpu } });
}

static void open_frame(struct story *s, bool with_switches)
{
	story_as(s, HOG, "hog");
	story_as(s, FIRST, "first");
	story_as(s, SECOND, "second");
	s->pid = IDLE;
	if (with_switches)
		switch_to(s, 0, TASK_RUNNABLE, APP);
	s->pid = APP;
	story_slice_begin(s, 0, "frame 7");
}

/* With a job of 2 ms. */
static void close_frame(struct story *s, s64 time)
{
	story_submit(s, time, JOB);
	story_slice_end(s, time);
	story_done(s, time + MS(2), JOB, 0);
}

static void lock_wait(struct story *s, s64 from, s64 to)
{
	story_event(s, to, (struct event){ .type = EVENT_LOCK_WAIT, .lock = {
		.flags = GPULINE_LOCK_MUTEX, .owner_pid = HOG, .wait_ns = to - from,
		.weight_ns = to - from, .caller.function = story_name(s, "pin_buffer"),
	} });
}

static void compute_pacing(struct pacing *pacing, const struct model *model)
{
	struct streams streams;

	streams_find(&streams, model, &all);
	pacing_compute(pacing, &streams);
	streams_free(&streams);
}

TEST_F(frame, gpu_bound)
{
	struct story *s = &self->story;

	open_frame(s, true);
	story_submit(s, MS(2), JOB);
	story_slice_end(s, MS(3));
	story_done(s, MS(40), JOB, 0);
	EXPECT_PATH(self, "running app 2, execution 2:1 38");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 7\" took 40.0 ms, because of the GPU; 38.0 ms (95%) executing job 2:1 of app (pid 10) on card0 gfx");
}

TEST_F(frame, lock_held_by_another_task)
{
	struct story *s = &self->story;

	open_frame(s, true);
	switch_to(s, MS(2), TASK_BLOCKED, HOG);
	wake(s, MS(45), APP);
	switch_to(s, MS(46), TASK_SLEEPING, APP);
	lock_wait(s, MS(1), MS(46));
	close_frame(s, MS(48));
	EXPECT_PATH(self,
		    "running app 1, lock app 1, lock app 43, cpu app 1, running app 2, execution 2:1 2");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 7\" took 50.0 ms, because of the CPU; 43.0 ms (86%) with app (pid 10) waiting for a lock in pin_buffer, held by hog (pid 20), which was running");
}

TEST_F(frame, lock_without_context_switches)
{
	open_frame(&self->story, false);
	lock_wait(&self->story, MS(1), MS(46));
	close_frame(&self->story, MS(48));
	EXPECT_PATH(self, "unknown 1, lock app 45, unknown 2, execution 2:1 2");
}

TEST_F(frame, starved_of_cpu)
{
	struct story *s = &self->story;

	open_frame(s, true);
	switch_to(s, MS(1), TASK_RUNNABLE, HOG);
	switch_to(s, MS(41), TASK_RUNNABLE, FIRST);
	switch_to(s, MS(43), TASK_SLEEPING, APP);
	close_frame(s, MS(48));
	EXPECT_PATH(self, "running app 1, cpu app 40, cpu app 2, running app 5, execution 2:1 2");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 7\" took 50.0 ms, because of the CPU; 40.0 ms (80%) with app (pid 10) waiting for CPU 0, taken by hog (pid 20)");
}

TEST_F(frame, context_switches_cut_out)
{
	open_frame(&self->story, false);
	close_frame(&self->story, MS(48));
	EXPECT_PATH(self, "unknown 48, execution 2:1 2");
	EXPECT_EQ(SIDE_UNKNOWN, why_verdict(&self->why));
}

TEST_F(frame, context_switches_lost)
{
	open_frame(&self->story, true);
	story_event(&self->story, MS(20), (struct event){
		.type = EVENT_LOST, .lost = { MS(10), EVENTS_CPU },
	});
	close_frame(&self->story, MS(48));
	EXPECT_PATH(self, "unknown 48, execution 2:1 2");
}

TEST_F(frame, woken_through_two_tasks)
{
	struct story *s = &self->story;

	open_frame(s, true);
	switch_to(s, MS(3), TASK_SLEEPING, SECOND);
	switch_to(s, MS(3), TASK_SLEEPING, FIRST);
	switch_to(s, MS(4), TASK_SLEEPING, IDLE);
	s->in_irq = true;
	wake(s, MS(44), FIRST);
	s->in_irq = false;
	switch_to(s, MS(44), TASK_RUNNABLE, FIRST);
	wake(s, MS(45), SECOND);
	switch_to(s, MS(45), TASK_SLEEPING, SECOND);
	wake(s, MS(46), APP);
	switch_to(s, MS(46), TASK_SLEEPING, APP);
	close_frame(s, MS(48));
	EXPECT_PATH(self,
		    "running app 3, running first 1, sleep first 40, running first 1, running second 1, running app 2, execution 2:1 2");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 7\" took 50.0 ms, because of the CPU; 40.0 ms (80%) with first (pid 30) asleep until a timer or another interrupt; it woke second (pid 40), which woke app (pid 10)");
}

TEST_F(frame, woken_by_a_job)
{
	struct story *s = &self->story;

	open_frame(s, true);
	story_submit(s, MS(1), FENCE(4, 1));
	switch_to(s, MS(5), TASK_SLEEPING, IDLE);
	s->in_irq = true;
	story_done(s, MS(40), FENCE(4, 1), 0);
	wake(s, MS(40), APP);
	s->in_irq = false;
	switch_to(s, MS(41), TASK_RUNNABLE, APP);
	close_frame(s, MS(48));
	EXPECT_PATH(self,
		    "running app 1, execution 4:1 39, cpu app 1, running app 7, execution 2:1 2");
	EXPECT_EQ(SIDE_GPU, why_verdict(&self->why));
}

TEST_F(frame, little_core_and_a_slice_that_outlasts_its_job)
{
	struct trace_cpu little = { .little = true };
	struct story *s = &self->story;

	s->info.cpus.at = &little;
	s->info.cpus.len = 1;
	open_frame(s, true);
	story_submit(s, MS(1), JOB);
	story_done(s, MS(2), JOB, 0);
	story_slice_end(s, MS(30));
	EXPECT_PATH(self, "running app 30");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 7\" took 30.0 ms, because of the CPU; 30.0 ms (100%) with app (pid 10) running on a little core");
}

TEST_F(frame, a_slice_that_never_ends)
{
	struct story *s = &self->story;
	struct pacing pacing = {};

	open_frame(s, true);
	close_frame(s, MS(5));
	story_slice_begin(s, MS(20), "frame 8");
	switch_to(s, MS(21), TASK_BLOCKED, IDLE);
	EXPECT_PATH(self, "running app 1, sleep app 179");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 8\" had not finished after 180 ms, because of the CPU; 179 ms (99%) with app (pid 10) in an uninterruptible wait");
	compute_pacing(&pacing, s->model);
	EXPECT_EQ(MS(180), pacing.series.at->time.max);
	pacing_free(&pacing);
}

TEST_F(frame, a_slice_of_any_name_that_never_came_to_its_job)
{
	struct story *s = &self->story;

	story_slice_begin(s, 0, "draw");
	close_frame(s, MS(5));
	story_slice_begin(s, MS(20), "draw");
	EXPECT_EQ(MS(20), ask(self)->frame.from);
}

TEST_F(frame, a_slice_does_not_outlast_its_thread)
{
	struct story *s = &self->story;
	struct pacing pacing = {};

	open_frame(s, true);
	close_frame(s, MS(5));
	story_slice_begin(s, MS(20), "frame 8");
	switch_to(s, MS(21), TASK_DEAD, IDLE);
	EXPECT_EQ(0, ask(self)->frame.from);
	compute_pacing(&pacing, s->model);
	EXPECT_EQ(1, pacing.series.at->time.count);
	pacing_free(&pacing);
}

TEST_F(frame, those_after_a_lost_end_are_frames)
{
	struct story *s = &self->story;

	open_frame(s, false);
	story_lost(s, MS(1), MS(9));
	story_slice_begin(s, MS(20), "frame 8");
	close_frame(s, MS(25));
	EXPECT_EQ(MS(7), frame_ns(&ask(self)->frame));
}

/* Another CPU's buffer, which had one end and the next beginning, reports its loss late. */
TEST_F(frame, an_end_inside_a_loss_may_be_another_slice_s)
{
	struct story *s = &self->story;

	open_frame(s, false);
	story_slice_end(s, MS(50));
	story_lost(s, MS(1), MS(60));
	story_slice_begin(s, MS(70), "frame 9");
	close_frame(s, MS(75));
	EXPECT_EQ(MS(70), ask(self)->frame.from);
}

TEST_F(frame, a_slice_counts_until_the_file_is_cut)
{
	open_frame(&self->story, true);
	self->story.info.complete_until = MS(150);
	EXPECT_PATH(self, "running app 150");
	EXPECT_EQ(FRAME_MAYBE_LOST, self->why.frame.end_state);
}

TEST_F(frame, a_lock_wait_that_was_pending_and_then_ended)
{
	struct story *s = &self->story;

	open_frame(s, false);
	story_event(s, MS(10), (struct event){
		.type = EVENT_LOCK_PENDING,
		.lock = { .flags = GPULINE_LOCK_MUTEX, .wait_ns = MS(8) },
	});
	lock_wait(s, MS(1), MS(46));
	close_frame(s, MS(48));
	EXPECT_PATH(self, "unknown 1, lock app 45, unknown 2, execution 2:1 2");
}

TEST_F(frame, the_end_of_its_job_was_lost)
{
	struct story *s = &self->story;

	open_frame(s, true);
	story_submit(s, MS(2), JOB);
	story_slice_end(s, MS(3));
	story_lost(s, MS(10), MS(90));
	ask(self);
	EXPECT_ANSWER(self,
		      "app's frame \"frame 7\" took at least 3.00 ms, because of the CPU; 3.00 ms (100%) with app (pid 10) running");
}

/* A frame 1 ms after each of 8 vblanks 10 ms apart, but the third takes 25 ms and displaces two. */
static const struct model *tell_stutter(struct story *s)
{
	for (u32 seq = 0; seq <= 8; seq++) {
		s64 time = MS(10 * seq);

		story_vblank(s, time, seq);
		if (seq == 4)
			story_done(s, MS(46), FENCE(2, 2), 0);
		if (seq == 3 || seq == 4 || seq == 8)
			continue;
		story_slice_begin(s, time + MS(1), phrase("frame %u", 8 + seq).text);
		story_submit(s, time + MS(2), FENCE(2, seq));
		story_slice_end(s, time + MS(3));
		if (seq != 2)
			story_done(s, time + MS(5), FENCE(2, seq), 0);
	}
	story_vblank(s, MS(120), 12);
	return story_end(s, MS(120));
}

TEST_F(frame, worst_by_slice_and_by_vblank)
{
	tell_stutter(&self->story);
	answer_frame(&self->why, &self->story, NULL);
	EXPECT_EQ(MS(21), self->why.path.from);
	EXPECT_EQ(MS(46), self->why.path.to);
	answer_frame(&self->why, &self->story, "frame 9");
	EXPECT_EQ(MS(11), self->why.path.from);
	answer_frame(&self->why, &self->story, "vblank");
	EXPECT_ANSWER(self,
		      "app's frame \"frame 10\" took 31.0 ms, because of the GPU; 24.0 ms (77%) executing job 2:2 of app (pid 10) on card0 gfx");
	answer_frame(&self->why, &self->story, "vblank:5");
	EXPECT_EQ(MS(46), self->why.path.from);
}

TEST_F(frame, between_marks_of_free_text)
{
	static const s64 times[] = { MS(0), MS(10), MS(35), MS(45) };
	struct story *s = &self->story;

	for (u32 i = 0; i < ARRAY_SIZE(times); i++)
		story_event(s, times[i], (struct event){
			.type = EVENT_MARKER,
			.marker = { MARKER_TEXT, story_name(s, phrase("flip %u", i).text), APP },
		});
	story_end(s, MS(100));
	answer_frame(&self->why, s, "flip *");
	EXPECT_EQ(MS(10), self->why.path.from);
	EXPECT_EQ(MS(35), self->why.path.to);
}

TEST_F(frame, pacing)
{
	struct pacing pacing = {};

	compute_pacing(&pacing, tell_stutter(&self->story));
	ASSERT_EQ(1, pacing.series.len);
	EXPECT_STREQ("frame *", names_get(pacing.names, pacing.series.at->name));
	EXPECT_EQ(6, pacing.series.at->time.count);
	EXPECT_EQ(MS(4), pacing.series.at->time.p50);
	EXPECT_EQ(MS(31), pacing.series.at->interval.max);
	EXPECT_EQ(2, pacing.series.at->missed);
	ASSERT_EQ(1, pacing.crtcs.len);
	EXPECT_EQ(MS(10), pacing.crtcs.at->period.max);
	EXPECT_EQ(2, pacing.crtcs.at->missed);
	EXPECT_EQ(3, pacing.crtcs.at->unseen);
	pacing_free(&pacing);
}

/* Frames of 4 ms, every 10 ms. Events are lost inside the third, and all of the sixth. */
TEST_F(frame, pacing_measures_no_interval_across_a_missing_frame)
{
	struct story *s = &self->story;
	struct pacing pacing = {};

	for (u32 i = 0; i < 8; i++) {
		struct event mark = {
			.type = EVENT_MARKER,
			.marker = { MARKER_BEGIN, story_name(s, "frame"), APP },
		};

		if (i == 5) {
			story_lost(s, MS(45), MS(55));
			continue;
		}
		story_event(s, MS(10) * i, mark);
		if (i == 2)
			story_event(s, MS(22), (struct event){
				.type = EVENT_LOST,
				.lost = { .since = MS(21), .types = BIT(EVENT_JOB_DONE) },
			});
		mark.marker.kind = MARKER_END;
		story_event(s, MS(10) * i + MS(4), mark);
	}
	compute_pacing(&pacing, story_end(s, MS(100)));
	ASSERT_EQ(1, pacing.series.len);
	EXPECT_EQ(6, pacing.series.at->time.count);
	EXPECT_EQ(3, pacing.series.at->interval.count);
	EXPECT_EQ(MS(10), pacing.series.at->interval.max);
	pacing_free(&pacing);
}

/* One job that lasts 5 refreshes and, if @with_app, one for each refresh of which one is late. */
static s64 missed_beside_background(struct story *s, bool with_app)
{
	struct pacing pacing = {};
	s64 missed;

	story_as(s, HOG, "hog");
	story_at(s, "card0", "compute", 2);
	story_vblank(s, 0, 0);
	story_submit(s, 0, FENCE(4, 1));
	story_as(s, APP, "app");
	story_at(s, "card0", "gfx", 1);
	for (u32 seq = 1; seq <= 9; seq++) {
		story_vblank(s, MS(10 * seq), seq);
		if (seq == 5)
			story_done(s, MS(50), FENCE(4, 1), 0);
		if (with_app && seq != 8)
			story_submit(s, MS(10 * seq + 1), FENCE(2, seq));
		if (with_app && seq != 7)
			story_done(s, MS(10 * seq + 5), FENCE(2, seq == 8 ? 7 : seq), 0);
	}
	compute_pacing(&pacing, story_end(s, MS(100)));
	missed = pacing.crtcs.at->missed;
	pacing_free(&pacing);
	return missed;
}

TEST_F(frame, background_work_misses_no_vblank)
{
	s64 missed = missed_beside_background(&self->story, true);

	EXPECT_EQ(1, missed);
}

TEST_F(frame, missed_is_unknown_without_a_display_client)
{
	s64 missed = missed_beside_background(&self->story, false);

	EXPECT_EQ(-1, missed);
}

TEST_F(frame, a_stall_counts_once_however_long_the_queue)
{
	struct story *s = &self->story;
	struct delays delays = {};
	const struct model *model;

	story_as(s, HOG, "hog");
	story_submit(s, 0, FENCE(4, 1));
	story_as(s, APP, "app");
	for (u32 seq = 1; seq <= 3; seq++)
		story_queue(s, MS(10), FENCE(2, seq));
	story_dep(s, MS(10), FENCE(2, 3), FENCE(9, 1), 0);
	story_run(s, MS(10), FENCE(2, 1));
	story_done(s, MS(50), FENCE(4, 1), 0);
	story_run(s, MS(50), FENCE(2, 2));
	story_done(s, MS(51), FENCE(2, 1), 0);
	story_done(s, MS(52), FENCE(2, 2), 0);
	story_as(s, FIRST, "first");
	story_signal(s, MS(60), FENCE(9, 1));
	story_run(s, MS(60), FENCE(2, 3));
	story_done(s, MS(61), FENCE(2, 3), 0);
	model = story_end(s, MS(70));

	delays_compute(&delays, model, &all);
	ASSERT_EQ(2, delays.list.len);
	EXPECT_EQ(APP, task_pid(model, delays.list.at[0].victim));
	EXPECT_EQ(MS(49), delays.list.at[0].victim_ns);
	EXPECT_EQ(HOG, task_pid(model, delays.list.at[0].by));
	EXPECT_EQ(MS(40), delays.list.at[0].by_kind[DELAY_RING]);
	EXPECT_EQ(FIRST, task_pid(model, delays.list.at[1].by));
	EXPECT_EQ(MS(9), delays.list.at[1].by_kind[DELAY_FENCE]);
	vec_free(&delays.list);
}

TEST_F(frame, a_hog_that_never_ends_delays_others)
{
	struct story *s = &self->story;
	struct delays delays = {};

	story_as(s, HOG, "hog");
	story_submit(s, 0, FENCE(4, 1));
	story_as(s, APP, "app");
	story_submit(s, MS(10), FENCE(2, 1));
	story_queue(s, MS(10), FENCE(2, 2));

	delays_compute(&delays, story_end(s, MS(70)), &all);
	ASSERT_EQ(1, delays.list.len);
	EXPECT_EQ(HOG, task_pid(s->model, delays.list.at[0].by));
	EXPECT_EQ(MS(60), delays.list.at[0].ns);
	vec_free(&delays.list);
}

TEST_HARNESS_MAIN
