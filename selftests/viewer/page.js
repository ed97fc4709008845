// SPDX-License-Identifier: GPL-2.0
// usage: node page.js DIRECTORY
//
// Uses the timeline as a person would, and prints TAP. Files go into DIRECTORY.
"use strict";

const assert = require("assert").strict;
const { execFileSync } = require("child_process");
const fs = require("fs");
const path = require("path");
const { Browser } = require("./browser.js");

const HOSTILE = "</script><b>";
const SHIFT = 8;
const dir = process.argv[2];
const browser = new Browser(path.join(dir, "profile"));
const tests = [];
const test = (name, body) => tests.push({ name, body });

function gpuline(...args) {
	return execFileSync(process.env.GPULINE, args, { encoding: "utf8", stdio: "pipe" });
}

function makeTrace(name, jobs) {
	const file = path.join(dir, name);

	execFileSync(path.join(__dirname, "make-trace"), [jobs],
		     { stdio: ["ignore", fs.openSync(file, "w"), "inherit"] });
	return file;
}

let pages = 0;

function makePage(trace, ...options) {
	const file = path.join(dir, `${++pages}.html`);

	gpuline("timeline", trace, "-o", file, ...options);
	return file;
}

const small = makeTrace("small.txt", 60);
const smallPage = makePage(small);
const jobs = JSON.parse(gpuline("jobs", small, "--json")).jobs;
const range = () => browser.run(() => ({ from: app.view.from, to: app.view.to }));
const length = ({ from, to }) => to - from;

/** The middle of a job on its ring, in the window. */
function pointOf(fence) {
	return browser.run(fence => {
		const { trace, view } = app;
		const span = trace.ringSpan[trace.findJob(fence)];
		const box = app.layout.spanBox(span);

		return {
			x: view.x((trace.spans.from[span] + trace.spans.to[span]) / 2),
			y: view.y(box.y + box.height / 2) + app.scroller.offsetTop,
		};
	}, fence);
}

function pixelAt(point) {
	return browser.run(({ x, y }) => {
		const pixel = app.brush.context.getImageData(x, y - app.scroller.offsetTop, 1, 1);

		return [...pixel.data.slice(0, 3)];
	}, point);
}

/** Times count from the path's start. Neighbours that differ only in who waited become one. */
function plainPath(parts) {
	const plain = [];

	for (const { to, cause, fence } of parts) {
		const who = cause === "unknown" ? cause : `${cause} ${fence}`;

		if (plain.length && plain[plain.length - 1].who === who)
			plain.pop();
		plain.push({ who, to: to - parts[0].from });
	}
	return plain;
}

async function comparePaths(trace, fences) {
	assert.ok(fences.length >= 3);
	for (const fence of fences) {
		const why = JSON.parse(gpuline("why", trace, fence, "--json"));
		const shown = await browser.run(fence => {
			const { texts, jobs } = app.trace;

			return app.jobItem(app.trace.findJob(fence)).path.map(part => ({
				...part,
				fence: part.fence || texts[jobs.fence[part.job]] || null,
			}));
		}, fence);
		const told = why.path.map(part =>
			({ ...part, from: part.from_ns, to: part.to_ns }));

		assert.deepEqual(plainPath(shown), plainPath(told), `the path of ${fence}`);
	}
}

const everyNth = (list, n) => list.filter((_, i) => i % n === n - 1).map(job => job.fence);

test("the page loads, asks for nothing else, and has every kind of track", async () => {
	await browser.open(smallPage);
	assert.match(await browser.text("summary"), /^60 jobs in .*, 2 failed$/);
	assert.equal(browser.requests.length, 1);

	const names = await browser.run(() => app.layout.rows.map(row =>
		`${row.group.name}/${app.trace.texts[app.trace.tables.tracks.name[row.track]]}`));

	for (const name of ["trace/vblank, CRTC 0", "card0 (made_up)/gfx", "card1 (made_up)/npu",
			    "card0 (made_up)/copy jobs waiting", "CPUs/CPU 2",
			    ...["jobs on card0 gfx", "triangles", "blender 200 markers",
				"blender 200 state", "blender 200 lock waits"]
				.map(track => `blender (pid 200)/${track}`)])
		assert.ok(names.includes(name), `${name} is not in ${names}`);
});

test("the wheel zooms about the pointer", async () => {
	const point = { x: 700, y: 300 };
	const under = () => browser.run(x => app.view.time(x), point.x);
	const [whole, time] = [await range(), await under()];

	await browser.mouse("mouseWheel", point, { deltaX: 0, deltaY: -250 });
	assert.ok(Math.abs(length(await range()) / length(whole) - 0.5) < 0.01);
	assert.ok(Math.abs(await under() - time) < 1);
});

test("dragging pans, and with Shift it measures", async () => {
	const before = await range();
	const step = await browser.run(() => 100 * app.view.nsPerPixel);

	await browser.drag({ x: 700, y: 300 }, { x: 600, y: 300 });
	assert.ok(Math.abs((await range()).from - before.from - step) < 1);
	await browser.drag({ x: 500, y: 300 }, { x: 600, y: 300 }, { modifiers: SHIFT });
	assert.ok(Math.abs(length(await browser.run(() => app.measure)) - step) < 1);
	await browser.press("Escape");
});

test("the keys zoom and pan, and stay inside the trace", async () => {
	await browser.press("0");

	const whole = await range();

	await browser.press("w", "w");

	const near = await range();

	assert.ok(length(near) < length(whole) / 2);
	await browser.press("d");
	assert.ok((await range()).from > near.from);
	await browser.press(..."a".repeat(20));
	assert.equal((await range()).from, whole.from);
	await browser.press(..."s".repeat(5));
	assert.deepEqual(await range(), whole);
});

test("a job is drawn in its client's colour, and a failed one in red", async () => {
	const point = await pointOf(jobs[19].fence);
	const colours = { compositor: [88, 166, 242], blender: [76, 196, 164] };

	assert.deepEqual(await pixelAt({ ...point, y: point.y - 10 }),
			 colours[jobs[19].comm] || [242, 140, 184]);
	assert.deepEqual(await pixelAt(await pointOf(jobs[28].fence)), [234, 90, 82]);
});

test("a click on a job shows its phases, its path and its dependencies", async () => {
	const job = jobs.find((each, i) => i > 20 && each.deps.length === 2 && each.dependency_ns);
	const point = await pointOf(job.fence);

	await browser.mouse("mouseMoved", point);
	assert.match(await browser.text("tip"), new RegExp(`^Job ${job.fence} took`));
	await browser.click(point);

	const text = await browser.text("details");

	assert.match(text, new RegExp(`^Job ${job.fence} took`));
	assert.match(text, /PHASES\ndependency\n[^]*execution \(estimated\)[^]*CRITICAL PATH/);
	for (const fence of job.deps)
		assert.ok(text.split("WAITS FOR")[1].includes(fence));

	// An arrow begins with a dot at the end of the job that was waited for.
	const end = await browser.run(fence => {
		const { trace, view } = app;

		return view.x(trace.jobs.to[trace.findJob(fence)]);
	}, job.deps[0]);

	assert.deepEqual(await pixelAt({ ...await pointOf(job.deps[0]), x: end }), [21, 88, 214]);
});

test("the slowest job is one click away, with the answer of why", async () => {
	await browser.clickOn("#list .row");

	const answer = await browser.run(() => document.querySelector(".answer").textContent);
	const why = JSON.parse(gpuline("why", small, "--json"));

	assert.equal(answer, gpuline("why", small).split("\n")[0]);
	assert.equal(await browser.run(() => location.hash), `#${why.fence}`);
	assert.ok(length(await range()) < why.latency_ns * 1.5);
});

test("so is the slowest frame", async () => {
	await browser.clickOn("#tabs button", "Slowest frames");
	await browser.clickOn("#list .row");
	assert.equal(await browser.run(() => document.querySelector(".answer").textContent),
		     gpuline("why", small, "--frame").split("\n")[0]);
});

test("times and units read as the commands print them", async () => {
	assert.deepEqual(await browser.run(() => [formatTime(2984276900), formatDuration(36500)]),
			 ["2.984276 s", "36.5 us"]);
});

test("search finds a job by its fence, and a lock wait by its caller", async () => {
	await browser.press("/", ...jobs[40].fence, "Enter");
	assert.match(await browser.text("details"), new RegExp(`^Job ${jobs[40].fence} took`));
	await browser.press("Escape", "/", ..."RESERVE_buf", "Enter");
	assert.match(await browser.text("list"), /^60 matches/);
	assert.match(await browser.text("details"), /^reserve_buffers\n[^]*40.0 .s[^]*owner\n/);
	await browser.press("Escape", "/", ..."no such");
	assert.match(await browser.text("list"), /^0 matches/);
	await browser.press("Escape");
});

test(`a task named ${HOSTILE} stays text`, async () => {
	await browser.press("/", ...HOSTILE, "Enter");
	assert.ok((await browser.text("details")).includes(`${HOSTILE} (pid 300)`));
	assert.ok((await browser.text("list")).includes(HOSTILE));
	await browser.press("Escape", "/", ..."<i>", "Enter");
	assert.match(await browser.text("details"), /^<i>draw<\/i>\n/);
	assert.equal(await browser.run(() => document.querySelector("b, i:not(.swatch)")), null);
	await browser.press("Escape", "Escape");
});

test("the theme follows the system, and a key changes it", async () => {
	const brightness = async () => (await pixelAt({ x: 2, y: 60 }))[0];

	assert.ok(await brightness() > 200);
	await browser.prefer("dark");
	assert.ok(await brightness() < 60);
	await browser.press("t");
	assert.ok(await brightness() > 200);
	await browser.prefer("light");
});

test("each job's path is that of why --json", () => comparePaths(small, everyNth(jobs, 2)));

test("paths have no holes where a filter hides the jobs on them", async () => {
	const options = ["--comm", "blender", "--from", "15ms"];
	const shown = JSON.parse(gpuline("jobs", small, "--json", ...options)).jobs;

	await browser.open(makePage(small, ...options), `#${shown[0].fence}`);
	assert.match(await browser.text("summary"), new RegExp(`^${shown.length} jobs`));
	assert.match(await browser.text("details"), new RegExp(`^Job ${shown[0].fence} took`));
	await comparePaths(small, everyNth(shown, 1));
});

test("a page with no job in range still works", async () => {
	await browser.open(makePage(small, "--comm", "nobody"));
	await browser.press("n", "w", "f", "/", "x", "Enter");
	await browser.click({ x: 600, y: 400 });
	assert.match(await browser.text("summary"), /^0 jobs/);
});

test("a real trace's paths are those of why --json", async () => {
	const trace = path.join(process.env.GPULINE_TRACES || "../shared/traces", "amdgpu.dat.xz");

	if (!fs.existsSync(trace))
		return `${trace} is absent`;
	await browser.open(makePage(trace));
	assert.match(await browser.text("summary"), /^783 jobs/);
	await browser.press("n");
	return comparePaths(trace, await browser.run(() => {
		const { texts, jobs, tables: { worst } } = app.trace;

		return [worst.job[0], 10, 300, 500].map(job => texts[jobs.fence[job]]);
	}));
});

// Speed is for "make bench": a count of shapes does not depend on how busy the machine is.
test("with 100,000 jobs, a picture takes a few shapes for each column of pixels", async () => {
	await browser.open(makePage(makeTrace("large.txt", 100000)));
	assert.match(await browser.text("summary"), /^100,000 jobs/);
	for (const keys of ["0", "wwww", "wwww", "wwww", "n"]) {
		await browser.press(...keys);

		const { shapes, pixels } = await browser.run(() => {
			const { brush, layout, view } = app;
			const lanes = layout.rows
				.filter(row => app.tracks.onScreen(row.y, row.height))
				.flatMap(row => row.lanes).length;
			let shapes = 0;

			brush.box = () => shapes++;
			app.draw();
			delete brush.box;
			return { shapes, pixels: lanes * view.width };
		});

		assert.ok(shapes > 450 && shapes < pixels, `${shapes} shapes, ${pixels} pixels`);
	}
	await browser.press("/", ..."23:9000", "Enter");
	assert.match(await browser.text("details"), /^Job 23:9000 took/);
});

async function main() {
	let failed = false;

	console.log(`TAP version 13\n1..${tests.length}`);
	await browser.start(1400, 900);
	for (const [index, { name, body }] of tests.entries()) {
		try {
			const skip = await body();

			assert.deepEqual(browser.errors.splice(0), [], "the console has errors");
			console.log(`ok ${index + 1} ${name}${skip ? ` # SKIP ${skip}` : ""}`);
		} catch (error) {
			const more = error.actual ? `\n${JSON.stringify(error.actual)}` : "";

			console.log(`${error.stack}${more}`.replace(/^/gm, "# "));
			console.log(`not ok ${index + 1} ${name}`);
			failed = true;
		}
	}
	await browser.stop();
	process.exitCode = Number(failed);
}

main();
