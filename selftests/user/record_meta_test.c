// SPDX-License-Identifier: GPL-2.0
/* The metadata that the recorder adds to a trace, and its table of tasks. */
#include "record/scan/scan.h"
#include "trace/meta.h"

#include "kselftest_harness.h"
#include "story.h"

FIXTURE(notes) {
	struct names *names;
	struct diag diag;
	struct meta meta;
	u64 seed;
};

FIXTURE_SETUP(notes)
{
	self->names = names_new();
	self->seed = 1;
	meta_init(&self->meta, self->names);
	for (int i = 0; i < 2; i++)
		*vec_add(&self->meta.buffers) = (struct meta_buffer){
			meta_name(&self->meta, i ? "busy" : "rare"), RECORD_MARKERS, 1
		};
}

FIXTURE_TEARDOWN(notes)
{
	meta_free(&self->meta);
	names_free(self->names);
	diag_free(&self->diag);
}

static u32 random_name(FIXTURE_DATA(notes) * self)
{
	char text[COMM_SIZE] = "";

	for (u32 i = story_random(&self->seed, COMM_SIZE); i--;)
		text[i] = "\\x0a\t\n\r ,|\xff"[story_random(&self->seed, 11)];
	return meta_name(&self->meta, text);
}

TEST_F(notes, metadata_survives_any_name)
{
	struct meta *meta = &self->meta, back;
	struct bytebuf first = {}, second = {};

	meta->host = random_name(self);
	meta->buffers.at[1].lost = 7;
	for (s32 i = 0; i < 200; i++) {
		struct meta_task *task = vec_add(&meta->tasks);

		*task = (struct meta_task){ i, i - 1 };
		snprintf(task->comm, COMM_SIZE, "%s",
			 names_get(self->names, random_name(self)) ?: "");
		*vec_add(&meta->devices) = (struct trace_device){
			random_name(self), random_name(self)
		};
		*vec_add(&meta->cpus) = (struct trace_cpu){ random_name(self), i % 2 };
		*vec_add(&meta->counters) = (struct trace_counter){
			random_name(self), random_name(self), i, random_name(self)
		};
		meta_interrupt(meta, (struct interruption){
			i, i % 2 ? TIME_MAX : i + 1, i % RECORD_DEFAULT, "a\tcause",
		});
	}
	meta_write_fixed(meta, &first);
	meta_write_progress(meta, &first);
	meta_write_result(meta, &first);
	meta_init(&back, self->names);
	meta_parse(&back, first.at, first.len, &self->diag);
	meta_write_fixed(&back, &second);
	meta_write_progress(&back, &second);
	meta_write_result(&back, &second);
	EXPECT_STREQ(first.at, second.at);
	/* A spool repeats the lines, and the last gap stands for those that found no room. */
	meta_parse(&back, first.at, first.len, &self->diag);
	ASSERT_EQ(meta->interruptions.len, back.interruptions.len);
	EXPECT_EQ(1, back.interruptions.at->to);
	EXPECT_EQ(RECORD_DEFAULT, back.interruptions.at[back.interruptions.len - 1].groups);
	EXPECT_EQ(0, memcmp(meta->devices.at, back.devices.at, 200 * sizeof(*back.devices.at)));
	EXPECT_EQ(0, memcmp(meta->tasks.at, back.tasks.at, 200 * sizeof(*back.tasks.at)));
	EXPECT_EQ(0U, self->diag.warnings.len);
	meta_free(&back);
	vec_free(&first);
	vec_free(&second);
}

static u32 warnings_from(FIXTURE_DATA(notes) * self, const char *text)
{
	diag_free(&self->diag);
	meta_parse(&self->meta, text, strlen(text), &self->diag);
	return self->diag.warnings.len;
}

TEST_F(notes, metadata_can_grow)
{
	EXPECT_EQ(0U, warnings_from(self, "gpuline\t1\nnew-key\t3\nend\t5\tnew field\n"));
	EXPECT_EQ(5, self->meta.end);
	EXPECT_EQ(1U, warnings_from(self, "gpuline\t2\nend\t6\n"));
	EXPECT_EQ(5, self->meta.end);
	EXPECT_EQ(1U,
		  warnings_from(self, "cpu\t99999999\nlost\t9\t1\nbuffer\t7\nend\t-5\nend\t7\n"));
	EXPECT_EQ(7, self->meta.end);
	EXPECT_EQ(0U, self->meta.cpus.len);
}

static void ignore_entry(void *context, const struct task_entry *entry)
{
}

/* No process has a pid this high. */
#define GONE	5000000

TEST_F(notes, tasks_are_named_in_time_order_and_forgotten_in_the_end)
{
	struct task_table tasks = {};

	vec_push(&tasks.changes, (struct task_change){ 3, GONE + 1, -1, false, "render" });
	vec_push(&tasks.changes, (struct task_change){ 2, GONE + 1, GONE, true, "game" });
	vec_push(&tasks.changes, (struct task_change){ 1, GONE, 1, false, "game" });
	task_table_activate(&tasks, GONE + 1);
	for (s32 i = 4; i < 100000; i++) {
		vec_push(&tasks.changes, (struct task_change){ i, GONE + i, 1, false, "cc1" });
		if (!(i % 1000))
			task_table_apply(&tasks, i, ignore_entry, NULL);
	}
	task_table_export(&tasks, NULL, &self->meta);
	EXPECT_GT(30000U, self->meta.tasks.len);
	EXPECT_STREQ("render", self->meta.tasks.at[0].comm);
	EXPECT_EQ(GONE, self->meta.tasks.at[0].tgid);
	task_table_free(&tasks);
}

TEST_HARNESS_MAIN
