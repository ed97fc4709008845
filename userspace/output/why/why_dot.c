// SPDX-License-Identifier: GPL-2.0
/* Writes what a job waited for as a Graphviz graph. Each arrow points to the waiter. */
#include "output/why/why.h"

/* Graphviz takes minutes to lay out a larger graph, and the result is unreadable. */
#define MAX_NODES	200

#define CRITICAL	"color=\"#c0392b\", penwidth=2"

enum node_kind {
	NODE_JOB,
	NODE_FENCE,
};

struct node {
	enum node_kind kind;
	u32 index;
	s64 path_ns;
	bool critical;
	u32 behind;		/* the node of a job that waited behind this one on the ring */
};

struct graph {
	const struct why *why;
	FILE *out;
	struct map map;
	struct node nodes[MAX_NODES];
	u32 count;
};

/* Finds or adds a node, and marks it if it is @critical. Returns NULL if the graph is full. */
static struct node *node_get(struct graph *graph, enum node_kind kind, u32 index, bool critical)
{
	u32 id = map_number(&graph->map, kind, index);

	if (id >= MAX_NODES)
		return NULL;
	if (id == graph->count)
		graph->nodes[graph->count++] = (struct node){ kind, index, .behind = NONE };
	graph->nodes[id].critical |= critical;
	return &graph->nodes[id];
}

static void add_segment(struct graph *graph, const struct segment *segment)
{
	struct node *waiter = NULL, *node = NULL;

	if (cause_is_task(segment->cause))
		return;
	if (segment->waiter != NONE)
		waiter = node_get(graph, NODE_JOB, segment->waiter, true);
	if (segment->cause == CAUSE_FENCE)
		node = node_get(graph, NODE_FENCE, segment->fence, true);
	else if (cause_is_job(segment->cause))
		node = node_get(graph, NODE_JOB, segment->job, true);
	if (!node)
		return;
	node->path_ns += segment_ns(segment);
	if (waiter && node != waiter && node->kind == NODE_JOB)
		node->behind = waiter - graph->nodes;
}

static void add_critical(struct graph *graph)
{
	const struct why *why = graph->why;
	struct node *prev = why->job == NONE ? NULL : node_get(graph, NODE_JOB, why->job, true);

	vec_for_each(blocker, &why->chain) {
		struct node *node = blocker->kind == BLOCKER_FENCE ?
				    node_get(graph, NODE_FENCE, blocker->fence, true) :
				    node_get(graph, NODE_JOB, blocker->job, true);

		if (node && prev && blocker->kind == BLOCKER_RING)
			node->behind = prev - graph->nodes;
		prev = node;
	}
	for (u32 i = why->path.segments.len; i--;)
		add_segment(graph, &why->path.segments.at[i]);
}

/* Escapes @text for a quoted string, in which Graphviz also expands HTML entities. */
static void put_label(struct graph *graph, const char *text)
{
	char *safe = text_escape(text);

	for (const char *c = safe; *c; c++) {
		if (*c == '"' || *c == '\\')
			fputc('\\', graph->out);
		fputc(*c, graph->out);
		if (*c == '&')
			fputs("amp;", graph->out);
	}
	free(safe);
}

static void write_node(struct graph *graph, const struct node *node)
{
	const struct model *model = graph->why->model;

	fprintf(graph->out, "\tn%td [label=\"", node - graph->nodes);
	put_label(graph,
		  (node->kind == NODE_JOB ? phrase_job : phrase_fence)(model, node->index).text);
	if (node->kind == NODE_JOB && job_state(&model->jobs.at[node->index]) != JOB_STATE_DONE)
		fprintf(graph->out, "\\n%s",
			job_state_names[job_state(&model->jobs.at[node->index])]);
	if (node->path_ns)
		fprintf(graph->out, "\\n%s on the path", units_duration(node->path_ns).text);
	fprintf(graph->out, "\"%s%s];\n", node->kind == NODE_FENCE ? ", shape=ellipse" : "",
		node->critical ? ", " CRITICAL : "");
}

static void write_edge(struct graph *graph, const struct node *from, const struct node *to,
		       const char *style)
{
	if (from)
		fprintf(graph->out, "\tn%td -> n%td [%s%s];\n", from - graph->nodes,
			to - graph->nodes, style,
			from->critical && to->critical ? ", " CRITICAL : "");
}

/* A job that ended before the path began is drawn, but its own dependencies are not. */
static void write_edges(struct graph *graph, const struct node *node)
{
	const struct model *model = graph->why->model;
	const struct job *job = &model->jobs.at[node->index];
	u32 earlier = map_get(&graph->map, NODE_JOB, job->context_prev);

	if (job_last_seen(model, job) < graph->why->path.from)
		return;
	job_for_each_dep(dep, model, job) {
		u32 other = dep_job(model, dep);

		if (other != NONE && other == job->context_prev)
			earlier = NONE;
		write_edge(graph, other == NONE ? node_get(graph, NODE_FENCE, dep->target, false) :
						  node_get(graph, NODE_JOB, other, false),
			   node, "style=solid");
	}
	if (earlier < MAX_NODES)
		write_edge(graph, &graph->nodes[earlier], node, "style=dotted, label=\"context\"");
	if (node->behind != NONE)
		write_edge(graph, node, &graph->nodes[node->behind],
			   "style=dashed, label=\"ahead\"");
}

void why_write_dot(const struct why *why, FILE *out)
{
	struct graph graph = { .why = why, .out = out };

	fputs("digraph why {\n\tlabelloc=t;\n\tnode [shape=box];\n\tlabel=\"", out);
	put_label(&graph, words_sentence(why).text);
	fputs("\";\n", out);

	add_critical(&graph);
	for (u32 i = 0; i < graph.count; i++) {
		write_node(&graph, &graph.nodes[i]);
		if (graph.nodes[i].kind == NODE_JOB)
			write_edges(&graph, &graph.nodes[i]);
	}
	if (graph.map.len > MAX_NODES)
		fprintf(out, "\tcut [shape=note, label=\"Only the nearest %d nodes are shown\"];\n",
			MAX_NODES);
	fputs("}\n", out);
	map_free(&graph.map);
}
