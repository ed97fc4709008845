/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hands events to a sink on a second thread, in batches and in order, so that a long trace is
 * decoded on one core while its model is built on another. The sink must not use the struct
 * names, which the reader is still adding to.
 */
#ifndef INPUT_EVENT_THREAD_H
#define INPUT_EVENT_THREAD_H

#include "trace/event.h"

struct event_thread;

/* Replaces *@sink with one that feeds it through the thread. */
struct event_thread *event_thread_new(struct event_sink *sink);
/* Waits until the sink has received every event, and frees @thread. */
void event_thread_finish(struct event_thread *thread);

#endif
