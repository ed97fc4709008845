/* SPDX-License-Identifier: GPL-2.0 */
/* Compares what was read with the made-up workload. Each gives NULL, or the first difference. */
#ifndef SELFTESTS_FAITHFUL_H
#define SELFTESTS_FAITHFUL_H

#include "user/gen.h"
#include "user/loaded.h"

/* Nothing that the model says is false, and no job is there twice. */
const char *faithful_in_part(const struct loaded *loaded, const struct gen *gen);
/* Also, nothing that the best dialect shows is missing, and nothing was warned of. */
const char *faithful_in_full(const struct loaded *loaded, const struct gen *gen);

#endif
