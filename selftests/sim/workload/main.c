// SPDX-License-Identifier: GPL-2.0
/* The command line. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "workload.h"

#define EXIT_USAGE 2

struct options options = {
	.marker = "/sys/kernel/tracing/trace_marker",
	.pace = "vblank",
	.jobs = -1,
	.seed = 1,
	.processes = 4,
	.frames = 90,
	.depth = 4,
	.slow = -1,
	.hang = -1,
	.hz = 60,
	.load_ns = 4 * NSEC_PER_MSEC,
	.duration_ns = 200 * NSEC_PER_USEC,
	.delay_ns = 400 * NSEC_PER_MSEC,
};

static const struct scenario {
	const char *name;
	void (*run)(void);
	const char *help;
} scenarios[] = {
	{ "random", run_random, "a seeded graph of jobs across processes and devices" },
	{ "stream", run_stream, "a steady stream of jobs" },
	{ "game", run_game, "a game with three threads and no markers" },
	{ "demo", run_demo, "that game in a window, with three stalls" },
	{ "idle", run_idle, "an editor that draws only now and then" },
	{ "marked", run_marked, "a game and a compositor with markers, and a hog on a ring" },
	{ "errors", run_errors, "jobs that fail in the hardware or in run_job()" },
	{ "kill", run_kill, "a process is killed with jobs in its queue" },
	{ "hang", run_hang, "three hangs, three kinds of recovery, and a false alarm" },
	{ "stuck", run_stuck, "jobs and a task that wait while --then runs" },
	{ "containers", run_containers, "dependencies in arrays, chains and prepare_job()" },
	{ "rings", run_rings, "twin, deviceless, direct and per-queue rings; seqno wrap" },
	{ "why-dependency", plant_dependency, "a long dependency on the other device" },
	{ "why-chain", plant_chain, "a long job at the far end of a chain of five" },
	{ "why-ring", plant_ring, "another client's job ahead on the ring" },
	{ "why-priority", plant_priority, "starved by a client of higher priority" },
	{ "why-foreign", plant_foreign, "a vgem fence, signalled late" },
	{ "why-hang", plant_hang, "another client's job hangs the ring" },
	{ "why-long", plant_long, "a job that is simply long" },
	{ "why-engine", plant_engine, "a hog on a shared engine, with a scheduler per queue" },
	{ "why-resv", plant_resv, "a frame waits for a dma_resv" },
	{ "why-cpu", plant_cpu, "a frame's submitter is starved of CPU" },
	{ "why-sleep", plant_sleep, "a frame's submitter is woken through two other tasks" },
};

static const struct setting {
	const char *name;
	const char *arg;
	const char *help;
	const char **text;
	s64 *time;
	s64 *number;
	s64 min, max;
	bool *flag;
} settings[] = {
	{ "record", "FILE", "write what was submitted to FILE", .text = &options.record },
	{ "marker", "FILE", "where frame markers go (the top-level trace_marker)",
	  .text = &options.marker },
	{ "delay", "TIME", "the length of a planted delay, slow job or hang (400ms)",
	  .time = &options.delay_ns },
	{ "jobs", "N", "random (2000), stream (until SIGINT or SIGTERM)",
	  .number = &options.jobs, 1, INT32_MAX },
	{ "seed", "N", "random: the seed (1)", .number = &options.seed, 0, UINT32_MAX },
	{ "processes", "N", "random: the submitters (4)", .number = &options.processes, 1, 32 },
	{ "duration", "TIME", "stream: each job's time on the engine (200us)",
	  .time = &options.duration_ns },
	{ "interval", "TIME", "stream: the pause after each job (0)",
	  .time = &options.interval_ns },
	{ "depth", "N", "stream: the jobs in flight (4)", .number = &options.depth, 1, 512 },
	{ "chain", NULL, "stream: each job depends on the one before", .flag = &options.chain },
	{ "slow", "N", "stream: job N, from 0, is slow", .number = &options.slow, 0, INT32_MAX },
	{ "hang", "N", "stream: job N hangs", .number = &options.hang, 0, INT32_MAX },
	{ "frames", "N", "game, marked: the frames (90)", .number = &options.frames, 1, INT32_MAX },
	{ "name", "NAME", "game, idle: the process's name", .text = &options.name },
	{ "pace", "PACE", "game, idle: how frames are shown (vblank)", .text = &options.pace },
	{ "device", "N", "game, idle: the GPU and the display (0)",
	  .number = &options.device, 0, SIM_DEVICES - 1 },
	{ "hz", "N", "game, idle: the refresh rate (60)", .number = &options.hz, 30, 1000 },
	{ "fps", "N", "game: sleep to stay at this rate", .number = &options.fps, 1, 1000 },
	{ "load", "TIME", "game: a frame's mean time on the GPU (4ms)", .time = &options.load_ns },
	{ "stall", "LIST", "game: KIND@FRAME[:TIME],... with frames from 0",
	  .text = &options.stall },
	{ "every", "N", "game: repeat each stall every N frames",
	  .number = &options.every, 1, INT32_MAX },
	{ "then", "COMMAND", "stuck: a shell command, usually one that stops the trace",
	  .text = &options.then },
};

static void print_help(void)
{
	puts("usage: gpuline-workload SCENARIO [OPTION...]\n\n"
	     "Drive the test GPU, gpuline_sim.\n\nScenarios:");
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
		printf("  %-18s %s\n", scenarios[i].name, scenarios[i].help);

	puts("\nOptions:");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		const struct setting *setting = &settings[i];

		printf("  --%s %-*s %s\n", setting->name, 15 - (int)strlen(setting->name),
		       setting->arg ?: "", setting->help);
	}

	puts("\nPaces; the last three need gpuline_kms:\n"
	     "  none               uncapped\n"
	     "  vblank             wait for the frame, then for a vblank of the test GPU\n"
	     "  flip, vrr          flip the test display, at a fixed or a variable refresh rate\n"
	     "  window             hand each frame to a compositor, which flips\n"
	     "\nKinds of stall:\n"
	     "  main, worker       that thread runs\n"
	     "  disk               the main thread waits in state D\n"
	     "  job, hang          the game's own job is long, or hangs\n"
	     "  neighbour          another client's job takes the ring\n"
	     "  hog                a real-time task takes the CPU\n"
	     "  lock               another task holds a dma_resv that the game needs\n"
	     "  stop               the compositor is stopped");
}

static bool parse_number(const struct setting *setting, const char *text)
{
	char *end;

	errno = 0;
	*setting->number = strtoll(text, &end, 10);
	if (!errno && end != text && !*end && *setting->number >= setting->min &&
	    *setting->number <= setting->max)
		return true;

	fprintf(stderr, "gpuline-workload: --%s takes %" PRId64 " to %" PRId64 ", not '%s'\n",
		setting->name, setting->min, setting->max, text);
	return false;
}

static bool parse_time(const struct setting *setting, const char *text)
{
	if (units_parse_duration(text, setting->time) && *setting->time <= 10 * NSEC_PER_SEC)
		return true;

	fprintf(stderr, "gpuline-workload: --%s takes a time up to 10s, such as 5ms, not '%s'\n",
		setting->name, text);
	return false;
}

static bool apply(const struct setting *setting, const char *text)
{
	if (setting->number)
		return parse_number(setting, text);
	if (setting->time)
		return parse_time(setting, text);

	if (setting->text)
		*setting->text = text;
	else
		*setting->flag = true;
	return true;
}

static void parse_options(int argc, char **argv)
{
	struct option longs[ARRAY_SIZE(settings) + 2] = {};
	int code, index;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		longs[i] = (struct option){ settings[i].name, !!settings[i].arg };
	longs[ARRAY_SIZE(settings)] = (struct option){ "help", .val = 'h' };

	while ((code = getopt_long(argc, argv, "h", longs, &index)) != -1) {
		if (code == 'h') {
			print_help();
			exit(EXIT_SUCCESS);
		}
		if (code || !apply(&settings[index], optarg))
			exit(EXIT_USAGE);
	}
}

int main(int argc, char **argv)
{
	parse_options(argc, argv);
	if (optind != argc - 1) {
		fputs("gpuline-workload: name one scenario; see --help\n", stderr);
		return EXIT_USAGE;
	}

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		if (strcmp(argv[optind], scenarios[i].name))
			continue;

		if (options.record)
			record_open(options.record);
		scenarios[i].run();
		return EXIT_SUCCESS;
	}
	fprintf(stderr, "gpuline-workload: no scenario '%s'; see --help\n", argv[optind]);
	return EXIT_USAGE;
}
