// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/locks/locks.h"

/* As the kernel numbers them on x86 and arm64, whatever the machine that reads the trace. */
#define KERNEL_EINTR		4
#define KERNEL_EDEADLK		35
#define KERNEL_ETIME		62
#define KERNEL_ETIMEDOUT	110
#define KERNEL_ERESTARTSYS	512

/* Past this many turns, the rest of a wait is only probed, as often again. */
#define MAX_TURNS	32

/* A wait, or the part of it that is in one row. */
struct sample {
	const struct lock_wait *wait;
	s64 ns;
	double waits;		/* how many waits it represents */
	u32 row;
	bool estimated;
};

struct lock_builder {
	struct lock_summary *summary;
	const struct model *model;
	const struct lock_query *query;
	struct map row_map;
	VEC(struct sample) samples;
	double waits;
};

const char *lock_result(const struct lock_wait *wait)
{
	if (wait->pending || !wait->ret)
		return wait->pending ? "pending" : "acquired";
	if (wait->ret == -KERNEL_EINTR || wait->ret == -KERNEL_ERESTARTSYS)
		return "interrupted";
	if (wait->ret == -KERNEL_ETIME || wait->ret == -KERNEL_ETIMEDOUT)
		return "timeout";
	return wait->ret == -KERNEL_EDEADLK ? "backoff" : "failed";
}

static u64 hash_functions(const struct model *model, u32 stack)
{
	u64 hash = 0;

	for (u32 i = 0; stack != NONE && i < model->locks.stacks.at[stack].depth; i++)
		hash = hash_pair(hash, lock_frame(model, stack, i).function);
	return hash;
}

static u64 site(const struct lock_builder *builder, struct stack_frame frame)
{
	return (u64)(builder->query->offsets ? frame.offset : 0) << 32 | frame.function;
}

static struct lock_row *row_get(struct lock_builder *builder, const struct lock_wait *wait,
				const struct lock_turn *turn)
{
	const struct lock_query *query = builder->query;
	const u64 holder = site(builder, lock_frame(builder->model, turn->stack, 0));
	const u64 keys[LOCK_KEYS] = {
		[LOCK_BY_CALLER] = site(builder, wait->caller),
		[LOCK_BY_STACK] = wait->stack,
		[LOCK_BY_LOCK] = wait->lock,
		[LOCK_BY_TASK] = (u64)(wait->flags & GPULINE_LOCK_IRQ) << 32 | lock_waiter(wait),
		[LOCK_BY_OWNER] = turn->task,
		[LOCK_BY_HOLDER] = holder,
		[LOCK_BY_HOLD] = hash_pair(hash_pair(wait->lock, turn->task), holder),
	};
	u32 stack = query->key == LOCK_BY_HOLDER ? turn->stack : wait->stack;
	u64 key = query->folded ? hash_functions(builder->model, stack) : keys[query->key];
	u32 kind = query->folded || query->key < LOCK_BY_TASK ? LOCK_KIND : 0;
	u64 class = hash_pair((uintptr_t)lock_result(wait),
			      wait->flags & (kind | GPULINE_LOCK_NESTED));

	return map_element(&builder->row_map, key, class, &builder->summary->rows,
			   (struct lock_row){ wait, *turn });
}

static u32 differences(const struct lock_builder *builder, const struct lock_row *row,
		       const struct lock_wait *b, const struct lock_turn *turn)
{
	const struct lock_wait *a = row->first;
	u32 flags = a->flags ^ b->flags;

	return (site(builder, a->caller) != site(builder, b->caller) ? LOCK_VARIES_CALLER : 0) |
	       (a->stack != b->stack ? LOCK_VARIES_STACK : 0) |
	       (a->lock != b->lock ? LOCK_VARIES_LOCK : 0) |
	       (a->lock != b->lock && a->name != b->name ? LOCK_VARIES_NAME : 0) |
	       (lock_waiter(a) != lock_waiter(b) ? LOCK_VARIES_TASK : 0) |
	       (row->turn.task != turn->task ? LOCK_VARIES_OWNER : 0) |
	       (site(builder, lock_frame(builder->model, row->turn.stack, 0)) !=
		site(builder, lock_frame(builder->model, turn->stack, 0)) ?
		LOCK_VARIES_HOLDER : 0) |
	       (flags & LOCK_KIND ? LOCK_VARIES_TYPE : 0) |
	       (flags & GPULINE_LOCK_IRQ ? LOCK_VARIES_CONTEXT : 0);
}

/* Adds @part of a wait, which stands for @weight of waiting, to the row of @turn. */
static void add_part(struct lock_builder *builder, struct sample part, const struct lock_turn *turn,
		     s64 weight)
{
	const struct lock_wait *wait = part.wait;
	struct lock_row *row = row_get(builder, wait, turn);
	struct sample *sample;

	if (!row->recorded || builder->samples.at[row->last_sample].wait != wait) {
		row->last_sample = builder->samples.len;
		vec_push(&builder->samples,
			 (struct sample){ wait, 0, part.waits, row - builder->summary->rows.at });
		row->recorded++;
	}
	sample = &builder->samples.at[row->last_sample];
	sample->ns += part.ns;
	row->sampled += part.estimated && !sample->estimated;
	sample->estimated |= part.estimated;
	row->varies |= differences(builder, row, wait, turn);
	if (turn->to - turn->from > row->turn.to - row->turn.from) {
		row->first = wait;
		row->turn = *turn;
	}
	row->by_evidence[turn->evidence] = time_add(row->by_evidence[turn->evidence], weight);
	if (row->by_evidence[turn->evidence] >= row->by_evidence[row->evidence])
		row->evidence = turn->evidence;
	row->figures[LOCK_TOTAL] = time_add(row->figures[LOCK_TOTAL], weight);
	if (wait->flags & GPULINE_LOCK_SLEPT)
		row->slept_ns = time_add(row->slept_ns, weight);
}

static s64 rounded(double value)
{
	return value < (double)TIME_MAX ? llround(value) : TIME_MAX;
}

/* Divides the wait in @whole, and the @weight that it stands for, among its holders. */
static void divide_wait(struct lock_builder *builder, struct sample whole, s64 weight)
{
	const struct lock_wait *wait = whole.wait;

	for (s64 time = wait->to, turns = 0; !turns || time > wait->from; turns++) {
		struct lock_turn turn = lock_turn_at(builder->model, wait, time);
		s64 from = max(wait->from, turns < MAX_TURNS ? turn.from :
					   min(turn.from, time - whole.ns / MAX_TURNS));
		struct sample part = { wait, time - from, whole.waits };
		s64 share = from == wait->from ? weight :
			    min(rounded((double)part.ns * whole.waits), weight);

		if (turn.evidence == BY_SAMPLE && builder->query->filter.exact)
			turn = LOCK_TURN_UNKNOWN;
		part.estimated = whole.estimated || turn.evidence == BY_SAMPLE ||
				 turns >= MAX_TURNS;
		add_part(builder, part, &turn, share);
		weight -= share;
		time = from;
	}
}

static void add_wait(struct lock_builder *builder, const struct lock_wait *wait)
{
	struct lock_summary *summary = builder->summary;
	s64 ns = lock_wait_ns(wait), weight = lock_wait_weight(wait);
	/* It was recorded with probability ns / weight. */
	struct sample whole = {
		wait, ns, ns ? (double)weight / (double)ns : 1,
		.estimated = wait->flags & GPULINE_LOCK_SAMPLED,
	};

	if (builder->query->key >= LOCK_BY_OWNER) {
		divide_wait(builder, whole, weight);
	} else {
		struct lock_turn turn = lock_main_turn(builder->model, wait);

		add_part(builder, whole, turn.evidence == BY_SAMPLE ? &LOCK_TURN_UNKNOWN : &turn,
			 weight);
	}

	if (whole.estimated && wait->flags & GPULINE_LOCK_THROTTLED)
		summary->throttled_ns = max(summary->throttled_ns, weight);
	else if (whole.estimated)
		summary->threshold_ns = max(summary->threshold_ns, weight);
	if (wait->flags & GPULINE_LOCK_NESTED)
		return;
	builder->waits += whole.waits;
	summary->total_ns = time_add(summary->total_ns, weight);
	summary->estimated |= whole.estimated;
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

static void finish_row(struct lock_row *row, const struct sample *samples)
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
}

void lock_summary_build(struct lock_summary *summary, const struct model *model,
			const struct lock_query *query)
{
	struct lock_builder builder = { .summary = summary, .model = model, .query = query };
	u32 first = 0;

	pending_find(&summary->pending, model, &query->filter);
	if (query->pending) {
		vec_for_each(wait, &summary->pending)
			add_wait(&builder, *wait);
	} else {
		vec_for_each(wait, &model->locks.waits)
			if (!wait->pending && lock_filter_matches(&query->filter, model, wait))
				add_wait(&builder, wait);
	}
	summary->count = rounded(builder.waits);

	vec_sort_by(&builder.samples, UP(row), UP(ns));
	vec_for_each(row, &summary->rows) {
		finish_row(row, &builder.samples.at[first]);
		first += row->recorded;
	}
	vec_sort_by(&summary->rows, DOWN(figures[query->order]), DOWN(figures[LOCK_TOTAL]),
		    UP(last_sample));
	if (query->top && (u32)query->top < summary->rows.len) {
		summary->rows_cut = summary->rows.len - query->top;
		summary->rows.len = query->top;
	}
	map_free(&builder.row_map);
	vec_free(&builder.samples);
}

void lock_summary_free(struct lock_summary *summary)
{
	vec_free(&summary->rows);
	vec_free(&summary->pending);
}
