/* SPDX-License-Identifier: GPL-2.0 */
/* The test display, and the display events beside the kernel's drm_vblank_event_delivered. */
#ifndef FLIP_RIG_H
#define FLIP_RIG_H

#include "../sim/client/kms.h"
#include "rig.h"

#define FLIP_HZ 200

enum flip_type {
	FLIP_QUEUE,
	FLIP_DEP,
	FLIP_END,
	FLIP_DELIVERED,
	FLIP_TYPES
};

#define FLIP_ALL ((1U << FLIP_TYPES) - 1)

/* A field that an event lacks is zero. */
struct flip_event {
	enum flip_type type;
	uint64_t order;
	char dev[32], driver[32];
	uint64_t common_pid, flip_id, crtc, crtc_id, tgid, file, seq, flags;
	uint64_t plane_id, dep_context, dep_seqno;
};

/* A program calls this once. It exits with a skip if the kernel has no KMS helpers. */
void flip_rig_create(void);
/* Loads the test display afresh with @parameters, and turns all the events on. */
void flip_rig_start(const char *parameters);
/* Opens a device and turns all its CRTCs on, then forgets the events so far. */
void flip_rig_open(struct kms_display *display, unsigned int nth);

/* Turns on the events whose flip_type bits are in @mask, and the others off. */
void flip_enable(unsigned int mask);
void flip_forget(void);
size_t flip_count(enum flip_type type);
/* The @nth event of a type, counted from 0; waits for it. */
struct flip_event flip_await(enum flip_type type, size_t nth);
/* The events so far with their CRTCs, as in "queue0 dep0 delivered0 end0". */
const char *flip_story(void);

#endif
