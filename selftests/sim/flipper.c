// SPDX-License-Identifier: GPL-2.0
/* gpuline-flipper: flips a display at every vblank, as a compositor does. */
#include <errno.h>
#include <error.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "client/kms.h"

static const char usage[] =
	"usage: gpuline-flipper [OPTION...]\n"
	"\n"
	"Turn CRTCs on with one blocking commit, then flip each of them whenever its last\n"
	"flip is done. Print the number of flips at the end.\n"
	"\n"
	"  --driver NAME   the DRM driver (default " KMS_DRIVER_NAME ")\n"
	"  --device N      which of its devices (default 0)\n"
	"  --crtcs N       how many CRTCs (default 1)\n"
	"  --hz N          the refresh rate (default: that of the first mode)\n"
	"  --flips N       how many flips on each CRTC (default: no end)\n"
	"  --cursors N     how many new cursor images to set before each flip (default 0)\n"
	"  --job-us N      make each flip wait for a job of that length on the test GPU\n"
	"  --slow-flip N   make the job of flip N, counted from 1, last --slow-us instead\n"
	"  --slow-us N     (default 200000)\n";

enum setting { DEVICE, CRTCS, HZ, FLIPS, CURSORS, JOB_US, SLOW_FLIP, SLOW_US, SETTINGS };

static unsigned int settings[SETTINGS] = { [CRTCS] = 1, [SLOW_US] = 200000 };
static const char *driver = KMS_DRIVER_NAME;

static void must(int err, const char *what)
{
	if (err)
		error(EXIT_FAILURE, -err, "cannot %s", what);
}

static unsigned int parse_count(const char *option, const char *text)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (end == text || *end || value > INT_MAX)
		error(2, 0, "--%s needs a number, not '%s'", option, text);
	return value;
}

static void parse(int argc, char **argv)
{
	static const struct option options[] = {
		{ "device", required_argument, NULL, DEVICE },
		{ "crtcs", required_argument, NULL, CRTCS },
		{ "hz", required_argument, NULL, HZ },
		{ "flips", required_argument, NULL, FLIPS },
		{ "cursors", required_argument, NULL, CURSORS },
		{ "job-us", required_argument, NULL, JOB_US },
		{ "slow-flip", required_argument, NULL, SLOW_FLIP },
		{ "slow-us", required_argument, NULL, SLOW_US },
		{ "driver", required_argument, NULL, 'd' },
		{ "help", no_argument, NULL, 'h' },
		{}
	};
	int key;

	while ((key = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		if (key < SETTINGS) {
			settings[key] = parse_count(options[key].name, optarg);
		} else if (key == 'd') {
			driver = optarg;
		} else {
			fputs(usage, key == 'h' ? stdout : stderr);
			exit(key == 'h' ? 0 : 2);
		}
	}
	if (optind < argc)
		error(2, 0, "unexpected argument '%s'; see --help", argv[optind]);
	if (!settings[CRTCS] || settings[CRTCS] > KMS_MAX_CRTCS)
		error(2, 0, "--crtcs must be from 1 to %d", KMS_MAX_CRTCS);
}

/* @queue is NULL if flips wait for no job. */
static void flip(struct kms_display *display, unsigned int crtc, const struct sim_queue *queue,
		 unsigned int nth)
{
	unsigned int us = settings[nth == settings[SLOW_FLIP] ? SLOW_US : JOB_US];
	struct kms_commit commit = { .crtcs = 1U << crtc };
	struct sim_job job;

	for (unsigned int i = 0; i < settings[CURSORS]; i++)
		must(kms_set_cursor(display, crtc), "set the cursor");
	if (queue) {
		must(sim_submit(queue, &(struct sim_job_args){ .duration_ns = us * SIM_US }, &job),
		     "queue a job");
		commit.fence = &job.fence;
	}
	must(kms_commit(display, &commit), "flip");
	if (queue)
		sim_fence_close(&job.fence);
}

static unsigned int flip_all(struct kms_display *display, const struct sim_queue *queue)
{
	unsigned int counts[KMS_MAX_CRTCS] = {}, total = 0;

	for (;;) {
		for (unsigned int i = 0; i < settings[CRTCS]; i++) {
			if (display->pending & 1U << i ||
			    (settings[FLIPS] && counts[i] == settings[FLIPS]))
				continue;
			flip(display, i, queue, ++counts[i]);
			total++;
		}
		if (!display->pending)
			return total;
		must(kms_read_events(display), "wait for a flip");
	}
}

int main(int argc, char **argv)
{
	struct kms_commit on = { .change = KMS_ON, .blocking = true, .no_event = true };
	struct kms_display display;
	struct sim_queue queue;
	struct sim_dev gpu;
	bool with_jobs;

	parse(argc, argv);
	with_jobs = settings[JOB_US] || settings[SLOW_FLIP];
	if (with_jobs) {
		must(sim_open(&gpu, 0), "open the test GPU");
		must(sim_queue_open(&queue, &gpu, SIM_RING_GFX, SIM_PRIORITY_NORMAL),
		     "create a queue");
	}

	must(kms_open(&display, driver, settings[DEVICE], settings[HZ]), "open the display");
	on.crtcs = (1U << settings[CRTCS]) - 1;
	must(kms_commit(&display, &on), "turn the CRTCs on");
	printf("%u\n", flip_all(&display, with_jobs ? &queue : NULL));
	return 0;
}
