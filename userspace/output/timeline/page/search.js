// SPDX-License-Identifier: GPL-2.0
// Finds the spans whose name, properties, track or group contain a string or, failing that, each of
// its words.
"use strict";

/** Each word is a bit in a mask. */
const MAX_WORDS = 8;

class Search {
	constructor() {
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

	/** @param {string[]} words A span matches if it has them all. */
	match(words) {
		/** @type {(text: string) => number} */
		const maskOf = text =>
			words.reduce((mask, word, i) => mask | Number(text.includes(word)) << i, 0);
		// Search the values of properties, but not their keys.
		const masks = Uint8Array.from(texts, text =>
			maskOf(text.replace(/^.*\t/gm, "").toLowerCase()));
		const listed = new Uint8Array(jobs.length);

		this.before = new Int32Array(spans.length + 1);
		for (const { track } of layout.rows) {
			const around = masks[tables.tracks.name[track]] |
				masks[tables.groups.name[tables.tracks.group[track]]];
			const end = trace.firstSpan[track + 1];

			for (let at = trace.firstSpan[track]; at < end; at++) {
				const span = layout.order[at];
				const job = trace.jobOf(span);
				const own = job >= 0 ?
					masks[jobs.fence[job]] | masks[jobs.facts[job]] :
					masks[spans.label[span]] | masks[spans.facts[span]];
				const hit = (around | own) === 2 ** words.length - 1;

				this.before[at + 1] = this.before[at] + Number(hit);
				if (hit && (job < 0 || !listed[job]++))
					this.found.push(job < 0 ? span : trace.spanOf(job));
			}
		}
	}

	/** @param {string} query */
	run(query) {
		this.query = query.trim().toLowerCase();
		this.found = [];
		if (!this.query)
			return;

		const exact = trace.findJob(this.query.split(" ").pop() || "");
		const words = this.query.split(/[\s(),]+/).filter(word => word).slice(0, MAX_WORDS);

		this.match([this.query.replace(/^job (?=\d+:)/, "")]);
		if (!this.found.length && words.length > 1)
			this.match(words);

		/** @type {(span: number) => number} */
		const rank = span =>
			trace.jobOf(span) < 0 ? 2 : Number(trace.jobOf(span) !== exact);

		this.found.sort((a, b) => rank(a) - rank(b) || spans.from[a] - spans.from[b]);
	}
}
