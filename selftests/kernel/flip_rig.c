// SPDX-License-Identifier: GPL-2.0
/* A tracefs instance, read into struct flip_event. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "flip_rig.h"
#include "kselftest.h"
#include "rig_formats.h"

#define MAX_EVENTS 1024

static const char *const names[FLIP_TYPES] = {
	"flip_queue", "flip_dep", "flip_end", "drm_vblank_event_delivered",
};

static struct tep_handle *formats;
static struct rig_trace trace;
static pid_t creator;
static struct flip_event events[MAX_EVENTS];
static size_t count;

static int shell(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c) */
	return system(command) ? -EIO : 0;
}

static void destroy(void)
{
	if (getpid() != creator)
		return;
	rig_trace_close(&trace);
	RIG_MUST(shell("rmmod " KMS_DRIVER_NAME));
}

void flip_rig_create(void)
{
	char *text;
	int size;

	if (shell("modprobe -qn " KMS_DRIVER_NAME))
		ksft_exit_skip("the kernel lacks the KMS helpers that the test display needs\n");
	RIG_MUST(shell("modprobe -a gpuline " KMS_DRIVER_NAME));

	formats = rig_load_formats(names, FLIP_DELIVERED);
	text = tracefs_event_file_read(NULL, "drm", names[FLIP_DELIVERED], "format", &size);
	RIG_MUST(text ? 0 : -errno);
	RIG_MUST(tep_parse_event(formats, text, size, "drm"));
	free(text);

	rig_trace_open(&trace, "flip");
	creator = getpid();
	atexit(destroy);
}

void flip_enable(unsigned int mask)
{
	for (int type = 0; type < FLIP_TYPES; type++)
		RIG_MUST(tracefs_event_file_write(trace.instance,
						  type == FLIP_DELIVERED ? "drm" : "gpuline",
						  names[type], "enable",
						  mask & 1U << type ? "1" : "0"));
}

void flip_rig_start(const char *parameters)
{
	char command[128];

	snprintf(command, sizeof(command), "rmmod %s && modprobe %s %s", KMS_DRIVER_NAME,
		 KMS_DRIVER_NAME, parameters);
	RIG_MUST(shell(command));
	flip_enable(FLIP_ALL);
}

void flip_rig_open(struct kms_display *display, unsigned int nth)
{
	struct kms_commit on = { .change = KMS_ON, .blocking = true, .no_event = true };

	RIG_MUST(kms_open(display, KMS_DRIVER_NAME, nth, FLIP_HZ));
	on.crtcs = (1U << display->count) - 1;
	RIG_MUST(kms_commit(display, &on));
	flip_forget();
}

static int append(struct tep_event *format, struct tep_record *record, int cpu, void *data)
{
	struct flip_event *event = &events[count];

	(void)cpu;
	(void)data;
	RIG_MUST(record->missed_events || ++count == MAX_EVENTS ? -EOVERFLOW : 0);

	*event = (struct flip_event){ .order = record->ts };
	while (strcmp(names[event->type], format->name))
		event->type++;

	rig_field_string(event->dev, sizeof(event->dev), format, record, "dev");
	rig_field_string(event->driver, sizeof(event->driver), format, record, "driver");
	event->common_pid = rig_field_number(format, record, "common_pid");
	event->flip_id = rig_field_number(format, record, "flip_id");
	event->crtc = rig_field_number(format, record, "crtc");
	event->crtc_id = rig_field_number(format, record, "crtc_id");
	event->tgid = rig_field_number(format, record, "tgid");
	event->file = rig_field_number(format, record, "file");
	event->seq = rig_field_number(format, record, "seq");
	event->flags = rig_field_number(format, record, "flags");
	event->plane_id = rig_field_number(format, record, "plane_id");
	event->dep_context = rig_field_number(format, record, "dep_context");
	event->dep_seqno = rig_field_number(format, record, "dep_seqno");
	return 0;
}

static int by_order(const void *a, const void *b)
{
	const struct flip_event *left = a, *right = b;

	return (left->order > right->order) - (left->order < right->order);
}

static void read_events(void)
{
	RIG_MUST(tracefs_iterate_raw_events(formats, trace.instance, NULL, 0, append, NULL));
	qsort(events, count, sizeof(*events), by_order);
}

void flip_forget(void)
{
	read_events();
	count = 0;
}

size_t flip_count(enum flip_type type)
{
	size_t found = 0;

	read_events();
	for (size_t i = 0; i < count; i++)
		found += events[i].type == type;
	return found;
}

struct flip_event flip_await(enum flip_type type, size_t nth)
{
	time_t deadline = time(NULL) + SIM_WAIT_SECONDS;

	for (;;) {
		size_t found = 0;

		for (size_t i = 0; i < count; i++)
			if (events[i].type == type && found++ == nth)
				return events[i];
		rig_must(time(NULL) < deadline ? 0 : -ETIME, names[type], __FILE__, __LINE__);
		usleep(1000);
		read_events();
	}
}

const char *flip_story(void)
{
	FILE *out = rig_story_begin();

	read_events();
	for (size_t i = 0; i < count; i++)
		fprintf(out, "%s%s%u", i ? " " : "", strrchr(names[events[i].type], '_') + 1,
			(unsigned int)events[i].crtc);
	return rig_story_end(out);
}
