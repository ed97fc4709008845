/* SPDX-License-Identifier: GPL-2.0 */
/*
 * gpuline-workload: ordinary processes that drive the test GPU and keep their
 * own record of what they did.  Any failure ends the process with a message.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <sys/types.h>

#include "../client/client.h"
#include "util/units.h"

struct options {
	const char *record;
	const char *marker;
	const char *then;
	const char *name;
	const char *pace;
	const char *stall;
	s64 jobs;		/* -1 for the scenario's default */
	s64 seed;
	s64 processes;
	s64 frames;
	s64 depth;
	s64 slow;		/* the index of a job, or -1 */
	s64 hang;
	s64 every;
	s64 device;
	s64 hz;
	s64 fps;
	s64 load_ns;
	s64 duration_ns;
	s64 interval_ns;
	s64 delay_ns;
	bool chain;
};

extern struct options options;

/* process.c */

/* A child, and the parent's end of a socket to it. */
struct peer {
	pid_t pid;
	const char *name;
	int link;
};

__printf(1, 2) _Noreturn void die(const char *fmt, ...);
/* Returns @result unless it is a negative errno. */
int must(int result, const char *what);
void set_name(const char *name);
const char *own_name(void);
/* This process's own client of a device, opened on first use. */
const struct sim_dev *gpu(unsigned int index);
/* The child shares no DRM file with its parent, and dies with it. */
struct peer spawn(const char *name, void (*body)(int link, void *arg), void *arg);
void join(const struct peer *peer);
/* For all of the children: fails as soon as any of them does, which ends the rest. */
void join_all(const struct peer *peers, size_t count);
void kill_and_join(const struct peer *peer);

void link_pair(int ends[2]);
/* The receiver can wait for the job, release it and depend on it. */
void send_job(int link, const struct sim_job *job);
struct sim_job receive_job(int link);
void send_fence(int link, const struct sim_fence *fence);
struct sim_fence receive_fence(int link);
void send_go(int link);
void receive_go(int link);

s64 now_ns(void);
void sleep_ns(s64 ns);
void spin_ns(s64 ns);
/* Threads and children that start later stay there too. */
void stay_on_this_cpu(void);
void become_real_time(void);

/* record.c */

/* For a job whose end the trace will not show. */
#define ERROR_UNFINISHED 1

void record_open(const char *path);
__printf(1, 2) void record_line(const char *fmt, ...);
/* @deps are the leaves: the fences that the job's containers hold. */
void record_job(const struct sim_job *job, int error, const struct sim_fence *const *deps,
		size_t dep_count);
/* "CONTEXT:SEQNO" */
struct short_text fence_name(const struct sim_fence *fence);

/* job.c */

struct sim_queue open_queue(unsigned int device, enum sim_ring ring, enum sim_priority priority);
struct sim_queue create_queue(unsigned int device, struct sim_queue_create args);
/* Submits and records a job, which ends as its outcome says. */
struct sim_job submit(const struct sim_queue *queue, struct sim_job_args args);
/* For a job whose end is decided by something else: a kill, a reset. */
struct sim_job submit_expecting(const struct sim_queue *queue, struct sim_job_args args, int error);
void wait_stage(const struct sim_job *job, enum sim_stage stage);
void release(const struct sim_job *job);
/* Waits for the job's last event, and closes its fence. */
void finish(struct sim_job *job);
struct sim_fence foreign_fence(void);
struct sim_fence vgem_fence(void);
void signal_fence(struct sim_fence *fence);

/* marker.c: atrace slices.  Nothing is written while nobody is tracing. */

void slice_begin(const char *name);
void slice_end(void);
void counter(const char *name, s64 value);

/* screen.c */

void screen_open(void);
/* Takes over @frame, and returns when --pace lets the program draw again. */
void screen_present(struct sim_fence *frame);
/* Returns 0 if there is no compositor. */
pid_t screen_compositor(void);
void screen_close(void);

/* stall.c */

enum stall_kind {
	STALL_MAIN,
	STALL_WORKER,
	STALL_DISK,
	STALL_JOB,
	STALL_HANG,
	STALL_NEIGHBOUR,
	STALL_HOG,
	STALL_LOCK,
	STALL_STOP,
};

struct stall {
	enum stall_kind kind;
	s64 frame;
	s64 ns;
};

/* This forks, so call it after screen_open() and before any thread starts. */
void stalls_open(void);
const struct stall *stall_at(s64 frame, enum stall_kind kind);
/* Has another process begin the stall, and returns false if the frame has no such stall. */
bool stall_from_outside(s64 frame, enum stall_kind kind);
/* Records a stall that begins now. @fmt gives its culprit, in the keys of "frames --json". */
__printf(2, 3) void record_stall(const struct stall *stall, const char *fmt, ...);
void stalls_close(void);

/* The scenarios, a file per family. */

void run_random(void);
void run_stream(void);
void run_marked(void);

void run_game(void);
void run_demo(void);
void run_idle(void);

void run_errors(void);
void run_kill(void);
void run_hang(void);
void run_stuck(void);

void run_containers(void);
void run_rings(void);

void plant_dependency(void);
void plant_chain(void);
void plant_ring(void);
void plant_priority(void);
void plant_foreign(void);
void plant_hang(void);
void plant_long(void);
void plant_engine(void);

void plant_resv(void);
void plant_cpu(void);
void plant_sleep(void);

#endif
