/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the fields of an event, and clears the bytes that belong to none. */
#ifndef TRACE_PAYLOAD_H
#define TRACE_PAYLOAD_H

#include <event-parse.h>

#include "trace/page.h"

struct payload {
	u8 *data;
	u32 size;
};

/* Returns the bytes of @field's value, clipped to the payload. */
struct payload payload_field(struct payload payload, const struct tep_format_field *field);

/*
 * The kernel does not clear the space that it reserves for an event, so padding can hold kernel
 * addresses from older events. These two zero it. @scratch must be the size of a page.
 */
void payload_scrub(struct payload payload, const struct tep_event *event, u8 *scratch);
void page_scrub_padding(const struct page_layout *layout, u8 *page);

#endif
