/* SPDX-License-Identifier: GPL-2.0 */
/* A summary's rings and clients as tables. Each reads @summary for as long as it is used. */
#ifndef OUTPUT_GROUPS_H
#define OUTPUT_GROUPS_H

#include "analysis/summary/summary.h"
#include "output/common/table.h"

struct table groups_rings(const struct summary *summary);
struct table groups_clients(const struct summary *summary);
/* The rings and then the clients, for CSV. */
struct table groups_all(const struct summary *summary);

/* For text: PHASE_ROWS rows a group, which are its p50, p99 and max, and a column a phase. */
#define PHASE_ROWS	3
struct table groups_ring_phases(const struct summary *summary);
struct table groups_client_phases(const struct summary *summary);

#endif
