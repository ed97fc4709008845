# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Starting QEMU, and judging what its console said. Everything of one run is in
# $work. The caller sets cpus, memory, append and icount.

readonly SPLAT='WARNING:|BUG:|kernel BUG at|Oops|general protection fault|Kernel panic|UBSAN:'\
'|INFO: task .* blocked|INFO: trying to register|detected (expedited )?stall|new suspected memory leak'

# /dev/kvm can exist and still hang a guest, as under some nested hypervisors,
# so boot once to see. With no root to mount, the kernel panics and QEMU ends.
fill_kvm_probe()
{
	timeout 10 qemu-system-x86_64 -accel kvm -cpu host -smp 2 -m 512M -nodefaults \
		-display none -no-reboot -serial file:log -kernel "$kernel/image" \
		-append "console=ttyS0 panic=-1" 2>/dev/null || true
	! grep -qs 'Unable to mount root' log || touch works
}

kvm_works()
{
	local probe

	[ "${GPULINE_KVM-}" != 0 ] && [ -z "$icount" ] && [ "$arch" = amd64 ] &&
		[ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo || return 1
	probe=$(cached "boot/kvm-$(digest /proc/sys/kernel/random/boot_id)" fill_kvm_probe)
	[ -e "$probe/works" ]
}

# Set qemu to the machine's command line, less what differs from run to run.
qemu_machine()
{
	# With a thread per CPU, QEMU can translate code while another CPU patches it,
	# and keep the stale copy: turning a tracepoint on then oopses now and then.
	local accel=tcg,thread=single console cpu
	local cmdline="loglevel=5 panic=-1 oops=panic sysrq_always_enabled mitigations=off nokaslr"

	# An emulated CPU may stand still for long on a busy host.
	cmdline+=" nosoftlockup rcupdate.rcu_cpu_stall_timeout=120"
	cmdline+=" cryptomgr.notests init_on_alloc=0 audit=0 lsm=capability"
	if [ "$arch" = arm64 ]; then
		need qemu-system-aarch64 qemu-system-arm
		qemu=(qemu-system-aarch64 -M virt -cpu cortex-a72)
		console=ttyAMA0
	else
		need qemu-system-x86_64 qemu-system-x86
		# Five-level paging and bytewise "rep movs" are slow to emulate.
		cpu=max,-la57,-erms,-fsrm
		! kvm_works || accel=kvm cpu=host
		# A guest that sees a hypervisor takes its spinlocks untraced.
		qemu=(qemu-system-x86_64 -M "pc,i8042=off" -cpu "$cpu,-hypervisor")
		console=ttyS0
		cmdline+=" tsc=reliable no_timer_check reboot=t"
	fi
	[ -z "$icount" ] || qemu+=(-icount "shift=0,sleep=off")
	qemu+=(-accel "$accel" -smp "$cpus" -m "$memory" -nodefaults -display none -no-reboot
	       -kernel "$kernel/image" -initrd "$(guest_initramfs)"
	       -append "console=$console $cmdline $append")
}

# qemu_share TAG DIR [OPTION]
qemu_share()
{
	printf '%s\n' -fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap${3-}" \
		-device "virtio-9p-pci,fsdev=$1,mount_tag=$1"
}

# qemu_start OUT_DIR [ARG...]
#
# Set qemu_pid, and open $keyboard and $monitor. The console goes to standard
# output, and to $work/console.
qemu_start()
{
	local shares

	mkdir -p "$work/control"
	mkfifo "$work"/{keyboard,monitor.in}
	touch "$work"/{console,monitor.out}
	exec {keyboard}<>"$work/keyboard" {monitor}<>"$work/monitor.in"
	mapfile -t shares < <(qemu_share host / ,readonly=on
			      qemu_share control "$work/control"
			      qemu_share out "$1")
	# setpriv: QEMU must not outlive this script, even if that is killed.
	setpriv --pdeathsig KILL "${qemu[@]}" "${shares[@]}" "${@:2}" \
		-monitor "pipe:$work/monitor" -serial chardev:console \
		-chardev "stdio,id=console,logfile=$work/console" \
		<"$work/keyboard" 2>"$work/errors" &
	qemu_pid=$!
}

qemu_alive()
{
	kill -0 "$qemu_pid" 2>/dev/null
}

# qemu_wait DEADLINE [COMMAND...]: until COMMAND succeeds or QEMU ends; fail if
# $SECONDS reaches DEADLINE first.
qemu_wait()
{
	while qemu_alive; do
		[ $# -eq 1 ] || ! "${@:2}" || return 0
		[ "$SECONDS" -lt "$1" ] || return 1
		sleep 0.1
	done
}

# Ask a guest that hangs what its CPUs and blocked tasks are doing, then end it.
qemu_autopsy()
{
	local key

	for key in 9 l w; do
		echo "chardev-send-break console" >&"$monitor"
		sleep 0.3
		printf %s "$key" >&"$keyboard"
		sleep 0.7
	done
	echo quit >&"$monitor"
	qemu_wait $((SECONDS + 5)) || kill -KILL "$qemu_pid"
}

has_splat()
{
	grep -qE "$SPLAT" "$work/console"
}

# qemu_fail MESSAGE
qemu_fail()
{
	say "the console of $release said:"
	tr -d '\r' <"$work/console" | cat - "$work/errors" >&2
	die "$1"
}

fill_snapshot()
{
	local work=$PWD/work

	say "booting $release once, to keep a snapshot of it"
	qemu_start "$work" >/dev/null
	if ! qemu_wait $((SECONDS + 600)) grep -q "vm: ready" "$work/console"; then
		qemu_autopsy
		qemu_fail "the guest hung while booting"
	fi
	if ! qemu_alive || has_splat; then
		qemu_fail "the guest did not boot"
	fi
	printf '%s\n' "migrate_set_parameter max-bandwidth 10G" \
		'migrate "exec:cat >state"' "info migrate" quit >&"$monitor"
	wait "$qemu_pid"
	grep -q "Migration status: completed" "$work/monitor.out" ||
		qemu_fail "cannot write a snapshot to $cache; is its disk full?"
	rm -r "$work"
}

# Print the path of a snapshot of this machine, booted, if one would save time.
# It holds clock calibrations, so it is good only until the host reboots.
qemu_snapshot()
{
	local key dir

	[[ ${qemu[*]} == *"-accel tcg"* && ${qemu[*]} != *" -icount "* ]] || return 0
	[ "$kernel_name" != own ] || return 0
	key=$({ echo "${qemu[*]}"; stat -c %Y "$kernel/image" "$(command -v "${qemu[0]}")"; } |
	      digest - /proc/sys/kernel/random/boot_id)
	dir=$(cached "boot/$kernel_name-$key" fill_snapshot)
	touch "$dir"
	find "$cache/boot" -mindepth 1 -maxdepth 1 -mtime +1 -exec rm -rf {} +
	echo "$dir/state"
}
