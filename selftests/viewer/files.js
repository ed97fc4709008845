// SPDX-License-Identifier: GPL-2.0
// Makes traces and their pages, in the directory that is the script's argument.
"use strict";

const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");

const dir = process.argv[2];

function gpuline(...args) {
	return execFileSync(process.env.GPULINE, args, { encoding: "utf8", stdio: "pipe" });
}

/** @program is relative to this folder. */
function makeTrace(name, args, program = "make-trace") {
	const file = path.join(dir, name);

	execFileSync(path.resolve(__dirname, program), [args].flat(),
		     { stdio: ["ignore", fs.openSync(file, "w"), "inherit"] });
	return file;
}

let pages = 0;

function makePage(trace, ...options) {
	const file = path.join(dir, `${++pages}.html`);

	gpuline("timeline", trace, "-o", file, ...options);
	return file;
}

module.exports = { dir, gpuline, makePage, makeTrace };
