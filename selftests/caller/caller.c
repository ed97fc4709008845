// SPDX-License-Identifier: GPL-2.0
/*
 * Calls gpuline's functions for drivers in ways that the test GPU cannot. Loading the
 * module plays the scene that its parameter names. The fences are built by hand and
 * never given to the kernel; a fence's seqno is 1 and its context names it.
 */
#include <linux/dma-fence-array.h>
#include <linux/dma-fence-chain.h>
#include <linux/gpuline.h>
#include <linux/module.h>
#include <linux/tracepoint.h>

#define JOB_CONTEXT	100
#define NODE_CONTEXT	200
#define NODES		3
#define ARRAY_CONTEXT	300
#define ARRAYS		6

static char *scene = "";
module_param(scene, charp, 0444);
MODULE_PARM_DESC(scene, "The name of the function to run");

static const struct dma_fence_ops plain_ops;
static struct dma_fence job;

/* The timeline begins with fences[0]. nodes[N] holds fences[N + 1], and follows nodes[N - 1]. */
static struct dma_fence fences[NODES + 1];
static struct dma_fence_chain nodes[NODES];

static struct dma_fence *members[ARRAYS];

/* Array 0 holds fences[0], and each of the others holds the one before it. */
static struct dma_fence_array *array(unsigned int i)
{
	/* The structure may end in a flexible array, so C has no array of it. */
	static u64 room[ARRAYS][DIV_ROUND_UP(sizeof(struct dma_fence_array), sizeof(u64))];

	return (void *)room[i];
}

static struct tracepoint *job_dep;

static void init_fence(struct dma_fence *fence, const struct dma_fence_ops *ops, u64 context)
{
	WRITE_ONCE(fence->ops, ops);
	fence->context = context;
	fence->seqno = 1;
	kref_init(&fence->refcount);
}

static int null_ring(void)
{
	gpuline_job_queue(NULL, NULL, &job);
	gpuline_job_run(NULL, NULL, &job);
	gpuline_ring_timeout(NULL, NULL);
	gpuline_ring_timeout_end(NULL, NULL);
	gpuline_job_done(NULL, NULL, &job);
	return 0;
}

static void init_containers(void)
{
	init_fence(&fences[0], &plain_ops, 0);
	for (int i = 0; i < NODES; i++) {
		init_fence(&fences[i + 1], &plain_ops, i + 1);
		init_fence(&nodes[i].base, &dma_fence_chain_ops, NODE_CONTEXT + i);
		nodes[i].fence = &fences[i + 1];
		RCU_INIT_POINTER(nodes[i].prev, i ? &nodes[i - 1].base : &fences[0]);
	}

	for (int i = 0; i < ARRAYS; i++) {
		init_fence(&array(i)->base, &dma_fence_array_ops, ARRAY_CONTEXT + i);
		members[i] = i ? &array(i - 1)->base : &fences[0];
		array(i)->fences = &members[i];
		array(i)->num_fences = 1;
	}
}

static int whole_chain(void)
{
	gpuline_job_dep(&job, &nodes[NODES - 1].base);
	return 0;
}

static int nested_arrays(void)
{
	for (int i = 0; i < ARRAYS; i++)
		gpuline_job_dep(&job, &array(i)->base);
	return 0;
}

/* An array can be made to signal with the first of its fences, while others are pending. */
static int signaled_array(void)
{
	set_bit(DMA_FENCE_FLAG_SIGNALED_BIT, &array(0)->base.flags);
	gpuline_job_dep(&job, &array(0)->base);
	return 0;
}

/* Fails if gpuline has kept or dropped a reference to any fence. */
static int references(void)
{
	bool changed;

	null_ring();
	whole_chain();
	nested_arrays();

	changed = kref_read(&job.refcount) != 1;
	for (int i = 0; i < ARRAY_SIZE(fences); i++)
		changed |= kref_read(&fences[i].refcount) != 1;
	for (int i = 0; i < NODES; i++)
		changed |= kref_read(&nodes[i].base.refcount) != 1;
	for (int i = 0; i < ARRAYS; i++)
		changed |= kref_read(&array(i)->base.refcount) != 1;
	return changed ? -EBUSY : 0;
}

/*
 * Acts for another CPU while the walk is at the oldest node. That CPU has unlinked the
 * two older nodes, and is halfway through dma_fence_chain_release() of the middle one:
 * it has taken the oldest node's link, and has not yet dropped the reference to it.
 */
static void release_during_walk(void *data, const struct dma_fence *fence, const void *dep)
{
	static int events;

	if (fence != &job || ++events != NODES)
		return;

	RCU_INIT_POINTER(nodes[2].prev, &fences[0]);
	refcount_set(&nodes[1].base.refcount.refcount, 0);
	RCU_INIT_POINTER(nodes[1].prev, &fences[0]);
	RCU_INIT_POINTER(nodes[0].prev, NULL);
}

static int find_job_dep(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *mod = ((struct tp_module *)data)->mod;

	for (unsigned int i = 0; i < mod->num_tracepoints; i++) {
		struct tracepoint *tp = tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]);

		if (!strcmp(tp->name, "job_dep"))
			job_dep = tp;
	}
	return NOTIFY_DONE;
}

static int released_chain(void)
{
	struct notifier_block notifier = { .notifier_call = find_job_dep };
	int err;

	/* Registering the notifier calls it for the loaded modules. */
	err = register_tracepoint_module_notifier(&notifier);
	if (err)
		return err;
	unregister_tracepoint_module_notifier(&notifier);

	err = job_dep ? tracepoint_probe_register(job_dep, release_during_walk, NULL) : -ENOENT;
	if (err)
		return err;
	whole_chain();
	tracepoint_probe_unregister(job_dep, release_during_walk, NULL);
	tracepoint_synchronize_unregister();
	return 0;
}

#define SCENE(function) { #function, function }

static const struct {
	const char *name;
	int (*play)(void);
} scenes[] = {
	SCENE(null_ring), SCENE(whole_chain), SCENE(released_chain), SCENE(nested_arrays),
	SCENE(signaled_array), SCENE(references),
};

static int __init caller_init(void)
{
	init_fence(&job, &plain_ops, JOB_CONTEXT);
	init_containers();
	for (int i = 0; i < ARRAY_SIZE(scenes); i++)
		if (!strcmp(scene, scenes[i].name))
			return scenes[i].play();
	return -EINVAL;
}
module_init(caller_init);

static void __exit caller_exit(void)
{
}
module_exit(caller_exit);

MODULE_DESCRIPTION("Calls gpuline as a driver might, to test gpuline");
MODULE_LICENSE("GPL");
