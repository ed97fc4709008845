// SPDX-License-Identifier: GPL-2.0
// Handles the mouse and the keyboard.
"use strict";

/** The number of pixels by which a click may move, or miss a span. */
const SLACK = 3;

/**
 * @typedef {object} Hit What is under the pointer.
 * @property {number} [span]
 * @property {Segment} [segment]
 * @property {number} [frame] Set over a stutter in the overview.
 * @property {Row} [row] Set over a track's name.
 * @property {Group} [group] Set over a group's heading.
 */

/**
 * @typedef {object} Drag
 * @property {"pan" | "measure" | "overview"} mode
 * @property {number} x Where it began.
 * @property {number} y
 * @property {number} time
 * @property {number} scroll
 * @property {boolean} moved
 */

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const helpDialog = /** @type {HTMLDialogElement} */ (byId("keys"));
/** @type {Drag | null} */
let drag = null;
/** The pointer's position over the spans, or NaN. The zoom keys centre on it. */
let pointerX = NaN;

function listenToUser() {
	const { canvas } = brush;

	canvas.addEventListener("pointerdown", onPress);
	canvas.addEventListener("pointermove", onMove);
	canvas.addEventListener("pointerup", onRelease);
	canvas.addEventListener("pointercancel", () => drag = null);
	canvas.addEventListener("pointerleave", () => {
		pointerX = NaN;
		byId("tip").hidden = true;
	});
	canvas.addEventListener("wheel", onWheel, { passive: false });
	canvas.addEventListener("dblclick", event => {
		if (event.offsetX >= view.left)
			app.zoomToSelection();
	});
	document.addEventListener("keydown", onKey);
	searchBox.addEventListener("input", () => app.find(searchBox.value));
	byId("home").addEventListener("click", () => app.select(null));
	byId("fit").addEventListener("click", () => app.fit());
	byId("theme").addEventListener("click", () => app.setDark(!app.dark));
	byId("help").addEventListener("click", () => helpDialog.showModal());
	byId("close").addEventListener("click", () => helpDialog.close());
}

/**
 * @param {MouseEvent} event
 * @returns {Hit}
 */
function hitAt({ offsetX: x, offsetY: y }) {
	const time = view.time(x);
	/** @type {(part: Segment) => boolean} */
	const covers = part => part.from <= time && time < part.to;

	if (y < OVERVIEW_END && x >= view.left)
		return stutterMarks().find(mark =>
			mark.left - SLACK <= x && x <= mark.right + SLACK) || {};
	if (y < AXIS_END || (y < PATH_END && x < view.left))
		return {};
	if (y < PATH_END)
		return { segment: app.selected?.path.find(covers) };

	const depth = y - view.y(0);
	const { group, row } = layout.at(depth);

	if (!row || x < view.left)
		return row ? { row } : { group };

	const span = layout.spanAt(row, depth, time, SLACK * view.nsPerPixel);

	return span < 0 ? {} : { span };
}

/** @param {PointerEvent} event */
function onPress(event) {
	const { offsetX: x, offsetY: y } = event;
	const measures = event.shiftKey || y < AXIS_END;

	if (event.button)
		return;
	brush.canvas.setPointerCapture(event.pointerId);
	drag = {
		mode: y < OVERVIEW_END ? "overview" : measures ? "measure" : "pan",
		x, y,
		time: view.time(x),
		scroll: view.scroll,
		moved: false,
	};
}

/** @param {PointerEvent} event */
function onMove(event) {
	const { offsetX: x, offsetY: y } = event;

	pointerX = x >= view.left ? x : NaN;
	if (!drag) {
		const hit = hitAt(event);

		brush.canvas.style.cursor = Object.keys(hit).length && !hit.row ? "pointer" : "";
		showTip(hit, event.clientX, event.clientY);
		return;
	}
	drag.moved = drag.moved || Math.hypot(x - drag.x, y - drag.y) > SLACK;
	if (!drag.moved)
		return;
	byId("tip").hidden = true;
	if (drag.mode === "overview") {
		view.show(app.overview.time(Math.min(x, drag.x)),
			  app.overview.time(Math.max(x, drag.x)));
	} else if (drag.mode === "measure") {
		app.measure = {
			from: Math.min(drag.time, view.time(x)),
			to: Math.max(drag.time, view.time(x)),
		};
	} else {
		view.pan(drag.time - view.time(x));
		app.scrollTo(drag.scroll + drag.y - y);
	}
	app.redraw();
}

/** @param {PointerEvent} event */
function onRelease(event) {
	const click = drag;

	drag = null;
	if (!click || click.moved)
		return;

	const { span, segment, frame, group, row } = hitAt(event);

	saveAddress();
	app.measure = null;
	if (frame !== undefined)
		app.goTo(app.frameItem(frame));
	else if (click.mode === "overview" && click.x >= view.left)
		view.pan(app.overview.time(click.x) - (view.from + view.to) / 2);
	else if (segment)
		app.goToSegment(segment);
	else if (group)
		app.fold(group);
	else if (!row && click.y >= PATH_END)
		app.select(span === undefined ? null : app.spanItem(span));
	app.redraw();
}

/** @param {WheelEvent} event */
function onWheel(event) {
	const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
	const [dx, dy] = [event.deltaX * scale, event.deltaY * scale];

	byId("tip").hidden = true;
	if (event.offsetX < view.left)
		return;
	event.preventDefault();
	if (event.shiftKey || Math.abs(dx) > Math.abs(dy))
		view.pan((dx || dy) * view.nsPerPixel);
	else
		view.zoom(2 ** clamp(dy / (event.ctrlKey ? 60 : 250), -1, 1), event.offsetX);
	app.redraw();
}

/** @returns {Record<string, () => void>} */
function keyActions() {
	const x = Number.isNaN(pointerX) ? (view.left + view.width) / 2 : pointerX;
	const closer = () => view.zoom(2 / 3, x);
	const farther = () => view.zoom(3 / 2, x);
	const left = () => view.pan(-view.width / 10 * view.nsPerPixel);
	const right = () => view.pan(view.width / 10 * view.nsPerPixel);

	return {
		"w": closer, "+": closer, "=": closer, "s": farther, "-": farther,
		"a": left, "arrowleft": left, "d": right, "arrowright": right,
		"arrowup": () => app.scrollTo(view.scroll - 60),
		"arrowdown": () => app.scrollTo(view.scroll + 60),
		"0": () => app.fit(),
		"f": () => app.zoomToSelection(),
		"n": () => stepList(1),
		"p": () => stepList(-1),
		"t": () => app.setDark(!app.dark),
		"/": () => {
			searchBox.focus();
			searchBox.select();
		},
		"?": () => helpDialog.showModal(),
		"escape": () => {
			saveAddress();
			app.measure = null;
			app.select(null);
		},
	};
}

/** @param {KeyboardEvent} event */
function onKey(event) {
	const action = keyActions()[event.key.toLowerCase()];

	if (event.ctrlKey || event.metaKey || event.altKey || helpDialog.open)
		return;
	// In the panel, these keys scroll the panel.
	if (/^Arrow(Up|Down)$/.test(event.key) && document.querySelector("aside :focus"))
		return;
	if (event.target === searchBox) {
		if (event.key === "Enter")
			stepList(event.shiftKey ? -1 : 1);
		if (event.key === "Escape") {
			app.find(searchBox.value = "");
			app.scroller.focus();
		}
	} else if (action) {
		event.preventDefault();
		byId("tip").hidden = true;
		action();
		app.redraw();
	}
}
