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

void streams_write(const struct streams *streams, enum format format, u32 limit, FILE *out)
{
	table_for_each(i, cells, stream_columns, streams->list.len, format, out, "streams", NULL,
		       limit, SEE_ALL) {
		const struct stream *stream = &streams->list.at[i];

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
}

#define GROWTH_KEYS	"ns typical_ns " WHO_KEYS

static void fill_growth(const struct model *model, const struct growth *growth, struct cell *cells)
{
	cells[0] = cell_duration(growth->ns);
	cells[1] = cell_duration(growth->typical_ns);
	cells_culprit(model, &growth->segment, &cells[2]);
}

#define STUTTER_KEYS	"id pid comm dev crtc basis from_ns to_ns frame_ns typical_ns lost_ns " \
			"frames open same_as reason culprit"

/* The last cell points to @culprit. */
static void fill_stutter(const struct streams *streams, const struct stutter *stutter,
			 struct cell *cells, struct table_row *culprit)
{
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
	cells[15] = cell_object(culprit);
	*culprit = (struct table_row){ .keys = GROWTH_KEYS };
	fill_growth(streams->model, &stutter->culprit, culprit->cells);
}

void stutter_put_json(const struct streams *streams, const struct stutter *stutter,
		      const struct comparison *comparison, FILE *out)
{
	struct table_row culprit;

	json_for_each(i, cells, STUTTER_KEYS, 1, out, "stutter", .single = true)
		fill_stutter(streams, stutter, cells, &culprit);
	json_for_each(i, cells, GROWTH_KEYS, comparison->growths.len, out, "growth")
		fill_growth(streams->model, &comparison->growths.at[i], cells);
}

void frames_write_json(struct streams *streams, const struct diag *diag, FILE *out)
{
	struct table_row culprit;

	json_begin(out, "frames");
	streams_write(streams, FORMAT_JSON, 0, out);
	json_for_each(i, cells, STUTTER_KEYS, streams->stutters.len, out, "stutters")
		fill_stutter(streams, &streams->stutters.at[i], cells, &culprit);
	json_for_each(i, cells, STUTTER_KEYS, streams->pauses.len, out, "pauses")
		fill_stutter(streams, &streams->pauses.at[i], cells, &culprit);
	json_for_each(i, cells, "count lost_ns worst " WHO_KEYS, streams->causes.len, out,
		      "causes") {
		const struct stutter_cause *cause = &streams->causes.at[i];

		cells[0] = cell_uint(cause->count);
		cells[1] = cell_duration(cause->lost_ns);
		cells[2] = cell_uint(cause->worst + 1);
		cells_culprit(streams->model, &streams->stutters.at[cause->worst].culprit.segment,
			      &cells[3]);
	}
	json_end(out, diag);
}

void stutters_index(struct map *map, const struct stutter *all, u32 count)
{
	for (u32 i = 0; i < count; i++)
		for (u32 n = 0; n < all[i].count; n++)
			map_set(map, all[i].stream, all[i].first + n, i);
}

struct frame_row {
	u32 stream, frame;
};

static const struct column frame_columns[] = {
	{ "pid" }, { "comm" }, { "dev" }, { "crtc" }, { "basis" }, { "from_ns" }, { "to_ns" },
	{ "frame_ns" }, { "typical_ns" }, { "state" }, { "stutter" }, { "fence" },
};

void frames_write_csv(const struct streams *streams, FILE *out)
{
	const struct model *model = streams->model;
	VEC(struct frame_row) rows = {};
	struct map stutters = {};

	stutters_index(&stutters, streams->stutters.at, streams->stutters.len);
	vec_for_each(stream, &streams->list)
		vec_for_each(frame, &stream->frames)
			if ((frame->end_state != FRAME_OPEN || frame->kind) &&
			    filter_span(&streams->filter, model, frame->from, frame->end))
				vec_push(&rows, (struct frame_row){
					stream - streams->list.at, frame - stream->frames.at,
				});
	table_for_each(i, cells, frame_columns, rows.len, FORMAT_CSV, out) {
		const struct stream *stream = &streams->list.at[rows.at[i].stream];
		const struct frame *frame = &stream->frames.at[rows.at[i].frame];
		u32 stutter = map_get(&stutters, rows.at[i].stream, rows.at[i].frame);
		bool lost = frame->end_state == FRAME_MAYBE_LOST;

		cells_stream(model, stream, cells);
		cells[5] = cell_time(frame->from);
		cells[6] = cell_time(frame->end);
		cells[7] = cell_if(!lost, cell_duration(frame_ns(frame)));
		cells[8] = cell_duration(frame->typical);
		cells[9] = cell_text(lost ? "unknown" : frame->kind == FRAME_STUTTER ? "stutter" :
				     frame->kind == FRAME_PAUSE ? "pause" : "ok");
		cells[10] = cell_if(stutter != NONE, cell_uint(stutter + 1));
		if (frame->last_job != NONE)
			cells[11] = cell_fence(model->jobs.at[frame->last_job].fence);
	}
	vec_free(&rows);
	map_free(&stutters);
}
