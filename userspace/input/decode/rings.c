// SPDX-License-Identifier: GPL-2.0
#include "input/decode/rings.h"
#include "trace/drivers.h"

void rings_add_names(struct rings *rings, const struct source *source)
{
	bool first = !rings->by_name.len;

	while (rings->by_name.len < names_count(source->names)) {
		const char *name = names_get(source->names, rings->by_name.len);

		vec_add(&rings->by_name)->firmware = gpu_driver_find(name)->firmware;
	}
	/* A trace lists its devices before its events, so they are read only once. */
	if (first)
		vec_for_each(device, &source->info.devices)
			if (device->name != NAME_UNKNOWN)
				rings->by_name.at[device->name].driver = device->driver;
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
