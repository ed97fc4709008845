# SPDX-License-Identifier: GPL-2.0
#
# These functions compare the stutters of "gpuline frames --json" with planted stalls.
# A stall is {from, to, victims, culprit}: a time that its late frames must overlap, the
# processes that must stutter, and the keys that every culprit there must have.

def overlaps($stall): .from_ns <= $stall.to and .to_ns >= $stall.from;

def told:
	"\(.comm) (\(.pid)) at \(.from_ns) for \(.frame_ns) ns: \(.culprit | del(.[] | nulls))";

# Prints what is wrong with the answer for one stall, or "named".
def verdict($stutters):
	. as $stall | [$stutters[] | select(overlaps($stall))] as $late | [
		(.victims - [$late[].pid] | .[] | "process \(.) did not stutter at \($stall.from)"),
		($late[] | select(.culprit + $stall.culprit != .culprit) |
			"\(told), and not \($stall.culprit)"),
		([$late[] | select(.same_as == null)] | select(length > 1) |
			"one stall is told \(length) times")
	] | if . == [] then "named" else .[] end;

# Prints the stutters that no stall explains, or "none".
def false_alarms($stalls):
	map(select(any(overlaps($stalls[]); .) | not) | told) | if . == [] then "none" else .[] end;
