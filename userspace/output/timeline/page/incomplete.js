// SPDX-License-Identifier: GPL-2.0
// Comes first in the file, so that it still runs if the rest was cut off in transit.
"use strict";

/** @param {string} reason */
function showFailure(reason) {
	document.body.style.cssText = "display: block; padding: 2em; font: 16px sans-serif";
	document.body.textContent = `This page cannot be shown: ${reason}.`;
}

document.addEventListener("DOMContentLoaded", () => {
	if (typeof App === "undefined")
		showFailure("the file is cut short. Download it again, or ask for another copy");
});
