// SPDX-License-Identifier: GPL-2.0
// Connects the parts of the page, and holds the selection.
"use strict";

/**
 * @typedef {object} Item A job, a stutter or frame, or another span. Two of those indices are -1.
 * @property {number} job
 * @property {number} frame
 * @property {number} span
 * @property {string} link Names it in the address.
 * @property {number} from
 * @property {number} to
 * @property {number[]} outlined Its spans, or a stutter's culprit. The first is scrolled to.
 * @property {Segment[]} path
 * @property {number[]} waitsFor Rows of deps.
 * @property {number[]} waitedBy
 */

const NO_ITEM = { job: -1, frame: -1, span: -1, path: [], waitsFor: [], waitedBy: [] };

// The page shows one trace on one canvas. Each of these is set once, when the data is unpacked.
/** @type {Trace} */
let trace;
/** @type {Layout} */
let layout;
/** @type {View} */
let view;
/** @type {Brush} */
let brush;
/** @type {App} */
let app;

class App {
	constructor() {
		/** This one always shows the whole trace. */
		this.overview = new View();
		this.search = new Search();
		this.scroller = byId("scroller");
		this.failures = layout.rows.filter(row => row.kind === "jobs")
			.flatMap(row => row.failures)
			.sort((a, b) => spans.from[a] - spans.from[b]);
		/** @type {Item | null} */
		this.selected = null;
		/** @type {Interval | null} */
		this.measure = null;
		this.dark = false;
		this.drawing = false;
	}

	start() {
		const { about, warnings } = tables;
		const scheme = matchMedia("(prefers-color-scheme: dark)");
		const [title, filter, summed] =
			[about.title, about.filter, about.summed].map(([at]) => texts[at]);

		showStream(layout.rows.find(row => row.kind === "frames"));
		document.title = `${title} \u2013 gpuline`;
		byId("title").textContent = title;
		byId("summary").textContent = [
			`${formatCount(about.jobs[0], "job")} in ` +
				formatDuration(trace.to - trace.from),
			about.stutters[0] ? formatCount(about.stutters[0], "stutter") :
				stream && "no stutter",
			this.failures.length && `${this.failures.length} failed`,
			warnings.length && formatCount(warnings.length, "warning"),
		].filter(part => part).join(", ");
		byId("filter").textContent = [
			filter && `Only a part of the trace is shown:${filter}`,
			summed && `This trace is busy: ${summed}.`,
		].filter(part => part).join(". ");
		byId("filter").hidden = !filter && !summed;
		byId("sums").hidden = !summed;
		listTab = firstTab();
		listenToUser();
		new ResizeObserver(() => this.resize()).observe(this.scroller);
		this.scroller.addEventListener("scroll",
					       () => this.scrollTo(this.scroller.scrollTop));
		scheme.addEventListener("change", () => this.setDark(scheme.matches));
		window.addEventListener("hashchange", followAddress);
		this.setDark(scheme.matches);
		followAddress();
	}

	/** @returns {Item | null} The worst that happened, in the order of "gpuline report". */
	firstItem() {
		const { frames, findings } = tables;
		const failed = this.failures.map(span => trace.jobOf(span));
		const hung = failed.find(job => texts[jobs.state[job]] === "hung");
		const job = hung ?? findings.job.find(each => each >= 0);

		if (job !== undefined)
			return this.jobItem(job);
		if (frames.track[0] >= 0)
			return this.frameItem(frames.same[0] in frames.from ? frames.same[0] : 0);
		return failed.length ? this.jobItem(failed[0]) : null;
	}

	/** @param {boolean} dark */
	setDark(dark) {
		this.dark = dark;
		document.documentElement.classList.toggle("dark", dark);
		brush.loadTheme();
		showDetails();
		showList();
		this.redraw();
	}

	resize() {
		const { clientWidth, clientHeight } = this.scroller;

		view.resize(clientWidth, clientHeight);
		this.overview.resize(clientWidth, clientHeight);
		layout.arrange();
		byId("spacer").style.height =
			`${Math.max(0, layout.height + PATH_END - clientHeight)}px`;
		this.draw();
	}

	/** @param {number} y */
	scrollTo(y) {
		if (this.scroller.scrollTop !== y)
			this.scroller.scrollTop = y;
		view.scroll = Math.round(this.scroller.scrollTop);
		this.redraw();
	}

	/** @param {Group} group */
	fold(group) {
		group.open = !group.open;
		this.resize();
	}

	/** Schedules one draw before the next screen refresh. */
	redraw() {
		if (this.drawing)
			return;
		this.drawing = true;
		requestAnimationFrame(() => {
			this.drawing = false;
			this.draw();
		});
	}

	draw() {
		brush.begin();
		drawGrid();
		drawTracks();
		drawSelection();
		drawNames();
		drawStrips();
		saveAddressAtRest();
	}

	/**
	 * @param {number} job
	 * @returns {Item}
	 */
	jobItem(job) {
		const fence = texts[jobs.fence[job]];

		return {
			...NO_ITEM,
			job,
			// Two jobs can have one fence, as after a driver was reloaded.
			link: trace.findJob(fence) === job ? fence : `span=${trace.spanOf(job)}`,
			outlined: [trace.spanOf(job), trace.clientSpan[job]],
			from: jobs.from[job],
			to: jobs.to[job],
			path: jobPath(job),
			waitsFor: trace.depsOf(job, "job"),
			waitedBy: trace.depsOf(job, "on"),
		};
	}

	/**
	 * @param {number} frame
	 * @returns {Item}
	 */
	frameItem(frame) {
		const { frames } = tables;
		const path = frameSegments(frame, "path");

		return {
			...NO_ITEM,
			frame,
			link: `${frames.track[frame] < 0 ? "frame" : "stutter"}=${frame + 1}`,
			from: path.length ? path[0].from : frames.from[frame],
			to: frames.to[frame],
			outlined: frameSegments(frame, "growths").slice(0, 1)
				.map(culprit => trace.spanOfSegment(culprit)),
			path,
		};
	}

	/**
	 * @param {number} span
	 * @returns {Item}
	 */
	spanItem(span) {
		const { track, from, to } = tables.frames;
		const [own, time] = [trace.trackOf(span), spans.from[span]];
		const stutter =
			track.findIndex((at, i) => at === own && from[i] <= time && time < to[i]);

		if (trace.jobOf(span) >= 0)
			return this.jobItem(trace.jobOf(span));
		if (stutter >= 0)
			return this.frameItem(stutter);
		return {
			...NO_ITEM,
			span,
			link: `span=${span}`,
			from: spans.from[span],
			to: spans.to[span],
			outlined: [span],
			waitsFor: trace.depsOf(span, "flip"),
		};
	}

	/** @param {Item | null} item */
	setSelected(item) {
		this.selected = item;
		if (item)
			showStream(layout.rows[item.frame < 0 ? trace.trackOf(item.span) :
					       tables.frames.track[item.frame]]);
		showDetails();
		followSelection();
		this.redraw();
	}

	/**
	 * Selects an item. The pictures before and after both enter the history.
	 * @param {Item | null} item
	 * @param {boolean} [move] Whether to scroll and zoom to it.
	 */
	select(item, move = false) {
		saveAddress();
		this.setSelected(item);
		if (item && move)
			this.bringIntoView(item);
		saveAddress();
	}

	/** @param {Item} item */
	goTo(item) {
		this.select(item, true);
	}

	/** @param {Item} item */
	bringIntoView(item) {
		const [span] = item.outlined;

		view.zoomTo(item);
		if (!(span >= 0))
			return;
		if (!layout.rowOf(span).group.open)
			this.fold(layout.rowOf(span).group);

		const { y, height } = layout.spanBox(span);

		if (view.y(y) < PATH_END || view.y(y + height) > view.height)
			this.scrollTo(y - (view.height - PATH_END) * 2 / 3);
	}

	/**
	 * Selects what a segment's time was spent in. If that is selected already, or is not in the
	 * page, zooms to the segment.
	 * @param {Segment} segment
	 */
	goToSegment(segment) {
		const span = trace.spanOfSegment(segment);

		if (span >= 0 && this.spanItem(span).link !== this.selected?.link)
			this.goTo(this.spanItem(span));
		else
			view.zoomTo(segment);
		this.redraw();
	}

	zoomToSelection() {
		const range = this.selected || this.measure;

		if (range)
			view.zoomTo(range);
		this.redraw();
	}

	fit() {
		view.show(trace.from, trace.to);
		this.redraw();
	}

	/** @param {string} query */
	find(query) {
		this.search.run(query);
		openTab(this.search.query ? "Matches" : firstTab());
		this.redraw();
	}
}

/** This promise resolves once the page is drawn. */
const ready = unpackTables(byId("packed").textContent || "").then(() => {
	trace = new Trace();
	layout = new Layout();
	view = new View();
	brush = new Brush();
	app = new App();
	app.start();
});

ready.catch(error => showFailure(error.message));
