// SPDX-License-Identifier: GPL-2.0
#include "output/common/json.h"
#include "output/common/text.h"
#include "output/locks.h"
#include "trace/limits.h"

/* A frame's text holds the kernel's longest symbol and an offset. */
#define FRAME_TEXT_SIZE	(512 + 16)
#define STACK_INDENT	"        "

const char *const lock_key_names[LOCK_KEYS] = {
	[LOCK_BY_CALLER] = "caller",
	[LOCK_BY_STACK] = "stack",
	[LOCK_BY_LOCK] = "lock",
	[LOCK_BY_TASK] = "task",
	[LOCK_BY_OWNER] = "owner",
};

const char *const lock_figure_names[LOCK_FIGURES] = {
	[LOCK_TOTAL] = "total",
	[LOCK_COUNT] = "count",
	[LOCK_MAX] = "max",
	[LOCK_MEAN] = "mean",
	[LOCK_P50] = "p50",
	[LOCK_P99] = "p99",
};

/* Holds the strings that the cells of the current row point to. */
struct scratch {
	struct short_text address, result;
	struct cell frames[LIMIT_STACK];
	char frame_texts[LIMIT_STACK][FRAME_TEXT_SIZE];
};

struct view {
	const struct lock_summary *summary;
	const struct model *model;
	enum lock_key key;
	bool text;
	struct scratch *scratch;
};

/* Both tables end with these columns, which say who waited for what. */
enum {
	WHO_TYPE, WHO_RESULT, WHO_NESTED, WHO_INTERRUPT, WHO_PID, WHO_COMM, WHO_CALLER, WHO_LOCK,
	WHO_ADDRESS, WHO_OWNER_PID, WHO_OWNER_COMM, WHO_STACK,
};

#define COLUMNS_THEN_WHO(...) {								\
	__VA_ARGS__,									\
	{ "type", "TYPE" }, { "result", "RESULT" }, { "nested" }, { "in_interrupt" },	\
	{ "pid", "PID" }, { "comm", "TASK" }, { "caller", "CALLER" }, { "lock", "LOCK" },	\
	{ "address" }, { "owner_pid", "OWNER PID" }, { "owner_comm", "OWNER" }, { "stack" }	\
}

/* The first columns of the table of rows show these figures. */
static const enum lock_figure figure_order[LOCK_FIGURES] = {
	LOCK_TOTAL, LOCK_COUNT, LOCK_MAX, LOCK_MEAN, LOCK_P50, LOCK_P99,
};

enum { ROW_SLEPT = LOCK_FIGURES, ROW_SLEPT_NS, ROW_RECORDED, ROW_ESTIMATED, ROW_WHO };

static const struct column row_columns[] =
	COLUMNS_THEN_WHO({ "total_ns", "TOTAL" }, { "count", "COUNT" }, { "max_ns", "MAX" },
			 { "mean_ns", "MEAN" }, { "p50_ns", "P50" }, { "p99_ns", "P99" },
			 { NULL, "SLEPT" }, { "slept_ns" }, { "recorded" }, { "estimated" });

enum { PENDING_WAIT, PENDING_SINCE, PENDING_SLEPT, PENDING_WHO };

static const struct column pending_columns[] =
	COLUMNS_THEN_WHO({ "wait_ns", "WAITED" }, { "since_ns", "SINCE" }, { "slept", "SLEPT" });

/* Returns the frames from the caller outwards, or only the caller if there is no stack. */
static const struct stack_frame *frames_of(const struct model *model, const struct lock_wait *wait,
					   u32 *depth)
{
	const struct lock_stack *stack;

	if (wait->stack == NONE) {
		*depth = wait->caller.function != NAME_UNKNOWN;
		return &wait->caller;
	}
	stack = &model->locks.stacks.at[wait->stack];
	*depth = min(stack->depth, (u32)LIMIT_STACK);
	return &model->locks.frames.at[stack->first];
}

static struct cell stack_cell(const struct view *view, const struct lock_wait *wait)
{
	struct scratch *scratch = view->scratch;
	u32 depth;
	const struct stack_frame *frames = frames_of(view->model, wait, &depth);

	for (u32 i = 0; i < depth; i++) {
		const char *name = model_name(view->model, frames[i].function) ?: "?";

		snprintf(scratch->frame_texts[i], FRAME_TEXT_SIZE, "%s+0x%x", name,
			 frames[i].offset);
		scratch->frames[i] = cell_text(frames[i].offset ? scratch->frame_texts[i] : name);
	}
	return cell_if(depth, cell_list(scratch->frames, depth));
}

/* Fills the WHO_* cells, except for those in @omit, a mask of LOCK_VARIES_*. */
static void fill_who(const struct view *view, const struct lock_wait *wait, u32 omit,
		     struct cell *cells)
{
	const struct model *model = view->model;
	struct scratch *scratch = view->scratch;

	cells[WHO_RESULT] = cell_text(lock_result_name(lock_result_of(wait)));
	cells[WHO_NESTED] = cell_bool(wait->flags & GPULINE_LOCK_NESTED);
	if (!(omit & LOCK_VARIES_TYPE))
		cells[WHO_TYPE] = cell_text(lock_type_name(wait->flags));
	if (!(omit & LOCK_VARIES_CONTEXT))
		cells[WHO_INTERRUPT] = cell_bool(wait->flags & GPULINE_LOCK_IRQ);
	if (!(omit & LOCK_VARIES_CALLER))
		cells[WHO_CALLER] = cell_text(model_name(model, wait->caller.function));
	if (!(omit & LOCK_VARIES_TASK))
		cells_task(model, lock_waiter(wait), &cells[WHO_PID], &cells[WHO_COMM]);
	if (!(omit & LOCK_VARIES_LOCK)) {
		scratch->address = lock_address_text(wait->lock);
		cells[WHO_LOCK] = cell_text(model_name(model, wait->name));
		cells[WHO_ADDRESS] = cell_if(wait->lock, cell_text(scratch->address.text));
	}
	if (!(omit & LOCK_VARIES_OWNER))
		cells_task(model, wait->owner, &cells[WHO_OWNER_PID], &cells[WHO_OWNER_COMM]);
	if (!(omit & LOCK_VARIES_STACK))
		cells[WHO_STACK] = stack_cell(view, wait);
}

struct short_text locks_result_text(const struct lock_wait *wait)
{
	enum lock_result result = lock_result_of(wait);
	bool usual = result == LOCK_ACQUIRED || result == LOCK_PENDING;
	bool nested = wait->flags & GPULINE_LOCK_NESTED;
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "%s%s%s", usual ? "" : lock_result_name(result),
		 !usual && nested ? "," : "", nested ? "nested" : "");
	return out;
}

/* Text has fewer columns: it folds some into others, and leaves out the usual result. */
static void condense_who(const struct view *view, const struct lock_wait *wait, u32 omit,
			 struct cell *cells)
{
	view->scratch->result = locks_result_text(wait);
	cells[WHO_RESULT] = cell_text(view->scratch->result.text);
	if (cells[WHO_LOCK].type == CELL_UNKNOWN)
		cells[WHO_LOCK] = cells[WHO_ADDRESS];
	if (!(omit & LOCK_VARIES_TASK) && (wait->flags & GPULINE_LOCK_IRQ))
		cells[WHO_COMM] = cell_text("(interrupt)");
}

static u32 omitted(const struct view *view, const struct lock_row *row)
{
	u32 omit = row->varies | (view->key == LOCK_BY_STACK ? 0 : LOCK_VARIES_STACK);

	if (view->text && view->key != LOCK_BY_TASK)
		omit |= LOCK_VARIES_TASK;
	if (view->text && view->key != LOCK_BY_OWNER)
		omit |= LOCK_VARIES_OWNER;
	return omit;
}

/* In text, a value that differs between the waits of a row must not look like an unknown one. */
static void mark_varying(u32 varies, struct cell *cells)
{
	if (varies & LOCK_VARIES_TYPE)
		cells[WHO_TYPE] = cell_text("(several)");
	if (varies & LOCK_VARIES_CALLER)
		cells[WHO_CALLER] = cell_text("(several)");
	if (varies & LOCK_VARIES_LOCK)
		cells[WHO_LOCK] = cell_text("(several)");
}

static void fill_row(const void *context, u32 index, struct cell *cells)
{
	const struct view *view = context;
	const struct lock_row *row = &view->summary->rows.at[index];
	u32 omit = omitted(view, row);

	for (int i = 0; i < LOCK_FIGURES; i++) {
		enum lock_figure figure = figure_order[i];

		cells[i] = figure == LOCK_COUNT ? cell_int(row->figures[figure]) :
						  cell_duration(row->figures[figure]);
		/* Only short waits are sampled, so the max is exact if any wait was not. */
		if (figure == LOCK_MAX ? row->sampled == row->recorded : row->sampled > 0)
			cells[i] = cell_estimate(cells[i]);
	}
	cells[ROW_SLEPT] = cell_share(row->slept_ns, row->figures[LOCK_TOTAL]);
	cells[ROW_SLEPT_NS] = cell_duration(row->slept_ns);
	cells[ROW_RECORDED] = cell_int(row->recorded);
	cells[ROW_ESTIMATED] = cell_bool(row->sampled);

	fill_who(view, row->first, omit, cells + ROW_WHO);
	if (view->text) {
		condense_who(view, row->first, omit, cells + ROW_WHO);
		mark_varying(row->varies, cells + ROW_WHO);
	}
}

static void fill_pending(const void *context, u32 index, struct cell *cells)
{
	const struct view *view = context;
	const struct lock_wait *wait = view->summary->pending.at[index];

	cells[PENDING_WAIT] = cell_duration(lock_wait_ns(wait));
	cells[PENDING_SINCE] = cell_time(wait->from);
	cells[PENDING_SLEPT] = cell_bool(wait->flags & GPULINE_LOCK_SLEPT);
	fill_who(view, wait, 0, cells + PENDING_WHO);
	if (view->text)
		condense_who(view, wait, 0, cells + PENDING_WHO);
}

/* In text, the stack is written below its row. It is the last cell in both tables. */
static void write_stack(const struct table *table, const struct cell *cells, FILE *out)
{
	const struct cell *stack = &cells[table->column_count - 1];

	for (u32 i = 0; stack->type == CELL_LIST && i < stack->list.count; i++)
		text_printf(out, STACK_INDENT "%s\n", stack->list.items[i].text);
}

static void write_headline(const struct view *view, FILE *out)
{
	const struct lock_summary *summary = view->summary;
	const char *mark = summary->estimated ? "~" : "";
	s64 length = time_between(view->model->start, view->model->end);

	if (summary->rows.len)
		fprintf(out, "%s%" PRId64 " lock wait%s %s %s%s", mark, summary->count,
			plural(summary->count),
			summary->rows.at[0].first->pending ? "had not ended after" : "took", mark,
			units_duration(summary->total_ns).text);
	else
		fputs("No lock waits", out);
	if (length > 0)
		fprintf(out, ", in a trace of %s", units_duration(length).text);
	putc('\n', out);
}

static void write_notes(const struct view *view, FILE *out)
{
	const struct lock_summary *summary = view->summary;
	bool nested = false;

	vec_for_each(row, &summary->rows)
		nested |= row->first->flags & GPULINE_LOCK_NESTED;

	if (summary->rows_cut)
		fprintf(out, "... and %u more row%s\n", summary->rows_cut,
			plural(summary->rows_cut));
	if (summary->threshold_ns || summary->throttled_ns || nested)
		putc('\n', out);
	if (summary->threshold_ns)
		fprintf(out, "~ is an estimate: waits under %s were sampled; see --exact.\n",
			units_duration(summary->threshold_ns).text);
	if (summary->throttled_ns)
		fprintf(out,
			"~ is an estimate: a lock was too busy to record every wait, so those under %s were sampled.\n",
			units_duration(summary->throttled_ns).text);
	if (nested)
		fputs("A nested wait lies inside another, and is left out of the sum.\n", out);
}

static void write_json(const struct view *view, const struct table *rows,
		       const struct table *pending, const struct diag *diag, FILE *out)
{
	const struct lock_summary *summary = view->summary;
	const struct trace_info *info = view->model->info;

	json_begin(out, "locks");
	json_put_cell(out, "by", cell_text(lock_key_names[view->key]));
	json_put_cell(out, "count", cell_int(summary->count));
	json_put_cell(out, "total_ns", cell_duration(summary->total_ns));
	json_put_cell(out, "estimated", cell_bool(summary->estimated));
	json_put_cell(out, "throttled_ns",
		      cell_if(summary->throttled_ns, cell_duration(summary->throttled_ns)));
	json_put_cell(out, "lock_drops", cell_uint(info->lock_drops));
	json_put_cell(out, "lost_events", cell_uint(info->lost_events));
	json_put_cell(out, "truncated", cell_bool(info->truncated));
	json_put_cell(out, "stop_reason", cell_text(model_name(view->model, info->stop_reason)));
	json_put_table(out, "locks", rows);
	json_put_table(out, "pending", pending);
	json_end(out, diag);
}

void locks_write(const struct lock_summary *summary, const struct model *model, enum lock_key key,
		 enum format format, const struct diag *diag, FILE *out)
{
	struct scratch *scratch = xmalloc(sizeof(*scratch));
	struct view view = { summary, model, key, format == FORMAT_TEXT, scratch };
	struct table rows = TABLE(row_columns, summary->rows.len, fill_row, &view);
	struct table pending = TABLE(pending_columns, summary->pending.len, fill_pending, &view);

	rows.after_row = write_stack;
	pending.after_row = write_stack;
	pending.origin = model->start;
	if (format == FORMAT_JSON) {
		write_json(&view, &rows, &pending, diag, out);
	} else if (format == FORMAT_CSV) {
		table_write_csv(&rows, out);
	} else {
		write_headline(&view, out);
		table_write_section(&rows, NULL, out);
		write_notes(&view, out);
		table_write_section(&pending, "Still waiting when the trace ended", out);
	}
	free(scratch);
}

/* In the folded format a semicolon ends a frame and a space ends the stack, so replace both. */
static void put_folded_frame(const char *name, FILE *out)
{
	char text[FRAME_TEXT_SIZE];

	snprintf(text, sizeof(text), "%s", name ?: "?");
	for (char *at = text; (at = strpbrk(at, "; "));)
		*at = '_';
	text_printf(out, "%s;", text);
}

void locks_write_folded(const struct lock_summary *summary, const struct model *model, FILE *out)
{
	vec_for_each(row, &summary->rows) {
		enum lock_result result = lock_result_of(row->first);
		u32 depth;
		const struct stack_frame *frames = frames_of(model, row->first, &depth);

		if (row->first->flags & GPULINE_LOCK_NESTED)
			continue;
		if (!depth)
			fputs("[unknown];", out);
		while (depth--)
			put_folded_frame(model_name(model, frames[depth].function), out);

		fprintf(out, "[%s", lock_type_name(row->first->flags) ?: "lock");
		if (result != LOCK_ACQUIRED)
			fprintf(out, ",%s", lock_result_name(result));
		fprintf(out, "] %" PRId64 "\n", row->figures[LOCK_TOTAL]);
	}
}
