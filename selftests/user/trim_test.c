// SPDX-License-Identifier: GPL-2.0
/* A trimmed or redacted copy of a generated trace says nothing that the original does not. */
#include <sys/mman.h>

#include "kselftest_harness.h"

#include "input/binary/dat.h"
#include "trace/redact.h"
#include "user/faithful.h"

FIXTURE(trim) {
	struct gen gen;
	struct loaded original, copy;
};

FIXTURE_SETUP(trim)
{
}

FIXTURE_TEARDOWN(trim)
{
	loaded_free(&self->original);
	loaded_free(&self->copy);
	gen_free(&self->gen);
}

static void make(FIXTURE_DATA(trim) * self, u32 seed, u32 lossy_cpus)
{
	static const u32 families[] = { GEN_OURS, GEN_SCHED, GEN_OLD };

	gen_free(&self->gen);
	gen_make(&self->gen, &(struct gen_config){
		.seed = seed, .jobs = 200, .events = families[seed % 3] | GEN_SIGNALS | GEN_CONTEXT,
		.container = seed % 4, .narrow = seed % 5 == 1, .page_size = 1024 << seed % 3,
		.instance = !lossy_cpus && seed % 7 < 2, .lossy_cpus = lossy_cpus,
		.lost_from = GEN_START + 3 * NSEC_PER_MSEC,
		.lost_to = GEN_START + 9 * NSEC_PER_MSEC,
	});
}

/* Copies the times @from..@to of the first @size bytes. Returns 1 if those hold no trace. */
static int copy(FIXTURE_DATA(trim) * self, size_t size, s64 from, s64 to, bool redact)
{
	const struct model *model;
	char path[32];
	int fd, err;

	loaded_free(&self->original);
	if (loaded_from_memory(&self->original, self->gen.data, size) ||
	    !input_dat(self->original.input))
		return 1;
	model = self->original.model;
	fd = memfd_create("copy", 0);
	err = dat_trim(input_dat(self->original.input), &(struct trim_range){
		max(from, model->start), min(to, model->end), redact,
	}, fd);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	loaded_free(&self->copy);
	self->copy = (struct loaded){};
	err = err ? 1 : loaded_from_path(&self->copy, path);
	close(fd);
	return err;
}

/* Returns how many moments of the copy are in a gap, or -1 if one is only in the original. */
static int count_gaps(FIXTURE_DATA(trim) * self)
{
	const struct model *old = self->original.model, *new = self->copy.model;
	int count = 0;

	for (s64 time = new->start; time < new->end; time += 20 * NSEC_PER_USEC) {
		bool gap = model_has_gap(new, GAP_JOBS, time, time + 1);

		if (!gap && model_has_gap(old, GAP_JOBS, time, time + 1))
			return -1;
		count += gap;
	}
	return count;
}

TEST_F_TIMEOUT(trim, a_whole_copy_has_every_job, PATIENCE)
{
	for (u32 seed = 0; seed < 48; seed++) {
		make(self, seed, 0);
		ASSERT_EQ(0, copy(self, self->gen.size, 0, TIME_MAX, seed / 4 % 2));
		EXPECT_STREQ("", faithful_in_full(&self->copy, &self->gen) ?: "")
			TH_LOG("seed %u", seed);
		EXPECT_EQ(0, memcmp(self->original.counts + EVENT_SWITCH,
				    self->copy.counts + EVENT_SWITCH, sizeof(u64)));
	}
}

TEST_F_TIMEOUT(trim, a_range_has_its_jobs_and_keeps_its_losses, PATIENCE)
{
	for (u32 seed = 0; seed < 120; seed++) {
		u32 first = seed % 11 * 4, last = first + 20 + seed % 13 * 8;

		make(self, seed, seed % 16);
		/* These events do not give the ring of a job that ran before the range. */
		if (self->gen.config.events & GEN_SCHED)
			first = 0;
		ASSERT_EQ(0, copy(self, self->gen.size, self->gen.jobs[first].queued,
				  self->gen.jobs[last].queued, seed / 4 % 2));
		EXPECT_STREQ("", faithful_in_part(&self->copy, &self->gen) ?: "")
			TH_LOG("seed %u", seed);
		EXPECT_LT(0, self->copy.model->jobs.len);
		EXPECT_GT(self->original.counts[EVENT_SWITCH], self->copy.counts[EVENT_SWITCH]);
		EXPECT_TRUE(seed % 16 ? count_gaps(self) > 0 : !count_gaps(self))
			TH_LOG("seed %u", seed);
	}
}

TEST_F_TIMEOUT(trim, a_copy_of_a_file_cut_short_says_so, PATIENCE)
{
	u32 copied = 0;

	for (u32 seed = 0; seed < 60; seed++) {
		int err;

		make(self, seed, 0);
		err = copy(self, self->gen.size * (30 + seed) / 100, 0, TIME_MAX, true);
		ASSERT_LE(0, err);
		if (err)
			continue;
		copied++;
		EXPECT_STREQ("", faithful_in_part(&self->copy, &self->gen) ?: "")
			TH_LOG("seed %u", seed);
		EXPECT_LE(0, count_gaps(self))
			TH_LOG("seed %u", seed);
		EXPECT_TRUE(loaded_says(&self->copy, "a copy of a damaged trace"));
	}
	EXPECT_LT(30, copied);
}

/* Most of the damage is in the formats, which come first. TRIM_ROUNDS makes this a fuzzer. */
TEST_F_TIMEOUT(trim, a_copy_of_a_damaged_file_opens, PATIENCE)
{
	u32 rounds = strtoul(getenv("TRIM_ROUNDS") ?: "200", NULL, 10), copied = 0;

	for (u32 seed = 0; seed < rounds; seed++) {
		u64 random = seed;
		int err;

		make(self, seed & ~2, 0);
		for (u32 i = 0; i < 30; i++)
			self->gen.data[gen_random(&random, i % 3 ? 8000 : self->gen.size)] =
				i % 2 ? '0' + gen_random(&random, 10) : gen_random(&random, 256);
		err = copy(self, self->gen.size, 0, TIME_MAX, true);
		/* A damaged format may be refused, but the file itself is sound. */
		ASSERT_TRUE(err >= 0 || err == -EPROTO)
			TH_LOG("seed %u: %s", seed, self->copy.diag.error);
		copied += !err;
	}
	EXPECT_LT(rounds / 4, copied);
}

TEST(addresses_and_the_host_go_from_fields_of_every_kind)
{
	static const char format[] =
		"name: all\nID: 7\nformat:\n"
		"\tfield:void * pointer;\toffset:8;\tsize:8;\tsigned:0;\n"
		"\tfield:long signed_address;\toffset:16;\tsize:8;\tsigned:1;\n"
		"\tfield:long error;\toffset:24;\tsize:8;\tsigned:1;\n"
		"\tfield:u8 bytes[12];\toffset:40;\tsize:12;\tsigned:0;\n"
		"\tfield:__data_loc char[] text;\toffset:52;\tsize:4;\tsigned:1;\n"
		"\nprint fmt: \"field: %p\"\n";
	const u64 address = 0xffff888012345678;
	struct {
		u64 id, pointer, signed_address, error, hole;
		u8 bytes[12];
		u32 location;
		char text[48];
	} event = { 7, address, address, -EIO, address, { 1 }, 48 << 16 | 56,
		    "box at 0xffff888012345678, no boxer\0box" };
	struct ksyms ksyms = { .redact = true };
	struct redactor redactor = { &ksyms, 8, "box" };

	memcpy(event.bytes + 3, &address, sizeof(address));
	ASSERT_NE(NULL, redactor_add(&redactor, span_of("test"), span_of(format)));
	ASSERT_NE(NULL, redact_event(&redactor, (char *)&event, sizeof(event)));
	EXPECT_EQ(NULL, memmem(&event, sizeof(event), &address, sizeof(address)));
	EXPECT_NE(0, event.pointer);
	EXPECT_EQ(event.pointer, event.signed_address);
	EXPECT_EQ((u64)-EIO, event.error);
	EXPECT_EQ(1, event.bytes[0]);
	EXPECT_EQ(0, memcmp(event.text, "xxx at 0xxxxxxxxxxxxxxxxx, no boxer\0\0\0", 39));

	event.id = 8;
	EXPECT_EQ(NULL, redact_event(&redactor, (char *)&event, sizeof(event)));
	EXPECT_EQ(0, event.pointer);
	redactor_free(&redactor);
	ksyms_free(&ksyms);
}

TEST_HARNESS_MAIN
