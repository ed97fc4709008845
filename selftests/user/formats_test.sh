#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One recording gives the same jobs however it was saved, packed, converted or pasted.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

tracegen=${O:-build}/tracegen
workload=(jobs=60 ours signals context)

# jobs_of FILE: prints the jobs, and any warning or error.
jobs_of()
{
	answer jobs --csv "$1" 2>&1
}

# same DESCRIPTION: standard input, through a pipe, gives the expected jobs and no warning.
same()
{
	local differences

	if differences=$(jobs_of - | diff <(echo "$expected") -); then
		tap_ok "$1"
	else
		tap_fail "$1" "$(grep -m 3 '^>' <<<"$differences")"
	fi
}

# refused DESCRIPTION TEXT FILE: one line, which contains TEXT, and status 1.
refused()
{
	local out status

	out=$("$GPULINE" jobs --csv "$3" 2>&1)
	status=$?
	if [[ $status == 1 && $out == *"$2"* && $out != *$'\n'* ]]; then
		tap_ok "$1"
	else
		tap_fail "$1" "status $status: $out"
	fi
}

# warned DESCRIPTION TEXT: standard input gives jobs, and a warning that contains TEXT.
warned()
{
	local out

	out=$(answer jobs --json - 2>/dev/null |
		jq -r 'select(.jobs != []) | .warnings[]')
	if [[ $out == *"$2"* ]]; then
		tap_ok "$1"
	else
		tap_fail "$1" "$out"
	fi
}

dat=$tmp/v6.dat
text=$tmp/trace.txt
dump=$tmp/dump.txt
"$tracegen" v6 "${workload[@]}" >"$dat"
"$tracegen" tracefs "${workload[@]}" >"$text"
"$tracegen" latency "${workload[@]}" >"$dump"
expected=$(jobs_of "$dat")
tap_equal "the recording has its jobs" 61 "$(wc -l <<<"$expected")"

same "a pipe" < <(cat "$dat")
same "tracefs text" <"$text"
for packer in gzip xz zstd bzip2 lz4; do
	same "trace.dat in $packer" < <($packer <"$dat")
	same "text in two $packer members" < <(head -n 99 "$text" | $packer; tail -n +100 "$text" | $packer)
done

same "zstd with a window of 2 GiB" < <(zstd --long=31 <"$text")
same "zstd after a skippable frame" < <(printf '\x5e*M\x18\1\0\0\0x'; zstd <"$text")
same "xz with padding" < <(xz <"$text"; head -c 8 /dev/zero)

mkdir "$tmp/folder"
echo 'It hangs at 12:30: see the trace.' >"$tmp/folder/a-note.txt"
printf '\0\5\26\7\0\2\0\0Mac OS X' >"$tmp/folder/._trace"
(cd "$tmp" && zip -qr none.zip folder)
for file in "$dat" "$text"; do
	cp "$file" "$tmp/folder/trace"
	same "${file##*/} in a zip, with other files" < <(cd "$tmp" && zip -qr - folder)
	same "${file##*/} in a tar.gz" < <(tar -C "$tmp" --sort=name -cz folder)
done
cp "$dat" "$tmp/folder/second"
(cd "$tmp" && zip -qr two.zip folder)
refused "a zip with two traces" "more than one trace" "$tmp/two.zip"
refused "a zip with none" "no trace in it" "$tmp/none.zip"

# As root, trace-cmd mounts tracefs. A private namespace keeps that mount off the host.
private=(unshare --mount)
"${private[@]}" true 2>/dev/null || private=(env)

# report FILE [OPTION...]
report()
{
	"${private[@]}" trace-cmd report -i "$@" 2>/dev/null
}

# trace-cmd reads the generated files too, which checks the generator.
for codec in none zstd; do
	"${private[@]}" trace-cmd convert -i "$dat" -o "$tmp/$codec.dat" --file-version 7 \
		--compression $codec >/dev/null 2>&1
	tap_equal "trace-cmd convert, $codec" "$expected" "$(jobs_of "$tmp/$codec.dat")"
done
for options in "" -N -l "-t --ts-diff"; do
	# shellcheck disable=SC2086 # the options are words
	same "trace-cmd report $options" < <(report "$dat" $options)
done
for machine in "big-endian 32-bit" "instance page=65536" "instance twice"; do
	# shellcheck disable=SC2086 # the options are words
	"$tracegen" v6 "${workload[@]}" $machine >"$tmp/other.dat"
	same "trace-cmd report, $machine" < <(report "$tmp/other.dat")
done
same "trace-cmd report -l, instance twice" < <(report "$tmp/other.dat" -l)
same "trace-cmd report of one file twice" < <(report "$dat" -i "$tmp/none.dat")
same "the same, with spaces squeezed" < <(report "$dat" -i "$tmp/none.dat" | sed 's/  */ /g; s/^ //')
# Perfetto prints the same pairs, but has no cpus= line.
same "raw fields" < <(echo '# entries-in-buffer/entries-written: 30624/30624'
	report "$dat" -r 'job_*' -r dma_fence_signaled | tail -n +2)
for options in -R "-R -l" "-r job_done"; do
	# shellcheck disable=SC2086 # the options are words
	refused "trace-cmd report $options" "has raw fields" <(report "$dat" $options)
done

mkdir "$tmp/tracefs"
cp "$text" "$tmp/tracefs/trace"
echo 'local [mono] boot' >"$tmp/tracefs/trace_clock"
tap_equal "a directory" "$expected" "$(jobs_of "$tmp/tracefs")"

same "CRLF" < <(sed 's/$/\r/' "$text")
same "CR alone" < <(tr '\n' '\r' <"$text")
same "a byte-order mark" < <(printf '\xef\xbb\xbf'; grep -v '^#' "$text")
for encoding in UTF-16LE UTF-16BE; do
	same "$encoding, with a surrogate pair" < <({ printf '\xef\xbb\xbf# \xf0\x9f\x90\xa7\n'; cat "$text"; } |
		sed 's/$/\r/' | iconv -f UTF-8 -t $encoding)
done
same "colours" < <(sed 's/job_[a-z]*/\x1b[01;31m\x1b[K&\x1b[m\x1b[K/' "$text")
# shellcheck disable=SC2016 # Markdown
same "a prompt and a fence" < <(printf 'It hangs:\n```\n\e]0;sh\a$ sudo cat trace\n'; cat "$text"; echo '```')
same "quoted twice" < <(sed 's/^/> > /' "$text")
same "indented" < <(sed 's/^/    /' "$text")
same "spaces squeezed" < <(sed 's/  */ /g; s/^ //' "$text")
same "no-break spaces" < <(sed 's/  /\xc2\xa0 /g' "$text")
same "no header" < <(grep -v '^#' "$text")
same "no final line feed" < <(head -c -1 "$text")
same "dumped twice" < <(cat "$text" "$text")
same "each line twice" < <(sed '/^#/!p' "$text")
same "a NUL after each line" < <(sed '9,$s/$/\x00/' "$text")
same "in a string of old systrace" < <(echo '<html><script>var data = "'; sed 's/$/\\n\\/' "$text")
for width in 60 72 80 100 132; do
	same "wrapped between words at $width" < <(fold -s -w $width "$text" | sed 's/ $//')
	same "wrapped at column $width" < <(fold -w $width "$text" | sed 's/ $//')
done
same "wrapped, and then quoted" < <(fold -s -w 72 "$text" | sed 's/^/> /')
same "CPU after CPU" < <(grep -v '^#' "$text" | sort -s -t '[' -k 2,2n)
for prefix in '[  812.004417] ' '<0>[  812.004417][  T77] ' '[Fri Jan  2 10:11:12 2026] ' \
	'Jan 02 10:11:12 box kernel: ' 'kern  :emerg : [  812.004417] ' '[  812.004417] box kernel: ' \
	'[  812.004417] kernel: ' '0,77,812004417,-;' '6.12.0,0,77,812004417,-,caller=T1;'; do
	same "a dump after '$prefix'" < <(sed "s/^/$prefix/" "$dump")
	same "the same, with spaces squeezed" < <(sed "s/^/$prefix/; s/  */ /g" "$dump")
done
same "one dump in two logs" < <(sed 's/^/[  812.004417] /' "$dump"; sed 's/^/box kernel: /' "$dump")

# lost_in SED_SCRIPT: what the report says of the dump after that change.
lost_in()
{
	sed "$1" "$dump" | answer report --json - 2>/dev/null | query -c '[.lost_events, .truncated]'
}

tap_equal "printk's notice" '[7,true]' "$(lost_in '50,56c** 7 printk messages dropped **')"
tap_equal "the same, before the next message" '[7,true]' \
	"$(lost_in '50,56d; 57s/^/** 7 printk messages dropped ** /')"
tap_equal "the journal's" '[7,true]' \
	"$(lost_in '50,56cJan 02 10:11:12 box systemd-journald[9]: Missed 7 kernel messages')"
tap_equal "the journal's, with no count" '[1,true]' \
	"$(lost_in '50,56csystemd-journald[9]: /dev/kmsg buffer overrun, some messages lost.')"
tap_equal "a notice before the dump" '[0,false]' "$(lost_in '1i** 7 printk messages dropped **')"
tap_equal "unreadable lines count as lost" '[3,false]' \
	"$(lost_in '/job_.* fence=27:1 /s/fence=/&x/')"
same "netconsole" < <(awk '{ print "0," NR ",5,-;" $0 }' "$dump")
warned "netconsole that skips a number" "some of its lines were left out" \
	< <(awk 'NR != 50 { print "0," NR ",5,-;" $0 }' "$dump")
warned "lines that cannot be joined" "if lines were wrapped" \
	< <(sed '6s/ fence=/\n\nfence=/' "$text")
warned "a garbled line" "1 line looks like an event but could not be read; the first is line 6" \
	< <(sed '6s/fence=/fence=x/' "$text")
warned "an ellipsis" "some of its lines were left out" < <(sed '/^#/d; 99,199c[...]' "$text")
warned "a garbled time" "the first is line 6" < <(sed '6s/100\./1OO.x/' "$text")
warned "a line that is too long" "longer than the limit of 1M" \
	< <(cat "$text"; head -c 2000000 /dev/zero)
warned "trace-cmd's lost events" "events were lost" \
	< <("$tracegen" v6 "${workload[@]}" lossy >"$tmp/lossy.dat"; report "$tmp/lossy.dat")
warned "a clock of ticks" "right for the boot clock" < <(sed -E 's/ 100\.([0-9]{6}):/ 100\1:/' "$text")
warned "gzip cut short" "(unexpected end of file); the rest is missing" < <(gzip <"$text" | head -c 4000)
"$tracegen" tracefs jobs=900 ours >"$tmp/long.txt"
for packer in xz zstd; do
	warned "$packer cut short" "the rest is missing" < <($packer <"$tmp/long.txt" | head -c -100)
done
warned "gzip with a wrong checksum" "incorrect data check" \
	< <(gzip <"$tmp/long.txt" | head -c -8; printf 12345678)

# The damage comes after line 200, so the jobs must be those of the first 200 lines.
for damage in 'a lone high surrogate=\x00\xd8' 'a lone low surrogate=\x00\xdc'; do
	{
		printf '\xff\xfe'
		head -n 200 "$text" | iconv -f UTF-8 -t UTF-16LE
		printf '%b' "${damage#*=}"
		tail -n +201 "$text" | iconv -f UTF-8 -t UTF-16LE
	} >"$tmp/damaged.txt"
	warned "${damage%=*}" "its UTF-16 is damaged" <"$tmp/damaged.txt"
	tap_equal "${damage%=*} cuts the trace there" \
		"$(head -n 200 "$text" | answer report --json - 2>/dev/null | query -c '[true, .jobs, .end_ns]')" \
		"$(answer report --json "$tmp/damaged.txt" 2>/dev/null | query -c '[.truncated, .jobs, .end_ns]')"
done
warned "UTF-16 with half of its last character" "its UTF-16 is damaged or cut short" \
	< <(iconv -f UTF-8 -t UTF-16 "$text" | head -c -1)

for encoding in UTF-16BE UTF-16LE; do
	iconv -f UTF-8 -t $encoding "$text" >"$tmp/no-mark.txt"
	refused "$encoding without a byte-order mark" "convert it with 'iconv " "$tmp/no-mark.txt"
done
read -ra advice < <("$GPULINE" jobs "$tmp/no-mark.txt" 2>&1 | grep -o "iconv [^']*")
same "the conversion that it suggests" < <("${advice[@]:-false}" <"$tmp/no-mark.txt")

: >"$tmp/empty"
printf 'PERFILE2\x68\0\0\0' >"$tmp/perf.data"
echo 'Dear all, my GPU hangs.' >"$tmp/letter"
"$tracegen" v7 context >"$tmp/no-jobs.dat"
head -c 300 "$dat" >"$tmp/head.dat"
{ head -n 4 "$text"; head -c 300000000 /dev/zero | tr '\0' '\n'; } | zstd -q >"$tmp/bomb.zst"
refused "a missing file" "No such file" "$tmp/missing"
refused "an empty file" "is empty" "$tmp/empty"
refused "a program" "is not a trace" "$tracegen"
refused "other text" "is not a trace" "$tmp/letter"
refused "another directory" "not tracefs" "$tmp"
refused "perf.data" "perf script --ns -i $tmp/perf.data" "$tmp/perf.data"
refused "no job events" "no GPU job events" "$tmp/no-jobs.dat"
refused "only a header" "cut short" "$tmp/head.dat"
refused "data that grows without end" "times its size" "$tmp/bomb.zst"
refused "endless zeroes" "is not a trace" /dev/zero

tap_done
