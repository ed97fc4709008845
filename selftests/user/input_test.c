// SPDX-License-Identifier: GPL-2.0
/* Every dialect, in every container, reproduces the generated workload. */
#include "kselftest_harness.h"

#include "input/text/text.h"
#include "trace/drivers.h"
#include "user/faithful.h"

#define ALL_JOBS	(GEN_OURS | GEN_SCHED | GEN_OLD | GEN_AMDGPU)
#define AROUND		(GEN_SIGNALS | GEN_CONTEXT)

FIXTURE(trace) {
	struct gen gen;
	struct loaded loaded;
};

FIXTURE_SETUP(trace)
{
}

static void unload(FIXTURE_DATA(trace) * self)
{
	loaded_free(&self->loaded);
	gen_free(&self->gen);
}

FIXTURE_TEARDOWN(trace)
{
	unload(self);
}

static const char *load(FIXTURE_DATA(trace) * self, struct gen_config config)
{
	unload(self);
	config.jobs = config.jobs ?: 200;
	gen_make(&self->gen, &config);
	loaded_from_memory(&self->loaded, self->gen.data, self->gen.size);
	return faithful_in_full(&self->loaded, &self->gen) ?: "";
}

static const char *job_source(const struct loaded *loaded)
{
	vec_for_each(source, &loaded->info->sources)
		if (source->jobs)
			return source->key;
	return "";
}

TEST_F_TIMEOUT(trace, each_dialect_in_each_container, PATIENCE)
{
	for (u32 family = GEN_OURS; family <= GEN_AMDGPU; family <<= 1) {
		for (int container = 0; container < GEN_CONTAINERS; container++) {
			struct gen_config config = {
				.seed = family + container, .events = family | AROUND,
				.container = container, .one_device = family == GEN_AMDGPU,
			};

			EXPECT_STREQ("", load(self, config))
				TH_LOG("family %u, container %d", family, container);
		}
	}
}

TEST_F(trace, each_machine)
{
	for (u32 kind = 0; kind < 2 * 2 * 2 * 3 * 2; kind++) {
		struct gen_config config = {
			.seed = kind, .events = GEN_OURS | AROUND,
			.big_endian = kind & 1, .narrow = kind & 2, .instance = kind & 4,
			.container = kind & 8 ? GEN_V6 : GEN_V7_ZSTD,
			.page_size = 4096 << 2 * (kind / 16),
		};

		EXPECT_STREQ("", load(self, config))
			TH_LOG("kind %u", kind);
		EXPECT_EQ(200, self->loaded.counts[EVENT_SWITCH]);
	}
}

TEST_F(trace, the_best_dialect_reports_each_job_once)
{
	static const char *const best[] = { "gpuline", "drm_sched", "drm_sched_old", "amdgpu" };

	for (u32 i = 0; i < 2 * ARRAY_SIZE(best); i++) {
		struct gen_config config = {
			.events = (ALL_JOBS & -BIT(i / 2)) | GEN_SIGNALS, .one_device = true,
			.container = i % 2 ? GEN_TRACEFS : GEN_V7_ZSTD,
		};

		ASSERT_STREQ("", load(self, config));
		EXPECT_STREQ(best[i / 2], job_source(&self->loaded));
		EXPECT_EQ(ARRAY_SIZE(best) - i / 2 + 1, self->loaded.info->sources.len);
	}
}

TEST_F(trace, old_events_need_no_signals)
{
	for (u32 workers = 0; workers < 2; workers++)
		EXPECT_STREQ("", load(self, (struct gen_config){
			.events = GEN_OLD, .workers = workers, .one_device = true,
		}));
	/* Only a job that another depends on gets its name. */
	EXPECT_NE(0, self->loaded.model->jobs.at[199].fence.context & FENCE_UNNAMED);
	EXPECT_LT(50, self->loaded.counts[EVENT_JOB_NAMED]);
}

TEST_F(trace, amdgpu_names_the_jobs_of_the_old_events)
{
	ASSERT_STREQ("", load(self, (struct gen_config){ .events = GEN_OLD | GEN_AMDGPU }));
	EXPECT_EQ(200, self->loaded.counts[EVENT_JOB_NAMED]);
}

/* Makes the ring's name a pointer in the formats, as it was before Linux 5.19. */
static int load_with_pointers(FIXTURE_DATA(trace) * self, u32 events)
{
	static const char string[] = "__data_loc char[] name;";
	static const char pointer[] = "const char *      name;";
	struct gen *gen = &self->gen;

	unload(self);
	gen_make(gen, &(struct gen_config){
		.jobs = 20, .events = events | GEN_SIGNALS, .narrow = true, .one_device = true,
	});
	for (char *at; (at = memmem(gen->data, gen->size, string, strlen(string)));)
		memcpy(at, pointer, sizeof(pointer) - 1);
	return loaded_from_memory(&self->loaded, gen->data, gen->size);
}

TEST_F(trace, old_events_whose_ring_is_a_pointer)
{
	EXPECT_GT(0, load_with_pointers(self, GEN_OLD));
	EXPECT_TRUE(loaded_says(&self->loaded, "before Linux 5.19 it is a pointer"));
	EXPECT_EQ(0, self->loaded.diag.warnings.len);

	/* Beside amdgpu's events, or as formats that are never used, they do no harm. */
	for (u32 old = 0; old <= GEN_OLD; old += GEN_OLD) {
		ASSERT_EQ(0, load_with_pointers(self, GEN_AMDGPU | old));
		EXPECT_STREQ("", faithful_in_full(&self->loaded, &self->gen) ?: "");
	}
}

TEST_F(trace, an_event_that_lacks_a_field_is_warned_of)
{
	char *field;

	gen_make(&self->gen, &(struct gen_config){ .jobs = 200, .events = GEN_OURS | AROUND });
	field = memmem(self->gen.data, self->gen.size, " crtc;", strlen(" crtc;"));
	ASSERT_NE(NULL, field);
	field[1] = 'x';
	ASSERT_EQ(0, loaded_from_memory(&self->loaded, self->gen.data, self->gen.size));
	EXPECT_TRUE(loaded_says(&self->loaded, "drm_vblank_event is left out"));
	EXPECT_EQ(0, self->loaded.counts[EVENT_VBLANK]);
	EXPECT_EQ(200, self->loaded.model->jobs.len);
}

TEST_F(trace, events_in_two_instances_count_once)
{
	for (u32 family = GEN_OURS; family <= GEN_OLD; family <<= 1)
		EXPECT_STREQ("", load(self, (struct gen_config){
			.events = family | AROUND, .instance = true, .twice = true,
		}));
}

TEST_F(trace, old_events_notice_two_devices)
{
	for (u32 i = 0; i < 8; i++) {
		struct gen_config config = {
			.seed = i, .events = GEN_OLD | GEN_SIGNALS, .jobs = 600,
			.workers = i & 1, .one_device = i & 2,
		};

		ASSERT_STREQ("", load(self, config));
		vec_for_each(ring, &self->loaded.model->rings)
			EXPECT_EQ(config.one_device ? RING_IN_ORDER : RING_AMBIGUOUS, ring->mode);
	}
}

TEST_F(trace, gpuvis_says_which_threads_are_one_process)
{
	static const u16 options[] = { 0, 8, 32 };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const struct model *model;

		load(self, (struct gen_config){ .events = GEN_SCHED, .tgids_option = options[i] });
		model = self->loaded.model;
		EXPECT_EQ(options[i] ? 1000 : 1001,
			  task_pid(model, model->tasks.at[task_find(model, 1001)].process));
	}
}

TEST_F(trace, task_names_can_be_anything)
{
	static const char *const names[] = {
		"Web Content", "a-1", "x-12 [003] y", "[pool:2]", "a: b: c", "(sd-pam) (12)",
		"渲染线程", "> quote", "# hash", "1.000000: x:", "a pid=3", "9", "a:1 [2] S",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		for (int container = GEN_TRACEFS; container < GEN_CONTAINERS; container++) {
			struct gen_config config = {
				.events = GEN_OURS | AROUND, .jobs = 20,
				.container = container, .comm = names[i],
			};

			if (container == GEN_LATENCY)
				continue;
			EXPECT_STREQ("", load(self, config))
				TH_LOG("'%s' in container %d", names[i], container);
		}
	}
}

TEST_F(trace, context_is_the_same_in_text_and_binary)
{
	u64 counts[EVENT_TYPES];

	for (int container = 0; container < GEN_CONTAINERS; container++) {
		const struct model *model;
		u32 states[TASK_DEAD + 1] = {};

		ASSERT_STREQ("", load(self, (struct gen_config){
			.events = GEN_OURS | AROUND, .container = container,
		}));
		model = self->loaded.model;
		self->loaded.counts[EVENT_TASK] = 0;
		if (!container)
			memcpy(counts, self->loaded.counts, sizeof(counts));
		EXPECT_EQ(0, memcmp(counts, self->loaded.counts, sizeof(counts)));
		ASSERT_EQ(200, model->markers.len);
		EXPECT_STREQ("submit", model_name(model, model->markers.at[0].name));
		EXPECT_LT(5, model->vblanks.len);
		vec_for_each(slice, &model->tasks.at[task_find(model, 1000)].slices)
			states[slice->state]++;
		EXPECT_TRUE(states[TASK_RUNNABLE] && states[TASK_SLEEPING] && states[TASK_BLOCKED]);
	}
}

TEST_F(trace, a_clock_of_ticks_is_warned_of)
{
	for (int container = GEN_V6; container <= GEN_V7; container++) {
		load(self, (struct gen_config){
			.events = GEN_OURS, .container = container, .clock = "x86-tsc",
		});
		EXPECT_TRUE(loaded_says(&self->loaded, "x86-tsc, does not count"));
		EXPECT_EQ(200, self->loaded.model->jobs.len);
	}
}

/* Large enough to be decompressed by several threads. */
TEST_F_TIMEOUT(trace, many_chunks, PATIENCE)
{
	struct gen_config config = { .events = GEN_OURS, .container = GEN_V7_ZSTD, .jobs = 20000 };

	gen_make(&self->gen, &config);
	ASSERT_EQ(0, loaded_from_memory(&self->loaded, self->gen.data, self->gen.size));
	ASSERT_EQ(config.jobs, self->loaded.model->jobs.len);
	for (u32 i = 0; i < config.jobs; i++)
		ASSERT_EQ(self->gen.jobs[i].done, self->loaded.model->jobs.at[i].done);
}

TEST(every_pattern_names_fields_of_its_table)
{
	const struct tracepoint *point;
	struct pattern pattern;

	for (u32 i = 0; dialects[i]; i++) {
		for (point = dialects[i]->tracepoints; point->name; point++) {
			u64 required = 0;

			for (u32 role = 0; role < ROLES; role++)
				if (point->fields[role] && !strchr(point->fields[role], '?'))
					required |= ROLE_BIT(role);
			for (u32 j = 0; j < TRACEPOINT_PATTERNS && point->patterns[j]; j++) {
				EXPECT_TRUE(pattern_compile(&pattern, point, point->patterns[j]));
				EXPECT_EQ(required, pattern.has & required)
					TH_LOG("%s", point->name);
			}
		}
	}
}

TEST(the_driver_table_is_consistent)
{
	for (const struct gpu_driver *driver = gpu_drivers; driver->names[0]; driver++) {
		bool has_dialect = !driver->dialect;

		for (u32 i = 0; i < DRIVER_NAMES && driver->names[i]; i++)
			EXPECT_EQ(driver, gpu_driver_find(driver->names[i]));
		for (u32 i = 0; !has_dialect && dialects[i]; i++)
			has_dialect = !strcmp(driver->dialect, dialects[i]->key);
		EXPECT_TRUE(has_dialect);
	}
	EXPECT_FALSE(gpu_driver_known(gpu_driver_find("no such driver")));
	EXPECT_FALSE(gpu_driver_find(NULL)->firmware);
}

TEST_HARNESS_MAIN
