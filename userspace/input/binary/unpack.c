// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>
#include <sched.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "input/binary/pages.h"

/* A batch is a run of chunks, large enough to be worth starting a thread for. */
#define BATCH_SIZE	(512U << 10)
#define BATCH_CHUNKS	32
/* The batches of all CPU buffers are this large together, unless single chunks are larger. */
#define AHEAD_SIZE	(4U << 20)
/* Each CPU buffer has at most one thread. A smaller trace does not repay any. */
#define THREADS_MAX	256
#define THREADS_FROM	(4 << 20)
#define THREAD_STACK	(256 << 10)

struct batch {
	enum codec codec;
	const struct extent *chunks;
	u32 first, count;	/* among the CPU buffer's extents */
	u32 damaged;		/* a bit for each chunk */
	VEC(char) pages;
};

/* The batches of one CPU buffer. While it has a thread, that owns @ahead. */
struct batch_pair {
	struct batch current, ahead;
	bool has_thread;
	pthread_t thread;
};

struct unpacker {
	const struct pages *pages;
	u32 batch_size;		/* 0 without threads */
	pthread_attr_t attributes;
	struct batch_pair pairs[];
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

static void *batch_unpack(void *context)
{
	struct batch *batch = context;
	char *out = batch->pages.at;

	for (u32 i = 0; i < batch->count; i++) {
		const struct extent *chunk = &batch->chunks[i];

		if (!chunk->unpacked ||
		    !unpack_block(batch->codec, chunk->data, out, chunk->unpacked))
			batch->damaged |= BIT(i);
		out += chunk->unpacked;
	}
	return NULL;
}

static struct batch *batch_plan(struct batch *batch, const struct unpacker *unpacker,
				const struct cpu_buffer *cb, u32 first)
{
	size_t size = 0;

	*batch = (struct batch){
		unpacker->pages->codec, &cb->extents.at[first], first, .pages = batch->pages,
	};
	do {
		size += batch->chunks[batch->count++].unpacked;
	} while (size < unpacker->batch_size && batch->count < BATCH_CHUNKS &&
		 first + batch->count < cb->extents.len);
	vec_reserve(&batch->pages, size + 1);
	return batch;
}

struct unpacker *unpacker_new(const struct pages *pages)
{
	u32 count = pages->cpu_buffers.len;
	struct unpacker *unpacker = xcalloc(1, offsetof(struct unpacker, pairs[count]));
	cpu_set_t cpus;

	unpacker->pages = pages;
	pthread_attr_init(&unpacker->attributes);
	pthread_attr_setstacksize(&unpacker->attributes, THREAD_STACK);
	if (pages->bytes_total >= THREADS_FROM && !pages->in_first_pass && count <= THREADS_MAX &&
	    !sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) > 1)
		unpacker->batch_size = min(AHEAD_SIZE / 2 / count, BATCH_SIZE);
	return unpacker;
}

void unpacker_free(struct unpacker *unpacker)
{
	for (u32 i = 0; unpacker && i < unpacker->pages->cpu_buffers.len; i++) {
		if (unpacker->pairs[i].has_thread)
			pthread_join(unpacker->pairs[i].thread, NULL);
		vec_free(&unpacker->pairs[i].current.pages);
		vec_free(&unpacker->pairs[i].ahead.pages);
	}
	free(unpacker);
}

/* Moves on to the batch that begins with @extent. Without a thread, the reader does the work. */
static void pair_advance(struct batch_pair *pair, const struct unpacker *unpacker,
			 const struct cpu_buffer *cb, u32 extent)
{
	struct batch finished = pair->current;

	if (pair->has_thread) {
		pthread_join(pair->thread, NULL);
		pair->current = pair->ahead;
		pair->ahead = finished;
	} else {
		batch_unpack(batch_plan(&pair->current, unpacker, cb, extent));
	}
	extent += pair->current.count;
	pair->has_thread = unpacker->batch_size && extent < cb->extents.len &&
			   !pthread_create(&pair->thread, &unpacker->attributes, batch_unpack,
					   batch_plan(&pair->ahead, unpacker, cb, extent));
}

struct span unpacker_get(struct unpacker *unpacker, u32 index, u32 extent)
{
	struct batch_pair *pair = &unpacker->pairs[index];
	const struct batch *batch = &pair->current;
	size_t offset = 0;

	if (extent == batch->first + batch->count)
		pair_advance(pair, unpacker, &unpacker->pages->cpu_buffers.at[index], extent);
	extent -= batch->first;
	if (batch->damaged & BIT(extent))
		return (struct span){ batch->pages.at, 0 };
	for (u32 i = 0; i < extent; i++)
		offset += batch->chunks[i].unpacked;
	return (struct span){ batch->pages.at + offset, batch->chunks[extent].unpacked };
}
