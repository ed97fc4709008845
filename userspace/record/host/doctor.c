// SPDX-License-Identifier: GPL-2.0
#include "record/host/doctor.h"
#include "record/host/machine.h"

static void doctor_add(struct doctor_report *report, const char *topic, const struct check *check)
{
	/* A check that depends on a failed one reports the same failure. List that only once. */
	vec_for_each(earlier, &report->results)
		if (!strcmp(earlier->check.found, check->found))
			return;
	vec_push(&report->results, (struct check_result){ topic, *check });
	if (check->verdict != CHECK_OK && report->verdict != CHECK_FAILED)
		report->verdict = check->verdict;
}

static void doctor_devices(struct doctor_report *report)
{
	struct names *names = names_new();
	struct check check;
	struct meta meta;

	meta_init(&meta, names);
	machine_devices(SYSFS, &meta);
	vec_for_each(device, &meta.devices) {
		check_driver(&check, names_get(names, device->name),
			     names_get(names, device->driver));
		doctor_add(report, "gpu", &check);
	}
	if (!meta.devices.len) {
		check_set(&check, CHECK_LIMITED,
			  "load its driver; 'lspci -k' shows whether one is bound",
			  "the kernel knows of no GPU");
		doctor_add(report, "gpu", &check);
	}
	meta_free(&meta);
	names_free(names);
}

static bool check_loaded_module(struct check *check)
{
	return check_module(check, true);
}

void doctor_run(struct doctor_report *report)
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
	struct check check;

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		checks[i].run(&check);
		doctor_add(report, checks[i].topic, &check);
	}
	doctor_devices(report);
}
