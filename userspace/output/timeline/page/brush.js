// SPDX-License-Identifier: GPL-2.0
// Wraps the canvas: it looks up the theme's colours, and draws boxes and text.
"use strict";

const FONT = "11px system-ui, sans-serif";
/** @type {Record<string, string>} The causes and details whose CSS colour has a different name. */
const CAUSE_COLOURS = {
	cpu: "runnable", sleep: "other", execution: "other", device: "other", driver: "other",
	uninterruptible: "blocked", stopped: "stopped",
};

class Brush {
	constructor() {
		const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
		const context = canvas.getContext("2d", { alpha: false });

		if (!context)
			throw new Error("the browser gave it no canvas");
		this.canvas = canvas;
		this.context = context;
		/** @type {Map<string, string>} */
		this.colours = new Map();
		/** @type {string[]} */
		this.palette = [];
		/** @type {Map<number, number>} Each client's index in the palette. */
		this.clients = new Map(layout.groups
			.filter(group => group.kind === "client" && group.owner >= 0)
			.map((group, index) => [group.owner, index]));
		this.stripes = this.makeStripes();
	}

	/** @returns {CanvasPattern | string} */
	makeStripes() {
		const tile =
			Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
		const context = tile.getContext("2d");

		for (let i = 0; context && i < 6; i++) {
			context.fillStyle = "#ffffff70";
			context.fillRect(i, 5 - i, 1, 1);
		}
		return this.context.createPattern(tile, "repeat") || "transparent";
	}

	loadTheme() {
		this.colours.clear();
		this.palette = this.colour("clients").split(" ");
	}

	/**
	 * @param {string} name A property of style.css.
	 * @returns {string}
	 */
	colour(name) {
		let colour = this.colours.get(name);

		if (!colour) {
			const style = getComputedStyle(document.documentElement);

			colour = (style.getPropertyValue(`--${name}`) ||
				  style.getPropertyValue("--unknown")).trim();
			this.colours.set(name, colour);
		}
		return colour;
	}

	/**
	 * @param {number} owner
	 * @returns {string}
	 */
	ownerColour(owner) {
		const index = this.clients.get(owner);

		if (index !== undefined)
			return this.palette[index % this.palette.length];
		// Other processes are nearly grey, so that the clients stand out.
		return owner < 0 ? this.colour("other") : `hsl(${owner * 137 % 360} 14% 66%)`;
	}

	/**
	 * @param {number} job
	 * @returns {string}
	 */
	jobColour(job) {
		return trace.failed(job) ? this.colour("timeout") :
			this.ownerColour(jobs.owner[job]);
	}

	/**
	 * @param {number} span
	 * @returns {string}
	 */
	spanColour(span) {
		const job = trace.jobOf(span);
		const style = texts[spans.style[span]];

		if (job >= 0)
			return this.jobColour(job);
		return style === "turn" || style === "flip" ? this.ownerColour(spans.owner[span]) :
			this.colour(style);
	}

	/**
	 * @param {Segment} segment
	 * @returns {string}
	 */
	segmentColour(segment) {
		if (isOnGpu(segment) && segment.cause !== "timeout")
			return this.ownerColour(jobs.owner[segment.job]);
		return this.colour(CAUSE_COLOURS[segment.detail || ""] ||
				   CAUSE_COLOURS[segment.cause] || segment.cause);
	}

	/** Resizes and clears the canvas before a draw. */
	begin() {
		const { canvas, context } = this;
		const { width, height } = view;
		const ratio = window.devicePixelRatio;
		const size = {
			width: Math.round(width * ratio),
			height: Math.round(height * ratio)
		};

		if (canvas.width !== size.width || canvas.height !== size.height) {
			Object.assign(canvas, size);
			Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
		}
		context.setTransform(ratio, 0, 0, ratio, 0, 0);
		context.font = FONT;
		context.textBaseline = "middle";
		this.box(this.colour("back"), 0, 0, width, height);
	}

	/**
	 * @param {string | CanvasPattern} fill
	 * @param {number} x
	 * @param {number} y
	 * @param {number} width
	 * @param {number} height
	 * @param {number} [alpha]
	 */
	box(fill, x, y, width, height, alpha = 1) {
		this.context.globalAlpha = alpha;
		this.context.fillStyle = fill;
		this.context.fillRect(x, y, width, height);
		this.context.globalAlpha = 1;
	}

	/**
	 * Writes as much as fits, centred on y.
	 * @param {string} colour A property of style.css.
	 * @param {string} text
	 * @param {number} x
	 * @param {number} y
	 * @param {number} room
	 * @param {number} [tail] If it is cut, the share of the room that goes to its end.
	 */
	text(colour, text, x, y, room, tail = 0) {
		if (room < 22)
			return;

		// Names can be huge. No letter is under two pixels wide, so measure no more.
		const start = text.slice(0, room / 2);
		const width = this.context.measureText(start).width;
		const fits = Math.floor(start.length * (room - 10) / width);
		const end = Math.floor(fits * tail);
		const cut = `${start.slice(0, fits - end)}\u2026${text.slice(text.length - end)}`;

		this.context.fillStyle = this.colour(colour);
		this.context.fillText(width > room ? cut : start, x, y + 0.5, room);
	}
}
