// SPDX-License-Identifier: GPL-2.0
/*
 * An LCDIF display controller: a timer gives its vblanks. The debugfs file "vblanks" prints the
 * record of them, each with the address of the buffer that the screen shows from then on.
 */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/seq_file.h>

#include "standin.h"

#define LCDIF_CTRL1		0x10
#define LCDIF_CTRL1_FRAME_DONE	BIT(9)
#define LCDIF_NEXT_BUF		0x50

/* The panel's timing in ../board.dtsi must agree. */
#define FRAME_NS		(NSEC_PER_SEC / 60)

struct vblank {
	u64 time_ns;
	u32 buffer;
};

static struct block lcdif;
static struct hrtimer timer;
static struct vblank vblanks[RECORD_SIZE];
static u64 vblank_count;

/*
 * The driver masks and acknowledges through set and clear registers, which do nothing in RAM. So
 * every vblank interrupts, and DRM ignores those that nobody wants.
 */
static enum hrtimer_restart display_vblank(struct hrtimer *unused)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	vblanks[vblank_count++ % RECORD_SIZE] = (struct vblank){
		.time_ns = ktime_get_ns(),
		.buffer = readl(lcdif.regs + LCDIF_NEXT_BUF),
	};
	writel(readl(lcdif.regs + LCDIF_CTRL1) | LCDIF_CTRL1_FRAME_DONE, lcdif.regs + LCDIF_CTRL1);
	block_interrupt(&lcdif);
	hrtimer_forward_now(&timer, FRAME_NS);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	return HRTIMER_RESTART;
}

static int vblanks_show(struct seq_file *file, void *data)
{
	unsigned long flags;
	u64 end;

	raw_spin_lock_irqsave(&standin_lock, flags);
	end = vblank_count;
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	seq_puts(file, "# time buffer\n");
	for (u64 i = end - min_t(u64, end, RECORD_SIZE); i < end; i++) {
		struct vblank vblank;

		raw_spin_lock_irqsave(&standin_lock, flags);
		vblank = vblanks[i % RECORD_SIZE];
		raw_spin_unlock_irqrestore(&standin_lock, flags);
		seq_printf(file, "%llu %#x\n", vblank.time_ns, vblank.buffer);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(vblanks);

int display_map(void)
{
	return block_map(&lcdif, "fsl,imx28-lcdif", 0);
}

void display_start(struct dentry *dir)
{
	debugfs_create_file("vblanks", 0400, dir, NULL, &vblanks_fops);
	hrtimer_setup(&timer, display_vblank, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	hrtimer_start(&timer, FRAME_NS, HRTIMER_MODE_REL);
}
