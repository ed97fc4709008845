// SPDX-License-Identifier: GPL-2.0
#include "util/diag.h"

int diag_error(struct diag *diag, int err, const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	free(diag->error);
	diag->error = text;
	return err;
}

void diag_warn(struct diag *diag, const char *fmt, ...)
{
	bool repeated = false;
	char *text;

	if (diag->warnings.len > DIAG_MAX_WARNINGS)
		return;
	text = diag->warnings.len < DIAG_MAX_WARNINGS ? format_arguments(fmt) :
	       xstrdup("there are more warnings, which are not shown");
	vec_for_each(warning, &diag->warnings)
		repeated |= !strcmp(*warning, text);
	if (repeated)
		free(text);
	else
		vec_push(&diag->warnings, text);
}

void diag_free(struct diag *diag)
{
	vec_for_each(warning, &diag->warnings)
		free(*warning);
	vec_free(&diag->warnings);
	free(diag->error);
	*diag = (struct diag){};
}
