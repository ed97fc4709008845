// SPDX-License-Identifier: GPL-2.0
// usage: node page.js DIRECTORY
//
// Uses the timeline as a person would, and prints TAP. Files go into DIRECTORY.
"use strict";

const assert = require("assert").strict;
const fs = require("fs");
const path = require("path");
const { Browser } = require("./browser.js");
const { dir, gpuline, makePage, makeTrace } = require("./files.js");

const HOSTILE = "</script><b>";
const SHIFT = 8;
const browser = new Browser(path.join(dir, "profile"));
const tests = [];
const test = (name, body) => tests.push({ name, body });

const small = makeTrace("small.txt", 60);
const smallPage = makePage(small);
const game = makeTrace("game.txt", "", "make-game");
const gamePage = makePage(game);
const jobs = JSON.parse(gpuline("jobs", small, "--json")).jobs;
const range = () => browser.run(() => ({ from: view.from, to: view.to }));
const address = () => browser.run(() => location.hash);
const heading = async () => (await browser.text("details")).split("\n")[0];
const length = ({ from, to }) => to - from;

function goBack() {
	return browser.run(() => new Promise(resolve => {
		addEventListener("hashchange", () => resolve(), { once: true });
		history.back();
	}));
}

/** The middle of a job on its ring, in the window. */
function pointOf(fence) {
	return browser.run(fence => {
		const span = trace.ringSpan[trace.findJob(fence)];
		const box = layout.spanBox(span);

		return {
			x: view.x((spans.from[span] + spans.to[span]) / 2),
			y: view.y(box.y + box.height / 2) + app.scroller.offsetTop,
		};
	}, fence);
}

function pixelAt(point) {
	return browser.run(({ x, y }) => {
		const pixel = brush.context.getImageData(x, y - app.scroller.offsetTop, 1, 1);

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
			return app.jobItem(trace.findJob(fence)).path.map(part => ({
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
	await browser.press("Escape", "0");
	assert.equal(browser.requests.length, 1);

	const names = await browser.run(() => layout.rows.map(row =>
		`${row.group.name}/${texts[tables.tracks.name[row.track]]}`));

	for (const name of ["frames and screens/vblank, CRTC 0", "card0 (made_up)/gfx",
			    "card1 (made_up)/npu",
			    "card0 (made_up)/copy jobs waiting", "CPUs/CPU 2",
			    ...["jobs on card0 gfx", "triangles", "blender 200 markers",
				"blender 200 state", "blender 200 lock waits"]
				.map(track => `blender (pid 200)/${track}`)])
		assert.ok(names.includes(name), `${name} is not in ${names}`);
});

test("the wheel zooms about the pointer", async () => {
	const point = { x: 700, y: 300 };
	const under = () => browser.run(x => view.time(x), point.x);
	const [whole, time] = [await range(), await under()];

	await browser.mouse("mouseWheel", point, { deltaX: 0, deltaY: -250 });
	assert.ok(Math.abs(length(await range()) / length(whole) - 0.5) < 0.01);
	assert.ok(Math.abs(await under() - time) < 1);
});

test("dragging pans, and with Shift it measures", async () => {
	const before = await range();
	const step = await browser.run(() => 100 * view.nsPerPixel);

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
		return view.x(jobs.to[trace.findJob(fence)]);
	}, job.deps[0]);

	assert.deepEqual(await pixelAt({ ...await pointOf(job.deps[0]), x: end }), [21, 88, 214]);
});

test("the slowest job is one click away, with the answer of why", async () => {
	await browser.clickOn("#tabs button", "Slow jobs");
	await browser.clickOn("#list .row");

	const answer = await browser.run(() => document.querySelector(".answer").textContent);
	const why = JSON.parse(gpuline("why", small, "--json"));

	assert.equal(answer, gpuline("why", small).split("\n")[0]);
	assert.ok((await address()).startsWith(`#${why.fence}&`));
	assert.ok(length(await range()) < why.latency_ns * 1.5);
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
	assert.match(await browser.text("filter"), /^Only a part .* --comm blender --from 0.015/);
	await comparePaths(small, everyNth(shown, 1));
});

test("with too few frames for a stream, the slowest are explained as by why", async () => {
	const few = makeTrace("few.txt", 4);

	await browser.open(makePage(few));
	await browser.clickOn("#tabs button", "Slow frames");
	await browser.clickOn("#list .row");
	assert.equal(await heading(), "frame, with its jobs");
	assert.equal(await browser.run(() => document.querySelector(".answer").textContent),
		     gpuline("why", few, "--frame").split("\n")[0]);
});

test("the page opens on the worst stutter, with what grew and a typical frame", async () => {
	await browser.open(gamePage);
	assert.match(await browser.text("summary"), /, 4 stutters$/);
	assert.ok(await browser.run(() => document.getElementById("filter").hidden));

	const text = await browser.text("details");

	assert.equal(await browser.run(() => document.querySelector(".answer").textContent),
		     gpuline("why", game, "--stutter").split("\n")[0]);
	assert.match(text, /Late, 117 ms\n+A typical frame, 16.7 ms\n/);
	assert.match(text, /USUALLY\n<b>shaders \(pid 101\) running\n+100 ms\n+0\n/);
	assert.match(text, /LATE PATH[^]*shaders[^]*TYPICAL PATH[^]*until a vblank/);
	assert.doesNotMatch(text.split("TYPICAL PATH")[1], /shaders/);
	assert.match(await browser.text("list"),
		     /^1. game at 0.65 s.*shaders[^]*\n4. game .*stopped/);
	assert.equal(await browser.run(() => document.querySelector("b")), null);
	assert.ok(length(await range()) < 200e6);
});

test("the graph has a bar for each stutter, and a click on it selects that", async () => {
	const top = await browser.run(() => app.scroller.offsetTop);
	const at = async (seconds, y) =>
		({ x: await browser.run(ns => app.overview.x(ns), seconds * 1e9), y: top + y });

	assert.deepEqual(await pixelAt(await at(1.46, 40)), [240, 119, 111]);
	assert.deepEqual(await pixelAt(await at(1.2, 40)), [245, 246, 248]);
	assert.deepEqual(await pixelAt(await at(1.2, 60)), [147, 167, 191]);
	await browser.click(await at(1.46, 40));
	assert.equal(await heading(), "Stutter 2");
});

test("a row of a path selects and shows its task, job or lock", async () => {
	for (const [stutter, row, details] of [
		[1, "shaders", /^running\n+track\n<b>shaders 101 state\n[^]*\n100 ms/],
		[2, "job 21:1 of blender", /^Job 21:1 took/],
		[3, "lock in evict_all", /^evict_all\n[^]*owner\nblender/],
		[4, "stopped", /^stopped\n+track\ngame 100 state\n/],
	]) {
		await browser.clickOn("#list .row", `${stutter}. game`);
		await browser.run(() =>
			app.fold(layout.groups.find(each => each.kind === "client")));
		await browser.clickOn("#details .row", row);
		assert.match(await browser.text("details"), details);
		assert.ok(await browser.run(() => {
			const { selected } = app;
			const { group, y, height } = layout.rowOf(selected.outlined[0]);

			return group.open && onScreen(y, height) &&
				view.from < selected.from && view.to > selected.to;
		}), `${row} is not in view`);
	}
});

test("a stopped task has a colour of its own", async () => {
	const colours = await browser.run(() => [
		brush.spanColour(app.selected.span),
		...["running", "runnable", "sleeping", "blocked", "unknown"]
			.map(state => brush.colour(state)),
	]);

	assert.equal(new Set(colours).size, colours.length);
});

test("a flip shows who asked for it, and an arrow from the job that it waited for", async () => {
	await browser.open(gamePage, "#11:80");
	await browser.clickOn("#details .row", "flips, CRTC 0 of card0");
	assert.match(await browser.text("details"),
		     /^flip\n[^]*waited\n80.2 ms\nclient\ngame [^]*WAITS FOR\ngame 11:80/);

	const end = await browser.run(() =>
		view.x(jobs.to[trace.findJob("11:80")]));

	assert.deepEqual(await pixelAt({ ...await pointOf("11:80"), x: end }), [21, 88, 214]);
});

test("a link opens on the same picture, and Back returns to the last one", async () => {
	const picture = () => browser.run(() => ({
		canvas: brush.canvas.toDataURL(),
		details: document.getElementById("details").innerText,
	}));
	const pictures = [];

	await browser.open(gamePage);
	pictures.push({ link: "", ...await picture() });
	for (const [change, part] of [
		[() => browser.press("n"), "#stutter=2&"],
		[() => browser.clickOn("#details .row", "blender"), "#21:1&"],
		[() => browser.run(() => app.goTo(app.spanItem(5))), "#span=5&"],
		[() => browser.drag({ x: 500, y: 300 }, { x: 600, y: 300 }, { modifiers: SHIFT }),
		 "&measure="],
		[async () => {
			await browser.run(() => app.fold(layout.groups[1]));
			await browser.press("0");
		}, "&fold=1"],
	]) {
		await change();
		await browser.until(() => location.hash === `#${describePicture().join("")}`);
		await browser.settle();
		pictures.push({ link: await address(), ...await picture() });
		assert.ok((await address()).includes(part), await address());
	}

	const same = async ({ link, canvas, details }) => {
		await browser.settle();
		assert.equal((await picture()).details, details, link);
		assert.ok((await picture()).canvas === canvas, `${link} is drawn differently`);
	};

	while (await address() !== pictures[pictures.length - 2].link)
		await goBack();
	for (const earlier of pictures.slice(0, -1).reverse()) {
		assert.equal(await address(), earlier.link);
		await same(earlier);
		if (earlier.link)
			await goBack();
	}
	for (const each of pictures.slice(1)) {
		await browser.open(gamePage, each.link);
		await same(each);
	}
	await browser.open(gamePage, "#stutter=99&span=1e9&view=x,Infinity&fold=,&scroll=z");
	assert.equal(await heading(), "Stutter 1");
});

test("the list stays where it is when a row is chosen", async () => {
	const places = () => browser.run(() => [...document.querySelectorAll("#list .row")]
		.map(row => row.getBoundingClientRect().y));

	await browser.press("Escape");

	const before = await places();

	await browser.clickOn("#list .row", "3. game");
	assert.equal(await heading(), "Stutter 3");
	assert.deepEqual(await places(), before);
});

test("F zooms to the selection, and not to an old measurement", async () => {
	await browser.drag({ x: 500, y: 300 }, { x: 520, y: 300 }, { modifiers: SHIFT });
	await browser.press("n");

	const selection = await range();

	await browser.press("0", "f");
	assert.deepEqual(await range(), selection);
});

test("the keyboard's focus survives a selection, and can be seen", async () => {
	const focus = () => browser.run(() => {
		const { activeElement: at } = document;
		const { outlineStyle } = getComputedStyle(at.querySelector("canvas") || at);

		return `${outlineStyle} ${at.id || at.textContent}`;
	});

	await browser.run(() => document.getElementById("help").focus());
	await browser.press("Tab");
	assert.equal(await focus(), "solid scroller");
	await browser.press("Tab", "Tab", "Enter");
	assert.equal(await heading(), "stopped");
	assert.equal(await focus(), "solid details");
	await browser.run(() => document.querySelector("#tabs button").focus());
	await browser.press("Enter");
	assert.equal(await focus(), "solid Stutters");
	await browser.run(() => document.querySelector("#list .row").focus());
	await browser.press("Tab", "Enter");
	assert.equal(await heading(), "Stutter 2");
	assert.match(await focus(), /^solid 2. game/);
});

test("search finds each name as the page shows it", async () => {
	for (const [name, found] of [
		["blender 21:1", /^Job 21:1 /],
		["job 11:7", /^Job 11:7 /],
		["jobs on card0 gfx", /^Job 11:1 /],
		["card0 (made_up)", /^Job 11:1 /],
		["stutter 3", /^Stutter 3/],
		["<b>shaders 101 state", /^sleeping/],
		["flips, CRTC 0 of card0", /^flip/],
		["wait for job 11:200", /^wait for job 11:200/],
	]) {
		await browser.run(name => app.find(name), name);
		await browser.press("n");
		assert.match(await heading(), found, name);
	}
});

test("a marker's own time is told from its frame's", async () => {
	await browser.run(() => app.find("game 100 markers"));
	await browser.press("n");
	assert.match(await browser.text("details"),
		     /marker alone\n3.02 ms\nwith its jobs\n8.03 ms/);
});

test("a hang comes first, and its length is told from its recovery's", async () => {
	await browser.open(makePage(makeTrace("hang.txt", "hang", "make-game")));
	assert.match(await browser.text("details"),
		     /^Job 11:100 [^]*hung on the hardware\n+502 ms/);
	assert.match(await browser.text("list"), /^game 11:100 hung/);
	await browser.clickOn("#details .row", "timeout handler");
	assert.match(await browser.text("details"),
		     /handler ran for\n2.00 ms\n[^]*on the hardware for\n500 ms/);
	await browser.clickOn("#home");
	assert.match(await browser.text("details"), /^Summary\n+job 11:100 .* hung[^]* stuttered /);
});

test("a healthy trace says so, and selects nothing", async () => {
	await browser.open(makePage(makeTrace("healthy.txt", "healthy", "make-game")));
	assert.match(await browser.text("summary"), /, no stutter$/);
	assert.match(await browser.text("details"), /^Summary\n+Nothing is wrong[^]* 60.0 fps/);
	assert.doesNotMatch(await browser.text("tabs"), /Stutters|frames/);
});

test("a page that was cut short or damaged says so", async () => {
	const whole = fs.readFileSync(gamePage, "latin1");
	const data = whole.indexOf('<script id="packed"') + 1000;
	const broken = path.join(dir, "broken.html");

	for (const [text, reason] of [
		...[3000, data, whole.length - 2000].map(end => [whole.slice(0, end), "cut short"]),
		[whole.slice(0, data) + whole.slice(data + 400), "damaged"],
	]) {
		fs.writeFileSync(broken, text, "latin1");
		await browser.load(broken);
		await browser.run(() => typeof ready === "undefined" || ready.catch(() => {}));
		assert.match(await browser.run(() => document.body.innerText),
			     new RegExp(`^This page cannot be shown: .*${reason}`));
	}
	// The browser may complain of the half script.
	browser.errors.splice(0);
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
		const { worst } = tables;

		return [worst.job[0], 10, 300, 500].map(job => texts[jobs.fence[job]]);
	}));
});

/** The boxes of threads and CPUs that lie within a range, as sorted lines of text. */
function taskBoxes(from, to) {
	return browser.run((from, to) => layout.rows
		.filter(row => row.kind === "states" || row.kind === "cpu")
		.flatMap(({ track }) => [...layout.spansOf(track)]
			.filter(span => spans.from[span] >= from && spans.to[span] <= to)
			.map(span => [texts[tables.tracks.name[track]], texts[spans.label[span]],
				      texts[spans.facts[span]], spans.from[span]].join()))
		.sort(), from, to);
}

test("a busy page has every frame and job, each stutter in full, and sums elsewhere", async () => {
	const tracegen = path.resolve(process.env.O || "build", "tracegen");
	const busy = makeTrace("busy.dat", ["busy=6", "v6"], tracegen);
	const count = kind => browser.run(kind => layout.rows.filter(row => row.kind === kind)
		.reduce((sum, { track }) => sum + tables.tracks.spans[track], 0), kind);

	await browser.open(makePage(busy, "--from", "4.9", "--to", "5.2"));
	assert.doesNotMatch(await browser.run(() => document.body.innerText), /sums up|summed/);

	const full = await taskBoxes(4.97e9, 5.12e9);
	const { streams } = JSON.parse(gpuline("frames", busy, "--json"));

	await browser.open(makePage(busy));
	assert.match(await browser.text("filter"), /sums up threads and CPUs except around each/);
	assert.match(await browser.run(() => document.querySelector("footer").innerText), /summed/);
	assert.equal(await count("jobs"), JSON.parse(gpuline("report", busy, "--json")).jobs);
	assert.equal(await count("frames"), streams.reduce((sum, each) => sum + each.count, 0));
	assert.ok(full.length > 10000);
	assert.ok((await taskBoxes(4.97e9, 5.12e9)).join() === full.join(), "the stutter differs");

	const earlier = await taskBoxes(1e9, 1.15e9);

	assert.ok(earlier.length < full.length / 5, `${earlier.length} boxes`);
	assert.ok(earlier.some(box => /^CPU 8,100% running, summed up,running\t/.test(box)));
});

// Speed is for "make bench": a count of shapes does not depend on how busy the machine is.
test("with 100,000 jobs, a picture takes a few shapes for each column of pixels", async () => {
	await browser.open(makePage(makeTrace("large.txt", 100000)));
	assert.match(await browser.text("summary"), /^100,000 jobs/);
	for (const keys of ["0", "wwww", "wwww", "wwww", "n"]) {
		await browser.press(...keys);

		const { shapes, pixels } = await browser.run(() => {
			const lanes = layout.rows
				.filter(row => onScreen(row.y, row.height))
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
