// SPDX-License-Identifier: GPL-2.0
// Formats numbers, and creates elements in a way that never parses text as HTML.
"use strict";

/** @type {[number, string][]} */
const UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "us"]];

/**
 * Formats a duration with three significant digits and a unit.
 * @param {number} ns
 * @returns {string}
 */
function formatDuration(ns) {
	for (const [size, unit] of UNITS) {
		const value = ns / size;
		const digits = value < 999.5 ? value.toPrecision(3) : Math.round(value);

		if (value >= 0.9995)
			return `${digits} ${unit}`;
	}
	return `${Math.round(ns)} ns`;
}

/**
 * Formats a time as seconds from the start of the trace, as --from accepts it.
 * @param {number} ns
 * @param {number} [step] The smallest difference that must show.
 * @returns {string}
 */
function formatTime(ns, step = 1000) {
	const digits = clamp(Math.ceil(9 - Math.log10(step) - 1e-9), 0, 9);
	const time = Math.round(ns);

	// Truncate rather than round, as the commands do.
	return `${((time - time % 10 ** (9 - digits)) / 1e9).toFixed(digits)} s`;
}

/**
 * @param {number} share From 0 to 1.
 * @returns {string}
 */
function formatShare(share) {
	if (share > 0 && share < 0.005)
		return "<1%";
	return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 * @returns {string}
 */
function formatCount(count, one, many = `${one}s`) {
	return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
function clamp(value, low, high) {
	return Math.max(low, Math.min(high, value));
}

/**
 * Returns the first index in begin..end whose value is above the limit. The array must be sorted.
 * @param {Float64Array} values
 * @param {number} begin
 * @param {number} end
 * @param {number} limit
 * @returns {number}
 */
function firstAbove(values, begin, end, limit) {
	while (begin < end) {
		const middle = (begin + end) >>> 1;

		if (values[middle] > limit)
			end = middle;
		else
			begin = middle + 1;
	}
	return begin;
}

/**
 * Strings become text nodes, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
	const made = document.createElement(tag);

	made.className = className;
	made.append(...children);
	return made;
}

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
	const found = document.getElementById(id);

	if (!found)
		throw new Error(`the page lacks its element "${id}"`);
	return found;
}
