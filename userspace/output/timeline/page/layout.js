// SPDX-License-Identifier: GPL-2.0
// Computes the vertical position of each track, and indexes its lanes so that the time to draw
// depends on the number of pixels and not on the number of spans.
"use strict";

const GROUP_HEIGHT = 21;
const ROW_PADDING = 2;
/** Any further lanes are drawn on top of each other in the last one. */
const MAX_LANES = 16;

/**
 * @typedef {object} Lane A range of indices into Layout.order.
 * @property {number} begin
 * @property {number} end
 */

/**
 * @typedef {object} Row
 * @property {number} track
 * @property {string} kind
 * @property {Group} group
 * @property {Lane[]} lanes
 * @property {number} laneHeight
 * @property {number} y
 * @property {number} height
 * @property {number[]} failures The spans of jobs that failed.
 * @property {Float64Array} values The samples, if the track is a counter.
 * @property {number} low The range of the values, extended to include zero.
 * @property {number} high
 */

/**
 * @typedef {object} Group
 * @property {string} name
 * @property {string} kind
 * @property {number} owner
 * @property {Row[]} rows
 * @property {boolean} open At first, all but those of kind "process" are.
 * @property {number} y
 */

class Layout {
	constructor() {
		const { groups, tracks } = tables;

		/** Spans sorted by track, lane and start. The next two arrays parallel it. */
		this.order = new Int32Array(spans.length);
		/** The latest end time among the spans of the lane up to this one. */
		this.maxEnd = new Float64Array(spans.length);
		/** The total duration of all earlier spans, weighted by busyShare(). */
		this.busy = new Float64Array(spans.length + 1);
		/** @type {Group[]} */
		this.groups = [];
		/** @type {Row[]} Indexed by track. */
		this.rows = [];
		this.height = 0;

		for (let track = 0; track < tracks.length; track++) {
			const at = tracks.group[track];

			if (!track || at !== tracks.group[track - 1])
				this.groups.push({
					name: texts[groups.name[at]],
					kind: texts[groups.kind[at]],
					owner: groups.owner[at],
					rows: [],
					open: false,
					y: 0,
				});
			this.addRow(track, this.groups[this.groups.length - 1]);
		}
	}

	/**
	 * @param {number} track
	 * @param {Group} group
	 */
	addRow(track, group) {
		const { tracks } = tables;
		const kind = texts[tracks.kind[track]];
		const lanes = this.indexLanes(track, clamp(tracks.lanes[track], 1, MAX_LANES));
		const room = kind === "markers" ? 150 : 80;
		const laneHeight = kind === "counter" ? 16 :
			kind === "ring" && lanes.length === 1 ? 26 :
			clamp(Math.floor(room / lanes.length), 5, 15);
		const [first, end] = trace.firstSpan.subarray(track);
		const values = spans.label.subarray(first, kind === "counter" ? end : first)
			.map(label => Number(texts[label]));
		/** @type {Row} */
		const row = {
			track, kind, group, lanes, laneHeight, values,
			y: 0,
			height: lanes.length * laneHeight + 2 * ROW_PADDING,
			failures: [],
			low: values.reduce((a, b) => Math.min(a, b), 0),
			high: values.reduce((a, b) => Math.max(a, b), 0),
		};

		if (kind === "ring" || kind === "jobs")
			for (let span = first; span < end; span++)
				if (trace.failed(spans.job[span]))
					row.failures.push(span);
		group.rows.push(row);
		this.rows.push(row);
	}

	/**
	 * @param {number} track
	 * @param {number} count
	 * @returns {Lane[]}
	 */
	indexLanes(track, count) {
		const { order, maxEnd, busy } = this;
		const [first, end] = trace.firstSpan.subarray(track);
		const lanes = [];
		let at = first;

		for (let lane = 0; lane < count; lane++) {
			const begin = at;

			for (let span = first; span < end; span++) {
				if (Math.min(spans.lane[span], count - 1) !== lane)
					continue;

				const [from, to] = [spans.from[span], spans.to[span]];

				order[at] = span;
				maxEnd[at] = at > begin ? Math.max(maxEnd[at - 1], to) : to;
				busy[at + 1] = busy[at] + this.busyShare(span) * (to - from);
				at++;
			}
			lanes.push({ begin, end: at });
		}
		return lanes;
	}

	/**
	 * @param {number} span
	 * @returns {number} 0 for a sleep, the share of running for a sum, and else 1.
	 */
	busyShare(span) {
		if (texts[spans.style[span]] === "summed")
			return parseInt(texts[spans.label[span]]) / 100;
		return Number(texts[spans.style[span]] !== "sleeping");
	}

	/** @param {number} track */
	spansOf(track) {
		return this.order.subarray(trace.firstSpan[track], trace.firstSpan[track + 1]);
	}

	/** Sets every y coordinate. Call it after opening or closing a group. */
	arrange() {
		let y = 0;

		for (const group of this.groups) {
			group.y = y;
			y += GROUP_HEIGHT;
			for (const row of group.rows) {
				row.y = group.open ? y : group.y;
				y += group.open ? row.height : 0;
			}
		}
		this.height = y;
	}

	/**
	 * @param {number} span
	 * @returns {Row}
	 */
	rowOf(span) {
		return this.rows[trace.trackOf(span)];
	}

	/**
	 * Returns the position of a lane, or of the group's heading if the group is closed.
	 * @param {Row} row
	 * @param {number} lane
	 * @returns {{y: number, height: number}}
	 */
	laneBox(row, lane) {
		if (!row.group.open)
			return { y: row.y + 4, height: GROUP_HEIGHT - 8 };

		const above = Math.min(lane, row.lanes.length - 1) * row.laneHeight;

		return { y: row.y + ROW_PADDING + above, height: row.laneHeight - 1 };
	}

	/**
	 * @param {number} span
	 * @returns {{y: number, height: number}}
	 */
	spanBox(span) {
		return this.laneBox(this.rowOf(span), spans.lane[span]);
	}

	/**
	 * @param {number} y
	 * @returns {{group?: Group, row?: Row}} No row on a heading, and no group past the end.
	 */
	at(y) {
		const group = this.groups.filter(each => each.y <= y).pop();

		if (!group || y >= this.height)
			return {};
		if (y < group.y + GROUP_HEIGHT)
			return { group };
		return { group, row: group.rows.find(row => y < row.y + row.height) };
	}

	/**
	 * Returns the span at a point, or the nearest one within the slack, or -1.
	 * @param {Row} row
	 * @param {number} y
	 * @param {number} time
	 * @param {number} slack
	 * @returns {number}
	 */
	spanAt(row, y, time, slack) {
		const index = Math.floor((y - row.y - ROW_PADDING) / row.laneHeight);
		const lane = row.lanes[clamp(index, 0, row.lanes.length - 1)];
		const next = firstAbove(this.maxEnd, lane.begin, lane.end, time);
		let best = -1;

		for (let at = Math.max(next - 1, lane.begin); at <= next && at < lane.end; at++) {
			const span = this.order[at];
			const distance = Math.max(spans.from[span] - time, time - spans.to[span]);

			if (distance <= slack)
				[best, slack] = [span, distance];
		}
		return best;
	}
}
