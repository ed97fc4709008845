// SPDX-License-Identifier: GPL-2.0
/* A graph of frame times in a terminal. Each column shows the longest frame in its time. */
#include "output/frames/frames.h"

#define ROWS		5
#define LABEL_WIDTH	11
#define MIN_COLUMNS	20
#define MAX_COLUMNS	200

struct graph {
	s64 from, to;
	u32 columns;
	s64 top;			/* the time of a full column */
	s64 longest[MAX_COLUMNS];	/* 0 where no frame counts */
	char axis[MAX_COLUMNS + 1];
};

static u32 column_of(const struct graph *graph, s64 time)
{
	double share = (double)time_between(graph->from, time) /
		       (double)max(graph->to - graph->from, (s64)1);

	return (u32)min(share * graph->columns, graph->columns - 1.0);
}

static void add_frames(struct graph *graph, const struct streams *streams,
		       const struct stream *stream)
{
	vec_for_each(frame, &stream->frames) {
		if (!stream_frame_counts(streams, frame))
			continue;
		for (u32 x = column_of(graph, frame->from); x <= column_of(graph, frame->end); x++)
			graph->longest[x] = max(graph->longest[x], frame_ns(frame));
	}
}

/* Writes the stutters' numbers into the axis, the worst first, wherever there is room. */
static void add_numbers(struct graph *graph, const struct streams *streams, u32 stream)
{
	memset(graph->axis, '-', graph->columns);
	vec_for_each(stutter, &streams->stutters) {
		char number[16];
		u32 len = snprintf(number, sizeof(number), "%td",
				   stutter - streams->stutters.at + 1);
		u32 x = min(column_of(graph, stutter->from), graph->columns - len);
		u32 left = x - !!x, right = min(x + len + 1, graph->columns);

		if (stutter->stream == stream && strspn(graph->axis + left, "-") >= right - left)
			memcpy(graph->axis + x, number, len);
	}
}

static void write_row(const struct graph *graph, int row, const char *label, FILE *out)
{
	char line[MAX_COLUMNS];
	int len = 0;

	for (u32 x = 0; x < graph->columns; x++) {
		double fill = (double)graph->longest[x] / (double)graph->top * ROWS - row;

		line[x] = ' ';
		if (fill > 0.75)
			line[x] = '#';
		else if (fill > 0.25 || (!row && graph->longest[x]))
			line[x] = fill > 0.5 ? ':' : '.';
		if (line[x] != ' ')
			len = (int)x + 1;
	}
	fprintf(out, "%*s |%.*s\n", LABEL_WIDTH - 2, label, len, line);
}

void graph_write(const struct streams *streams, const struct stream *stream, int width, FILE *out)
{
	const struct model *model = streams->model;
	struct graph graph = {
		filter_from(&streams->filter, model), filter_to(&streams->filter, model),
		min(max(width - LABEL_WIDTH - 1, MIN_COLUMNS), MAX_COLUMNS),
		/* An even stream should not fill the graph. */
		max(max(stream->time.max, stream->time.p50 * 3), (s64)1),
	};
	struct phrase from = phrase("%.2f s", model_seconds(model, graph.from));

	add_frames(&graph, streams, stream);
	add_numbers(&graph, streams, stream - streams->list.at);
	for (int row = ROWS - 1; row >= 0; row--)
		write_row(&graph, row, row == ROWS - 1 ? units_duration(graph.top).text : "", out);
	fprintf(out, "%*s +%s\n", LABEL_WIDTH - 2, "0", graph.axis);
	fprintf(out, "%*s%s%*.2f s\n", LABEL_WIDTH, "", from.text,
		(int)(graph.columns - strlen(from.text) - 2), model_seconds(model, graph.to));
}
