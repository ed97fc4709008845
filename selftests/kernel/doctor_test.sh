#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline doctor" on a healthy machine and on broken ones, and the same advice from other commands.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/modules.sh"

need_modules gpuline gpuline_sim

# result TOPIC KEY: prints that value of one check in the doctor's report.
result()
{
	query -r --arg topic "$1" ".checks[] | select(.topic == \$topic) | .$2" "$tmp/json"
}

answer doctor --json >"$tmp/json"
tap_equal "as root, recording works" 0 $?
tap_equal "with nothing lacking but, in a guest, counters" \
	"tracefs permissions lockdown module stack-helper symbols scheduler gpu gpu" \
	"$(jq -r '[.checks[] | select(.verdict == "ok" and .topic != "counters") | .topic] | join(" ")' \
		"$tmp/json")"

# The program may be in a directory that only root can enter.
install -m 755 "$(command -v gpuline)" "$tmp/gpuline"
chmod 777 "$tmp"
as_nobody()
{
	(cd "$tmp" && setpriv --reuid 65534 --regid 65534 --clear-groups ./gpuline "$@")
}

as_nobody doctor --json >"$tmp/json"
tap_equal "without root it fails" "1 failed" "$? $(jq -r .verdict "$tmp/json")"
fix=$(result permissions fix)
tap_check "and says to use sudo" grep -q sudo <<<"$fix"
tap_check "under the problem, in text" grep -qF "fix: ${fix:?}" <(as_nobody doctor)
for command in "record -- true" "top -n 1" "locks --live -- true"; do
	# shellcheck disable=SC2086
	tap_check "'$command' gives the same advice" grep -qF "$fix" <(as_nobody $command 2>&1)
done

restrict=/proc/sys/kernel/kptr_restrict
tap_at_exit "echo $(cat $restrict) >$restrict"
echo 2 >$restrict
gpuline doctor --json >"$tmp/json"
tap_equal "hidden symbols limit recording" "0 limited 1" \
	"$? $(result symbols verdict) $(result symbols fix | grep -c kptr_restrict)"

tap_done
