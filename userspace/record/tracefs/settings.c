// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "record/tracefs/tracer.h"
#include "util/os.h"
#include "util/units.h"

/* An undo note is a digit with these bits, and the name of the former clock. */
#define UNDO_WAS_ON	1
#define UNDO_SHRUNK	2

/* How other processes have the top-level buffer open. */
struct users {
	bool reader;
	bool marker_writer;
};

static void add_users(struct users *users, dev_t tracefs, const char *pid)
{
	int fds = os_open(AT_FDCWD, O_PATH, "/proc/%s/fd", pid);

	os_for_each(fd, fds, ".") {
		char target[256] = "";
		const char *file;
		struct stat status;

		if (readlinkat(fds, fd, target, sizeof(target) - 1) < 0)
			continue;
		file = os_basename(target);
		if (!span_starts(span_of(file), "trace") || strstr(target, "/instances/") ||
		    fstatat(fds, fd, &status, 0) || status.st_dev != tracefs)
			continue;
		users->reader |= !strcmp(file, "trace") || span_starts(span_of(file), "trace_pipe");
		users->marker_writer |= !strcmp(file, "trace_marker");
	}
	os_close(&fds);
}

static struct users find_users(int tracefs)
{
	struct stat status = {};
	struct users users = {};

	fstat(tracefs, &status);
	os_for_each(pid, AT_FDCWD, "/proc")
		if (isdigit(*pid) && strtol(pid, NULL, 10) != getpid())
			add_users(&users, status.st_dev, pid);
	return users;
}

static bool file_is(int dir, const char *path, const char *value)
{
	char line[64];

	return !os_line(line, sizeof(line), dir, "%s", path) && !strcmp(line, value);
}

static bool is_tracing(int tracefs)
{
	return !file_is(tracefs, "current_tracer", "nop") ||
	       !file_is(tracefs, "events/enable", "0");
}

static struct short_text read_clock(int tracefs)
{
	struct short_text clock = {};
	char line[256];

	os_line(line, sizeof(line), tracefs, "trace_clock");
	if (sscanf(strchrnul(line, '['), "[%31[^]]", clock.text) != 1)
		clock.text[0] = '\0';
	return clock;
}

/* Looks at the oldest entries of the top-level buffer, without consuming them. */
static bool holds_events(int tracefs, bool count_markers)
{
	int fd = os_open(tracefs, O_RDONLY, "trace");
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	bool found = false;
	char *line = NULL;
	size_t size;

	if (!file) {
		os_close(&fd);
		return true;
	}
	for (u32 i = 0; !found && i < 256 && getline(&line, &size, file) > 0; i++)
		found = strstr(line, ": tracing_mark_write: ") ? count_markers : *line == ' ';
	free(line);
	fclose(file);
	return found;
}

/* Returns NULL, or a clause on who else needs the buffer. Old markers count with @keep_markers. */
static const char *other_user(int tracefs, bool keep_markers)
{
	struct users users;

	if (is_tracing(tracefs))
		return "another tracer is using the top-level buffer; stop that one";
	users = find_users(tracefs);
	if (users.reader)
		return "another program is reading the top-level buffer; stop that one";
	/* A program that is still writing markers overwrites its old ones in any case. */
	if (holds_events(tracefs, keep_markers && !users.marker_writer))
		return "the top-level buffer holds someone's trace; run 'trace-cmd clear'";
	return NULL;
}

u64 top_size(int tracefs)
{
	const char *expanded;
	char line[64];

	os_line(line, sizeof(line), tracefs, "per_cpu/cpu0/buffer_size_kb");
	if (strtoull(line, NULL, 10) < 64)
		os_line(line, sizeof(line), tracefs, "buffer_size_kb");
	expanded = strchr(line, ':');
	return strtoull(expanded ? expanded + 1 : line, NULL, 10) << 10;
}

static int set_size(int tracefs, u32 kib)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", kib);
	return os_put(text, tracefs, "buffer_size_kb");
}

const char *top_claim(int tracefs, bool shrink, char undo[UNDO_SIZE])
{
	struct short_text clock;
	const char *problem;

	if (flock(tracefs, LOCK_EX | LOCK_NB))
		return "another gpuline has the top-level buffer; stop that one";
	clock = read_clock(tracefs);
	if (!*clock.text || faccessat(tracefs, "trace_clock", W_OK, AT_EACCESS))
		problem = "this user may not set up the top-level buffer; run gpuline with sudo";
	else if (!file_is(tracefs, "options/markers", "1"))
		problem = "the top-level buffer refuses them; set options/markers in tracefs to 1";
	else
		problem = other_user(tracefs, true);
	if (problem)
		flock(tracefs, LOCK_UN);
	else
		snprintf(undo, UNDO_SIZE, "%d%.31s",
			 file_is(tracefs, "tracing_on", "1") * UNDO_WAS_ON + shrink * UNDO_SHRUNK,
			 clock.text);
	return problem;
}

/* The buffer is two pages until it gets a size, or until an event switch is touched. */
int top_take(int tracefs, const char *undo)
{
	return (*undo & UNDO_SHRUNK ? set_size(tracefs, TOP_SMALL_KIB) :
				      os_put("0", tracefs, "events/task/task_rename/enable")) ?:
	       os_put("mono", tracefs, "trace_clock") ?: os_put("1", tracefs, "tracing_on");
}

bool top_is_wanted(int tracefs)
{
	return strcmp(read_clock(tracefs).text, "mono") != 0 || is_tracing(tracefs) ||
	       !file_is(tracefs, "tracing_on", "1");
}

void top_undo_size(int tracefs, const char *undo)
{
	if (*undo & UNDO_SHRUNK && top_size_is(top_size(tracefs), TOP_SMALL_KIB))
		set_size(tracefs, TOP_USUAL_KIB);
}

/* Setting the clock empties the buffer, so leave it if another tracer has left events there. */
bool top_undo(int tracefs, const char *undo)
{
	top_undo_size(tracefs, undo);
	if (!*undo || strcmp(read_clock(tracefs).text, "mono") != 0)
		return true;
	if (other_user(tracefs, false))
		return false;
	if (!(*undo & UNDO_WAS_ON))
		os_put("0", tracefs, "tracing_on");
	os_put(undo + 1, tracefs, "trace_clock");
	return true;
}
