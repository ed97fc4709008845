// SPDX-License-Identifier: GPL-2.0
// Builds critical paths from the steps that the decoder computed and stored. It follows them with
// the algorithm that analysis/why/path.h specifies.
"use strict";

/**
 * @typedef {object} Segment
 * @property {number} from
 * @property {number} to
 * @property {string} cause
 * @property {number} job Or -1.
 * @property {number} task Or -1.
 * @property {string} fence A fence that belongs to no job, or "".
 * @property {string} note
 * @property {string} [words] The decoder's description, if it stored one.
 * @property {string} [detail]
 * @property {number} [ns] For what grew, its time in the late frame.
 * @property {number} [usual] And in a typical one.
 */

/** @type {Record<string, string>} Longer names for the causes that need them. */
const CAUSE_NAMES = {
	cpu: "waiting for a CPU",
	fence: "waiting for a fence",
	lock: "waiting for a lock",
	running: "running on a CPU",
	sleep: "asleep",
};

/**
 * @param {number} job
 * @returns {Segment[]} In time order.
 */
function jobPath(job) {
	const { steps } = tables;
	const floor = jobs.from[job];
	/** @type {Segment[]} */
	const path = [];
	let time = jobs.to[job];

	/** @type {(step: number, from: number) => void} */
	const take = (step, from) => {
		if (from >= time)
			return;

		const later = path[path.length - 1];
		const part = step < 0 ? { cause: "unknown", job: -1, fence: "", note: "" } : {
			cause: texts[steps.cause[step]],
			job: steps.job[step],
			fence: texts[steps.fence[step]],
			note: texts[steps.note[step]],
		};

		if (later && later.cause === part.cause && later.job === part.job &&
		    later.fence === part.fence && later.note === part.note)
			later.from = from;
		else
			path.push({ from, to: time, task: -1, ...part });
		time = from;
	};

	for (let step = jobs.step[job]; step >= 0 && time > floor; step = steps.next[step]) {
		const until = Math.max(steps.from[step], floor);

		for (let via = steps.via[step]; via >= 0 && time > until; via = steps.next[via])
			take(steps.idle[via] ? step : via, Math.max(steps.from[via], until));
		take(step, until);
	}
	take(-1, floor);
	return path.reverse();
}

/**
 * @param {number} frame
 * @param {"path" | "typical" | "growths"} which
 * @returns {Segment[]}
 */
function frameSegments(frame, which) {
	const { segments } = tables;
	const set = 3 * frame + ["path", "typical", "growths"].indexOf(which);
	const first = firstAbove(segments.set, 0, segments.length, set - 1);
	const path = [];

	for (let at = first; segments.set[at] === set; at++)
		path.push({
			detail: texts[segments.detail[at]],
			from: segments.from[at],
			to: segments.to[at],
			cause: texts[segments.cause[at]],
			job: segments.job[at],
			task: segments.task[at],
			fence: texts[segments.fence[at]],
			note: "",
			words: texts[segments.words[at]],
			ns: segments.ns[at],
			usual: segments.usual[at],
		});
	return path;
}

/**
 * @param {Segment[]} path
 * @returns {number}
 */
function pathLength(path) {
	return path.length ? path[path.length - 1].to - path[0].from : 0;
}

/**
 * Returns whether a job was on the GPU during the segment.
 * @param {Segment} segment
 * @returns {boolean}
 */
function isOnGpu({ cause, job }) {
	return job >= 0 && (cause === "execution" || cause === "device" || cause === "timeout");
}

/**
 * @param {Segment} segment
 * @param {number} own The job whose path it is, or -1.
 * @returns {string}
 */
function segmentWords(segment, own) {
	const { cause, job, fence, note, words } = segment;

	if (words)
		return words;

	const who = job < 0 ? "a job" : job === own ? "this job" : trace.jobName(job);
	/** @type {Record<string, string>} */
	const phrases = {
		execution: `${who} executing`,
		device: `${who} inside the GPU`,
		scheduler: job === own ? "scheduler" : `scheduler, for ${who}`,
		driver: `the driver's run_job, for ${who}`,
		timeout: note ? "recovering from a hang" : `${who} hung`,
		fence: `fence ${fence}`,
	};
	const what = phrases[cause] || cause;

	return note ? `${what}: ${note}` : what;
}

/**
 * Adds up the path's time by cause and client, and returns the largest share first.
 * @param {Segment[]} path
 * @param {number} own
 * @returns {{name: string, ns: number, longest: Segment}[]}
 */
function pathShares(path, own) {
	/** @type {Map<string, {name: string, ns: number, longest: Segment}>} */
	const shares = new Map();

	for (const segment of path) {
		const { cause, job, from, to } = segment;
		const other = isOnGpu(segment) && job !== own;
		const key = other ? `${cause} ${jobs.owner[job]}` : cause;
		const who = other ? `jobs of ${texts[jobs.client[job]]}` : "this job";
		const name = isOnGpu(segment) ? `${cause}: ${who}` : CAUSE_NAMES[cause] || cause;
		const share = shares.get(key) || { name, ns: 0, longest: segment };

		share.ns += to - from;
		if (to - from > share.longest.to - share.longest.from)
			share.longest = segment;
		shares.set(key, share);
	}
	return [...shares.values()].sort((a, b) => b.ns - a.ns);
}
