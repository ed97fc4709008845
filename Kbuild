# SPDX-License-Identifier: GPL-2.0

obj-m := gpuline.o

gpuline-y := kernel/main.o kernel/attach.o kernel/symbol.o
gpuline-y += kernel/event.o kernel/dep.o kernel/job.o kernel/direct.o
gpuline-y += kernel/sched_code.o kernel/scheduler.o
gpuline-y += kernel/lock.o kernel/lock_budget.o kernel/lock_owner.o kernel/lock_table.o
gpuline-y += kernel/stack.o kernel/stack_check.o kernel/stack_text.o

ccflags-y := -I$(src)/include -I$(src)/kernel

features-dir := kernel/features
features-users := $(gpuline-y)
include $(src)/kernel/features.mk

# The kernel build's checksum of the scheduler's structures: see kernel/scheduler.c.
sched-crc := $(shell awk '$$2 == "drm_sched_entity_push_job" { print $$1; exit }' \
	$(objtree)/Module.symvers 2>/dev/null)
CFLAGS_kernel/scheduler.o := -DGPULINE_SCHED_CRC=$(or $(sched-crc),0)
