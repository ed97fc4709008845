// SPDX-License-Identifier: GPL-2.0
/* Text: encodings, prefixes, lines, patterns, markers and every dialect. */
#include "fuzz/fuzz.h"
#include "input/text/text.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	if (paste_classify((struct span){ (const char *)data, size }) != PASTE_TEXT)
		return -1;
	return fuzz_memory(data, size);
}
