// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "input/decode/rings.h"
#include "trace/drivers.h"

static enum fence_kind fence_kind_of(const char *driver)
{
	if (!driver || !strcmp(driver, "detached-driver"))
		return FENCE_NAMELESS;
	if (!strcmp(driver, "dma_fence_chain") || !strcmp(driver, "dma_fence_array"))
		return FENCE_CONTAINER;
	return gpu_driver_known(gpu_driver_find(driver)) ? FENCE_OF_GPU : FENCE_OTHER;
}

void rings_add_names(struct rings *rings, const struct source *source)
{
	while (rings->by_name.len < names_count(source->names)) {
		const char *name = names_get(source->names, rings->by_name.len);

		vec_add(&rings->by_name)->fence_kind = fence_kind_of(name);
	}
}

u32 rings_numbered_name(struct rings *rings, struct source *source, const char *prefix, u32 number)
{
	u32 name = map_get(&rings->numbered, (uintptr_t)prefix, number);
	char text[32];

	if (name != NONE)
		return name;
	snprintf(text, sizeof(text), "%s%u", prefix, number);
	name = source_name(source, span_of(number == NONE ? prefix : text));
	map_set(&rings->numbered, (uintptr_t)prefix, number, name);
	return name;
}

void ring_note_id(struct name_info *ring, u64 id)
{
	u64 age = ring->newest_id - id;

	if (!ring->recent_ids || id > ring->newest_id) {
		ring->recent_ids = -age < 64 ? ring->recent_ids << -age | 1 : 1;
		ring->newest_id = id;
	} else if (age >= 64 || ring->recent_ids >> age & 1) {
		ring->ambiguous = true;
	} else {
		/* Threads that submit at once can queue their jobs slightly out of order. */
		ring->recent_ids |= UINT64_C(1) << age;
	}
}
