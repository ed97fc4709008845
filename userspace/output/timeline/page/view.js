// SPDX-License-Identifier: GPL-2.0
// The part of the trace that is on the screen.
"use strict";

/** The strips that stay at the top of the canvas, each by where it ends. */
const OVERVIEW_END = 30;
const AXIS_END = 50;
const PATH_END = 76;
/** The shortest range that the canvas shows, in nanoseconds. */
const MIN_RANGE = 200;

class View {
	/** @param {Interval} whole */
	constructor(whole) {
		this.whole = { from: whole.from, to: whole.to };
		this.from = whole.from;
		this.to = whole.to;
		this.width = 1;
		this.height = 1;
		/** Where the names end and the spans begin. */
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
		this.left = Math.min(210, Math.floor(this.width / 3));
	}

	/** @returns {number} */
	get nsPerPixel() {
		return (this.to - this.from) / (this.width - this.left);
	}

	/**
	 * Kept near the canvas, which draws badly at huge coordinates.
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
	 * @param {number} time
	 * @returns {number}
	 */
	overviewX(time) {
		const { from, to } = this.whole;

		return this.left + (time - from) / (to - from) * (this.width - this.left);
	}

	/**
	 * @param {number} x
	 * @returns {number}
	 */
	overviewTime(x) {
		const { from, to } = this.whole;

		return from + (x - this.left) / (this.width - this.left) * (to - from);
	}

	/**
	 * Shows a range, moved and cut to lie in the trace.
	 * @param {number} from
	 * @param {number} to
	 */
	show(from, to) {
		const length = clamp(to - from, MIN_RANGE, this.whole.to - this.whole.from);

		this.from =
			clamp((from + to - length) / 2, this.whole.from, this.whole.to - length);
		this.to = this.from + length;
	}

	/** @param {Interval} range Shown with a margin; an instant, with its surroundings. */
	frame({ from, to }) {
		const margin =
			to > from ? (to - from) * 0.15 : Math.min(this.to - this.from, 4e7) / 2;

		this.show(from - margin, to + margin);
	}

	/**
	 * @param {number} factor Below 1 to come closer.
	 * @param {number} x The point that stays still.
	 */
	zoom(factor, x) {
		const pivot = this.time(x);
		const scale = Math.max(factor, MIN_RANGE / (this.to - this.from));

		this.show(pivot - (pivot - this.from) * scale, pivot + (this.to - pivot) * scale);
	}

	/** @param {number} pixels */
	pan(pixels) {
		const ns = pixels * this.nsPerPixel;

		this.show(this.from + ns, this.to + ns);
	}
}
