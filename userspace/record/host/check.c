// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <limits.h>
#include <linux/gpuline.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <tracefs.h>

#include "record/host/check.h"
#include "record/host/machine.h"
#include "trace/drivers.h"
#include "util/os.h"

#define MODPROBE	"PATH=/sbin${PATH:+:$PATH} >/dev/null 2>&1 modprobe "
#define FIX_ROOT	"run gpuline with sudo"
#define FIX_INSTALL \
	"install the gpuline-dkms package, or build gpuline.ko for this kernel and load it"
#define FIX_SIGN \
	"sign it with a key that this machine trusts: with DKMS, run 'sudo mokutil --import /var/lib/dkms/mok.pub' and reboot"

/* Fills @check in, and returns whether it is CHECK_OK. @fix may be NULL. */
static __printf(4, 5) bool check_set(struct check *check, enum check_status verdict,
				     const char *fix, const char *found, ...)
{
	va_list args;

	check->verdict = verdict;
	snprintf(check->fix, sizeof(check->fix), "%s", fix ?: "");
	va_start(args, found);
	vsnprintf(check->found, sizeof(check->found), found, args);
	va_end(args);
	snprintf(check->message, sizeof(check->message), "%s%s%s", check->found, fix ? "; " : "",
		 check->fix);
	return verdict == CHECK_OK;
}

static bool file_contains(const char *path, const char *word)
{
	struct bytebuf text = {};
	bool found = !os_read(&text, AT_FDCWD, "%s", path) && strstr(text.at, word);

	vec_free(&text);
	return found;
}

const char *tracefs_path(void)
{
	tracefs_set_loglevel(TEP_LOG_NONE);
	return tracefs_tracing_dir();
}

bool check_tracefs(struct check *check)
{
	const char *path = tracefs_path();

	if (path)
		return check_set(check, CHECK_OK, NULL, "tracefs is at %s", path);
	if (!file_contains("/proc/filesystems", "\ttracefs\n"))
		return check_set(check, CHECK_FAILED, "boot a kernel built with CONFIG_FTRACE",
				 "this kernel has no tracefs");
	return check_set(check, CHECK_FAILED,
			 geteuid() ? FIX_ROOT ", which mounts it" :
			 "run 'mount -t tracefs nodev /sys/kernel/tracing'; a container needs it mounted from the host",
			 "tracefs is not mounted");
}

bool check_permissions(struct check *check)
{
	const char *path = tracefs_path();
	char instances[PATH_MAX];
	int err;

	if (!path)
		return check_tracefs(check);
	snprintf(instances, sizeof(instances), "%s/instances", path);
	err = faccessat(AT_FDCWD, instances, R_OK | W_OK | X_OK, AT_EACCESS) ? -errno : 0;
	if (!err)
		return check_set(check, CHECK_OK, NULL, "this user may create trace buffers");
	/* Lockdown at boot leaves tracefs empty. */
	if (err == -ENOENT && !check_lockdown(check) && check->verdict == CHECK_FAILED)
		return false;
	return check_set(check, CHECK_FAILED,
			 geteuid() ? FIX_ROOT :
			 "mount tracefs writable; a container needs it mounted from the host",
			 "cannot create a trace buffer in %s: %s", path, strerror(-err));
}

static bool locked_down(const char *level)
{
	return file_contains(SYSFS "/kernel/security/lockdown", level);
}

static bool needs_signature(void)
{
	return locked_down("[integrity]") || locked_down("[confidentiality]") ||
	       file_contains(SYSFS "/module/module/parameters/sig_enforce", "Y");
}

bool check_lockdown(struct check *check)
{
	if (locked_down("[confidentiality]"))
		return check_set(check, CHECK_FAILED, "boot with lockdown=integrity",
				 "the kernel's lockdown is at 'confidentiality', which forbids tracing");
	if (!needs_signature())
		return check_set(check, CHECK_OK, NULL, "the kernel takes unsigned modules");
	if (os_exists(AT_FDCWD, MODULE_SYSFS))
		return check_set(check, CHECK_OK, NULL,
				 "the kernel takes only signed modules, and has taken gpuline.ko");
	return check_set(check, CHECK_LIMITED, FIX_SIGN,
			 "the kernel takes only signed modules, which gpuline.ko may not be");
}

/* Returns true on success. It tries /sbin first, which is not in every user's PATH. */
static bool run_modprobe(bool dry_run)
{
	/* Unlike system(), this does not discard a pending SIGINT. */
	FILE *output = popen(dry_run ? MODPROBE "-qn gpuline" : MODPROBE "-q gpuline", "re");

	return output && !pclose(output);
}

static bool explain_absent_module(struct check *check, bool tried)
{
	struct utsname system = {};

	uname(&system);
	if (!run_modprobe(true))
		return check_set(check, CHECK_LIMITED, FIX_INSTALL,
				 "gpuline.ko is not installed for Linux %s", system.release);
	if (!tried || geteuid())
		return check_set(check, CHECK_LIMITED, "run 'sudo modprobe gpuline'",
				 "gpuline.ko is installed but not loaded");
	if (needs_signature())
		return check_set(check, CHECK_LIMITED, FIX_SIGN,
				 "the kernel takes only signed modules, and refused gpuline.ko");
	return check_set(check, CHECK_LIMITED,
			 "run 'sudo modprobe gpuline' and 'sudo dmesg' to see why",
			 "gpuline.ko is installed but did not load");
}

bool check_module(struct check *check)
{
	u64 abi;

	if (!os_exists(AT_FDCWD, MODULE_SYSFS))
		run_modprobe(false);
	if (os_number(&abi, AT_FDCWD, MODULE_SYSFS "/abi_version"))
		return explain_absent_module(check, true);
	if (abi < GPULINE_ABI_VERSION)
		return check_set(check, CHECK_LIMITED,
				 "upgrade it, then run 'sudo rmmod gpuline'",
				 "the loaded gpuline.ko has ABI version %u, older than this program's %d",
				 (u32)abi, GPULINE_ABI_VERSION);
	return check_set(check, CHECK_OK, NULL, "gpuline.ko is loaded, with ABI version %" PRIu64,
			 abi);
}

bool check_stack_helper(struct check *check)
{
	char state[160];

	if (!os_exists(AT_FDCWD, MODULE_SYSFS))
		return explain_absent_module(check, false);
	if (os_line(state, sizeof(state), AT_FDCWD, MODULE_SYSFS "/stack_helper"))
		return check_set(check, CHECK_LIMITED, "see 'sudo dmesg | grep gpuline' for why",
				 "gpuline.ko has no stack helper on this kernel");
	if (strcmp(state, "ok") != 0)
		return check_set(check, CHECK_LIMITED,
				 "boot a kernel built with CONFIG_KALLSYMS, CONFIG_STACKTRACE and a reliable unwinder",
				 "the callers of lock waits may be wrong (%s)", state);
	return check_set(check, CHECK_OK, NULL, "the stack helper passed its self-test");
}

bool scheduler_is_refused(void)
{
	return file_contains(MODULE_SYSFS "/scheduler", "refused");
}

bool kernel_has_event(const char *system, const char *name)
{
	const char *path = tracefs_path();

	return path && os_exists(AT_FDCWD, "%s/events/%s/%s/enable", path, system, name);
}

bool check_scheduler(struct check *check)
{
	if (scheduler_is_refused())
		return check_set(check, CHECK_LIMITED,
				 "see 'sudo dmesg | grep gpuline', and build it against the loaded scheduler's headers",
				 "gpuline.ko does not recognise the loaded DRM scheduler, and leaves it alone");
	if (os_exists(AT_FDCWD, SYSFS "/module/gpu_sched") ||
	    kernel_has_event("gpu_scheduler", "."))
		return check_set(check, CHECK_OK, NULL, "the DRM scheduler is loaded");
	return check_set(check, CHECK_LIMITED, "load the driver of a GPU that uses it",
			 "the DRM scheduler is not loaded, so no job will pass through it");
}

/* Each module that uses gpu_sched lists its drivers in sysfs, as BUS:NAME. */
static bool module_uses_scheduler(const char *driver)
{
	char *pattern = xasprintf(SYSFS "/module/gpu_sched/holders/*/drivers/*:%s", driver);
	glob_t matches = {};
	bool found = !glob(pattern, GLOB_NOSORT, NULL, &matches);

	globfree(&matches);
	free(pattern);
	return found;
}

static bool check_scheduled_driver(struct check *check, const char *device, const char *name)
{
	const struct gpu_driver *driver = gpu_driver_find(name);
	const char *limit = "";

	if (!gpu_driver_known(driver))
		limit = "; gpuline does not know its engines, so it may name only suspects";
	else if (driver->firmware)
		limit = "; its firmware decides what runs, so gpuline names only suspects";
	else if (driver->engines[0])
		limit = "; some rings share an engine, where gpuline names only suspects";
	return check_set(check, CHECK_OK, NULL, "%s: %s uses the DRM scheduler%s", device, name,
			 limit);
}

bool check_driver(struct check *check, const char *device, const char *name)
{
	const struct gpu_driver *driver = gpu_driver_find(name);

	if (!name)
		return check_set(check, CHECK_LIMITED, NULL,
				 "%s names no driver, so whether it uses the DRM scheduler is unknown",
				 device);
	if (module_uses_scheduler(name) || (gpu_driver_known(driver) && !driver->no_scheduler))
		return check_scheduled_driver(check, device, name);
	if (!driver->dialect)
		return check_set(check, CHECK_LIMITED,
				 "its fences, vblanks and lock waits can still be recorded",
				 "%s: %s does not use the DRM scheduler, so its jobs do not show",
				 device, name);
	if (driver->start_event && kernel_has_event(driver->dialect, driver->start_event))
		return check_set(check, CHECK_OK, NULL,
				 "%s: %s's own events show its jobs, but no dependencies, errors or hangs",
				 device, name);
	return check_set(check, driver->start_event ? CHECK_LIMITED : CHECK_OK, driver->advice,
			 "%s: %s's own events show its jobs, but not when they start, nor dependencies, errors or hangs",
			 device, name);
}

bool check_symbols(struct check *check)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	bool visible = false;
	char line[1024];

	if (!file)
		return check_set(check, CHECK_LIMITED, "boot a kernel built with CONFIG_KALLSYMS",
				 "there is no /proc/kallsyms, so lock callers have no names");
	/* The first few can be per-CPU offsets, which begin at 0. */
	for (u32 i = 0; !visible && i < 64 && fgets(line, sizeof(line), file); i++)
		visible = strtoull(line, NULL, 16);
	fclose(file);
	if (visible)
		return check_set(check, CHECK_OK, NULL, "kernel symbols are readable");
	return check_set(check, CHECK_LIMITED,
			 geteuid() ? FIX_ROOT : "run 'sudo sysctl kernel.kptr_restrict=1'",
			 "the kernel hides its symbols' addresses, so lock callers have no names");
}

/* Opens a cycle counter on each kind of core. */
static bool check_pmus(struct check *check)
{
	struct core_pmu pmus[MAX_CORE_PMUS];
	u32 count = machine_pmus(SYSFS, pmus);
	struct pmu_counters *counters = pmu_counters_open(&pmu_this_host, getpid(), false);
	const char *failure = pmu_counters_failure(counters);
	struct bytebuf names = {};

	for (u32 i = 0; i < count; i++)
		bytebuf_printf(&names, "%s%s", i ? ", " : "", pmus[i].name);
	if (failure) {
		const char *fix = strstr(failure, "; ");

		check_set(check, CHECK_LIMITED, fix ? fix + 2 : NULL,
			  "--counters cannot count: %.*s",
			  (int)strcspn(failure, ";"), failure);
	} else {
		check_set(check, CHECK_OK, NULL, "cycles and instructions can be counted on %s",
			  names.at ?: "");
	}
	vec_free(&names);
	pmu_counters_close(counters);
	return check->verdict == CHECK_OK;
}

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

void doctor_run(struct doctor_report *report)
{
	static const struct {
		const char *topic;
		bool (*run)(struct check *check);
	} checks[] = {
		{ "tracefs", check_tracefs },
		{ "permissions", check_permissions },
		{ "lockdown", check_lockdown },
		{ "module", check_module },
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
