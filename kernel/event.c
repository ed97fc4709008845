// SPDX-License-Identifier: GPL-2.0
/* Instantiates the job and ring events. */
#include <linux/cache.h>
#include <linux/random.h>

#include "compat.h"
#include "event.h"

#include "create_events.h"
#include <trace/events/gpuline.h>

siphash_key_t gpuline_id_key __ro_after_init;

void __init gpuline_event_init(void)
{
	get_random_bytes(&gpuline_id_key, sizeof(gpuline_id_key));
}
