/* SPDX-License-Identifier: GPL-2.0 */
/* Which of the kernel's events to record, and in which buffer. */
#ifndef RECORD_EVENT_LIST_H
#define RECORD_EVENT_LIST_H

#include "record/host/config.h"
#include "util/map.h"

struct enabled_event {
	const char *system;
	const char *name;
	enum record_buffer buffer;
	bool with_stack;
};

struct event_list {
	VEC(struct enabled_event) events;
	u32 groups[RECORD_BUFFERS];	/* what each buffer holds, markers apart */
	bool module_locks;
	struct map seen;
};

/* @tracefs is the top directory. The strings are kept in @meta, which also gets notes. */
int event_list_make(struct event_list *enabled, int tracefs, const struct record_config *config,
		    struct meta *meta, struct diag *diag);
void event_list_free(struct event_list *enabled);

#endif
