/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_CLIENT_INTERNAL_H
#define SIM_CLIENT_INTERNAL_H

#include "client.h"

/* Restarts after a signal; returns 0 or a negative errno. */
int sim_ioctl(int fd, unsigned long request, void *arg);

enum sim_node { SIM_NODE_PRIMARY, SIM_NODE_RENDER };

/* Opens a node of the @nth device of @driver. */
int sim_open_node(enum sim_node node, const char *driver, unsigned int nth);
int sim_vgem_signal(const struct sim_fence *fence);

int sim_syncobj_create(int fd, uint32_t *handle);
void sim_syncobj_destroy(int fd, uint32_t handle);
/* Makes a syncobj that holds @fence. */
int sim_syncobj_import(int fd, const struct sim_fence *fence, uint32_t *handle);
/* Returns a sync_file of the syncobj's fence. */
int sim_syncobj_export(int fd, uint32_t handle);

#endif
