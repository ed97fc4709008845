/* SPDX-License-Identifier: GPL-2.0 */
/* A cache in front of names_add(). Most events repeat a few short names, such as a ring's. */
#ifndef INPUT_NAME_CACHE_H
#define INPUT_NAME_CACHE_H

#include "util/names.h"
#include "util/span.h"

struct name_cache {
	struct cached_name {
		u64 head, tail;		/* the first and the last bytes, which may overlap */
		u32 len, name;
	} slots[256];
};

static inline u32 name_cache_add(struct name_cache *cache, struct names *names, struct span text)
{
	struct cached_name key = { .len = text.len }, *slot;
	u32 head, tail;

	if (text.len < sizeof(head) || text.len > 2 * sizeof(key.head))
		return names_add(names, text.at, text.len);
	if (text.len >= sizeof(key.head)) {
		memcpy(&key.head, text.at, sizeof(key.head));
		memcpy(&key.tail, span_end(text) - sizeof(key.tail), sizeof(key.tail));
	} else {
		memcpy(&head, text.at, sizeof(head));
		memcpy(&tail, span_end(text) - sizeof(tail), sizeof(tail));
		key.head = head;
		key.tail = tail;
	}
	slot = &cache->slots[(key.head * 31 + key.tail) * 0x9e3779b97f4a7c15ULL >> 56];
	if (slot->head != key.head || slot->tail != key.tail || slot->len != key.len) {
		key.name = names_add(names, text.at, text.len);
		*slot = key;
	}
	return slot->name;
}

#endif
