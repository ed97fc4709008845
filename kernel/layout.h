/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_LAYOUT_H
#define _GPULINE_LAYOUT_H

#include <linux/types.h>

struct module;

bool gpuline_layout_matches(const struct module *mod, u32 crc);

#endif /* _GPULINE_LAYOUT_H */
