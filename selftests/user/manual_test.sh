#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual builds, and its examples that read a trace work on the demo's.
# selftests/slow/manual.sh runs the examples that record.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/lib/manual.sh
. "$(dirname "$0")/../lib/manual.sh"

if command -v sphinx-build >/dev/null; then
	tap_check "Sphinx builds the manual and the man pages with no warning" \
		make -s html man O="${O:-build}"
else
	tap_skip "Sphinx builds the manual" "sphinx-build is not installed"
fi

events_are_current()
{
	python3 Documentation/sphinx/events.py | diff -u Documentation/events.rst -
}
tap_check "events.rst matches the kernel-doc; if not, run 'make events-doc'" events_are_current

# Sphinx checks its own cross-references, but not the paths in Markdown or in literals.
missing_pages()
{
	local file

	grep -rIohE 'Documentation/[a-z/-]+\.(rst|png)' ./*.md Documentation | sort -u |
		while read -r file; do
			[ -e "$file" ] || echo "$file"
		done
}
tap_equal "every page that the documents name exists" "" "$(missing_pages)"

mkdir "$tmp/bin"
xz -dc selftests/demo/demo.dat.xz >"$tmp/trace.dat"
job=$("$GPULINE" jobs --json "$tmp/trace.dat" | jq -r '.jobs[100].fence')

# Each command must print something or write its -o file. A broken budget is a valid answer.
cat >"$tmp/bin/gpuline" <<END
#!/bin/sh
case "\$*" in
record* | top* | doctor* | *--live*) echo "only a guest may be traced" >&2; exit 1 ;;
esac
"$GPULINE" "\$@" >"$tmp/stdout" || [ "\$?.\$1" = 3.check ] || exit 1
cat "$tmp/stdout"
while [ \$# -gt 0 ] && [ "\$1" != -o ]; do shift; done
test -s "\${2:-$tmp/stdout}"
END
chmod +x "$tmp/bin/gpuline"

# Any trace that an example reads but does not write is the demo's, and any job is one of its jobs.
run_block()
(
	local name

	cd "$tmp" || exit 1
	while read -r name; do
		[ -e "$name" ] || ln -s trace.dat "$name"
	done < <(grep -Eo '[a-z-]+\.dat\b' <<<"$1" |
		 grep -vFx -f <(grep -Po -- '-o \K[a-z-]+\.dat' <<<"$1"))
	PATH=$tmp/bin:$PATH bash -e -o pipefail -c "$(sed -E "s/ [0-9]+:[0-9]+( |$)/ $job\1/" <<<"$1")"
)

count=0
while IFS= read -r -d '' block; do
	manual_reads "$block" || continue
	tap_check "example: ${block%%$'\n'*}" run_block "$block" </dev/null
	count=$((count + 1))
done < <(manual_blocks)
tap_check "there were examples to run" test $count -ge 15

# Of each command in the README's session, the first lines are shown.
while read -r command; do
	shown=$(awk -v prompt="\$ $command" '/^(\$ |```)/ { on = $0 == prompt; next } on' README.md)
	tap_equal "the README has the real output of '$command'" "$shown" \
		"$(run_block "$command" </dev/null | sed -n "1,$(wc -l <<<"$shown")p")"
done < <(sed -n 's/^\$ //p' README.md)

tap_done
