// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "trace/limits.h"
#include "user/loaded.h"

static void take(void *context, const struct event *event)
{
	struct loaded *loaded = context;

	assert(event->type < EVENT_TYPES);
	assert(event->time >= loaded->now && event->time <= TIME_MAX);
	assert(event->cpu >= CPU_UNKNOWN && event->cpu < LIMIT_CPUS);
	assert(event->pid >= PID_UNKNOWN);
	loaded->now = event->time;
	loaded->counts[event->type]++;
	model_add(loaded->model, event);
}

struct event_sink loaded_begin(struct loaded *loaded, struct input_config *config)
{
	*loaded = (struct loaded){ .names = names_new() };
	loaded->model = model_new(loaded->names);
	*config = (struct input_config){ loaded->names, &loaded->diag, EVENTS_ALL };
	return (struct event_sink){ take, loaded };
}

static int loaded_finish(struct loaded *loaded, const struct event_sink *sink, int err)
{
	err = err ?: input_read(loaded->input, sink);
	if (err) {
		assert(err < 0 && loaded->diag.error);
		return err;
	}
	loaded->info = input_info(loaded->input);
	assert(loaded->info->format && loaded->info->start <= loaded->info->end);
	assert(!loaded->info->truncated || loaded->diag.warnings.len);
	model_finalize(loaded->model, loaded->info);
	return 0;
}

int loaded_from_memory(struct loaded *loaded, const void *data, size_t size)
{
	struct input_config config;
	struct event_sink sink = loaded_begin(loaded, &config);

	loaded->copy = xmalloc(size ?: 1);
	memcpy(loaded->copy, data, size);
	config.memory = &(struct span){ loaded->copy, size };
	return loaded_finish(loaded, &sink, input_open(&loaded->input, "trace", &config));
}

int loaded_from_path(struct loaded *loaded, const char *path)
{
	struct input_config config;
	struct event_sink sink = loaded_begin(loaded, &config);

	return loaded_finish(loaded, &sink, input_open(&loaded->input, path, &config));
}

void loaded_free(struct loaded *loaded)
{
	input_close(loaded->input);
	model_free(loaded->model);
	names_free(loaded->names);
	diag_free(&loaded->diag);
	free(loaded->copy);
}

bool loaded_says(const struct loaded *loaded, const char *text)
{
	vec_for_each(warning, &loaded->diag.warnings)
		if (strstr(*warning, text))
			return true;
	return loaded->diag.error && strstr(loaded->diag.error, text);
}
