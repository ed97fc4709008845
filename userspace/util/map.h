/* SPDX-License-Identifier: GPL-2.0 */
/* A hash map from a pair of 64-bit numbers to an array index. A zeroed struct is empty. */
#ifndef UTIL_MAP_H
#define UTIL_MAP_H

#include "util/base.h"

struct map_slot {
	u64 a, b;
	u32 value;
	bool used;
};

struct map {
	struct map_slot *slots;
	u32 mask, len;
};

static inline u64 hash_pair(u64 a, u64 b)
{
	u64 hash = (a ^ a >> 32) * UINT64_C(0x9e3779b97f4a7c15) + b;

	hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return hash ^ hash >> 32;
}

/* Returns the key's slot, or the free slot where it belongs. The map must have slots. */
static inline struct map_slot *map_slot(const struct map *map, u64 a, u64 b)
{
	for (u32 i = hash_pair(a, b);; i++) {
		struct map_slot *slot = &map->slots[i & map->mask];

		if (!slot->used || (slot->a == a && slot->b == b))
			return slot;
	}
}

/* Returns NONE if the key is absent. */
static inline u32 map_get(const struct map *map, u64 a, u64 b)
{
	const struct map_slot *slot = map->len ? map_slot(map, a, b) : NULL;

	return slot && slot->used ? slot->value : NONE;
}

/* Adds the key, or replaces its value. */
void map_set(struct map *map, u64 a, u64 b, u32 value);
void map_remove(struct map *map, u64 a, u64 b);
/* Removes every key, but keeps the memory. */
void map_clear(struct map *map);
void map_free(struct map *map);

/* Numbers keys from 0 in the order of their first use, and returns the number of this one. */
static inline u32 map_number(struct map *map, u64 a, u64 b)
{
	u32 number = min(map_get(map, a, b), map->len);

	if (number == map->len)
		map_set(map, a, b, number);
	return number;
}

/* Returns the key's element of @vec, which @map indexes. A new key gets the last argument. */
#define map_element(map, a, b, vec, ...) ({						\
	u32 number_ = map_number(map, a, b);						\
	if (number_ == (vec)->len)							\
		vec_push(vec, __VA_ARGS__);						\
	&(vec)->at[number_];								\
})

#endif
