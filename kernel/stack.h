/* SPDX-License-Identifier: GPL-2.0 */
/* The stack helper's parts that are not exported. */
#ifndef GPULINE_STACK_H
#define GPULINE_STACK_H

#include <linux/gpuline_stack.h>

struct attribute_group;
struct task_struct;

/* stack.c */
int gpuline_stack_save_release(unsigned long *store, unsigned int size,
			       const struct gpuline_stack_origin *origin);
unsigned int gpuline_stack_save_sleeper(struct task_struct *task, unsigned long *store,
					unsigned int size);

/* stack_text.c */
int gpuline_text_init(void);
void gpuline_text_exit(void);
bool gpuline_text_in_lock_section(unsigned long ip);
bool gpuline_text_is_locking_frame(unsigned long ip);
bool gpuline_text_is_unlock(unsigned long ip);

/* stack_check.c */
extern const char *gpuline_stack_fault;
extern const struct attribute_group gpuline_stack_group;
int gpuline_stack_init(void);
void gpuline_stack_exit(void);

#endif /* GPULINE_STACK_H */
