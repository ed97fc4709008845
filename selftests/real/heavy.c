// SPDX-License-Identifier: GPL-2.0
/*
 * Preloaded into an EGL client, this makes each of its frames take GPULINE_FRAME_US more of the
 * CPU, as a game's would. It is a fixed amount of work, so whatever interrupts it delays the frame.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

#define TRIAL_ROUNDS	20000

typedef unsigned int swap_buffers_fn(void *display, void *surface);

swap_buffers_fn eglSwapBuffers;
static swap_buffers_fn *swap_buffers;
static long rounds_per_frame;

static __attribute__((noinline)) void work(long rounds)
{
	/* These count as instructions on the guest's clock, but cost the emulator nothing. */
	while (rounds--)
		asm volatile(".rept 200; nop; .endr");
}

static long cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static __attribute__((constructor)) void calibrate(void)
{
	long wanted_ns = strtol(getenv("GPULINE_FRAME_US") ?: "0", NULL, 10) * 1000;
	long start = cpu_time_ns();

	work(TRIAL_ROUNDS);
	rounds_per_frame = TRIAL_ROUNDS * wanted_ns / (cpu_time_ns() - start);
	swap_buffers = dlsym(RTLD_NEXT, "eglSwapBuffers");
}

unsigned int eglSwapBuffers(void *display, void *surface)
{
	work(rounds_per_frame);
	return swap_buffers(display, surface);
}
