// SPDX-License-Identifier: GPL-2.0
/* The stalls that --stall asks for, and the other processes that cause some of them. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workload.h"

#define MAX_STALLS 64

static struct stall stalls[MAX_STALLS];
static size_t stall_count;
static pid_t game_pid;

static void serve_neighbour(const struct stall *stall, int game)
{
	static struct sim_queue gfx;
	struct sim_job job;

	if (!gfx.dev)
		gfx = open_queue(options.device, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
	job = submit(&gfx, (struct sim_job_args){ stall->ns });
	record_stall(stall, "cause=execution fence=%s pid=%d", fence_name(&job.fence).text,
		     getpid());
	wait_stage(&job, SIM_STAGE_RUN);
	send_go(game);
	finish(&job);
}

/* Being real-time and on the same CPU, the hog preempts its waker at once. */
static void serve_hog(const struct stall *stall, int game)
{
	become_real_time();
	record_stall(stall, "cause=cpu owner_pid=%d", getpid());
	spin_ns(stall->ns);
	send_go(game);
}

static void serve_lock(const struct stall *stall, int game)
{
	record_stall(stall, "cause=lock caller=sim_resv_reserve owner_pid=%d", getpid());
	send_go(game);
	must(sim_resv_hold(gpu(options.device), stall->ns), "hold the dma_resv");
}

static void serve_stop(const struct stall *stall, int game)
{
	kill(screen_compositor(), SIGSTOP);
	record_stall(stall, "cause=sleep detail=stopped pid=%d", screen_compositor());
	send_go(game);
	sleep_ns(stall->ns);
	kill(screen_compositor(), SIGCONT);
}

/* A kind with no process is one that the game causes itself. */
static struct kind {
	const char *name;
	const char *process;
	void (*serve)(const struct stall *stall, int game);
	struct peer peer;
} kinds[] = {
	[STALL_MAIN] = { "main" },
	[STALL_WORKER] = { "worker" },
	[STALL_DISK] = { "disk" },
	[STALL_JOB] = { "job" },
	[STALL_HANG] = { "hang" },
	[STALL_NEIGHBOUR] = { "neighbour", "blender", serve_neighbour },
	[STALL_HOG] = { "hog", "hog", serve_hog },
	[STALL_LOCK] = { "lock", "evictor", serve_lock },
	[STALL_STOP] = { "stop", "debugger", serve_stop },
};

void record_stall(const struct stall *stall, const char *fmt, ...)
{
	char culprit[128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(culprit, sizeof(culprit), fmt, args);
	va_end(args);
	record_line("stall kind=%s game=%d end_ns=%" PRId64 " %s", kinds[stall->kind].name,
		    game_pid, now_ns() + stall->ns, culprit);
}

/* Parses KIND@FRAME[:TIME]. */
static void add_stall(const char *text)
{
	struct stall stall = { .ns = options.delay_ns };
	size_t length = strcspn(text, "@");
	const char *frame = text + length + !!text[length];
	char *end;

	while (stall.kind < ARRAY_SIZE(kinds) && (strlen(kinds[stall.kind].name) != length ||
						  strncmp(kinds[stall.kind].name, text, length)))
		stall.kind++;
	stall.frame = strtoll(frame, &end, 10);
	if (stall.kind == ARRAY_SIZE(kinds) || end == frame ||
	    (*end && (*end != ':' || !units_parse_duration(end + 1, &stall.ns))))
		die("--stall takes KIND@FRAME[:TIME], not '%s'; see --help", text);
	if (stall.frame < 0 || stall.frame >= options.frames)
		die("the game has no frame %" PRId64 "; see --frames", stall.frame);
	if (stall.kind == STALL_STOP && !screen_compositor())
		die("there is no compositor to stop; add --pace window");
	if (stall_count == MAX_STALLS)
		die("there can be at most %d stalls", MAX_STALLS);
	stalls[stall_count++] = stall;
}

const struct stall *stall_at(s64 frame, enum stall_kind kind)
{
	for (const struct stall *stall = stalls; stall < stalls + stall_count; stall++) {
		s64 since = frame - stall->frame;

		if (stall->kind == kind &&
		    (!since || (since > 0 && options.every && since % options.every == 0)))
			return stall;
	}
	return NULL;
}

static void serve(int game, void *arg)
{
	const struct kind *kind = arg;
	size_t index;

	send_go(game);
	while (read(game, &index, sizeof(index)) == sizeof(index))
		kind->serve(&stalls[index], game);
}

bool stall_from_outside(s64 frame, enum stall_kind kind)
{
	const struct stall *stall = stall_at(frame, kind);
	size_t index;

	if (!stall)
		return false;

	index = stall - stalls;
	if (write(kinds[kind].peer.link, &index, sizeof(index)) != sizeof(index))
		die("%s has failed", kinds[kind].process);
	receive_go(kinds[kind].peer.link);
	return true;
}

void stalls_open(void)
{
	char *list = strdupa(options.stall ?: ""), *state;

	game_pid = getpid();
	for (char *text = strtok_r(list, ",", &state); text; text = strtok_r(NULL, ",", &state))
		add_stall(text);

	for (size_t i = 0; i < stall_count; i++) {
		struct kind *kind = &kinds[stalls[i].kind];

		if (!kind->process || kind->peer.pid)
			continue;
		if (stalls[i].kind == STALL_HOG)
			stay_on_this_cpu();
		kind->peer = spawn(kind->process, serve, kind);
		receive_go(kind->peer.link);
	}
}

void stalls_close(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (kinds[i].peer.pid)
			kill_and_join(&kinds[i].peer);
}
