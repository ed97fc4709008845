// SPDX-License-Identifier: GPL-2.0
/* A 64-bit seqno belongs to the fence, not to its operations. */
#include <linux/dma-fence.h>

typeof(dma_fence_init64) *feature;
