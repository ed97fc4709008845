// SPDX-License-Identifier: GPL-2.0
/* Whatever is cut off, lost or overwritten, what is still read is true. */
#include "kselftest_harness.h"

#include "trace/dat_format.h"
#include "trace/limits.h"
#include "user/faithful.h"

#define CUTS	200

FIXTURE(damage) {
	struct gen gen;
	struct loaded loaded;
};

FIXTURE_SETUP(damage)
{
}

FIXTURE_TEARDOWN(damage)
{
	loaded_free(&self->loaded);
	gen_free(&self->gen);
}

static void make(FIXTURE_DATA(damage) * self, struct gen_config config)
{
	gen_free(&self->gen);
	gen_make(&self->gen, &config);
}

static const char *load(FIXTURE_DATA(damage) * self, size_t size)
{
	loaded_free(&self->loaded);
	loaded_from_memory(&self->loaded, self->gen.data, size);
	return faithful_in_part(&self->loaded, &self->gen) ?: "";
}

static void cut_everywhere(struct __test_metadata *_metadata, FIXTURE_DATA(damage) * self,
			   enum gen_container container)
{
	for (u32 family = GEN_OURS; family <= GEN_OLD; family <<= 1) {
		u32 yielded = 0, most = 0;
		u64 random = family;

		make(self, (struct gen_config){
			.seed = family, .jobs = 300, .events = family | GEN_SIGNALS,
			.container = container, .page_size = 1024,
		});
		for (u32 cut = 0; cut < CUTS; cut++) {
			size_t step = self->gen.size / CUTS;
			size_t size = cut * step + gen_random(&random, step);

			ASSERT_STREQ("", load(self, size))
				TH_LOG("family %u, cut at %zu", family, size);
			if (!self->loaded.info || !self->loaded.model->jobs.len)
				continue;
			/* Only what follows the index of a version 7 file is not missed. */
			EXPECT_TRUE(self->loaded.info->truncated ||
				    !faithful_in_full(&self->loaded, &self->gen));
			most = max(most, self->loaded.model->jobs.len);
			yielded++;
		}
		EXPECT_LT(CUTS * 3 / 4, yielded);
		EXPECT_LE(295, most);
	}
}

TEST_F_TIMEOUT(damage, v6_cut, PATIENCE)
{
	cut_everywhere(_metadata, self, GEN_V6);
}

TEST_F_TIMEOUT(damage, v7_cut, PATIENCE)
{
	cut_everywhere(_metadata, self, GEN_V7);
}

TEST_F_TIMEOUT(damage, zstd_cut, PATIENCE)
{
	cut_everywhere(_metadata, self, GEN_V7_ZSTD);
}

TEST_F_TIMEOUT(damage, text_cut, PATIENCE)
{
	cut_everywhere(_metadata, self, GEN_TRACEFS);
}

TEST_F(damage, a_cut_file_is_walked_past_an_unknown_section)
{
	make(self, (struct gen_config){
		.jobs = 300, .events = GEN_OURS, .container = GEN_V7, .odd_section = 99,
	});
	ASSERT_STREQ("", load(self, self->gen.size - 100));
	EXPECT_TRUE(self->loaded.info->truncated);
	EXPECT_EQ(300, self->loaded.counts[EVENT_JOB_DONE]);
}

TEST_F(damage, a_job_cut_off_from_its_dependencies_is_not_ready)
{
	const struct model *model;
	char *cut;

	make(self, (struct gen_config){ .jobs = 20, .events = GEN_OURS, .container = GEN_TRACEFS });
	cut = strstr(self->gen.data, " job_dep: ");
	while (cut[-1] != '\n')
		cut--;
	ASSERT_STREQ("", load(self, cut - self->gen.data));
	model = self->loaded.model;
	EXPECT_EQ(TIME_UNKNOWN, model->jobs.at[model->jobs.len - 1].ready);
}

TEST_F(damage, lines_taken_out_of_a_text_end_no_job_wrongly)
{
	for (u32 seed = 0; seed < 20; seed++) {
		char *from, *to;

		make(self, (struct gen_config){
			.seed = seed, .jobs = 80, .events = GEN_OLD | GEN_SIGNALS,
			.container = seed % 2 ? GEN_TRACEFS : GEN_TRACEFS_BARE,
		});
		from = strchr(self->gen.data + self->gen.size / 3, '\n');
		to = strchr(self->gen.data + self->gen.size / 2, '\n');
		memmove(from, to, strlen(to) + 1);
		load(self, strlen(self->gen.data));
		vec_for_each(job, &self->loaded.model->jobs) {
			const struct gen_job *truth = self->gen.jobs;

			while (truth->seqno && truth->queued != job->queued)
				truth++;
			EXPECT_TRUE(!truth->seqno || !time_known(job->done) ||
				    job->done == truth->done);
		}
	}
}

TEST_F(damage, a_cut_instance_takes_nothing_from_the_others)
{
	make(self, (struct gen_config){
		.jobs = 300, .events = GEN_OURS | GEN_CONTEXT, .instance = true,
	});
	ASSERT_STREQ("", load(self, self->gen.size - 6000));
	EXPECT_TRUE(model_has_gap(self->loaded.model, GAP_JOBS, GEN_START, TIME_MAX));
	EXPECT_FALSE(model_has_gap(self->loaded.model, GAP_CPU, GEN_START,
				   self->loaded.info->complete_until));
	EXPECT_EQ(300, self->loaded.counts[EVENT_SWITCH]);
	EXPECT_TRUE(loaded_says(&self->loaded, "1 of its 8 CPU buffers"));
}

TEST_F_TIMEOUT(damage, lost_events_pair_nothing_wrongly, PATIENCE)
{
	static const enum gen_container containers[] = { GEN_V6, GEN_TRACEFS_BARE, GEN_PERF };
	u64 random = 1;

	for (u32 round = 0; round < 540; round++) {
		struct gen_config config = {
			.seed = round, .jobs = 120, .container = containers[round % 3],
			.events = BIT(round / 3 % 3) | (round / 9 % 2 ? GEN_SIGNALS : 0),
			.workers = round / 18 % 2, .one_device = round / 36 % 2,
			.lossy_cpus = 1 + gen_random(&random, BIT(GEN_CPUS) - 1),
			.lost_from = GEN_START + (5000 + gen_random(&random, 5000)) * NSEC_PER_USEC,
		};

		config.lost_to = config.lost_from + gen_random(&random, 5000) * NSEC_PER_USEC;
		make(self, config);
		ASSERT_STREQ("", load(self, self->gen.size))
			TH_LOG("round %u", round);
		EXPECT_EQ(self->gen.lost, self->loaded.info->lost_events);
		EXPECT_EQ(!!self->gen.lost, loaded_says(&self->loaded, " lost; next time"));
		EXPECT_FALSE(self->loaded.info->truncated);
		EXPECT_LT(70, self->loaded.model->jobs.len);
	}
}

TEST_F_TIMEOUT(damage, late_buffers_pair_nothing_wrongly, PATIENCE)
{
	static const enum gen_container containers[] = { GEN_V7, GEN_TRACEFS, GEN_LATENCY };
	u64 random = 2;

	for (u32 round = 0; round < 216; round++) {
		struct gen_config config = {
			.seed = round, .jobs = 140, .container = containers[round % 3],
			.events = BIT(round / 3 % 3) | (round / 9 % 2 ? GEN_SIGNALS : 0),
			.workers = round / 18 % 2, .one_device = round / 36 % 2, .page_size = 512,
			.lossy_cpus = 1 + gen_random(&random, BIT(GEN_CPUS) - 2),
			.lost_to = GEN_START + (3000 + gen_random(&random, 3000)) * NSEC_PER_USEC,
		};

		make(self, config);
		ASSERT_STREQ("", load(self, self->gen.size))
			TH_LOG("round %u", round);
		EXPECT_LT(config.lost_to, self->loaded.info->complete_from)
			TH_LOG("round %u", round);
	}
}

TEST_F_TIMEOUT(damage, a_zeroed_block_costs_only_its_pages, PATIENCE)
{
	for (int container = GEN_V6; container <= GEN_V7_ZSTD; container++) {
		size_t middle;

		make(self, (struct gen_config){
			.jobs = 3000, .events = GEN_OLD | GEN_SIGNALS, .container = container,
		});
		middle = self->gen.size / 5 * 2 & ~(size_t)4095;
		memset(self->gen.data + middle, 0, 4096);
		ASSERT_STREQ("", load(self, self->gen.size));
		ASSERT_NE(NULL, self->loaded.info);
		EXPECT_TRUE(self->loaded.info->truncated);
		/* Of three for each job. */
		EXPECT_LT(8000, self->loaded.counts[EVENT_FENCE_SIGNAL]);
	}
}

TEST_F(damage, a_page_from_the_future_is_left_out)
{
	for (u32 page = 0; page < 3; page++) {
		char *first;

		make(self, (struct gen_config){ .jobs = 600, .events = GEN_OURS });
		first = memmem(self->gen.data, self->gen.size, "flyrecord", 9);
		first += -(first - self->gen.data) & 4095;
		first[page * 4096 + 6] = 1;
		ASSERT_STREQ("", load(self, self->gen.size));
		EXPECT_TRUE(loaded_says(&self->loaded, "1 page of events could not be read"));
		EXPECT_GT(GEN_START + 2 * NSEC_PER_SEC, self->loaded.info->end);
	}
}

TEST_F(damage, a_chunk_with_a_wrong_length_is_stepped_over)
{
	char *chunk;

	make(self, (struct gen_config){
		.jobs = 3000, .events = GEN_OURS | GEN_SIGNALS, .container = GEN_V7_ZSTD,
	});
	chunk = memmem(self->gen.data + 4096, self->gen.size - 4096, ZSTD_MAGIC, 4);
	chunk[-6] = 1;
	ASSERT_STREQ("", load(self, self->gen.size));
	EXPECT_TRUE(loaded_says(&self->loaded, "of events could not be read"));
	EXPECT_LT(8500, self->loaded.counts[EVENT_FENCE_SIGNAL]);
}

/* loaded_from_memory() checks the reader's promises, and the sanitizers the rest. */
TEST_F_TIMEOUT(damage, random_bytes_break_nothing, PATIENCE)
{
	u64 random = 3;
	u32 read = 0;

	for (u32 round = 0; round < 1500; round++) {
		make(self, (struct gen_config){
			.seed = round, .jobs = 12, .container = round % GEN_CONTAINERS,
			.events = BIT(round / 10 % 4) | GEN_SIGNALS | GEN_CONTEXT, .page_size = 512,
			.big_endian = round % 7 == 0, .instance = round % 3 == 0,
		});
		for (u32 hits = 1 + gen_random(&random, 20); hits; hits--)
			self->gen.data[gen_random(&random, self->gen.size)] = gen_random(&random,
											 256);
		loaded_free(&self->loaded);
		read += !loaded_from_memory(&self->loaded, self->gen.data, self->gen.size);
	}
	EXPECT_LT(1200, read);
}

static void overwrite_u32(char *at, u32 value)
{
	for (int i = 0; i < 4; i++)
		at[i] = value >> 8 * i;
}

TEST_F(damage, claims_beyond_the_limits_are_refused)
{
	struct gen_config config = { .jobs = 10, .events = GEN_OURS };
	char *options;

	make(self, config);
	options = memmem(self->gen.data, self->gen.size, "options  ", 9);
	overwrite_u32(options - 4, LIMIT_CPUS + 1);
	load(self, self->gen.size);
	EXPECT_TRUE(loaded_says(&self->loaded, "more than 8192 CPUs"));

	make(self, config);
	overwrite_u32(self->gen.data + 14, 1U << 30);
	load(self, self->gen.size);
	EXPECT_TRUE(loaded_says(&self->loaded, "claims pages of 1073741824 bytes"));

	/* The size of the first section once decompressed. */
	config.container = GEN_V7_ZSTD;
	make(self, config);
	overwrite_u32(self->gen.data + 33 + 16 + 4, UINT32_MAX);
	load(self, self->gen.size);
	EXPECT_TRUE(loaded_says(&self->loaded, "a section of more than 256M"));
	EXPECT_EQ(NULL, self->loaded.info);
}

TEST_HARNESS_MAIN
