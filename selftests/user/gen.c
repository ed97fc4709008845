// SPDX-License-Identifier: GPL-2.0
/* Generates clients whose jobs depend on each other, and what each dialect sees of them. */
#include <errno.h>
#include <linux/gpuline.h>

#include "user/gen.h"

#define RINGS		4
#define CLIENTS		8
#define FIRST_CLIENT	1000
#define FIRST_THREAD	200
#define FIRST_WORKER	300
#define US		NSEC_PER_USEC
/* Each dependency is up to this many jobs further back than the last. */
#define DEP_STEP	4
/* Once in this many jobs there is a pause, too long for the time field of a record. */
#define PAUSE_EVERY	150

#define S(text)		GEN_STRING(text)

enum step_kind { STEP_FREE, STEP_DONE, STEP_QUEUE, STEP_RUN, STEPS };

struct step {
	s64 time;
	u32 job;
	enum step_kind kind;
};

struct play {
	struct gen *gen;
	struct gen_dat *dat;
	FILE *out;
	u64 random;
	struct gen_event origin;
	u64 lost[GEN_CPUS];
	VEC(u64) free_addresses;
	u64 next_address;
};

const s32 gen_pids[] = {
	200, 201, 202, 203, 300, 301, 302, 303, 1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 0
};

u32 gen_random(u64 *state, u32 limit)
{
	*state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (*state >> 32) * limit >> 32;
}

const char *gen_dev(u32 ring)
{
	return ring < 2 ? "0000:03:00.0" : "0000:c1:00.0";
}

const char *gen_ring(u32 ring)
{
	return ring % 2 ? "sdma0" : "gfx_0.0.0";
}

const char *gen_comm(const struct gen *gen, s32 pid)
{
	static const char *const clients[CLIENTS] = {
		"game", "kwin", "Xwayland", "mpv", "blender", "firefox", "obs", "steam",
	};

	if (pid >= FIRST_CLIENT)
		return gen->config.comm ?: clients[pid - FIRST_CLIENT];
	if (pid >= FIRST_WORKER)
		return "kworker/u16:1";
	return pid ? gen_ring(pid - FIRST_THREAD) : "<idle>";
}

static void plan_deps(struct gen *gen, u32 index, u64 *random)
{
	u32 wanted = gen->config.chain ? 1 : gen_random(random, GEN_DEPS + 1), back = 0;
	struct gen_job *jobs = gen->jobs, *job = &jobs[index];

	while (job->dep_count < wanted) {
		back += gen->config.chain ? 1 : 1 + gen_random(random, DEP_STEP);
		if (back > index)
			break;
		job->deps[job->dep_count++] = index - back;
		job->run = max(job->run, jobs[index - back].done);
	}
}

static void plan_jobs(struct gen *gen, u64 *random)
{
	u32 rings = gen->config.one_device ? RINGS / 2 : RINGS;
	s64 time = GEN_START, ring_run[RINGS] = {}, ring_done[RINGS] = {};
	u64 seqnos[CLIENTS] = {}, ids[RINGS] = {};

	for (u32 i = 0; i < gen->config.jobs; i++) {
		u32 client = gen_random(random, CLIENTS), ring = client % rings;
		struct gen_job *job = &gen->jobs[i];

		time += (1 + gen_random(random, 400)) * US;
		time += i % PAUSE_EVERY == PAUSE_EVERY - 1 ? 200 * NSEC_PER_MSEC : 0;
		*job = (struct gen_job){
			.context = 21 + 2 * client, .seqno = ++seqnos[client], .id = ++ids[ring],
			.ring = ring, .pid = FIRST_CLIENT + client,
			.queued = time, .run = max(time, ring_run[ring]),
			.error = gen_random(random, 50) ? 0 : -EIO,
		};
		if (gen->config.chain) {
			job->queued = GEN_START + i * US;
			job->run = GEN_START + gen->config.jobs * US;
		}
		plan_deps(gen, i, random);
		job->run += (1 + gen_random(random, 30)) * US;
		job->done = max(job->run, ring_done[ring]) + (1 + gen_random(random, 400)) * US;
		job->freed = job->done + US;
		for (u32 dep = 0; dep < job->dep_count; dep++)
			gen->jobs[job->deps[dep]].freed =
				max(gen->jobs[job->deps[dep]].freed, job->run + US);
		ring_run[ring] = job->run;
		ring_done[ring] = job->done;
	}
}

static void emit_values(struct play *play, enum gen_kind kind, const u64 *values)
{
	const struct gen_config *config = &play->gen->config;
	struct gen_event event = play->origin;

	if (!(config->events & gen_formats[kind].family))
		return;
	if (config->lossy_cpus & BIT(event.cpu) && event.time >= config->lost_from &&
	    event.time <= config->lost_to) {
		play->lost[event.cpu] += !!config->lost_from;
		play->gen->lost++;
		return;
	}
	event.kind = kind;
	event.lost = play->lost[event.cpu];
	memcpy(event.values, values, sizeof(event.values));
	play->lost[event.cpu] = 0;
	play->gen->events++;
	if (play->dat)
		gen_dat_add(play->dat, &event);
	else
		gen_text_add(play->gen, &event, play->out);
}

#define emit(play, kind, ...) emit_values(play, kind, (u64[GEN_FIELDS]) { __VA_ARGS__ })

/* What several events begin with. */
static u64 sched_id(const struct gen_job *job)
{
	return UINT64_C(0x9e3779b97f4a7c15) * (job->ring + 1);
}

static u64 entity_address(const struct gen_job *job)
{
	return 0xc1000000 + job->context * 256;
}

static void emit_job(struct play *play, const struct gen_job *job, bool run)
{
	u64 ring = S(gen_ring(job->ring));

	emit(play, run ? K_SCHED_RUN : K_SCHED_QUEUE, S(gen_dev(job->ring)), job->context,
	     job->seqno, ring, 0, 0, job->pid);
	emit(play, run ? K_OLD_RUN : K_OLD_QUEUE, entity_address(job), job->id, job->address, ring);
	emit(play, run ? K_AMDGPU_RUN : K_AMDGPU_QUEUE, job->id, ring, job->context, job->seqno,
	     ring, 1);
}

static void play_queue(struct play *play, struct gen_job *job)
{
	/* As the slab allocator does, reuse the address that was freed last. */
	if (play->free_addresses.len)
		job->address = play->free_addresses.at[--play->free_addresses.len];
	else
		job->address = 0xc2000000 + 192 * play->next_address++;

	play->origin.pid = job->pid;
	emit(play, K_PRINT, 0x81000010, S("B|1000|submit"));
	emit(play, K_QUEUE, S(gen_dev(job->ring)), S(gen_ring(job->ring)), sched_id(job),
	     job->context, job->seqno, S("made_up"), job->pid, job->pid, GPULINE_PRIORITY_NORMAL,
	     0, 1, 64);
	emit_job(play, job, false);
	for (u32 i = 0; i < job->dep_count; i++) {
		const struct gen_job *other = &play->gen->jobs[job->deps[i]];

		emit(play, K_DEP, job->context, job->seqno, other->context, other->seqno,
		     GPULINE_DEP_JOB | (other->done <= job->queued ? GPULINE_DEP_SIGNALED : 0));
		emit(play, K_SCHED_DEP, job->context, job->seqno, other->context, other->seqno);
	}
	emit(play, K_PRINT, 0x81000010, S("E|1000"));
	emit(play, K_SWITCH, S(gen_comm(play->gen, job->pid)), job->pid, 120, job->seqno % 3,
	     S("swapper"), 0, 120);
}

static void play_run(struct play *play, const struct gen_job *job)
{
	u64 ring = S(gen_ring(job->ring));

	play->origin.pid = play->gen->config.workers ? FIRST_WORKER + play->origin.cpu :
						       FIRST_THREAD + job->ring;
	for (u32 i = 0; i < job->dep_count; i++) {
		const struct gen_job *other = &play->gen->jobs[job->deps[i]];

		emit(play, K_OLD_DEP, ring, job->id, other->address, other->context, other->seqno);
	}
	emit(play, K_RUN, S(gen_dev(job->ring)), ring, sched_id(job), job->context, job->seqno, 1);
	emit_job(play, job, true);
	emit(play, K_SIGNAL, S("drm_sched"), ring, job->context - 1, job->seqno);
}

static void play_done(struct play *play, const struct gen_job *job)
{
	u64 ring = S(gen_ring(job->ring));

	play->origin.in_irq = true;
	emit(play, K_SIGNAL, S("made_up"), ring, job->ring + 1, job->id);
	emit(play, K_SCHED_DONE, job->context, job->seqno);
	emit(play, K_OLD_DONE, job->address);
	emit(play, K_DONE, S(gen_dev(job->ring)), ring, sched_id(job), job->context, job->seqno,
	     job->error, job->ring + 1, job->id);
	emit(play, K_SIGNAL, S("drm_sched"), ring, job->context, job->seqno);
	emit(play, K_WAKING, S(gen_comm(play->gen, job->pid)), job->pid, 120, play->origin.cpu);
	if (job->id % 16 == 0)
		emit(play, K_VBLANK, job->ring, job->id / 16);
}

static void play_step(struct play *play, const struct step *step)
{
	struct gen_job *job = &play->gen->jobs[step->job];

	play->origin = (struct gen_event){
		.time = step->time, .cpu = gen_random(&play->random, GEN_CPUS),
	};
	if (step->kind == STEP_QUEUE)
		play_queue(play, job);
	else if (step->kind == STEP_RUN)
		play_run(play, job);
	else if (step->kind == STEP_DONE)
		play_done(play, job);
	else if (vec_add(&play->free_addresses))
		play->free_addresses.at[play->free_addresses.len - 1] = job->address;
}

static int compare_steps(const void *left, const void *right)
{
	const struct step *a = left, *b = right;

	return compare(a->time, b->time) ?: compare(a->kind, b->kind) ?: compare(a->job, b->job);
}

static void play_all(struct play *play)
{
	size_t count = (size_t)play->gen->config.jobs * STEPS;
	struct step *steps = calloc(count + 1, sizeof(*steps));

	if (!steps)
		abort();
	for (size_t i = 0; i < count; i++) {
		const struct gen_job *job = &play->gen->jobs[i / STEPS];
		const s64 times[STEPS] = { job->freed, job->done, job->queued, job->run };

		steps[i] = (struct step){ times[i % STEPS], i / STEPS, i % STEPS };
	}
	qsort(steps, count, sizeof(*steps), compare_steps);
	for (size_t i = 0; i < count; i++)
		play_step(play, &steps[i]);
	free(steps);
	vec_free(&play->free_addresses);
}

void gen_make(struct gen *gen, const struct gen_config *config)
{
	struct play play = { .gen = gen, .random = config->seed };
	off_t end;

	*gen = (struct gen){ .config = *config };
	gen->jobs = calloc(config->jobs + 1, sizeof(*gen->jobs));
	play.out = open_memstream(&gen->data, &gen->size);
	if (!gen->jobs || !play.out)
		abort();
	if (config->container < GEN_TRACEFS)
		play.dat = gen_dat_new(gen);
	gen_text_header(gen, play.out);
	plan_jobs(gen, &play.random);
	play_all(&play);
	if (play.dat)
		gen_dat_finish(play.dat, play.out);

	end = ftello(play.out);
	rewind(play.out);
	gen_text_header(gen, play.out);
	if (fseeko(play.out, end, SEEK_SET) || fclose(play.out))
		abort();
	/* musl leaves the size at the end of the last write. */
	gen->size = end;
}

void gen_free(struct gen *gen)
{
	free(gen->jobs);
	free(gen->data);
}
