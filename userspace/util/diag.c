// SPDX-License-Identifier: GPL-2.0
#include "util/diag.h"

int diag_error(struct diag *diag, int err, const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	free(diag->error);
	diag->error = text;
	return err;
}

static bool diag_has_warning(const struct diag *diag, const char *text)
{
	vec_for_each(warning, &diag->warnings)
		if (!strcmp(*warning, text))
			return true;
	return false;
}

void diag_warn(struct diag *diag, const char *fmt, ...)
{
	char *text = NULL;

	if (diag->warnings.len < DIAG_MAX_WARNINGS)
		text = format_arguments(fmt);
	else if (diag->warnings.len == DIAG_MAX_WARNINGS)
		text = xstrdup("there are more warnings, which are not shown");
	if (text && !diag_has_warning(diag, text))
		vec_push(&diag->warnings, text);
	else
		free(text);
}

void diag_free(struct diag *diag)
{
	vec_for_each(warning, &diag->warnings)
		free(*warning);
	vec_free(&diag->warnings);
	free(diag->error);
	*diag = (struct diag){};
}
