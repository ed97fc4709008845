/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the tracepoints to enable, from the dialects' tables, and the buffer of each. */
#ifndef RECORD_EVENT_LIST_H
#define RECORD_EVENT_LIST_H

#include "record/host/config.h"

struct enabled_event {
	const char *system;
	const char *name;
	enum record_buffer buffer;
	bool with_stack;
	const char *filter;	/* or NULL */
};

struct event_list {
	VEC(struct enabled_event) events;
	u32 groups[RECORD_BUFFERS];	/* the RECORD_* groups in each buffer, except markers */
	bool module_locks;		/* the lock events are gpuline.ko's, not the kernel's */
};

/* @tracefs is the top directory. @meta keeps the strings, and gets notes on what is missing. */
int event_list_make(struct event_list *list, int tracefs, const struct record_config *config,
		    struct meta *meta, struct diag *diag);

#endif
