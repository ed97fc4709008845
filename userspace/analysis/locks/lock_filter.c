// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>

#include "analysis/locks/lock_filter.h"

static bool word_names_type(const char *word, size_t len, const char *type)
{
	return type && !strncmp(type, word, len) && (!type[len] || type[len] == ':');
}

bool lock_types_valid(const char *list)
{
	for (;; list++) {
		size_t len = strcspn(list, ",");
		u32 kind = 0;

		while (!word_names_type(list, len, lock_type_name(kind)))
			if (kind++ == LOCK_KIND)
				return false;
		list += len;
		if (!*list)
			return true;
	}
}

static bool types_include(const char *list, u32 flags)
{
	for (;; list++) {
		size_t len = strcspn(list, ",");

		if (word_names_type(list, len, lock_type_name(flags)))
			return true;
		list += len;
		if (!*list)
			return false;
	}
}

struct short_text lock_address_text(u64 lock)
{
	struct short_text out;

	snprintf(out.text, sizeof(out.text), "0x%" PRIx64, lock);
	return out;
}

static bool matches(const char *pattern, const char *text)
{
	return text && !fnmatch(pattern, text, 0);
}

/* A lock inside a structure is named "name+0x10", and matches "name" too. */
static bool lock_matches(const char *pattern, const struct model *model,
			 const struct lock_wait *wait)
{
	const char *name = model_name(model, wait->name);
	size_t len = strlen(pattern);

	if (name && !strncmp(name, pattern, len) && name[len] == '+')
		return true;
	return matches(pattern, name) || matches(pattern, lock_address_text(wait->lock).text);
}

bool lock_filter_matches(const struct lock_filter *filter, const struct model *model,
			 const struct lock_wait *wait)
{
	if (lock_wait_ns(wait) < filter->min_wait ||
	    (filter->exact && (wait->flags & GPULINE_LOCK_SAMPLED)) ||
	    (wait->flags & GPULINE_LOCK_SLEPT ? filter->spinning : filter->sleeping))
		return false;

	return (!filter->types || types_include(filter->types, wait->flags)) &&
	       (!filter->cpus || cpu_list_has(filter->cpus, wait->cpu)) &&
	       (!filter->caller ||
		matches(filter->caller, model_name(model, wait->caller.function))) &&
	       (!filter->lock || lock_matches(filter->lock, model, wait)) &&
	       filter_span(&filter->common, model, wait->from, wait->to) &&
	       filter_task(&filter->common, model, lock_waiter(wait));
}
