// SPDX-License-Identifier: GPL-2.0
#include "output/checkup.h"
#include "output/text.h"

static const struct {
	const char *name;
	int colour;
	const char *conclusion;
} verdicts[] = {
	[CHECK_OK] = { "ok", 32, "Everything works." },
	[CHECK_LIMITED] = { "limited", 33, "Recording works, but shows less than it could." },
	[CHECK_FAILED] = { "failed", 31, "Recording will not work yet; reading traces does." },
};

void checkup_write_text(const struct checkup *checkup, bool colour, FILE *out)
{
	vec_for_each(finding, &checkup->findings) {
		const struct check *check = &finding->check;

		if (colour)
			fprintf(out, "\033[%dm", verdicts[check->verdict].colour);
		fprintf(out, "%-9s%s", verdicts[check->verdict].name, colour ? "\033[0m" : "");
		text_printf(out, "%-14s%s\n", finding->topic, check->found);
		if (*check->fix)
			text_printf(out, "%23sfix: %s\n", "", check->fix);
	}
	fprintf(out, "\n%s\n", verdicts[checkup->verdict].conclusion);
}

static void fill_finding(const void *context, u32 row, struct cell *cells)
{
	const struct finding *finding = &((const struct checkup *)context)->findings.at[row];

	*cells++ = cell_text(finding->topic);
	*cells++ = cell_text(verdicts[finding->check.verdict].name);
	*cells++ = cell_text(finding->check.found);
	*cells++ = cell_if(*finding->check.fix, cell_text(finding->check.fix));
}

void checkup_write_json(const struct checkup *checkup, struct json_doc *doc)
{
	static const struct column columns[] = { { "topic" }, { "verdict" }, { "found" },
						 { "fix" } };

	json_doc_cell(doc, "verdict", cell_text(verdicts[checkup->verdict].name));
	json_doc_table(doc, "checks",
		       &TABLE(columns, checkup->findings.len, fill_finding, checkup));
}
