// SPDX-License-Identifier: GPL-2.0
/* Walks the pages of each CPU buffer, skips what is damaged, and merges the records by time. */
#include "input/binary/pages.h"

/* Some clocks step back a little. Time stamps that are further out of order are damage. */
#define CLOCK_SLACK	(10 * NSEC_PER_MSEC)
/* The first pass reads this many known records of each CPU buffer at a time. */
#define FIRST_PASS_RECORDS	256
#define PREFETCH_BYTES	512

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
	u32 located = 0, recorded = 0;

	vec_for_each(other, &pages->buffers)
		located |= other->types;
	vec_for_each(tp, &pages->decoder->tracepoints.all)
		if (tp->recorded)
			recorded |= BIT(tp->tracepoint->type);
	if (pages->buffers.len == 1)
		return EVENTS_ALL;
	return events_recorded_with(pages->buffers.at[buffer].types) |
	       (events_recorded_with(recorded) & ~events_recorded_with(located));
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

static void cpu_buffer_damaged(struct pages *pages, struct cpu_buffer *cb, u64 count)
{
	cb->in_gap = true;
	cb->walk.at = cb->walk.end;
	pages->bad_pages += count;
}

static void cpu_buffer_free_read(struct cpu_buffer *cb)
{
	for (u32 i = 0; i < cb->next_extent; i++) {
		free((void *)cb->extents.at[i].data.at);
		cb->extents.at[i] = (struct extent){};
	}
	vec_drop(&cb->extents, 0, cb->next_extent);
	cb->next_extent = 0;
}

/* Returns false if there is none. */
static bool cpu_buffer_next_extent(struct pages *pages, struct cpu_buffer *cb)
{
	u32 page_size = pages->buffers.at[cb->buffer].page_size;
	const struct extent *extent;

	if (pages->live && cb->next_extent * 2 >= cb->extents.len)
		cpu_buffer_free_read(cb);
	if (cb->next_extent == cb->extents.len)
		return false;

	extent = &cb->extents.at[cb->next_extent];
	if (extent->unpacked && !pages->unpacker)
		pages->unpacker = unpacker_new(pages);
	/* The unpacker must be asked for every extent from the first, compressed or not. */
	while (pages->unpacker && cb->next_unpacked <= cb->next_extent)
		cb->rest = unpacker_get(pages->unpacker, cb - pages->cpu_buffers.at,
					cb->next_unpacked++);
	/* Twice its length covers the header before it too. */
	if (extent->unpacked)
		source_release(pages->source, span_end(extent->data), 2 * extent->data.len);
	else
		cb->rest = extent->data;
	if (!cb->rest.len)
		cpu_buffer_damaged(pages, cb, max(extent->unpacked / page_size, 1U));
	cb->next_extent++;
	return true;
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

/* Returns the time stamp of unread page @ahead of this extent, or 0 if it is absent or empty. */
static u64 cpu_buffer_peek_stamp(const struct pages *pages, const struct cpu_buffer *cb, u32 ahead)
{
	size_t offset = (size_t)ahead * pages->buffers.at[cb->buffer].page_size;
	const struct page_layout *layout = &pages->formats.layout;

	if (cb->rest.len < offset + page_header_size(layout) ||
	    !page_length(layout, cb->rest.at + offset))
		return 0;
	return page_stamp(layout, cb->rest.at + offset);
}

/* A page whose time stamp is not between those of its neighbours is taken to be damaged. */
static bool cpu_buffer_page_fits(const struct pages *pages, struct cpu_buffer *cb, u64 stamp)
{
	u64 previous = cb->page_stamp, next = cpu_buffer_peek_stamp(pages, cb, 0);
	/* The first page has no predecessor, so both of the next two must contradict it. */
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
	pages->bytes_done += page.len;
	if (pages->source->progress)
		pages->source->progress(pages->bytes_done, pages->bytes_total);
	source_release(pages->source, page.at, size);
	/* The next page will be checked against this header. */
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

/* Returns false if there is none. */
static bool cpu_buffer_next_page(struct pages *pages, struct cpu_buffer *cb, enum page_step step)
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
	return true;
}

bool cpu_buffer_next(struct pages *pages, struct cpu_buffer *cb)
{
	enum page_step step;

	do {
		step = page_next(&cb->walk, pages->formats.layout.swap, &cb->record);
		if (step == PAGE_RECORD && cb->record.size >= COMMON_SIZE) {
			cb->last = max(pages_time(pages, cb->walk.stamp), cb->last);
			cb->first = time_known(cb->first) ? cb->first : cb->last;
			return true;
		}
	} while (cpu_buffer_next_page(pages, cb, step == PAGE_END ? step : PAGE_BAD));
	return false;
}

static void pages_maybe_lost_until(struct pages *pages, u32 buffer, s64 time)
{
	if (!pages->in_first_pass && pages_buffer_types(pages, buffer) & EVENTS_JOBS_AND_FENCES)
		pages->decoder->maybe_lost_until = max(pages->decoder->maybe_lost_until, time);
}

/* Handles the first record of a CPU buffer, or the first after a gap. */
static void cpu_buffer_resume(struct pages *pages, struct cpu_buffer *cb, s64 time)
{
	bool late = !time_known(cb->first) && cb->start == START_LATE;

	if (!time_known(cb->first))
		cb->first = time;
	if (!cb->in_gap && !late)
		return;

	cb->gap_types = pages_buffer_types(pages, cb->buffer);
	/* For job events, a late start is reported through info.complete_from instead. */
	if (!cb->in_gap)
		cb->gap_types &= ~EVENTS_JOBS_AND_FENCES;
	cb->gap_since = time_known(cb->last) ? cb->last : max(pages->source->info.start, 0);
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
			pages->shared_types |= events_recorded_with(other->types) &
					       events_recorded_with(types);
}

static bool cpu_buffer_has_next(const struct cpu_buffer *cb)
{
	return cb->binding || time_known(cb->gap_since);
}

/* Moves to the next record or gap to deliver, if there is one. Its time is then in cb->last. */
static __always_inline void cpu_buffer_advance(struct pages *pages, struct cpu_buffer *cb)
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
			if (cpu_buffer_next_page(pages, cb, step))
				continue;
			if (!pages->live && (cb->cut || cb->in_gap))
				pages_maybe_lost_until(pages, cb->buffer, TIME_MAX);
			return;
		}

		/* The hardware prefetcher stops at page ends, and cannot follow many buffers. */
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
}

/* Only the loop in pages_merge() is worth an inlined copy. */
static void cpu_buffer_advance_slowly(struct pages *pages, struct cpu_buffer *cb)
{
	cpu_buffer_advance(pages, cb);
}

/* Skims the next records of each CPU buffer. Returns true if any buffer may have more. */
static bool pages_skim(struct pages *pages)
{
	bool more = false;

	vec_for_each(cb, &pages->cpu_buffers) {
		for (u32 i = 0; i < FIRST_PASS_RECORDS; i++) {
			cb->gap_since = TIME_UNKNOWN;
			cpu_buffer_advance_slowly(pages, cb);
			if (!cpu_buffer_has_next(cb))
				break;
		}
		more |= cpu_buffer_has_next(cb);
	}
	return more;
}

void pages_first_pass(struct pages *pages)
{
	pages->in_first_pass = true;
	while (pages_skim(pages) && tracepoints_undecided(&pages->decoder->tracepoints))
		;
	pages->in_first_pass = false;

	unpacker_free(pages->unpacker);
	pages->unpacker = NULL;
	pages->bytes_done = 0;
	pages->bad_pages = 0;
	for (u32 i = 0; i < pages->buffers.len; i++)
		pages_maybe_lost_until(pages, i, pages->buffers.at[i].cut ? TIME_MAX :
				       pages->buffers.at[i].begin);
}

/* At equal times the lower CPU goes first, as in the kernel's and trace-cmd's text. */
static inline bool entry_before(struct heap_entry a, struct heap_entry b)
{
	return a.time < b.time || (a.time == b.time && a.cb < b.cb);
}

/* Puts @entry at @index, and sifts it down. */
static inline void heap_sift(struct heap_entry *heap, u32 count, u32 index, struct heap_entry entry)
{
	for (u32 child; (child = 2 * index + 1) < count; index = child) {
		child += child + 1 < count && entry_before(heap[child + 1], heap[child]);
		if (!entry_before(heap[child], entry))
			break;
		heap[index] = heap[child];
	}
	heap[index] = entry;
}

static void pages_fill_heap(struct pages *pages)
{
	pages->heap.len = 0;
	vec_for_each(cb, &pages->cpu_buffers) {
		if (!cpu_buffer_has_next(cb))
			cpu_buffer_advance_slowly(pages, cb);
		if (cpu_buffer_has_next(cb))
			vec_push(&pages->heap, (struct heap_entry){ cb->last, cb });
	}
	for (u32 i = pages->heap.len / 2; i--;)
		heap_sift(pages->heap.at, pages->heap.len, i, pages->heap.at[i]);
}

static void cpu_buffer_send_gap(struct pages *pages, struct cpu_buffer *cb)
{
	s64 since = cb->gap_since;

	cb->gap_since = TIME_UNKNOWN;
	if (cb->gap_types && (since < cb->last || (since == cb->last && cb->records != 1)))
		decoder_lost(pages->decoder, cb->cpu, since, cb->last, cb->gap_types);
}

static inline void cpu_buffer_deliver(struct pages *pages, struct cpu_buffer *cb,
				      struct record *record)
{
	const struct binding *binding = cb->binding;

	if (time_known(cb->gap_since))
		cpu_buffer_send_gap(pages, cb);
	if (!binding)
		return;
	record->type = binding->tp->tracepoint->type;
	record->time = cb->last;
	record->cpu = cb->cpu;
	if (!formats_read(&pages->formats, binding, cb->record, record)) {
		pages->bad_records++;
		cb->in_gap = true;
	} else if (binding->types & pages->shared_types) {
		decoder_take_once(pages->decoder, binding->tp, record, cb->buffer);
	} else {
		binding->tp->decode(pages->decoder, record);
	}
}

void pages_merge(struct pages *pages, s64 until)
{
	struct record record = {};
	struct heap_entry *heap;

	pages_fill_heap(pages);
	heap = pages->heap.at;
	for (u32 count = pages->heap.len; count && heap[0].time <= until;) {
		struct cpu_buffer *cb = heap[0].cb;

		cpu_buffer_deliver(pages, cb, &record);
		cpu_buffer_advance(pages, cb);
		if (cpu_buffer_has_next(cb))
			heap_sift(heap, count, 0, (struct heap_entry){ cb->last, cb });
		else if (--count)
			heap_sift(heap, count, 0, heap[count]);
	}
}
