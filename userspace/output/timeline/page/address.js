// SPDX-License-Identifier: GPL-2.0
// Keeps the picture in the URL's fragment, so that a link opens on it and Back returns to it:
//
//	#stutter=2&view=0.5,0.75&measure=0.6,0.61&fold=3,7&scroll=120&find=blender
"use strict";

/** A picture enters the history once it has stayed for this many milliseconds. */
const REST_MS = 300;

/** The picture that the current history entry stands for. */
let savedPicture = ["", ""];
let restTimer = 0;

/** @returns {string[]} The part that deserves a history entry, and the rest. */
function describePicture() {
	const { selected, measure, search } = app;
	/** @type {(range: Interval) => string} */
	const seconds = ({ from, to }) => [from, to].map(ns => Math.round(ns) / 1e9).join();
	const folds = layout.groups.flatMap((group, i) =>
		group.open === (group.kind === "process") ? [i] : []);

	return [
		(selected ? `${selected.link}&` : "") + `view=${seconds(view)}` +
		(measure ? `&measure=${seconds(measure)}` : ""),
		(folds.length ? `&fold=${folds}` : "") +
		(view.scroll ? `&scroll=${view.scroll}` : "") +
		(search.query ? `&${new URLSearchParams({ find: search.query })}` : ""),
	];
}

function saveAddress() {
	const [main, rest] = describePicture();

	try {
		if (main !== savedPicture[0])
			history.pushState(null, "", `#${main}${rest}`);
		else if (rest !== savedPicture[1])
			history.replaceState(null, "", `#${main}${rest}`);
	} catch (error) {
		// A bug tracker's sandbox may forbid this. The page works without it.
	}
	savedPicture = [main, rest];
}

function saveAddressAtRest() {
	clearTimeout(restTimer);
	restTimer = setTimeout(saveAddress, REST_MS);
}

/** Shows the picture that the address names, or the first one if it names none. */
function followAddress() {
	const fields = new URLSearchParams(location.hash.slice(1));
	/** @type {(key: string) => number[]} */
	const numbers = key => (fields.get(key) || "none").split(",").map(Number);
	const [shown, measure] = ["view", "measure"].map(key => {
		const [from, to] = numbers(key).map(seconds => seconds * 1e9);

		return to > from && Number.isFinite(to - from) ? { from, to } : null;
	});
	const frame = Number(fields.get("stutter") || fields.get("frame")) - 1;
	const span = Number(fields.get("span") || -1);
	const job = trace.findJob([...fields.keys()][0]);
	const folds = new Set(numbers("fold"));
	let item = shown ? null : app.firstItem();

	if (frame in tables.frames.from)
		item = app.frameItem(frame);
	else if (span in spans.from)
		item = app.spanItem(span);
	else if (job >= 0)
		item = app.jobItem(job);
	layout.groups.forEach((group, i) =>
		group.open = (group.kind === "process") === folds.has(i));
	app.resize();
	app.scrollTo(numbers("scroll")[0] || 0);
	app.measure = measure;
	if ((fields.get("find") || "") !== app.search.query)
		app.find(searchBox.value = fields.get("find") || "");
	app.setSelected(item);
	view.show((shown || trace).from, (shown || trace).to);
	if (item && !shown)
		app.bringIntoView(item);
	savedPicture = describePicture();
}
