// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/locks/locks.h"

/* As the kernel numbers them on x86 and arm64, whatever the machine that reads the trace. */
#define KERNEL_EINTR		4
#define KERNEL_EDEADLK		35
#define KERNEL_ETIME		62
#define KERNEL_ETIMEDOUT	110
#define KERNEL_ERESTARTSYS	512

struct sample {
	s64 ns;
	double waits;		/* how many waits it represents */
	u32 row;
};

struct lock_builder {
	struct lock_summary *summary;
	const struct model *model;
	const struct lock_query *query;
	struct map row_map;
	VEC(struct sample) samples;
};

enum lock_result lock_result_of(const struct lock_wait *wait)
{
	if (wait->pending)
		return LOCK_PENDING;

	switch (wait->ret) {
	case 0:
		return LOCK_ACQUIRED;
	case -KERNEL_EDEADLK:
		return LOCK_BACKED_OFF;
	case -KERNEL_EINTR:
	case -KERNEL_ERESTARTSYS:
		return LOCK_INTERRUPTED;
	case -KERNEL_ETIME:
	case -KERNEL_ETIMEDOUT:
		return LOCK_TIMED_OUT;
	default:
		return LOCK_FAILED;
	}
}

const char *lock_result_name(enum lock_result result)
{
	static const char * const names[] = {
		[LOCK_ACQUIRED] = "acquired",
		[LOCK_BACKED_OFF] = "backoff",
		[LOCK_INTERRUPTED] = "interrupted",
		[LOCK_TIMED_OUT] = "timeout",
		[LOCK_FAILED] = "failed",
		[LOCK_PENDING] = "pending",
	};

	return names[result];
}

static u64 hash_functions(const struct locks *locks, u32 index)
{
	const struct lock_stack *stack = &locks->stacks.at[index];
	u64 hash = 0;

	for (u32 i = 0; i < stack->depth; i++)
		hash = hash_pair(hash, locks->frames.at[stack->first + i].function);
	return hash;
}

static u64 key_of(const struct lock_builder *builder, const struct lock_wait *wait)
{
	/* A text trace has the caller alone. */
	u64 caller_only = (u64)1 << 32 | wait->caller.function;

	switch (builder->query->key) {
	case LOCK_BY_STACK:
		return wait->stack == NONE ? caller_only : wait->stack;
	case LOCK_BY_FUNCTIONS:
		return wait->stack == NONE ? caller_only :
					     hash_functions(&builder->model->locks, wait->stack);
	case LOCK_BY_LOCK:
		return wait->lock;
	case LOCK_BY_TASK:
		return (u64)(wait->flags & GPULINE_LOCK_IRQ) << 32 | lock_waiter(wait);
	case LOCK_BY_OWNER:
		return wait->owner;
	default:
		return wait->caller.function;
	}
}

/* Waits with the same key go in different rows if this differs. */
static u64 class_of(const struct lock_builder *builder, const struct lock_wait *wait)
{
	enum lock_key key = builder->query->key;
	u32 kind = key == LOCK_BY_TASK || key == LOCK_BY_OWNER ? 0 : LOCK_KIND;

	return (u64)lock_result_of(wait) << 32 | (wait->flags & (kind | GPULINE_LOCK_NESTED));
}

static u32 differences(const struct lock_wait *a, const struct lock_wait *b)
{
	u32 flags = a->flags ^ b->flags;

	return (a->caller.function != b->caller.function ? LOCK_VARIES_CALLER : 0) |
	       (a->stack != b->stack ? LOCK_VARIES_STACK : 0) |
	       (a->lock != b->lock ? LOCK_VARIES_LOCK : 0) |
	       (lock_waiter(a) != lock_waiter(b) ? LOCK_VARIES_TASK : 0) |
	       (a->owner != b->owner ? LOCK_VARIES_OWNER : 0) |
	       (flags & LOCK_KIND ? LOCK_VARIES_TYPE : 0) |
	       (flags & GPULINE_LOCK_IRQ ? LOCK_VARIES_CONTEXT : 0);
}

static u32 row_get(struct lock_builder *builder, const struct lock_wait *wait)
{
	u64 key = key_of(builder, wait), class = class_of(builder, wait);
	u32 index = map_get(&builder->row_map, key, class);

	if (index != NONE)
		return index;
	index = builder->summary->rows.len;
	vec_push(&builder->summary->rows, (struct lock_row){ .first = wait });
	map_set(&builder->row_map, key, class, index);
	return index;
}

static void add_wait(struct lock_builder *builder, const struct lock_wait *wait)
{
	struct lock_summary *summary = builder->summary;
	bool sampled = wait->flags & GPULINE_LOCK_SAMPLED;
	s64 ns = lock_wait_ns(wait), weight = lock_wait_weight(wait);
	u32 index = row_get(builder, wait);
	struct lock_row *row = &summary->rows.at[index];

	/* It was recorded with probability ns / weight. */
	vec_push(&builder->samples,
		 (struct sample){ ns, sampled && ns ? (double)weight / (double)ns : 1, index });
	row->varies |= differences(row->first, wait);
	row->recorded++;
	row->sampled += sampled;
	row->figures[LOCK_TOTAL] = time_add(row->figures[LOCK_TOTAL], weight);
	if (wait->flags & GPULINE_LOCK_SLEPT)
		row->slept_ns = time_add(row->slept_ns, weight);
	if (sampled && wait->flags & GPULINE_LOCK_THROTTLED)
		summary->throttled_ns = max(summary->throttled_ns, weight);
	else if (sampled)
		summary->threshold_ns = max(summary->threshold_ns, weight);
}

static int compare_samples(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return compare(a->row, b->row) ?: compare(a->ns, b->ns);
}

/* By nearest rank, among the @waits that the sorted @samples stand for. */
static s64 percentile(const struct sample *samples, u32 count, double waits, int percent)
{
	double seen = 0;

	for (u32 i = 0; i + 1 < count; i++) {
		seen += samples[i].waits;
		if (seen * 100 >= waits * percent)
			return samples[i].ns;
	}
	return samples[count - 1].ns;
}

static s64 rounded(double value)
{
	return value < (double)TIME_MAX ? llround(value) : TIME_MAX;
}

static void finish_row(struct lock_summary *summary, struct lock_row *row,
		       const struct sample *samples)
{
	s64 *figures = row->figures;
	double waits = 0;

	for (u32 i = 0; i < row->recorded; i++)
		waits += samples[i].waits;

	figures[LOCK_COUNT] = rounded(waits);
	figures[LOCK_MEAN] = rounded((double)figures[LOCK_TOTAL] / waits);
	figures[LOCK_MAX] = samples[row->recorded - 1].ns;
	figures[LOCK_P50] = percentile(samples, row->recorded, waits, 50);
	figures[LOCK_P99] = percentile(samples, row->recorded, waits, 99);

	if (row->first->flags & GPULINE_LOCK_NESTED)
		return;
	summary->count = time_add(summary->count, figures[LOCK_COUNT]);
	summary->total_ns = time_add(summary->total_ns, figures[LOCK_TOTAL]);
	summary->estimated |= row->sampled > 0;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct lock_row *a = left, *b = right;
	const enum lock_figure *order = context;

	return compare(b->figures[*order], a->figures[*order]) ?:
	       compare(b->figures[LOCK_TOTAL], a->figures[LOCK_TOTAL]) ?:
	       compare(a->first, b->first);
}

static void finish_rows(struct lock_builder *builder)
{
	struct lock_summary *summary = builder->summary;
	enum lock_figure order = builder->query->order;
	u32 first = 0, top = builder->query->top;

	if (!builder->samples.len)
		return;

	vec_sort(&builder->samples, compare_samples);
	vec_for_each(row, &summary->rows) {
		finish_row(summary, row, &builder->samples.at[first]);
		first += row->recorded;
	}

	qsort_r(summary->rows.at, summary->rows.len, sizeof(*summary->rows.at), compare_rows,
		&order);
	if (top && top < summary->rows.len) {
		summary->rows_cut = summary->rows.len - top;
		summary->rows.len = top;
	}
}

void lock_summary_build(struct lock_summary *summary, const struct model *model,
			const struct lock_query *query)
{
	struct lock_builder builder = { .summary = summary, .model = model, .query = query };

	pending_find(&summary->pending, model, &query->filter);
	if (query->pending) {
		vec_for_each(wait, &summary->pending)
			add_wait(&builder, *wait);
	} else {
		vec_for_each(wait, &model->locks.waits)
			if (!wait->pending && lock_filter_matches(&query->filter, model, wait))
				add_wait(&builder, wait);
	}
	finish_rows(&builder);
	map_free(&builder.row_map);
	vec_free(&builder.samples);
}

void lock_summary_free(struct lock_summary *summary)
{
	vec_free(&summary->rows);
	vec_free(&summary->pending);
}
