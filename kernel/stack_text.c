// SPDX-License-Identifier: GPL-2.0
/*
 * Tells whether a return address is in the kernel's tracing or locking code.
 *
 * The question is asked in any context and with the contended lock held, so all
 * symbols are looked up once, at load, and a probe only compares addresses.
 */
#include <linux/bsearch.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/spinlock.h>

#include "compat.h"
#include "stack.h"
#include "stack_rule.h"
#include "symbol.h"

/* This is several times what .sched.text holds, padding symbols included. */
#define SCHED_TEXT_MAX_SYMBOLS	2048
#define RANGES_PER_ALLOCATION	256
/* This leaves room for a cold part and a clone of each. */
#define MAX_UNLOCKS		64

struct text_range {
	unsigned long start;
	unsigned long end;
};

static struct text_range sched_text __ro_after_init;

/*
 * The functions that stack_rule_skips() names, from the highest address to the lowest.
 * The pointer is not __ro_after_init, because kmemleak does not scan that part of a module.
 */
static struct text_range *ranges __read_mostly;
static unsigned int range_count __ro_after_init;

/* The functions that release a sleeping lock, in no order. */
static struct text_range unlocks[MAX_UNLOCKS] __ro_after_init;
static unsigned int unlock_count __ro_after_init;

static void __init note_if_unlock(const struct gpuline_symbol *symbol)
{
	/* An unlock function may end in a jump to its slow path, so those are listed too. */
	static const char * const names[] = {
		"mutex_unlock", "mutex_unlock_slowpath", "ww_mutex_unlock",
		"rt_mutex_unlock", "rt_mutex_slowunlock",
		"up_read", "up_read_non_owner", "up_write", "downgrade_write",
		"rwsem_wake", "rwsem_downgrade_wake", "percpu_up_write",
		"rt_spin_unlock", "rt_read_unlock", "rt_write_unlock",
		"rwbase_read_unlock", "rwbase_write_unlock", "rwbase_write_downgrade",
	};
	const char *name = symbol->name + strspn(symbol->name, "_");
	size_t length = strcspn(name, ".");
	int i;

	for (i = 0; i < ARRAY_SIZE(names) && unlock_count < MAX_UNLOCKS; i++)
		if (!strncmp(name, names[i], length) && !names[i][length])
			unlocks[unlock_count++] = (struct text_range){
				symbol->start, symbol->start + symbol->size
			};
}

/*
 * The bounds of .sched.text are not exported. The scheduler is linked ahead of
 * the locks, and the section is followed by .spinlock.text, at most with
 * .cpuidle.text in between; so walk the symbols from schedule() to its end.
 */
static int __init find_sched_text(void)
{
	const unsigned long start = (unsigned long)schedule;
	unsigned long address = start;
	struct gpuline_symbol symbol;
	int i;

	for (i = 0; i < SCHED_TEXT_MAX_SYMBOLS && gpuline_symbol_at(address, &symbol); i++) {
		if (in_lock_functions(address) || !strcmp(symbol.name, "__sched_text_end") ||
		    !strcmp(symbol.name, "__cpuidle_text_start")) {
			sched_text = (struct text_range){ start, address };
			return 0;
		}
		note_if_unlock(&symbol);
		address = symbol.start + symbol.size;
	}
	return -ENOENT;
}

/* Adds a function below all the others, or extends the last range if that is its neighbour. */
static int __init add_function(unsigned long start, unsigned long end)
{
	struct text_range *grown;

	if (range_count && end + COMPAT_FUNCTION_PREFIX >= ranges[range_count - 1].start) {
		ranges[range_count - 1].start = start;
		return 0;
	}

	if (!(range_count % RANGES_PER_ALLOCATION)) {
		grown = krealloc_array(ranges, range_count + RANGES_PER_ALLOCATION,
				       sizeof(*ranges), GFP_KERNEL);
		if (!grown)
			return -ENOMEM;
		ranges = grown;
	}
	ranges[range_count++] = (struct text_range){ start, end };
	return 0;
}

/* All ordinary functions are linked ahead of .sched.text, so walk back from there. */
static int __init find_named_functions(void)
{
	struct gpuline_symbol symbol = { .start = sched_text.start };
	int err = 0;

	while (!err && gpuline_symbol_at(symbol.start - COMPAT_FUNCTION_PREFIX - 1, &symbol)) {
		if (stack_rule_skips(symbol.name)) {
			note_if_unlock(&symbol);
			err = add_function(symbol.start, symbol.start + symbol.size);
		}
		cond_resched();
	}
	return err;
}

/* Return: 0, -ENOENT if .sched.text was not found, or -ENOMEM. Call gpuline_text_exit() anyway. */
int __init gpuline_text_init(void)
{
	return find_sched_text() ?: find_named_functions();
}

void gpuline_text_exit(void)
{
	kfree(ranges);
}

/* Compares for a table in descending order. */
static int compare_range(const void *key, const void *element)
{
	const struct text_range *range = element;
	unsigned long address = (unsigned long)key;

	return address >= range->end ? -1 : address < range->start;
}

bool gpuline_text_in_lock_section(unsigned long ip)
{
	/* A call can be the last instruction of its function. */
	ip--;
	return (ip >= sched_text.start && ip < sched_text.end) || in_lock_functions(ip);
}

/* Context: any. */
bool gpuline_text_is_locking_frame(unsigned long ip)
{
	return gpuline_text_in_lock_section(ip) ||
	       __inline_bsearch((void *)(ip - 1), ranges, range_count, sizeof(*ranges),
				compare_range);
}

/* Context: any. */
bool gpuline_text_is_unlock(unsigned long ip)
{
	unsigned int i;

	for (i = 0; i < unlock_count; i++)
		if (ip > unlocks[i].start && ip <= unlocks[i].end)
			return true;
	return false;
}
