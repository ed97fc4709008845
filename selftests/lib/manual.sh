# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The examples in the manual and the README, for the tests that run them.

# manual_blocks: each literal block, without its indentation, ended by a NUL. Of a block that
# shows a session, only the lines after a prompt are kept.
manual_blocks()
{
	awk '
	function finish() {
		if (text != "")
			printf "%s%c", prompted != "" ? prompted : text, 0
		text = prompted = ""; inside = indent = 0
	}
	function take(line) {
		text = text line "\n"
		if (sub(/^\$ /, "", line))
			prompted = prompted line "\n"
	}
	FNR == 1 { finish() }
	FILENAME ~ /\.md$/ {
		if (/^```/) { if (inside) finish(); else inside = 1 } else if (inside) take($0)
		next
	}
	inside && /[^ ]/ {
		depth = match($0, /[^ ]/) - 1
		if (!indent && depth > outer)
			indent = depth
		if (indent && depth >= indent) {
			take(substr($0, indent + 1))
			next
		}
		finish()
	}
	/::$/ && !/^ *\.\. / { inside = 1; outer = match($0, /[^ ]/) - 1 }
	END { finish() }
	' README.md Documentation/*.rst Documentation/man/*.rst
}

# manual_records BLOCK: whether it is about tracing the running kernel.
manual_records()
{
	grep -Eq '(^|\| )sudo (gpuline|trace-cmd|perf|bpftrace|tee)' <<<"$1" &&
		! grep -Eq 'apt-get|make ' <<<"$1"
}

# manual_reads BLOCK: whether it only reads traces.
manual_reads()
{
	grep -Eq '^gpuline (frames|report|jobs|timeline|why|locks|check)' <<<"$1" &&
		! grep -Eq 'sudo|gpuline (record|top|doctor)|--live|/sys/' <<<"$1"
}
