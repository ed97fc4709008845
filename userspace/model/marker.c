// SPDX-License-Identifier: GPL-2.0
/* Pairs markers into slices, and gathers counters. */
#include "model/internal.h"

/* Keys of marker_map. Those of atrace's asynchronous slices have a name in the upper half. */
#define KEY_GLOBAL		UINT64_MAX
#define KEY_CONTEXT(pid)	((u64)(NONE - 1) << 32 | (u32)(pid))
#define KEY_LATEST(pid)		((u64)(NONE - 2) << 32 | (u32)(pid))

static struct marker *marker_new(struct model *model, const struct event *event, u32 task, s64 from,
				 s64 to)
{
	vec_push(&model->markers, (struct marker){
		.from = from, .to = to, .name = event->marker.name, .task = task, .parent = NONE,
		.kind = event->marker.kind,
	});
	return &model->markers.at[model->markers.len - 1];
}

/*
 * If markers were lost since the slice began, this end may belong to a later slice, so the slice
 * stays open. Until the model is finalized, gaps are sorted by their end.
 */
static void marker_close(struct model *model, u32 index, s64 time)
{
	const struct gaps *gaps = &model->gaps[GAP_FRAMES];
	struct marker *marker = &model->markers.at[index];

	marker->open = gaps->list.len && gaps->list.at[gaps->list.len - 1].to > marker->from;
	if (!marker->open)
		marker->to = max(time, marker->from);
}

static void slice_begin(struct model *model, const struct event *event, u32 task)
{
	struct marker *marker = marker_new(model, event, task, event->time, TIME_UNKNOWN);

	if (task == NONE)
		return;
	marker->open = true;
	marker->parent = model->tasks.at[task].open_marker;
	model->tasks.at[task].open_marker = model->markers.len - 1;
}

static void slice_end(struct model *model, const struct event *event, u32 task)
{
	u32 open = task == NONE ? NONE : model->tasks.at[task].open_marker;

	if (open == NONE)
		return;
	marker_close(model, open, event->time);
	model->tasks.at[task].open_marker = model->markers.at[open].parent;
}

/* An asynchronous slice may end on another thread. @key and the marker's value identify it. */
static void async_begin(struct model *model, const struct event *event, u32 task, u64 key)
{
	u32 displaced = map_get(&model->marker_map, key, event->marker.value);

	if (displaced != NONE)
		model->markers.at[displaced].open = false;
	marker_new(model, event, task, event->time, TIME_UNKNOWN)->open = true;
	map_set(&model->marker_map, key, event->marker.value, model->markers.len - 1);
}

static void async_end(struct model *model, const struct event *event, u64 key)
{
	u32 open = map_get(&model->marker_map, key, event->marker.value);

	if (open == NONE)
		return;
	marker_close(model, open, event->time);
	map_remove(&model->marker_map, key, event->marker.value);
}

/*
 * gamescope writes no end if it returns early. So once a thread begins another slice of the same
 * name, the earlier one no longer counts as unfinished, although its end may still come.
 */
static void context_begin(struct model *model, const struct event *event, u32 task)
{
	u32 previous = map_get(&model->marker_map, KEY_LATEST(event->pid), event->marker.name);

	if (previous != NONE)
		model->markers.at[previous].open = false;
	map_set(&model->marker_map, KEY_LATEST(event->pid), event->marker.name, model->markers.len);
	async_begin(model, event, task, KEY_CONTEXT(event->pid));
}

static void span_add(struct model *model, const struct event *event, u32 task)
{
	s64 length = min(max(event->marker.value, -TIME_MAX), TIME_MAX);
	s64 other = min(max(event->time + length, (s64)0), TIME_MAX);

	marker_new(model, event, task, min(event->time, other), max(event->time, other));
}

static void counter_add(struct model *model, const struct event *event, u32 task)
{
	u32 process = task_process(model, task);
	struct counter *counter = map_element(&model->counter_map, event->marker.name, process,
					      &model->counters,
					      (struct counter){ event->marker.name, process });

	vec_push(&counter->samples, (struct counter_sample){ event->time, event->marker.value });
}

void marker_add(struct model *model, const struct event *event)
{
	const struct event_marker *marker = &event->marker;
	bool global = marker->kind == MARKER_GLOBAL_BEGIN || marker->kind == MARKER_GLOBAL_END;
	u64 key = global ? KEY_GLOBAL : (u64)marker->name << 32 | (u32)marker->tgid;
	u32 task = task_get(model, event->pid);
	struct event shifted = *event;

	shifted.time = min(max(event->time + marker->offset, 0), TIME_MAX);
	event = &shifted;

	/* The pid in a marker's text is only a fallback: it may be from a pid namespace. */
	if (task != NONE && model->tasks.at[task].tgid == PID_UNKNOWN &&
	    task_find(model, marker->tgid) != NONE)
		task_set_process(model, task, marker->tgid);

	switch (marker->kind) {
	case MARKER_BEGIN:
		slice_begin(model, event, task);
		break;
	case MARKER_END:
		slice_end(model, event, task);
		break;
	case MARKER_ASYNC_BEGIN:
	case MARKER_GLOBAL_BEGIN:
		async_begin(model, event, task, key);
		break;
	case MARKER_ASYNC_END:
	case MARKER_GLOBAL_END:
		async_end(model, event, key);
		break;
	case MARKER_CONTEXT_BEGIN:
		context_begin(model, event, task);
		break;
	case MARKER_CONTEXT_END:
		async_end(model, event, KEY_CONTEXT(event->pid));
		break;
	case MARKER_SPAN:
		span_add(model, event, task);
		break;
	case MARKER_COUNTER:
		counter_add(model, event, task);
		break;
	default:
		marker_new(model, event, task, event->time, event->time);
		break;
	}
}
