// SPDX-License-Identifier: GPL-2.0
#include "output/verdict.h"
#include "output/why/why.h"

/* Holds the explanation of one broken budget at a time. */
struct explainer {
	const struct model *model;
	struct paths *paths;	/* built when the first failure needs them */
	struct why why;
};

/* False if the budget failed only because the trace lacks information. */
static bool has_offender(const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	return verdict->outcome == OUTCOME_FAIL && verdict->limit >= 0 && found->value >= 0 &&
	       (found->value > verdict->limit || (found->timed_out && verdict_in_doubt(verdict)));
}

/* Explains the job or frame that broke the budget. Returns NULL if there is none. */
static const struct why *explain_offender(struct explainer *explainer,
					  const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	if (!has_offender(verdict) || (found->job == NONE && !found->has_frame))
		return NULL;
	explainer->paths = explainer->paths ?: paths_new(explainer->model);
	if (found->has_frame)
		why_frame(&explainer->why, explainer->paths, &found->frame, &found->culprit);
	else
		why_job(&explainer->why, explainer->paths, found->job);
	return &explainer->why;
}

/* Returns "" unless a lock wait broke the budget. */
static struct phrase words_longest_wait(const struct model *model, const struct verdict *verdict)
{
	const struct lock_wait *wait;
	struct lock_turn turn;

	if (!has_offender(verdict) || verdict->found.lock_wait == NONE)
		return (struct phrase){ "" };
	wait = &model->locks.waits.at[verdict->found.lock_wait];
	turn = lock_main_turn(model, wait);
	return phrase("the longest wait took %s from %s s, with %s%s",
		      units_duration(lock_wait_ns(wait)).text,
		      units_seconds(time_between(model->start, wait->from)).text,
		      words_lock(model, wait, turn.to, false).text,
		      lock_holder(&turn) == NONE ? "" :
		      phrase(" (evidence: %s)", evidence_names[turn.evidence]).text);
}

static struct phrase amount_text(const struct budget *budget, s64 amount)
{
	return metric_is_count(budget->metric) ? phrase("%" PRId64, amount) :
						 phrase("%s", units_duration(amount).text);
}

static const char *sample_noun(const struct budget *budget)
{
	if (metric_is_frame(budget->metric))
		return "frame";
	return metric_is_lock(budget->metric) ? "wait" : "job";
}

/* Returns a clause that says why the real value may be higher than the measured one, or "". */
static struct phrase words_caveat(const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;
	bool in_doubt = verdict_in_doubt(verdict);

	if (in_doubt && found->timed_out)
		return phrase("%" PRIu64 " timed out, and may have hung", found->timed_out);
	if (in_doubt && found->maybe_lost)
		return phrase("the trace does not show how %" PRIu64 " %s%s ended",
			      found->maybe_lost, sample_noun(&verdict->budget),
			      plural(found->maybe_lost));
	if (in_doubt)
		return phrase("waits under %s were only sampled; record with --exact-locks",
			      units_duration(found->at_most).text);
	if (found->truncated)
		return phrase("the trace is incomplete, cut short or damaged");
	if (found->value < 0 || found->value > verdict->limit)
		return (struct phrase){ "" };
	if (found->lossy)
		return phrase("events were lost%s", verdict->outcome == OUTCOME_FAIL ?
			      "; to allow that, add a budget lost=N" : "");
	if (found->early)
		return phrase("not the %" PRIu64 " from before every CPU's buffer had begun",
			      found->early);
	return phrase("%s", found->no_such_caller ? "no wait in the trace has such a caller" : "");
}

static void put_result(const struct verdict *verdict, FILE *out)
{
	const struct measurement *found = &verdict->found;
	const struct budget *budget = &verdict->budget;
	struct phrase caveat = words_caveat(verdict);

	if (found->value < 0) {
		fputs(found->reason, out);
		return;
	}
	fputs(amount_text(budget, found->value).text, out);
	if (budget->metric != METRIC_LOST)
		fprintf(out, " %s %" PRIu64 " %s%s",
			metric_is_count(budget->metric) ? "of" : "over", found->samples,
			sample_noun(budget), plural(found->samples));
	if (*caveat.text)
		fprintf(out, ", but %s", caveat.text);
	if (budget->kind == LIMIT_ABSOLUTE)
		return;
	if (verdict->limit < 0)
		fprintf(out, "; in the baseline, %s", verdict->baseline.reason);
	else
		fprintf(out, "; baseline %s, limit %s",
			amount_text(budget, verdict->baseline.value).text,
			amount_text(budget, verdict->limit).text);
}

static void write_ktap(struct explainer *explainer, const struct verdicts *verdicts, FILE *out)
{
	static const struct why_style style = { .prefix = "#   " };

	fprintf(out, "KTAP version 1\n1..%u\n", verdicts->list.len);
	vec_for_each(verdict, &verdicts->list) {
		const struct why *why = explain_offender(explainer, verdict);
		struct phrase wait = words_longest_wait(explainer->model, verdict);

		fprintf(out, "%s %td ", verdict->outcome == OUTCOME_FAIL ? "not ok" : "ok",
			verdict - verdicts->list.at + 1);
		/* In KTAP a '#' would end the result's name, and could start a directive. */
		text_put_escaping(out, verdict->budget.text, '#');
		fputs(verdict->outcome == OUTCOME_SKIP ? " # SKIP " : " # ", out);
		put_result(verdict, out);
		fputc('\n', out);
		if (why)
			why_write_text(why, &style, out);
		else if (*wait.text)
			text_printf(out, "%s%s\n", style.prefix, wait.text);
	}
	fprintf(out, "# Totals: pass:%u fail:%u skip:%u\n", verdicts->counts[OUTCOME_PASS],
		verdicts->counts[OUTCOME_FAIL], verdicts->counts[OUTCOME_SKIP]);
}

/* Returns a caveat, the worst offender, or "". */
static struct phrase words_reason(struct explainer *explainer, const struct verdict *verdict)
{
	const struct why *why = explain_offender(explainer, verdict);
	struct phrase caveat = words_caveat(verdict);

	if (verdict->found.value < 0)
		return phrase("%s", verdict->found.reason);
	if (verdict->limit < 0)
		return phrase("in the baseline, %s", verdict->baseline.reason);
	if (*caveat.text)
		return caveat;
	return why ? words_sentence(why) : words_longest_wait(explainer->model, verdict);
}

static void write_json(struct explainer *explainer, const struct verdicts *verdicts,
		       const struct diag *diag, FILE *out)
{
	static const char *const results[] = {
		[OUTCOME_PASS] = "pass", [OUTCOME_FAIL] = "fail", [OUTCOME_SKIP] = "skip",
	};
	struct phrase reason;

	json_begin(out, "check");
	json_put_cell(out, "passed", cell_bool(!verdicts->counts[OUTCOME_FAIL]));
	json_for_each(i, cells, "budget result unit value limit baseline samples fence reason",
		      verdicts->list.len, out, "budgets") {
		const struct verdict *verdict = &verdicts->list.at[i];
		const struct measurement *found = &verdict->found;

		reason = words_reason(explainer, verdict);
		cells[0] = cell_text(verdict->budget.text);
		cells[1] = cell_text(results[verdict->outcome]);
		cells[2] = cell_text(metric_is_count(verdict->budget.metric) ? "count" : "ns");
		cells[3] = cell_if(found->value >= 0, cell_int(found->value));
		cells[4] = cell_if(verdict->limit >= 0, cell_int(verdict->limit));
		if (verdict->budget.kind != LIMIT_ABSOLUTE && verdict->limit >= 0)
			cells[5] = cell_int(verdict->baseline.value);
		if (verdict->budget.metric != METRIC_LOST)
			cells[6] = cell_uint(found->samples);
		if (has_offender(verdict) && found->job != NONE)
			cells[7] = cell_fence(explainer->model->jobs.at[found->job].fence);
		cells[8] = cell_if(*reason.text, cell_text(reason.text));
	}
	json_end(out, diag);
}

void verdicts_write(const struct verdicts *verdicts, const struct model *model, enum format format,
		    const struct diag *diag, FILE *out)
{
	struct explainer explainer = { model };

	if (format == FORMAT_JSON)
		write_json(&explainer, verdicts, diag, out);
	else
		write_ktap(&explainer, verdicts, out);
	why_free(&explainer.why);
	paths_free(explainer.paths);
}
