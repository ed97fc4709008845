// SPDX-License-Identifier: GPL-2.0
// Tracks which part of the trace is visible, and converts between times and pixels.
"use strict";

/** The bottom edges of the three strips that stay at the top of the canvas. */
const OVERVIEW_END = 64;
const AXIS_END = 84;
const PATH_END = 110;
/** The shortest range that the canvas shows, in nanoseconds. */
const MIN_RANGE = 200;

class View {
	constructor() {
		this.from = trace.from;
		this.to = trace.to;
		this.width = 1;
		this.height = 1;
		/** The x coordinate at which the names end and the spans begin. */
		this.left = 0;
		this.scroll = 0;
	}

	/**
	 * @param {number} width
	 * @param {number} height
	 */
	resize(width, height) {
		this.width = Math.max(width, 2);
		this.height = height;
		this.left = Math.min(230, Math.floor(this.width / 3));
	}

	/** @returns {number} */
	get nsPerPixel() {
		return (this.to - this.from) / (this.width - this.left);
	}

	/**
	 * The result is clamped, because a canvas draws badly at huge coordinates.
	 * @param {number} time
	 * @returns {number}
	 */
	x(time) {
		return clamp(this.left + (time - this.from) / this.nsPerPixel, this.left - 50,
			     this.width + 50);
	}

	/**
	 * @param {number} x
	 * @returns {number}
	 */
	time(x) {
		return this.from + (x - this.left) * this.nsPerPixel;
	}

	/**
	 * @param {number} y In the layout.
	 * @returns {number} On the canvas.
	 */
	y(y) {
		return y + PATH_END - this.scroll;
	}

	/**
	 * Shows a range, shifted and clamped to lie within the trace.
	 * @param {number} from
	 * @param {number} to
	 */
	show(from, to) {
		const length = clamp(to - from, MIN_RANGE, trace.to - trace.from);

		this.from = clamp((from + to - length) / 2, trace.from, trace.to - length);
		this.to = this.from + length;
	}

	/** @param {Interval} range The range or instant to show. A margin is added. */
	zoomTo({ from, to }) {
		const margin =
			to > from ? (to - from) * 0.15 : Math.min(this.to - this.from, 4e7) / 2;

		this.show(from - margin, to + margin);
	}

	/**
	 * @param {number} factor A factor below 1 zooms in.
	 * @param {number} x The point that stays still.
	 */
	zoom(factor, x) {
		const pivot = this.time(x);
		const scale = Math.max(factor, MIN_RANGE / (this.to - this.from));

		this.show(pivot - (pivot - this.from) * scale, pivot + (this.to - pivot) * scale);
	}

	/** @param {number} ns */
	pan(ns) {
		this.show(this.from + ns, this.to + ns);
	}
}
