#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: scene.sh NAME...
#
# The guest's half of ./check: make those recordings, and leave them in /out.

set -e
. selftests/real/guest.sh
trap 'cp $run/*.log /out; dmesg >/out/dmesg.log' EXIT

plant_healthy()
{
	printf '%s\n' draw compute >$run/offscreen.in
	await_jobs offscreen 2
	await_jobs weston 30
}

plant_long()
{
	long_job vkcube 700
}

plant_hang()
{
	hang es2gears
}

plant_cpu()
{
	freeze weston 100
	await_jobs weston 20
	hog 100
}

plant_other()
{
	offscreen_job offscreen draw 100
}

plant_idle()
{
	client_stop es2gears
	client_stop vkcube
	nap 1000
	clients_start
}

plant_shared()
{
	offscreen_job offscreen compute 100
}

gpuline doctor --json >/out/doctor.json
hog_start
offscreen_start offscreen
desktop_start

for name; do
	shared_engine "$([ "$name" = shared ] && echo on || echo off)"
	record_start "$name"
	await_jobs weston 20
	"plant_$name"
	await_jobs weston 20
	record_stop
done
