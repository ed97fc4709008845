// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/doctor.h"

int cmd_doctor(int argc, char **argv)
{
	enum format format = FORMAT_TEXT;
	const struct usage usage = {
		.synopsis = "[OPTION...]",
		.description = "Try all that recording needs, and say how to fix what fails.",
		.format = &format, .no_csv = true,
	};
	struct doctor_report report = {};
	struct diag diag = {};
	bool failed;

	options_parse(argc, argv, &usage);
	doctor_run(&report);
	if (format == FORMAT_JSON) {
		json_begin(stdout, "doctor");
		doctor_write_json(&report, stdout);
		json_end(stdout, &diag);
	} else {
		doctor_write_text(&report, terminal_has_colour(), stdout);
	}
	failed = report.verdict == CHECK_FAILED;
	vec_free(&report.results);
	return cmd_finish(&diag, 0) ?: failed;
}
