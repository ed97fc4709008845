// SPDX-License-Identifier: GPL-2.0
#include "util/vec.h"

/* @at is the address of the array's pointer. */
bool vec_grow(void *at, u32 *cap, size_t want, size_t size)
{
	size_t count = max(want, *cap + *cap / 2 + (size_t)4);
	void *elements;

	if (want >= NONE)
		return false;
	count = min(count, (size_t)NONE - 1);

	memcpy(&elements, at, sizeof(elements));
	elements = reallocarray(elements, count, size);
	if (!elements)
		return false;
	memcpy(at, &elements, sizeof(elements));
	*cap = count;
	return true;
}

u32 vec_bisect(const void *at, u32 len, size_t size, size_t offset, s64 time)
{
	u32 low = 0, high = len;

	while (low < high) {
		u32 middle = low + (high - low) / 2;
		s64 value;

		memcpy(&value, (const char *)at + middle * size + offset, sizeof(value));
		if (value <= time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
