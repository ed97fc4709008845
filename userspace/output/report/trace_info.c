// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

static void write_sources(const struct trace_info *info, FILE *out)
{
	const char *separator = "  Events: ";
	u32 count = 0;

	vec_for_each(source, &info->sources) {
		fprintf(out, "%s%s", separator, source->title);
		separator = ", ";
		count += source->jobs;
	}
	if (info->sources.len)
		fputs(".\n", out);
	vec_for_each(source, &info->sources) {
		if (source->jobs && source->lacks)
			fprintf(out, "  %s cannot show %s.\n",
				count > 1 ? source->title : "The job events", source->lacks);
		if (*source->missing)
			fprintf(out, "  For the rest of each job, record %s too.\n",
				source->missing);
		if (source->jobs && source->advice)
			fprintf(out, "  Next time: %s.\n", source->advice);
	}
	if (!count)
		fprintf(out,
			"  No job events; for those, use 'gpuline record' or 'trace-cmd record -e gpu_scheduler'.\n");
}

/* Groups adjacent CPUs of one kind, as in "0-3 cortex-a53 (little), 4-5 cortex-a72". */
static void write_cpus(const struct model *model, FILE *out)
{
	const struct trace_info *info = model->info;
	const struct trace_cpu *cpus = info->cpus.at;
	const char *separator = "  CPUs: ";

	for (u32 first = 0, last = 0; last < info->cpus.len; last++) {
		if (last + 1 < info->cpus.len && cpus[last + 1].kind == cpus[first].kind)
			continue;
		/* A machine with one kind of core needs no labels. */
		if (!first && last + 1 == info->cpus.len)
			return;
		fprintf(out, last > first ? "%s%u-%u " : "%s%u ", separator, first, last);
		text_put(out, model_name(model, cpus[first].kind) ?: "unknown");
		fputs(cpus[first].little ? " (little)" : "", out);
		separator = ", ";
		first = last + 1;
	}
	if (info->cpus.len)
		fputs(".\n", out);
}

static void write_losses(const struct model *model, FILE *out)
{
	const struct trace_info *info = model->info;

	if (info->complete_from > model->start)
		fprintf(out, "  Not every CPU's buffer had begun in the first %s.\n",
			units_duration(info->complete_from - model->start).text);
	if (info->truncated)
		fputs("  The file is cut short or damaged.\n", out);
	if (info->lost_events && !info->losses.len)
		fprintf(out, "  Lost events: at least %" PRIu64 ".\n", info->lost_events);
	vec_for_each(loss, &info->losses)
		text_printf(out, "  Lost events: at least %" PRIu64 " in buffer %s%s%s.\n",
			    loss->count, model_name(model, loss->buffer) ?: "(top level)",
			    loss->advice ? "; " : "", model_name(model, loss->advice) ?: "");
	if (info->lock_drops)
		fprintf(out, "  Lock waits that the module could not follow: %" PRIu64 ".\n",
			info->lock_drops);
}

void trace_info_write_text(const struct model *model, FILE *out)
{
	const struct trace_info *info = model->info;

	write_sources(info, out);
	write_cpus(model, out);
	write_losses(model, out);
	if (info->stop_reason)
		text_printf(out, "  Recording stopped: %s.\n",
			    model_name(model, info->stop_reason));
}

static void fill_counter(const struct table *table, u32 row, struct cell *cells)
{
	const struct model *model = table->context;
	const struct trace_counter *counter = &model->info->counters.at[row];

	*cells++ = cell_text(model_name(model, counter->name));
	*cells++ = cell_text(model_name(model, counter->kind));
	*cells++ = cell_if(!counter->failure, cell_uint(counter->value));
	*cells++ = cell_text(model_name(model, counter->failure));
}

static struct table counter_table(const struct model *model)
{
	static const struct column columns[] = {
		{ "name", "COUNTER" }, { "cpu_kind", "CORES" }, { "value", "VALUE" },
		{ "failure", "NOT COUNTED, BECAUSE" },
	};

	return TABLE(columns, model->info->counters.len, fill_counter, model);
}

void trace_info_write_counters(const struct model *model, FILE *out)
{
	struct table table = counter_table(model);

	table_write_section(&table, "The recorded command on the CPU", out);
}

static void fill_source(const struct table *table, u32 row, struct cell *cells)
{
	const struct trace_source *source = &((const struct trace_info *)table->context)->sources.at[row];

	*cells++ = cell_text(source->key);
	*cells++ = cell_bool(source->jobs);
	*cells++ = cell_text(source->lacks);
	*cells++ = cell_text(source->advice);
	*cells++ = cell_text(*source->missing ? source->missing : NULL);
}

static void fill_device(const struct table *table, u32 row, struct cell *cells)
{
	const struct model *model = table->context;

	*cells++ = cell_text(model_name(model, model->info->devices.at[row].name));
	*cells++ = cell_text(model_name(model, model->info->devices.at[row].driver));
}

static void fill_cpu(const struct table *table, u32 row, struct cell *cells)
{
	const struct model *model = table->context;

	*cells++ = cell_int(row);
	*cells++ = cell_text(model_name(model, model->info->cpus.at[row].kind));
	*cells++ = cell_bool(model->info->cpus.at[row].little);
}

static void fill_loss(const struct table *table, u32 row, struct cell *cells)
{
	const struct model *model = table->context;
	const struct trace_loss *loss = &model->info->losses.at[row];

	*cells++ = cell_text(model_name(model, loss->buffer));
	*cells++ = cell_uint(loss->count);
	*cells++ = cell_text(model_name(model, loss->advice));
}

void trace_info_write_json(const struct model *model, FILE *out)
{
	static const struct column sources[] = { { "name" }, { "jobs" }, { "lacks" },
						 { "advice" }, { "missing" } };
	static const struct column devices[] = { { "dev" }, { "driver" } };
	static const struct column cpus[] = { { "cpu" }, { "kind" }, { "little" } };
	static const struct column losses[] = { { "buffer" }, { "events" }, { "advice" } };
	const struct trace_info *info = model->info;
	struct table counters = counter_table(model);

	json_put_cell(out, "format", cell_text(info->format));
	json_put_cell(out, "kernel", cell_text(model_name(model, info->kernel)));
	json_put_cell(out, "host", cell_text(model_name(model, info->host)));
	json_put_cell(out, "clock", cell_text(model_name(model, info->clock)));
	json_put_cell(out, "start_ns", cell_time(model->start));
	json_put_cell(out, "end_ns", cell_time(model->end));
	json_put_cell(out, "lost_events", cell_uint(info->lost_events));
	json_put_cell(out, "lock_drops", cell_uint(info->lock_drops));
	json_put_cell(out, "truncated", cell_bool(info->truncated));
	json_put_cell(out, "stop_reason", cell_text(model_name(model, info->stop_reason)));
	json_put_table(out, "sources", &TABLE(sources, info->sources.len, fill_source, info));
	json_put_table(out, "losses", &TABLE(losses, info->losses.len, fill_loss, model));
	json_put_table(out, "devices", &TABLE(devices, info->devices.len, fill_device, model));
	json_put_table(out, "cpus", &TABLE(cpus, info->cpus.len, fill_cpu, model));
	json_put_table(out, "counters", &counters);
}
