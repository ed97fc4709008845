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
 * @property {Table<"title"|"facts"|"filter"|"summed"|"from"|"to"|"jobs"|"stutters">} about
 *	One row. "summed" says where tasks are summed up, if anywhere.
 * @property {Table<"text">} warnings
 * @property {Table<"text"|"job">} findings What is wrong, worst first; or that nothing is.
 * @property {Table<"name"|"kind"|"owner">} groups
 * @property {Table<"name"|"note"|"kind"|"group"|"task"|"lanes"|"spans">} tracks In display order.
 * @property {Table<"from"|"to"|"lane"|"label"|"style"|"facts"|"owner"|"job">} spans
 *	Sorted by track, then by start. The label of a counter's span is its value.
 * @property {Table<"fence"|"client"|"owner"|"state"|"facts"|"from"|"to"|"took"|"phases"|
 *	"step">} jobs
 *	A job lasts from its first event to its last. "took" is its latency in words.
 * @property {Table<"phase"|"from"|"to">} phases Sorted by job.
 * @property {Table<"job"|"flip"|"on"|"fence"|"note">} deps
 *	What waits is either a job or the span of a flip.
 * @property {Table<"from"|"next"|"via"|"idle"|"cause"|"job"|"fence"|"note">} steps
 *	The steps of critical paths: see struct path_step in analysis/why/path.h.
 * @property {Table<"job"|"answer">} worst The slowest jobs.
 * @property {Table<"name"|"answer"|"from"|"to"|"track"|"same">} frames
 *	The worst stutters or, in a trace with no stream, the slowest frames. "same" is the stutter
 *	that tells of the same stall.
 * @property {Table<"set"|"from"|"to"|"cause"|"detail"|"job"|"task"|"fence"|"words"|"ns"|
 *	"usual">} segments
 *	Each frame has three sets: its path, a typical frame's, and the longest segment of each
 *	cause that was compared, culprit first. Only those have "ns" and "usual".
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

/** @type {Tables} Set by unpackTables(), as are these short names for the most used of them. */
let tables;
/** @type {Tables["texts"]} */
let texts;
/** @type {Tables["spans"]} */
let spans;
/** @type {Tables["jobs"]} */
let jobs;

/** @param {string} base64 */
async function unpackTables(base64) {
	const Inflate = Reflect.get(window, "DecompressionStream");

	if (!Inflate)
		throw new Error("it needs Chrome 86, Firefox 113, Safari 16.4 or later");

	const stored = await (async () => {
		const binary = atob(base64);
		const bytes = new Uint8Array(binary.length);

		for (let i = 0; i < bytes.length; i++)
			bytes[i] = binary.charCodeAt(i);
		return new Response(new Blob([bytes]).stream().pipeThrough(new Inflate("deflate")))
			.json();
	})().catch(() => Promise.reject(new Error("its data is damaged. Ask for another copy")));

	for (const name of Object.keys(stored))
		if (name !== "texts")
			stored[name] = decodeTable(stored[name]);
	({ texts, spans, jobs } = tables = stored);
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

/** Provides look-ups across the tables. */
class Trace {
	constructor() {
		this.from = tables.about.from[0];
		this.to = Math.max(tables.about.to[0], this.from + 1000);
		this.firstSpan = offsetsOf(tables.tracks.spans);
		this.firstPhase = offsetsOf(tables.jobs.phases);
		/** Each job's span on its client's track, and on its ring's. */
		this.clientSpan = new Int32Array(jobs.length).fill(-1);
		this.ringSpan = new Int32Array(jobs.length).fill(-1);
		/** @type {Map<string, number>} Spans of fences that belong to no job, by label. */
		this.fenceSpan = new Map();
		/** @type {Map<string, number>} The tracks of threads, by kind and task. */
		this.threadTrack = new Map();
		tables.tracks.kind.forEach((text, track) => {
			const [first, end] = this.firstSpan.subarray(track);
			const kind = texts[text];

			this.threadTrack.set(`${kind} ${tables.tracks.task[track]}`, track);
			for (let span = first; span < end; span++) {
				if (kind === "jobs")
					this.clientSpan[spans.job[span]] = span;
				else if (kind === "ring")
					this.ringSpan[spans.job[span]] = span;
				else if (kind === "fences")
					this.fenceSpan.set(texts[spans.label[span]], span);
			}
		});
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
		return spans.label[span] ? -1 : spans.job[span];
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
		return this.fenceSpan.get(`fence ${fence}`) ?? -1;
	}

	/**
	 * Returns the span of the job, lock wait, thread state or fence that a segment's time was
	 * spent in, or -1 if the page has none.
	 * @param {Segment} segment
	 * @returns {number}
	 */
	spanOfSegment(segment) {
		const { cause, task, job, fence, from, to } = segment;
		const kind = cause === "lock" ? "locks" : "states";
		const track = this.threadTrack.get(`${kind} ${task}`);

		if (task >= 0 && track !== undefined) {
			const first = this.firstSpan[track];
			const span = firstAbove(spans.from, first, this.firstSpan[track + 1],
						(from + to) / 2) - 1;

			return span >= first && spans.to[span] > from ? span : -1;
		}
		if (this.spanOfFence(fence) >= 0 || job < 0)
			return this.spanOfFence(fence);
		return isOnGpu(segment) ? this.spanOf(job) : this.clientSpan[job];
	}

	/**
	 * @param {string} fence
	 * @returns {number}
	 */
	findJob(fence) {
		return jobs.fence.lastIndexOf(texts.indexOf(fence));
	}

	/**
	 * @param {number} job
	 * @returns {string}
	 */
	jobName(job) {
		return `${texts[jobs.client[job]]} ${texts[jobs.fence[job]]}`;
	}

	/**
	 * @param {number} job
	 * @returns {boolean}
	 */
	failed(job) {
		const state = texts[jobs.state[job]];

		return state === "failed" || state === "hung" || state === "killed";
	}

	/**
	 * @param {number} row An index into the phases table.
	 * @returns {{name: string, colour: string}}
	 */
	phase(row) {
		return PHASES[texts[tables.phases.phase[row]]];
	}

	/**
	 * Returns the rows of deps in which a job or a flip waits, or a job is waited for.
	 * @param {number} job Or a flip's span.
	 * @param {"job" | "flip" | "on"} side
	 * @returns {number[]}
	 */
	depsOf(job, side) {
		const column = tables.deps[side];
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
		return texts[text].split("\n").slice(0, -1).map(line => line.split("\t"));
	}
}
