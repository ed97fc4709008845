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

class App {
	/** @param {Trace} trace */
	constructor(trace) {
		this.trace = trace;
		this.layout = new Layout(trace);
		this.view = new View(trace);
		/** This one always shows the whole trace. */
		this.overview = new View(trace);
		this.search = new Search(trace, this.layout);
		this.brush = new Brush(/** @type {HTMLCanvasElement} */ (byId("canvas")), trace,
				       this.layout);
		this.scroller = byId("scroller");
		this.failures = this.layout.rows.filter(row => row.kind === "jobs")
			.flatMap(row => row.failures)
			.sort((a, b) => trace.spans.from[a] - trace.spans.from[b]);
		/** @type {Item | null} */
		this.selected = null;
		/** @type {Interval | null} */
		this.measure = null;
		this.dark = false;
		this.drawing = false;
		/** @type {TrackPainter} */
		this.tracks = new TrackPainter(this);
		/** @type {OverlayPainter} */
		this.overlay = new OverlayPainter(this);
		/** @type {Details} */
		this.details = new Details(this);
		/** @type {Panel} */
		this.panel = new Panel(this);
		/** @type {Input} */
		this.input = new Input(this);
		/** @type {Address} */
		this.address = new Address(this);
	}

	start() {
		const { trace, trace: { tables: { about, warnings } } } = this;
		const scheme = matchMedia("(prefers-color-scheme: dark)");
		const [title, filter] = [trace.texts[about.title[0]], trace.texts[about.filter[0]]];

		document.title = `${title} \u2013 gpuline`;
		byId("title").textContent = title;
		byId("summary").textContent = [
			`${formatCount(about.jobs[0], "job")} in ` +
				formatDuration(trace.to - trace.from),
			about.stutters[0] ? formatCount(about.stutters[0], "stutter") :
				this.overlay.stream && "no stutter",
			this.failures.length && `${this.failures.length} failed`,
			warnings.length && formatCount(warnings.length, "warning"),
		].filter(part => part).join(", ");
		byId("filter").textContent = `Only a part of the trace is shown:${filter}`;
		byId("filter").hidden = !filter;
		this.input.listen();
		new ResizeObserver(() => this.resize()).observe(this.scroller);
		this.scroller.addEventListener("scroll",
					       () => this.scrollTo(this.scroller.scrollTop));
		scheme.addEventListener("change", () => this.setDark(scheme.matches));
		window.addEventListener("hashchange", () => this.address.follow());
		this.setDark(scheme.matches);
		this.address.follow();
	}

	/** @returns {Item | null} The worst that happened, in the order of "gpuline report". */
	firstItem() {
		const { trace, trace: { texts, jobs, tables: { frames, findings } } } = this;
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
		this.brush.loadTheme();
		this.details.show();
		this.panel.showList();
		this.redraw();
	}

	resize() {
		const { clientWidth, clientHeight } = this.scroller;

		this.view.resize(clientWidth, clientHeight);
		this.overview.resize(clientWidth, clientHeight);
		this.layout.arrange();
		byId("spacer").style.height =
			`${Math.max(0, this.layout.height + PATH_END - clientHeight)}px`;
		this.draw();
	}

	/** @param {number} y */
	scrollTo(y) {
		if (this.scroller.scrollTop !== y)
			this.scroller.scrollTop = y;
		this.view.scroll = Math.round(this.scroller.scrollTop);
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
		const { view, brush } = this;

		brush.begin(view);
		this.overlay.drawGrid();
		this.tracks.draw();
		this.overlay.drawSelection();
		this.tracks.drawNames();
		this.overlay.drawStrips();
		this.address.saveAtRest();
	}

	/**
	 * @param {number} job
	 * @returns {Item}
	 */
	jobItem(job) {
		const { trace } = this;
		const fence = trace.texts[trace.jobs.fence[job]];

		return {
			...NO_ITEM,
			job,
			// Two jobs can have one fence, as after a driver was reloaded.
			link: trace.findJob(fence) === job ? fence : `span=${trace.spanOf(job)}`,
			outlined: [trace.spanOf(job), trace.clientSpan[job]],
			from: trace.jobs.from[job],
			to: trace.jobs.to[job],
			path: jobPath(trace, job),
			waitsFor: trace.depsOf(job, "job"),
			waitedBy: trace.depsOf(job, "on"),
		};
	}

	/**
	 * @param {number} frame
	 * @returns {Item}
	 */
	frameItem(frame) {
		const { trace, trace: { tables: { frames } } } = this;
		const path = frameSegments(trace, frame, "path");

		return {
			...NO_ITEM,
			frame,
			link: `${frames.track[frame] < 0 ? "frame" : "stutter"}=${frame + 1}`,
			from: path.length ? path[0].from : frames.from[frame],
			to: frames.to[frame],
			outlined: frameSegments(trace, frame, "growths").slice(0, 1)
				.map(culprit => trace.spanOfSegment(culprit)),
			path,
		};
	}

	/**
	 * @param {number} span
	 * @returns {Item}
	 */
	spanItem(span) {
		const { trace, trace: { spans } } = this;

		if (trace.jobOf(span) >= 0)
			return this.jobItem(trace.jobOf(span));
		if (trace.stutterOf(span) >= 0)
			return this.frameItem(trace.stutterOf(span));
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
		const { trace } = this;

		this.selected = item;
		if (item)
			this.overlay.showStream(item.frame < 0 ? trace.trackOf(item.span) :
						trace.tables.frames.track[item.frame]);
		this.details.show();
		this.panel.followSelection();
		this.redraw();
	}

	/**
	 * Selects an item. The pictures before and after both enter the history.
	 * @param {Item | null} item
	 * @param {boolean} [move] Whether to scroll and zoom to it.
	 */
	select(item, move = false) {
		this.address.save();
		this.setSelected(item);
		if (item && move)
			this.bringIntoView(item);
		this.address.save();
	}

	/** @param {Item} item */
	goTo(item) {
		this.select(item, true);
	}

	/** @param {Item} item */
	bringIntoView(item) {
		const [span] = item.outlined;

		this.view.zoomTo(item);
		if (!(span >= 0))
			return;
		if (!this.layout.rowOf(span).group.open)
			this.fold(this.layout.rowOf(span).group);

		const { y, height } = this.layout.spanBox(span);

		if (this.view.y(y) < PATH_END || this.view.y(y + height) > this.view.height)
			this.scrollTo(y - (this.view.height - PATH_END) * 2 / 3);
	}

	/**
	 * Selects what a segment's time was spent in. If that is selected already, or is not in the
	 * page, zooms to the segment.
	 * @param {Segment} segment
	 */
	goToSegment(segment) {
		const span = this.trace.spanOfSegment(segment);

		if (span >= 0 && this.spanItem(span).link !== this.selected?.link)
			this.goTo(this.spanItem(span));
		else
			this.view.zoomTo(segment);
		this.redraw();
	}

	zoomToSelection() {
		const range = this.selected || this.measure;

		if (range)
			this.view.zoomTo(range);
		this.redraw();
	}

	fit() {
		this.view.show(this.trace.from, this.trace.to);
		this.redraw();
	}

	/** @param {string} query */
	find(query) {
		this.search.run(query);
		this.panel.openTab(this.search.query ? "Matches" : this.panel.firstTab());
		this.redraw();
	}
}

/** This promise resolves once the page is drawn. */
const ready = unpackTables(byId("packed").textContent || "").then(tables => {
	const app = new App(new Trace(tables));

	app.start();
	return app;
});

ready.catch(error => showFailure(error.message));
