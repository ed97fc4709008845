// SPDX-License-Identifier: GPL-2.0
/* How a program shows its frames, and so what paces it. */
#include <errno.h>
#include <string.h>

#include "../client/kms.h"
#include "workload.h"

#define COMPOSITE_NS	(800 * NSEC_PER_USEC)
/* The compositor repaints this share of a refresh period before the vblank. */
#define REPAINT_PERCENT	40

struct pace {
	const char *name;
	void (*open)(void);
	void (*present)(struct sim_fence *frame);
};

static const struct pace *pace;
static struct kms_display display;
static struct peer compositor;

static s64 refresh_ns(void)
{
	return NSEC_PER_SEC / options.hz;
}

static void wait_and_close(struct sim_fence *fence)
{
	if (fence->fd >= 0)
		must(sim_fence_wait(fence), "wait for a frame");
	sim_fence_close(fence);
}

/* Two frames are in flight, so the GPU never idles. */
static void present_uncapped(struct sim_fence *frame)
{
	static struct sim_fence previous = { .fd = -1 };

	wait_and_close(&previous);
	previous = *frame;
}

static void start_vblanks(void)
{
	must(sim_vblank_set(gpu(options.device), refresh_ns()), "start the display");
}

static void present_at_vblank(struct sim_fence *frame)
{
	wait_and_close(frame);
	must(sim_vblank_wait(gpu(options.device)), "wait for a vblank");
}

static void turn_on(bool vrr)
{
	struct kms_commit on = { BIT(0), KMS_ON, .blocking = true, .no_event = true, .vrr = vrr };
	int err = kms_open(&display, KMS_DRIVER_NAME, options.device, options.hz);

	if (err == -ENODEV)
		die("there is no test display; run 'modprobe gpuline_kms' in a guest");
	must(err, "open the test display");
	must(kms_commit(&display, &on), "turn the display on");
}

static void open_fixed(void)
{
	turn_on(false);
}

static void open_vrr(void)
{
	turn_on(true);
}

static void queue_flip(struct sim_fence *frame)
{
	must(kms_commit(&display, &(struct kms_commit){ BIT(0), .fence = frame }), "flip");
	sim_fence_close(frame);
}

static void present_by_flip(struct sim_fence *frame)
{
	queue_flip(frame);
	must(kms_wait(&display, BIT(0)), "wait for a flip");
}

static void sleep_until_repaint(s64 last_vblank)
{
	s64 first = last_vblank + refresh_ns() * (100 - REPAINT_PERCENT) / 100;
	s64 late = now_ns() - first;

	sleep_ns(late < 0 ? -late : refresh_ns() - late % refresh_ns());
}

/* It repaints only when the client has a new buffer, and then lets the client draw again. */
static void composite(int client, void *arg)
{
	struct sim_queue gfx = open_queue(options.device, SIM_RING_GFX, SIM_PRIORITY_HIGH);

	open_fixed();
	send_go(client);
	for (;;) {
		s64 last_vblank = now_ns();
		struct sim_fence buffer = receive_fence(client);
		struct sim_job output;

		if (buffer.fd < 0)
			return;

		sleep_until_repaint(last_vblank);
		output = submit(&gfx, (struct sim_job_args){ COMPOSITE_NS, .after = &buffer });
		sim_fence_close(&buffer);
		queue_flip(&output.fence);
		send_go(client);
		must(kms_wait(&display, BIT(0)), "wait for a flip");
	}
}

static void start_compositor(void)
{
	compositor = spawn("compositor", composite, NULL);
	receive_go(compositor.link);
}

static void present_in_window(struct sim_fence *frame)
{
	send_fence(compositor.link, frame);
	sim_fence_close(frame);
	receive_go(compositor.link);
}

static const struct pace paces[] = {
	{ "none", NULL, present_uncapped },
	{ "vblank", start_vblanks, present_at_vblank },
	{ "flip", open_fixed, present_by_flip },
	{ "vrr", open_vrr, present_by_flip },
	{ "window", start_compositor, present_in_window },
};

void screen_open(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(paces); i++)
		if (!strcmp(options.pace, paces[i].name))
			pace = &paces[i];
	if (!pace)
		die("there is no pace '%s'; see --help", options.pace);
	if (pace->open)
		pace->open();
}

void screen_present(struct sim_fence *frame)
{
	pace->present(frame);
}

pid_t screen_compositor(void)
{
	return compositor.pid;
}

void screen_close(void)
{
	if (!compositor.pid)
		return;

	send_go(compositor.link);
	join(&compositor);
}
