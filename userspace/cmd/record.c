// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "cmd/cmd.h"
#include "cmd/record.h"

#define DEFAULT_KEEP_NS		(10 * NSEC_PER_SEC)
#define FLIGHT_INTERVAL_NS	(100 * NSEC_PER_MSEC)
#define MAX_BUFFER_SIZE		(UINT64_C(16) << 30)

struct record_request {
	struct record_config config;
	struct flight_config flight;
	bool is_flight;
	bool no_jobs, no_fences, no_vblanks, no_markers, no_locks, no_sched;
	const char *spool;
};

static const char *opt_output(const char *arg, void *value)
{
	static const char *const other_formats[] = {
		".html", ".htm", ".pftrace", ".perfetto-trace", ".txt", ".csv", ".json", ".spool",
		".gz", ".xz", ".zst", ".bz2", ".lz4", ".lzma", ".zip", ".7z", ".tar", ".tgz",
		".zstd", ".lz", ".lzo", ".br", ".z", ".txz", ".tzst", ".svg", ".png",
	};

	for (u32 i = 0; i < ARRAY_SIZE(other_formats); i++)
		if (!strcasecmp(strrchr(arg, '.') ?: "", other_formats[i]))
			return "a name such as bug.dat, since it writes an uncompressed trace.dat";
	return opt_string(arg, value);
}

static const char *opt_event(const char *arg, void *value)
{
	struct record_config *config = value;

	vec_push(&config->events, arg);
	return *arg ? NULL : "a name such as irq or irq:softirq_entry";
}

static const char *opt_buffer_size(const char *arg, void *value)
{
	const char *equals = strchr(arg, '=');
	u64 *sizes = value, size;
	bool found = false;

	if (!units_parse_size(equals ? equals + 1 : arg, &size) || size < RECORD_MIN_BUFFER ||
	    size > MAX_BUFFER_SIZE)
		return "a size from 16K to 16G, as in 4M or sched=4M";
	for (enum record_buffer buffer = 0; buffer < RECORD_BUFFERS; buffer++) {
		if (buffer == BUFFER_MARKERS ||
		    (equals && !span_is(span_between(arg, equals), record_buffer_name(buffer))))
			continue;
		sizes[buffer] = size;
		found = true;
	}
	return found ? NULL : "jobs=, locks=, sched= or extra= before the size";
}

static char **parse(int argc, char **argv, struct record_request *request)
{
	struct record_config *config = &request->config;
	const struct opt options[] = {
		{ 'o', "output", "FILE", "write FILE (default: trace.dat)", opt_output,
		  &config->output },
		{ 'p', "pid", "PID", "record until this process ends", opt_positive_int,
		  &config->pid },
		{ 'e', "event", "EVENT", "record this too: SYSTEM, SYSTEM:EVENT or EVENT",
		  opt_event, config },
		{ 0, "no-jobs", NULL, "leave out GPU jobs", opt_true, &request->no_jobs },
		{ 0, "no-fences", NULL, "leave out fence signals and waits", opt_true,
		  &request->no_fences },
		{ 0, "no-vblanks", NULL, "leave out vblanks", opt_true, &request->no_vblanks },
		{ 0, "no-markers", NULL, "leave out programs' markers", opt_true,
		  &request->no_markers },
		{ 0, "no-locks", NULL, "leave out lock waits", opt_true, &request->no_locks },
		{ 0, "no-sched", NULL, "leave out CPU scheduling", opt_true, &request->no_sched },
		{ 0, "exact-locks", NULL, "record every lock wait, however short", opt_true,
		  &config->exact_locks },
		{ 0, "counters", NULL,
		  "count the command's cycles and instructions, by kind of core",
		  opt_true, &config->counters },
		{ 0, "redact", NULL, "leave out the host name and kernel addresses", opt_true,
		  &config->redact },
		{ 0, "as-root", NULL, "under sudo, run the command as root", opt_true,
		  &config->as_root },
		{ 'd', "duration", "TIME", "stop after this long", opt_positive_duration,
		  &config->duration },
		{ 0, "max-size", "SIZE", "stop when the trace, or all snapshots, are this large",
		  opt_positive_size, &config->max_size },
		{ 0, "max-memory", "SIZE", "for buffers and gpuline together (default: up to 256M)",
		  opt_positive_size, &config->max_memory },
		{ 'b', "buffer-size", "SIZE", "for each CPU; of one buffer, as in sched=8M",
		  opt_buffer_size, config->buffer_size },
		{ 0, "flight", NULL, "write only snapshots: of a failed job, a hang, or on SIGUSR1",
		  opt_true, &request->is_flight },
		{ 0, "slow", "TIME", "--flight, and also of a job that takes longer than this",
		  opt_positive_duration, &request->flight.slow },
		{ 0, "stutter", NULL, "--flight, and also of a late frame", opt_true,
		  &request->flight.stutter },
		{ 0, "keep", "TIME", "--flight, with this much before the problem (default: 10s)",
		  opt_positive_duration, &config->keep },
		{ 0, "snapshots", "COUNT", "--flight, and stop after this many", opt_positive_int,
		  &request->flight.snapshots },
		{ 0, "recover", "SPOOL", "make a trace.dat of what a killed recorder left",
		  opt_string, &request->spool },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [-- COMMAND...]",
		.description = "Record GPU jobs and their context, until COMMAND ends or Ctrl-C.",
		.options = options,
		.runs_command = true,
	};

	return options_parse(argc, argv, &usage);
}

static bool asks_to_record(const struct record_config *config)
{
	u64 sizes = config->max_size | config->max_memory;

	for (enum record_buffer buffer = 0; buffer < RECORD_BUFFERS; buffer++)
		sizes |= config->buffer_size[buffer];
	return sizes || config->groups != RECORD_DEFAULT || config->events.len || config->command ||
	       config->pid || config->duration || config->keep || config->exact_locks ||
	       config->counters || config->redact || config->as_root;
}

static void complete(struct record_request *request, char **command)
{
	struct record_config *config = &request->config;

	config->command = *command ? command : NULL;
	config->groups = (request->no_jobs ? 0 : RECORD_JOBS) |
			 (request->no_fences ? 0 : RECORD_FENCES) |
			 (request->no_vblanks ? 0 : RECORD_VBLANKS) |
			 (request->no_markers ? 0 : RECORD_MARKERS) |
			 (request->no_locks ? 0 : RECORD_LOCKS) |
			 (request->no_sched ? 0 : RECORD_SCHED);
	if (request->is_flight || request->flight.slow || request->flight.snapshots ||
	    request->flight.stutter || config->keep) {
		config->keep = config->keep ?: DEFAULT_KEEP_NS;
		config->interval = FLIGHT_INTERVAL_NS;
	}

	if (config->command && config->pid)
		options_fail("give a command or -p, not both");
	if (request->spool && asks_to_record(config))
		options_fail("--recover only converts a spool, and takes only -o");
	if (config->counters && !config->command && !config->pid)
		options_fail("--counters needs a command, or -p");
	if (!config->groups && !config->events.len)
		options_fail("every kind of event is left out, so there is nothing to record");
	if (request->flight.slow && !(config->groups & RECORD_JOBS))
		options_fail("--slow needs the job events that --no-jobs leaves out");
	if (request->flight.stutter &&
	    !(config->groups & (RECORD_JOBS | RECORD_VBLANKS | RECORD_MARKERS)))
		options_fail("--stutter needs jobs, vblanks or markers, to see frames");
	if (config->exact_locks && !(config->groups & RECORD_LOCKS))
		options_fail("--exact-locks and --no-locks exclude each other");
}

static int record(const struct record_config *config)
{
	struct progress progress = {};
	struct recorder *recorder;
	struct diag diag = {};
	const char *saved;
	int err, status;

	err = recorder_open(&recorder, config, &diag);
	cmd_warn(&diag);
	err = err ?: recorder_start(recorder, NULL);
	if (!err) {
		progress_begin(config, &diag);
		while ((err = recorder_step(recorder, -1)) > 0)
			progress_show(&progress, recorder_status(recorder), &diag);
	}
	err = recorder_finish(recorder) ?: err;
	status = progress_end(&progress, recorder, &diag, err);
	saved = recorder_status(recorder)->files.last;
	findings_show(&saved, !!*saved, recorder, false);
	recorder_close(recorder);
	return status;
}

int cmd_record(int argc, char **argv)
{
	struct record_request request = { .config.output = "trace.dat" };
	struct diag diag = {};
	int status;

	complete(&request, parse(argc, argv, &request));
	if (request.spool)
		return cmd_finish(&diag,
				  spool_recover(request.spool, request.config.output, &diag));
	request.config.names = names_new();
	status = request.config.keep ? flight_record(&request.config, &request.flight) :
				       record(&request.config);
	names_free(request.config.names);
	vec_free(&request.config.events);
	return status;
}
