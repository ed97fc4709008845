// SPDX-License-Identifier: GPL-2.0
#include "input/decode/rings.h"
#include "trace/drivers.h"

struct name_facts *rings_add_facts(struct rings *rings, const struct names *names,
				   const struct trace_info *info, u32 name)
{
	bool first = !rings->facts.len;

	while (rings->facts.len < names_count(names)) {
		const char *text = names_get(names, rings->facts.len);
		struct name_facts *facts = vec_add(&rings->facts);

		if (!facts)
			return NULL;
		facts->firmware = gpu_driver_find(text)->firmware;
	}
	/* A trace lists its devices before its events. */
	for (u32 i = 0; first && i < info->devices.len; i++) {
		const struct trace_device *device = &info->devices.at[i];

		if (device->name != NAME_UNKNOWN)
			rings->facts.at[device->name].driver = device->driver;
	}
	return &rings->facts.at[name];
}

void ring_note_id(struct name_facts *ring, u64 id)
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
