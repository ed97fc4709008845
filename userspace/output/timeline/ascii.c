// SPDX-License-Identifier: GPL-2.0
/* Draws the timeline for a terminal: a line for each ring, each of its clients, and each CRTC. */
#include <ctype.h>

#include "analysis/summary/raster.h"
#include "output/common/phrase.h"
#include "output/common/text.h"
#include "output/report/report.h"
#include "output/timeline/timeline.h"

#define MIN_WIDTH	40
#define MAX_WIDTH	1000
#define TICK_SPACING	12	/* columns, at least */
#define LETTERS		26
#define OTHERS		'*'
#define FAILURE_LIMIT	3
#define MAX_SCREENS	8
#define SEE_REPORT	"'gpuline report' lists them"

enum { PLAIN = 0, DIM = 2, RED = 31 };

struct glyph {
	char symbol;
	const char *meaning;
};

/* Each list ends with an empty entry. */
static const struct glyph ring_glyphs[] = {
	{ 'A', "busy, mostly for client A" }, { 'a', "under half the time" }, { '.', "idle" },
	{ '!', "timed out" }, { '?', "not in the trace" }, {}
};

static const struct glyph client_glyphs[] = {
	{ '#', "executing" }, { '|', "executing briefly" }, { '-', "waiting" },
	{ '=', "inside the GPU" }, { '%', "hung" }, { '!', "failed" }, { 'x', "killed" },
	{ '>', "unfinished" }, { '?', "not in the trace" }, {}
};

static const struct glyph screen_glyphs[] = {
	{ '^', "a flip took effect" }, { '-', "a flip was waiting" }, { '.', "neither" },
	{ '?', "not in the trace" }, {}
};

struct canvas {
	struct raster raster;
	const struct model *model;
	FILE *out;
	bool colour;
	int label_width;
	int pen;			/* the terminal's current colour */
	u32 letter_owners[LETTERS];	/* the client of each letter, or NONE */
	bool ring_used[128], client_used[128], screen_used[128];	/* glyphs for the legend */
	u32 screens;			/* CRTCs with a flip to show */
};

static void set_pen(struct canvas *canvas, int pen)
{
	if (canvas->colour && pen != canvas->pen)
		fprintf(canvas->out, "\033[0;%dm", pen);
	canvas->pen = pen;
}

static char find_letter(const struct canvas *canvas, u32 client)
{
	for (int i = 0; client != NONE && i < LETTERS; i++)
		if (canvas->letter_owners[i] == client)
			return (char)('A' + i);
	return OTHERS;
}

static char row_letter(const struct canvas *canvas, const struct raster_row *row)
{
	return find_letter(canvas, row->clients > 1 ? NONE : row->client->client);
}

/* Picks the first unused letter of the client's name or, failing that, of the alphabet. */
static void assign_letter(struct canvas *canvas, u32 client)
{
	struct phrase choices = phrase("%.60sABCDEFGHIJKLMNOPQRSTUVWXYZ",
				       task_comm(canvas->model, client) ?: "");

	for (const char *at = choices.text; *at && find_letter(canvas, client) == OTHERS; at++) {
		u32 letter = (*at & ~0x20) - 'A';

		if (letter < LETTERS && canvas->letter_owners[letter] == NONE)
			canvas->letter_owners[letter] = client;
	}
}

static int row_pen(const struct canvas *canvas, const struct raster_row *row)
{
	static const int pens[] = { 32, 36, 33, 35, 34, 92, 96, 93, 95, 94 };
	char letter = row_letter(canvas, row);
	int rank = 0;

	if (letter == OTHERS)
		return PLAIN;
	for (int i = 0; i < letter - 'A'; i++)
		rank += canvas->letter_owners[i] != NONE;
	return pens[rank % ARRAY_SIZE(pens)];
}

static struct phrase row_label(const struct canvas *canvas, const struct raster_row *row)
{
	u32 client = row->client->client;

	if (row->clients > 1)
		return phrase("  %c %u others", OTHERS, row->clients);
	if (client == NONE)
		return phrase("  %c unknown", OTHERS);
	return phrase("  %c %.60s %d", row_letter(canvas, row),
		      task_comm(canvas->model, client) ?: "pid",
		      task_pid(canvas->model, client));
}

static double on_gpu(const struct pixel *pixel)
{
	return pixel->cover[ACTIVITY_EXECUTING] + pixel->cover[ACTIVITY_IN_GPU] +
	       pixel->cover[ACTIVITY_HUNG];
}

static char client_symbol(const struct pixel *pixel)
{
	const double *cover = pixel->cover;

	if (pixel->marks & MARK_FAILED)
		return '!';
	if (pixel->marks & MARK_KILLED)
		return 'x';
	if (pixel->marks & MARK_OPEN)
		return '>';
	if (cover[ACTIVITY_HUNG] > 0)
		return '%';
	if (cover[ACTIVITY_EXECUTING] >= 0.5)
		return '#';
	if (cover[ACTIVITY_IN_GPU] > max(cover[ACTIVITY_EXECUTING],
					 min(cover[ACTIVITY_WAITING], 0.5)))
		return '=';
	if (cover[ACTIVITY_EXECUTING] > 0 && cover[ACTIVITY_WAITING] < 0.5)
		return '|';
	if (pixel->marks & MARK_LOST)
		return '?';
	return cover[ACTIVITY_WAITING] > 0 ? '-' : ' ';
}

/* Spaces are counted in @spaces and written late, so that no line ends in white space. */
static void put_letter(struct canvas *canvas, int *spaces, char letter, int pen)
{
	if (letter == ' ') {
		++*spaces;
		return;
	}
	set_pen(canvas, pen);
	fprintf(canvas->out, "%*s%c", *spaces, "", letter);
	*spaces = 0;
}

static void put_client_symbol(struct canvas *canvas, int *spaces, char symbol, int pen)
{
	canvas->client_used[(u8)symbol] = true;
	put_letter(canvas, spaces, symbol, strchr("!x%", symbol) ? RED : pen);
}

static void put_ring_symbol(struct canvas *canvas, int *spaces, char symbol, int pen)
{
	int glyph = isupper(symbol) ? 'A' : islower(symbol) ? 'a' : symbol;

	canvas->ring_used[glyph] = true;
	put_letter(canvas, spaces, symbol, pen);
}

/* A long label is cut at its start, because devices and rings usually differ at the end. */
static struct phrase fit_label(const struct canvas *canvas, struct phrase label)
{
	const char *tail = label.text;

	if (text_width(tail) <= canvas->label_width)
		return label;
	/* Do not cut inside a UTF-8 character. */
	while (*tail && (text_width(tail) >= canvas->label_width || (*tail & 0xc0) == 0x80))
		tail++;
	return phrase("~%s", tail);
}

/* Writes the label, and returns the number of spaces that must follow it. */
static int begin_line(struct canvas *canvas, const char *label)
{
	int width = min(text_width(label), canvas->label_width);

	text_put_padded(canvas->out, label, width);
	return canvas->label_width - width + 1;
}

static void end_line(struct canvas *canvas)
{
	set_pen(canvas, PLAIN);
	putc('\n', canvas->out);
}

static void write_client(struct canvas *canvas, const struct raster_row *row)
{
	int pen = row_pen(canvas, row), spaces;

	set_pen(canvas, pen);
	spaces = begin_line(canvas, row_label(canvas, row).text);
	for (u32 x = 0; x < canvas->raster.width; x++)
		put_client_symbol(canvas, &spaces, client_symbol(&row->pixels[x]), pen);
	end_line(canvas);
}

static void write_ring(struct canvas *canvas, const struct raster_row *rows, u32 count)
{
	const struct raster *raster = &canvas->raster;
	struct phrase label = phrase_ring(canvas->model, rows->client->ring);
	int spaces = begin_line(canvas, fit_label(canvas, label).text);

	for (u32 x = 0; x < raster->width; x++) {
		const struct raster_row *most = rows;
		double busy = 0;
		u8 marks = 0;
		char letter;

		for (const struct raster_row *row = rows; row < rows + count; row++) {
			busy += on_gpu(&row->pixels[x]);
			marks |= row->pixels[x].marks;
			if (on_gpu(&row->pixels[x]) > on_gpu(&most->pixels[x]))
				most = row;
		}
		letter = row_letter(canvas, most);
		if (marks & MARK_TIMEOUT)
			put_ring_symbol(canvas, &spaces, '!', RED);
		else if (busy > 0)
			put_ring_symbol(canvas, &spaces,
					busy >= 0.5 ? letter : (char)tolower(letter),
					row_pen(canvas, most));
		else if (model_has_gap(canvas->model, GAP_JOBS, raster_time(raster, x),
				       raster_time(raster, x + 1)))
			put_ring_symbol(canvas, &spaces, '?', DIM);
		else
			put_ring_symbol(canvas, &spaces, '.', DIM);
	}
	end_line(canvas);
}

static struct phrase screen_label(const struct model *model, const struct crtc *crtc)
{
	const char *dev = model_name(model, crtc->dev);

	return phrase("%.60s%sCRTC %u", dev ?: "", dev ? " " : "", crtc->number);
}

/* Marks the flips of @crtc in @line, and returns whether it has any. */
static bool mark_flips(const struct raster *raster, u32 crtc, char *line)
{
	const struct summary *summary = raster->summary;
	const struct model *model = summary->model;
	bool any = false;

	vec_for_each(flip, &model->flips) {
		s64 to = flip_wait_end(model, flip);
		s64 from = time_known(flip->queued) ? flip->queued : to;
		u32 last;

		if (flip->crtc != crtc || from > summary->to || to < summary->from ||
		    flip->flags & FLIP_NO_FRAME || !filter_flip(&summary->filter, model, flip))
			continue;
		last = min((u32)raster_position(raster, min(to, summary->to)), raster->width - 1);
		for (u32 x = (u32)raster_position(raster, max(from, summary->from)); x <= last; x++)
			line[x] = line[x] == '^' ? '^' : '-';
		if (time_known(flip->shown) && to <= summary->to)
			line[last] = '^';
		any = true;
	}
	return any;
}

static void write_screen(struct canvas *canvas, u32 crtc)
{
	const struct raster *raster = &canvas->raster;
	struct phrase label = screen_label(canvas->model, &canvas->model->crtcs.at[crtc]);
	char line[MAX_WIDTH] = {};
	int spaces;

	if (!mark_flips(raster, crtc, line) || canvas->screens++ >= MAX_SCREENS)
		return;
	spaces = begin_line(canvas, fit_label(canvas, label).text);
	for (u32 x = 0; x < raster->width; x++) {
		if (!line[x])
			line[x] = model_has_gap(canvas->model, GAP_FRAMES, raster_time(raster, x),
						raster_time(raster, x + 1)) ? '?' : '.';
		canvas->screen_used[(u8)line[x]] = true;
		put_letter(canvas, &spaces, line[x], line[x] == '^' ? PLAIN : DIM);
	}
	end_line(canvas);
}

/* Returns the time between ticks, which is 1, 2 or 5 times a power of ten. */
static s64 tick_step(const struct raster *raster)
{
	s64 least = (raster_time(raster, raster->width) - raster_time(raster, 0)) /
		    max(raster->width / TICK_SPACING, 1U);
	s64 power = 1;

	while (power <= least / 10)
		power *= 10;
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Formats a time as --from accepts it, with just enough digits to distinguish the ticks. */
static struct short_text tick_label(s64 time, s64 step, s64 last)
{
	s64 unit = last >= NSEC_PER_SEC ? NSEC_PER_SEC : NSEC_PER_MSEC;
	struct short_text out;
	int decimals = 0;

	for (; step < unit; step *= 10)
		decimals++;
	snprintf(out.text, sizeof(out.text), "%.*f%s", decimals, (double)time / (double)unit,
		 unit == NSEC_PER_SEC ? "s" : "ms");
	return out;
}

static void write_axis(struct canvas *canvas)
{
	const struct raster *raster = &canvas->raster;
	s64 origin = canvas->model->start, step = tick_step(raster);
	s64 first = raster->summary->from - origin, last = raster->summary->to - origin;
	int at = -canvas->label_width - 1;	/* where the next character would go */
	char rule[MAX_WIDTH + 1] = {};

	memset(rule, '-', raster->width);
	for (s64 tick = (first + step - 1) / step; tick <= last / step; tick++) {
		int x = (int)raster_position(raster, origin + tick * step);
		struct short_text label = tick_label(tick * step, step, last);

		if (x < (int)raster->width)
			rule[x] = '+';
		if (x > at && x + strlen(label.text) <= raster->width)
			at += fprintf(canvas->out, "%*s%s", x - at, "", label.text);
	}
	fprintf(canvas->out, "\n%*s %s\n", canvas->label_width, "", rule);
}

static void write_glyphs(const char *title, const struct glyph *glyph, const bool *used, int width,
			 FILE *out)
{
	int at = fprintf(out, "%-8s", title);

	for (; glyph->symbol; glyph++) {
		if (!used[(u8)glyph->symbol])
			continue;
		if (at + 4 + (int)strlen(glyph->meaning) > width)
			at = fprintf(out, "\n%8s", "") - 1;
		at += fprintf(out, "  %c %s", glyph->symbol, glyph->meaning);
	}
	putc('\n', out);
}

static void write_legend(struct canvas *canvas, int width)
{
	const struct raster *raster = &canvas->raster;

	fprintf(canvas->out, "\nA column is %s.\n",
		units_duration(raster_time(raster, 1) - raster_time(raster, 0)).text);
	/* The legend for 'a' only makes sense after the one for 'A'. */
	canvas->ring_used['A'] |= canvas->ring_used['a'];
	write_glyphs("Rings:", ring_glyphs, canvas->ring_used, width, canvas->out);
	write_glyphs("Clients:", client_glyphs, canvas->client_used, width, canvas->out);
	if (canvas->screens)
		write_glyphs("Screens:", screen_glyphs, canvas->screen_used, width, canvas->out);
	if (canvas->client_used['#'] || canvas->client_used['|'])
		fputs("Execution is estimated from completion times.\n", canvas->out);
}

static void write_rings(struct canvas *canvas)
{
	const struct raster_row *row = canvas->raster.rows.at, *end = row + canvas->raster.rows.len;

	write_axis(canvas);
	while (row < end) {
		u32 count = 1;

		while (row + count < end && row[count].client->ring == row->client->ring)
			count++;
		write_ring(canvas, row, count);
		while (count--)
			write_client(canvas, row++);
	}
	text_put_more(canvas->out, canvas->raster.summary->rings.len, canvas->raster.rings,
		      "pick rings with --dev and --ring");
	for (u32 crtc = 0; crtc < canvas->model->crtcs.len; crtc++)
		write_screen(canvas, crtc);
	text_put_more(canvas->out, canvas->screens, MAX_SCREENS, "pick screens with --dev");
}

/* The raster's width depends on this, so the labels are measured before the raster exists. */
static int measure_labels(const struct canvas *canvas, const struct summary *summary, int width)
{
	int widest = 0;

	vec_for_each(client, &summary->clients) {
		struct raster_row row = { client, 1 };

		widest = max(widest, text_width(row_label(canvas, &row).text));
		widest = max(widest, text_width(phrase_ring(canvas->model, client->ring).text));
	}
	vec_for_each(crtc, &canvas->model->crtcs)
		if (crtc->dev != NAME_UNKNOWN)
			widest = max(widest, text_width(screen_label(canvas->model, crtc).text));
	return min(widest, width / 3);
}

void ascii_write(const struct summary *summary, int width, bool colour, FILE *out)
{
	struct canvas canvas = { .model = summary->model, .out = out, .colour = colour };

	width = min(max(width, MIN_WIDTH), MAX_WIDTH);
	memset(canvas.letter_owners, 0xff, sizeof(canvas.letter_owners));
	canvas.label_width = measure_labels(&canvas, summary, width);
	raster_make(&canvas.raster, summary, width - canvas.label_width - 1);
	if (canvas.raster.rows.len) {
		vec_for_each(row, &canvas.raster.rows)
			if (row->clients == 1 && row->client->client != NONE)
				assign_letter(&canvas, row->client->client);
		write_rings(&canvas);
		write_legend(&canvas, width);
	}
	raster_free(&canvas.raster);
	failures_write_hangs(summary, FAILURE_LIMIT, SEE_REPORT, out);
	failures_write_open(summary, FAILURE_LIMIT, SEE_REPORT, out);
}
