/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes of one event in a page, and those around it. */
#ifndef TRACE_PAYLOAD_H
#define TRACE_PAYLOAD_H

#include <event-parse.h>

#include "trace/page.h"

struct payload {
	u8 *data;
	u32 size;
};

/* The bytes of @field's value, which may be none. */
struct payload payload_field(struct payload payload, const struct tep_format_field *field);

/*
 * The kernel does not clear the room that it takes for an event, so what no field covers still has
 * pieces of older events, with their addresses. These two zero that. @scratch holds a page.
 */
void payload_scrub(struct payload payload, const struct tep_event *event, u8 *scratch);
void page_scrub_padding(const struct page_layout *layout, u8 *page);

#endif
