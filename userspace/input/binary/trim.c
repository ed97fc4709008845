// SPDX-License-Identifier: GPL-2.0
/*
 * Copies a range of a trace.dat into a new one. The events are packed into new pages, with their
 * times in nanoseconds. Wherever the original may lack events, so may the copy, and it says so.
 */
#include <errno.h>

#include "input/binary/dat.h"
#include "trace/dat_writer.h"
#include "trace/redact.h"
#include "util/units.h"

struct trimmer {
	struct dat *dat;
	const struct trim_range *range;
	struct page_layout layout;
	struct dat_head head;
	struct ksyms ksyms;
	struct redactor redactor;
	struct dat_writer *writer;
	u64 unknown;		/* events that were dropped for lack of a format */

	/* The page that is being filled. */
	struct raw_page raw;
	struct bytebuf page;
	s64 time;		/* of its last event */
	s64 missed;		/* events lost before it, at least; or -1 if none can be */
};

static void flush_page(struct trimmer *tr)
{
	u32 size = tr->layout.long_size, commit = tr->page.len - page_header_size(&tr->layout);
	char count[sizeof(u64)];

	if (!tr->page.len)
		return;
	if (tr->missed >= 0)
		commit |= PAGE_MISSED_EVENTS;
	if (tr->missed >= 0 && tr->page.len + size <= tr->layout.page_size) {
		commit |= PAGE_MISSED_STORED;
		store_word(count, size, tr->missed);
		bytebuf_add(&tr->page, count, size);
	}
	store_word(tr->page.at + PAGE_COMMIT_OFFSET, size, commit);
	tr->raw.data = tr->page.at;
	tr->raw.len = tr->page.len;
	dat_writer_add(tr->writer, &tr->raw);
	tr->page.len = 0;
}

static void begin_page(struct trimmer *tr, s64 time, s64 missed)
{
	flush_page(tr);
	bytebuf_u64(&tr->page, time);
	bytebuf_add(&tr->page, &(u64){ 0 }, tr->layout.long_size);
	tr->time = time;
	tr->missed = missed;
}

static void add_event(struct trimmer *tr, struct page_record record, s64 time, s64 missed)
{
	/* Leave room for a time extension, a long header and the count of lost events. */
	u32 room = tr->layout.page_size - 3 * sizeof(struct record_header), start;
	struct record_header header = { RECORD_LONG, .word = record.size + sizeof(u32) };
	u64 delta;

	if (!tr->page.len || missed >= 0 || tr->page.len + record.size > room)
		begin_page(tr, time, missed);
	start = tr->page.len;
	delta = time - tr->time;
	header.delta = delta % BIT(RECORD_DELTA_BITS);
	if (delta != header.delta)
		bytebuf_add(&tr->page, &(struct record_header){
			RECORD_TIME_EXTEND, 0, delta >> RECORD_DELTA_BITS
		}, sizeof(header));
	if (record.size / sizeof(u32) < RECORD_PADDING)
		header.type = record.size / sizeof(u32);
	bytebuf_add(&tr->page, &header, header.type ? sizeof(u32) : sizeof(header));
	bytebuf_add(&tr->page, record.data, record.size);

	if (redact_event(&tr->redactor, tr->page.at + tr->page.len - record.size, record.size)) {
		tr->time = time;
	} else {
		tr->page.len = start;
		tr->unknown++;
	}
}

static void copy_cpu(struct trimmer *tr, struct cpu_buffer *cb, struct meta_buffer *buffer)
{
	struct pages *pages = tr->dat->pages;
	const struct trim_range *range = tr->range;
	u64 *lost = &pages->buffers.at[cb->buffer].lost;
	bool late = cb->start == START_LATE || cb->records < cb->expected / 2, more, any = false;

	cpu_buffer_rewind(cb);
	for (*lost = 0; (more = cpu_buffer_next(pages, cb)) && cb->last <= range->to; *lost = 0) {
		if (cb->last >= range->from) {
			add_event(tr, cb->record, cb->last, late || cb->in_gap ? (s64)*lost : -1);
			any = true;
		}
		late = false;
		cb->in_gap = false;
	}
	/* An empty page marks a loss at the end. With no event before it, nothing is known. */
	if (cb->in_gap || (more ? late : cb->cut)) {
		if (any)
			begin_page(tr, tr->time, (s64)*lost);
		else
			buffer->begin = range->to;
	}
	flush_page(tr);
}

/* Returns the buffer's place in the new file, where the top-level one is first. */
static u32 place_buffer(struct meta *meta, const struct buffer *buffer, u32 *taken)
{
	u32 index = 0;

	while (index < meta->buffers.len &&
	       (meta->buffers.at[index].name != buffer->name || *taken & BIT(index)))
		index++;
	if (index == meta->buffers.len && index < META_MAX_BUFFERS)
		vec_push(&meta->buffers, (struct meta_buffer){
			buffer->name ?: meta_name(meta, (char[]){ '?', 'a' + index, '\0' }),
		});
	*taken |= BIT(index);
	return index;
}

static int copy_buffers(struct trimmer *tr, bool whole)
{
	struct pages *pages = tr->dat->pages;
	struct meta *meta = &tr->dat->meta;
	s64 to = tr->range->to;
	u32 taken = 0;

	if (!meta->buffers.len)
		vec_add(&meta->buffers);
	unpacker_free(pages->unpacker);
	pages->unpacker = NULL;
	pages->source->progress = NULL;
	vec_for_each(old, &pages->buffers) {
		struct meta_buffer *buffer;

		tr->raw.buffer = place_buffer(meta, old, &taken);
		if (tr->raw.buffer == META_MAX_BUFFERS)
			return source_error(pages->source, -EFBIG,
					    "has more than %d instances, which is all that trim can write",
					    META_MAX_BUFFERS);
		buffer = &meta->buffers.at[tr->raw.buffer];
		buffer->begin = min(max(buffer->begin, old->cut ? to : tr->range->from), to);
		/* For a range, the pages say how many events were lost. */
		buffer->lost = whole ? max(buffer->lost, old->lost_by_stats) : 0;
		vec_for_each(cb, &pages->cpu_buffers) {
			tr->raw.cpu = cb->cpu;
			if (&pages->buffers.at[cb->buffer] == old)
				copy_cpu(tr, cb, buffer);
		}
	}
	return 0;
}

/* What the original's options and list of tasks say goes into gpuline's own metadata. */
static void describe(struct trimmer *tr, bool whole)
{
	const struct trace_info *info = &tr->dat->source->info;
	struct meta *meta = &tr->dat->meta;
	bool foreign = !meta->tasks.len, damaged = info->truncated && !meta->cut_short;
	char *release = xstrdup(names_get(meta->names, info->kernel) ?: "");

	/* A kernel that its user built often has the host's name in its release. */
	if (tr->range->redact)
		redact_text(&tr->redactor, release, strlen(release));
	meta->kernel = info->kernel ? meta_name(meta, release) : NAME_UNKNOWN;
	free(release);
	meta->host = tr->range->redact ? NAME_UNKNOWN : info->host;
	tr->head.clock = names_get(meta->names, info->clock) ?: "";
	if (!whole)
		meta->counters.len = 0;
	if (tr->range->to < (time_known(meta->end) ? min(meta->end, info->end) : info->end)) {
		meta->stop_reason = meta_name(meta, "the rest was trimmed");
		meta->stop_kind = STOP_ORDINARY;
		meta->cut_short = false;
	}
	meta->cut_short |= damaged;
	meta->end = time_known(meta->end) ? min(meta->end, tr->range->to) : tr->range->to;
	vec_filter(gap, &meta->interruptions,
		   gap->to >= tr->range->from && gap->from <= tr->range->to);

	for (u32 i = 0; foreign && i < tr->dat->pages->decoder->tasks.len; i++) {
		const struct event_task *known = &tr->dat->pages->decoder->tasks.at[i].task;
		struct meta_task task = { known->pid, known->tgid };

		snprintf(task.comm, COMM_SIZE, "%s", names_get(meta->names, known->comm) ?: "");
		vec_push(&meta->tasks, task);
	}
	vec_for_each(task, &meta->tasks)
		if (tr->range->redact)
			redact_text(&tr->redactor, task->comm, strlen(task->comm));
}

static void read_head(struct trimmer *tr)
{
	struct dat *dat = tr->dat;
	struct span text = dat_text(dat, &dat->printk);

	bytebuf_add(&tr->head.part[HEAD_PRINTK], text.at, text.len);
	bytebuf_add(&tr->head.part[HEAD_LAYOUT], dat->header.at, dat->header.len);
	vec_for_each(format, &dat->formats)
		redactor_add(&tr->redactor, format->system, format->text);
	text = dat_text(dat, &dat->kallsyms);
	if (text.len)
		ksyms_read(&tr->ksyms, must_alloc(fmemopen((void *)text.at, text.len, "r")));
}

/* A reader tells an event that never happened from one that was not recorded by its format. */
static void add_formats(struct trimmer *tr)
{
	vec_for_each(format, &tr->redactor.formats)
		if (tracepoints_find(&tr->dat->pages->decoder->tracepoints, span_of(format->system),
				     span_of(format->name)) || format->used)
			dat_head_add_format(&tr->head, format->system, bytebuf_span(&format->text));
}

static void list_dropped(struct trimmer *tr)
{
	/* By id. The reader has applied the other options, or they only describe the file. */
	static const char *const options[] = {
		[6] = "hooks", [10] = "memory maps", [12] = "time corrections", [13] = "guests",
		[22] = "latency text", "BTF", "last boot's addresses", "modules",
	};
	struct diag *diag = tr->dat->source->diag;

	if (tr->unknown)
		diag_warn(diag, "dropped %" PRIu64 " event%s with a missing or unusable format",
			  tr->unknown, plural(tr->unknown));
	if (tr->range->redact && !tr->redactor.host)
		diag_warn(diag, "the trace does not name its host, so a task or marker still may");
	if (tr->range->redact && tr->head.part[HEAD_PRINTK].len) {
		diag_warn(diag, "dropped the printk formats, which are listed by address");
		tr->head.part[HEAD_PRINTK].len = 0;
	}
	vec_for_each(option, &tr->dat->options)
		if (option->id < ARRAY_SIZE(options) && options[option->id])
			diag_warn(diag, "dropped trace-cmd's record of %s", options[option->id]);
}

int dat_trim(struct dat *dat, const struct trim_range *range, int fd)
{
	const struct trace_info *info = &dat->source->info;
	bool whole = range->from <= info->start && range->to >= info->end;
	struct trimmer tr = { dat, range, dat->pages->formats.layout };
	u32 cpus = 1;
	int err, written;

	if (dat->swap)
		return source_error(dat->source, -EPROTO,
				    "is from a machine of the other byte order; trim it there");
	vec_for_each(buffer, &dat->pages->buffers)
		tr.layout.page_size = max(tr.layout.page_size, buffer->page_size);
	vec_for_each(cb, &dat->pages->cpu_buffers)
		cpus = max(cpus, cb->cpu + 1U);
	tr.ksyms = (struct ksyms){
		.redact = range->redact, .lines = &tr.head.part[HEAD_SYMBOLS],
		.modules_checked = true,
	};
	tr.redactor = (struct redactor){
		&tr.ksyms, tr.layout.long_size, names_get(dat->source->names, info->host),
	};
	tr.writer = dat_writer_new(fd, &tr.layout, cpus, &tr.head, &dat->meta);

	read_head(&tr);
	err = copy_buffers(&tr, whole);
	describe(&tr, whole);
	add_formats(&tr);
	list_dropped(&tr);
	written = dat_writer_finish(tr.writer);
	redactor_free(&tr.redactor);
	ksyms_free(&tr.ksyms);
	dat_head_free(&tr.head);
	vec_free(&tr.page);
	return err ?: written;
}
