// SPDX-License-Identifier: GPL-2.0
/*
 * Notices when a module is unloaded or a GPU's driver is unbound, which no event reports. When a
 * module goes, the kernel turns its events off and wipes each buffer in which they were on.
 */
#include <stdio.h>

#include "record/host/check.h"
#include "record/tracefs/tracer.h"
#include "util/os.h"

/* Takes over @new.dir. Those with one cause count as one. */
static void watch(struct tracer *tracer, struct removable new)
{
	vec_for_each(old, &tracer->removables) {
		if (old->dir >= 0 && !strcmp(old->cause, new.cause)) {
			old->groups |= new.groups;
			os_close(&new.dir);
		}
	}
	if (new.dir >= 0)
		vec_push(&tracer->removables, new);
}

/* gpuline.ko detaches its probes long before its events go, but its sysfs files go first. */
void removals_watch_event(struct tracer *tracer, int instance, const struct enabled_event *event)
{
	struct removable new = { .groups = tracer->enabled.groups[event->buffer], .lasts = true };

	if (!strcmp(event->system, "gpuline")) {
		new.dir = os_open(AT_FDCWD, O_PATH, MODULE_SYSFS);
		snprintf(new.file, sizeof(new.file), "abi_version");
		snprintf(new.cause, sizeof(new.cause), "gpuline.ko was unloaded");
	} else {
		new.dir = os_open(instance, O_PATH, ".");
		snprintf(new.file, sizeof(new.file), "events/%s/%s/enable", event->system,
			 event->name);
		snprintf(new.cause, sizeof(new.cause), "the module with the %s events was unloaded",
			 event->system);
	}
	watch(tracer, new);
}

/* An open directory of sysfs stays empty once it is removed, even if its device comes back. */
static void watch_devices(struct tracer *tracer, const char *class)
{
	os_for_each(node, AT_FDCWD, SYSFS "/class/%s", class) {
		struct removable new = { .file = "dev", .groups = RECORD_DEFAULT };
		char name[64];

		if (strchr(node, '-'))
			continue;
		new.dir = os_open(AT_FDCWD, O_PATH, SYSFS "/class/%s/%s", class, node);
		if (os_link_name(name, sizeof(name), new.dir, "device"))
			os_close(&new.dir);
		snprintf(new.cause, sizeof(new.cause), "the driver of %s was unbound", name);
		watch(tracer, new);
	}
}

void removals_check(struct tracer *tracer)
{
	u64 value;

	vec_for_each(it, &tracer->removables) {
		if (it->dir < 0 || (!os_number(&value, it->dir, "%s", it->file) && value))
			continue;
		os_close(&it->dir);
		meta_interrupt(tracer->meta, (struct interruption){
			tracer->checked, it->lasts ? TIME_MAX : os_now(), it->groups, it->cause,
		});
		diag_warn(tracer->diag, "%s%s", it->cause,
			  it->lasts ? "; its events stay off until gpuline is started again" : "");
	}
	watch_devices(tracer, "drm");
	watch_devices(tracer, "accel");
	tracer->checked = tracer->meta->end;
}
