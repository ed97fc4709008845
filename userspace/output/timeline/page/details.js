// SPDX-License-Identifier: GPL-2.0
// Describes the selection, or the whole trace, in the upper part of the side panel.
"use strict";

/** A list shows at most this many rows at a time. */
const MAX_ROWS = 100;
const MAX_PATH_ROWS = 30;
/** The same for each of the two paths of a stutter. */
const MAX_COMPARED_ROWS = 8;

/** @type {Record<string, string>} What the length of a span means, by the kind of its track. */
const LENGTH_NAMES = {
	frames: "frame time",
	flips: "waited",
	markers: "marker alone",
	timeouts: "handler ran for",
};

/**
 * @typedef {object} Entry One line of a list.
 * @property {string} what
 * @property {string} [colour]
 * @property {string} [note]
 * @property {string} [amount]
 * @property {string} [beside] A second figure.
 * @property {string} [link] That of the item that it selects.
 * @property {() => void} [action]
 */

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function entryElement({ what, colour, note, amount, beside, action }) {
	const swatch = element("i", "swatch");
	const row = element(
		action ? "button" : "div", "row", swatch,
		element("span", "what", what, element("span", "dim", note ? ` ${note}` : "")),
		element("span", "amount", amount || ""));

	swatch.style.background = colour || "none";
	if (beside)
		row.append(element("span", "share", beside));
	if (action)
		row.addEventListener("click", action);
	return row;
}

/**
 * @param {string} heading
 * @param {Entry[]} entries
 * @param {number} [total] The length of the full list, if entries is only a part of it.
 * @returns {HTMLElement[]}
 */
function sectionElements(heading, entries, total = entries.length) {
	const title =
		total > entries.length ? `${heading} (${entries.length} of ${total})` : heading;

	return total ? [element("h3", "", title), ...entries.map(entryElement)] : [];
}

/**
 * @param {string[][]} props
 * @returns {HTMLElement}
 */
function propertiesElement(props) {
	return element("dl", "", ...props.flatMap(([key, value], i) => [
		element("dt", "", i && key === props[i - 1][0] ? "" : key),
		element("dd", "", value),
	]));
}

/**
 * @param {number} job
 * @returns {Entry}
 */
function jobEntry(job) {
	const state = texts[jobs.state[job]];
	const shown = trace.clientSpan[job] >= 0;

	return {
		what: trace.jobName(job),
		colour: brush.jobColour(job),
		note: !shown ? "filtered out" : state === "done" ? "" : state,
		amount: texts[jobs.took[job]],
		link: texts[jobs.fence[job]],
		action: shown ? () => app.goTo(app.jobItem(job)) : undefined,
	};
}

/**
 * @param {number} span
 * @returns {Entry}
 */
function spanEntry(span) {
	if (trace.jobOf(span) >= 0)
		return jobEntry(trace.jobOf(span));
	return {
		what: texts[spans.label[span]],
		colour: brush.spanColour(span),
		note: texts[tables.tracks.name[trace.trackOf(span)]],
		amount: spans.to[span] > spans.from[span] ?
			formatDuration(spans.to[span] - spans.from[span]) :
			`at ${formatTime(spans.from[span], 1e6)}`,
		link: `span=${span}`,
		action: () => app.goTo(app.spanItem(span)),
	};
}

/**
 * @param {number} frame
 * @returns {Entry}
 */
function frameEntry(frame) {
	const { frames } = tables;
	const stutter = frames.track[frame] >= 0;
	const [culprit] = frameSegments(frame, "growths");
	const seconds = (frames.from[frame] / 1e9).toFixed(2);
	const name = `${texts[frames.name[frame]]} at ${seconds} s`;
	const same = frames.same[frame] + 1;

	return {
		what: stutter ? `${frame + 1}. ${name}` : name,
		colour: stutter ? brush.segmentColour(culprit) : brush.colour("frame"),
		note: same ? `the same stall as ${same}` :
			stutter ? culprit.words : "with its jobs",
		link: `${stutter ? "stutter" : "frame"}=${frame + 1}`,
		amount: formatDuration(frames.to[frame] - frames.from[frame]),
		action: () => app.goTo(app.frameItem(frame)),
	};
}

/**
 * @param {number} job
 * @returns {HTMLElement[]}
 */
function phaseElements(job) {
	const duration = jobs.to[job] - jobs.from[job];
	const hung = texts[jobs.state[job]] === "hung";
	let rest = duration;
	/** @type {Entry[]} */
	const entries = [];

	for (let at = trace.firstPhase[job]; at < trace.firstPhase[job + 1]; at++) {
		const { name, colour } = trace.phase(at);
		const ns = tables.phases.to[at] - tables.phases.from[at];

		rest -= ns;
		entries.push({
			what: !colour && hung ? "hung on the hardware" : name,
			colour: colour ? brush.colour(colour) : brush.jobColour(job),
			amount: formatDuration(ns),
			beside: formatShare(ns / (duration || 1)),
		});
	}
	if (rest > 0)
		entries.push({
			what: "of no known phase",
			colour: brush.colour("unknown"),
			amount: formatDuration(rest),
			beside: formatShare(rest / duration),
		});
	return sectionElements("Phases", entries);
}

/**
 * @param {Segment} segment
 * @param {string} what
 * @param {number} ns
 * @param {string} beside
 * @returns {Entry}
 */
function segmentEntry(segment, what, ns, beside) {
	return {
		what, beside,
		colour: brush.segmentColour(segment),
		amount: ns ? formatDuration(ns) : "0",
		action: () => app.goToSegment(segment),
	};
}

/**
 * Lists the longest segments of a path, in time order.
 * @param {string} heading
 * @param {Segment[]} path
 * @param {number} job Whose path it is, or -1.
 * @param {number} limit
 * @returns {HTMLElement[]}
 */
function segmentElements(heading, path, job, limit) {
	const longest = [...path].sort((a, b) => b.to - b.from - (a.to - a.from))
		.slice(0, limit).sort((a, b) => a.from - b.from);

	return sectionElements(
		path.length > limit ? `${heading}: longest parts` : heading,
		longest.map(part => segmentEntry(
			part, segmentWords(part, job), part.to - part.from,
			formatShare((part.to - part.from) / pathLength(path)))),
		path.length);
}

/**
 * @param {Item} selected
 * @returns {HTMLElement[]}
 */
function pathElements({ path, job }) {
	const shares = (path.length > 5 ? pathShares(path, job) : [])
		.map(({ longest, name, ns }) => segmentEntry(
			longest, name, ns, formatShare(ns / pathLength(path))));

	return [
		...sectionElements("Where the time went", shares.slice(0, 6), shares.length),
		...segmentElements("Critical path", path, job, MAX_PATH_ROWS),
	];
}

/**
 * Draws a path as a bar, with a caption.
 * @param {string} name
 * @param {Segment[]} path
 * @param {number} full The time that fills the panel's width.
 * @returns {HTMLElement[]}
 */
function barElements(name, path, full) {
	if (!path.length)
		return [];

	const bar = element("div", "bar");
	/** @type {(time: number) => number} */
	const at = time => Math.round(500 * (time - path[0].from) / pathLength(path)) / 5;
	const stops = path.filter(part => at(part.to) > at(part.from)).map(part =>
		`${brush.segmentColour(part)} ${at(part.from)}% ${at(part.to)}%`);

	bar.style.width = `max(${100 * pathLength(path) / full}%, 2px)`;
	bar.style.background = `linear-gradient(to right, ${stops})`;
	return [element("p", "dim", `${name}, ${formatDuration(pathLength(path))}`), bar];
}

/**
 * @param {Item} selected
 * @returns {HTMLElement[]}
 */
function stutterElements({ frame, path, from }) {
	const typical = frameSegments(frame, "typical");
	const full = Math.max(pathLength(path), pathLength(typical));
	const growths = frameSegments(frame, "growths").map(part => segmentEntry(
		part, part.words || "", part.ns || 0,
		part.usual ? formatDuration(part.usual) : "0"));

	return [
		element("h2", "", `Stutter ${frame + 1}`),
		element("p", "answer", texts[tables.frames.answer[frame]]),
		...barElements(from < tables.frames.from[frame] ?
			"Late, with the slow frame before" : "Late", path, full),
		...barElements("A typical frame", typical, full),
		...sectionElements("What grew: late, and usually", growths),
		...segmentElements("Late path", path, -1, MAX_COMPARED_ROWS),
		...segmentElements("Typical path", typical, -1, MAX_COMPARED_ROWS),
	];
}

/**
 * @param {string} heading
 * @param {number[]} rows
 * @param {"job" | "on"} side
 * @returns {HTMLElement[]}
 */
function depElements(heading, rows, side) {
	const { deps } = tables;

	return sectionElements(heading, rows.slice(0, MAX_ROWS).map(dep => {
		const fence = texts[deps.fence[dep]];
		const span = trace.spanOfFence(fence);
		const note = texts[deps.note[dep]];
		/** @type {Entry} */
		let entry = { what: `fence ${fence}` };

		if (side === "job" && deps.flip[dep] >= 0)
			entry = spanEntry(deps.flip[dep]);
		else if (deps[side][dep] >= 0)
			entry = jobEntry(deps[side][dep]);
		else if (span >= 0)
			entry = { ...spanEntry(span), note };
		return { ...entry, note: note || entry.note };
	}), rows.length);
}

/**
 * @param {number} job
 * @returns {HTMLElement[]} Its heading and its properties.
 */
function jobElements(job) {
	return [
		element("h2", "", `Job ${texts[jobs.fence[job]]} took ${texts[jobs.took[job]]}`),
		propertiesElement([
			...trace.properties(jobs.facts[job]),
			["from", formatTime(jobs.from[job])],
		]),
	];
}

/**
 * @param {number} span
 * @returns {HTMLElement[]}
 */
function spanElements(span) {
	const ns = spans.to[span] - spans.from[span];
	const length = LENGTH_NAMES[layout.rowOf(span).kind] || "for";

	return [
		element("h2", "", texts[spans.label[span]]),
		propertiesElement([
			["track", texts[tables.tracks.name[trace.trackOf(span)]]],
			[ns ? "from" : "at", formatTime(spans.from[span])],
			...ns ? [[length, formatDuration(ns)]] : [],
			...trace.properties(spans.facts[span]),
		]),
	];
}

/**
 * @param {Item} selected
 * @returns {HTMLElement[]}
 */
function itemElements(selected) {
	const { job, span, frame } = selected;
	const { worst, frames } = tables;

	if (frames.track[frame] >= 0)
		return stutterElements(selected);
	if (frame >= 0)
		return [
			element("h2", "", `${texts[frames.name[frame]]}, with its jobs`),
			element("p", "answer", texts[frames.answer[frame]]),
			...pathElements(selected),
		];
	if (job < 0) {
		const about = spans.job[span] < 0 ? [] : [jobEntry(spans.job[span])];

		return [
			...spanElements(span),
			...sectionElements("Job", about),
			...depElements("Waits for", selected.waitsFor, "on"),
		];
	}

	const [heading, props] = jobElements(job);
	const rank = worst.job.indexOf(job);
	const timeouts = layout.rows.filter(row => row.kind === "timeouts")
		.flatMap(({ track }) => [...layout.spansOf(track)])
		.filter(each => spans.job[each] === job);

	return [
		heading,
		...rank < 0 ? [] : [element("p", "answer", texts[worst.answer[rank]])],
		props,
		...sectionElements("Timeouts", timeouts.map(each => spanEntry(each))),
		...phaseElements(job),
		...pathElements(selected),
		...depElements("Waits for", selected.waitsFor, "on"),
		...depElements("Waited for by", selected.waitedBy, "job"),
	];
}

/** @returns {HTMLElement[]} */
function traceElements() {
	const { about, warnings, findings, tracks } = tables;
	const streams = layout.rows.filter(row => row.kind === "frames");
	const rates = streams.slice(0, MAX_ROWS).map(({ track }) => ({
		what: texts[tracks.name[track]],
		note: texts[tracks.note[track]],
		action: () => {
			showStream(layout.rows[track]);
			app.redraw();
		},
	}));

	return [
		element("h2", "", "Summary"),
		...Array.from(findings.text, text => element("p", "answer", texts[text])),
		...Array.from(warnings.text, text => element("p", "warning", texts[text])),
		...sectionElements("Frame rates", rates, streams.length),
		element("h3", "", "This trace"),
		propertiesElement(trace.properties(about.facts[0])),
	];
}

function showDetails() {
	const { selected } = app;
	const focused = byId("details").contains(document.activeElement);

	byId("details").replaceChildren(...selected ? itemElements(selected) : traceElements());
	if (focused)
		byId("details").focus();
	byId("details").scrollTop = 0;
}
