// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "record/tracefs/tracer.h"
#include "util/os.h"

int instances_lock(int tracefs)
{
	int fd = os_open(tracefs, O_RDONLY | O_DIRECTORY, "instances");

	if (fd >= 0)
		TEMP_FAILURE_RETRY(flock(fd, LOCK_EX));
	return fd;
}

static bool parse_name(struct instance *instance, const char *name)
{
	char buffer[16];
	int end = 0;

	if (sscanf(name, "gpuline-%*[0-9]-%15[a-z]%n", buffer, &end) != 1 ||
	    (name[end] && name[end] != '.') || strlen(name + end) > UNDO_SIZE)
		return false;
	snprintf(instance->path, sizeof(instance->path), "instances/%.100s", name);
	snprintf(instance->undo, sizeof(instance->undo), "%s", name + end + !!name[end]);
	for (instance->buffer = 0; instance->buffer < RECORD_BUFFERS; instance->buffer++)
		if (!strcmp(buffer, record_buffer_name(instance->buffer)))
			return true;
	return false;
}

static u64 lock_threshold(void)
{
	u64 ns;

	return os_number(&ns, AT_FDCWD, LOCK_THRESHOLD) ? 0 : ns;
}

/*
 * Every recorder that needs the lock threshold at 0 has its former value in its note, and the last
 * one to end restores it. Returns true if there is one besides @own, and copies its note.
 */
static bool share_threshold(struct instance *own, int tracefs)
{
	os_for_each(name, tracefs, "instances") {
		struct instance other;

		if (parse_name(&other, name) && other.buffer == BUFFER_LOCKS && *other.undo &&
		    strcmp(other.path, own->path) != 0)
			return memcpy(own->undo, other.undo, UNDO_SIZE);
	}
	return false;
}

u32 instances_sweep(int tracefs, struct diag *diag)
{
	int lock = instances_lock(tracefs);
	u32 removed = 0;

	os_for_each(name, tracefs, "instances") {
		struct instance instance = { .free_buffer = -1 };

		if (!parse_name(&instance, name))
			continue;
		instance.dir = os_open(tracefs, O_RDONLY | O_DIRECTORY, "%s", instance.path);
		if (instance.dir >= 0 && !flock(instance.dir, LOCK_EX | LOCK_NB))
			removed += !instance_remove(&instance, tracefs, diag);
		os_close(&instance.dir);
	}
	os_close(&lock);
	return removed;
}

/* A recorder in another pid namespace can have our pid, so try the following numbers too. */
static int make_directory(struct instance *instance, int tracefs)
{
	int lock = instances_lock(tracefs), err = -EEXIST;

	if (instance->exact_locks && !share_threshold(instance, tracefs) && lock_threshold())
		snprintf(instance->undo, UNDO_SIZE, "%" PRIu64, lock_threshold());
	for (int number = getpid(); err == -EEXIST; number++) {
		snprintf(instance->path, sizeof(instance->path), "instances/gpuline-%d-%s%s%s",
			 number, record_buffer_name(instance->buffer), *instance->undo ? "." : "",
			 instance->undo);
		err = mkdirat(tracefs, instance->path, 0750) ? -errno : 0;
	}
	if (err) {
		instance->path[0] = '\0';
	} else {
		instance->dir = os_open(tracefs, O_RDONLY | O_DIRECTORY, "%s", instance->path);
		err = instance->dir < 0 ? instance->dir :
		      flock(instance->dir, LOCK_EX) ? -errno : 0;
	}
	os_close(&lock);
	return err;
}

int instance_create(struct instance *instance, int tracefs, u64 size)
{
	char kib[24];
	int err;

	instance->dir = -1;
	instance->free_buffer = -1;
	err = make_directory(instance, tracefs) ?: os_put("0", instance->dir, "tracing_on");
	if (err)
		return err;
	/* A new instance inherits the top level's options, which someone may have changed. */
	os_put("0", instance->dir, "options/block");
	os_put("0", instance->dir, "options/stacktrace");
	os_put("0", instance->dir, "options/userstacktrace");
	/* Only then does the kernel mark where it lost events. */
	os_put("1", instance->dir, "options/overwrite");
	/* This wakes us with three quarters still free. */
	os_put("25", instance->dir, "buffer_percent");

	/*
	 * Linux 6.1 has one flag for "the buffers have been expanded". Setting a size first would
	 * raise it, and leave the top-level buffer at two pages for every tracer after us.
	 */
	os_put("0", instance->dir, "events/task/task_rename/enable");
	snprintf(kib, sizeof(kib), "%" PRIu64, size >> 10);
	err = os_put(kib, instance->dir, "buffer_size_kb") ?:
	      os_put("mono", instance->dir, "trace_clock");

	/* The kernel frees the memory when this is closed, even by kill -9. */
	instance->free_buffer = os_open(instance->dir, O_WRONLY, "free_buffer");
	return err;
}

int instance_remove(struct instance *instance, int tracefs, struct diag *diag)
{
	int err = 0;

	if (!*instance->path)
		return 0;
	if (instance->buffer == BUFFER_LOCKS && *instance->undo &&
	    !share_threshold(instance, tracefs) && !lock_threshold())
		os_put(instance->undo, AT_FDCWD, LOCK_THRESHOLD);
	else if (instance->buffer == BUFFER_JOBS && !top_undo(tracefs, instance->undo))
		diag_warn(diag,
			  "another tracer has used the top-level buffer, so its clock is left at mono; write '%s' to trace_clock when that is done",
			  instance->undo + 1);
	os_close(&instance->free_buffer);
	if (unlinkat(tracefs, instance->path, AT_REMOVEDIR)) {
		err = -errno;
		os_put("0", instance->dir, "events/enable");
	} else {
		instance->path[0] = '\0';
	}
	os_close(&instance->dir);
	return err;
}
