// SPDX-License-Identifier: GPL-2.0
// Connects the parts of the page, and holds the selection.
"use strict";

/**
 * @typedef {object} Item A job, a frame or another span. Two of those three indices are -1.
 * @property {number} job
 * @property {number} frame
 * @property {number} span
 * @property {number} from
 * @property {number} to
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
		/** @type {Panel} */
		this.panel = new Panel(this);
	}

	start() {
		const { trace, trace: { tables: { about } } } = this;
		const scheme = matchMedia("(prefers-color-scheme: dark)");
		const title = trace.texts[about.title[0]];

		document.title = `${title} \u2013 gpuline`;
		byId("title").textContent = title;
		byId("summary").textContent = formatCount(about.jobs[0], "job") +
			` in ${formatDuration(trace.to - trace.from)}` +
			(this.failures.length ? `, ${this.failures.length} failed` : "");
		new Input(this).listen();
		new ResizeObserver(() => this.resize()).observe(this.scroller);
		this.scroller.addEventListener("scroll",
					       () => this.scrollTo(this.scroller.scrollTop));
		scheme.addEventListener("change", () => this.setDark(scheme.matches));
		window.addEventListener("hashchange", () => this.followLink());
		this.setDark(scheme.matches);
		this.resize();
		this.followLink();
		this.scroller.focus();
	}

	/** The URL's fragment names the selected job, so that a bug report can link to it. */
	followLink() {
		const job = location.hash ? this.trace.findJob(location.hash.slice(1)) : -1;

		if (job >= 0 && this.trace.clientSpan[job] >= 0)
			this.goTo(this.jobItem(job));
	}

	/** @param {boolean} dark */
	setDark(dark) {
		this.dark = dark;
		document.documentElement.classList.toggle("dark", dark);
		this.brush.loadTheme();
		this.panel.showDetails();
		this.panel.showList();
		this.redraw();
	}

	resize() {
		const { clientWidth, clientHeight } = this.scroller;

		this.view.resize(clientWidth, clientHeight);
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
	}

	/**
	 * @param {number} job
	 * @returns {Item}
	 */
	jobItem(job) {
		const { trace } = this;

		return {
			...NO_ITEM,
			job,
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
		const { from, to } = this.trace.tables.frames;
		const path = framePath(this.trace, frame);

		return { ...NO_ITEM, frame, from: from[frame], to: to[frame], path };
	}

	/**
	 * @param {number} span
	 * @returns {Item}
	 */
	spanItem(span) {
		const { from, to } = this.trace.spans;
		const job = this.trace.jobOf(span);

		return job >= 0 ? this.jobItem(job) :
			{ ...NO_ITEM, span, from: from[span], to: to[span] };
	}

	/** @param {Item | null} item */
	select(item) {
		const { texts, jobs } = this.trace;
		const link = item && item.job >= 0 ? texts[jobs.fence[item.job]] : "";

		this.selected = item;
		try {
			history.replaceState(null, "", `#${link}`);
		} catch (error) {
			// A bug tracker's sandbox may forbid this. The page works without it.
		}
		this.panel.showDetails();
		this.redraw();
	}

	/**
	 * Selects an item, and scrolls and zooms to it.
	 * @param {Item} item
	 */
	goTo(item) {
		const span = item.job >= 0 ? this.trace.spanOf(item.job) : item.span;

		this.select(item);
		this.view.zoomTo(item);
		if (span < 0)
			return;
		if (!this.layout.rowOf(span).group.open)
			this.fold(this.layout.rowOf(span).group);
		this.reveal(this.layout.spanBox(span));
	}

	/** @param {Segment} segment */
	goToSegment(segment) {
		const box = this.overlay.segmentBox(segment);

		this.view.zoomTo(segment);
		if (box)
			this.reveal(box);
		this.redraw();
	}

	/** @param {{y: number, height: number}} box */
	reveal({ y, height }) {
		const { view } = this;

		if (view.y(y) < PATH_END || view.y(y + height) > view.height)
			this.scrollTo(y - (view.height - PATH_END) / 3);
	}

	zoomToSelection() {
		const range = this.measure || this.selected;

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
		this.panel.openTab(this.search.query ? "Matches" : "Slowest jobs");
		this.redraw();
	}
}

/** This promise resolves once the page is drawn. */
const ready = unpackTables(byId("packed").textContent || "").then(tables => {
	const app = new App(new Trace(tables));

	app.start();
	return app;
});

ready.catch(error => {
	byId("summary").textContent = `This page cannot be shown: ${error.message}`;
});
