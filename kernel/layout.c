// SPDX-License-Identifier: GPL-2.0
/*
 * The probes read the structures of other modules but import none of their
 * symbols, so the module loader has checked nothing. This file does that check.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/module.h>

#include "compat.h"
#include "layout.h"

/**
 * gpuline_layout_matches() - tell whether a module's structures are those of our headers
 * @mod: The module, or NULL for the kernel itself.
 * @crc: The kernel build's modversions checksum of a function that @mod exports,
 *	which covers every structure that its arguments lead to; or 0 if it has none.
 *
 * Without checksums, only a module that was built along with the kernel is trusted.
 *
 * Return: true, or false after a message that says what to do.
 */
bool gpuline_layout_matches(const struct module *mod, u32 crc)
{
	if (!mod)
		return true;

	if (IS_ENABLED(CONFIG_MODVERSIONS) && crc) {
		if (compat_module_exports_crc(mod, crc))
			return true;
		pr_err("the structures of %s differ from the headers gpuline was built with; rebuild gpuline against that module's kernel tree\n",
		       mod->name);
		return false;
	}

	if (!test_bit(TAINT_OOT_MODULE, &mod->taints))
		return true;
	pr_err("the structures of %s may differ from the headers gpuline was built with; build it in the kernel's tree, or set CONFIG_MODVERSIONS\n",
	       mod->name);
	return false;
}
