# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a script or a shell uses in the guest of "selftests/vm/run --real --load".
# A function returns when its effect has happened, and fails if a program has died.
# Times are in milliseconds unless their name says otherwise.
#
# The guest's clock runs on while it waits for the host's files. Between
# record_start and record_stop, run only builtins and these functions.

standin=/sys/kernel/debug/gpuline_standin
run=/run/real
declare -A pid_of

# With several CPUs, the clients and the hog have the last one, and all else the
# first: QEMU lets a task that spins on CPU 0 stop the other CPUs altogether.
client_cpu=$(($(nproc --all) - 1))

export XDG_RUNTIME_DIR=$run WAYLAND_DISPLAY=wayland-1 LIBSEAT_BACKEND=seatd SEATD_VTBOUND=0
export VK_DRIVER_FILES=/usr/share/vulkan/icd.d/broadcom_icd.json MESA_SHADER_CACHE_DISABLE=true

# nap MS: sleep without starting a process.
nap()
{
	local seconds

	printf -v seconds %d.%03d $(($1 / 1000)) $(($1 % 1000))
	read -rt "$seconds" <>$run/never || true
}

# await COMMAND...: until it succeeds. Only the host's timeout limits the wait.
await()
{
	local name

	until "$@"; do
		for name in "${!pid_of[@]}"; do
			kill -0 "${pid_of[$name]}" 2>/dev/null && continue
			echo "$name has died; it said:" >&2
			tail -n 20 "$run/$name.log" >&2
			unset "pid_of[$name]"
			return 1
		done
		nap 50
	done
}

# client_state NAME: set ended to the number of its render and compute jobs that
# have ended, and planted to the number of its planted jobs that have not.
client_state()
{
	local comm

	while read -r ended planted comm; do
		[ "$comm" != "${1:0:15}" ] || return 0
	done <$standin/clients
	echo "the stand-in has no client named $1" >&2
	return 1
}

has_ended()
{
	local ended planted

	client_state "$1" && [ "$ended" -ge "$2" ] && [ "$planted" -eq 0 ]
}

# await_jobs NAME COUNT: until that many more have ended, and so have all planted ones.
await_jobs()
{
	local ended planted

	client_state "$1" && await has_ended "$1" $((ended + $2))
}

# spawn CPU PROGRAM [ARG...]: its input is $run/NAME.in, and its output $run/NAME.log.
spawn()
{
	local name=${2##*/}

	[ -p "$run/$name.in" ] || mkfifo "$run/$name.in"
	taskset -c "$@" <>"$run/$name.in" >"$run/$name.log" 2>&1 &
	pid_of[$name]=$!
	disown
}

# client_start USECS PROGRAM [ARG...]: each of its render jobs takes about USECS.
client_start()
{
	echo "usual ${2##*/} $1" >$standin/clients
	spawn "$client_cpu" "${@:2}"
	await_jobs "${2##*/}" 10
}

# client_stop NAME
client_stop()
{
	local pid=${pid_of[$1]}

	unset "pid_of[$1]"
	kill "$pid"
	await test ! -e "/proc/$pid/fd/0"
}

weston_start()
{
	spawn 0 seatd
	await test -S /run/seatd.sock || return
	echo "usual weston 1000" >$standin/clients
	spawn 0 weston --config="$PWD/selftests/real/weston.ini" --socket=$WAYLAND_DISPLAY
	await test -S "$run/$WAYLAND_DISPLAY" && await has_ended weston 1
}

# clients_start: a GL client and a Vulkan client. The smaller window comes last, so
# that neither can be wholly covered.
clients_start()
{
	client_start 2000 es2gears &&
		client_start 1000 vkcube --wsi wayland --width 128 --height 128
}

desktop_start()
{
	weston_start && clients_start
}

# offscreen_start NAME: a GL client with no window, idle except for offscreen_job.
offscreen_start()
{
	cp "$(command -v gpuline-offscreen)" "$run/$1"
	echo "usual $1 1000" >$standin/clients
	spawn "$client_cpu" "$run/$1"
	printf '%s\n' draw compute >"$run/$1.in"
	await has_ended "$1" 2
}

# offscreen_job NAME draw|compute MS: one job that takes that long, planted.
offscreen_job()
{
	echo "long $1 $(($3 * 1000)) 1" >$standin/clients
	echo "$2" >"$run/$1.in"
	await_jobs "$1" 0
}

# long_job NAME MS [COUNT]: the client's next job, or its next COUNT, take that long.
long_job()
{
	echo "long $1 $(($2 * 1000)) ${3:-1}" >$standin/clients
	await_jobs "$1" 0
}

# hang NAME: the client's next job hangs, until v3d resets the GPU a second later.
hang()
{
	echo "hang $1" >$standin/clients
	await_jobs "$1" 0
}

# shared_engine on|off: whether a job waits for those of v3d's other rings.
shared_engine()
{
	echo "$1" >/sys/module/gpuline_standin/parameters/shared_engine
}

# note CAUSE NAME COMMAND...: add the time that COMMAND takes to what was planted.
note()
{
	local from to

	read -r from <$standin/now
	"${@:3}"
	read -r to <$standin/now
	echo "$from $to $1 $2" >>$run/planted
}

stop_for()
{
	kill -STOP "$1"
	nap "$2"
	kill -CONT "$1"
}

# freeze NAME MS: stop a program for that long.
freeze()
{
	note stopped "$1" stop_for "${pid_of[$1]}" "$2"
}

spin_for()
{
	local until=$((${EPOCHREALTIME/./} + $1 * 1000))

	while ((${EPOCHREALTIME/./} < until)); do :; done
}

hog_loop()
{
	local ms

	printf hog >/proc/self/comm
	while read -r ms; do
		note cpu hog spin_for "$ms"
		echo >$run/hog.out
	done
}

# hog_start: a real-time task named "hog", idle except for hog.
hog_start()
{
	mkfifo $run/hog.{in,out}
	hog_loop <>$run/hog.in >$run/hog.log 2>&1 &
	pid_of[hog]=$!
	disown
	taskset -pc "$client_cpu" $! >/dev/null && chrt -fp 10 $!
}

# hog MS: take the clients' CPU for that long.
hog()
{
	echo "$1" >$run/hog.in
	read -r <$run/hog.out
}

# record_start NAME [OPTION...]: start "gpuline record" with those options.
record_start()
{
	recording=$1
	rm -f $run/recording
	: >$run/planted
	spawn 0 gpuline record -o "$run/$1.dat" "${@:2}" -- bash -c ": >$run/recording; read -r"
	await test -e $run/recording || return
	read -r recording_from <$standin/now
}

# record_stop: leave these in /out, if the guest has it, and otherwise in /tmp:
#
#   NAME.dat      the trace
#   NAME.log      what the recorder said
#   NAME.jobs     the stand-in's record of jobs since the boot
#   NAME.vblanks  and of vblanks
#   NAME.truth    "FROM TO CAUSE NAME" for each thing that was planted, after a
#                 line "FROM TO recorded -" with a time that the trace covers
record_stop()
{
	local pid=${pid_of[gpuline]} to dir=/out

	[ -d $dir ] || dir=/tmp
	read -r to <$standin/now
	unset "pid_of[gpuline]"
	echo >$run/gpuline.in
	await test ! -e "/proc/$pid/fd/0" || return
	cp $run/gpuline.log "$dir/$recording.log"
	mv "$run/$recording.dat" $dir || return
	cat $standin/jobs >$run/jobs
	cp $run/jobs "$dir/$recording.jobs"
	cat $standin/vblanks >"$dir/$recording.vblanks"
	{
		echo "$recording_from $to recorded -"
		awk -v from="$recording_from" '$5 == 1 && $8 >= from {
			print $8, $9, $4 == "reset" ? "hang" : "job", $10 }' $run/jobs |
			sort -n - $run/planted
	} >"$dir/$recording.truth"
}

if [ ! -d $run ]; then
	mkdir -m 700 $run
	mkfifo $run/never
fi
taskset -pc 0 $$ >/dev/null
[[ $- != *i* ]] || echo "desktop_start starts weston and two clients; see ${BASH_SOURCE[0]} for more."
