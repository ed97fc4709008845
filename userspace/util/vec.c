// SPDX-License-Identifier: GPL-2.0
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/cursor.h"
#include "util/vec.h"

#define HUGE_FROM	(8 << 20)

/*
 * Faulting in small pages is a tenth of the time to read a large trace. The advice covers the
 * allocation's whole mapping, or realloc() could no longer move that without copying.
 */
static void prefer_huge_pages(char *elements)
{
	size_t offset = (uintptr_t)elements % sysconf(_SC_PAGESIZE);

	madvise(elements - offset, offset + malloc_usable_size(elements), MADV_HUGEPAGE);
}

/* @at is the address of the array's pointer. */
void vec_grow(void *at, u32 *cap, size_t want, size_t size)
{
	size_t count = max(want, (size_t)*cap + *cap / 2 + 4);
	void *elements;

	if (want >= NONE)
		out_of_memory();
	count = min(count, (size_t)NONE - 1);

	memcpy(&elements, at, sizeof(elements));
	elements = xreallocarray(elements, count, size);
	if (count * size >= HUGE_FROM)
		prefer_huge_pages(elements);
	memcpy(at, &elements, sizeof(elements));
	*cap = count;
}

int vec_compare(const void *a, const void *b, void *keys)
{
	int order = 0;

	for (const struct sort_key *key = keys; !order && key->size; key++) {
		const u8 *x = (const u8 *)a + key->offset, *y = (const u8 *)b + key->offset;
		/* With the sign bit inverted, signed numbers are in order as unsigned ones. */
		u64 sign = (u64)key->is_signed << (8 * key->size - 1);

		order = key->direction * (key->size == 1 ? compare(*x, *y) :
			compare(load_word(x, key->size) ^ sign, load_word(y, key->size) ^ sign));
	}
	return order;
}
