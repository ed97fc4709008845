// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "record/host/doctor.h"
#include "record/host/machine.h"

static int doctor_add(struct doctor_report *report, const char *topic, const struct check *check)
{
	struct check_result *result;

	/* A check that depends on another repeats that one's failure, which is worth one line. */
	vec_for_each(earlier, &report->results)
		if (!strcmp(earlier->check.found, check->found))
			return 0;
	result = vec_add(&report->results);
	if (!result)
		return -ENOMEM;
	*result = (struct check_result){ topic, *check };
	report->verdict = max(report->verdict, check->verdict);
	return 0;
}

static int doctor_devices(struct doctor_report *report, struct meta *meta)
{
	struct check check;

	if (machine_devices(SYSFS, meta))
		return -ENOMEM;
	vec_for_each(device, &meta->devices) {
		check_driver(&check, names_get(meta->names, device->name),
			     names_get(meta->names, device->driver));
		if (doctor_add(report, "gpu", &check))
			return -ENOMEM;
	}
	if (meta->devices.len)
		return 0;
	check_set(&check, CHECK_LIMITED, "load its driver; 'lspci -k' shows whether one is bound",
		  "the kernel knows of no GPU");
	return doctor_add(report, "gpu", &check);
}

static bool check_loaded_module(struct check *check)
{
	return check_module(check, true);
}

int doctor_run(struct doctor_report *report)
{
	static const struct {
		const char *topic;
		bool (*run)(struct check *check);
	} checks[] = {
		{ "tracefs", check_tracefs },
		{ "permissions", check_permissions },
		{ "lockdown", check_lockdown },
		{ "module", check_loaded_module },
		{ "stack-helper", check_stack_helper },
		{ "symbols", check_symbols },
		{ "counters", check_pmus },
		{ "scheduler", check_scheduler },
	};
	struct names *names = names_new();
	struct check check;
	struct meta meta;
	int err = 0;

	if (!names)
		return -ENOMEM;
	for (size_t i = 0; !err && i < ARRAY_SIZE(checks); i++) {
		checks[i].run(&check);
		err = doctor_add(report, checks[i].topic, &check);
	}
	meta_init(&meta, names);
	err = err ?: doctor_devices(report, &meta);
	meta_free(&meta);
	names_free(names);
	return err;
}

void doctor_free(struct doctor_report *report)
{
	vec_free(&report->results);
}
