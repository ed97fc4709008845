/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Include this in place of defining CREATE_TRACE_POINTS, just before the header
 * with the events. It makes gpuline_event_reg() their class's reg() callback.
 *
 * TRACE_EVENT_FN() cannot do this job: its callbacks hold the mutex that
 * attaching a probe takes. Nor can module_init() swap the pointer, since events
 * can be turned on before it runs.
 */
#ifndef _GPULINE_CREATE_EVENTS_H
#define _GPULINE_CREATE_EVENTS_H

#include "attach.h"

#define trace_event_reg gpuline_event_reg
#define CREATE_TRACE_POINTS

#endif /* _GPULINE_CREATE_EVENTS_H */
