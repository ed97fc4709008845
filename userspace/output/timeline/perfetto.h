/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as Perfetto's own protobuf. */
#ifndef OUTPUT_PERFETTO_H
#define OUTPUT_PERFETTO_H

#include <stdio.h>

#include "analysis/filter.h"

/* Returns 0 or -ENOMEM. The caller checks @out for errors. */
int perfetto_write(FILE *out, const struct model *model, const struct filter *filter);

#endif
