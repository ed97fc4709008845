// SPDX-License-Identifier: GPL-2.0
#include "output/common/phrase.h"
#include "output/doctor.h"

static const struct {
	const char *name;
	int colour;
	const char *conclusion;
} verdicts[] = {
	[CHECK_OK] = { "ok", 32, "Everything works." },
	[CHECK_LIMITED] = { "limited", 33, "Recording works, but shows less than it could." },
	[CHECK_FAILED] = { "failed", 31, "Recording will not work yet; reading traces does." },
};

void doctor_write_text(const struct doctor_report *report, bool colour, FILE *out)
{
	vec_for_each(result, &report->results) {
		const struct check *check = &result->check;

		if (colour)
			fprintf(out, "\033[%dm", verdicts[check->verdict].colour);
		fprintf(out, "%-9s%s", verdicts[check->verdict].name, colour ? "\033[0m" : "");
		text_printf(out, "%-14s%s\n", result->topic, check->found);
		if (*check->fix)
			text_printf(out, "%23sfix: %s\n", "", check->fix);
	}
	fprintf(out, "\n%s\n", verdicts[report->verdict].conclusion);
}

void doctor_write_json(const struct doctor_report *report, FILE *out)
{
	json_put_cell(out, "verdict", cell_text(verdicts[report->verdict].name));
	json_for_each(i, cells, "topic verdict found fix", report->results.len, out, "checks") {
		const struct check_result *result = &report->results.at[i];

		cells[0] = cell_text(result->topic);
		cells[1] = cell_text(verdicts[result->check.verdict].name);
		cells[2] = cell_text(result->check.found);
		cells[3] = cell_if(*result->check.fix, cell_text(result->check.fix));
	}
}
