// SPDX-License-Identifier: GPL-2.0
/* trace.dat: the container, the recorder's option, formats, pages, symbols and every dialect. */
#include "fuzz/fuzz.h"
#include "input/binary/dat.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (!span_starts((struct span){ (const char *)data, size }, DAT_MAGIC))
		return -1;
	return fuzz_memory(data, size);
}
