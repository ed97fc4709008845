// SPDX-License-Identifier: GPL-2.0
/*
 * Perfetto reads events in order of time, and drops a flow whose end it meets first. So a flow
 * joins the two jobs' time on the hardware where that order holds, and their whole lives elsewhere.
 */
#include <errno.h>

#include "output/timeline/perfetto_flows.h"

struct slot {
	const struct track_span *span;	/* or NULL */
	u32 number;
};

/* Of a job; a fence has only a life. */
struct slots {
	struct slot hardware, life;
};

static void find_slots(const struct layout *layout, struct slots *jobs, struct slots *fences)
{
	vec_for_each(track, &layout->tracks)
		vec_for_each(span, &track->spans) {
			struct slot slot = { span, track->first + (span - track->spans.at) };

			if (track->kind == TRACK_RING)
				jobs[span->ref].hardware = slot;
			else if (track->kind == TRACK_JOBS)
				jobs[span->ref].life = slot;
			else if (track->kind == TRACK_FENCES)
				fences[span->ref].life = slot;
		}
}

static int add_flow(struct flows *flows, const struct slots *from, const struct slots *to)
{
	const struct slot *target = to->hardware.span ? &to->hardware : &to->life;
	const struct slot *source = &from->hardware;
	u64 id = flows->ends.len / 2 + 1, end = ANCHOR_BEGIN(target->number);

	if (!source->span || source->span->from >= target->span->from)
		source = &from->life;
	if (source->span->from >= target->span->from && target->span->to > target->span->from)
		end = ANCHOR_END(target->number);

	vec_push(&flows->ends, (struct flow_end){ ANCHOR_BEGIN(source->number), id });
	vec_push(&flows->ends, (struct flow_end){ end, id, .terminates = true });
	return 0;
}

static int add_flows(struct flows *flows, const struct model *model, const struct slots *jobs,
		     const struct slots *fences)
{
	for (u32 i = 0; i < model->jobs.len; i++) {
		if (!jobs[i].life.span)
			continue;
		job_for_each_dep(dep, model, &model->jobs.at[i]) {
			u32 job = dep_job(model, dep);
			const struct slots *from = job == NONE ? &fences[dep->target] : &jobs[job];

			if (from->life.span && add_flow(flows, from, &jobs[i]))
				return -ENOMEM;
		}
	}
	return 0;
}

static int compare_ends(const void *left, const void *right)
{
	const struct flow_end *a = left, *b = right;

	return compare(a->anchor, b->anchor) ?: compare(a->id, b->id);
}

int flows_build(struct flows *flows, const struct layout *layout)
{
	const struct model *model = layout->model;
	struct slots *slots;
	int err;

	slots = calloc((size_t)model->jobs.len + model->fences.len + 1, sizeof(*slots));
	if (!slots)
		return -ENOMEM;
	find_slots(layout, slots, slots + model->jobs.len);
	err = add_flows(flows, model, slots, slots + model->jobs.len);
	free(slots);
	vec_sort(&flows->ends, compare_ends);
	return err;
}

const struct flow_end *flows_at(const struct flows *flows, u64 anchor, u32 *count)
{
	u32 first;

	*count = 0;
	if (anchor == ANCHOR_NONE || !flows->ends.len)
		return NULL;
	first = bisect(i, 0, flows->ends.len, flows->ends.at[i].anchor < anchor);
	*count = vec_count_until(&flows->ends, anchor, anchor) - first;
	return flows->ends.at + first;
}
