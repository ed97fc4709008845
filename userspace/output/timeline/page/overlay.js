// SPDX-License-Identifier: GPL-2.0
// Draws on top of the tracks: the selection, its arrows and critical path, and the top strips.
"use strict";

const OVERVIEW_BINS = 400;
const MAX_ARROWS = 200;

/** @typedef {{ns: number, colour: string}} Bin A bar of the overview. */

/** @type {Row | undefined} The stream that the overview shows. */
let stream;
/** @type {Bin[]} The longest frame in each or, with no stream, the slowest job. */
let bins = [];

/** @param {Row | undefined} row The overview changes only if this is a track of frames. */
function showStream(row) {
	if (bins.length && (row === stream || row?.kind !== "frames"))
		return;
	stream = row;
	bins = Array(OVERVIEW_BINS).fill({ ns: 0, colour: "queue" });

	const scale = OVERVIEW_BINS / (trace.to - trace.from);
	/** @type {(time: number) => number} */
	const binOf = time => clamp(Math.floor((time - trace.from) * scale), 0, OVERVIEW_BINS - 1);
	const rows = stream ? [stream] : layout.rows.filter(each => each.kind === "jobs");

	for (const { track } of rows)
		for (const span of layout.spansOf(track)) {
			const [from, to] = [spans.from[span], spans.to[span]];
			const style = texts[spans.style[span]];
			const colour = style === "stutter" ? style : "queue";

			for (let at = binOf(from); at <= binOf(stream ? to : from); at++)
				if (style !== "pause" && to - from > bins[at].ns)
					bins[at] = { ns: to - from, colour };
		}
}

/** @returns {{frame: number, left: number, right: number}[]} Worst first. */
function stutterMarks() {
	const { frames } = tables;

	return [...frames.track.keys()]
		.filter(frame => stream && frames.track[frame] === stream.track)
		.map(frame => ({
			frame,
			left: app.overview.x(frames.from[frame]),
			right: app.overview.x(frames.to[frame]),
		}));
}

/** @returns {{step: number, times: number[]}} Round times, far enough apart to label. */
function axisTicks() {
	const least = view.nsPerPixel * 100;
	const power = 10 ** Math.floor(Math.log10(least));
	const step = power * ([1, 2, 5].find(factor => power * factor >= least) || 10);
	const first = Math.ceil(view.from / step);
	const length = clamp(Math.floor(view.to / step) - first + 1, 0, 100);

	return { step, times: Array.from({ length }, (_, i) => (first + i) * step) };
}

function drawGrid() {
	for (const time of axisTicks().times)
		brush.box(brush.colour("grid"), Math.floor(view.x(time)), 0, 1, view.height);
}

function drawSelection() {
	const { selected } = app;

	if (!selected)
		return;
	if (selected.path.length) {
		const [from, to] = [view.x(selected.from), view.x(selected.to)];

		brush.box(brush.colour("back"), 0, 0, from, view.height, 0.35);
		brush.box(brush.colour("back"), to, 0, view.width, view.height, 0.35);
	}

	for (const span of selected.outlined.filter(each => each >= 0)) {
		const { y, height } = layout.spanBox(span);
		const x = view.x(spans.from[span]);

		Object.assign(brush.context, { strokeStyle: brush.colour("accent"), lineWidth: 2 });
		brush.context.strokeRect(x - 1, view.y(y) - 1,
					 view.x(spans.to[span]) - x + 2, height + 2);
	}
	drawPath(selected.path);
	for (const dep of selected.waitsFor.slice(0, MAX_ARROWS))
		drawArrow(dep, []);
	for (const dep of selected.waitedBy.slice(0, MAX_ARROWS))
		drawArrow(dep, [4, 3]);
}

/**
 * Underlines each segment on its track. Skips those that are too short to see.
 * @param {Segment[]} path
 */
function drawPath(path) {
	let before = NaN;

	for (const segment of path) {
		const from = view.x(segment.from);
		const to = view.x(segment.to);
		const span = to - from >= 2 ? trace.spanOfSegment(segment) : -1;

		if (span < 0)
			continue;

		const box = layout.spanBox(span);
		const y = view.y(box.y + box.height);

		brush.box(brush.colour("path"), from, y, to - from, 3);
		if (!Number.isNaN(before))
			brush.box(brush.colour("path"), Math.floor(from), before, 1,
				  y - before, 0.25);
		before = y;
	}
}

/**
 * Draws an arrow from the end of a dependency to the job's start on the hardware, or to the
 * end of the flip.
 * @param {number} dep
 * @param {number[]} dashes
 */
function drawArrow(dep, dashes) {
	const { context } = brush;
	const { deps } = tables;
	const source = deps.on[dep] >= 0 ? trace.spanOf(deps.on[dep]) :
		trace.spanOfFence(texts[deps.fence[dep]]);
	const job = deps.job[dep];
	const target = job < 0 ? deps.flip[dep] : trace.spanOf(job);

	if (source < 0 || target < 0)
		return;

	const [y0, y1] = [source, target].map(span => {
		const { y, height } = layout.spanBox(span);

		return view.y(y + height / 2);
	});
	const x0 = view.x(spans.to[source]);
	const x1 = view.x(spans[trace.ringSpan[job] >= 0 ? "from" : "to"][target]);
	const bend = clamp(Math.abs(x1 - x0) / 2, 30, 80);
	const lift = y0 === y1 ? 24 : 0;

	context.strokeStyle = context.fillStyle = brush.colour("accent");
	context.lineWidth = 1.5;
	context.setLineDash(dashes);
	context.stroke(new Path2D(`M${x0} ${y0}C${x0 + bend} ${y0 - lift} ` +
				  `${x1 - bend} ${y1 - lift} ${x1 - 5} ${y1}`));
	context.setLineDash([]);
	context.fill(new Path2D(`M${x1} ${y1}l-8-4.5v9z` +
				`M${x0 - 3} ${y0}a3 3 0 1 0 6 0a3 3 0 1 0-6 0`));
}

function drawMeasure() {
	const { measure } = app;

	if (!measure)
		return;

	const [from, to] = [measure.from, measure.to].map(time =>
		Math.max(view.x(time), view.left));
	const label = formatDuration(measure.to - measure.from);
	const width = brush.context.measureText(label).width + 12;
	const x = clamp((from + to - width) / 2, view.left, view.width - width);

	brush.box(brush.colour("accent"), from, OVERVIEW_END, to - from, view.height, 0.14);
	brush.box(brush.colour("accent"), x, OVERVIEW_END + 2, width, 16);
	brush.text("back", label, x + 6, OVERVIEW_END + 10, width);
}

function drawStrips() {
	const { tracks } = tables;
	const highest = formatDuration(Math.max(...bins.map(bin => bin.ns)));
	/** @type {[string, number][]} */
	const names = [
		[stream ? texts[tracks.name[stream.track]] : "slowest jobs", 16],
		[stream ? texts[tracks.note[stream.track]] : "", 32],
		[`whole trace, up to ${highest}`, 48],
		[`${formatDuration(view.to - view.from)} in view`, AXIS_END - 10],
		["critical path", PATH_END - 13],
	];

	brush.box(brush.colour("panel"), 0, 0, view.width, PATH_END);
	drawOverview();
	drawAxis();
	drawPathStrip();
	drawMeasure();
	brush.box(brush.colour("panel"), 0, 0, view.left, PATH_END);
	names.forEach(([name, y], i) =>
		brush.text(i ? "dim" : "text", name, 8, y, view.left - 12, i ? 0 : 0.5));
	for (const end of [OVERVIEW_END, AXIS_END, PATH_END])
		brush.box(brush.colour("rule"), 0, end - 1, view.width, 1);
	brush.box(brush.colour("rule"), view.left - 1, 0, 1, PATH_END);
}

function drawOverview() {
	// An even stream should not fill the graph.
	const highest = Math.max(1, ...bins.map(({ ns, colour }) =>
		stream && colour !== "stutter" ? 2 * ns : ns));
	const width = (view.width - view.left) / OVERVIEW_BINS;
	const from = app.overview.x(view.from);
	const length = Math.max(app.overview.x(view.to) - from, 2);

	bins.forEach(({ ns, colour }, bin) => {
		const height = Math.ceil(ns / highest * (OVERVIEW_END - 16));

		brush.box(brush.colour(colour), Math.floor(view.left + bin * width),
			  OVERVIEW_END - 1 - height, Math.ceil(width), height);
	});
	brush.box(brush.colour("accent"), from, 0, length, OVERVIEW_END, 0.14);
	brush.box(brush.colour("accent"), from, 0, 1, OVERVIEW_END);
	brush.box(brush.colour("accent"), from + length - 1, 0, 1, OVERVIEW_END);

	/** @type {number[]} */
	const taken = [];

	for (const { frame, left, right } of stutterMarks()) {
		const x = clamp((left + right) / 2 - 4, view.left + 2, view.width - 16);

		if (taken.some(other => Math.abs(other - x) < 16))
			continue;
		brush.text("text", String(frame + 1), x, 8, 24);
		taken.push(x);
	}
}

function drawAxis() {
	const { step, times } = axisTicks();

	for (const time of times) {
		const x = Math.floor(view.x(time));

		brush.box(brush.colour("rule"), x, OVERVIEW_END, 1, AXIS_END - OVERVIEW_END);
		brush.text("dim", formatTime(time, step), x + 4,
			   (OVERVIEW_END + AXIS_END) / 2, 120);
	}
}

function drawPathStrip() {
	const { selected } = app;
	const [y, height] = [AXIS_END + 3, PATH_END - AXIS_END - 7];

	if (!selected || !selected.path.length) {
		brush.text("dim", "Click a stutter or a job to see where its time went.",
			   view.left + 8, y + height / 2, view.width);
		return;
	}
	for (const segment of selected.path) {
		const from = view.x(segment.from);
		const to = view.x(segment.to);
		const left = Math.max(from, view.left) + 4;

		// Of many narrow segments, draw those that cross a pixel boundary.
		if (Math.floor(from) === Math.floor(to))
			continue;
		brush.box(brush.segmentColour(segment), from, y,
			  Math.max(to - from - 0.7, 1), height);
		if (segment.cause === "device" || segment.cause === "unknown" ||
		    segment.detail === "stopped")
			brush.box(brush.stripes, from, y, to - from, height);
		if (to - left > 25)
			brush.text("ink", segmentWords(segment, selected.job),
				   left, y + height / 2, to - left - 3);
	}
}
