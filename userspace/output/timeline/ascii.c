// SPDX-License-Identifier: GPL-2.0
/* Draws the timeline for a terminal: a line for each ring, each of its clients, and each CRTC. */
#include <ctype.h>

#include "output/report/report.h"
#include "output/timeline/timeline.h"

#define MIN_WIDTH	40
#define MAX_WIDTH	1000
#define TICK_SPACING	12	/* columns, at least */
#define LETTERS		26
#define OTHERS		'*'
#define FAILURE_LIMIT	3
#define MAX_SCREENS	8
#define MAX_RINGS	64
#define MAX_CLIENTS	8	/* rows on a ring; the last takes all the clients that remain */
#define SEE_REPORT	"'gpuline report' lists them"

enum { PLAIN = 0, DIM = 2, RED = 31 };

struct glyph {
	char symbol;
	const char *meaning;
};

enum line_kind { LINE_RING, LINE_CLIENT, LINE_SCREEN, LINE_KINDS };

/* Each list ends with an empty entry. */
static const struct glyph glyphs[LINE_KINDS][10] = {
	[LINE_RING] = {
		{ 'A', "busy, mostly for client A" }, { 'a', "under half the time" },
		{ '.', "idle" }, { '!', "timed out" }, { '?', "not in the trace" },
	},
	[LINE_CLIENT] = {
		{ '#', "executing" }, { '|', "executing briefly" }, { '-', "waiting" },
		{ '=', "inside the GPU" }, { '%', "hung" }, { '!', "failed" }, { 'x', "killed" },
		{ '>', "unfinished" }, { '?', "not in the trace" },
	},
	[LINE_SCREEN] = {
		{ '^', "a flip took effect" }, { '-', "a flip was waiting" }, { '.', "neither" },
		{ '?', "not in the trace" },
	},
};

enum activity {
	ACTIVITY_WAITING,	/* queued, and not yet on the hardware */
	ACTIVITY_EXECUTING,
	ACTIVITY_IN_GPU,	/* executing or waiting there */
	ACTIVITY_HUNG,
	ACTIVITIES
};

/* Events that have no duration. */
enum {
	MARK_FAILED	= BIT(0),
	MARK_KILLED	= BIT(1),
	MARK_OPEN	= BIT(2),
	MARK_TIMEOUT	= BIT(3),
	MARK_LOST	= BIT(4),	/* the last event of a job whose end is unknown */
};

struct pixel {
	double cover[ACTIVITIES];	/* 1 for each job that did so all through the column */
	u8 marks;
};

struct row {
	const struct group *client;	/* the first, if the row stands for several */
	u32 clients;
	struct pixel *pixels;
};

struct canvas {
	const struct summary *summary;
	double span;			/* its length, and never 0 */
	u32 width;			/* in columns of time */
	u32 rings;			/* how many of the summary's have rows */
	VEC(struct row) rows;	/* in the order of summary.clients */
	const struct model *model;
	FILE *out;
	bool colour;
	int label_width;
	int pen;			/* the terminal's current colour */
	u32 letter_owners[LETTERS];	/* the client of each letter, or NONE */
	int spaces;			/* held back, so that no line ends in white space */
	bool used[LINE_KINDS][128];	/* glyphs for the legend */
	u32 screens;			/* CRTCs with a flip to show */
};

/* Where @time lies, from 0 to the width. */
static double column_of(const struct canvas *canvas, s64 time)
{
	double share = (double)(time - canvas->summary->from) / canvas->span;

	return min(max(share, 0.0), 1.0) * canvas->width;
}

static s64 time_of(const struct canvas *canvas, u32 column)
{
	return canvas->summary->from + (s64)(canvas->span * column / canvas->width);
}

static void mark(const struct canvas *canvas, struct pixel *pixels, u8 kind, s64 time)
{
	if (time >= canvas->summary->from && time <= canvas->summary->to)
		pixels[min((u32)column_of(canvas, time), canvas->width - 1)].marks |= kind;
}

static void paint_job(const struct canvas *canvas, struct pixel *pixels, const struct job *job)
{
	struct phase_spans all = job_phase_spans(canvas->model, job);
	s64 end = job_last_seen(canvas->model, job);
	enum job_state state = job_state(job);

	for (const struct phase_span *span = all.at; span < all.at + all.count; span++) {
		double left = column_of(canvas, span->from);
		double right = column_of(canvas, span->to);
		enum activity activity = ACTIVITY_WAITING;

		if (span->phase == PHASE_EXECUTION || span->phase == PHASE_DEVICE)
			activity = state == JOB_STATE_HUNG ? ACTIVITY_HUNG :
				   span->phase == PHASE_DEVICE ? ACTIVITY_IN_GPU :
								 ACTIVITY_EXECUTING;
		for (u32 x = (u32)left; x < right; x++)
			pixels[x].cover[activity] += min(right, x + 1.0) - max(left, x + 0.0);
	}

	if (job->flags & JOB_OPEN)
		mark(canvas, pixels, MARK_OPEN, end);
	else if (state == JOB_STATE_UNKNOWN)
		mark(canvas, pixels, MARK_LOST, end);
	else if (job_state_is_failure(state))
		mark(canvas, pixels, state == JOB_STATE_KILLED ? MARK_KILLED : MARK_FAILED, end);
}

/* Makes the rows, and adds up what the jobs of each did in each column. */
static void paint(struct canvas *canvas)
{
	const struct model *model = canvas->model;
	struct row *row = NULL;
	struct map rows = {};
	u32 on_ring = 0;

	vec_for_each(client, &canvas->summary->clients) {
		if (!row || row->client->ring != client->ring) {
			if (canvas->rings == MAX_RINGS)
				break;
			canvas->rings++;
			on_ring = 0;
		}
		if (on_ring++ < MAX_CLIENTS) {
			row = vec_add(&canvas->rows);
			row->client = client;
			row->pixels = xcalloc(canvas->width, sizeof(*row->pixels));
		}
		row->clients++;
		vec_for_each(job, &client->jobs)
			paint_job(canvas, row->pixels, &model->jobs.at[*job]);
		map_set(&rows, client->ring, client->client, canvas->rows.len - 1);
	}
	vec_for_each(hang, &canvas->summary->hangs) {
		const struct timeout *timeout = &model->timeouts.at[*hang];
		const struct job *job = &model->jobs.at[timeout->job];
		u32 at = map_get(&rows, job_ring(model, job), job_client(model, job));

		if (at != NONE)
			mark(canvas, canvas->rows.at[at].pixels, MARK_TIMEOUT, timeout->from);
	}
	map_free(&rows);
}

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

static char row_letter(const struct canvas *canvas, const struct row *row)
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

static int row_pen(const struct canvas *canvas, const struct row *row)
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

static struct phrase row_label(const struct canvas *canvas, const struct row *row)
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

static void put_symbol(struct canvas *canvas, enum line_kind kind, char symbol, int pen)
{
	bool letter = kind == LINE_RING && isalpha(symbol);

	/* The legend for 'a' only makes sense after the one for 'A'. */
	canvas->used[kind][letter ? 'A' : (u8)symbol] = true;
	canvas->used[kind]['a'] |= letter && islower(symbol);
	if (symbol == ' ') {
		canvas->spaces++;
		return;
	}
	set_pen(canvas, !letter && strchr("!x%", symbol) ? RED : pen);
	fprintf(canvas->out, "%*s%c", canvas->spaces, "", symbol);
	canvas->spaces = 0;
}

/* Returns what to draw in column @x when nothing happened there. */
static char idle_symbol(const struct canvas *canvas, enum gap_kind kind, u32 x)
{
	return model_has_gap(canvas->model, kind, time_of(canvas, x), time_of(canvas, x + 1)) ?
	       '?' : '.';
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

static void begin_line(struct canvas *canvas, const char *label)
{
	int width = min(text_width(label), canvas->label_width);

	text_put_padded(canvas->out, label, width);
	canvas->spaces = canvas->label_width - width + 1;
}

static void end_line(struct canvas *canvas)
{
	set_pen(canvas, PLAIN);
	putc('\n', canvas->out);
}

static void write_client(struct canvas *canvas, const struct row *row)
{
	int pen = row_pen(canvas, row);

	set_pen(canvas, pen);
	begin_line(canvas, row_label(canvas, row).text);
	for (u32 x = 0; x < canvas->width; x++)
		put_symbol(canvas, LINE_CLIENT, client_symbol(&row->pixels[x]), pen);
	end_line(canvas);
}

static void write_ring(struct canvas *canvas, const struct row *rows, u32 count)
{
	begin_line(canvas, fit_label(canvas, phrase_ring(canvas->model, rows->client->ring)).text);
	for (u32 x = 0; x < canvas->width; x++) {
		const struct row *most = rows;
		double busy = 0;
		u8 marks = 0;
		char letter;

		for (const struct row *row = rows; row < rows + count; row++) {
			busy += on_gpu(&row->pixels[x]);
			marks |= row->pixels[x].marks;
			if (on_gpu(&row->pixels[x]) > on_gpu(&most->pixels[x]))
				most = row;
		}
		letter = row_letter(canvas, most);
		if (marks & MARK_TIMEOUT)
			put_symbol(canvas, LINE_RING, '!', RED);
		else if (busy > 0)
			put_symbol(canvas, LINE_RING, busy >= 0.5 ? letter : (char)tolower(letter),
				   row_pen(canvas, most));
		else
			put_symbol(canvas, LINE_RING, idle_symbol(canvas, GAP_JOBS, x), DIM);
	}
	end_line(canvas);
}

static struct phrase screen_label(const struct model *model, const struct crtc *crtc)
{
	const char *dev = model_name(model, crtc->dev);

	return phrase("%.60s%sCRTC %u", dev ?: "", dev ? " " : "", crtc->number);
}

/* Marks the flips of @crtc in @line, and returns whether it has any. */
static bool mark_flips(const struct canvas *canvas, u32 crtc, char *line)
{
	const struct summary *summary = canvas->summary;
	const struct model *model = summary->model;
	bool any = false;

	vec_for_each(flip, &model->flips) {
		s64 to = flip_wait_end(model, flip);
		s64 from = time_known(flip->queued) ? flip->queued : to;
		u32 last;

		if (flip->crtc != crtc || from > summary->to || to < summary->from ||
		    flip->flags & FLIP_NO_FRAME || !filter_flip(&summary->filter, model, flip))
			continue;
		last = min((u32)column_of(canvas, min(to, summary->to)), canvas->width - 1);
		for (u32 x = (u32)column_of(canvas, max(from, summary->from)); x <= last; x++)
			line[x] = line[x] == '^' ? '^' : '-';
		if (time_known(flip->shown) && to <= summary->to)
			line[last] = '^';
		any = true;
	}
	return any;
}

static void write_screen(struct canvas *canvas, u32 crtc)
{
	struct phrase label = screen_label(canvas->model, &canvas->model->crtcs.at[crtc]);
	char line[MAX_WIDTH] = {};

	if (!mark_flips(canvas, crtc, line) || canvas->screens++ >= MAX_SCREENS)
		return;
	begin_line(canvas, fit_label(canvas, label).text);
	for (u32 x = 0; x < canvas->width; x++)
		put_symbol(canvas, LINE_SCREEN, line[x] ?: idle_symbol(canvas, GAP_FRAMES, x),
			   line[x] == '^' ? PLAIN : DIM);
	end_line(canvas);
}

/* Returns the time between ticks, which is 1, 2 or 5 times a power of ten. */
static s64 tick_step(const struct canvas *canvas)
{
	s64 least = (time_of(canvas, canvas->width) - time_of(canvas, 0)) /
		    max(canvas->width / TICK_SPACING, 1U);
	s64 power = 1;

	while (power <= least / 10)
		power *= 10;
	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* Formats a time as --from accepts it, with just enough digits to distinguish the ticks. */
static struct phrase tick_label(s64 time, s64 step, s64 last)
{
	s64 unit = last >= NSEC_PER_SEC ? NSEC_PER_SEC : NSEC_PER_MSEC;
	int decimals = 0;

	for (; step < unit; step *= 10)
		decimals++;
	return phrase("%.*f%s", decimals, (double)time / (double)unit,
		      unit == NSEC_PER_SEC ? "s" : "ms");
}

static void write_axis(struct canvas *canvas)
{
	s64 origin = canvas->model->start, step = tick_step(canvas);
	s64 first = canvas->summary->from - origin, last = canvas->summary->to - origin;
	int at = -canvas->label_width - 1;	/* where the next character would go */
	char rule[MAX_WIDTH + 1] = {};

	memset(rule, '-', canvas->width);
	for (s64 tick = (first + step - 1) / step; tick <= last / step; tick++) {
		int x = (int)column_of(canvas, origin + tick * step);
		struct phrase label = tick_label(tick * step, step, last);

		if (x < (int)canvas->width)
			rule[x] = '+';
		if (x > at && x + strlen(label.text) <= canvas->width)
			at += fprintf(canvas->out, "%*s%s", x - at, "", label.text);
	}
	fprintf(canvas->out, "\n%*s %s\n", canvas->label_width, "", rule);
}

static void write_legend(struct canvas *canvas, int width)
{
	static const char *const titles[LINE_KINDS] = { "Rings:", "Clients:", "Screens:" };
	FILE *out = canvas->out;

	fprintf(out, "\nA column is %s.\n",
		units_duration(time_of(canvas, 1) - time_of(canvas, 0)).text);
	for (int kind = 0; kind < (canvas->screens ? LINE_KINDS : LINE_SCREEN); kind++) {
		int at = fprintf(out, "%-8s", titles[kind]);

		for (const struct glyph *glyph = glyphs[kind]; glyph->symbol; glyph++) {
			if (!canvas->used[kind][(u8)glyph->symbol])
				continue;
			if (at + 4 + (int)strlen(glyph->meaning) > width)
				at = fprintf(out, "\n%8s", "") - 1;
			at += fprintf(out, "  %c %s", glyph->symbol, glyph->meaning);
		}
		putc('\n', out);
	}
	if (canvas->used[LINE_CLIENT]['#'] || canvas->used[LINE_CLIENT]['|'])
		fputs("Execution is estimated from completion times.\n", out);
}

static void write_rings(struct canvas *canvas)
{
	const struct row *row = canvas->rows.at, *end = row + canvas->rows.len;

	write_axis(canvas);
	while (row < end) {
		u32 count = 1;

		while (row + count < end && row[count].client->ring == row->client->ring)
			count++;
		write_ring(canvas, row, count);
		while (count--)
			write_client(canvas, row++);
	}
	text_put_more(canvas->out, canvas->summary->rings.len, canvas->rings,
		      "pick rings with --dev and --ring");
	for (u32 crtc = 0; crtc < canvas->model->crtcs.len; crtc++)
		write_screen(canvas, crtc);
	text_put_more(canvas->out, canvas->screens, MAX_SCREENS, "pick screens with --dev");
}

/* The number of columns depends on this, so the labels are measured before the rows exist. */
static int measure_labels(const struct canvas *canvas, const struct summary *summary, int width)
{
	int widest = 0;

	vec_for_each(client, &summary->clients) {
		struct row row = { client, 1 };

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
	struct canvas canvas = { summary, .model = summary->model, .out = out, .colour = colour };

	width = min(max(width, MIN_WIDTH), MAX_WIDTH);
	memset(canvas.letter_owners, 0xff, sizeof(canvas.letter_owners));
	canvas.label_width = measure_labels(&canvas, summary, width);
	canvas.span = (double)max(summary->to - summary->from, (s64)1);
	canvas.width = width - canvas.label_width - 1;
	paint(&canvas);
	if (canvas.rows.len) {
		vec_for_each(row, &canvas.rows)
			if (row->clients == 1 && row->client->client != NONE)
				assign_letter(&canvas, row->client->client);
		write_rings(&canvas);
		write_legend(&canvas, width);
	}
	vec_for_each(row, &canvas.rows)
		free(row->pixels);
	vec_free(&canvas.rows);
	failures_write_hangs(summary, FAILURE_LIMIT, SEE_REPORT, out);
	failures_write_open(summary, FAILURE_LIMIT, SEE_REPORT, out);
}
