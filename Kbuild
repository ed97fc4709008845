# SPDX-License-Identifier: GPL-2.0

obj-m := gpuline.o

gpuline-y := kernel/main.o kernel/attach.o kernel/symbol.o kernel/layout.o
gpuline-y += kernel/event.o kernel/dep.o kernel/job.o kernel/direct.o
gpuline-y += kernel/sched_code.o kernel/scheduler.o
gpuline-y += kernel/work.o kernel/flip.o kernel/display.o
gpuline-y += kernel/lock.o kernel/lock_budget.o kernel/lock_table.o
gpuline-y += kernel/lock_class.o kernel/lock_holder.o kernel/lock_queue.o
gpuline-y += kernel/stack.o kernel/stack_check.o kernel/stack_text.o

ccflags-y := -I$(src)/include -I$(src)/kernel

features-dir := kernel/features
features-users := $(gpuline-y)
include $(src)/kernel/features.mk

# The kernel build's checksums of functions whose arguments lead to every structure that
# the probes read: see kernel/layout.c.
symbol-crc = $(or $(shell awk '$$2 == "$(1)" { print $$1; exit }' \
	$(objtree)/Module.symvers 2>/dev/null),0)
CFLAGS_kernel/scheduler.o := -DGPULINE_SCHED_CRC=$(call symbol-crc,drm_sched_entity_push_job)
CFLAGS_kernel/display.o := -DGPULINE_ATOMIC_CRC=$(call symbol-crc,drm_atomic_nonblocking_commit) \
	-DGPULINE_VBLANK_CRC=$(call symbol-crc,drm_crtc_send_vblank_event)
