// SPDX-License-Identifier: GPL-2.0
/*
 * This module stands in for the hardware behind the v3d and mxsfb drivers, whose registers
 * ../board.dtsi places in RAM. It must load before the drivers, which read the identification
 * registers as they probe. Like the hardware, it cannot be removed.
 *
 * RAM cannot tell when it is written, so the stand-in follows the driver's tracepoints.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/interrupt.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/tracepoint.h>

#include "standin.h"

DEFINE_RAW_SPINLOCK(standin_lock);

/* Maps the registers and the interrupt that have the same @index in a device's node. */
int block_map(struct block *block, const char *compatible, int index)
{
	struct device_node *node = of_find_compatible_node(NULL, NULL, compatible);

	if (!node) {
		pr_err("the device tree has no %s; boot with 'selftests/vm/run --real'\n",
		       compatible);
		return -ENODEV;
	}
	block->regs = of_iomap(node, index);
	block->irq = irq_of_parse_and_map(node, index);
	of_node_put(node);
	return block->regs ? 0 : -ENOMEM;
}

void block_interrupt(const struct block *block)
{
	WARN_ON_ONCE(irq_set_irqchip_state(block->irq, IRQCHIP_STATE_PENDING, true));
}

static const struct probe *probe_find(const char *name)
{
	for (const struct probe *probe = gpu_probes; probe->function; probe++)
		if (match_string(probe->names, ARRAY_SIZE(probe->names), name) >= 0)
			return probe;
	return NULL;
}

static int module_changed(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *mod = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < mod->num_tracepoints; i++) {
		struct tracepoint *tp = tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]);
		const struct probe *probe = probe_find(tp->name);

		if (probe && state == MODULE_STATE_COMING)
			WARN_ON(tracepoint_probe_register(tp, probe->function, probe->data));
		else if (probe && state == MODULE_STATE_GOING)
			tracepoint_probe_unregister(tp, probe->function, probe->data);
	}
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = module_changed };

/* A shell has no other way to read the clock of the records. */
static int now_get(void *data, u64 *value)
{
	*value = ktime_get_ns();
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(now_fops, now_get, NULL, "%llu\n");

static int __init standin_init(void)
{
	struct dentry *dir;
	int err;

	err = gpu_map() ?: display_map() ?: register_tracepoint_module_notifier(&notifier);
	if (err)
		return err;

	dir = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_file_unsafe("now", 0400, dir, NULL, &now_fops);
	clients_start(dir);
	jobs_start(dir);
	gpu_start();
	display_start(dir);
	return 0;
}
module_init(standin_init);

MODULE_DESCRIPTION("Stand-in for the registers and interrupts of a V3D and an LCDIF");
MODULE_LICENSE("GPL");
