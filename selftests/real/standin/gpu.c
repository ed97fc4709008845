// SPDX-License-Identifier: GPL-2.0
/*
 * A V3D 4.2 that executes nothing: it takes a job's time, and then interrupts. The scheduler's
 * tracepoints say which job a ring is about to get, and v3d's say when it gets it. v3d puts one
 * job at a time on each ring.
 */
#include <drm/drm_device.h>
#include <drm/gpu_scheduler.h>
#include <linux/io.h>
#include <linux/module.h>

#include "standin.h"

#define V3D_COMPATIBLE		"brcm,2711-v3d"

/* The hub and the core each have these two. */
#define INT_STS			0x0050
#define INT_CLR			0x0058

#define HUB_IDENT1		0x000c
#define HUB_IDENT2		0x0010
#define HUB_IDENT3		0x0014
#define HUB_TFU_ICFG		0x0408
#define HUB_MMU_DEBUG_INFO	0x1238
#define HUB_INT_TFUC		BIT(1)

#define CORE_IDENT0		0x0000
#define CORE_IDENT1		0x0004
#define CORE_IDENT2		0x0008
#define CORE_L2TCACTL		0x0030
#define CORE_CT0CA		0x0110
#define CORE_CT1CA		0x0114
#define CORE_CT0QEA		0x0168
#define CORE_CT1QEA		0x016c
#define CORE_CSD_QUEUED_CFG0	0x0904
#define CORE_CSD_CURRENT_CFG4	0x0930
#define CORE_INT_FRDONE		BIT(0)
#define CORE_INT_FLDONE		BIT(1)
#define CORE_INT_CSDDONE	BIT(7)

#define BRIDGE_REVISION		0x0000

/* The stand-in reads a register this often while it waits for the driver to write it. */
#define POLL_NS			(20 * NSEC_PER_USEC)
/* A running job shows progress this often, well within v3d's timeout of 500 ms. */
#define PROGRESS_NS		(100 * NSEC_PER_MSEC)

/**
 * struct ring - one of v3d's queues
 * @name: The name of its scheduler.
 * @block: Its registers; NULL if the driver executes its jobs on the CPU.
 * @doorbell: The register that the driver writes last, to start a job.
 * @progress: The register that v3d's timeout handler expects to change, or 0.
 * @done: The status bit that says that a job has ended.
 * @default_ns: How long a job takes, unless its client has a time of its own.
 * @by_client: Whether clients choose the duration of these jobs.
 * @job: The job that the scheduler last gave it.
 * @due_ns: When the running job will end, or DURATION_HANG.
 * @timer: Moves the job to its next state.
 */
struct ring {
	const char *name;
	struct block *block;
	u32 doorbell, progress, done;
	u64 default_ns;
	bool by_client;
	struct job *job;
	u64 due_ns;
	struct hrtimer timer;
};

enum { BIN, RENDER, TFU, CSD, CACHE_CLEAN, CPU, RING_COUNT };

static struct block hub, core, bridge;

static struct ring rings[RING_COUNT] = {
	[BIN] = { "v3d_bin", &core, CORE_CT0QEA, CORE_CT0CA, CORE_INT_FLDONE, 300 * NSEC_PER_USEC },
	[RENDER] = { "v3d_render", &core, CORE_CT1QEA, CORE_CT1CA, CORE_INT_FRDONE,
		     1500 * NSEC_PER_USEC, true },
	[TFU] = { "v3d_tfu", &hub, HUB_TFU_ICFG, 0, HUB_INT_TFUC, 200 * NSEC_PER_USEC },
	[CSD] = { "v3d_csd", &core, CORE_CSD_QUEUED_CFG0, CORE_CSD_CURRENT_CFG4, CORE_INT_CSDDONE,
		  1000 * NSEC_PER_USEC, true },
	[CACHE_CLEAN] = { "v3d_cache_clean" },
	[CPU] = { "v3d_cpu" },
};

#define for_each_ring(ring) for (struct ring *ring = rings; ring < rings + RING_COUNT; ring++)

static struct hrtimer clean_timer;
static bool cleaning;

static bool shared_engine;
module_param(shared_engine, bool, 0644);
MODULE_PARM_DESC(shared_engine, "The rings share one engine, which takes jobs in order");

static bool ring_is(const struct ring *ring, enum job_state state)
{
	return ring->job && ring->job->state == state;
}

static void ring_wake_in(struct ring *ring, u64 ns)
{
	hrtimer_start(&ring->timer, ns, HRTIMER_MODE_REL);
}

/*
 * A job that hangs has also made progress, once. v3d therefore spares it at its first timeout, and
 * resets the GPU at its second.
 */
static void ring_advance(struct ring *ring, u64 now)
{
	void __iomem *progress = ring->block->regs + ring->progress;

	if (ring->progress)
		writel(readl(progress) + 1, progress);
	if (ring->due_ns != DURATION_HANG)
		ring_wake_in(ring, min_t(u64, ring->due_ns - now, PROGRESS_NS));
}

static void ring_start_job(struct ring *ring)
{
	u64 now = ktime_get_ns(), ns = ring->default_ns;

	if (ring->by_client)
		ns = client_job_duration(ring->job, ns);
	ring->job->state = JOB_RUNNING;
	ring->job->started_ns = now;
	ring->due_ns = ns == DURATION_HANG ? ns : now + ns;
	ring_advance(ring, now);
}

static void ring_end_job(struct ring *ring, enum job_state state)
{
	ring->job->state = state;
	ring->job->ended_ns = ktime_get_ns();
	if (ring->by_client)
		client_job_ended(ring->job);
}

/* Returns the ring whose job may start now, if there is one. */
static struct ring *engine_pick(void)
{
	struct ring *first = NULL;

	for_each_ring(ring) {
		if (shared_engine && ring->block && ring_is(ring, JOB_RUNNING))
			return NULL;
		if (ring_is(ring, JOB_WAITING) &&
		    (!first || ring->job->submitted_ns < first->job->submitted_ns))
			first = ring;
	}
	return first;
}

static void ring_check_doorbell(struct ring *ring)
{
	void __iomem *doorbell = ring->block->regs + ring->doorbell;

	if (readl(doorbell))
		ring->job->state = JOB_WAITING;
	else
		ring_wake_in(ring, POLL_NS);
}

static void ring_check_done(struct ring *ring)
{
	void __iomem *regs = ring->block->regs;
	u64 now = ktime_get_ns();

	if (now < ring->due_ns) {
		ring_advance(ring, now);
		return;
	}
	/* RAM does not clear a status bit, so the driver must have acknowledged the last one. */
	if (readl(regs + INT_STS) & ~readl(regs + INT_CLR)) {
		ring_wake_in(ring, POLL_NS);
		return;
	}
	ring_end_job(ring, JOB_DONE);
	writel(0, regs + INT_CLR);
	writel(ring->done, regs + INT_STS);
	block_interrupt(ring->block);
}

/* A reset does not cancel the timer, so it can fire in any state. */
static enum hrtimer_restart ring_timer(struct hrtimer *timer)
{
	struct ring *ring = container_of(timer, struct ring, timer);
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	if (ring_is(ring, JOB_SUBMITTED))
		ring_check_doorbell(ring);
	else if (ring_is(ring, JOB_RUNNING))
		ring_check_done(ring);
	while ((ring = engine_pick()))
		ring_start_job(ring);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	return HRTIMER_NORESTART;
}

static void on_queue(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	job_add(job);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

static void on_run(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	for_each_ring(ring)
		if (!strcmp(ring->name, job->sched->name))
			ring->job = job_find(job);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

/* After a reset, the driver submits the innocent jobs again without the scheduler's tracepoint. */
static void on_submit(void *data, struct drm_device *dev, u64 seqno)
{
	struct ring *ring = data;
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	if (!WARN_ON_ONCE(!ring->job)) {
		ring->job->state = JOB_SUBMITTED;
		ring->job->submitted_ns = ktime_get_ns();
		writel(0, ring->block->regs + ring->doorbell);
		ring_wake_in(ring, POLL_NS);
	}
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

static void on_submit_cl(void *data, struct drm_device *dev, bool render, u64 seqno, u32 start,
			 u32 end)
{
	on_submit(&rings[render ? RENDER : BIN], dev, seqno);
}

static void on_reset(void *data, struct drm_device *dev)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	for_each_ring(ring)
		if (ring->block && ring->job && ring->job->state > JOB_QUEUED &&
		    ring->job->state < JOB_DONE)
			ring_end_job(ring, JOB_RESET);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

/* v3d also cleans its caches with no job, before it suspends. */
static void cpu_job_began(struct ring *ring)
{
	if (!ring_is(ring, JOB_QUEUED))
		return;
	ring->job->state = JOB_RUNNING;
	ring->job->submitted_ns = ktime_get_ns();
	ring->job->started_ns = ring->job->submitted_ns;
}

static void cpu_job_ended(struct ring *ring)
{
	if (ring_is(ring, JOB_RUNNING))
		ring_end_job(ring, JOB_DONE);
}

static void on_cpu_begin(void *data, struct drm_device *dev, unsigned int type)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	cpu_job_began(&rings[CPU]);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

static void on_cpu_end(void *data, struct drm_device *dev, unsigned int type)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	cpu_job_ended(&rings[CPU]);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

/* The driver sets bits in L2TCACTL, and polls until the hardware has cleared them. */
static enum hrtimer_restart clean_step(struct hrtimer *timer)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	if (cleaning) {
		writel(0, core.regs + CORE_L2TCACTL);
		hrtimer_start(timer, 5 * POLL_NS, HRTIMER_MODE_REL);
	}
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	return HRTIMER_NORESTART;
}

static void on_clean_begin(void *data, struct drm_device *dev)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	cleaning = true;
	hrtimer_start(&clean_timer, POLL_NS, HRTIMER_MODE_REL);
	cpu_job_began(&rings[CACHE_CLEAN]);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

static void on_clean_end(void *data, struct drm_device *dev)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	cleaning = false;
	cpu_job_ended(&rings[CACHE_CLEAN]);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
}

const struct probe gpu_probes[] = {
	{ { "drm_sched_job", "drm_sched_job_queue" }, on_queue },
	{ { "drm_run_job", "drm_sched_job_run" }, on_run },
	{ { "v3d_submit_cl" }, on_submit_cl },
	{ { "v3d_submit_tfu" }, on_submit, &rings[TFU] },
	{ { "v3d_submit_csd" }, on_submit, &rings[CSD] },
	{ { "v3d_reset_begin" }, on_reset },
	{ { "v3d_cpu_job_begin" }, on_cpu_begin },
	{ { "v3d_cpu_job_end" }, on_cpu_end },
	{ { "v3d_cache_clean_begin" }, on_clean_begin },
	{ { "v3d_cache_clean_end" }, on_clean_end },
	{ }
};

int gpu_map(void)
{
	return block_map(&hub, V3D_COMPATIBLE, 0) ?: block_map(&core, V3D_COMPATIBLE, 1) ?:
	       block_map(&bridge, V3D_COMPATIBLE, 2);
}

void gpu_start(void)
{
	/* Version 4.2 with one core, a TFU and an MMU for 35-bit addresses */
	writel(0x000e1124, hub.regs + HUB_IDENT1);
	writel(0x00000100, hub.regs + HUB_IDENT2);
	writel(0x00000e00, hub.regs + HUB_IDENT3);
	writel(0x00000550, hub.regs + HUB_MMU_DEBUG_INFO);
	/* Mesa sizes its shaders by these: two slices of four QPUs, and 64 KiB of VPM. */
	writel(0x04443356, core.regs + CORE_IDENT0);
	writel(0x81001422, core.regs + CORE_IDENT1);
	writel(0x40078121, core.regs + CORE_IDENT2);
	/* v3d resets the GPU through a bridge of major revision 2 or 7. */
	writel(0x00000200, bridge.regs + BRIDGE_REVISION);

	for_each_ring(ring)
		hrtimer_setup(&ring->timer, ring_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	hrtimer_setup(&clean_timer, clean_step, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
}
