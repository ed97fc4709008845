#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: selftests/slow/bare.sh [bookworm|trixie]... [TARGET]...
#
# An ordinary user with a fresh clone, make and sudo, in a bare Debian root, runs
# each make TARGET in turn: by default the demo cold and warm, then the tests.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/bare.sh

suites=() targets=()
for word; do
	case $word in
	bookworm | trixie) suites+=("$word") ;;
	*) targets+=("$word") ;;
	esac
done
[ ${#suites[@]} -gt 0 ] || suites=(bookworm trixie)
[ ${#targets[@]} -gt 0 ] || targets=(demo demo check)

mkdir "$tmp/in"
fresh_clone "$tmp/in/gpuline"
cat >"$tmp/in/steps" <<'EOF'
set -e
useradd -m user
mv /srv/gpuline /home/user
chown -R user: /home/user
echo 'user ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/user
echo 'Defaults logfile=/srv/sudo.log, loglinelen=0, !fqdn' >>/etc/sudoers.d/user
mkdir /srv/out
set +e

as_user()
{
	runuser -u user -- env -i -C /home/user/gpuline HOME=/home/user PATH=/usr/bin:/bin "$@"
}

sed -i s/^ID=debian/ID=other/ /usr/lib/os-release
as_user scripts/packages build >/srv/out/other 2>&1
command -v gcc >>/srv/out/other
sed -i s/^ID=other/ID=debian/ /usr/lib/os-release

step=0
for target; do
	SECONDS=0
	as_user make $target >/srv/out/$step.log 2>&1
	echo $? $SECONDS >/srv/out/$step.result
	step=$((step + 1))
done
sed 's/.*COMMAND=//' /srv/sudo.log >/srv/out/sudo
find /boot /usr/lib/modules -name 'vmlinuz*' >/srv/out/kernels 2>/dev/null
exit 0
EOF

for suite in "${suites[@]}"; do
	out=$tmp/$suite
	mkdir "$out"
	tap_check "$suite: a bare root" bare_root "$suite" /dev/null --include=make,sudo,passwd \
		--customize-hook="sync-in $tmp/in /srv" \
		--customize-hook="chroot \"\$1\" bash /srv/steps ${targets[*]@Q}" \
		--customize-hook="sync-out /srv/out $out"

	tap_check "$suite: another distribution gets a list" grep -E '^  gcc +compiles' "$out/other"
	tap_equal "$suite: and nothing is installed there" "" "$(grep bin/gcc "$out/other")"
	for step in "${!targets[@]}"; do
		status=none seconds='?'
		read -r status seconds <"$out/$step.result"
		if [ "$status" = 0 ]; then
			tap_ok "$suite: make ${targets[step]}, in $seconds s"
			tap_diag "$(tail -n 1 "$out/$step.log")"
		else
			tap_fail "$suite: make ${targets[step]}" \
				"$(grep -v '^ok ' "$out/$step.log" | tail -n 150)"
		fi
		[ "${targets[step]}" != demo ] ||
			tap_check "$suite: the demo booted a guest" grep -v -i -z "no guest" "$out/$step.log"
	done
	tap_check "$suite: it said what it installs and why" grep -E '^  gcc +compiles' "$out/0.log"
	tap_equal "$suite: sudo ran only apt-get" "" "$(grep -v apt-get "$out/sudo" 2>&1)"
	tap_equal "$suite: no kernel was installed" "" "$(cat "$out/kernels" 2>&1)"
done

tap_done
