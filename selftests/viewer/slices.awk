# SPDX-License-Identifier: GPL-2.0
#
# Reads a Perfetto file as "protoc --decode" prints it, and prints a line, in fields split by tabs,
# for each
#
#	slice GROUP TRACK DEPTH NAME FROM TO FENCE	sample GROUP TRACK VALUE
#	flow FROM_FENCE TO_FENCE			error WHAT

function fail(what)
{
	print "error", what " at line " NR
}

function root(uuid)
{
	return parent[uuid] ? root(parent[uuid]) : title[uuid]
}

function open_slice(uuid,	at, name)
{
	name = field["track_event/name"]
	if (name == "")
		fail("a slice with no name")
	at = uuid SUBSEP (++depth[uuid])
	open_name[at] = name
	open_from[at] = field["packet/timestamp"]
	open_fence[at] = name ~ /^fence / ? substr(name, 7) : name == "flip" ? name : fence
}

function close_slice(uuid,	at)
{
	if (!depth[uuid])
		return fail("an end with no beginning")
	at = uuid SUBSEP depth[uuid]--
	print "slice", root(uuid), title[uuid], depth[uuid], open_name[at], open_from[at],
	      field["packet/timestamp"], open_fence[at]
}

function event(	uuid, type, id)
{
	uuid = field["track_event/track_uuid"]
	type = field["track_event/type"]
	if (!(uuid in title))
		fail("an event on an unknown track")
	# With each track in order of time, begins and ends that pair up also nest.
	if (field["packet/timestamp"] + 0 < last[uuid] + 0)
		fail("an event out of order")
	last[uuid] = field["packet/timestamp"]

	if (type ~ /BEGIN|INSTANT/)
		open_slice(uuid)
	for (id in flows) {
		if (id in flow_fence)
			fail("a flow id used twice")
		flow_fence[id] = open_fence[uuid, depth[uuid]]
		flow_time[id] = field["packet/timestamp"]
	}
	if (type ~ /END|INSTANT/)
		close_slice(uuid)
	if (type ~ /COUNTER/)
		print "sample", root(uuid), title[uuid], field["track_event/counter_value"]
}

function packet(	uuid)
{
	if ("track_descriptor/uuid" in field) {
		uuid = field["track_descriptor/uuid"]
		title[uuid] = field["track_descriptor/name"] \
			      field["process/process_name"] field["thread/thread_name"]
		parent[uuid] = field["track_descriptor/parent_uuid"]
	}
	if ("track_event/type" in field)
		event()
	split("", field)
	split("", flows)
	fence = ""
}

BEGIN { OFS = "\t" }

/^ *[a-z_]+ [{]$/ {
	message[++level] = $1
	next
}

/^ *[}]$/ {
	if (!--level)
		packet()
	next
}

{
	key = message[level] "/" substr($1, 1, length($1) - 1)
	sub(/^ *[a-z_]+: "?/, "")
	sub(/"$/, "")
	field[key] = $0
	if (key == "track_event/flow_ids" || key == "track_event/terminating_flow_ids")
		flows[key, $0] = 1
	if (key == "debug_annotations/name" && $0 == "fence")
		fence = field["debug_annotations/string_value"]
}

END {
	for (uuid in depth)
		if (depth[uuid])
			fail("a slice with no end")
	for (id in flow_fence) {
		split(id, part, SUBSEP)
		from = "track_event/flow_ids" SUBSEP part[2]
		to = "track_event/terminating_flow_ids" SUBSEP part[2]
		if (!(from in flow_fence && to in flow_fence))
			fail("half a flow")
		else if (flow_time[from] + 0 > flow_time[to] + 0)
			fail("a flow that ends before it begins")
		else if (id == from)
			print "flow", flow_fence[from], flow_fence[to]
	}
}
