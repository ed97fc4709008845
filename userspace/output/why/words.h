/* SPDX-License-Identifier: GPL-2.0 */
/* The phrases that answers are made of. The caller makes the text safe to show. */
#ifndef OUTPUT_WORDS_H
#define OUTPUT_WORDS_H

#include "analysis/why/why.h"
#include "output/common/phrase.h"

struct phrase words_sentence(const struct why *why);
/* What @segment was spent on. With @parts above 1 it is the longest of so many, as in a culprit. */
struct phrase words_segment(const struct why *why, const struct segment *segment, u32 parts);
/* NULL for DETAIL_NONE. */
const char *words_detail(enum detail detail);
/* "game (pid 90) waiting for a lock in ttm_bo_evict, held by blender (pid 2210)" */
struct phrase words_lock(const struct model *model, const struct lock_wait *wait);
/* "which hangs on the hardware", of the job that ends a chain */
struct phrase words_root_state(const struct model *model, u32 job);
/* "82%", with "<1%" and ">99%" for what is not quite nothing or all */
struct short_text words_share(s64 part, s64 whole);

#endif
