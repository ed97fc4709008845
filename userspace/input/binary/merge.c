// SPDX-License-Identifier: GPL-2.0
/* Walks each stream of pages, skips what is damaged, and merges the records by time. */
#include <errno.h>

#include "input/binary/merge.h"
#include "input/binary/unpack.h"

/* Some clocks step back a little. Time stamps that are further out of order are damage. */
#define CLOCK_SLACK	(10 * NSEC_PER_MSEC)
/* How many known records of each stream show what its buffer is for. */
#define FIRST_PASS_RECORDS	256
#define PREFETCH_BYTES	512
#define PROGRESS_STEP	(4 << 20)

void cpu_buffer_rewind(struct cpu_buffer *cb)
{
	*cb = (struct cpu_buffer){
		.buffer = cb->buffer,
		.cpu = cb->cpu,
		.start = cb->start,
		.cut = cb->cut,
		.extents = cb->extents,
		.expected = cb->expected,
		.size = cb->size,
		.first = TIME_UNKNOWN,
		.last = TIME_UNKNOWN,
		.gap_since = TIME_UNKNOWN,
	};
}

u32 pages_buffer_types(const struct pages *pages, u32 buffer)
{
	u32 placed = 0, recorded = 0;

	vec_for_each(other, &pages->buffers)
		placed |= other->types;
	vec_for_each(tp, &pages->decoder->tracepoints)
		if (tp->recorded)
			recorded |= BIT(tp->tracepoint->type);
	if (pages->buffers.len == 1)
		return EVENTS_ALL;
	return events_recorded_with(pages->buffers.at[buffer].types) |
	       (events_recorded_with(recorded) & ~events_recorded_with(placed));
}

static s64 pages_scale_time(const struct pages *pages, u64 stamp)
{
	u32 mult = pages->clock.mult, shift = pages->clock.shift;
	u64 time = (stamp >> shift) * mult + ((stamp % (UINT64_C(1) << shift) * mult) >> shift);

	return min(max((s64)(time + pages->clock.offset), 0), TIME_MAX);
}

static inline s64 pages_time(const struct pages *pages, u64 stamp)
{
	return pages->clock.mult ? pages_scale_time(pages, stamp) : (s64)stamp;
}

static void pages_progress(struct pages *pages, size_t bytes)
{
	const struct input_config *config = &pages->decoder->config;

	pages->bytes_done += bytes;
	if (config->progress && !pages->live &&
	    pages->bytes_done - pages->bytes_shown >= PROGRESS_STEP) {
		pages->bytes_shown = pages->bytes_done;
		config->progress(pages->bytes_done, pages->bytes_total);
	}
}

static void cpu_buffer_damaged(struct pages *pages, struct cpu_buffer *cb, u64 count)
{
	cb->in_gap = true;
	cb->walk.at = cb->walk.end;
	pages->bad_pages += count;
}

static void cpu_buffer_drop_read(struct cpu_buffer *cb)
{
	for (u32 i = 0; i < cb->next_extent; i++) {
		free((void *)cb->extents.at[i].data.at);
		cb->extents.at[i] = (struct extent){};
	}
	vec_drop_front(&cb->extents, cb->next_extent);
	cb->next_extent = 0;
}

/* Returns 1, 0 if there is none, or a negative errno value. */
static int cpu_buffer_next_extent(struct pages *pages, struct cpu_buffer *cb)
{
	const struct extent *extent;
	int err = 0;

	if (pages->live && cb->next_extent * 2 >= cb->extents.len)
		cpu_buffer_drop_read(cb);
	if (cb->next_extent == cb->extents.len)
		return 0;

	extent = &cb->extents.at[cb->next_extent];
	cb->rest = extent->data;
	if (extent->unpacked || pages->unpacker) {
		struct span unpacked;

		pages->unpacker = pages->unpacker ?: unpacker_new(pages);
		if (!pages->unpacker)
			return -ENOMEM;
		/* It follows the stream from its first extent, compressed or not. */
		while (!err && cb->next_unpacked <= cb->next_extent)
			err = unpacker_get(pages->unpacker, cb - pages->cpu_buffers.at,
					   cb->next_unpacked++, &unpacked);
		if (extent->unpacked)
			cb->rest = unpacked;
	}
	if (!cb->rest.len)
		cpu_buffer_damaged(pages, cb,
				   max(extent->unpacked / pages->buffers.at[cb->buffer].page_size,
				       1U));
	cb->next_extent++;
	return err ?: 1;
}

static void cpu_buffer_note_missed(struct pages *pages, struct cpu_buffer *cb, struct span page,
				   size_t end)
{
	const struct page_layout *layout = &pages->formats.layout;
	u64 count = 1;

	if (page_commit(layout, page.at) & PAGE_MISSED_STORED &&
	    end + layout->long_size <= page.len)
		count = min(page_load_long(layout, page.at + end), (u64)UINT32_MAX);
	if (!pages->in_first_pass)
		pages->buffers.at[cb->buffer].lost += count;
	if (time_known(cb->first) || pages->live)
		cb->in_gap = true;
	else
		cb->start = START_LATE;
}

/* The time stamp of the page @ahead after the next; 0 if there is none at hand. */
static u64 cpu_buffer_peek_stamp(const struct pages *pages, const struct cpu_buffer *cb, u32 ahead)
{
	size_t offset = (size_t)ahead * pages->buffers.at[cb->buffer].page_size;
	const struct page_layout *layout = &pages->formats.layout;

	if (cb->rest.len < offset + page_header_size(layout) ||
	    !page_length(layout, cb->rest.at + offset))
		return 0;
	return page_stamp(layout, cb->rest.at + offset);
}

/* A page lies between its neighbours, so one whose time stamp does not is the damaged one. */
static bool cpu_buffer_page_fits(const struct pages *pages, struct cpu_buffer *cb, u64 stamp)
{
	u64 previous = cb->page_stamp, next = cpu_buffer_peek_stamp(pages, cb, 0);
	/* The first has no page before it, so both of the two after it must disagree. */
	u64 later = previous ? next : max(next, cpu_buffer_peek_stamp(pages, cb, 1));

	if (stamp > TIME_MAX || stamp + CLOCK_SLACK < previous)
		return false;
	if (next && later >= previous && later < stamp && stamp - later > CLOCK_SLACK)
		return false;

	cb->page_stamp = stamp;
	cb->walk.stamp_limit = TIME_MAX;
	if (next >= stamp && next < TIME_MAX - CLOCK_SLACK)
		cb->walk.stamp_limit = next + CLOCK_SLACK;
	return true;
}

static void cpu_buffer_open_page(struct pages *pages, struct cpu_buffer *cb)
{
	const struct page_layout *layout = &pages->formats.layout;
	size_t size = pages->buffers.at[cb->buffer].page_size, end;
	struct span page = { cb->rest.at, min(size, cb->rest.len) };
	u32 header = page_header_size(layout);
	u64 stamp;

	span_skip(&cb->rest, page.len);
	pages_progress(pages, page.len);
	/* The header that the next page will be checked against. */
	if (cb->rest.len > size)
		__builtin_prefetch(cb->rest.at + size);
	if (page.len < header)
		return;

	stamp = page_stamp(layout, page.at);
	end = header + (size_t)page_length(layout, page.at);
	if (end == header && stamp && !(page_commit(layout, page.at) & PAGE_MISSED_EVENTS))
		return;
	if (end > size || !(stamp || end > header) || !cpu_buffer_page_fits(pages, cb, stamp)) {
		cpu_buffer_damaged(pages, cb, 1);
		return;
	}
	if (page_commit(layout, page.at) & PAGE_MISSED_EVENTS)
		cpu_buffer_note_missed(pages, cb, page, end);
	cb->walk.at = page.at + header;
	cb->walk.end = page.at + min(end, page.len);
	cb->walk.stamp = stamp;
	cb->partial = end > page.len;
}

/* Returns 1, 0 if there is none, or a negative errno value. */
static int cpu_buffer_next_page(struct pages *pages, struct cpu_buffer *cb, enum page_step step)
{
	cb->in_gap |= cb->partial;
	if (step == PAGE_BAD)
		cpu_buffer_damaged(pages, cb, !cb->partial);
	cb->partial = false;
	cb->walk.at = NULL;
	cb->walk.end = NULL;

	if (!cb->rest.len)
		return cpu_buffer_next_extent(pages, cb);
	cpu_buffer_open_page(pages, cb);
	return 1;
}

static void pages_maybe_lost_until(struct pages *pages, u32 buffer, s64 time)
{
	if (!pages->in_first_pass && pages_buffer_types(pages, buffer) & EVENTS_JOBS_AND_FENCES)
		pages->decoder->maybe_lost_until = max(pages->decoder->maybe_lost_until, time);
}

/* Called for a stream's first record, and for the first after a gap. */
static void cpu_buffer_resume(struct pages *pages, struct cpu_buffer *cb, s64 time)
{
	bool late = !time_known(cb->first) && cb->start == START_LATE;

	if (!time_known(cb->first))
		cb->first = time;
	if (!cb->in_gap && !late)
		return;

	cb->gap_types = pages_buffer_types(pages, cb->buffer);
	/* For jobs, complete_from tells of a late start. */
	if (!cb->in_gap)
		cb->gap_types &= ~EVENTS_JOBS_AND_FENCES;
	cb->gap_since = time_known(cb->last) ? cb->last :
						       max(pages->decoder->info.start, 0);
	cb->in_gap = false;
	pages_maybe_lost_until(pages, cb->buffer, time);
}

static void cpu_buffer_note_types(struct pages *pages, struct cpu_buffer *cb, u32 types)
{
	struct buffer *own = &pages->buffers.at[cb->buffer];

	cb->types |= types;
	own->types |= types;
	vec_for_each(other, &pages->buffers)
		if (other != own)
			pages->shared_types |= events_recorded_with(other->types) & events_recorded_with(types);
}

static bool cpu_buffer_has_next(const struct cpu_buffer *cb)
{
	return cb->binding || time_known(cb->gap_since);
}

/* Finds the next thing to deliver, which is at stream->last, if there is any. */
static __always_inline int cpu_buffer_advance(struct pages *pages, struct cpu_buffer *cb)
{
	bool swap = pages->formats.layout.swap;

	cb->binding = NULL;
	do {
		enum page_step step = page_next(&cb->walk, swap, &cb->record);
		const struct binding *binding;
		s64 time;

		if (step == PAGE_RECORD && cb->record.size < COMMON_SIZE)
			step = PAGE_BAD;
		if (step != PAGE_RECORD) {
			int more = cpu_buffer_next_page(pages, cb, step);

			if (more > 0)
				continue;
			if (!pages->live && (cb->cut || cb->in_gap))
				pages_maybe_lost_until(pages, cb->buffer, TIME_MAX);
			return more;
		}

		/* The processor does not look ahead across pages, or in many streams at once. */
		__builtin_prefetch(cb->record.data + PREFETCH_BYTES);
		__builtin_prefetch(cb->record.data + PREFETCH_BYTES + 64);

		time = max(pages_time(pages, cb->walk.stamp), cb->last);
		if (cb->in_gap || !cb->records)
			cpu_buffer_resume(pages, cb, time);
		cb->last = time;
		cb->records++;

		binding = formats_find(&pages->formats, load_u16(cb->record.data, swap));
		if (!binding)
			continue;
		binding->tp->seen = true;
		if (binding->types & ~cb->types)
			cpu_buffer_note_types(pages, cb, binding->types);
		if (binding->tp->decode || pages->in_first_pass)
			cb->binding = binding;
	} while (!cpu_buffer_has_next(cb));
	return 0;
}

static int cpu_buffer_advance_slowly(struct pages *pages, struct cpu_buffer *cb)
{
	return cpu_buffer_advance(pages, cb);
}

/* Surveys up to @count records of each stream, and leaves in @more whether any has others. */
static int pages_first_pass_round(struct pages *pages, u32 count, bool *more)
{
	*more = false;
	vec_for_each(cb, &pages->cpu_buffers) {
		for (u32 i = 0; i < count; i++) {
			int err;

			cb->gap_since = TIME_UNKNOWN;
			err = cpu_buffer_advance_slowly(pages, cb);
			if (err)
				return err;
			if (!cpu_buffer_has_next(cb))
				break;
		}
		*more |= cpu_buffer_has_next(cb);
	}
	return 0;
}

int pages_first_pass(struct pages *pages)
{
	bool more;
	int err;

	pages->in_first_pass = true;
	do {
		err = pages_first_pass_round(pages, FIRST_PASS_RECORDS, &more);
	} while (!err && more && decoder_undecided(pages->decoder));
	pages->in_first_pass = false;

	unpacker_free(pages->unpacker);
	pages->unpacker = NULL;
	pages->bytes_done = 0;
	pages->bytes_shown = 0;
	pages->bad_pages = 0;
	for (u32 i = 0; i < pages->buffers.len; i++)
		pages_maybe_lost_until(pages, i, pages->buffers.at[i].cut ? TIME_MAX :
								       pages->buffers.at[i].begin);
	return err;
}

/* Of two at the same time, the lower CPU goes first, as in the kernel's and trace-cmd's text. */
static inline bool entry_before(struct heap_entry a, struct heap_entry b)
{
	return a.time < b.time || (a.time == b.time && a.cb < b.cb);
}

/* Puts @entry at @index, or further down. */
static inline void heap_sink(struct heap_entry *heap, u32 count, u32 index, struct heap_entry entry)
{
	for (u32 child; (child = 2 * index + 1) < count; index = child) {
		child += child + 1 < count && entry_before(heap[child + 1], heap[child]);
		if (!entry_before(heap[child], entry))
			break;
		heap[index] = heap[child];
	}
	heap[index] = entry;
}

static int pages_fill_heap(struct pages *pages)
{
	pages->heap.len = 0;
	if (!vec_reserve(&pages->heap, pages->cpu_buffers.len))
		return -ENOMEM;
	vec_for_each(cb, &pages->cpu_buffers) {
		int err = cpu_buffer_has_next(cb) ? 0 : cpu_buffer_advance_slowly(pages, cb);

		if (err)
			return err;
		if (cpu_buffer_has_next(cb))
			pages->heap.at[pages->heap.len++] = (struct heap_entry){ cb->last, cb };
	}
	for (u32 i = pages->heap.len / 2; i--;)
		heap_sink(pages->heap.at, pages->heap.len, i, pages->heap.at[i]);
	return 0;
}

static int cpu_buffer_send_gap(struct pages *pages, struct cpu_buffer *cb)
{
	s64 since = cb->gap_since;

	cb->gap_since = TIME_UNKNOWN;
	if (!cb->gap_types || since > cb->last ||
	    (since == cb->last && cb->records == 1))
		return 0;
	return decoder_lost(pages->decoder, cb->cpu, since, cb->last, cb->gap_types);
}

static inline int cpu_buffer_deliver(struct pages *pages, struct cpu_buffer *cb, struct record *record)
{
	const struct binding *binding = cb->binding;
	int err = time_known(cb->gap_since) ? cpu_buffer_send_gap(pages, cb) : 0;

	if (err || !binding)
		return err;
	record->time = cb->last;
	record->cpu = cb->cpu;
	if (!formats_read(&pages->formats, binding, cb->record, record)) {
		pages->bad_records++;
		cb->in_gap = true;
		return 0;
	}
	if (binding->types & pages->shared_types)
		return decoder_take_once(pages->decoder, binding->tp, record, cb->buffer);
	return binding->tp->decode(pages->decoder, record);
}

int pages_merge(struct pages *pages, s64 until)
{
	int err = pages_fill_heap(pages);
	struct heap_entry *heap = pages->heap.at;
	u32 count = pages->heap.len;
	struct record record = {};

	while (!err && count && heap[0].time <= until) {
		struct cpu_buffer *cb = heap[0].cb;

		err = cpu_buffer_deliver(pages, cb, &record) ?: cpu_buffer_advance(pages, cb);
		if (cpu_buffer_has_next(cb))
			heap_sink(heap, count, 0, (struct heap_entry){ cb->last, cb });
		else if (--count)
			heap_sink(heap, count, 0, heap[count]);
	}
	return err;
}
