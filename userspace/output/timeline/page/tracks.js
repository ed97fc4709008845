// SPDX-License-Identifier: GPL-2.0
// Draws the groups and their tracks.
"use strict";

/** A span narrower than this is drawn together with its neighbours. */
const MIN_SPAN_WIDTH = 3;
/** The opacity of spans that do not match the search. */
const FADED = 0.18;

/** @typedef {{x: number, width: number, y: number, height: number, alpha: number}} Box */

/**
 * @param {number} y In the layout.
 * @param {number} height
 * @returns {boolean}
 */
function onScreen(y, height) {
	return view.y(y) + height > PATH_END && view.y(y) < view.height;
}

function drawTracks() {
	const rows = layout.rows.filter(row => row.group.open && onScreen(row.y, row.height));

	for (const row of rows) {
		brush.box(brush.colour("grid"), 0, view.y(row.y + row.height) - 1, view.width, 1);
		if (row.kind === "counter")
			drawCounter(row);
		else
			row.lanes.forEach((lane, index) => drawLane(row, lane, index));
		drawFailures(row);
	}
	for (const group of layout.groups)
		if (onScreen(group.y, GROUP_HEIGHT))
			drawBand(group);
	for (const row of layout.rows)
		if (row.kind === "vblanks" && row.group.open)
			drawVblankLines(row);
		else if (row.kind === "gaps")
			shadeGaps(row);
}

/**
 * Shades the times at which events were lost, so that they do not look idle.
 * @param {Row} row
 */
function shadeGaps(row) {
	const [first, end] = trace.firstSpan.subarray(row.track);
	let shaded = view.left;

	for (let span = first; span < end; span++) {
		const from = Math.max(view.x(spans.from[span]), shaded);
		const to = view.x(spans.to[span]);

		if (to - from < 1)
			continue;
		brush.box(brush.colour("unknown"), from, 0, to - from, view.height, 0.2);
		shaded = to;
	}
}

function drawNames() {
	brush.box(brush.colour("panel"), 0, 0, view.left, view.height);
	for (const group of layout.groups) {
		if (onScreen(group.y, GROUP_HEIGHT))
			drawHeading(group);
		for (const row of group.open ? group.rows : [])
			if (onScreen(row.y, row.height))
				brush.text(row.kind === "ring" ? "text" : "dim",
					   texts[tables.tracks.name[row.track]],
					   20, view.y(row.y) + Math.min(row.height, 30) / 2,
					   view.left - 24, 0.4);
	}
	brush.box(brush.colour("rule"), view.left - 1, 0, 1, view.height);
}

/** @param {Group} group */
function drawHeading(group) {
	const { context } = brush;
	const y = view.y(group.y) + GROUP_HEIGHT / 2;

	brush.box(brush.colour("band"), 0, view.y(group.y), view.left, GROUP_HEIGHT - 1);
	if (brush.clients.has(group.owner))
		brush.box(brush.ownerColour(group.owner), 0, view.y(group.y), 4, GROUP_HEIGHT - 1);
	context.fillStyle = brush.colour("dim");
	context.fill(new Path2D(group.open ? `M7 ${y - 2}h8l-4 5z` : `M9 ${y - 4}v8l5-4z`));
	context.font = `600 ${FONT}`;
	brush.text("text", group.name, 20, y, view.left - 24);
	context.font = FONT;
}

/**
 * A closed group still shows its first track, in miniature.
 * @param {Group} group
 */
function drawBand(group) {
	const row = group.rows.find(each => each.kind !== "counter");

	brush.box(brush.colour("band"), 0, view.y(group.y), view.width, GROUP_HEIGHT - 1);
	if (!group.open && row)
		drawLane(row, row.lanes[0], 0);
}

/**
 * @param {Row} row
 * @param {Lane} lane
 * @param {number} index
 */
function drawLane(row, lane, index) {
	const { order, maxEnd } = layout;
	const { y, height } = layout.laneBox(row, index);
	const top = view.y(y);
	let at = firstAbove(maxEnd, lane.begin, lane.end, view.from - 1);

	while (at < lane.end && spans.from[order[at]] <= view.to) {
		const span = order[at];
		const x = view.x(spans.from[span]);
		const end = view.x(spans.to[span]);
		const wide = end - x >= MIN_SPAN_WIDTH;
		// Only in the last lane of a deep track do spans overlap.
		const overlaps = at + 1 < lane.end && spans.from[order[at + 1]] < spans.to[span];
		// Handle all the spans that fall on the same pixels together.
		const until = !wide ? view.time(Math.floor(x) + 2) :
			spans.to[span] + (overlaps ? MIN_SPAN_WIDTH * view.nsPerPixel : 0);
		const next = firstAbove(maxEnd, at + 1, lane.end, until);
		const after = next < lane.end ? spans.from[order[next]] : view.to;
		const room = view.x(after) - x;
		const alpha = app.search.fades(at, wide ? at + 1 : next) ? FADED : 1;
		const box = { x, width: end - x, y: top, height, alpha };

		if (!wide)
			drawCluster({ begin: at, end: next }, box);
		else if (row.kind === "jobs")
			drawPhases(spans.job[span], box);
		else
			drawSpan(span, box);
		if (!wide && row.kind === "markers" && height >= 11 && next === at + 1 &&
		    room > 50)
			brush.text("dim", texts[spans.label[span]], x + 5,
				   top + height / 2, room - 10);
		at = end > view.width ? lane.end : next;
	}
}

/**
 * Draws a sleep as a line, a sum as high as its share of running, and all else in full.
 * @param {number} span
 * @param {Box} box
 */
function drawPlain(span, { x, width, y, height, alpha }) {
	const colour = brush.spanColour(span);
	const bar = Math.max(1, height * layout.busyShare(span));
	const style = texts[spans.style[span]];
	const top = y + (style === "sleeping" ? Math.floor(height / 2) : height - bar);

	if (style === "summed")
		brush.box(colour, x, y, width, height, alpha / 4);
	brush.box(colour, x, top, width, bar, alpha);
}

/**
 * Draws a run of narrow spans as one box. Its opacity shows how busy that time was, and its
 * colour is that of the span in the middle of the busy time.
 * @param {Lane} run
 * @param {Box} box That of the first.
 */
function drawCluster({ begin, end }, box) {
	const { order, busy, maxEnd } = layout;
	const ns = busy[end] - busy[begin];
	const middle = ns ? firstAbove(busy, begin + 1, end, busy[begin] + ns / 2) - 1 : begin;
	const x = Math.floor(box.x);
	const width = Math.max(1, Math.round(view.x(maxEnd[end - 1])) - x);
	const busyAlpha = ns ? Math.min(1, 0.45 + ns / view.nsPerPixel / width) : 1;

	drawPlain(order[middle], { ...box, x, width, alpha: Math.min(box.alpha, busyAlpha) });
}

/**
 * @param {number} span
 * @param {Box} box
 */
function drawSpan(span, box) {
	const job = trace.jobOf(span);
	const style = texts[spans.style[span]];
	const name = style === "frame" ? formatDuration(spans.to[span] - spans.from[span]) :
		job >= 0 ? trace.jobName(job) : texts[spans.label[span]];
	const asleep = style === "sleeping";
	const width = asleep ? box.width : box.width - 0.7;

	drawPlain(span, { ...box, width });
	if (style === "gap" || style === "stopped" || (job >= 0 &&
	    trace.phase(trace.firstPhase[job + 1] - 1) === PHASES.device))
		brush.box(brush.stripes, box.x, box.y, width, box.height, box.alpha);
	if (!asleep && box.width > (style === "frame" ? 54 : 28))
		drawLabel(name, box, style === "summed" ? "text" : "ink");
}

/**
 * @param {string} text
 * @param {Box} box
 */
function drawLabel(text, { x, width, y, height, alpha }, colour = "ink") {
	const left = Math.max(x, view.left) + 4;

	if (height >= 11 && alpha === 1)
		brush.text(colour, text, left, y + height / 2,
			   Math.min(x + width, view.width) - left - 3);
}

/**
 * Draws waits as thin bars, time on the hardware as thick ones, and the rest as a line.
 * @param {number} job
 * @param {Box} box
 */
function drawPhases(job, box) {
	const { x, y, height, alpha } = box;
	const inset = Math.floor(height * 0.3);
	const colour = brush.jobColour(job);

	brush.box(brush.colour("dim"), x, y + Math.floor(height / 2), box.width, 1, alpha);
	for (let at = trace.firstPhase[job]; at < trace.firstPhase[job + 1]; at++) {
		const waiting = trace.phase(at).colour;
		const from = view.x(tables.phases.from[at]);
		const width = view.x(tables.phases.to[at]) - from;

		if (waiting) {
			brush.box(brush.colour(waiting), from, y + inset, width,
				  height - 2 * inset, alpha);
			continue;
		}
		brush.box(colour, from, y, Math.max(width - 0.7, 1), height, alpha);
		if (trace.phase(at) === PHASES.device)
			brush.box(brush.stripes, from, y, width, height, alpha);
		drawLabel(texts[jobs.fence[job]], { ...box, x: from, width });
	}
	brush.box(colour, x, y + 1, 1, height - 2, alpha);
}

/**
 * Marks failed jobs with triangles, which stay visible at any zoom.
 * @param {Row} row
 */
function drawFailures(row) {
	const { context } = brush;
	const y = view.y(row.y);
	let last = -Infinity;

	context.fillStyle = brush.colour("timeout");
	for (const span of row.failures) {
		const x = view.x(spans.to[span]);

		if (Math.abs(x - last) < 4)
			continue;
		context.fill(new Path2D(`M${x - 4} ${y}h8l-4 6z`));
		last = x;
	}
}

/**
 * Each pixel shows the highest and the lowest value in it, so that no spike is lost.
 * @param {Row} row
 */
function drawCounter(row) {
	const { begin, end } = row.lanes[0];
	const scale = (row.laneHeight - 1) / (row.high - row.low || 1);
	const zero = view.y(row.y) + ROW_PADDING + row.high * scale;
	const middle = view.y(row.y + row.height / 2);
	const alpha = app.search.query ? FADED : 0.75;

	for (let at = firstAbove(spans.to, begin, end, view.from); at < end;) {
		const x = Math.floor(view.x(spans.from[at]));
		const until = view.time(x + 1);
		let [low, high] = [0, 0];

		if (x > view.width)
			break;
		do {
			low = Math.min(low, row.values[at - begin]);
			high = Math.max(high, row.values[at - begin]);
		} while (++at < end && spans.to[at] < until);
		brush.box(brush.colour("counter"), x, zero - high * scale,
			  Math.max(1, Math.floor(view.x(spans.to[at - 1])) - x),
			  Math.max((high - low) * scale, 0.5), alpha);

		const left = Math.max(x, view.left) + 3;
		const value = String(high || low || "");

		if (view.x(spans.to[at - 1]) - left > Math.max(22, 7 * value.length))
			brush.text("text", value, left, middle, view.width);
	}
}

/**
 * Draws a line through all tracks at each vblank, unless they would be too dense.
 * @param {Row} row
 */
function drawVblankLines(row) {
	const { begin, end } = row.lanes[0];
	const first = firstAbove(spans.from, begin, end, view.from);
	const last = firstAbove(spans.from, first, end, view.to);

	if ((last - first) * 24 > view.width - view.left)
		return;
	for (let span = first; span < last; span++)
		brush.box(brush.colour("vblank"), Math.floor(view.x(spans.from[span])),
			  PATH_END, 1, view.height, 0.35);
}
