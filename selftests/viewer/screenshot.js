// SPDX-License-Identifier: GPL-2.0
// usage: node screenshot.js PAGE.html OUT.png [light|dark] [KEYS] [WIDTHxHEIGHT]
//
// Takes a picture of a timeline after pressing KEYS: "n" selects the next in the list.
"use strict";

const fs = require("fs");
const os = require("os");
const path = require("path");
const { Browser } = require("./browser.js");

async function main(page, out, scheme = "light", keys = "", size = "1400x800") {
	const profile = fs.mkdtempSync(path.join(os.tmpdir(), "gpuline-browser."));
	const browser = new Browser(profile);

	try {
		await browser.start(...size.split("x").map(Number));
		await browser.prefer(scheme);
		await browser.open(page);
		await browser.press(...keys);
		fs.writeFileSync(out, await browser.screenshot());
	} finally {
		await browser.stop();
		fs.rmSync(profile, { recursive: true, maxRetries: 5 });
	}
}

main(...process.argv.slice(2));
