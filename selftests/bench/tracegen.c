// SPDX-License-Identifier: GPL-2.0
/* Writes a made-up trace to standard output, for benchmarks, shell tests and fuzzers' seeds. */
#include "user/gen.h"

/* The option of a version 6 file in which gpuvis lists the threads of each process. */
#define TGIDS_OPTION	32

static const char *const containers[GEN_CONTAINERS] = {
	"v6", "v7", "zlib", "zstd", "tracefs", "tgid", "bare", "latency", "perf", "perf-no-cpu",
};

static const char *const families[] = { "ours", "sched", "old", "amdgpu", "signals", "context" };

static int index_of(const char *word, const char *const *words, int count)
{
	while (count-- && strcmp(word, words[count]))
		;
	return count;
}

static bool apply(struct gen_config *config, const char *word)
{
	int container = index_of(word, containers, ARRAY_SIZE(containers));
	int family = index_of(word, families, ARRAY_SIZE(families));

	if (container >= 0)
		config->container = container;
	else if (family >= 0)
		config->events |= BIT(family);
	else if (!strncmp(word, "jobs=", 5))
		config->jobs = strtoul(word + 5, NULL, 0);
	else if (!strncmp(word, "busy=", 5))
		config->busy_seconds = strtoul(word + 5, NULL, 0);
	else if (!strncmp(word, "page=", 5))
		config->page_size = strtoul(word + 5, NULL, 0);
	else if (!strncmp(word, "clock=", 6))
		config->clock = word + 6;
	else if (!strcmp(word, "big-endian"))
		config->big_endian = true;
	else if (!strcmp(word, "32-bit"))
		config->narrow = true;
	else if (!strcmp(word, "instance"))
		config->instance = true;
	else if (!strcmp(word, "twice"))
		config->twice = true;
	else if (!strcmp(word, "chain"))
		config->chain = true;
	else if (!strcmp(word, "lossy"))
		config->lossy_cpus = BIT(1);
	else
		return false;
	return true;
}

int main(int argc, char **argv)
{
	struct gen_config config = {
		.seed = 1, .jobs = 100,
		.lost_from = GEN_START + NSEC_PER_MSEC, .lost_to = GEN_START + 3 * NSEC_PER_MSEC,
	};
	struct gen gen;
	bool written;

	for (int i = 1; i < argc; i++) {
		if (apply(&config, argv[i]))
			continue;
		fprintf(stderr, "tracegen: unknown word '%s'; see the top of %s\n", argv[i],
			__FILE__);
		return 2;
	}
	if (config.busy_seconds && config.container >= GEN_TRACEFS) {
		fputs("tracegen: the busy desktop is only written as a trace.dat\n", stderr);
		return 2;
	}
	if (config.busy_seconds) {
		config.tgids_option = TGIDS_OPTION;
		gen_busy(&config, stdout);
		return fflush(stdout) || ferror(stdout);
	}
	gen_make(&gen, &config);
	written = fwrite(gen.data, 1, gen.size, stdout) == gen.size && !fflush(stdout);
	gen_free(&gen);
	return !written;
}
