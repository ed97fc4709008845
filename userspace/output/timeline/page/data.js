// SPDX-License-Identifier: GPL-2.0
// Decodes the tables that html_data.c wrote. A time is in nanoseconds from the start of the trace,
// a string is an index into texts, and -1 means none. An "owner" is the process whose colour is
// used. A "facts" column holds a string of properties: see Trace.properties().
"use strict";

/**
 * @template {string} Column
 * @typedef {Record<Column, Float64Array> & {length: number}} Table
 */

/**
 * @typedef {object} Tables
 * @property {Table<"title"|"facts"|"from"|"to"|"jobs">} about One row.
 * @property {Table<"text">} warnings
 * @property {Table<"name"|"kind"|"owner">} groups
 * @property {Table<"name"|"note"|"kind"|"group"|"task"|"lanes"|"spans">} tracks In display order.
 * @property {Table<"from"|"to"|"lane"|"label"|"style"|"facts"|"owner"|"job">} spans
 *	Sorted by track, then by start. The label of a counter's span is its value.
 * @property {Table<"fence"|"client"|"owner"|"state"|"facts"|"from"|"to"|"whole"|"phases"|
 *	"step">} jobs
 *	A job lasts from its first event to its last. "whole" is set if that is its full latency.
 * @property {Table<"phase"|"from"|"to">} phases Sorted by job.
 * @property {Table<"job"|"on"|"fence"|"note">} deps Sorted by the job that waits.
 * @property {Table<"from"|"next"|"via"|"idle"|"cause"|"job"|"fence"|"note">} steps
 *	The steps of critical paths: see struct path_step in analysis/why/path.h.
 * @property {Table<"job"|"answer">} worst The slowest jobs.
 * @property {Table<"name"|"answer"|"from"|"to"|"segments">} frames The slowest frames.
 * @property {Table<"from"|"to"|"cause"|"job"|"task"|"fence"|"words">} segments Sorted by frame.
 * @property {string[]} texts
 */

/** @typedef {{from: number, to: number}} Interval */

/** @type {Record<string, {name: string, colour: string}>} An empty colour means the client's. */
const PHASES = {
	dependency: { name: "dependency", colour: "dependency" },
	scheduler: { name: "scheduler", colour: "scheduler" },
	wait: { name: "dependency or scheduler", colour: "wait" },
	hw_queue: { name: "hardware queue", colour: "queue" },
	execution: { name: "execution (estimated)", colour: "" },
	device: { name: "inside the GPU, executing or waiting", colour: "" },
};

/**
 * @param {{columns: string, values: number[]}} stored Rows of differences from the row above.
 * @returns {object}
 */
function decodeTable({ columns, values }) {
	const names = columns.split(" ");
	const length = values.length / names.length;

	return Object.fromEntries([["length", length], ...names.map((name, offset) => {
		const column = new Float64Array(length);

		for (let row = 0, sum = 0; row < length; row++)
			column[row] = sum += values[row * names.length + offset];
		return [name, column];
	})]);
}

/**
 * @param {string} base64
 * @returns {Promise<Tables>}
 */
async function unpackTables(base64) {
	const Inflate = Reflect.get(window, "DecompressionStream");
	const binary = atob(base64);
	const bytes = new Uint8Array(binary.length);

	if (!Inflate)
		throw new Error("it needs Chrome 86, Firefox 113, Safari 16.4 or later");
	for (let i = 0; i < bytes.length; i++)
		bytes[i] = binary.charCodeAt(i);

	const stream = new Blob([bytes]).stream().pipeThrough(new Inflate("deflate"));
	const tables = await new Response(stream).json();

	for (const name of Object.keys(tables))
		if (name !== "texts")
			tables[name] = decodeTable(tables[name]);
	return tables;
}

/**
 * Turns each row's number of children into the index of its first child. The total comes last.
 * @param {Float64Array} counts
 * @returns {Float64Array}
 */
function offsetsOf(counts) {
	const offsets = new Float64Array(counts.length + 1);

	for (let i = 0; i < counts.length; i++)
		offsets[i + 1] = offsets[i] + counts[i];
	return offsets;
}

/** Holds the tables, and provides look-ups across them. */
class Trace {
	/** @param {Tables} tables */
	constructor(tables) {
		this.tables = tables;
		this.texts = tables.texts;
		this.spans = tables.spans;
		this.jobs = tables.jobs;
		this.from = tables.about.from[0];
		this.to = Math.max(tables.about.to[0], this.from + 1000);
		this.firstSpan = offsetsOf(tables.tracks.spans);
		this.firstPhase = offsetsOf(tables.jobs.phases);
		this.firstSegment = offsetsOf(tables.frames.segments);
		/** Each job's span on its client's track, and on its ring's. */
		this.clientSpan = new Int32Array(this.jobs.length).fill(-1);
		this.ringSpan = new Int32Array(this.jobs.length).fill(-1);
		/** @type {Map<string, number>} Spans of fences that belong to no job, by label. */
		this.fenceSpan = new Map();
		for (let track = 0; track < tables.tracks.length; track++)
			this.indexTrack(track);
	}

	/** @param {number} track */
	indexTrack(track) {
		const kind = this.texts[this.tables.tracks.kind[track]];

		for (let span = this.firstSpan[track]; span < this.firstSpan[track + 1]; span++) {
			if (kind === "jobs")
				this.clientSpan[this.spans.job[span]] = span;
			else if (kind === "ring")
				this.ringSpan[this.spans.job[span]] = span;
			else if (kind === "fences")
				this.fenceSpan.set(this.texts[this.spans.label[span]], span);
		}
	}

	/**
	 * @param {number} span
	 * @returns {number}
	 */
	trackOf(span) {
		return firstAbove(this.firstSpan, 0, this.firstSpan.length, span) - 1;
	}

	/**
	 * Returns the job that the span draws, or -1 if it draws none or only refers to one.
	 * @param {number} span
	 * @returns {number}
	 */
	jobOf(span) {
		return this.spans.label[span] ? -1 : this.spans.job[span];
	}

	/**
	 * Returns a job's main span, or -1 if the job is only there for another's critical path.
	 * @param {number} job
	 * @returns {number}
	 */
	spanOf(job) {
		return this.ringSpan[job] >= 0 ? this.ringSpan[job] : this.clientSpan[job];
	}

	/**
	 * @param {string} fence
	 * @returns {number}
	 */
	spanOfFence(fence) {
		const span = this.fenceSpan.get(`fence ${fence}`);

		return span === undefined ? -1 : span;
	}

	/**
	 * @param {string} fence
	 * @returns {number}
	 */
	findJob(fence) {
		return this.jobs.fence.lastIndexOf(this.texts.indexOf(fence));
	}

	/**
	 * @param {number} job
	 * @returns {string}
	 */
	jobName(job) {
		return `${this.texts[this.jobs.client[job]]} ${this.texts[this.jobs.fence[job]]}`;
	}

	/**
	 * @param {number} span
	 * @returns {string}
	 */
	spanName(span) {
		const job = this.jobOf(span);

		return job >= 0 ? this.jobName(job) : this.texts[this.spans.label[span]];
	}

	/**
	 * @param {number} job
	 * @returns {boolean}
	 */
	failed(job) {
		const state = this.texts[this.jobs.state[job]];

		return state === "failed" || state === "hung" || state === "killed";
	}

	/**
	 * @param {number} job
	 * @returns {boolean}
	 */
	hasDeviceTime(job) {
		return this.phase(this.firstPhase[job + 1] - 1) === PHASES.device;
	}

	/**
	 * @param {number} row An index into the phases table.
	 * @returns {{name: string, colour: string}}
	 */
	phase(row) {
		return PHASES[this.texts[this.tables.phases.phase[row]]];
	}

	/**
	 * Returns the rows of deps in which the job waits, or is waited for.
	 * @param {number} job
	 * @param {"job" | "on"} side
	 * @returns {number[]}
	 */
	depsOf(job, side) {
		const column = this.tables.deps[side];
		const rows = [];

		for (let at = column.indexOf(job); at >= 0; at = column.indexOf(job, at + 1))
			rows.push(at);
		return rows;
	}

	/**
	 * @param {number} text Lines of a key, a tab and a value.
	 * @returns {string[][]}
	 */
	properties(text) {
		return this.texts[text].split("\n").slice(0, -1).map(line => line.split("\t"));
	}
}
