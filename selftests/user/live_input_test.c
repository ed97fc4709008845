// SPDX-License-Identifier: GPL-2.0
/* Pages that arrive a few at a time produce the same events as the complete file. */
#include <limits.h>
#include <sys/stat.h>

#include "kselftest_harness.h"

#include "input/input.h"
#include "user/faithful.h"
#include "util/cursor.h"
#include "util/os.h"

#define PAGE_BYTES	1024
#define STEP_NS		(3 * NSEC_PER_MSEC)

FIXTURE(live) {
	char dir[32];
	struct gen gen;
	struct loaded loaded;
	struct live *live;
	struct span cpus[GEN_CPUS];	/* the pages that are still to come */
};

FIXTURE_SETUP(live)
{
	strcpy(self->dir, "/tmp/gpuline-live.XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->dir));
}

FIXTURE_TEARDOWN(live)
{
	char command[64];

	live_close(self->live);
	loaded_free(&self->loaded);
	gen_free(&self->gen);
	snprintf(command, sizeof(command), "rm -r %s", self->dir);
	EXPECT_EQ(0, system(command));
}

static struct span whole_file(const struct gen *gen)
{
	return (struct span){ gen->data, gen->size };
}

/* Copies a format out of the file, to where tracefs has it. */
static bool save_format(FIXTURE_DATA(live) * self, const struct gen_format *format)
{
	const char *const parts[] = { "events", format->system, format->name };
	const char *text;
	char path[PATH_MAX], *end = stpcpy(path, self->dir), name[64];
	FILE *file;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		end += sprintf(end, "/%s", parts[i]);
		mkdir(path, 0700);
	}
	strcpy(end, "/format");
	snprintf(name, sizeof(name), "name: %s\n", format->name);
	text = span_find(whole_file(&self->gen), name);
	file = fopen(path, "w");
	return file && fwrite(text, load_u64(text - 8, HOST_BIG_ENDIAN), 1, file) && !fclose(file);
}

static void begin(struct __test_metadata *_metadata, FIXTURE_DATA(live) * self,
		  struct gen_config config)
{
	struct input_config input;
	struct event_sink sink = loaded_begin(&self->loaded, &input);
	struct cursor index = { .swap = HOST_BIG_ENDIAN };

	config.page_size = PAGE_BYTES;
	config.narrow = sizeof(long) == 4;
	gen_make(&self->gen, &config);
	ASSERT_EQ(0, live_open(&self->live, self->dir, &input, &sink));
	for (const struct gen_format *format = gen_formats; format < gen_formats + GEN_KINDS;
	     format++) {
		if (!(format->family & config.events))
			continue;
		ASSERT_TRUE(save_format(self, format));
		live_add_event(self->live, format->system, format->name);
	}
	ASSERT_EQ(0, live_add_buffer(self->live, "jobs", PAGE_BYTES, EVENTS_JOBS));

	index.rest = whole_file(&self->gen);
	span_eat_through(&index.rest, "flyrecord");
	cursor_string(&index);
	for (u32 cpu = 0; cpu < GEN_CPUS; cpu++) {
		self->cpus[cpu].at = self->gen.data + cursor_number(&index, sizeof(u64));
		self->cpus[cpu].len = cursor_number(&index, sizeof(u64));
	}
}

/* Feeds the pages that have begun by @now, and delivers the events until then. */
static void step(struct __test_metadata *_metadata, FIXTURE_DATA(live) * self, s64 now)
{
	for (u32 cpu = 0; cpu < GEN_CPUS; cpu++) {
		struct span *pages = &self->cpus[cpu];

		for (; pages->len && (s64)load_u64(pages->at, HOST_BIG_ENDIAN) <= now;
		     span_skip(pages, PAGE_BYTES))
			ASSERT_EQ(0, live_add_pages(self->live, 0, cpu, pages->at, PAGE_BYTES));
	}
	live_deliver(self->live, now);
}

static void play(struct __test_metadata *_metadata, FIXTURE_DATA(live) * self)
{
	s64 end = self->gen.jobs[self->gen.config.jobs - 1].done;
	u32 queued = 0;

	for (s64 now = GEN_START; now < end + NSEC_PER_SEC; now += STEP_NS) {
		step(_metadata, self, now);
		ASSERT_EQ(now, live_info(self->live)->end);
		while (queued < self->gen.config.jobs && self->gen.jobs[queued].queued <= now)
			queued++;
		if (!self->gen.lost)
			ASSERT_EQ(queued, self->loaded.counts[EVENT_JOB_QUEUE]);
	}
	ASSERT_EQ(0, live_finish(self->live));
	self->loaded.info = live_info(self->live);
	model_finalize(self->loaded.model, self->loaded.info);
	EXPECT_STREQ("", faithful_in_part(&self->loaded, &self->gen) ?: "");
}

TEST_F(live, events_come_up_to_the_watermark)
{
	begin(_metadata, self, (struct gen_config){ .jobs = 400, .events = GEN_OURS | GEN_SCHED });
	play(_metadata, self);
	EXPECT_EQ(400, self->loaded.counts[EVENT_JOB_DONE]);
	EXPECT_EQ(0, self->loaded.counts[EVENT_LOST]);
}

TEST_F(live, a_loss_is_reported_and_counted)
{
	begin(_metadata, self, (struct gen_config){
		.jobs = 400, .events = GEN_OURS, .lossy_cpus = BIT(2),
		.lost_from = GEN_START + 9 * NSEC_PER_MSEC,
		.lost_to = GEN_START + 15 * NSEC_PER_MSEC,
	});
	play(_metadata, self);
	EXPECT_EQ(1, self->loaded.counts[EVENT_LOST]);
	EXPECT_EQ(self->gen.lost, self->loaded.info->lost_events);
}

/* Every client queues jobs in each third of the trace. It is named again only once forgotten. */
static void check_forgetting(struct __test_metadata *_metadata, FIXTURE_DATA(live) * self)
{
	const u64 *sent = &self->loaded.counts[EVENT_TASK];
	u64 named;

	step(_metadata, self, self->gen.jobs[199].queued);
	named = *sent;
	ASSERT_LT(0, named);
	step(_metadata, self, self->gen.jobs[399].queued);
	EXPECT_EQ(named, *sent);
	live_forget_tasks(self->live);
	step(_metadata, self, self->gen.jobs[599].queued);
	EXPECT_EQ(2 * named, *sent);
}

TEST_F(live, forgotten_tasks_are_named_again_by_their_events)
{
	begin(_metadata, self, (struct gen_config){ .jobs = 600, .events = GEN_CONTEXT });
	check_forgetting(_metadata, self);
}

TEST_F(live, forgotten_tasks_are_looked_up_again)
{
	s32 own = getpid();

	if (!os_sees_kernel_pids())
		SKIP(return, "this is a pid namespace, where /proc is not asked");
	begin(_metadata, self, (struct gen_config){ .jobs = 600, .events = GEN_OURS });
	/* Every client becomes this process. No other word of the pages has a client's pid. */
	for (u32 cpu = 0; cpu < GEN_CPUS; cpu++) {
		for (size_t at = 0; at < self->cpus[cpu].len; at += sizeof(own)) {
			char *word = (char *)self->cpus[cpu].at + at;

			if (load_u32(word, false) - 1000 < 8)
				memcpy(word, &own, sizeof(own));
		}
	}
	check_forgetting(_metadata, self);
}

TEST_HARNESS_MAIN
