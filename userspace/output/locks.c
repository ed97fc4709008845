// SPDX-License-Identifier: GPL-2.0
#include "output/common/table.h"
#include "output/common/phrase.h"
#include "output/locks.h"
#include "trace/limits.h"

const char *const lock_key_names[LOCK_KEYS] = {
	[LOCK_BY_CALLER] = "caller",
	[LOCK_BY_STACK] = "stack",
	[LOCK_BY_LOCK] = "lock",
	[LOCK_BY_TASK] = "task",
	[LOCK_BY_OWNER] = "owner",
	[LOCK_BY_HOLDER] = "holder",
};

const char *const lock_figure_names[LOCK_FIGURES] = {
	[LOCK_TOTAL] = "total",
	[LOCK_COUNT] = "count",
	[LOCK_MAX] = "max",
	[LOCK_MEAN] = "mean",
	[LOCK_P50] = "p50",
	[LOCK_P99] = "p99",
};

struct view {
	const struct lock_summary *summary;
	const struct model *model;
	const struct lock_query *query;
	enum format format;
	bool text;
	/* The cells of the current row point to these. */
	struct phrase *frame_texts, caller, holder;
	struct short_text address, result;
	struct cell frames[LIMIT_STACK];
};

/* Both tables end with these columns, which say who waited for what. */
enum {
	WHO_TYPE, WHO_RESULT, WHO_NESTED, WHO_INTERRUPT, WHO_PID, WHO_COMM, WHO_CALLER, WHO_LOCK,
	WHO_ADDRESS, WHO_OWNER_PID, WHO_OWNER_COMM, WHO_STACK, WHO_HOLDER, WHO_EVIDENCE,
};

#define COLUMNS_THEN_WHO(...) {								\
	__VA_ARGS__,									\
	{ "type", "TYPE" }, { "result", "RESULT" }, { "nested" }, { "in_interrupt" },	\
	{ "pid", "PID" }, { "comm", "TASK" }, { "caller", "CALLER" }, { "lock", "LOCK" },	\
	{ "address" }, { "owner_pid", "OWNER PID" }, { "owner_comm", "OWNER" },		\
	{ "stack", .below = true }, { "holder", "HOLDER" }, { "evidence", "EVIDENCE" }	\
}

/* The first columns are the figures, in the order of their enum. */
enum { ROW_SLEPT = LOCK_FIGURES, ROW_SLEPT_NS, ROW_RECORDED, ROW_ESTIMATED, ROW_WHO };

static const struct column row_columns[] =
	COLUMNS_THEN_WHO({ "total_ns", "TOTAL" }, { "count", "COUNT" }, { "max_ns", "MAX" },
			 { "mean_ns", "MEAN" }, { "p50_ns", "P50" }, { "p99_ns", "P99" },
			 { NULL, "SLEPT" }, { "slept_ns" }, { "recorded" }, { "estimated" });

enum { PENDING_WAIT, PENDING_SINCE, PENDING_SLEPT, PENDING_WHO };

static const struct column pending_columns[] =
	COLUMNS_THEN_WHO({ "wait_ns", "WAITED" }, { "since_ns", "SINCE" }, { "slept", "SLEPT" });

/* Returns @frame as faddr2line takes it, or only its function. @text is room for the former. */
static struct cell frame_cell(const struct view *view, struct stack_frame frame, bool offset,
			      struct phrase *text)
{
	const char *name = model_name(view->model, frame.function);

	if (!offset || !frame.offset)
		return cell_text(name);
	*text = phrase("%s+0x%x", name ?: "?", frame.offset);
	return cell_text(text->text);
}

static struct cell stack_cell(struct view *view, u32 index, bool offsets)
{
	const struct locks *locks = &view->model->locks;
	u32 depth = index == NONE ? 0 : min(locks->stacks.at[index].depth, (u32)LIMIT_STACK);

	for (u32 i = 0; i < depth; i++) {
		struct cell cell = frame_cell(view, lock_frame(view->model, index, i), offsets,
					      &view->frame_texts[i]);

		view->frames[i] = cell.type == CELL_TEXT ? cell : cell_text("?");
	}
	return cell_if(depth, cell_list(view->frames, depth));
}

struct short_text locks_result_text(const struct lock_wait *wait)
{
	bool usual = !wait->ret || wait->pending, nested = wait->flags & GPULINE_LOCK_NESTED;

	return short_phrase("%s%s%s", usual ? "" : lock_result(wait), !usual && nested ? "," : "",
			    nested ? "nested" : "");
}

/* Fills the WHO_* cells, except for those in @omit, a mask of LOCK_VARIES_*. */
static void fill_who(struct view *view, const struct lock_row *row, u32 omit, struct cell *cells)
{
	/* In text, a value that differs between the waits of a row must not look unknown. */
	const struct cell several = cell_if(view->text, cell_text("(several)"));
	const struct lock_wait *wait = row->first;
	const struct model *model = view->model;
	bool offsets = view->query->offsets;

	view->address = lock_address_text(wait->lock);
	view->result = locks_result_text(wait);
	cells[WHO_RESULT] = cell_text(view->text ? view->result.text : lock_result(wait));
	cells[WHO_NESTED] = cell_bool(wait->flags & GPULINE_LOCK_NESTED);
	cells[WHO_TYPE] = omit & LOCK_VARIES_TYPE ? several :
			  cell_text(lock_type_name(wait->flags));
	cells[WHO_INTERRUPT] = cell_if(!(omit & LOCK_VARIES_CONTEXT),
				       cell_bool(wait->flags & GPULINE_LOCK_IRQ));
	cells[WHO_CALLER] = omit & LOCK_VARIES_CALLER ? several :
			    frame_cell(view, wait->caller, offsets, &view->caller);
	cells[WHO_ADDRESS] = omit & LOCK_VARIES_LOCK ? several :
			     cell_if(wait->lock, cell_text(view->address.text));
	if (wait->name && !(omit & LOCK_VARIES_NAME))
		cells[WHO_LOCK] = cell_text(model_name(model, wait->name));
	else if (view->text)
		cells[WHO_LOCK] = cells[WHO_ADDRESS];

	if (!(omit & LOCK_VARIES_TASK))
		cells_task(model, lock_waiter(wait), &cells[WHO_PID], &cells[WHO_COMM]);
	if (!(omit & LOCK_VARIES_TASK) && view->text && wait->flags & GPULINE_LOCK_IRQ)
		cells[WHO_COMM] = cell_text("(interrupt)");
	if (!(omit & LOCK_VARIES_STACK))
		cells[WHO_STACK] = stack_cell(view, wait->stack, true);
	if (!(omit & LOCK_VARIES_OWNER))
		cells_task(model, row->turn.task, &cells[WHO_OWNER_PID], &cells[WHO_OWNER_COMM]);
	if (!(omit & LOCK_VARIES_HOLDER))
		cells[WHO_HOLDER] = frame_cell(view, lock_frame(model, row->turn.stack, 0),
					       offsets, &view->holder);
	if (!view->text || view->query->key >= LOCK_BY_OWNER)
		cells[WHO_EVIDENCE] = cell_text(evidence_names[row->evidence]);
}

static void fill_row(struct view *view, const struct lock_row *row, struct cell *cells)
{
	enum lock_key key = view->query->key;
	u32 omit = row->varies | (key == LOCK_BY_STACK ? 0 : LOCK_VARIES_STACK);

	for (enum lock_figure i = 0; i < LOCK_FIGURES; i++) {
		cells[i] = i == LOCK_COUNT ? cell_int(row->figures[i]) :
					     cell_duration(row->figures[i]);
		/* Only short waits are sampled, so the max is exact if any wait was not. */
		cells[i].estimate = row->sampled >= (i == LOCK_MAX ? row->recorded : 1);
	}
	cells[ROW_SLEPT] = cell_share(row->slept_ns, row->figures[LOCK_TOTAL]);
	cells[ROW_SLEPT_NS] = cell_duration(row->slept_ns);
	cells[ROW_RECORDED] = cell_int(row->recorded);
	cells[ROW_ESTIMATED] = cell_bool(row->sampled);

	if (view->text && key != LOCK_BY_TASK)
		omit |= LOCK_VARIES_TASK;
	if (view->text && key < LOCK_BY_OWNER)
		omit |= LOCK_VARIES_OWNER | LOCK_VARIES_HOLDER;
	fill_who(view, row, omit, cells + ROW_WHO);
	if (view->text && key == LOCK_BY_OWNER && row->turn.task == NONE)
		cells[ROW_WHO + WHO_OWNER_COMM] = cell_text("(unknown)");
	if (view->text && key == LOCK_BY_HOLDER && row->turn.stack == NONE)
		cells[ROW_WHO + WHO_HOLDER] = cell_text("(unknown)");
}

static void write_rows(struct view *view, FILE *out)
{
	table_for_each(i, cells, row_columns, view->summary->rows.len, view->format, out, "locks")
		fill_row(view, &view->summary->rows.at[i], cells);
}

static void write_pending(struct view *view, FILE *out)
{
	table_for_each(i, cells, pending_columns, view->summary->pending.len, view->format, out,
		       "pending", "Still waiting when the trace ended",
		       .origin = view->model->start) {
		const struct lock_wait *wait = view->summary->pending.at[i];
		struct lock_row row = { wait, lock_turn_at(view->model, wait, wait->to) };

		cells[PENDING_WAIT] = cell_duration(lock_wait_ns(wait));
		cells[PENDING_SINCE] = cell_time(wait->from);
		cells[PENDING_SLEPT] = cell_bool(wait->flags & GPULINE_LOCK_SLEPT);
		row.evidence = row.turn.evidence;
		fill_who(view, &row, 0, cells + PENDING_WHO);
	}
}

/* Says which hold of which lock caused the most waiting. */
static void write_lead(const struct view *view, FILE *out)
{
	const struct model *model = view->model;
	struct lock_query query = { view->query->filter, LOCK_BY_HOLD };
	struct lock_summary holds = {};

	lock_summary_build(&holds, model, &query);
	vec_for_each(row, &holds.rows) {
		const struct lock_wait *wait = row->first;
		const char *caller = model_name(model, wait->caller.function);
		const char *evidence = evidence_names[row->evidence];

		if (wait->flags & GPULINE_LOCK_NESTED)
			continue;
		text_printf(out, "%s, %s, kept %s%s%s%s waiting for %s%s%s.\n",
			    model_name(model, wait->name) ?:
			    phrase("Lock %s", lock_address_text(wait->lock).text).text,
			    evidence ? phrase_holder(model, &row->turn).text :
				       "whose holder is unknown",
			    wait->flags & GPULINE_LOCK_IRQ ? "an interrupt" :
							     phrase_task(model, wait->task).text,
			    caller ? " in " : "", caller ?: "",
			    row->varies & LOCK_VARIES_TASK ? " and others" : "",
			    row->sampled ? "~" : "", units_duration(row->figures[LOCK_TOTAL]).text,
			    evidence ? phrase(" (evidence: %s)", evidence).text : "");
		break;
	}
	lock_summary_free(&holds);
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

static void write_json(struct view *view, const struct diag *diag, FILE *out)
{
	const struct lock_summary *summary = view->summary;
	const struct trace_info *info = view->model->info;

	json_begin(out, "locks");
	json_put_cell(out, "by", cell_text(lock_key_names[view->query->key]));
	json_put_cell(out, "count", cell_int(summary->count));
	json_put_cell(out, "total_ns", cell_duration(summary->total_ns));
	json_put_cell(out, "estimated", cell_bool(summary->estimated));
	json_put_cell(out, "throttled_ns",
		      cell_if(summary->throttled_ns, cell_duration(summary->throttled_ns)));
	json_put_cell(out, "lock_drops", cell_uint(info->lock_drops));
	json_put_cell(out, "lost_events", cell_uint(info->lost_events));
	json_put_cell(out, "truncated", cell_bool(info->truncated));
	json_put_cell(out, "stop_reason", cell_text(model_name(view->model, info->stop_reason)));
	write_rows(view, out);
	write_pending(view, out);
	json_end(out, diag);
}

static void write_folded(struct view *view, const struct lock_row *row, FILE *out)
{
	const struct lock_wait *wait = row->first;
	u32 index = view->query->key == LOCK_BY_HOLDER ? row->turn.stack : wait->stack;
	struct cell stack = stack_cell(view, index, false);

	if (stack.type != CELL_LIST)
		fputs("[unknown];", out);
	for (u32 i = stack.type == CELL_LIST ? stack.list.count : 0; i--;) {
		struct phrase name = phrase("%s", stack.list.items[i].text);

		/* A semicolon would end the frame, and a space the stack. */
		for (char *at = name.text; (at = strpbrk(at, "; "));)
			*at = '_';
		text_printf(out, "%s;", name.text);
	}
	fprintf(out, "[%s%s%s] %" PRId64 "\n", lock_type_name(wait->flags) ?: "lock",
		wait->ret || wait->pending ? "," : "",
		wait->ret || wait->pending ? lock_result(wait) : "", row->figures[LOCK_TOTAL]);
}

void locks_write(const struct lock_summary *summary, const struct model *model,
		 const struct lock_query *query, enum format format, const struct diag *diag,
		 FILE *out)
{
	struct view view = { summary, model, query, format, format == FORMAT_TEXT };

	view.frame_texts = xcalloc(LIMIT_STACK, sizeof(*view.frame_texts));
	if (query->folded) {
		vec_for_each(row, &summary->rows)
			if (!(row->first->flags & GPULINE_LOCK_NESTED))
				write_folded(&view, row, out);
	} else if (format == FORMAT_JSON) {
		write_json(&view, diag, out);
	} else if (format == FORMAT_CSV) {
		write_rows(&view, out);
	} else {
		if (query->key == LOCK_BY_CALLER && !query->pending)
			write_lead(&view, out);
		write_headline(&view, out);
		write_rows(&view, out);
		write_notes(&view, out);
		write_pending(&view, out);
	}
	free(view.frame_texts);
}
