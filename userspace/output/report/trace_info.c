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

void trace_info_write_text(const struct model *model, FILE *out)
{
	const struct trace_info *info = model->info;

	write_sources(info, out);
	write_cpus(model, out);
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
	if (info->stop_reason)
		text_printf(out, "  Recording stopped: %s.\n",
			    model_name(model, info->stop_reason));
}

void trace_info_write_counters(const struct model *model, enum format format, FILE *out)
{
	static const struct column columns[] = {
		{ "name", "COUNTER" }, { "cpu_kind", "CORES" }, { "value", "VALUE" },
		{ "failure", "NOT COUNTED, BECAUSE" },
	};

	table_for_each(i, cells, columns, model->info->counters.len, format, out, "counters",
		       "The recorded command on the CPU") {
		const struct trace_counter *counter = &model->info->counters.at[i];

		cells[0] = cell_text(model_name(model, counter->name));
		cells[1] = cell_text(model_name(model, counter->kind));
		cells[2] = cell_if(!counter->failure, cell_uint(counter->value));
		cells[3] = cell_text(model_name(model, counter->failure));
	}
}

void trace_info_write_json(const struct model *model, FILE *out)
{
	const struct trace_info *info = model->info;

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
	json_for_each(i, cells, "name jobs lacks advice missing", info->sources.len, out,
		      "sources") {
		const struct trace_source *source = &info->sources.at[i];

		cells[0] = cell_text(source->key);
		cells[1] = cell_bool(source->jobs);
		cells[2] = cell_text(source->lacks);
		cells[3] = cell_text(source->advice);
		cells[4] = cell_text(*source->missing ? source->missing : NULL);
	}
	json_for_each(i, cells, "buffer events advice", info->losses.len, out, "losses") {
		cells[0] = cell_text(model_name(model, info->losses.at[i].buffer));
		cells[1] = cell_uint(info->losses.at[i].count);
		cells[2] = cell_text(model_name(model, info->losses.at[i].advice));
	}
	json_for_each(i, cells, "dev driver", info->devices.len, out, "devices") {
		cells[0] = cell_text(model_name(model, info->devices.at[i].name));
		cells[1] = cell_text(model_name(model, info->devices.at[i].driver));
	}
	json_for_each(i, cells, "cpu kind little", info->cpus.len, out, "cpus") {
		cells[0] = cell_int(i);
		cells[1] = cell_text(model_name(model, info->cpus.at[i].kind));
		cells[2] = cell_bool(info->cpus.at[i].little);
	}
	trace_info_write_counters(model, FORMAT_JSON, out);
}
