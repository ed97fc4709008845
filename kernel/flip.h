/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_FLIP_H
#define _GPULINE_FLIP_H

struct work_struct;

void gpuline_flip_queued(const struct work_struct *work);
void gpuline_flip_started(const struct work_struct *work);
void gpuline_flip_ended(void);
void gpuline_flip_forget(unsigned long func);
void gpuline_flip_forget_all(void);

#endif /* _GPULINE_FLIP_H */
