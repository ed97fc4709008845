# SPDX-License-Identifier: GPL-2.0
# Makes one file of index.html and the style sheets and scripts that it names, all in dir.

function inline(tag, path,	line, status)
{
	print "<" tag ">"
	while ((status = (getline line < path)) > 0)
		print line
	if (status < 0) {
		print "cannot read " path > "/dev/stderr"
		exit 1
	}
	print "</" tag ">"
}

BEGIN { FS = "\"" }
/^<link rel="stylesheet" href=/ { inline("style", dir "/" $4); next }
/^<script src=/ { inline("script", dir "/" $2); next }
/^PACKED DATA$/ { printf "\f"; next }
{ print }
