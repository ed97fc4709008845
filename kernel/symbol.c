// SPDX-License-Identifier: GPL-2.0
/*
 * A module cannot look a name up, but it can ask for the name and extent of the
 * symbol at an address, and so step from one function to its neighbours. It can
 * also read the symbol table of another module.
 */
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "symbol.h"

/* This is many times the number of symbols in the DRM scheduler, and takes milliseconds. */
#define MAX_STEPS 4096

/* Describes the symbol that holds @addr, if any. Context: any. */
bool gpuline_symbol_at(unsigned long addr, struct gpuline_symbol *sym)
{
	unsigned long offset;
	char *plus;

	sprint_symbol(sym->name, addr);
	plus = strchr(sym->name, '+');
	if (!plus || sscanf(plus, "+%lx/%lx", &offset, &sym->size) != 2)
		return false;

	*plus = '\0';
	sym->start = addr - offset;
	return offset < sym->size;
}

/* Link-time optimisation renames static functions; other suffixes mark parts of a function. */
static bool symbol_is(const char *symbol, const char *name)
{
	size_t len = str_has_prefix(symbol, name);

	return len && (!symbol[len] || str_has_prefix(symbol + len, ".llvm."));
}

/* Return: how many of the functions are still to be found. */
static unsigned int symbol_walk(const struct module *mod, unsigned long addr, bool forward,
				struct gpuline_function *functions, unsigned int count,
				unsigned int missing)
{
	struct gpuline_symbol sym;
	unsigned int steps, i;

	for (steps = 0; missing && steps < MAX_STEPS; steps++) {
		if ((mod && !within_module_core(addr, mod)) || !gpuline_symbol_at(addr, &sym))
			break;

		for (i = 0; i < count; i++) {
			if (!functions[i].addr && symbol_is(sym.name, functions[i].name)) {
				functions[i].addr = sym.start;
				missing--;
			}
		}
		addr = forward ? sym.start + sym.size : sym.start - 1;
	}
	return missing;
}

/*
 * Looks for @count functions around @anchor, an address in the code of @mod, or of
 * the kernel itself if that is NULL. One walk finds them all, because each step in
 * a module searches its whole symbol table.
 */
void gpuline_symbols_near(const struct module *mod, unsigned long anchor,
			  struct gpuline_function *functions, unsigned int count)
{
	unsigned int missing = symbol_walk(mod, anchor, true, functions, count, count);

	symbol_walk(mod, anchor, false, functions, count, missing);
}

/*
 * Return: the address of the kernel's own function @name, or 0. The search starts at
 * @anchor and covers all code that was linked after it, so it can take long.
 */
unsigned long __init gpuline_function_after(unsigned long anchor, const char *name)
{
	struct gpuline_symbol sym = { .start = anchor };

	while (gpuline_symbol_at(sym.start + sym.size, &sym)) {
		if (symbol_is(sym.name, name))
			return sym.start;
		cond_resched();
	}
	return 0;
}

/* Return: the address of the function @name in @mod, which may be static; or 0. */
unsigned long gpuline_module_function(const struct module *mod, const char *name)
{
	const struct mod_kallsyms *table = &mod->core_kallsyms;
	const typeof(*table->symtab) *sym;

	for (sym = table->symtab; sym < table->symtab + table->num_symtab; sym++)
		if (ELF_ST_TYPE(sym->st_info) == STT_FUNC &&
		    symbol_is(table->strtab + sym->st_name, name))
			return sym->st_value;
	return 0;
}
