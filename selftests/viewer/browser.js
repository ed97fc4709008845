// SPDX-License-Identifier: GPL-2.0
// Drives one page of a headless Chromium through the DevTools protocol, over a pipe.
"use strict";

const { spawn } = require("child_process");
const { pathToFileURL } = require("url");

const FLAGS = [
	"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
	"--disable-background-networking", "--disable-component-update", "--disable-extensions",
	"--disable-dev-shm-usage", "--remote-debugging-pipe",
	// Chromium refuses to sandbox itself for root.
	...process.getuid() === 0 ? ["--no-sandbox"] : [],
];

class Browser {
	constructor(profile) {
		this.child = spawn(process.env.CHROMIUM || "chromium",
				   [...FLAGS, `--user-data-dir=${profile}`, "about:blank"],
				   { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
		this.calls = new Map();
		this.sent = 0;
		/** These collect console messages, and the URL of each request. */
		this.errors = [];
		this.requests = [];
		this.onLoad = () => {};
		this.exited = new Promise(resolve => this.child.on("exit", resolve));

		let pending = "";

		this.child.stdio[4].setEncoding("utf8").on("data", chunk => {
			const messages = (pending + chunk).split("\0");

			pending = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
	}

	receive({ id, result, error, method, params }) {
		if (id)
			this.calls.get(id)(result, error);
		else if (method === "Page.loadEventFired")
			this.onLoad();
		else if (method === "Network.requestWillBeSent")
			this.requests.push(params.request.url);
		else if (/^Runtime.(exceptionThrown|consoleAPICalled)$/.test(method))
			this.errors.push(JSON.stringify(params));
		else if (method === "Log.entryAdded" && params.entry.level === "error")
			this.errors.push(params.entry.text);
	}

	send(method, params = {}) {
		const message = { id: ++this.sent, method, params, sessionId: this.session };

		this.child.stdio[3].write(`${JSON.stringify(message)}\0`);
		return new Promise((resolve, reject) => {
			this.calls.set(message.id, (result, error) =>
				error ? reject(new Error(error.message)) : resolve(result));
		});
	}

	async start(width, height, scale = 1) {
		const { targetId } = await this.send("Target.createTarget", { url: "about:blank" });
		const attached = await this.send("Target.attachToTarget",
						 { targetId, flatten: true });

		this.session = attached.sessionId;
		for (const domain of ["Page", "Runtime", "Log", "Network"])
			await this.send(`${domain}.enable`);
		await this.send("Emulation.setDeviceMetricsOverride",
				{ width, height, deviceScaleFactor: scale, mobile: false });
	}

	async stop() {
		this.session = undefined;
		this.send("Browser.close");
		await this.exited;
	}

	/** The query differs each time, or a change of fragment would not load the file anew. */
	async load(path, hash = "") {
		const loaded = new Promise(resolve => this.onLoad = resolve);
		const url = `${pathToFileURL(path)}?${this.sent}${hash}`;

		await this.send("Page.navigate", { url });
		await loaded;
	}

	/** Opens a timeline, and waits until it is drawn. */
	async open(path, hash = "") {
		await this.load(path, hash);
		await this.run(() => ready);
		await this.settle();
	}

	/** Calls a function inside the page. */
	async run(code, ...args) {
		const { result, exceptionDetails } = await this.send("Runtime.evaluate", {
			expression: `(${code})(...${JSON.stringify(args)})`,
			awaitPromise: true,
			returnByValue: true,
		});

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	/** Waits until the page has finished its pending draw. */
	settle() {
		return this.run(() => new Promise(resolve =>
			requestAnimationFrame(() => requestAnimationFrame(resolve))));
	}

	/** Waits until a function returns true inside the page. */
	async until(code, ...args) {
		while (!await this.run(code, ...args))
			await this.settle();
	}

	async mouse(type, { x, y }, more = {}) {
		await this.send("Input.dispatchMouseEvent", { type, x, y, ...more });
		await this.settle();
	}

	async drag(from, to, more = {}) {
		const button = { button: "left", clickCount: 1, ...more };

		await this.mouse("mousePressed", from, button);
		if (from !== to)
			await this.mouse("mouseMoved", to, button);
		await this.mouse("mouseReleased", to, button);
	}

	click(point) {
		return this.drag(point, point);
	}

	async clickOn(selector, text = "") {
		await this.click(await this.run((selector, text) => {
			const found = [...document.querySelectorAll(selector)]
				.find(each => each.textContent.includes(text));

			found.scrollIntoView({ block: "nearest" });

			const { x, y, width, height } = found.getBoundingClientRect();

			return { x: x + width / 2, y: y + height / 2 };
		}, selector, text));
	}

	async press(...keys) {
		for (const key of keys) {
			const text = key.length === 1 ? key : { Enter: "\r" }[key];
			const windowsVirtualKeyCode = { Tab: 9, Enter: 13 }[key];

			await this.send("Input.dispatchKeyEvent",
					{ type: "keyDown", key, text, windowsVirtualKeyCode });
			await this.send("Input.dispatchKeyEvent", { type: "keyUp", key });
		}
		await this.settle();
	}

	text(id) {
		return this.run(id => document.getElementById(id).innerText, id);
	}

	/** Sets the system's colour scheme, and waits until the page has reacted. */
	async prefer(scheme) {
		await this.send("Emulation.setEmulatedMedia",
				{ features: [{ name: "prefers-color-scheme", value: scheme }] });
		await this.until(dark => typeof app === "undefined" || app.dark === dark,
				 scheme === "dark");
		await this.settle();
	}

	async screenshot() {
		await this.settle();
		return Buffer.from((await this.send("Page.captureScreenshot")).data, "base64");
	}
}

module.exports = { Browser };
