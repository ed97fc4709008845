// SPDX-License-Identifier: GPL-2.0
// usage: node firefox.js DIRECTORY PAGE.html
//
// Opens the page of make-game's trace in a headless Firefox, selects with the keyboard and the
// mouse, goes back, and prints what the page shows after each step. It speaks Marionette.
"use strict";

const { spawn } = require("child_process");
const { once } = require("events");
const fs = require("fs");
const net = require("net");
const path = require("path");
const { setTimeout: sleep } = require("timers/promises");
const { pathToFileURL } = require("url");

/** Firefox picks a free port, and looks up no host. */
const PREFERENCES = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
`;

/** Each message is its length, a colon and JSON. The first is a greeting. */
async function* messagesOf(socket) {
	let pending = "";

	for await (const chunk of socket.setEncoding("latin1")) {
		pending += chunk;
		for (let colon; (colon = pending.indexOf(":")) > 0;) {
			const end = colon + 1 + Number(pending.slice(0, colon));

			if (end > pending.length)
				break;
			yield JSON.parse(pending.slice(colon + 1, end));
			pending = pending.slice(end);
		}
	}
}

/** Returns a function that sends a command and returns its value. */
async function connect(profile) {
	const file = path.join(profile, "MarionetteActivePort");

	while (!fs.existsSync(file) || !fs.statSync(file).size)
		await sleep(100);

	const socket = net.connect(Number(fs.readFileSync(file, "utf8")), "127.0.0.1");
	const messages = messagesOf(socket);

	await messages.next();
	return async (command, parameters = {}) => {
		const text = JSON.stringify([0, 1, command, parameters]);

		socket.write(`${Buffer.byteLength(text)}:${text}`);

		const [, , error, result] = (await messages.next()).value;

		if (error)
			throw new Error(`${command}: ${error.message}`);
		return result?.value;
	};
}

/** Runs in the page. Returns the panel's heading, and a pixel of the bar of stutter 3. */
async function look() {
	await ready;

	const { overview, scroller } = app;
	const [x, y] = [Math.round(overview.x(2.18e9)), 50];

	await new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)));
	return {
		heading: document.querySelector("#details h2").textContent,
		pixel: brush.context.getImageData(x, y, 1, 1).data.join(),
		bar: { x, y: y + scroller.offsetTop },
	};
}

async function use(send, page) {
	const act = (type, ...actions) =>
		send("WebDriver:PerformActions", { actions: [{ type, id: type, actions }] });
	// Only a script of the page itself can see "ready".
	const show = async step => {
		const seen = await send("WebDriver:ExecuteScript", { script: `
			const script = document.createElement("script");

			script.textContent = arguments[0];
			document.head.append(script);
			return window.seen;`, args: [`window.seen = (${look})()`] });

		console.log(`${step}: ${seen.heading}`);
		return seen;
	};

	await send("WebDriver:NewSession");
	await send("WebDriver:Navigate", { url: pathToFileURL(page).href });

	const { pixel, bar } = await show("opened");

	console.log(`bar: ${pixel}`);
	await act("key", { type: "keyDown", value: "n" }, { type: "keyUp", value: "n" });
	await show("next");
	await act("pointer", { type: "pointerMove", ...bar }, { type: "pointerDown", button: 0 },
		  { type: "pointerUp", button: 0 });
	await show("clicked");
	await send("WebDriver:Back");
	await show("back");
	await send("WebDriver:Refresh");
	await show("reloaded");
}

async function main(profile, page) {
	fs.writeFileSync(path.join(profile, "user.js"), PREFERENCES);

	const child = spawn(process.env.FIREFOX || "firefox-esr",
			    ["--headless", "--no-remote", "--marionette", "--profile", profile],
			    { stdio: "ignore" });
	const exited = once(child, "exit");

	try {
		await Promise.race([
			connect(profile).then(send => use(send, page)),
			exited.then(() => Promise.reject(new Error("Firefox exited"))),
		]);
	} finally {
		child.kill();
		await exited;
	}
}

main(...process.argv.slice(2));
