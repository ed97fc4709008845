// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "record/host/process.h"
#include "record/store/store.h"
#include "util/os.h"

/* malloc() adds at most this to a block. */
#define MALLOC_OVERHEAD		24

struct kept_page {
	struct kept_page *next;
	s64 read_at;
	u64 lost;		/* events that its buffer had lost by then */
	u32 cpu;
	u32 len;
	u8 data[];
};

struct queue {
	struct kept_page *oldest, *newest;
	u64 bytes;
	/* These are the read_at and lost of the page that was dropped last. */
	s64 dropped_until;
	u64 lost_before;
	s64 saved_from;		/* what dropped_until was at the last snapshot */
};

struct history {
	const struct store_setup *setup;
	u64 budget, bytes;
	struct queue queues[META_MAX_BUFFERS];

	u32 number;
	u64 last_size;
};

struct history_cursor {
	const struct history *history;
	u32 queues;		/* how many have been entered */
	const struct kept_page *next;
};

struct history *history_new(const struct store_setup *setup, u64 budget)
{
	struct history *history = xcalloc(1, sizeof(*history));

	history->setup = setup;
	history->budget = budget;
	return history;
}

static u64 cost(u32 len)
{
	return sizeof(struct kept_page) + len + MALLOC_OVERHEAD;
}

static void drop_oldest(struct history *history, struct queue *queue)
{
	struct kept_page *page = queue->oldest;

	queue->oldest = page->next;
	queue->dropped_until = page->read_at;
	queue->lost_before = page->lost;
	queue->bytes -= cost(page->len);
	history->bytes -= cost(page->len);
	free(page);
}

/* Drops from the fullest buffer, so a flood of one kind of event never evicts a rarer kind. */
static void shrink(struct history *history, u64 bytes)
{
	while (history->bytes > bytes) {
		struct queue *fullest = &history->queues[0];

		for (u32 i = 1; i < history->setup->meta->buffers.len; i++)
			if (history->queues[i].bytes > fullest->bytes)
				fullest = &history->queues[i];
		drop_oldest(history, fullest);
	}
}

void history_forget(struct history *history, s64 time)
{
	for (u32 i = 0; i < META_MAX_BUFFERS; i++) {
		struct queue *queue = &history->queues[i];

		while (queue->oldest && queue->oldest->read_at < time)
			drop_oldest(history, queue);
	}
}

void history_free(struct history *history)
{
	if (history)
		history_forget(history, TIME_MAX);
	free(history);
}

int history_add(struct history *history, const struct raw_page *raw, s64 now)
{
	struct queue *queue = &history->queues[raw->buffer];
	struct kept_page *page = malloc(sizeof(*page) + raw->len);

	if (!page)
		return -ENOMEM;
	*page = (struct kept_page){
		.read_at = now,
		.lost = history->setup->meta->buffers.at[raw->buffer].lost,
		.cpu = raw->cpu,
		.len = raw->len,
	};
	memcpy(page->data, raw->data, raw->len);
	if (queue->oldest)
		queue->newest->next = page;
	else
		queue->oldest = page;
	queue->newest = page;
	queue->bytes += cost(page->len);
	history->bytes += cost(page->len);
	shrink(history, history->budget);
	return 0;
}

static int next_raw_page(void *context, struct raw_page *raw)
{
	struct history_cursor *cursor = context;

	while (!cursor->next) {
		if (cursor->queues == META_MAX_BUFFERS)
			return 0;
		cursor->next = cursor->history->queues[cursor->queues++].oldest;
	}
	*raw = (struct raw_page){ cursor->queues - 1, cursor->next->cpu, cursor->next->len,
				  cursor->next->data };
	cursor->next = cursor->next->next;
	return 1;
}

/* Drops old pages until the snapshot fits in @room. Returns 1 if it had to, 0 or -EFBIG. */
static int lay_out_snapshot(struct history *history, struct file_layout *layout, u64 room)
{
	const struct store_setup *setup = history->setup;

	for (int cut = 0;; cut = 1) {
		struct history_cursor cursor = { history };
		struct raw_page raw;

		file_layout_init(layout, &setup->page, setup->cpus);
		if (file_layout_size(layout, setup->head, setup->meta, setup->tasks) +
		    (u64)setup->cpus * setup->page.page_size > room)
			return -EFBIG;
		while (next_raw_page(&cursor, &raw))
			file_layout_add(layout, &raw);
		if (file_layout_size(layout, setup->head, setup->meta, setup->tasks) <= room)
			return cut;
		shrink(history, min(history->bytes * 7 / 8, room));
	}
}

/* Names the snapshots of trace.dat trace.1.dat, trace.2.dat and so on, skipping existing files. */
static int commit_numbered(struct history *history, struct tempfile *file)
{
	const char *path = history->setup->path, *dot = strrchr(path, '.');
	int stem = dot && dot > os_basename(path) ? dot - path : (int)strlen(path);
	char numbered[PATH_MAX];
	int err;

	do {
		snprintf(numbered, sizeof(numbered), "%.*s.%u%s", stem, path, ++history->number,
			 path + stem);
		err = tempfile_commit(file, numbered, false);
	} while (err == -EEXIST);
	if (!err)
		memcpy(history->setup->totals->last, numbered, sizeof(numbered));
	return err;
}

static int write_snapshot(struct history *history, const struct file_layout *layout,
			  const struct meta *meta, bool update)
{
	const struct store_setup *setup = history->setup;
	struct history_cursor cursor = { history };
	struct store_totals *totals = setup->totals;
	struct tempfile file;
	int err;

	pace_allow_rest(false);
	err = outfile_create(&file, setup->path, setup->public);
	pace_allow_rest(true);
	err = err ?: dat_write(file.fd, layout, setup->head, meta,
			       (struct page_source){ next_raw_page, &cursor });
	pace_allow_rest(false);
	err = err ?: update ? tempfile_commit(&file, totals->last, true) :
			      commit_numbered(history, &file);
	if (!err) {
		totals->snapshots += !update;
		totals->writes++;
		totals->size -= update ? history->last_size : 0;
		history->last_size = lseek(file.fd, 0, SEEK_END);
		totals->size += history->last_size;
		for (u32 i = 0; i < META_MAX_BUFFERS; i++)
			history->queues[i].saved_from = history->queues[i].dropped_until;
	}
	tempfile_close(&file);
	pace_allow_rest(true);
	return err;
}

/* A snapshot covers what is left of each buffer, and has only the losses of that time. */
static void describe(const struct history *history, struct meta *meta, struct meta_buffer *buffers)
{
	*meta = *history->setup->meta;
	for (u32 i = 0; i < meta->buffers.len; i++) {
		buffers[i] = meta->buffers.at[i];
		buffers[i].begin = max(buffers[i].begin, history->queues[i].dropped_until);
		buffers[i].lost -= history->queues[i].lost_before;
	}
	meta->buffers.at = buffers;
	if (meta->stop_kind == STOP_LIMIT)
		meta->stop_kind = STOP_ORDINARY;
}

static bool can_update(const struct history *history, s64 from)
{
	for (u32 i = 0; i < META_MAX_BUFFERS; i++)
		if (history->queues[i].dropped_until > max(history->queues[i].saved_from, from))
			return false;
	return history->setup->totals->snapshots;
}

int history_save(struct history *history, const char *reason, bool update, s64 hold)
{
	const struct store_setup *setup = history->setup;
	u64 room = setup->max_size - setup->totals->size;
	struct meta_buffer buffers[META_MAX_BUFFERS];
	struct file_layout layout = {};
	struct meta meta;
	int cut, err;

	update = update && can_update(history, hold);
	room += update ? history->last_size : 0;
	cut = lay_out_snapshot(history, &layout, room);
	err = min(cut, 0);
	if (cut > 0)
		meta_note(setup->meta,
			  "this snapshot was shortened, and is the last, because of the size limit; raise --max-size");
	if (!err) {
		describe(history, &meta, buffers);
		meta.stop_reason = meta_name(&meta, reason);
		err = write_snapshot(history, &layout, &meta, update);
		if (err)
			outfile_error(setup->diag, err, setup->path);
	}
	free(layout.cpu_buffers);
	return err ?: cut ? -EFBIG : 0;
}
