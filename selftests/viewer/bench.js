// SPDX-License-Identifier: GPL-2.0
// usage: node bench.js PROFILE PAGE...
//
// Prints the CPU time that each page takes to load, to search, and to draw at its slowest zoom.
"use strict";

const { Browser } = require("./browser.js");

const ZOOMS = 8;
const PICTURES = 10;

function draw(count) {
	for (let i = 0; i < count; i++) {
		app.draw();
		// Reading a pixel makes the browser finish the picture.
		brush.context.getImageData(0, 0, 1, 1);
	}
}

/** Returns the CPU time of all threads of the page's process, in milliseconds. */
async function cpuTime(browser, action) {
	const now = async () => (await browser.send("Performance.getMetrics")).metrics
		.find(metric => metric.name === "ProcessTime").value * 1000;
	const start = await now();

	await action();
	return await now() - start;
}

async function measure(browser, page) {
	const load = await cpuTime(browser, () => browser.open(page));
	let picture = 0;

	await browser.run(draw, PICTURES);
	for (let zoom = 0; zoom < ZOOMS; zoom++) {
		const all = await cpuTime(browser, () => browser.run(draw, PICTURES));

		picture = Math.max(picture, all / PICTURES);
		await browser.run(() => view.zoom(0.3, view.width / 2));
	}

	const search = await cpuTime(browser, () => browser.run(() => app.find("blender")));

	return { load, picture, search };
}

async function main(profile, ...pages) {
	let first;

	for (const page of pages) {
		const browser = new Browser(profile);

		await browser.start(1400, 900);
		await browser.send("Performance.enable");
		// The first file starts the process that the others load in.
		await browser.open(pages[0]);

		const { load, picture, search } = await measure(browser, page);

		first = first || picture;
		console.log(`${await browser.text("summary")}: load ${load.toFixed(0)} ms, ` +
			    `search ${search.toFixed(0)} ms, picture ${picture.toFixed(1)} ms ` +
			    `(${(picture / first).toFixed(2)} times the first page's)`);
		await browser.stop();
	}
}

main(...process.argv.slice(2));
