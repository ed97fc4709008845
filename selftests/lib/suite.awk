# SPDX-License-Identifier: GPL-2.0
#
# Renumber one suite's TAP for the runner, and add a failure if the suite as a
# whole is unsound. The variables are suite, status, seconds, verbose, and the
# number of the last result printed. What a passing test said is dropped.

function flush_notes(show,	i)
{
	for (i = 0; show && i < notes; i++)
		print (note[i] ~ /^#/ ? "" : "# ") note[i]
	notes = 0
}

function result(verdict, text)
{
	flush_notes(verbose || verdict != "ok")
	printf "%s %d %s: %s\n", verdict, ++number, suite, text
}

BEGIN { notes = 0 }

/^K?TAP version/ { next }

/^1\.\.[0-9]+/ {
	planned = 1
	plan = substr($1, 4) + 0
	if (!plan && match($0, /# *SKIP/))
		skip_all = substr($0, RSTART)
	next
}

/^(not )?ok( |$)/ {
	verdict = $1 == "ok" ? "ok" : "not ok"
	failed += verdict != "ok"
	ran++
	sub(/^(not )?ok *[0-9]* *(- )?/, "")
	result(verdict, $0)
	next
}

# Keep the timings of a runner within this one.
/^# .* took [0-9]+ s$/ { print "# " suite ":" substr($0, 2); next }

{ note[notes++] = $0 }

END {
	if (status == 124 || status == 137)
		result("not ok", "timed out or was killed")
	else if (skip_all && !ran && (status == 0 || status == 4))
		result("ok", "all " skip_all)
	else if (status && status != 4 && (status != 1 || !failed))
		result("not ok", "exited with status " status)
	else if (!ran)
		result("not ok", "ran no test")
	else if (!planned)
		result("not ok", "ended without a plan")
	else if (plan != ran)
		result("not ok", "planned " plan " tests and ran " ran)
	flush_notes(verbose)
	print "# " suite " took " seconds " s"
}
