// SPDX-License-Identifier: GPL-2.0
#include "trace/dialect.h"

const struct dialect *const dialects[] = {
	&dialect_gpuline,
	&dialect_sched,
	&dialect_sched_old,
	&dialect_amdgpu,
	&dialect_msm,
	&dialect_i915,
	&dialect_virtio_gpu,
	&dialect_gpuline_locks,
	&dialect_contention,
	&dialect_fences,
	&dialect_vblanks,
	&dialect_gpuline_flips,
	&dialect_cpu,
	&dialect_markers,
	&dialect_stacks,
	NULL
};
