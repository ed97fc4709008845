// SPDX-License-Identifier: GPL-2.0
/* A tracefs instance, read into struct rig_event. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "rig.h"
#include "rig_formats.h"

const char *const rig_event_names[RIG_TYPES] = {
	"job_queue", "job_dep", "job_blocked", "job_run", "job_done",
	"ring_timeout", "ring_timeout_end",
};

static struct tep_handle *formats;

/* By hand, since tracefs_local_events() also reads all of kallsyms. */
struct tep_handle *rig_load_formats(const char *const *names, int count)
{
	struct tep_handle *tep = tep_alloc();
	char *text;
	int size;

	text = tracefs_instance_file_read(NULL, "events/header_page", &size);
	RIG_MUST(tep && text ? 0 : -errno);
	RIG_MUST(tep_parse_header_page(tep, text, size, sizeof(long)));
	tep_set_long_size(tep, sizeof(long));
	free(text);

	for (int i = 0; i < count; i++) {
		text = tracefs_event_file_read(NULL, "gpuline", names[i], "format", &size);
		RIG_MUST(text ? 0 : -errno);
		RIG_MUST(tep_parse_event(tep, text, size, "gpuline"));
		free(text);
	}
	return tep;
}

void rig_trace_open(struct rig_trace *trace, const char *name)
{
	char unique[64];

	if (!formats)
		formats = rig_load_formats(rig_event_names, RIG_TYPES);

	snprintf(unique, sizeof(unique), "gpuline-%s-%d", name, getpid());
	*trace = (struct rig_trace){ .instance = tracefs_instance_create(unique) };
	RIG_MUST(trace->instance ? 0 : -errno);
	RIG_MUST(tracefs_instance_file_write(trace->instance, "trace_clock", "counter"));
}

void rig_trace_close(struct rig_trace *trace)
{
	RIG_MUST(tracefs_instance_destroy(trace->instance));
	tracefs_instance_free(trace->instance);
	free(trace->events);
}

void rig_trace_enable(struct rig_trace *trace, unsigned int mask)
{
	for (int type = 0; type < RIG_TYPES; type++)
		RIG_MUST(tracefs_event_file_write(trace->instance, "gpuline", rig_event_names[type],
						  "enable", mask & (1U << type) ? "1" : "0"));
}

uint64_t rig_field_number(struct tep_event *format, struct tep_record *record, const char *name)
{
	unsigned long long value;

	return tep_get_any_field_val(NULL, format, name, record, &value, 0) ? 0 : value;
}

void rig_field_string(char *text, size_t size, struct tep_event *format,
		      struct tep_record *record, const char *name)
{
	int len;
	const char *value = tep_get_field_raw(NULL, format, name, record, &len, 0);

	if (value)
		snprintf(text, size, "%.*s", len, value);
}

static void decode(struct rig_event *event, struct tep_event *format, struct tep_record *record)
{
	*event = (struct rig_event){ .order = record->ts };
	while (strcmp(rig_event_names[event->type], format->name))
		event->type++;

	rig_field_string(event->dev, sizeof(event->dev), format, record, "dev");
	rig_field_string(event->ring, sizeof(event->ring), format, record, "ring");
	rig_field_string(event->driver, sizeof(event->driver), format, record, "driver");
	event->common_pid = rig_field_number(format, record, "common_pid");
	event->sched_id = rig_field_number(format, record, "sched_id");
	event->fence_context = rig_field_number(format, record, "fence_context");
	event->fence_seqno = rig_field_number(format, record, "fence_seqno");
	event->flags = rig_field_number(format, record, "flags");
	event->client_id = rig_field_number(format, record, "client_id");
	event->tgid = rig_field_number(format, record, "tgid");
	event->priority = rig_field_number(format, record, "priority");
	event->job_count = rig_field_number(format, record, "job_count");
	event->credits = rig_field_number(format, record, "credits");
	event->credit_limit = rig_field_number(format, record, "credit_limit");
	event->credits_in_flight = rig_field_number(format, record, "credits_in_flight");
	event->dep_context = rig_field_number(format, record, "dep_context");
	event->dep_seqno = rig_field_number(format, record, "dep_seqno");
	event->hw_context = rig_field_number(format, record, "hw_context");
	event->hw_seqno = rig_field_number(format, record, "hw_seqno");
	event->error = (int32_t)rig_field_number(format, record, "error");
}

static int append(struct tep_event *format, struct tep_record *record, int cpu, void *data)
{
	struct rig_trace *trace = data;
	struct rig_event *events = trace->events;

	(void)cpu;
	RIG_MUST(record->missed_events ? -EOVERFLOW : 0);

	/* The array is full whenever its length is a power of two. */
	if (!(trace->count & (trace->count - 1)))
		events = reallocarray(events, 2 * trace->count + 1, sizeof(*events));
	if (!events)
		return RIG_MUST(-ENOMEM);

	trace->events = events;
	decode(&events[trace->count++], format, record);
	return 0;
}

static int by_order(const void *a, const void *b)
{
	const struct rig_event *left = a, *right = b;

	return (left->order > right->order) - (left->order < right->order);
}

void rig_trace_read(struct rig_trace *trace)
{
	size_t before = trace->count;

	RIG_MUST(tracefs_iterate_raw_events(formats, trace->instance, NULL, 0, append, trace));
	if (trace->count != before)
		qsort(trace->events, trace->count, sizeof(*trace->events), by_order);
}
