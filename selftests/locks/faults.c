// SPDX-License-Identifier: GPL-2.0
/*
 * gpuline-faults ROUNDS: three threads, named "faulter", touch the pages of a region, while
 * the thread "mapper" replaces it with a new mapping ROUNDS times.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define FAULTERS	3
#define PAGES		2048

static char *region;
static size_t page_size;
static atomic_uint touched;
static atomic_bool over;

static void *fault(void *unused)
{
	prctl(PR_SET_NAME, "faulter");
	while (!over)
		__atomic_store_n(&region[touched++ % PAGES * page_size], 1, __ATOMIC_RELAXED);
	return unused;
}

static char *map(char *at)
{
	at = mmap(at, PAGES * page_size, PROT_READ | PROT_WRITE,
		  MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0), -1, 0);
	if (at == MAP_FAILED)
		err(1, "mmap");
	return at;
}

int main(int argc, char **argv)
{
	pthread_t threads[FAULTERS];

	if (argc != 2)
		errx(2, "usage: gpuline-faults ROUNDS");
	page_size = sysconf(_SC_PAGESIZE);
	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	prctl(PR_SET_NAME, "mapper");
	region = map(NULL);
	for (int i = 0; i < FAULTERS; i++)
		if (pthread_create(&threads[i], NULL, fault, NULL))
			errx(1, "cannot start a thread");

	/* Unmapping takes long only if the pages are there. */
	for (long rounds = strtol(argv[1], NULL, 10); rounds > 0; rounds--) {
		for (touched = 0; touched < PAGES;)
			usleep(1000);
		map(region);
	}

	over = 1;
	for (int i = 0; i < FAULTERS; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
