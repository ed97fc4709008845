// SPDX-License-Identifier: GPL-2.0
/* The events that a generated trace can have, and their text. */
#include "user/gen.h"

#define PLACE		"dev=%s ring=%s sched_id=0x%llx fence=%llu:%llu "
#define PLACE_FIELDS	"dev", "ring", "sched_id", "fence_context", "fence_seqno"

#define SCHED_JOB									\
	"dev=%s, fence=%llu:%llu, ring=%s, job count:%u, hw job count:%d, client_id:%llu",	\
	{ "dev", "fence_context", "fence_seqno", "name", "job_count", "hw_job_count", "client_id" }
#define OLD_JOB										\
	"entity=%p, id=%llu, fence=%p, ring=%s, job count:%u, hw job count:%d",		\
	{ "entity", "id", "fence", "name", "job_count", "hw_job_count" }
#define AMDGPU_JOB									\
	"sched_job=%llu, timeline=%s, context=%u, seqno=%u, ring_name=%s, num_ibs=%u",	\
	{ "sched_job_id", "timeline", "context", "seqno", "ring", "num_ibs" }

const struct gen_format gen_formats[GEN_KINDS] = {
	[K_QUEUE] = {
		"gpuline", "job_queue", GEN_OURS,
		PLACE
		"driver=%s client_id=%llu tgid=%d priority=%u job_count=%u credits=%u credit_limit=%u flags=0x%x",
		{
			PLACE_FIELDS, "driver", "client_id", "tgid", "priority", "job_count",
			"credits", "credit_limit", "flags",
		},
	},
	[K_DEP] = {
		"gpuline", "job_dep", GEN_OURS, "fence=%llu:%llu dep=%llu:%llu flags=0x%x",
		{ "fence_context", "fence_seqno", "dep_context", "dep_seqno", "flags" },
	},
	[K_RUN] = {
		"gpuline", "job_run", GEN_OURS, PLACE "credits_in_flight=%u flags=0x%x",
		{ PLACE_FIELDS, "credits_in_flight", "flags" },
	},
	[K_DONE] = {
		"gpuline", "job_done", GEN_OURS, PLACE "error=%d hw=%llu:%llu flags=0x%x",
		{ PLACE_FIELDS, "error", "hw_context", "hw_seqno", "flags" },
	},
	[K_SCHED_QUEUE] = { "gpu_scheduler", "drm_sched_job_queue", GEN_SCHED, SCHED_JOB },
	[K_SCHED_DEP] = {
		"gpu_scheduler", "drm_sched_job_add_dep", GEN_SCHED,
		"fence=%llu:%llu depends on fence=%llu:%llu",
		{ "fence_context", "fence_seqno", "ctx", "seqno" },
	},
	[K_SCHED_RUN] = { "gpu_scheduler", "drm_sched_job_run", GEN_SCHED, SCHED_JOB },
	[K_SCHED_DONE] = {
		"gpu_scheduler", "drm_sched_job_done", GEN_SCHED, "fence=%llu:%llu signaled",
		{ "fence_context", "fence_seqno" },
	},
	[K_OLD_QUEUE] = { "gpu_scheduler", "drm_sched_job", GEN_OLD, OLD_JOB },
	[K_OLD_DEP] = {
		"gpu_scheduler", "drm_sched_job_wait_dep", GEN_OLD,
		"job ring=%s, id=%llu, depends fence=%p, context=%llu, seq=%u",
		{ "name", "id", "fence", "ctx", "seqno" },
	},
	[K_OLD_RUN] = { "gpu_scheduler", "drm_run_job", GEN_OLD, OLD_JOB },
	[K_OLD_DONE] = {
		"gpu_scheduler", "drm_sched_process_job", GEN_OLD, "fence=%p signaled", { "fence" },
	},
	[K_AMDGPU_QUEUE] = { "amdgpu", "amdgpu_cs_ioctl", GEN_AMDGPU, AMDGPU_JOB },
	[K_AMDGPU_RUN] = { "amdgpu", "amdgpu_sched_run_job", GEN_AMDGPU, AMDGPU_JOB },
	[K_SIGNAL] = {
		"dma_fence", "dma_fence_signaled", GEN_SIGNALS,
		"driver=%s timeline=%s context=%u seqno=%u",
		{ "driver", "timeline", "context", "seqno" },
	},
	[K_WAKING] = {
		"sched", "sched_waking", GEN_CONTEXT, "comm=%.16s pid=%d prio=%d target_cpu=%03d",
		{ "comm", "pid", "prio", "target_cpu" },
	},
	[K_SWITCH] = {
		"sched", "sched_switch", GEN_CONTEXT,
		"prev_comm=%.16s prev_pid=%d prev_prio=%d prev_state=%lu ==> next_comm=%.16s next_pid=%d next_prio=%d",
		{
			"prev_comm", "prev_pid", "prev_prio", "prev_state",
			"next_comm", "next_pid", "next_prio",
		},
	},
	[K_VBLANK] = { "drm", "drm_vblank_event", GEN_CONTEXT, "crtc=%d, seq=%u",
		       { "crtc", "seq" } },
	[K_FLIP_QUEUE] = {
		"gpuline", "flip_queue", GEN_FLIPS,
		"dev=%s crtc=%u flip_id=%llu crtc_id=%u driver=%s tgid=%d file=%p seq=%u flags=0x%x",
		{ "dev", "crtc", "flip_id", "crtc_id", "driver", "tgid", "file", "seq", "flags" },
	},
	[K_FLIP_DEP] = {
		"gpuline", "flip_dep", GEN_FLIPS, "flip_id=%llu crtc=%u dep=%llu:%llu flags=0x%x",
		{ "flip_id", "crtc", "dep_context", "dep_seqno", "flags" },
	},
	[K_FLIP_END] = {
		"gpuline", "flip_end", GEN_FLIPS, "dev=%s crtc=%u flip_id=%llu",
		{ "dev", "crtc", "flip_id" },
	},
	[K_DELIVERED] = {
		"drm", "drm_vblank_event_delivered", GEN_FLIPS, "file=%p, crtc=%d, seq=%u",
		{ "file", "crtc", "seq" },
	},
	[K_PRINT] = { "ftrace", "print", GEN_CONTEXT, "%ps: %.999s", { "ip", "buf" } },
};

const char *gen_conversion(const char *text, int *len)
{
	text = strchr(text, '%');
	if (text)
		*len = strcspn(text, "dupsx") + 1 + !strncmp(text, "%ps", 3);
	return text;
}

static void print_value(const char *conversion, int len, u64 value, FILE *out)
{
	char type = conversion[len - 1];

	if (!strncmp(conversion, "%ps", 3))
		fputs("tracing_mark_write", out);
	else if (!strncmp(conversion, "%lu", 3))	/* a task's state */
		fputc("RSD"[value], out);
	else if (type == 's')
		fputs((const char *)(uintptr_t)value, out);
	else if (type == 'p')
		fprintf(out, "%016" PRIx64, value);
	else if (type == 'd')
		fprintf(out, "%0*d", conversion[1] == '0' ? 3 : 1, (s32)value);
	else
		fprintf(out, type == 'x' ? "%" PRIx64 : "%" PRIu64, value);
}

static void print_body(const struct gen_event *event, FILE *out)
{
	const char *text = gen_formats[event->kind].text, *conversion;
	int len;

	for (u32 i = 0; (conversion = gen_conversion(text, &len)); i++) {
		fwrite(text, 1, conversion - text, out);
		print_value(conversion, len, event->values[i], out);
		text = conversion + len;
	}
	fprintf(out, "%s\n", text);
}

void gen_text_header(const struct gen *gen, FILE *out)
{
	if (gen->config.container != GEN_TRACEFS && gen->config.container != GEN_TRACEFS_TGID)
		return;
	/* Of one width, since it is written again when the counts are known. */
	fputs("# tracer: nop\n#\n# entries-in-buffer/entries-written: ", out);
	fprintf(out, "%09" PRIu64 "/%09" PRIu64 "   #P:%d\n#\n", gen->events,
		gen->events + gen->lost, GEN_CPUS);
}

static void print_origin(const struct gen *gen, const struct gen_event *event, FILE *out)
{
	enum gen_container style = gen->config.container;
	const char *comm = gen_comm(gen, event->pid);
	const char *flags = event->in_irq ? "d.h1." : ".....";
	s64 micros = event->time / NSEC_PER_USEC;

	if (style == GEN_LATENCY) {
		fprintf(out, "%8.8s-%-7d %3u%s %4" PRId64 "us%c: ", comm, event->pid, event->cpu,
			flags, micros, " +!$"[micros % 4]);
		return;
	}
	if (style >= GEN_PERF)
		fprintf(out, "%16s %7d ", comm, event->pid);
	else
		fprintf(out, "%16s-%-7d ", comm, event->pid);
	if (style == GEN_TRACEFS_TGID && event->pid)
		fprintf(out, "(%7d) ", event->pid);
	else if (style == GEN_TRACEFS_TGID)
		fputs("(-------) ", out);
	if (style != GEN_PERF_NO_CPU)
		fprintf(out, "[%03u] ", event->cpu);
	fprintf(out, "%s %5" PRId64 ".%06" PRId64 ": ", style < GEN_TRACEFS_BARE ? flags : "",
		micros / 1000000, micros % 1000000);
}

void gen_text_add(const struct gen *gen, const struct gen_event *event, FILE *out)
{
	const struct gen_format *format = &gen_formats[event->kind];
	bool perf = gen->config.container >= GEN_PERF;

	if (event->lost && perf) {
		print_origin(gen, event, out);
		fprintf(out, "PERF_RECORD_LOST lost %" PRIu64 "\n", event->lost);
	} else if (event->lost) {
		fprintf(out, "CPU:%u [LOST %" PRIu64 " EVENTS]\n", event->cpu, event->lost);
	}
	print_origin(gen, event, out);
	if (perf)
		fprintf(out, "%8s:%s: ", format->system, format->name);
	else if (event->kind != K_PRINT)
		fprintf(out, "%s: ", format->name);
	print_body(event, out);
}
