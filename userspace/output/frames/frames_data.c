// SPDX-License-Identifier: GPL-2.0
/* The tables of "gpuline frames", for text, JSON and CSV. */
#include "output/frames/frames.h"

/* Fills five cells: pid, comm, dev, crtc and basis. */
static void cells_stream(const struct model *model, const struct stream *stream, struct cell *cells)
{
	cells_task(model, stream->client, &cells[0], &cells[1]);
	cells[2] = cell_text(model_name(model, stream->dev));
	if (stream->crtc != NONE)
		cells[3] = cell_uint(model->crtcs.at[stream->crtc].number);
	cells[4] = cell_text(basis_names[stream->basis]);
}

static const struct column stream_columns[] = {
	{ "pid", "PID" }, { "comm", "PROGRAM" }, { "dev" }, { "crtc", "CRTC" }, { "basis", "BY" },
	{ "count", "FRAMES" }, { "fps", "FPS" }, { "low_fps", "1% LOW" },
	{ "p50_ns", "P50" }, { "p99_ns", "P99" }, { "max_ns", "MAX" },
	{ "stutters", "STUTTERS" }, { "pauses" }, { "background" }, { "irregular" },
	{ NULL, "NOTE" },
};

static void fill_stream(const struct table *table, u32 row, struct cell *cells)
{
	const struct streams *streams = table->context;
	const struct stream *stream = &streams->list.at[row];

	cells_stream(streams->model, stream, cells);
	cells[5] = cell_uint(stream->time.count);
	cells[6] = cell_if(stream->time.total > 0, cell_rate(stream_rate(stream)));
	cells[7] = cell_if(stream->time.total > 0, cell_rate(stream_low_rate(stream)));
	cells_percentiles(&stream->time, &cells[8]);
	cells[11] = cell_uint(stream->stutters);
	cells[12] = cell_uint(stream->pauses);
	cells[13] = cell_bool(stream->background);
	cells[14] = cell_bool(stream->irregular);
	if (stream->background || stream->irregular)
		cells[15] = cell_text(stream->background ? "background" : "irregular");
	else if (stream->crtc != NONE)
		cells[15] = cells[2];
}

struct table streams_table(const struct streams *streams)
{
	return TABLE(stream_columns, streams->list.len, fill_stream, streams);
}

static const struct column growth_columns[] = WITH_WHO_COLUMNS({ "ns" }, { "typical_ns" });

static void fill_growth(const struct table *table, u32 row, struct cell *cells)
{
	const struct growth *growth = (const struct growth *)table->items + row;

	cells[0] = cell_duration(growth->ns);
	cells[1] = cell_duration(growth->typical_ns);
	cells_culprit(table->context, &growth->segment, &cells[2]);
}

static const struct column stutter_columns[] = {
	{ "id" }, { "pid" }, { "comm" }, { "dev" }, { "crtc" }, { "basis" }, { "from_ns" },
	{ "to_ns" }, { "frame_ns" }, { "typical_ns" }, { "lost_ns" }, { "frames" }, { "open" },
	{ "same_as" }, { "reason" }, { "culprit" },
};

static void fill_stutter(const struct table *table, u32 row, struct cell *cells)
{
	const struct streams *streams = table->context;
	const struct stutter *stutter = (const struct stutter *)table->items + row;
	static struct table culprit;	/* the cell points to it until the next row */
	const struct stutter *list = stutter->pause ? streams->pauses.at : streams->stutters.at;

	cells[0] = cell_uint(stutter - list + 1);
	cells_stream(streams->model, &streams->list.at[stutter->stream], &cells[1]);
	cells[6] = cell_time(stutter->from);
	cells[7] = cell_time(stutter->to);
	cells[8] = cell_duration(stutter->frame_ns);
	cells[9] = cell_duration(stutter->typical_ns);
	cells[10] = cell_duration(stutter->lost_ns);
	cells[11] = cell_uint(stutter->count);
	cells[12] = cell_bool(stutter->open);
	cells[13] = cell_if(stutter->same_as != NONE, cell_uint(stutter->same_as + 1));
	cells[14] = cell_text(pause_reason_names[stutter->pause]);
	culprit = TABLE(growth_columns, 1, fill_growth, streams->model, &stutter->culprit);
	cells[15] = cell_object(&culprit);
}

void stutter_put_json(const struct streams *streams, const struct stutter *stutter,
		      const struct comparison *comparison, FILE *out)
{
	json_put_row(out, "stutter", &TABLE(stutter_columns, 1, fill_stutter, streams, stutter));
	json_put_table(out, "growth", &TABLE(growth_columns, comparison->growths.len, fill_growth,
					     streams->model, comparison->growths.at));
}

static const struct column cause_columns[] =
	WITH_WHO_COLUMNS({ "count" }, { "lost_ns" }, { "worst" });

static void fill_cause(const struct table *table, u32 row, struct cell *cells)
{
	const struct streams *streams = table->context;
	const struct stutter_cause *cause = &streams->causes.at[row];

	cells[0] = cell_uint(cause->count);
	cells[1] = cell_duration(cause->lost_ns);
	cells[2] = cell_uint(cause->worst + 1);
	cells_culprit(streams->model, &streams->stutters.at[cause->worst].culprit.segment,
		      &cells[3]);
}

void frames_write_json(struct streams *streams, const struct diag *diag, FILE *out)
{
	struct table table = streams_table(streams);

	json_begin(out, "frames");
	json_put_table(out, "streams", &table);
	json_put_table(out, "stutters", &TABLE(stutter_columns, streams->stutters.len, fill_stutter,
					       streams, streams->stutters.at));
	json_put_table(out, "pauses", &TABLE(stutter_columns, streams->pauses.len, fill_stutter,
					     streams, streams->pauses.at));
	json_put_table(out, "causes",
		       &TABLE(cause_columns, streams->causes.len, fill_cause, streams));
	json_end(out, diag);
}

void stutters_index(struct map *map, const struct stutter *all, u32 count)
{
	for (u32 i = 0; i < count; i++)
		for (u32 n = 0; n < all[i].count; n++)
			map_set(map, all[i].stream, all[i].first + n, i);
}

struct frame_row {
	const struct stream *stream;
	const struct frame *frame;
	u32 stutter;		/* or NONE */
};

static const struct column frame_columns[] = {
	{ "pid" }, { "comm" }, { "dev" }, { "crtc" }, { "basis" }, { "from_ns" }, { "to_ns" },
	{ "frame_ns" }, { "typical_ns" }, { "state" }, { "stutter" }, { "fence" },
};

static void fill_frame(const struct table *table, u32 row, struct cell *cells)
{
	const struct frame_row *at = (const struct frame_row *)table->items + row;
	const struct model *model = table->context;
	const struct frame *frame = at->frame;
	bool lost = frame->end_state == FRAME_MAYBE_LOST;

	cells_stream(model, at->stream, cells);
	cells[5] = cell_time(frame->from);
	cells[6] = cell_time(frame->end);
	cells[7] = cell_if(!lost, cell_duration(frame_ns(frame)));
	cells[8] = cell_duration(frame->typical);
	cells[9] = cell_text(lost ? "unknown" : frame->kind == FRAME_STUTTER ? "stutter" :
			     frame->kind == FRAME_PAUSE ? "pause" : "ok");
	cells[10] = cell_if(at->stutter != NONE, cell_uint(at->stutter + 1));
	if (frame->last_job != NONE)
		cells[11] = cell_fence(model->jobs.at[frame->last_job].fence);
}

void frames_write_csv(const struct streams *streams, FILE *out)
{
	VEC(struct frame_row) rows = {};
	struct map stutters = {};

	stutters_index(&stutters, streams->stutters.at, streams->stutters.len);
	vec_for_each(stream, &streams->list)
		vec_for_each(frame, &stream->frames)
			if ((frame->end_state != FRAME_OPEN || frame->kind) &&
			    filter_span(&streams->filter, streams->model, frame->from, frame->end))
				vec_push(&rows, (struct frame_row){
					stream, frame, map_get(&stutters, stream - streams->list.at,
							       frame - stream->frames.at),
				});
	table_write_csv(&TABLE(frame_columns, rows.len, fill_frame, streams->model, rows.at), out);
	vec_free(&rows);
	map_free(&stutters);
}
