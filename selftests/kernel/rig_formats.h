/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the job, lock and display events share. */
#ifndef RIG_FORMATS_H
#define RIG_FORMATS_H

#include <stdint.h>
#include <tracefs.h>

/* The formats of those of our events. Ends the test if one cannot be read. */
struct tep_handle *rig_load_formats(const char *const *names, int count);
/* A field that the event lacks gives 0, or leaves @text alone. */
uint64_t rig_field_number(struct tep_event *format, struct tep_record *record, const char *name);
void rig_field_string(char *text, size_t size, struct tep_event *format,
		      struct tep_record *record, const char *name);

#endif
