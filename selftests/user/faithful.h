/* SPDX-License-Identifier: GPL-2.0 */
/* Compares what was read with the generated workload. Each returns a difference, or NULL. */
#ifndef SELFTESTS_FAITHFUL_H
#define SELFTESTS_FAITHFUL_H

#include "user/gen.h"
#include "user/loaded.h"

/* Checks that nothing in the model is false, and that no job is there twice. */
const char *faithful_in_part(const struct loaded *loaded, const struct gen *gen);
/* Also checks that nothing the best dialect shows is missing, and that there was no warning. */
const char *faithful_in_full(const struct loaded *loaded, const struct gen *gen);

#endif
