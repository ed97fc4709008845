/* SPDX-License-Identifier: GPL-2.0 */
/* Scans pages for tasks and kernel addresses, which the trace must name or redact. */
#ifndef RECORD_INSPECT_H
#define RECORD_INSPECT_H

#include "record/scan/task_table.h"
#include "record/tracefs/event_list.h"
#include "trace/dat_writer.h"
#include "trace/ksyms.h"

struct inspector;

/*
 * Reads the formats of @enabled from the instance @dir into @head. @ksyms is NULL if addresses need
 * no names. It and @tasks must outlive the inspector. Returns -EPROTO if a format that must be
 * redacted cannot be parsed.
 */
int inspector_new(struct inspector **result, int dir, const struct event_list *enabled,
		  const struct page_layout *layout, struct dat_head *head, struct ksyms *ksyms,
		  struct task_table *tasks);
void inspector_free(struct inspector *inspector);

/* When redacting, this changes @page. */
void inspect_page(struct inspector *inspector, enum record_buffer buffer, void *page);

#endif
