/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the kernel's symbol table through sprint_symbol(), which modules may call. */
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

#endif /* _GPULINE_SYMBOL_H */
