// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "input/binary/pages.h"

/* A batch is a run of chunks, large enough to be worth waking a thread for. */
#define BATCH_SIZE	(256 << 10)
#define BATCH_CHUNKS	32
/* Batches are read ahead, up to this many for a CPU buffer and this many bytes in all. */
#define RING_BATCHES	4
#define AHEAD_SIZE	(16 << 20)
/* The reader cannot keep up with more threads, and a smaller trace does not repay any. */
#define THREADS_MAX	16
#define THREADS_FROM	(4 << 20)

struct unpack_batch {
	const struct extent *chunks;
	u32 first, count;	/* among the CPU buffer's extents */
	u32 damaged;		/* a bit for each chunk */
	VEC(char) pages;
	bool ready;		/* under the lock */
	struct unpack_batch *next;	/* in the work queue */
};

/* The batches of one CPU buffer. The oldest is the one being read. */
struct batch_ring {
	struct unpack_batch batches[RING_BATCHES];
	u32 oldest, used;
	u32 next_extent;
};

struct unpacker {
	const struct pages *pages;
	struct batch_ring *rings;
	u32 depth, batch_size;

	pthread_mutex_t lock;
	pthread_cond_t queued, ready;
	struct unpack_batch *queue, **queue_end;
	bool stopping;
	pthread_t threads[THREADS_MAX];
	u32 thread_count;
};

bool unpack_block(enum codec codec, struct span in, void *out, size_t size)
{
	bool is_zstd = codec == CODEC_ZSTD;
	uLongf len = size;
	int status;

	if (is_zstd)
		len = ZSTD_decompress(out, size, in.at, in.len);
	status = is_zstd ? (int)ZSTD_getErrorCode(len) :
			   uncompress(out, &len, (const u8 *)in.at, in.len);
	if (status == (is_zstd ? ZSTD_error_memory_allocation : Z_MEM_ERROR))
		out_of_memory();
	return !status && len == size;
}

/* Decompresses the first queued batch. The caller holds the lock, which is dropped meanwhile. */
static void unpack_next(struct unpacker *unpacker)
{
	struct unpack_batch *batch = unpacker->queue;
	char *out = batch->pages.at;

	unpacker->queue = batch->next;
	if (!unpacker->queue)
		unpacker->queue_end = &unpacker->queue;
	pthread_mutex_unlock(&unpacker->lock);

	batch->damaged = 0;
	for (u32 i = 0; i < batch->count; i++) {
		const struct extent *chunk = &batch->chunks[i];

		if (!chunk->unpacked ||
		    !unpack_block(unpacker->pages->codec, chunk->data, out, chunk->unpacked))
			batch->damaged |= BIT(i);
		out += chunk->unpacked;
	}

	pthread_mutex_lock(&unpacker->lock);
	batch->ready = true;
	pthread_cond_signal(&unpacker->ready);
}

static void *unpack_thread(void *context)
{
	struct unpacker *unpacker = context;

	pthread_mutex_lock(&unpacker->lock);
	while (!unpacker->stopping) {
		if (unpacker->queue)
			unpack_next(unpacker);
		else
			pthread_cond_wait(&unpacker->queued, &unpacker->lock);
	}
	pthread_mutex_unlock(&unpacker->lock);
	return NULL;
}

/* The reader does the work of any thread that cannot be started. */
static void unpacker_start_threads(struct unpacker *unpacker)
{
	sigset_t all, old;
	cpu_set_t cpus;
	u32 wanted = 0;

	if (!sched_getaffinity(0, sizeof(cpus), &cpus))
		wanted = min(CPU_COUNT(&cpus) - 1, THREADS_MAX);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	while (unpacker->thread_count < wanted &&
	       !pthread_create(&unpacker->threads[unpacker->thread_count], NULL, unpack_thread,
			       unpacker))
		unpacker->thread_count++;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
}

struct unpacker *unpacker_new(const struct pages *pages)
{
	struct unpacker *unpacker = xcalloc(1, sizeof(*unpacker));

	unpacker->pages = pages;
	unpacker->queue_end = &unpacker->queue;
	pthread_mutex_init(&unpacker->lock, NULL);
	pthread_cond_init(&unpacker->queued, NULL);
	pthread_cond_init(&unpacker->ready, NULL);
	unpacker->rings = xcalloc(pages->cpu_buffers.len, sizeof(*unpacker->rings));

	if (pages->bytes_total >= THREADS_FROM && !pages->in_first_pass)
		unpacker_start_threads(unpacker);
	unpacker->depth = unpacker->thread_count ? RING_BATCHES : 1;
	if (unpacker->thread_count)
		unpacker->batch_size = min(AHEAD_SIZE / RING_BATCHES / pages->cpu_buffers.len,
					   (u32)BATCH_SIZE);
	return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
	if (!unpacker)
		return;
	pthread_mutex_lock(&unpacker->lock);
	unpacker->stopping = true;
	pthread_cond_broadcast(&unpacker->queued);
	pthread_mutex_unlock(&unpacker->lock);
	for (u32 i = 0; i < unpacker->thread_count; i++)
		pthread_join(unpacker->threads[i], NULL);

	for (u32 i = 0; i < unpacker->pages->cpu_buffers.len; i++)
		for (u32 j = 0; j < RING_BATCHES; j++)
			vec_free(&unpacker->rings[i].batches[j].pages);
	free(unpacker->rings);
	free(unpacker);
}

static void ring_queue_batch(struct unpacker *unpacker, struct batch_ring *ring,
			     const struct cpu_buffer *cb)
{
	struct unpack_batch *batch = &ring->batches[(ring->oldest + ring->used) % unpacker->depth];
	size_t size = 0;

	batch->first = ring->next_extent;
	batch->chunks = &cb->extents.at[batch->first];
	batch->count = 0;
	do {
		size += batch->chunks[batch->count++].unpacked;
	} while (size < unpacker->batch_size && batch->count < BATCH_CHUNKS &&
		 batch->first + batch->count < cb->extents.len);
	vec_reserve(&batch->pages, size + 1);
	ring->next_extent += batch->count;
	ring->used++;

	pthread_mutex_lock(&unpacker->lock);
	batch->ready = false;
	batch->next = NULL;
	*unpacker->queue_end = batch;
	unpacker->queue_end = &batch->next;
	pthread_cond_signal(&unpacker->queued);
	pthread_mutex_unlock(&unpacker->lock);
}

/* Rather than wait, the reader decompresses too. */
static void batch_wait(struct unpacker *unpacker, const struct unpack_batch *batch)
{
	pthread_mutex_lock(&unpacker->lock);
	while (!batch->ready) {
		if (unpacker->queue)
			unpack_next(unpacker);
		else
			pthread_cond_wait(&unpacker->ready, &unpacker->lock);
	}
	pthread_mutex_unlock(&unpacker->lock);
}

struct span unpacker_get(struct unpacker *unpacker, u32 index, u32 extent)
{
	const struct cpu_buffer *cb = &unpacker->pages->cpu_buffers.at[index];
	struct batch_ring *ring = &unpacker->rings[index];
	const struct unpack_batch *batch = &ring->batches[ring->oldest];
	const char *at;

	if (ring->used && extent >= batch->first + batch->count) {
		ring->oldest = (ring->oldest + 1) % unpacker->depth;
		ring->used--;
	}
	while (ring->used < unpacker->depth && ring->next_extent < cb->extents.len)
		ring_queue_batch(unpacker, ring, cb);

	batch = &ring->batches[ring->oldest];
	batch_wait(unpacker, batch);
	at = batch->pages.at;
	extent -= batch->first;
	for (u32 i = 0; i < extent; i++)
		at += batch->chunks[i].unpacked;
	if (batch->damaged & BIT(extent))
		return (struct span){ at, 0 };
	return (struct span){ at, batch->chunks[extent].unpacked };
}
