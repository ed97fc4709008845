// SPDX-License-Identifier: GPL-2.0
/* The text of "gpuline frames". */
#include "output/frames/frames.h"

/* Without --all, lists stop at these lengths. */
#define MAX_STREAMS	4
#define MAX_STUTTERS	5
#define MAX_CAUSES	5
#define MAX_PAUSES	3

static struct short_text range_length(const struct streams *streams)
{
	return units_duration(time_between(filter_from(&streams->filter, streams->model),
					   filter_to(&streams->filter, streams->model)));
}

static bool draws(const struct stream *stream)
{
	return !stream->background && stream->time.total > 0;
}

/* The one line for a trace with no stutter. */
static void write_healthy(const struct streams *streams, bool all, FILE *out)
{
	u32 shown = 0, others = 0;

	fprintf(out, "No stutter in %s", range_length(streams).text);
	vec_for_each(stream, &streams->list) {
		if (!draws(stream) || shown == MAX_STREAMS) {
			others += draws(stream);
			continue;
		}
		text_printf(out, "%s %s", shown++ ? "," : ":", words_stream(streams, stream).text);
		if (stream->irregular)
			fprintf(out, " submits %.0f irregular bursts a second",
				stream_rate(stream));
		else
			fprintf(out, " at %.1f fps (1%% low %.1f, by %s)", stream_rate(stream),
				stream_low_rate(stream), basis_names[stream->basis]);
	}
	if (others)
		fprintf(out, " and %u more", others);
	if (!shown)
		fputs(": nothing draws, and the only jobs are too far apart to be frames", out);
	if (streams->pauses.len && !all)
		fprintf(out, "; --all lists %u pause%s", streams->pauses.len,
			plural(streams->pauses.len));
	fputs(".\n", out);
}

static void write_stutter(struct streams *streams, const struct stutter *stutter, FILE *out)
{
	struct phrase cause = stutter->same_as == NONE ? words_stutter_cause(streams, stutter) :
			      phrase("the same stall as %u", stutter->same_as + 1);

	text_printf(out, "%3td  at %.2f s  %7s  %s%s\n", stutter - streams->stutters.at + 1,
		    model_seconds(streams->model, stutter->from),
		    units_duration(stutter->to - stutter->from).text,
		    stutter->open ? "and drew no more: " : "", cause.text);
}

static void write_stream(struct streams *streams, const struct frames_style *style,
			 const struct stream *stream, FILE *out)
{
	u32 shown = 0, limit = style->all ? UINT32_MAX : MAX_STUTTERS;
	struct phrase times = phrase("%u times", stream->stutters);

	text_printf(out, "%s %s%s in %s (typical frame %s)\n",
		    words_stream(streams, stream).text,
		    stream->stutters ? "stuttered " : "did not stutter",
		    stream->stutters > 1 ? times.text : stream->stutters ? "once" : "",
		    range_length(streams).text, units_duration(stream->time.p50).text);
	vec_for_each(stutter, &streams->stutters)
		if (&streams->list.at[stutter->stream] == stream && shown++ < limit)
			write_stutter(streams, stutter, out);
	text_put_more(out, stream->stutters, limit, SEE_ALL);
	fputc('\n', out);
	graph_write(streams, stream, style->width, out);
}

/* For a stream that was only held up by the stalls of others. */
static void write_follower(const struct streams *streams, const struct stream *stream, FILE *out)
{
	u32 shown = 0;

	text_printf(out, "%s was held up too: stutter%s", words_stream(streams, stream).text,
		    plural(stream->stutters));
	vec_for_each(stutter, &streams->stutters)
		if (&streams->list.at[stutter->stream] == stream && shown < MAX_STUTTERS)
			fprintf(out, "%s %td", shown++ ? "," : "",
				stutter - streams->stutters.at + 1);
	fputs(shown < stream->stutters ? " and more.\n" : ".\n", out);
}

/* Streams come in the order of their worst stutter. One that only shared stalls gets a line. */
static void write_streams(struct streams *streams, const struct frames_style *style, FILE *out)
{
	bool *done = xcalloc(streams->list.len, sizeof(*done));
	u32 count = 0, limit = style->all ? UINT32_MAX : MAX_STREAMS;

	vec_for_each(stutter, &streams->stutters) {
		if (done[stutter->stream] || stutter->same_as != NONE)
			continue;
		done[stutter->stream] = true;
		if (count++ >= limit)
			continue;
		fputs(count > 1 ? "\n" : "", out);
		write_stream(streams, style, &streams->list.at[stutter->stream], out);
	}
	text_put_more(out, count, limit, SEE_ALL);

	count = 0;
	vec_for_each(stream, &streams->list) {
		if (done[stream - streams->list.at] || !draws(stream))
			continue;
		if (style->all) {
			fputc('\n', out);
			write_stream(streams, style, stream, out);
		} else if (stream->stutters && count++ < limit) {
			if (count == 1)
				fputc('\n', out);
			write_follower(streams, stream, out);
		}
	}
	free(done);
}

/* With one stutter for each cause, this would repeat the list. */
static void write_causes(const struct streams *streams, u32 limit, FILE *out)
{
	bool repeats = false;

	vec_for_each(cause, &streams->causes)
		repeats |= cause->count > 1;
	if (!repeats)
		return;
	fputs("\nCauses, most time lost first\n     LOST  TIMES  WORST  CAUSE\n", out);
	for (u32 i = 0; i < min(streams->causes.len, limit); i++) {
		const struct stutter_cause *cause = &streams->causes.at[i];
		const struct segment *culprit = &streams->stutters.at[cause->worst].culprit.segment;

		text_printf(out, "%9s  %5u  %5u  %s\n", units_duration(cause->lost_ns).text,
			    cause->count, cause->worst + 1,
			    words_cause(streams->model, culprit, 1).text);
	}
	text_put_more(out, streams->causes.len, limit, SEE_ALL);
}

static void write_pauses(struct streams *streams, u32 limit, FILE *out)
{
	if (streams->pauses.len)
		fputs("\nPauses, in which nothing is known to have been late\n", out);
	for (u32 i = 0; i < min(streams->pauses.len, limit); i++) {
		const struct stutter *pause = &streams->pauses.at[i];

		text_printf(out, "     at %.2f s  %7s  %s: %s\n",
			    model_seconds(streams->model, pause->from),
			    units_duration(pause->to - pause->from).text,
			    words_stream(streams, &streams->list.at[pause->stream]).text,
			    words_stutter_cause(streams, pause).text);
	}
	text_put_more(out, streams->pauses.len, limit, SEE_ALL);
}

static void write_table(const struct streams *streams, u32 limit, FILE *out)
{
	static const char *const bases[BASES] = {
		[BASIS_FLIP] = "a page flip takes effect",
		[BASIS_MARKER] = "the program's marker and its jobs have ended",
		[BASIS_SUBMIT] = "the last job of a burst of submissions is done",
	};
	bool irregular = false;
	u32 used = 0;

	streams_write(streams, FORMAT_TEXT, limit, out);
	vec_for_each(stream, &streams->list) {
		used |= BIT(stream->basis);
		irregular |= stream->irregular;
	}
	for (int basis = 0; basis < BASES; basis++)
		if (used & BIT(basis))
			fprintf(out, "By %s, a frame ends when %s.\n", basis_names[basis],
				bases[basis]);
	if (irregular)
		fputs("An irregular program may submit several bursts for each frame.\n", out);
}

void frames_write_text(struct streams *streams, const struct frames_style *style, FILE *out)
{
	bool unexplained = streams->pauses.len;

	if (!streams->stutters.len)
		write_healthy(streams, style->all, out);
	if (streams->stutters.len || style->all) {
		write_streams(streams, style, out);
		write_causes(streams, style->all ? UINT32_MAX : MAX_CAUSES, out);
		write_pauses(streams, style->all ? UINT32_MAX : MAX_PAUSES, out);
		write_table(streams, style->all ? UINT32_MAX : 4 * MAX_STREAMS, out);
	}
	vec_for_each(stutter, &streams->stutters)
		unexplained |= stutter->culprit.segment.cause == CAUSE_UNKNOWN ||
			       segment_is_idle(&stutter->culprit.segment);
	if (unexplained && (~streams->model->types & (BIT(EVENT_SWITCH) | BIT(EVENT_WAKE))))
		fprintf(out, "With no %s shows; 'gpuline record' adds it.\n",
			streams->model->types & BIT(EVENT_SWITCH) ?
			"sched_waking, no sleep's cause" : "sched_switch, no cause on the CPU");
	if (streams->stutters.len)
		text_printf(out, "'gpuline why --stutter=N%s' shows the path of stutter N.\n",
			    phrase_arguments(style->path, &streams->filter).text);
}
