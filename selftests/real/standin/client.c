// SPDX-License-Identifier: GPL-2.0
/*
 * How long the render and compute jobs of each client take. A client is every process of one
 * name. The debugfs file "clients" takes one command in each write:
 *
 *   usual NAME USECS        Its jobs take about that long.
 *   long NAME USECS COUNT   Its next COUNT jobs take exactly that long.
 *   hang NAME               Its next job never ends.
 *
 * A read gives, for each client that a command has named, how many of those jobs have ended, how
 * many planted jobs have not, and the name.
 */
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>

#include "standin.h"

/* Usual jobs vary by up to this many percent, either way. */
#define JITTER	15

struct client {
	char comm[TASK_COMM_LEN];
	u64 usual_ns, planted_ns;
	unsigned int to_plant, planted_running, ended;
};

static struct client clients[32];
static unsigned int client_count;
static struct rnd_state jitter;

static struct client *client_find(const char *comm)
{
	lockdep_assert_held(&standin_lock);

	for (unsigned int i = 0; i < client_count; i++)
		if (!strncmp(clients[i].comm, comm, TASK_COMM_LEN - 1))
			return &clients[i];
	return NULL;
}

/* A job that starts again after a reset takes the usual time. */
u64 client_job_duration(struct job *job, u64 default_ns)
{
	struct client *client = client_find(job->comm);
	u64 ns = client && client->usual_ns ? client->usual_ns : default_ns;

	if (client && client->to_plant && !job->planted) {
		client->to_plant--;
		client->planted_running++;
		job->planted = true;
		return client->planted_ns;
	}
	return div_u64(ns * (100 - JITTER + prandom_u32_state(&jitter) % (2 * JITTER + 1)), 100);
}

void client_job_ended(const struct job *job)
{
	struct client *client = client_find(job->comm);

	if (!client)
		return;
	client->ended++;
	if (job->planted && client->planted_running)
		client->planted_running--;
}

static int client_set(const char *comm, u64 ns, unsigned int to_plant)
{
	struct client *client;
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	client = client_find(comm);
	if (!client && client_count < ARRAY_SIZE(clients)) {
		client = &clients[client_count++];
		strscpy(client->comm, comm, sizeof(client->comm));
	}
	if (client && to_plant) {
		client->planted_ns = ns;
		client->to_plant = to_plant;
	} else if (client) {
		client->usual_ns = ns;
	}
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	return client ? 0 : -ENOSPC;
}

static ssize_t clients_write(struct file *file, const char __user *from, size_t len, loff_t *pos)
{
	char text[128] = "", comm[64];
	unsigned int usecs, count;
	int err = -EINVAL;

	if (len >= sizeof(text))
		return -EINVAL;
	if (copy_from_user(text, from, len))
		return -EFAULT;

	if (sscanf(text, "usual %63s %u", comm, &usecs) == 2)
		err = client_set(comm, (u64)usecs * NSEC_PER_USEC, 0);
	else if (sscanf(text, "long %63s %u %u", comm, &usecs, &count) == 3 && count)
		err = client_set(comm, (u64)usecs * NSEC_PER_USEC, count);
	else if (sscanf(text, "hang %63s", comm) == 1)
		err = client_set(comm, DURATION_HANG, 1);
	return err ?: len;
}

static int clients_show(struct seq_file *file, void *data)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&standin_lock, flags);
	for (struct client *client = clients; client < clients + client_count; client++)
		seq_printf(file, "%u %u %s\n", client->ended,
			   client->to_plant + client->planted_running, client->comm);
	raw_spin_unlock_irqrestore(&standin_lock, flags);
	return 0;
}

static int clients_open(struct inode *inode, struct file *file)
{
	return single_open(file, clients_show, NULL);
}

static const struct file_operations clients_fops = {
	.owner = THIS_MODULE,
	.open = clients_open,
	.read = seq_read,
	.write = clients_write,
	.llseek = seq_lseek,
	.release = single_release,
};

void clients_start(struct dentry *dir)
{
	prandom_seed_state(&jitter, 1);
	debugfs_create_file("clients", 0600, dir, NULL, &clients_fops);
}
