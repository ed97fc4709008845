// SPDX-License-Identifier: GPL-2.0
/*
 * Prints a line for each GPU job as it finishes: its device, ring, fence, process, error, latency
 * and dependencies. It needs only gpuline's tracepoints and public header.
 *
 *	cc -o job-latency job-latency.c $(pkg-config --cflags --libs libtracefs libtraceevent)
 *	sudo modprobe gpuline && sudo ./job-latency
 */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <kbuffer.h>
#include <linux/gpuline.h>
#include <tracefs.h>

#define MAX_JOBS 4096
#define MAX_DEPS 64

typedef unsigned long long u64;

struct fence {
	u64 context, seqno;
};

/* These are the jobs that were queued and have not finished, in no order. */
static struct job {
	struct fence fence, deps[MAX_DEPS];
	u64 queued_ns;
	int pid, nr_deps;
	bool more_deps;
} jobs[MAX_JOBS];

static struct cpu_buffer {
	struct tracefs_cpu *reader;
	struct kbuffer *kbuf;
	void *page;
	struct tep_record next; /* Its data is NULL once the page is used up. */
} *cpus;

static struct tracefs_instance *instance;
static struct tep_handle *tep;
static int nr_jobs, nr_cpus;
static u64 lost_until_ns;
static volatile sig_atomic_t stopping;

/* The ABI promises the names of fields, not their offsets. */
static u64 number(struct tep_event *event, struct tep_record *record, const char *name)
{
	u64 value;

	if (tep_get_field_val(NULL, event, name, record, &value, 0))
		errx(1, "%s has no field %s", event->name, name);
	return value;
}

static bool same_fence(struct fence a, struct fence b)
{
	return a.context == b.context && a.seqno == b.seqno;
}

static void add_job(struct fence fence, u64 queued_ns, int pid)
{
	if (nr_jobs == MAX_JOBS) {
		warnx("forgetting %d unfinished jobs, which is the limit", MAX_JOBS);
		nr_jobs = 0;
	}
	jobs[nr_jobs++] = (struct job){ .fence = fence, .queued_ns = queued_ns, .pid = pid };
}

/* job_blocked can repeat a job_dep, or name a fence that the driver added later. */
static void add_dep(struct job *job, struct tep_event *event, struct tep_record *record)
{
	struct fence dep = {
		number(event, record, "dep_context"), number(event, record, "dep_seqno")
	};

	for (int i = 0; i < job->nr_deps; i++)
		if (same_fence(job->deps[i], dep))
			return;
	job->more_deps |= job->nr_deps == MAX_DEPS ||
			  number(event, record, "flags") & (GPULINE_DEP_UNOPENED | GPULINE_DEP_CUT);
	if (job->nr_deps < MAX_DEPS)
		job->deps[job->nr_deps++] = dep;
}

/* @job is NULL if the job was queued before tracing began, or if events were lost since. */
static void print_job(struct fence fence, const struct job *job, struct tep_event *event,
		      struct tep_record *record)
{
	const char *dev = tep_get_field_raw(NULL, event, "dev", record, NULL, 0);
	const char *ring = tep_get_field_raw(NULL, event, "ring", record, NULL, 0);

	printf("%-14s %-10s %6llu:%-8llu %5d ",
	       number(event, record, "flags") & GPULINE_JOB_NO_DEVICE ? "-" : dev, ring,
	       fence.context, fence.seqno, (int)number(event, record, "error"));
	if (!job) {
		printf("%7s %12s ?\n", "?", "?");
		return;
	}
	printf("%7d %12.3f", job->pid, (record->ts - job->queued_ns) / 1e3);
	for (int i = 0; i < job->nr_deps; i++)
		printf(" %llu:%llu", job->deps[i].context, job->deps[i].seqno);
	puts(job->more_deps ? " ..." : "");
}

static void handle(struct tep_record *record)
{
	struct tep_event *event = tep_find_event_by_record(tep, record);
	struct job *job = NULL;
	struct fence fence;

	if (!event)
		return;
	fence.context = number(event, record, "fence_context");
	fence.seqno = number(event, record, "fence_seqno");
	for (int i = 0; i < nr_jobs && !job; i++)
		if (same_fence(jobs[i].fence, fence))
			job = &jobs[i];

	if (!strcmp(event->name, "job_queue")) {
		if (record->ts >= lost_until_ns)
			add_job(fence, record->ts, number(event, record, "tgid"));
	} else if (!strcmp(event->name, "job_done")) {
		print_job(fence, job, event, record);
		if (job)
			*job = jobs[--nr_jobs];
	} else if (job) {
		add_dep(job, event, record);
	}
}

/* Reads on until the CPU has a next event or no more pages. A page can hold only padding. */
static void refill(struct cpu_buffer *cpu)
{
	while (!cpu->next.data) {
		int lost, size = tracefs_cpu_read(cpu->reader, cpu->page, true);

		/* A CPU that has never been online has no buffer, and gives ENODEV. */
		if (size < 0 && errno != EAGAIN && errno != EINTR && errno != ENODEV)
			err(1, "cannot read the trace buffer");
		if (size <= 0)
			return;
		kbuffer_load_subbuffer(cpu->kbuf, cpu->page);
		lost = kbuffer_missed_events(cpu->kbuf);
		cpu->next.data = kbuffer_read_event(cpu->kbuf, &cpu->next.ts);
		if (!lost)
			continue;
		/* Any job that was queued before the end of the gap may have lost a dependency. */
		warnx(lost > 0 ? "lost %d events" : "lost events", lost);
		nr_jobs = 0;
		if (lost_until_ns < cpu->next.ts)
			lost_until_ns = cpu->next.ts;
	}
}

/* Merges the CPUs' events by time. Newer events must wait: an older one may still be written. */
static void handle_events_until_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	for (int i = 0; i < nr_cpus; i++)
		refill(&cpus[i]);
	for (;;) {
		struct cpu_buffer *first = NULL;

		for (int i = 0; i < nr_cpus; i++)
			if (cpus[i].next.data && (!first || cpus[i].next.ts < first->next.ts))
				first = &cpus[i];
		if (!first || first->next.ts > now.tv_sec * 1000000000ULL + now.tv_nsec)
			return;
		handle(&first->next);
		first->next.data = kbuffer_next_event(first->kbuf, &first->next.ts);
		refill(first);
	}
}

/* The kernel does not remove an instance that has an open file. */
static void remove_instance(void)
{
	for (int i = 0; cpus && i < nr_cpus && cpus[i].reader; i++)
		tracefs_cpu_close(cpus[i].reader);
	if (tracefs_instance_destroy(instance))
		warn("cannot remove the tracefs instance %s", tracefs_instance_get_name(instance));
}

static void start_tracing(void)
{
	/* job_queue is enabled last, so that no job is seen without its dependencies. */
	const char * const events[] = { "job_done", "job_blocked", "job_dep", "job_queue", NULL };
	const char * const systems[] = { "gpuline", NULL };
	char name[32];

	snprintf(name, sizeof(name), "job-latency-%d", getpid());
	instance = tracefs_instance_create(name);
	if (!instance)
		err(1, "cannot create a tracefs instance, which needs root");
	atexit(remove_instance);

	nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	cpus = calloc(nr_cpus, sizeof(*cpus));
	tep = tracefs_local_events_system(NULL, systems);
	if (!cpus || !tep || tracefs_instance_file_write(instance, "trace_clock", "mono") < 0)
		err(1, "cannot set up %s", name);
	tep_set_file_bigendian(tep, tep_is_bigendian());
	for (int i = 0; events[i]; i++)
		if (tracefs_event_enable(instance, "gpuline", events[i]))
			errx(1, "cannot enable gpuline:%s; run 'modprobe gpuline'", events[i]);

	for (int i = 0; i < nr_cpus; i++) {
		struct cpu_buffer *cpu = &cpus[i];

		cpu->reader = tracefs_cpu_open(instance, i, true);
		cpu->page = cpu->reader ? malloc(tracefs_cpu_read_size(cpu->reader)) : NULL;
		cpu->kbuf = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST);
		if (!cpu->page || !cpu->kbuf)
			err(1, "cannot open the trace buffer of CPU %d", i);
	}
}

static void stop(int signal_number)
{
	stopping = 1;
}

int main(void)
{
	signal(SIGINT, stop);
	signal(SIGTERM, stop);
	signal(SIGHUP, stop);
	signal(SIGPIPE, stop);
	start_tracing();

	puts("DEVICE         RING            FENCE      ERROR     PID   LATENCY/us DEPENDENCIES");
	while (!fflush(stdout) && !ferror(stdout) && !stopping) {
		usleep(100 * 1000);
		handle_events_until_now();
	}
	handle_events_until_now();
	if (fflush(stdout) || ferror(stdout))
		errx(1, "cannot write to standard output");
	return 0;
}
