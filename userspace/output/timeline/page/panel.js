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

let listTab = "";
/** The index of the list entry that was visited last. */
let listCursor = -1;

/** @returns {Record<string, List>} */
function allLists() {
	const { worst, frames } = tables;
	/** @type {(spans: number[]) => List} */
	const listOf = all => ({ length: all.length, entry: i => spanEntry(all[i]) });

	return {
		[frames.track[0] >= 0 ? "Stutters" : "Slow frames"]:
			{ ...frames, entry: frameEntry },
		"Failed": listOf(app.failures),
		"Slow jobs": { ...worst, entry: i => jobEntry(worst.job[i]) },
		"Matches": listOf(app.search.found),
	};
}

/** @returns {string} The tab that lists what the page opens on. */
function firstTab() {
	const item = app.firstItem();

	if (item && item.frame >= 0)
		return "Stutters";
	return item && trace.failed(item.job) ? "Failed" : "Slow jobs";
}

/** @returns {{first: number, entries: Entry[]}} The part of the open list that has the cursor. */
function listPage() {
	const { length, entry } = allLists()[listTab];
	const first = Math.floor(Math.max(listCursor, 0) / MAX_ROWS) * MAX_ROWS;
	const count = Math.min(length - first, MAX_ROWS);

	return { first, entries: Array.from({ length: count }, (_, i) => entry(first + i)) };
}

/** Moves the cursor to the selection, if that is listed. */
function followSelection() {
	const { first, entries } = listPage();
	const index = entries.findIndex(entry => entry.link === app.selected?.link);

	if (index >= 0)
		listCursor = first + index;
	showList();
}

/** @param {string} tab */
function openTab(tab) {
	listTab = tab;
	listCursor = -1;
	showList();
	byId("list").scrollTop = 0;
}

function showList() {
	const lists = allLists();
	const { first, entries } = listPage();
	const { length } = lists[listTab];
	const [stutters] = tables.about.stutters;
	const rows = entries.map((entry, i) => {
		const row = entryElement({ ...entry, action: () => goToEntry(first + i) });

		row.classList.toggle("current", first + i === listCursor);
		return row;
	});

	if (listTab === "Matches")
		rows.unshift(element("p", "dim", formatCount(length, "match", "matches")));
	if (listTab === "Stutters" && stutters > length)
		rows.push(element("p", "dim", `These are the worst of ${stutters}.`));
	if (first + MAX_ROWS < length)
		rows.push(entryElement({
			what: "More\u2026",
			action: () => stepList(first + MAX_ROWS - listCursor)
		}));
	refill("list", rows);
	refill("tabs", Object.keys(lists)
		.filter(tab => lists[tab].length || tab === listTab)
		.map(tab => Object.assign(
			element("button", tab === listTab ? "current" : "", tab),
			{ onclick: () => openTab(tab) })));
}

/** @param {number} index An index into the open list. It wraps around. */
function goToEntry(index) {
	const { length, entry } = allLists()[listTab];

	if (!length)
		return;
	listCursor = (index + length) % length;
	entry(listCursor).action?.();
	showList();
}

/** @param {number} rows How far to move the cursor. */
function stepList(rows) {
	goToEntry(rows < 0 && listCursor < 0 ? -1 : listCursor + rows);
	for (const row of byId("list").querySelectorAll(".current"))
		row.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Hit} hit
 * @returns {HTMLElement[]}
 */
function tipElements({ span, segment, frame, row, group }) {
	const { tracks, frames } = tables;

	if (frame !== undefined)
		return [element("p", "", texts[frames.answer[frame]])];
	if (segment && app.selected)
		return [
			element("h2", "", segmentWords(segment, app.selected.job)),
			element("p", "", formatDuration(segment.to - segment.from)),
		];
	if (span !== undefined) {
		const job = trace.jobOf(span);

		return job < 0 ? spanElements(span) : [...jobElements(job), ...phaseElements(job)];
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
function showTip(hit, x, y) {
	const tip = byId("tip");

	tip.replaceChildren(...tipElements(hit));
	tip.hidden = !tip.firstChild;
	tip.style.left = `${clamp(x + 14, 0, innerWidth - tip.offsetWidth - 4)}px`;
	tip.style.top = `${y + 18 + tip.offsetHeight < innerHeight ? y + 18 :
		Math.max(0, y - tip.offsetHeight - 8)}px`;
}
