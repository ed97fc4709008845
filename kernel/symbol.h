/* SPDX-License-Identifier: GPL-2.0 */
/* Finds functions that the kernel and its modules do not export. */
#ifndef _GPULINE_SYMBOL_H
#define _GPULINE_SYMBOL_H

#include <linux/kallsyms.h>
#include <linux/module.h>

struct gpuline_symbol {
	unsigned long start;
	unsigned long size;
	char name[KSYM_SYMBOL_LEN];
};

/* A function to look for. @addr stays 0 until it is found. */
struct gpuline_function {
	const char *name;
	unsigned long addr;
};

bool gpuline_symbol_at(unsigned long addr, struct gpuline_symbol *sym);
void gpuline_symbols_near(const struct module *mod, unsigned long anchor,
			  struct gpuline_function *functions, unsigned int count);
unsigned long gpuline_function_after(unsigned long anchor, const char *name);
unsigned long gpuline_module_function(const struct module *mod, const char *name);

#endif /* _GPULINE_SYMBOL_H */
