// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "input/dialects/job.h"
#include "trace/drivers.h"

/* Drivers give the kernel's own jobs client ids that are counted down from the top. */
#define KERNEL_CLIENTS	256

static enum fence_kind fence_kind_of(const char *driver)
{
	if (!driver || !strcmp(driver, "detached-driver"))
		return FENCE_NAMELESS;
	if (!strcmp(driver, "dma_fence_chain") || !strcmp(driver, "dma_fence_array"))
		return FENCE_CONTAINER;
	return gpu_driver_known(gpu_driver_find(driver)) ? FENCE_OF_GPU : FENCE_OTHER;
}

struct name_info *decoder_name_info(struct decoder *decoder, u32 name)
{
	while (decoder->name_infos.len <= name) {
		const char *text = names_get(decoder->source->names, decoder->name_infos.len);

		vec_add(&decoder->name_infos)->fence_kind = fence_kind_of(text);
	}
	return &decoder->name_infos.at[name];
}

u32 decoder_numbered_name(struct decoder *decoder, const char *prefix, u32 number)
{
	u32 name = map_get(&decoder->numbered_names, (uintptr_t)prefix, number);
	char text[32];

	if (name != NONE)
		return name;
	snprintf(text, sizeof(text), "%s%u", prefix, number);
	name = source_name(decoder->source, span_of(number == NONE ? prefix : text));
	map_set(&decoder->numbered_names, (uintptr_t)prefix, number, name);
	return name;
}

/* Job ids rise on each scheduler, so a repeated or much older one means that two share a name. */
static void ring_note_id(struct name_info *ring, u64 id)
{
	u64 age = ring->newest_id - id;

	if (!ring->recent_ids || id > ring->newest_id) {
		ring->recent_ids = -age < 64 ? ring->recent_ids << -age | 1 : 1;
		ring->newest_id = id;
	} else if (age >= 64 || ring->recent_ids >> age & 1) {
		ring->ambiguous = true;
	} else {
		/* Threads that submit at once can queue their jobs slightly out of order. */
		ring->recent_ids |= UINT64_C(1) << age;
	}
}

static void job_set_ring(struct decoder *decoder, struct event *event, const struct record *record)
{
	struct event_job *job = &event->job;
	struct name_info *ring;

	job->flags |= JOB_HAS_RING;
	job->place.dev = record_get(record, F_DEV);
	job->place.ring = record->value[F_RING];
	if (job->place.dev != NAME_UNKNOWN)
		return;

	ring = decoder_name_info(decoder, job->place.ring);
	if (event->type == EVENT_JOB_QUEUE && record_has(record, F_ID))
		ring_note_id(ring, record->value[F_ID]);
	job->flags |= ring->ambiguous ? JOB_AMBIGUOUS_RING : 0;
}

void job_event_init(struct decoder *decoder, struct event *event, enum event_type type,
		    const struct record *record)
{
	struct event_job *job = &event->job;

	event_init(event, type, record);
	*job = (struct event_job){ .tgid = PID_UNKNOWN };
	if (event->type == EVENT_JOB_QUEUE)
		map_set(decoder_map(decoder, &dialect_cpu), record->pid, 0, 0);
	if (record_has(record, F_CONTEXT))
		job->fence = record_fence(record);
	if (record_has(record, F_CLIENT)) {
		job->client_id = record->value[F_CLIENT];
		if (!job->client_id)
			job->flags = JOB_CLIENT_ZERO;
		else if (-job->client_id < KERNEL_CLIENTS)
			job->flags = JOB_KERNEL;
		else
			job->flags = JOB_HAS_CLIENT;
	}
	if (record_has(record, F_RING))
		job_set_ring(decoder, event, record);
}

void driver_event_init(struct decoder *decoder, struct event *event, enum event_type type,
		       const struct record *record, const char *driver)
{
	struct event_job *job = &event->job;
	u32 count = 0;

	event_init(event, type, record);
	*job = (struct event_job){
		.flags = JOB_HAS_RING | JOB_NO_DEPS | JOB_OWN_EVENTS,
		.driver = decoder_numbered_name(decoder, driver, NONE),
		.tgid = PID_UNKNOWN,
	};
	/* These events do not name the device, so it is known only if the driver has just one. */
	vec_for_each(device, &decoder->source->info.devices)
		if (device->driver == job->driver)
			job->place.dev = count++ ? NAME_UNKNOWN : device->name;
}

void job_send(struct decoder *decoder, const struct dialect *dialect, struct event *event,
	      const struct record *record)
{
	const struct dialect *best = decoder->tracepoints.chosen[FAMILY_JOBS];

	if (!decoder->tracepoints.job_rivals) {
		decoder_send(decoder, event);
		return;
	}
	if (dialect != best && best->other && record_has(record, F_CONTEXT))
		best->other(decoder, event->type, record);
	rivals_send(&decoder->rivals, &decoder->tracepoints, &decoder->queue, dialect, event);
}

void dep_name_job(struct event_dep *dep, const struct map *finished_contexts)
{
	if (map_get(finished_contexts, dep->on.context, 0) != NONE) {
		dep->flags |= DEP_IS_JOB;
	} else if (map_get(finished_contexts, dep->on.context + 1, 0) != NONE) {
		dep->on.context++;
		dep->flags |= DEP_IS_JOB | DEP_RUN_ONLY;
	}
}
