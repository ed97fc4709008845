/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbol table, through the one function that a module may use on it. */
#ifndef _GPULINE_SYMBOL_H
#define _GPULINE_SYMBOL_H

#include <linux/kallsyms.h>
#include <linux/module.h>

struct gpuline_symbol {
	unsigned long start;
	unsigned long size;
	char name[KSYM_SYMBOL_LEN];
};

bool gpuline_symbol_at(unsigned long addr, struct gpuline_symbol *sym);
unsigned long gpuline_symbol_near(const struct module *mod, unsigned long anchor, const char *name);

#endif /* _GPULINE_SYMBOL_H */
