/* SPDX-License-Identifier: GPL-2.0 */
/* Which jobs had to share their engine with another client's jobs on other rings. */
#ifndef ANALYSIS_ENGINE_H
#define ANALYSIS_ENGINE_H

#include "model/model.h"

/*
 * Returns an array that has, for each job, the job that most likely slowed it, or NONE. Returns
 * NULL if no rings share an engine. The caller frees the array.
 */
u32 *engines_find_rivals(const struct model *model);
/* True if both jobs are from one DRM file or, where the trace does not say, from one process. */
bool jobs_share_client(const struct model *model, const struct job *a, const struct job *b);
/* Returns when @job, which has a ring, may have begun to use its engine; or TIME_UNKNOWN. */
s64 job_on_engine_from(const struct model *model, const struct job *job);

#endif
