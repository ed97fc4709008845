/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STANDIN_H
#define STANDIN_H

#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "../../sim/driver/compat.h"

struct drm_sched_job;

/* The records keep this many of the latest jobs and vblanks. */
#define RECORD_SIZE	65536

/* This is the duration of a job that hangs. */
#define DURATION_HANG	U64_MAX

/* It protects all of the stand-in's state, and is taken in hard interrupts. */
extern raw_spinlock_t standin_lock;

/* A range of registers, and the interrupt that goes with it */
struct block {
	void __iomem *regs;
	int irq;
};

enum job_state {
	JOB_QUEUED,	/* The driver has not given it to the hardware. */
	JOB_SUBMITTED,	/* The driver is writing its registers. */
	JOB_WAITING,	/* Another ring has the shared engine. */
	JOB_RUNNING,
	JOB_DONE,
	JOB_RESET,	/* A reset stopped it, and the driver has not submitted it again. */
};

/* Times are CLOCK_MONOTONIC, and 0 until they happen. */
struct job {
	u64 context, seqno;
	char ring[24];
	char comm[TASK_COMM_LEN];
	pid_t pid;
	enum job_state state;
	bool planted;
	u64 queued_ns, submitted_ns, started_ns, ended_ns;
};

/* A probe, and the names that its tracepoint has had */
struct probe {
	const char *names[2];
	void *function, *data;
};

/* main.c */
int block_map(struct block *block, const char *compatible, int index);
void block_interrupt(const struct block *block);

/* gpu.c */
extern const struct probe gpu_probes[];
int gpu_map(void);
void gpu_start(void);

/* display.c */
int display_map(void);
void display_start(struct dentry *dir);

/* client.c */
u64 client_job_duration(struct job *job, u64 default_ns);
void client_job_ended(const struct job *job);
void clients_start(struct dentry *dir);

/* job.c */
void job_add(const struct drm_sched_job *sched_job);
struct job *job_find(const struct drm_sched_job *sched_job);
void jobs_start(struct dentry *dir);

#endif
