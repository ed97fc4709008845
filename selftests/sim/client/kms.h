/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client of an atomic KMS driver, such as the test display. It pairs each CRTC
 * with the connector of the same index, and gives it two buffers to flip between.
 * Functions return 0 or a negative errno.
 */
#ifndef SIM_KMS_H
#define SIM_KMS_H

#include "client.h"

#define KMS_DRIVER_NAME	"gpuline_kms"
#define KMS_MAX_CRTCS	16
#define KMS_MAX_PROPS	64

struct kms_buffer {
	uint32_t handle;
	uint32_t fb_id;
};

struct kms_output {
	uint32_t crtc_id;
	uint32_t connector_id;
	uint32_t primary_id;
	uint32_t cursor_id;	/* 0 if the CRTC has no cursor plane */
	struct kms_buffer buffers[2];
	unsigned int back;	/* the buffer that the next flip shows */
	uint32_t seq;		/* from the last completion event */
};

struct kms_display {
	int fd;
	struct drm_mode_modeinfo mode;
	uint32_t mode_blob;
	struct kms_output outputs[KMS_MAX_CRTCS];
	unsigned int count;
	uint32_t pending;	/* the CRTCs that owe a completion event */
	struct {
		uint32_t id;
		char name[DRM_PROP_NAME_LEN];
	} props[KMS_MAX_PROPS];
	unsigned int prop_count;
};

enum kms_change {
	KMS_FLIP,		/* show the back buffer */
	KMS_REDRAW,		/* show the front buffer again */
	KMS_CURSOR,		/* show the back buffer on the cursor plane */
	KMS_ON,			/* set the mode, and show the back buffer */
	KMS_OFF,
};

/* With only @crtcs set, this is a nonblocking flip with a completion event. */
struct kms_commit {
	uint32_t crtcs;		/* a bit for each index */
	enum kms_change change;
	const struct sim_fence *fence;	/* every changed plane's IN_FENCE_FD */
	bool blocking;
	bool no_event;
	bool vrr;		/* with KMS_ON: the mode's rate is only the highest */
};

/* Opens the @nth device of @driver. With @hz at 0, its first mode keeps its own rate. */
int kms_open(struct kms_display *display, const char *driver, unsigned int nth, unsigned int hz);
int kms_commit(struct kms_display *display, const struct kms_commit *commit);
/* The legacy ioctl. @flags are DRM_MODE_PAGE_FLIP_*, to which it adds the event. */
int kms_page_flip(struct kms_display *display, unsigned int crtc, uint32_t flags);
/* The legacy ioctl, which gives the cursor a new image. */
int kms_set_cursor(const struct kms_display *display, unsigned int crtc);
/* Makes @fence an implicit fence of the back buffer. */
int kms_attach_fence(const struct kms_display *display, unsigned int crtc,
		     const struct sim_fence *fence);
/* Waits for at least one completion event. */
int kms_read_events(struct kms_display *display);
/* Waits until none of @crtcs owes a completion event. */
int kms_wait(struct kms_display *display, uint32_t crtcs);

#endif
