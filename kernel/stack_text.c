// SPDX-License-Identifier: GPL-2.0
/* Tells the kernel's tracing and locking code from the rest, by return address. */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/kernel.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include "stack.h"
#include "stack_rule.h"
#include "symbol.h"

/* Several times what .sched.text holds, padding symbols included. */
#define SCHED_TEXT_MAX_SYMBOLS	2048
#define VERDICT_BITS		10

static unsigned long sched_text_start __ro_after_init;
static unsigned long sched_text_end __ro_after_init;

/*
 * Looking a name up costs as much as unwinding a frame, so verdicts are kept:
 * the address for a caller, its complement for plumbing. One word needs no lock.
 * No module's address is ever plumbing, so a verdict outlives an unload.
 */
static unsigned long verdicts[1 << VERDICT_BITS];

/*
 * The bounds of .sched.text are not exported. The scheduler is linked ahead of
 * the locks, and the section is followed by .spinlock.text, at most with
 * .cpuidle.text in between; so walk the symbols from schedule() to its end.
 */
bool __init gpuline_text_init(void)
{
	const unsigned long start = (unsigned long)schedule;
	unsigned long address = start;
	struct gpuline_symbol symbol;
	int i;

	for (i = 0; i < SCHED_TEXT_MAX_SYMBOLS && gpuline_symbol_at(address, &symbol); i++) {
		if (in_lock_functions(address) || !strcmp(symbol.name, "__sched_text_end") ||
		    !strcmp(symbol.name, "__cpuidle_text_start")) {
			sched_text_start = start;
			sched_text_end = address;
			return true;
		}
		address = symbol.start + symbol.size;
	}
	return false;
}

bool gpuline_text_in_lock_section(unsigned long ip)
{
	/* A call can be the last instruction of its function. */
	ip--;
	return (ip >= sched_text_start && ip < sched_text_end) || in_lock_functions(ip);
}

/* Not inlined, to keep the buffer off the stack when the verdict is known. */
static noinline bool named_as_plumbing(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];

	/* As in an NMI backtrace, this relies on RCU alone. */
	sprint_symbol_no_offset(symbol, ip - 1);
	return !strchr(symbol, '[') && stack_rule_skips(symbol);
}

/* Context: any. */
bool gpuline_text_is_plumbing(unsigned long ip)
{
	unsigned long *slot = &verdicts[hash_long(ip, VERDICT_BITS)];
	unsigned long verdict;

	if (gpuline_text_in_lock_section(ip))
		return true;

	verdict = READ_ONCE(*slot);
	if (verdict != ip && verdict != ~ip) {
		verdict = named_as_plumbing(ip) ? ~ip : ip;
		WRITE_ONCE(*slot, verdict);
	}
	return verdict != ip;
}
