// SPDX-License-Identifier: GPL-2.0
// Fills the lists in the lower part of the side panel, and the tooltips.
"use strict";

/** @typedef {{length: number, entry: (index: number) => Entry}} List */

/**
 * Replaces the children of an element. If one had the focus, it goes to the new current one.
 * @param {string} id
 * @param {HTMLElement[]} children
 */
function refill(id, children) {
	const focused = byId(id).contains(document.activeElement);
	const heir = children.find(child => child.classList.contains("current")) ||
		children.find(child => child.tagName === "BUTTON");

	byId(id).replaceChildren(...children);
	if (focused && heir)
		heir.focus({ preventScroll: true });
}

class Panel {
	constructor() {
		this.tab = "";
		/** The index of the list entry that was visited last. */
		this.cursor = -1;
	}

	/** @returns {Record<string, List>} */
	lists() {
		const { search: { found }, failures } = app;
		const { worst, frames } = tables;
		/** @type {(spans: number[]) => List} */
		const listOf = all => ({ length: all.length, entry: i => spanEntry(all[i]) });

		return {
			[frames.track[0] >= 0 ? "Stutters" : "Slow frames"]:
				{ ...frames, entry: i => frameEntry(i) },
			"Failed": listOf(failures),
			"Slow jobs": { ...worst, entry: i => jobEntry(worst.job[i]) },
			"Matches": listOf(found),
		};
	}

	/** @returns {string} The tab that lists what the page opens on. */
	firstTab() {
		const item = app.firstItem();

		if (item && item.frame >= 0)
			return "Stutters";
		return item && trace.failed(item.job) ? "Failed" : "Slow jobs";
	}

	/** @returns {Entry[]} The part of the open list that has the cursor. */
	entries() {
		const { length, entry } = this.lists()[this.tab];

		return Array.from({ length: Math.min(length - this.first, MAX_ROWS) },
				  (_, i) => entry(this.first + i));
	}

	/** @returns {number} */
	get first() {
		return Math.floor(Math.max(this.cursor, 0) / MAX_ROWS) * MAX_ROWS;
	}

	/** Moves the cursor to the selection, if that is listed. */
	followSelection() {
		const { selected } = app;
		const index = this.entries().findIndex(entry => entry.link === selected?.link);

		if (index >= 0)
			this.cursor = this.first + index;
		this.showList();
	}

	/** @param {string} tab */
	openTab(tab) {
		this.tab = tab;
		this.cursor = -1;
		this.showList();
		byId("list").scrollTop = 0;
	}

	showList() {
		const lists = this.lists();
		const { first } = this;
		const { length } = lists[this.tab];
		const [stutters] = tables.about.stutters;
		const rows = this.entries().map((entry, i) => {
			const row = entryElement({ ...entry, action: () => this.goTo(first + i) });

			row.classList.toggle("current", first + i === this.cursor);
			return row;
		});

		if (this.tab === "Matches")
			rows.unshift(element("p", "dim", formatCount(length, "match", "matches")));
		if (this.tab === "Stutters" && stutters > length)
			rows.push(element("p", "dim", `These are the worst of ${stutters}.`));
		if (first + MAX_ROWS < length)
			rows.push(entryElement({
				what: "More\u2026",
				action: () => this.step(first + MAX_ROWS - this.cursor)
			}));
		refill("list", rows);
		refill("tabs", Object.keys(lists)
			.filter(tab => lists[tab].length || tab === this.tab)
			.map(tab => Object.assign(
				element("button", tab === this.tab ? "current" : "", tab),
				{ onclick: () => this.openTab(tab) })));
	}

	/** @param {number} index An index into the open list. It wraps around. */
	goTo(index) {
		const { length, entry } = this.lists()[this.tab];

		if (!length)
			return;
		this.cursor = (index + length) % length;

		const { action } = entry(this.cursor);

		if (action)
			action();
		this.showList();
	}

	/** @param {number} rows How far to move the cursor. */
	step(rows) {
		this.goTo(rows < 0 && this.cursor < 0 ? -1 : this.cursor + rows);
		for (const row of byId("list").querySelectorAll(".current"))
			row.scrollIntoView({ block: "nearest" });
	}

	/**
	 * @param {Hit} hit
	 * @returns {HTMLElement[]}
	 */
	tipElements({ span, segment, frame, row, group }) {
		const { selected } = app;
		const { tracks, frames } = tables;

		if (frame !== undefined)
			return [element("p", "", texts[frames.answer[frame]])];
		if (segment && selected)
			return [
				element("h2", "", segmentWords(segment, selected.job)),
				element("p", "", formatDuration(segment.to - segment.from)),
			];
		if (span !== undefined) {
			const job = trace.jobOf(span);

			return job < 0 ? spanElements(span) :
				[...jobElements(job), ...phaseElements(job)];
		}
		if (!row)
			return group ? [element("h2", "", group.name)] : [];

		const folded = tracks.lanes[row.track] - MAX_LANES + 1;

		return [
			element("h2", "", texts[tracks.name[row.track]]),
			element("p", "", texts[tracks.note[row.track]]),
			element("p", "", folded > 1 ? `The last lane stands for ${folded}.` : ""),
		];
	}

	/**
	 * @param {Hit} hit
	 * @param {number} x In the window.
	 * @param {number} y
	 */
	showTip(hit, x, y) {
		const tip = byId("tip");

		tip.replaceChildren(...this.tipElements(hit));
		tip.hidden = !tip.firstChild;
		tip.style.left = `${clamp(x + 14, 0, innerWidth - tip.offsetWidth - 4)}px`;
		tip.style.top = `${y + 18 + tip.offsetHeight < innerHeight ? y + 18 :
			Math.max(0, y - tip.offsetHeight - 8)}px`;
	}
}
