// SPDX-License-Identifier: GPL-2.0
/*
 * A laptop with two GPUs.  A game draws on the second and copies each frame to
 * the first, which drives the display and where the compositor shows it.  Now
 * and then a renderer in the background puts a long job on the compositor's ring.
 */
#include <poll.h>
#include <unistd.h>

#include "workload.h"

#define DISPLAY_GPU	0
#define GAME_GPU	1
#define VBLANK_NS	(NSEC_PER_SEC / 60)
#define HOG_PAUSE_MS	350

static struct sim_job run_for(const struct sim_queue *queue, s64 us, struct sim_job *after)
{
	struct sim_job_args args = {
		.duration_ns = us * NSEC_PER_USEC,
		.after = after ? &after->fence : NULL,
	};
	struct sim_job job = submit(queue, args);

	if (after)
		sim_fence_close(&after->fence);
	return job;
}

static void game(int compositor, void *arg)
{
	struct sim_queue compute = open_queue(GAME_GPU, SIM_RING_COMPUTE, SIM_PRIORITY_NORMAL);
	struct sim_queue gfx = open_queue(GAME_GPU, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
	struct sim_queue copy = open_queue(GAME_GPU, SIM_RING_COPY, SIM_PRIORITY_NORMAL);

	send_go(compositor);
	for (s64 frame = 0; frame < options.frames; frame++) {
		s64 scene_us = 4000 + frame % 8 * 200;
		struct sim_job culling, scene, blit;

		receive_go(compositor);
		slice_begin("frame");
		counter("triangles", scene_us * 150);
		spin_ns(NSEC_PER_MSEC);
		culling = run_for(&compute, 1000, NULL);
		scene = run_for(&gfx, scene_us, &culling);
		blit = run_for(&copy, 800, &scene);
		slice_end();

		send_fence(compositor, &blit.fence);
		sim_fence_close(&blit.fence);
	}
	receive_go(compositor);
}

static void renderer(int compositor, void *arg)
{
	static const s64 tile_us[] = { 45000, 120000, 60000 };
	struct sim_queue gfx = open_queue(DISPLAY_GPU, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
	struct pollfd quit = { .fd = compositor, .events = POLLIN };

	record_line("culprit cause=execution pid=%d comm=%s", getpid(), own_name());
	receive_go(compositor);
	for (size_t i = 0; !poll(&quit, 1, HOG_PAUSE_MS); i++) {
		struct sim_job tile = run_for(&gfx, tile_us[i % ARRAY_SIZE(tile_us)], NULL);

		finish(&tile);
	}
}

static void composite(const struct sim_queue *gfx, int game_link)
{
	struct sim_job buffer, output;

	send_go(game_link);
	buffer = receive_job(game_link);

	/* Like a real one, it starts as late as it dares. */
	sleep_ns(6 * NSEC_PER_MSEC);
	slice_begin("compose frame");
	output = run_for(gfx, 1200, &buffer);
	slice_end();

	must(sim_fence_wait(&output.fence), "wait for a fence");
	sim_fence_close(&output.fence);
	must(sim_vblank_wait(gfx->dev), "wait for a vblank");
}

void run_marked(void)
{
	struct sim_queue gfx = open_queue(DISPLAY_GPU, SIM_RING_GFX, SIM_PRIORITY_HIGH);
	struct peer peers[] = { spawn("game", game, NULL), spawn("blender", renderer, NULL) };

	set_name("compositor");
	receive_go(peers[0].link);
	send_go(peers[1].link);

	must(sim_vblank_set(gfx.dev, VBLANK_NS), "start the display");
	must(sim_vblank_wait(gfx.dev), "wait for a vblank");
	for (s64 frame = 0; frame < options.frames; frame++)
		composite(&gfx, peers[0].link);
	must(sim_vblank_set(gfx.dev, 0), "stop the display");

	for (size_t i = 0; i < ARRAY_SIZE(peers); i++)
		send_go(peers[i].link);
	join_all(peers, ARRAY_SIZE(peers));
}
