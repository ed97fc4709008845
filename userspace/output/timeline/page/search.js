// SPDX-License-Identifier: GPL-2.0
// Finds the spans whose name or properties contain a string.
"use strict";

class Search {
	/**
	 * @param {Trace} trace
	 * @param {Layout} layout
	 */
	constructor(trace, layout) {
		this.trace = trace;
		this.layout = layout;
		this.query = "";
		/** @type {number[]} One span for each match, sorted by rank and then by time. */
		this.found = [];
		/** For each index into Layout.order, the number of matches before it. */
		this.before = new Int32Array(0);
	}

	/**
	 * @param {number} begin
	 * @param {number} end
	 * @returns {boolean} Whether a search is active, and no span in the range matches it.
	 */
	fades(begin, end) {
		return this.query !== "" && this.before[end] === this.before[begin];
	}

	/** @param {string} query */
	run(query) {
		this.query = query.trim().toLowerCase();
		this.found = [];
		if (!this.query)
			return;

		const { trace, trace: { spans, jobs }, layout: { order } } = this;
		const exact = trace.findJob(this.query);
		// Search the values of properties, but not their keys.
		const matches = Uint8Array.from(trace.texts, text =>
			Number(text.replace(/^.*\t/gm, "").toLowerCase().includes(this.query)));

		this.before = new Int32Array(order.length + 1);
		for (const row of this.layout.rows) {
			const named = row.kind !== "jobs" && row.kind !== "ring" &&
				matches[trace.tables.tracks.name[row.track]];
			const end = trace.firstSpan[row.track + 1];

			for (let at = trace.firstSpan[row.track]; at < end; at++) {
				const span = order[at];
				const job = trace.jobOf(span);
				const hit = job >= 0 ?
					matches[jobs.fence[job]] || matches[jobs.facts[job]] :
					named || matches[spans.label[span]] ||
					matches[spans.facts[span]];

				this.before[at + 1] = this.before[at] + Number(hit);
				if (hit && (job < 0 || trace.spanOf(job) === span))
					this.found.push(span);
			}
		}

		/** @type {(span: number) => number} */
		const rank = span =>
			trace.jobOf(span) < 0 ? 2 : Number(trace.jobOf(span) !== exact);

		this.found.sort((a, b) => rank(a) - rank(b) || spans.from[a] - spans.from[b]);
	}
}
