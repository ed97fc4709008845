// SPDX-License-Identifier: GPL-2.0
// Fills the side panel, with details of the selection and lists to pick from, and the tooltips.
"use strict";

/** A list shows at most this many rows at a time. */
const MAX_ROWS = 100;
const MAX_PATH_ROWS = 30;

/**
 * @typedef {object} Entry One line of a list.
 * @property {string} what
 * @property {string} [colour]
 * @property {string} [note]
 * @property {string} [amount]
 * @property {number} [share] From 0 to 1.
 * @property {() => void} [action]
 */

/** @typedef {{length: number, entry: (index: number) => Entry}} List */

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function entryElement({ what, colour, note, amount, share, action }) {
	const swatch = element("i", "swatch");
	const row = element(
		action ? "button" : "div", "row", swatch,
		element("span", "what", what, element("span", "dim", note ? ` ${note}` : "")),
		element("span", "amount", amount || ""));

	swatch.style.background = colour || "none";
	if (share !== undefined)
		row.append(element("span", "share", formatShare(share)));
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

class Panel {
	/** @param {App} app */
	constructor(app) {
		this.app = app;
		this.trace = app.trace;
		this.brush = app.brush;
		this.tab = "Slowest jobs";
		/** The index of the list entry that was visited last. */
		this.cursor = -1;
	}

	/**
	 * @param {number} job
	 * @returns {string}
	 */
	latency(job) {
		const { jobs } = this.trace;
		const ns = jobs.to[job] - jobs.from[job];

		if (jobs.whole[job])
			return formatDuration(ns);
		return ns ? `over ${formatDuration(ns)}` : "an unknown time";
	}

	/**
	 * @param {number} job
	 * @returns {Entry}
	 */
	jobEntry(job) {
		const { trace } = this;
		const state = trace.texts[trace.jobs.state[job]];
		const shown = trace.clientSpan[job] >= 0;

		return {
			what: trace.jobName(job),
			colour: this.brush.jobColour(job),
			note: !shown ? "filtered out" : state === "done" ? "" : state,
			amount: this.latency(job),
			action: shown ? () => this.app.goTo(this.app.jobItem(job)) : undefined,
		};
	}

	/**
	 * @param {number} span
	 * @returns {Entry}
	 */
	spanEntry(span) {
		const { trace, trace: { spans } } = this;

		if (trace.jobOf(span) >= 0)
			return this.jobEntry(trace.jobOf(span));
		return {
			what: trace.texts[spans.label[span]],
			colour: this.brush.spanColour(span),
			note: trace.texts[trace.tables.tracks.name[trace.trackOf(span)]],
			amount: spans.to[span] > spans.from[span] ?
				formatDuration(spans.to[span] - spans.from[span]) : "",
			action: () => this.app.goTo(this.app.spanItem(span)),
		};
	}

	/**
	 * @param {number} frame
	 * @returns {Entry}
	 */
	frameEntry(frame) {
		const { texts, tables: { frames } } = this.trace;

		return {
			what: texts[frames.name[frame]],
			colour: this.brush.colour("marker"),
			note: `at ${formatTime(frames.from[frame], 1e6)}`,
			amount: formatDuration(frames.to[frame] - frames.from[frame]),
			action: () => this.app.goTo(this.app.frameItem(frame)),
		};
	}

	/** @returns {Record<string, List>} */
	lists() {
		const { search: { found }, failures } = this.app;
		const { worst, frames } = this.trace.tables;
		/** @type {(spans: number[]) => List} */
		const listOf = all => ({ length: all.length, entry: i => this.spanEntry(all[i]) });

		return {
			"Slowest jobs": { ...worst, entry: i => this.jobEntry(worst.job[i]) },
			"Slowest frames": { ...frames, entry: i => this.frameEntry(i) },
			"Failed": listOf(failures),
			"Matches": listOf(found),
		};
	}

	/** @param {string} tab */
	openTab(tab) {
		this.tab = tab;
		this.cursor = -1;
		this.showList();
		byId("list").scrollTop = 0;
	}

	showList() {
		const lists = this.lists();
		const { length, entry } = lists[this.tab];
		const first = Math.floor(Math.max(this.cursor, 0) / MAX_ROWS) * MAX_ROWS;
		const rows = Array.from({ length: Math.min(length - first, MAX_ROWS) }, (_, i) => {
			const row = entryElement(
				{ ...entry(first + i), action: () => this.goTo(first + i) });

			row.classList.toggle("current", first + i === this.cursor);
			return row;
		});

		if (this.tab === "Matches")
			rows.unshift(element("p", "dim", formatCount(length, "match", "matches")));
		if (first + MAX_ROWS < length)
			rows.push(entryElement({
				what: "More\u2026",
				action: () => this.goTo(first + MAX_ROWS)
			}));
		byId("list").replaceChildren(...rows);
		byId("tabs").replaceChildren(...Object.keys(lists)
			.filter(tab => lists[tab].length || tab === this.tab)
			.map(tab => this.tabElement(tab)));
	}

	/**
	 * @param {string} tab
	 * @returns {HTMLElement}
	 */
	tabElement(tab) {
		const button = element("button", tab === this.tab ? "current" : "", tab);

		button.addEventListener("click", () => this.openTab(tab));
		return button;
	}

	/** @param {number} index An index into the open list. It wraps around. */
	goTo(index) {
		const { length, entry } = this.lists()[this.tab];

		if (!length)
			return;
		this.cursor = (index + length) % length;

		const { action } = entry(this.cursor);

		if (action)
			action();
		this.showList();
		for (const row of byId("list").querySelectorAll(".current"))
			row.scrollIntoView({ block: "nearest" });
	}

	/** @param {1 | -1} direction */
	step(direction) {
		this.goTo(direction < 0 && this.cursor < 0 ? -1 : this.cursor + direction);
	}

	/**
	 * @param {number} job
	 * @returns {HTMLElement[]}
	 */
	phaseElements(job) {
		const { trace, brush, trace: { jobs, tables: { phases } } } = this;
		const duration = jobs.to[job] - jobs.from[job];
		let rest = duration;
		/** @type {Entry[]} */
		const entries = [];

		for (let at = trace.firstPhase[job]; at < trace.firstPhase[job + 1]; at++) {
			const { name, colour } = trace.phase(at);
			const ns = phases.to[at] - phases.from[at];

			rest -= ns;
			entries.push({
				what: name,
				colour: colour ? brush.colour(colour) : brush.jobColour(job),
				amount: formatDuration(ns),
				share: ns / (duration || 1),
			});
		}
		if (rest > 0)
			entries.push({
				what: "of no known phase",
				colour: brush.colour("unknown"),
				amount: formatDuration(rest),
				share: rest / duration,
			});
		return sectionElements("Phases", entries);
	}

	/**
	 * @param {Item} selected
	 * @returns {HTMLElement[]}
	 */
	pathElements({ path, job, from, to }) {
		const { trace, app } = this;
		/** @type {(what: string, ns: number, segment: Segment) => Entry} */
		const entry = (what, ns, segment) => ({
			what,
			colour: this.brush.segmentColour(segment),
			amount: formatDuration(ns),
			share: ns / (to - from),
			action: () => app.goToSegment(segment),
		});
		const longest = [...path].sort((a, b) => b.to - b.from - (a.to - a.from))
			.slice(0, MAX_PATH_ROWS).sort((a, b) => a.from - b.from);
		const parts = longest.map(part =>
			entry(segmentWords(trace, part, job), part.to - part.from, part));
		const shares = (path.length > 5 ? pathShares(trace, path, job) : []).map(share =>
			entry(share.name, share.ns, share.longest));
		const heading = parts.length < path.length ? "Critical path: the longest parts" :
			"Critical path";

		return [
			...sectionElements("Where the time went", shares.slice(0, 6),
					   shares.length),
			...sectionElements(heading, parts, path.length),
		];
	}

	/**
	 * @param {string} heading
	 * @param {number[]} rows
	 * @param {"job" | "on"} side
	 * @returns {HTMLElement[]}
	 */
	depElements(heading, rows, side) {
		const { trace, trace: { texts, tables: { deps } } } = this;

		return sectionElements(heading, rows.slice(0, MAX_ROWS).map(dep => {
			const fence = texts[deps.fence[dep]];
			const span = trace.spanOfFence(fence);
			const note = texts[deps.note[dep]];
			/** @type {Entry} */
			let entry = { what: `fence ${fence}` };

			if (deps[side][dep] >= 0)
				entry = this.jobEntry(deps[side][dep]);
			else if (span >= 0)
				entry = { ...this.spanEntry(span), note };
			return { ...entry, note: note || entry.note };
		}), rows.length);
	}

	/**
	 * @param {number} job
	 * @returns {HTMLElement[]} Its heading and its properties.
	 */
	jobElements(job) {
		const { trace, trace: { jobs } } = this;

		return [
			element("h2", "",
				`Job ${trace.texts[jobs.fence[job]]} took ${this.latency(job)}`),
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
	spanElements(span) {
		const { trace, trace: { texts, spans } } = this;
		const ns = spans.to[span] - spans.from[span];

		return [
			element("h2", "", texts[spans.label[span]]),
			propertiesElement([
				["track", texts[trace.tables.tracks.name[trace.trackOf(span)]]],
				[ns ? "from" : "at", formatTime(spans.from[span])],
				...ns ? [["for", formatDuration(ns)]] : [],
				...trace.properties(spans.facts[span]),
			]),
		];
	}

	/**
	 * @param {Item} selected
	 * @returns {HTMLElement[]}
	 */
	itemElements(selected) {
		const { job, span, frame } = selected;
		const { texts, spans, tables: { worst, frames } } = this.trace;

		if (frame >= 0)
			return [
				element("h2", "", texts[frames.name[frame]]),
				element("p", "answer", texts[frames.answer[frame]]),
				...this.pathElements(selected),
			];
		if (job < 0) {
			const about = spans.job[span] < 0 ? [] : [this.jobEntry(spans.job[span])];

			return [...this.spanElements(span), ...sectionElements("Job", about)];
		}

		const [heading, props] = this.jobElements(job);
		const rank = worst.job.indexOf(job);

		return [
			heading,
			...rank < 0 ? [] : [element("p", "answer", texts[worst.answer[rank]])],
			props,
			...this.phaseElements(job),
			...this.pathElements(selected),
			...this.depElements("Waits for", selected.waitsFor, "on"),
			...this.depElements("Waited for by", selected.waitedBy, "job"),
		];
	}

	/** @returns {HTMLElement[]} */
	traceElements() {
		const { trace, trace: { texts, tables: { about, warnings, worst } } } = this;

		return [
			element("h2", "", worst.length ? "The slowest job" : "This trace"),
			...worst.length ? [element("p", "answer", texts[worst.answer[0]])] : [],
			...Array.from(warnings.text, text => element("p", "warning", texts[text])),
			propertiesElement(trace.properties(about.facts[0])),
		];
	}

	showDetails() {
		const { selected } = this.app;

		byId("details").replaceChildren(...selected ? this.itemElements(selected) :
						this.traceElements());
		byId("details").scrollTop = 0;
	}

	/**
	 * @param {Hit} hit
	 * @returns {HTMLElement[]}
	 */
	tipElements({ span, segment, row, group }) {
		const { trace, trace: { texts, tables: { tracks } }, app: { selected } } = this;

		if (segment && selected)
			return [
				element("h2", "", segmentWords(trace, segment, selected.job)),
				element("p", "", formatDuration(segment.to - segment.from)),
			];
		if (span !== undefined) {
			const job = trace.jobOf(span);

			return job < 0 ? this.spanElements(span) :
				[...this.jobElements(job), ...this.phaseElements(job)];
		}
		if (!row)
			return group ? [element("h2", "", group.name)] : [];

		const folded = tracks.lanes[row.track] - MAX_LANES + 1;

		return [
			element("h2", "", texts[tracks.name[row.track]]),
			element("p", "", texts[tracks.note[row.track]]),
			element("p", "", folded > 1 ? `The last lane stands for ${folded}.` : ""),
		];
	}

	/**
	 * @param {Hit} hit
	 * @param {number} x In the window.
	 * @param {number} y
	 */
	showTip(hit, x, y) {
		const tip = byId("tip");

		tip.replaceChildren(...this.tipElements(hit));
		tip.hidden = !tip.firstChild;
		tip.style.left = `${clamp(x + 14, 0, innerWidth - tip.offsetWidth - 4)}px`;
		tip.style.top = `${y + 18 + tip.offsetHeight < innerHeight ? y + 18 :
			Math.max(0, y - tip.offsetHeight - 8)}px`;
	}
}
