/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_FUZZ_H
#define SELFTESTS_FUZZ_H

#include "user/loaded.h"

/* Returns 0, or -1 for an input that is not this target's. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static inline int fuzz_memory(const u8 *data, size_t size)
{
	struct loaded loaded;

	loaded_from_memory(&loaded, data, size);
	loaded_free(&loaded);
	return 0;
}

#endif
