// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "util/alloc.h"
#include "util/map.h"

static void map_grow(struct map *map)
{
	struct map old = *map;

	if (old.mask >= UINT32_MAX / 2)
		out_of_memory();
	map->mask = old.slots ? old.mask * 2 + 1 : 15;
	map->slots = xcalloc((size_t)map->mask + 1, sizeof(*map->slots));
	for (u32 i = 0; old.slots && i <= old.mask; i++)
		if (old.slots[i].used)
			*map_slot(map, old.slots[i].a, old.slots[i].b) = old.slots[i];
	free(old.slots);
}

void map_set(struct map *map, u64 a, u64 b, u32 value)
{
	struct map_slot *slot;

	if (!map->slots || map->len > map->mask / 2)
		map_grow(map);
	slot = map_slot(map, a, b);
	map->len += !slot->used;
	*slot = (struct map_slot){ a, b, value, true };
}

void map_remove(struct map *map, u64 a, u64 b)
{
	struct map_slot *slot = map->len ? map_slot(map, a, b) : NULL;

	if (!slot || !slot->used)
		return;
	slot->used = false;
	map->len--;

	/* Reinsert the keys that follow, because a collision may have pushed them past it. */
	for (u32 i = slot - map->slots + 1; map->slots[i & map->mask].used; i++) {
		struct map_slot moved = map->slots[i & map->mask];

		map->slots[i & map->mask].used = false;
		*map_slot(map, moved.a, moved.b) = moved;
	}
}

void map_clear(struct map *map)
{
	if (map->slots)
		memset(map->slots, 0, ((size_t)map->mask + 1) * sizeof(*map->slots));
	map->len = 0;
}

void map_free(struct map *map)
{
	free(map->slots);
	*map = (struct map){};
}
