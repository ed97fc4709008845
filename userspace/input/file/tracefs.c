// SPDX-License-Identifier: GPL-2.0
/* A tracefs directory is read through its "trace" file, the only one that consumes no events. */
#include <errno.h>
#include <linux/magic.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

#include "input/file/source.h"
#include "util/os.h"

/* The text of an event is never this many times as long as its record. */
#define TEXT_GROWTH	16

static void note_machine(struct source *source, int dir)
{
	struct bytebuf clock = {};
	struct utsname machine;
	struct statfs fs;

	os_read(&clock, dir, "trace_clock");
	source_set_clock(source, bytebuf_span(&clock));
	vec_free(&clock);
	/* A copy of the directory may come from another machine. */
	if (fstatfs(dir, &fs) || fs.f_type != TRACEFS_MAGIC || uname(&machine))
		return;
	source->info.kernel = source_name(source, span_of(machine.release));
	source->info.host = source_name(source, span_of(machine.nodename));
}

int bytes_load_tracefs(struct bytes *bytes, struct source *source, int dir)
{
	int fd = os_open(dir, O_RDONLY, "trace"), err;
	u64 kib;

	if (fd == -ENOENT)
		return source_error(source, -EISDIR,
				    "is a directory, but not tracefs; name a trace file, or mount tracefs there");
	if (fd < 0)
		return diag_error(source->diag, fd,
				  "cannot open %s/trace: %s; run as root, and see 'gpuline doctor'",
				  source->path, strerror(-fd));

	source->is_tracefs = true;
	note_machine(source, dir);
	/* Without a limit, reading never ends if the buffer fills faster than it is printed. */
	if (os_number(&kib, dir, "buffer_total_size_kb"))
		kib = 0;
	err = bytes_load(bytes, source, fd, min(kib, (u64)UINT32_MAX) * 1024 * TEXT_GROWTH);
	os_close(&fd);
	return err;
}
