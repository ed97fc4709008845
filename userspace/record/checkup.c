// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "record/checkup.h"
#include "record/machine.h"

static int checkup_add(struct checkup *checkup, const char *topic, const struct check *check)
{
	struct finding *finding;

	/* A check that depends on another repeats that one's failure, which is worth one line. */
	vec_for_each(earlier, &checkup->findings)
		if (!strcmp(earlier->check.found, check->found))
			return 0;
	finding = vec_add(&checkup->findings);
	if (!finding)
		return -ENOMEM;
	*finding = (struct finding){ topic, *check };
	checkup->verdict = max(checkup->verdict, check->verdict);
	return 0;
}

static int checkup_devices(struct checkup *checkup, struct meta *meta)
{
	struct check check;

	if (machine_devices(SYSFS, meta))
		return -ENOMEM;
	vec_for_each(device, &meta->devices) {
		check_driver(&check, names_get(meta->names, device->name),
			     names_get(meta->names, device->driver));
		if (checkup_add(checkup, "gpu", &check))
			return -ENOMEM;
	}
	if (meta->devices.len)
		return 0;
	check_set(&check, CHECK_LIMITED, "load its driver; 'lspci -k' shows whether one is bound",
		  "the kernel knows of no GPU");
	return checkup_add(checkup, "gpu", &check);
}

static bool check_loaded_module(struct check *check)
{
	return check_module(check, true);
}

int checkup_run(struct checkup *checkup)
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
		err = checkup_add(checkup, checks[i].topic, &check);
	}
	meta_init(&meta, names);
	err = err ?: checkup_devices(checkup, &meta);
	meta_free(&meta);
	names_free(names);
	return err;
}

void checkup_free(struct checkup *checkup)
{
	vec_free(&checkup->findings);
}
