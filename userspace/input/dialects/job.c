// SPDX-License-Identifier: GPL-2.0
#include "input/dialects/job.h"

/* The scheduler gives the kernel's own jobs the client id 0, or one counted down from the top. */
#define KERNEL_CLIENTS	256

static void job_set_ring(struct decoder *decoder, struct event *event, const struct record *record)
{
	struct event_job *job = &event->job;
	struct name_info *ring;

	job->flags |= JOB_HAS_RING;
	job->place.dev = record_get(record, F_DEV);
	job->place.ring = record->value[F_RING];
	if (job->place.dev != NAME_UNKNOWN) {
		job->driver = decoder_name_info(decoder, job->place.dev)->driver;
		job->flags |= decoder_name_info(decoder, job->driver)->firmware ? JOB_FIRMWARE : 0;
		return;
	}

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
	if (record_has(record, F_CLIENT)) {
		job->client_id = record->value[F_CLIENT];
		if (-job->client_id < KERNEL_CLIENTS)
			job->flags = JOB_KERNEL;
		else if (type == EVENT_JOB_QUEUE)
			job->flags = JOB_HAS_CLIENT;
	}
	if (record_has(record, F_RING))
		job_set_ring(decoder, event, record);
}

static void job_decode(struct decoder *decoder, enum event_type type, const struct record *record)
{
	struct event event;

	job_event_init(decoder, &event, type, record);
	event.job.fence = record_fence(record);
	decoder_send(decoder, &event);
}

void job_decode_queue(struct decoder *decoder, const struct record *record)
{
	job_decode(decoder, EVENT_JOB_QUEUE, record);
}

void job_decode_run(struct decoder *decoder, const struct record *record)
{
	job_decode(decoder, EVENT_JOB_RUN, record);
}

void job_decode_done(struct decoder *decoder, const struct record *record)
{
	job_decode(decoder, EVENT_JOB_DONE, record);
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
