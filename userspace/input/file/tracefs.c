// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

#include "input/file/tracefs.h"

/* No event's text is this many times as long as the event. */
#define TEXT_GROWTH	16

/* Each line of set_event is "system:name". */
static void note_enabled(struct decoder *decoder, int dir)
{
	struct span text;
	char *file = read_file_at(dir, "set_event", &text);

	while (text.len) {
		struct span line = span_split(&text, '\n'), system = span_split(&line, ':');
		struct tracepoint_state *tp = decoder_tracepoint(decoder, system, line);

		if (tp)
			tp->enabled = true;
	}
	free(file);
}

/* A reader never reaches the end of a buffer that fills faster than it is printed. */
static u64 enough_text(int dir)
{
	struct span text;
	char *file = read_file_at(dir, "buffer_total_size_kb", &text);
	u64 kib = 0;

	span_eat_u64(&text, &kib);
	free(file);
	return min(kib, (u64)UINT32_MAX) * 1024 * TEXT_GROWTH;
}

static void note_machine(struct decoder *decoder, int dir)
{
	struct utsname machine;
	struct statfs fs;
	struct span text;
	char *file = read_file_at(dir, "trace_clock", &text);

	decoder_set_clock(decoder, text);
	free(file);
	/* A copy of the directory may come from anywhere. */
	if (fstatfs(dir, &fs) || fs.f_type != TRACEFS_MAGIC || uname(&machine))
		return;
	decoder->info.kernel = decoder_name(decoder, span_of(machine.release));
	decoder->info.host = decoder_name(decoder, span_of(machine.nodename));
}

int tracefs_open(struct decoder *decoder, int dir, struct bytes_source *source)
{
	int err;

	source->fd = openat(dir, "trace", O_RDONLY | O_CLOEXEC);
	err = errno;
	if (source->fd < 0 && err == ENOENT)
		return diag_error(decoder->config.diag, -EISDIR,
				  "%s is a directory, but not tracefs; name a trace file, or mount tracefs there",
				  decoder->path);
	if (source->fd < 0)
		return diag_error(decoder->config.diag, -err,
				  "cannot open %s/trace: %s; run as root, and see 'gpuline doctor'",
				  decoder->path, strerror(err));

	source->enough = enough_text(dir);
	decoder->is_tracefs = true;
	note_enabled(decoder, dir);
	note_machine(decoder, dir);
	return 0;
}
