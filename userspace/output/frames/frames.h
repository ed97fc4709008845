/* SPDX-License-Identifier: GPL-2.0 */
/* Writes streams and their stutters: "gpuline frames" and "gpuline why --stutter". */
#ifndef OUTPUT_FRAMES_H
#define OUTPUT_FRAMES_H

#include "analysis/frames/stream.h"
#include "output/why/why.h"

struct frames_style {
	const char *path;	/* of the trace, for the commands that are suggested */
	int width;
	bool all;		/* show every stream, stutter and pause */
};

void frames_write_text(struct streams *streams, const struct frames_style *style, FILE *out);
void frames_write_json(struct streams *streams, const struct diag *diag, FILE *out);
void frames_write_csv(const struct streams *streams, FILE *out);
/* The table of streams, with their frame rates. Text stops after @limit. */
void streams_write(const struct streams *streams, enum format format, u32 limit, FILE *out);
/* Writes the members of "why --stutter" that "frames" has tables for. */
void stutter_put_json(const struct streams *streams, const struct stutter *stutter,
		      const struct comparison *comparison, FILE *out);
/* Maps a stream and a frame to the stutter among @all that has it. */
void stutters_index(struct map *map, const struct stutter *all, u32 count);
/* Draws the frame times of one stream, with the number of each stutter under it. */
void graph_write(const struct streams *streams, const struct stream *stream, int width, FILE *out);

/* A cause is listed if it takes a twentieth of the late frame or of a typical one. */
static inline bool growth_matters(const struct growth *growth, const struct stutter *stutter,
				  const struct comparison *comparison)
{
	return growth->ns >= frame_ns(&comparison->late) / 20 ||
	       growth->typical_ns >= stutter->typical_ns / 20;
}

/* A stutter's path beside a typical frame's. */
void stutter_write(struct streams *streams, const struct stutter *stutter, enum format format,
		   const struct why_style *style, const struct diag *diag, FILE *out);

/* words.c builds the phrases that all commands share. The caller must escape the result. */

/* Like units_duration(), but 0 has no unit. */
struct short_text words_time(s64 ns);
/* "game (pid 90)", or "weston (pid 80) on CRTC 0 of card1" */
struct phrase words_stream(const struct streams *streams, const struct stream *stream);
/* "shader-cc (pid 96) ran for 166 ms (usually 0) while game (pid 90) waited for it" */
struct phrase words_growth(const struct model *model, const struct growth *growth);
/* The same for a stutter's or a pause's culprit, with suspects where the GPU hides the cause. */
struct phrase words_stutter_cause(struct streams *streams, const struct stutter *stutter);
/* "game (pid 90) stuttered for 184 ms at 2.31 s (typical frame 16.7 ms): shader-cc ..." */
struct phrase words_stutter(struct streams *streams, const struct stutter *stutter);

#endif
