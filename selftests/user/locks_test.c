// SPDX-License-Identifier: GPL-2.0
/* Adding up lock waits, and pairing the kernel's own lock events. */
#include "kselftest_harness.h"
#include "analysis/locks/locks.h"
#include "input/input.h"
#include "output/top.h"
#include "story.h"

#define MUTEX		GPULINE_LOCK_MUTEX
#define SPIN		GPULINE_LOCK_SPIN
#define THRESHOLD	50000

/* tell() gives it its weight. */
#define WAIT(story, function, ns, ...) ((struct event_lock){				\
	.caller = { story_name(story, function) }, .wait_ns = (ns), __VA_ARGS__		\
})

static s64 now = NSEC_PER_SEC;

static void tell(struct story *story, enum event_type type, struct event_lock lock)
{
	lock.weight_ns = lock.flags & GPULINE_LOCK_SAMPLED ? THRESHOLD : lock.wait_ns;
	lock.owner_pid = lock.owner_pid ?: PID_UNKNOWN;
	now += lock.wait_ns;
	story_event(story, now, (struct event){ .type = type, .lock = lock });
}

static void ended(struct story *story, struct event_lock lock)
{
	tell(story, EVENT_LOCK_WAIT, lock);
}

static struct lock_summary summarise(struct story *story, struct lock_query query)
{
	struct lock_summary summary = {};

	lock_summary_build(&summary, story_end(story, now), &query);
	return summary;
}

#define QUERY(...) ((struct lock_query){ .filter.common = FILTER_ALL, __VA_ARGS__ })

TEST(exact_figures)
{
	struct lock_summary summary;
	const s64 *figures;
	struct story story;

	story_begin(&story);
	for (int i = 200; i; i--)
		ended(&story, WAIT(&story, "f", i * 10L, .flags = MUTEX |
				   (i > 190 ? GPULINE_LOCK_SLEPT : 0)));
	summary = summarise(&story, QUERY());

	ASSERT_EQ(1, summary.rows.len);
	figures = summary.rows.at[0].figures;
	EXPECT_EQ(200, figures[LOCK_COUNT]);
	EXPECT_EQ(201000, figures[LOCK_TOTAL]);
	EXPECT_EQ(1005, figures[LOCK_MEAN]);
	EXPECT_EQ(1000, figures[LOCK_P50]);
	EXPECT_EQ(1980, figures[LOCK_P99]);
	EXPECT_EQ(2000, figures[LOCK_MAX]);
	EXPECT_EQ(19550, summary.rows.at[0].slept_ns);
	EXPECT_FALSE(summary.estimated);
	lock_summary_free(&summary);
	story_free(&story);
}

TEST(top_says_why_a_caller_has_two_rows)
{
	struct lock_summary locks;
	struct summary summary;
	struct story story;
	char text[1024];
	FILE *out = fmemopen(text, sizeof(text), "w");

	story_begin(&story);
	ended(&story, WAIT(&story, "f", 200, .flags = MUTEX));
	ended(&story, WAIT(&story, "f", 100, .flags = MUTEX, .ret = -35));
	locks = summarise(&story, QUERY());
	summary_make(&summary, story.model, &(const struct filter)FILTER_ALL);
	top_write(&(struct top_view){ &summary, &locks, &(struct watch){} }, 0, out);
	fclose(out);
	EXPECT_STREQ("LOCK CALLER  WAITS   TOTAL     MAX  TYPE   RESULT\n"
		     "f                1  200 ns  200 ns  mutex\n"
		     "f                1  100 ns  100 ns  mutex  backoff\n",
		     strstr(text, "LOCK CALLER") ?: "");
	summary_free(&summary);
	lock_summary_free(&locks);
	story_free(&story);
}

static bool near(s64 expected, s64 actual)
{
	return llabs(actual - expected) <= expected / 10;
}

/* Waits spread evenly over 5..85 us, sampled as the module does. */
TEST(samples_stand_for_the_rest)
{
	const u32 count = 20000;
	struct lock_summary summary;
	s64 total = 0, long_ones = 0;
	struct story story;
	u64 seed = 1;

	story_begin(&story);
	for (u32 i = 0; i < count; i++) {
		s64 ns = 5000 + story_random(&seed, 80000);

		total += ns;
		long_ones += ns >= THRESHOLD;
		if (ns >= THRESHOLD)
			ended(&story, WAIT(&story, "f", ns));
		else if (story_random(&seed, THRESHOLD) < ns)
			ended(&story, WAIT(&story, "f", ns, .flags = GPULINE_LOCK_SAMPLED));
	}

	summary = summarise(&story, QUERY());
	ASSERT_EQ(1, summary.rows.len);
	EXPECT_TRUE(summary.estimated);
	EXPECT_FALSE(near(count, summary.rows.at[0].recorded));
	EXPECT_TRUE(near(count, summary.count));
	EXPECT_TRUE(near(total, summary.total_ns));
	EXPECT_TRUE(near(45000, summary.rows.at[0].figures[LOCK_P50]));
	lock_summary_free(&summary);

	summary = summarise(&story, QUERY(.filter.exact = true));
	EXPECT_FALSE(summary.estimated);
	EXPECT_EQ(long_ones, summary.count);
	lock_summary_free(&summary);
	story_free(&story);
}

TEST(results_and_nested_waits_stay_apart)
{
	static const char * const order[] = {
		"acquired", "backoff", "interrupted", "timeout", "acquired"
	};
	struct lock_summary summary;
	struct story story;

	story_begin(&story);
	ended(&story, WAIT(&story, "f", 1, .flags = SPIN | GPULINE_LOCK_NESTED));
	ended(&story, WAIT(&story, "f", 10000, .flags = MUTEX));
	ended(&story, WAIT(&story, "f", 1000, .flags = MUTEX, .ret = -35));
	ended(&story, WAIT(&story, "f", 100, .flags = MUTEX, .ret = -4));
	ended(&story, WAIT(&story, "f", 10, .ret = -62));
	summary = summarise(&story, QUERY(.key = LOCK_BY_TASK));

	ASSERT_EQ(ARRAY_SIZE(order), summary.rows.len);
	for (u32 i = 0; i < summary.rows.len; i++)
		EXPECT_STREQ(order[i], lock_result(summary.rows.at[i].first));
	EXPECT_EQ(4, summary.count);
	EXPECT_EQ(11110, summary.total_ns);
	lock_summary_free(&summary);
	story_free(&story);
}

TEST(an_interrupt_is_not_its_task)
{
	struct lock_query query = QUERY(.key = LOCK_BY_TASK);
	struct lock_summary summary;
	struct story story;

	story_begin(&story);
	story_as(&story, 7, "bystander");
	ended(&story, WAIT(&story, "f", 100, .flags = SPIN));
	ended(&story, WAIT(&story, "f", 20, .flags = SPIN | GPULINE_LOCK_IRQ));

	summary = summarise(&story, query);
	EXPECT_EQ(2, summary.rows.len);
	lock_summary_free(&summary);

	query.filter.common.pid = 7;
	summary = summarise(&story, query);
	EXPECT_EQ(100, summary.total_ns);
	lock_summary_free(&summary);
	story_free(&story);
}

/* Someone else asked for the open waits in mid-trace. */
TEST(only_the_last_word_on_a_pending_wait_counts)
{
	struct lock_summary summary;
	struct story story;

	story_begin(&story);
	story_as(&story, 7, "freed");
	tell(&story, EVENT_LOCK_PENDING, WAIT(&story, "f", 10, .lock = 1, .flags = MUTEX));
	story_as(&story, 8, "stuck");
	tell(&story, EVENT_LOCK_PENDING, WAIT(&story, "g", 20, .lock = 1, .flags = MUTEX));
	story_as(&story, 7, "freed");
	ended(&story, WAIT(&story, "f", 300, .lock = 1, .flags = MUTEX));
	story_as(&story, 8, "stuck");
	tell(&story, EVENT_LOCK_PENDING, WAIT(&story, "g", 4000, .lock = 1, .flags = MUTEX));

	summary = summarise(&story, QUERY());
	EXPECT_EQ(300, summary.total_ns);
	ASSERT_EQ(1, summary.pending.len);
	EXPECT_EQ(4000, lock_wait_ns(summary.pending.at[0]));
	lock_summary_free(&summary);

	summary = summarise(&story, QUERY(.pending = true));
	EXPECT_EQ(4000, summary.total_ns);
	lock_summary_free(&summary);
	story_free(&story);
}

/* Whatever the evidence says, and however it conflicts, dividing waits neither adds nor loses. */
TEST(holders_share_all_the_waiting)
{
	static const u32 flags[] = {
		MUTEX, MUTEX | GPULINE_LOCK_SLEPT,
		MUTEX | GPULINE_LOCK_SLEPT | GPULINE_LOCK_SAMPLED,
		GPULINE_LOCK_READ | GPULINE_LOCK_SLEPT, SPIN,
	};

	for (u64 round = 1; round <= 20; round++) {
		struct lock_summary whole, divided;
		struct story story;
		u64 seed = round;
		s64 total = 0;

		story_begin(&story);
		for (int i = 0; i < 300; i++) {
			now += story_random(&seed, 200);
			story_as(&story, 1 + (s32)story_random(&seed, 6), "task");
			story_event(&story, now, (struct event){
				.type = story_random(&seed, 2) ? EVENT_LOCK_WAIT :
								 EVENT_LOCK_HOLDER,
				.lock = WAIT(&story, "f", story_random(&seed, 20000),
					     .lock = story_random(&seed, 2), .weight_ns = THRESHOLD,
					     .flags = flags[story_random(&seed, ARRAY_SIZE(flags))],
					     .owner_pid = (s32)story_random(&seed, 7)),
			});
		}
		whole = summarise(&story, QUERY());
		divided = summarise(&story, QUERY(.key = LOCK_BY_OWNER));
		vec_for_each(row, &divided.rows) {
			EXPECT_GE(row->figures[LOCK_TOTAL], 0);
			total += row->figures[LOCK_TOTAL];
		}
		EXPECT_GT(divided.rows.len, 2);
		EXPECT_EQ(whole.total_ns, total);
		EXPECT_EQ(whole.count, divided.count);
		lock_summary_free(&whole);
		lock_summary_free(&divided);
		story_free(&story);
	}
}

TEST(lists)
{
	struct cpu_list cpus;
	u64 kinds;

	EXPECT_TRUE(lock_types_parse(&kinds, "mutex,rwsem:W,percpu-rwsem"));
	EXPECT_FALSE(lock_types_parse(&kinds, "mut"));
	EXPECT_FALSE(lock_types_parse(&kinds, "mutex,"));
	EXPECT_FALSE(lock_types_parse(&kinds, ""));
	EXPECT_TRUE(cpu_list_parse(&cpus, "0,2-3,17"));
	EXPECT_FALSE(cpu_list_parse(&cpus, "3-2"));
	EXPECT_FALSE(cpu_list_parse(&cpus, "1,"));
	EXPECT_FALSE(cpu_list_parse(&cpus, "1-"));
	EXPECT_FALSE(cpu_list_parse(&cpus, "-1"));
}

#define TASKS	5
#define DEPTH	3

/* Tasks that wait at random, one lock inside another, in the kernel's text. */
struct simulation {
	FILE *out;
	u64 seed;
	s64 time;
	struct {
		u32 depth;
		s64 since[DEPTH];
	} tasks[TASKS];
	s64 waited[DEPTH];
	u32 ended[DEPTH], open, misnested;
};

static void put_event(struct simulation *sim, u32 task, const char *text)
{
	fprintf(sim->out, "  worker-%u [%03u] ..... %" PRId64 ".%06" PRId64 ": %s\n", task + 1,
		story_random(&sim->seed, 4), sim->time / 1000000, sim->time % 1000000, text);
}

/* The first two levels share an address, as a semaphore and its spinlock do. */
static void simulate_step(struct simulation *sim)
{
	static const char * const begins[DEPTH] = {
		"contention_begin: 00000000000000a0 (flags=SPIN|MUTEX)",
		"contention_begin: 00000000000000a0 (flags=SPIN|WRITE)",
		"contention_begin: 00000000000000b0 (flags=SPIN)",
	};
	u32 task = story_random(&sim->seed, TASKS), choice = story_random(&sim->seed, 5);
	u32 *depth = &sim->tasks[task].depth;

	sim->time += 1 + story_random(&sim->seed, 100);
	if (*depth == 1 && !choice) {
		put_event(sim, task, "contention_begin: 00000000000000a0 (flags=MUTEX)");
	} else if (*depth < DEPTH && choice < 3) {
		put_event(sim, task, begins[*depth]);
		sim->tasks[task].since[(*depth)++] = sim->time;
		sim->open++;
	} else if (*depth) {
		put_event(sim, task, *depth == DEPTH ? "contention_end: 00000000000000b0 (ret=0)" :
						       "contention_end: 00000000000000a0 (ret=0)");
		--*depth;
		sim->waited[*depth] += (sim->time - sim->tasks[task].since[*depth]) * 1000;
		sim->ended[*depth]++;
		sim->open--;
	} else {
		/* The end of a wait that began before the trace. */
		put_event(sim, task, "contention_end: 00000000000000a0 (ret=0)");
	}
}

static void take_wait(void *context, const struct event *event)
{
	struct simulation *sim = context;
	u32 flags = event->lock.flags, level;

	if (event->type == EVENT_LOCK_PENDING)
		sim->open--;
	if (event->type != EVENT_LOCK_WAIT)
		return;

	level = flags & MUTEX ? 0 : flags & GPULINE_LOCK_WRITE ? 1 : 2;
	sim->waited[level] -= event->lock.wait_ns;
	sim->ended[level]--;
	sim->misnested += !level != !(flags & GPULINE_LOCK_NESTED);
}

TEST(every_begin_meets_its_end)
{
	for (u64 seed = 1; seed <= 20; seed++) {
		struct simulation sim = { tmpfile(), seed, 1000000 };
		struct diag diag = {};
		struct input_config config = { names_new(), &diag, EVENTS_LOCKS };
		struct input *input;
		char path[32];

		ASSERT_NE(NULL, sim.out);
		for (int i = 0; i < 500; i++)
			simulate_step(&sim);
		fflush(sim.out);
		ASSERT_GT(sim.ended[DEPTH - 1], 0);

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(sim.out));
		ASSERT_EQ(0, input_open(&input, path, &config));
		ASSERT_EQ(0, input_read(input, &(struct event_sink){ take_wait, &sim }));
		for (int level = 0; level < DEPTH; level++) {
			EXPECT_EQ(0, sim.ended[level]);
			EXPECT_EQ(0, sim.waited[level]);
		}
		EXPECT_EQ(0, sim.open);
		EXPECT_EQ(0, sim.misnested);

		input_close(input);
		names_free(config.names);
		diag_free(&diag);
		fclose(sim.out);
	}
}

TEST_HARNESS_MAIN
