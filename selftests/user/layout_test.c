// SPDX-License-Identifier: GPL-2.0
/* Tests the timeline layout, and the Perfetto output that a text trace cannot exercise. */
#include "kselftest_harness.h"

#include "game.h"
#include "output/timeline/timeline.h"
#include "perfetto.pb-c.h"
#include "story.h"

static const struct filter all = FILTER_ALL;

TEST(each_span_gets_the_lowest_free_lane)
{
	for (u64 seed = 0; seed < 200; seed++) {
		struct track track = { .kind = TRACK_JOBS };
		u64 state = seed << 32;
		u32 longest = 1 + story_random(&state, 500), used = 0;
		s64 free_at[100] = {};

		for (u32 i = 0; i < ARRAY_SIZE(free_at); i++) {
			struct track_span *span = vec_add(&track.spans);

			span->from = story_random(&state, 300);
			span->to = span->from + story_random(&state, longest);
		}
		track_assign_lanes(&track);
		vec_for_each(span, &track.spans) {
			u32 lane = 0;

			while (free_at[lane] > span->from)
				lane++;
			ASSERT_EQ(lane, span->lane);
			free_at[lane] = span->to;
			used = max(used, lane + 1);
		}
		EXPECT_EQ(used, track.lanes);
		vec_free(&track.spans);
	}
}

FIXTURE(layout) {
	struct story story;
	struct timeline timeline;
	Pf__Trace *trace;
};

FIXTURE_SETUP(layout)
{
	story_begin(&self->story);
	story_as(&self->story, 7, "game");
}

FIXTURE_TEARDOWN(layout)
{
	if (self->trace)
		pf__trace__free_unpacked(self->trace, NULL);
	timeline_free(&self->timeline);
	story_free(&self->story);
}

/* Formats each span of the first track of that kind as "FROM-TO:REF ". */
static const char *spans_of(const struct timeline *timeline, enum track_kind kind)
{
	static char text[256];
	int len = 0;

	text[0] = '\0';
	vec_for_each(track, &timeline->tracks)
		if (track->kind == kind && !len)
			vec_for_each(span, &track->spans)
				len += snprintf(text + len, sizeof(text) - len, "%d-%d:%d ",
						(int)span->from, (int)span->to, (int)span->ref);
	return text;
}

TEST_F(layout, a_ring_shows_execution_and_its_backlog)
{
	struct story *story = &self->story;

	story_queue(story, 10, FENCE(3, 1));
	story_queue(story, 12, FENCE(3, 2));
	story_run(story, 20, FENCE(3, 1));
	story_run(story, 25, FENCE(3, 2));
	story_done(story, 50, FENCE(3, 1), 0);
	story_done(story, 70, FENCE(3, 2), 0);
	timeline_build(&self->timeline, story_end(story, 100), &all, NONE);
	EXPECT_STREQ("20-50:0 50-70:1 ", spans_of(&self->timeline, TRACK_RING));
	EXPECT_STREQ("10-12:1 12-20:2 20-50:1 50-100:0 ", spans_of(&self->timeline, TRACK_BACKLOG));
	EXPECT_STREQ("10-50:0 12-70:1 ", spans_of(&self->timeline, TRACK_JOBS));
}

/* How long the threads ran, by a timeline's states and sums. */
static s64 running_ns(const struct timeline *timeline)
{
	s64 ns = 0;

	vec_for_each(track, &timeline->tracks) {
		if (track->kind != TRACK_STATES)
			continue;
		vec_for_each(span, &track->spans) {
			const struct task *task = &timeline->model->tasks.at[track->ref];

			if (span->summed)
				ns += span->ref;
			else if (task->slices.at[span->ref].state == TASK_RUNNING)
				ns += span->to - span->from;
		}
	}
	return ns;
}

/* How many stutters have no sum within a frame of them. */
static u32 stutters_in_full(const struct timeline *timeline)
{
	u32 count = 0;

	vec_for_each(stutter, &timeline->streams.stutters) {
		bool summed = false;

		vec_for_each(track, &timeline->tracks)
			vec_for_each(span, &track->spans)
				summed |= span->summed &&
					  span->to > stutter->from - stutter->typical_ns &&
					  span->from < stutter->to + stutter->typical_ns;
		count += !summed;
	}
	return count;
}

TEST_F(layout, sums_keep_the_running_time_and_spare_the_stutters_that_there_is_room_for)
{
	struct timeline *tl = &self->timeline;
	s64 running;
	u32 spans;

	game_play(&self->story, &(struct game){
		.pacing = GAME_TIMER, .period = 10 * NSEC_PER_MSEC, .frames = 1000, .jobs = 1,
		.delay_ns = 50 * NSEC_PER_MSEC, .delayed = 50, .every = 100,
	});
	timeline_build(tl, self->story.model, &all, NONE);
	ASSERT_EQ(10, tl->streams.stutters.len);
	running = running_ns(tl);
	spans = tl->spans;
	timeline_free(tl);

	timeline_build(tl, self->story.model, &all, 1000);
	EXPECT_LT(tl->spans, spans - 1000);
	EXPECT_EQ(running, running_ns(tl));
	EXPECT_EQ(0, tl->stutters_cut);
	EXPECT_EQ(10, stutters_in_full(tl));
	timeline_free(tl);

	timeline_build(tl, self->story.model, &all, 100);
	EXPECT_EQ(running, running_ns(tl));
	EXPECT_GT(tl->stutters_cut, 0);
	EXPECT_LT(tl->stutters_cut, 10);
	EXPECT_GE(stutters_in_full(tl), 10 - tl->stutters_cut);
}

TEST_F(layout, no_sum_takes_in_a_long_state_that_the_range_cuts)
{
	struct timeline *tl = &self->timeline;
	struct filter range = FILTER_ALL;
	u32 sums = 0;

	range.from = NSEC_PER_SEC;
	range.to = range.from + 1000 * NSEC_PER_USEC;
	/* Task 7 sleeps until just after the range begins, and from just before it ends. */
	for (int i = 0; i < 999; i++)
		story_event(&self->story, i ? range.from + i * NSEC_PER_USEC : 0, (struct event){
			.type = EVENT_SWITCH,
			.sched_switch = { i % 2 ? 0 : 7, i % 2 ? 7 : 0, TASK_SLEEPING },
		});
	timeline_build(tl, story_end(&self->story, 2 * NSEC_PER_SEC), &range, 100);
	vec_for_each(track, &tl->tracks)
		vec_for_each(span, &track->spans) {
			sums += !!span->summed;
			EXPECT_TRUE(!span->summed || span->to - span->from <= 10 * NSEC_PER_USEC);
		}
	EXPECT_GT(sums, 0);
}

TEST_F(layout, only_jobs_that_ran_are_on_the_ring)
{
	struct story *story = &self->story;

	story_queue(story, 10, FENCE(3, 1));
	story_dep(story, 10, FENCE(3, 1), FENCE(90, 1), 0);
	story_queue(story, 15, FENCE(5, 1));
	story_done(story, 30, FENCE(5, 1), -ESRCH);
	story_queue(story, 40, FENCE(7, 1));
	story_run(story, 45, FENCE(7, 1));
	timeline_build(&self->timeline, story_end(story, 100), &all, NONE);
	EXPECT_STREQ("45-100:2 ", spans_of(&self->timeline, TRACK_RING));
	EXPECT_STREQ("10-100:0 15-30:1 40-100:2 ", spans_of(&self->timeline, TRACK_JOBS));
	EXPECT_STREQ("10-100:0 ", spans_of(&self->timeline, TRACK_FENCES));
}

static void queue_flip(struct story *story, s64 time, u64 id, struct fence_id dep)
{
	story_event(story, time, (struct event){
		.type = EVENT_FLIP_QUEUE,
		.flip = { .id = id, .dev = story_name(story, "card0"), .file = 1, .tgid = 7 },
	});
	story_event(story, time, (struct event){
		.type = EVENT_FLIP_DEP, .flip = { .id = id, .dep = dep },
	});
}

TEST_F(layout, a_flip_that_is_never_shown_waits_until_the_end_with_its_fence)
{
	struct story *story = &self->story;

	queue_flip(story, 10, 1, FENCE(90, 1));
	story_event(story, 20, (struct event){
		.type = EVENT_FENCE_SIGNAL, .fence.id = FENCE(90, 1),
	});
	story_event(story, 30, (struct event){ .type = EVENT_FLIP_DONE, .flip.file = 1 });
	queue_flip(story, 40, 2, FENCE(90, 2));
	timeline_build(&self->timeline, story_end(story, 100), &all, NONE);
	EXPECT_STREQ("10-30:0 40-100:1 ", spans_of(&self->timeline, TRACK_FLIPS));
	EXPECT_STREQ("10-20:0 40-100:1 ", spans_of(&self->timeline, TRACK_FENCES));
}

static Pf__Trace *perfetto_of(const struct model *model)
{
	Pf__Trace *trace;
	size_t size;
	char *bytes;
	FILE *out = open_memstream(&bytes, &size);

	perfetto_write(out, model, &all);
	fclose(out);
	trace = pf__trace__unpack(NULL, size, (const u8 *)bytes);
	free(bytes);
	return trace;
}

TEST_F(layout, a_lock_wait_keeps_its_stack)
{
	struct story *story = &self->story;
	const struct stack_frame stack[] = {
		{ story_name(story, "reserve"), 0x10 }, { story_name(story, "submit\xff"), 0x24 },
	};
	const Pf__DebugAnnotation *found = NULL;

	story_event(story, 90, (struct event){
		.type = EVENT_LOCK_WAIT,
		.lock = { .wait_ns = 40, .caller = stack[0], .depth = 2, .stack = stack },
	});
	self->trace = perfetto_of(story_end(story, 100));
	ASSERT_NE(NULL, self->trace);
	for (size_t i = 0; i < self->trace->n_packet; i++) {
		const Pf__TrackEvent *event = self->trace->packet[i]->track_event;

		if (event && event->n_debug_annotations)
			found = event->debug_annotations[event->n_debug_annotations - 1];
	}
	ASSERT_NE(NULL, found);
	ASSERT_EQ(2, found->n_array_values);
	EXPECT_STREQ("reserve+0x10", found->array_values[0]->string_value);
	EXPECT_STREQ("submit\\xff+0x24", found->array_values[1]->string_value);
}

TEST_F(layout, perfetto_is_told_the_clock_if_it_has_it)
{
	static const char *const clocks[] = { "local", [3] = "mono", [5] = "mono_raw", "boot" };
	struct story *story = &self->story;

	story_queue(story, 10, FENCE(3, 1));
	for (u32 id = 0; id < ARRAY_SIZE(clocks); id++) {
		const Pf__ClockSnapshot *snapshot;
		Pf__Trace *trace;

		if (!clocks[id])
			continue;
		story->info.clock = story_name(story, clocks[id]);
		trace = perfetto_of(story_end(story, 100));
		snapshot = trace->packet[0]->clock_snapshot;
		EXPECT_EQ(id, snapshot ? snapshot->primary_trace_clock : 0);
		EXPECT_EQ(id, snapshot ? snapshot->clocks[0]->clock_id : 0);
		EXPECT_EQ(id, trace->packet[trace->n_packet - 1]->timestamp_clock_id);
		pf__trace__free_unpacked(trace, NULL);
	}
}

TEST_F(layout, perfetto_ranks_the_gpu_and_its_clients_first)
{
	struct story *story = &self->story;
	const Pf__TrackDescriptor *root;
	char order[100] = "";
	int rank = -1;

	story_queue(story, 10, FENCE(3, 1));
	story_run(story, 20, FENCE(3, 1));
	story_as(story, 2, "daemon");
	story_event(story, 30, (struct event){ .type = EVENT_LOCK_WAIT, .lock.wait_ns = 5 });
	self->trace = perfetto_of(story_end(story, 100));
	root = self->trace->packet[0]->track_descriptor;
	EXPECT_TRUE(root->has_uuid && !root->uuid);
	EXPECT_EQ(3, root->child_ordering);
	EXPECT_EQ(1, root->process_ordering);
	for (size_t i = 1; i < self->trace->n_packet; i++) {
		const Pf__TrackDescriptor *track = self->trace->packet[i]->track_descriptor;

		if (!track || track->parent_uuid || track->thread)
			continue;
		EXPECT_LT(rank, track->sibling_order_rank);
		rank = track->sibling_order_rank;
		strncat(order, track->process ? track->process->process_name : track->name, 4);
	}
	EXPECT_STREQ("cardgamedaem", order);
}

static void mark(struct story *story, s64 time, enum marker_kind kind, s64 value)
{
	story_event(story, time, (struct event){
		.type = EVENT_MARKER,
		.marker = { kind, story_name(story, "load"), PID_UNKNOWN, value },
	});
}

TEST_F(layout, markers_that_cross_get_separate_tracks)
{
	struct story *story = &self->story;
	u64 track_at[101] = {};

	mark(story, 10, MARKER_ASYNC_BEGIN, 1);
	mark(story, 20, MARKER_ASYNC_BEGIN, 2);
	mark(story, 30, MARKER_ASYNC_END, 1);
	mark(story, 40, MARKER_ASYNC_END, 2);
	self->trace = perfetto_of(story_end(story, 100));
	ASSERT_NE(NULL, self->trace);
	for (size_t i = 0; i < self->trace->n_packet; i++) {
		const Pf__TracePacket *packet = self->trace->packet[i];

		if (packet->track_event)
			track_at[packet->timestamp] = packet->track_event->track_uuid;
	}
	EXPECT_NE(track_at[10], track_at[20]);
	EXPECT_EQ(track_at[10], track_at[30]);
	EXPECT_EQ(track_at[20], track_at[40]);
}

TEST_HARNESS_MAIN
