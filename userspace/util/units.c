// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <strings.h>

#include "util/span.h"
#include "util/units.h"

struct unit {
	const char *name;
	s64 scale;
};

static const struct unit time_units[] = {
	{ "ns", 1 }, { "us", NSEC_PER_USEC }, { "ms", NSEC_PER_MSEC }, { "s", NSEC_PER_SEC },
	{ "", NSEC_PER_SEC }, { "\xc2\xb5s", NSEC_PER_USEC }, { "m", 60 * NSEC_PER_SEC },
	{ "min", 60 * NSEC_PER_SEC }, { "h", 3600 * NSEC_PER_SEC }, {}
};

static const struct unit size_units[] = {
	{ "", 1 }, { "K", 1 << 10 }, { "M", 1 << 20 }, { "G", 1 << 30 },
	{ "KB", 1 << 10 }, { "MB", 1 << 20 }, { "GB", 1 << 30 },
	{ "KiB", 1 << 10 }, { "MiB", 1 << 20 }, { "GiB", 1 << 30 }, {}
};

struct short_text units_duration(s64 ns)
{
	const struct unit *unit = time_units;
	double value;
	int decimals;

	if (!time_known(ns))
		return short_phrase("?");
	while (unit->scale < NSEC_PER_SEC && (double)ns >= 999.5 * (double)unit->scale)
		unit++;
	value = (double)ns / (double)unit->scale;
	decimals = unit->scale == 1 ? 0 : (value < 99.95) + (value < 9.995);
	return short_phrase("%.*f %s", decimals, value, unit->name);
}

struct short_text units_seconds(s64 ns)
{
	if (!time_known(ns))
		return short_phrase("?");
	return short_phrase("%" PRId64 ".%06" PRId64, ns / NSEC_PER_SEC,
			    ns % NSEC_PER_SEC / NSEC_PER_USEC);
}

struct short_text units_size(u64 bytes)
{
	const struct unit *unit = size_units;

	while (unit->scale < 1 << 30 && bytes >= (u64)unit[1].scale)
		unit++;
	return short_phrase("%.*f%s", bytes % unit->scale ? 1 : 0,
			    (double)bytes / (double)unit->scale, unit->name);
}

struct short_text units_errno(int error)
{
	static const char *const names[] = {
#include "errno_names.inc"
	};
	const char *name = error < 0 && error > -(int)ARRAY_SIZE(names) ? names[-error] : NULL;

	return name ? short_phrase("%s", name) : short_phrase("%d", error);
}

static bool parse_scaled(const char *text, const struct unit *unit, s64 *value)
{
	struct span number = { text, strspn(text, "0123456789.") };
	const char *suffix = span_end(number);

	while (unit->name && strcasecmp(unit->name, suffix + (*suffix == ' ')))
		unit++;
	return unit->name && span_eat_decimal(&number, unit->scale, value) && !number.len;
}

bool units_parse_duration(const char *text, s64 *ns)
{
	return parse_scaled(text, time_units, ns);
}

bool units_parse_size(const char *text, u64 *bytes)
{
	s64 value;

	if (!parse_scaled(text, size_units, &value))
		return false;
	*bytes = value;
	return true;
}
