// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/mman.h>

#include "input/file/source.h"
#include "trace/limits.h"

#define LOST_ADVICE	"a larger buffer (trace-cmd record -b, or buffer_size_kb in tracefs)"
#define RELEASE_STEP	(512 << 10)

void source_init(struct source *source, const char *path, struct names *names, struct diag *diag)
{
	*source = (struct source){
		.path = path,
		.names = names,
		.diag = diag,
		.info = {
			.start = TIME_UNKNOWN,
			.end = TIME_UNKNOWN,
			.complete_from = TIME_UNKNOWN,
			.complete_until = TIME_UNKNOWN,
		},
	};
}

void source_free(struct source *source)
{
	vec_free(&source->info.sources);
	vec_free(&source->info.devices);
	vec_free(&source->info.cpus);
	vec_free(&source->info.counters);
	vec_free(&source->info.losses);
	vec_free(&source->info.interruptions);
}

void source_release(const struct source *source, const char *at, size_t len)
{
	size_t offset = (uintptr_t)at - (uintptr_t)source->mapping.at;
	size_t first = (offset - min(offset, len)) / RELEASE_STEP, end = offset / RELEASE_STEP;

	if (offset <= source->mapping.len && first < end)
		madvise((char *)source->mapping.at + first * RELEASE_STEP,
			(end - first) * RELEASE_STEP, MADV_DONTNEED);
}

void source_note_loss(struct source *source, u32 buffer, u64 count, u32 advice)
{
	struct trace_info *info = &source->info;
	struct trace_loss *loss = NULL;

	if (!count)
		return;
	vec_for_each(known, &info->losses)
		if (known->buffer == buffer)
			loss = known;
	loss = loss ?: vec_add(&info->losses);

	count = max(min(count, LOST_MAX), loss->count);
	info->lost_events += count - loss->count;
	loss->buffer = buffer;
	loss->count = count;
	loss->advice = advice ?: loss->advice ?: source_name(source, span_of(LOST_ADVICE));
}

void source_warn_losses(struct source *source)
{
	vec_for_each(loss, &source->info.losses)
		source_warn(source, "at least %" PRIu64 " event%s lost%s%s%s; next time use %s",
			    loss->count, loss->count == 1 ? " was" : "s were",
			    loss->buffer ? " from the '" : "",
			    names_get(source->names, loss->buffer) ?: "",
			    loss->buffer ? "' buffer" : "",
			    names_get(source->names, loss->advice) ?: "");
}

void source_set_clock(struct source *source, struct span clock)
{
	static const char *const counters[] = { "counter", "x86-tsc", "ppc-tb", "uptime" };

	if (span_eat_through(&clock, "["))
		clock = span_split(&clock, ']');
	clock = span_trim(span_split(&clock, '\0'));
	if (source->info.clock == NAME_UNKNOWN)
		source->info.clock = source_name(source, clock);
	if (clock.len && source->info.clock != source_name(source, clock))
		source_warn(source,
			    "its buffers have different clocks, so their events may be out of order; record all with the mono clock");
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (span_is(clock, counters[i]))
			source_warn(source,
				    "its clock, %s, does not count nanoseconds, so every time shown is really a number of ticks; record with the mono clock",
				    counters[i]);
}

int source_error(const struct source *source, int err, const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	diag_error(source->diag, err, "%s %s", source->path, text);
	free(text);
	return err;
}

int source_not_a_trace(const struct source *source)
{
	return source_error(source, -EINVAL,
			    "is not a trace; gpuline reads a trace.dat, or the text of tracefs, 'trace-cmd report' or 'perf script'");
}

void source_warn(const struct source *source, const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	diag_warn(source->diag, "%s: %s", source->path, text);
	free(text);
}
