// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <unistd.h>

#include "cmd/cmd.h"
#include "output/common/phrase.h"

#define MAX_OPTIONS	64
#define LONG_CODE	256	/* getopt returns this plus the index of a long option */
#define HELP_COLUMN	28

struct option_list {
	struct opt at[MAX_OPTIONS];
	int len;
	struct option longs[MAX_OPTIONS + 1];
	char letters[3 * MAX_OPTIONS + 3];
	bool json, csv;
};

const char * const options_default_input = "trace.dat";

static const char *command_name;

void options_fail(const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	text_printf(stderr, "gpuline: %s; see 'gpuline %s%s--help'\n", text, command_name ?: "",
		    command_name ? " " : "");
	free(text);
	exit(EXIT_USAGE);
}

const char *opt_true(const char *arg, void *value)
{
	*(bool *)value = true;
	return NULL;
}

const char *opt_false(const char *arg, void *value)
{
	*(bool *)value = false;
	return NULL;
}

const char *opt_string(const char *arg, void *value)
{
	*(const char **)value = arg;
	return NULL;
}

static const char *opt_input(const char *arg, void *value)
{
	if (*(const char **)value)
		options_fail("-i is given twice, but %s reads one trace", command_name);
	return opt_string(arg, value);
}

static const char *opt_int(const char *arg, void *value)
{
	char *end;
	long long number = strtoll(arg, &end, 10);

	if (end == arg || *end || number < 0 || number > INT32_MAX)
		return "a whole number that is not negative";
	*(s32 *)value = (s32)number;
	return NULL;
}

const char *opt_duration(const char *arg, void *value)
{
	return units_parse_duration(arg, value) ? NULL : "a time such as 16ms, or seconds";
}

const char *opt_positive_int(const char *arg, void *value)
{
	return opt_int(arg, value) || !*(s32 *)value ? "a whole number above zero" : NULL;
}

const char *opt_stutter(const char *arg, void *value)
{
	return opt_positive_int(arg ?: "1", value);
}

const char *opt_positive_duration(const char *arg, void *value)
{
	return opt_duration(arg, value) ?: *(s64 *)value ? NULL : "a time above zero";
}

const char *opt_positive_size(const char *arg, void *value)
{
	if (!units_parse_size(arg, value))
		return "a size such as 64M";
	return *(u64 *)value ? NULL : "a size above zero";
}

/* An option with nowhere to store its value is not offered. */
static void list_add(struct option_list *list, const struct opt *opt)
{
	for (; opt && opt->name && list->len < MAX_OPTIONS; opt++) {
		int colons = opt->arg ? 1 + (*opt->arg == '[') : 0;

		if (opt->parse && !opt->value)
			continue;
		if (opt->letter)
			sprintf(strchr(list->letters, '\0'), "%c%.*s", opt->letter, colons, "::");
		list->longs[list->len] = (struct option){
			opt->name, colons, NULL, LONG_CODE + list->len,
		};
		list->at[list->len++] = *opt;
	}
}

static void list_options(struct option_list *list, const struct usage *usage)
{
	struct filter *tasks = usage->filter;
	struct filter *rings = usage->no_ring_filter ? NULL : tasks;
	struct filter *times = usage->no_time_filter ? NULL : tasks;
	const struct opt input[] = {
		{ 'i', "input", "FILE",
		  "read FILE, '-' or a tracefs directory (default: trace.dat)",
		  opt_input, usage->input },
		{}
	};
	const struct opt shared[] = {
		{ 0, "dev", "NAME", "only this device; names may be shell patterns", opt_string,
		  rings ? &rings->dev : NULL },
		{ 0, "ring", "NAME", "only this ring", opt_string, rings ? &rings->ring : NULL },
		{ 0, "pid", "PID", "only this process or thread", opt_int,
		  tasks ? &tasks->pid : NULL },
		{ 0, "comm", "NAME", "only tasks of this name", opt_string,
		  tasks ? &tasks->comm : NULL },
		{ 0, "from", "TIME", "from this long after the trace's start, such as 1.5 or 16ms",
		  opt_duration, times ? &times->from : NULL },
		{ 0, "to", "TIME", "until this long after its start", opt_duration,
		  times ? &times->to : NULL },
		{ 0, "json", NULL, "print one JSON object", opt_true,
		  usage->format ? &list->json : NULL },
		{ 0, "csv", NULL, "print CSV", opt_true,
		  usage->format && !usage->no_csv ? &list->csv : NULL },
		{ 'h', "help", NULL, "print this help" },
		{}
	};

	list_add(list, input);
	list_add(list, usage->options);
	list_add(list, shared);
}

static _Noreturn void print_help(const struct usage *usage, const struct option_list *list)
{
	printf("Usage: gpuline %s %s\n\n%s\n\nOptions:\n", command_name, usage->synopsis,
	       usage->description);
	for (const struct opt *opt = list->at; opt < list->at + list->len; opt++) {
		int width = opt->letter ? printf("  -%c, ", opt->letter) : printf("      ");

		width += printf("--%s", opt->name);
		if (opt->arg && *opt->arg == '[')
			width += printf("[=%s", opt->arg + 1);
		else if (opt->arg)
			width += printf(" %s", opt->arg);
		printf("%*s%s\n", max(HELP_COLUMN - width, 2), "", opt->help);
	}
	exit(cmd_finish(&(struct diag){}, 0));
}

/* @word is the command line argument that holds the option, if it is a long one. */
static void handle_option(const struct usage *usage, const struct option_list *list, int code,
			  const char *word)
{
	int wanted = code == ':' || code == '?' ? optopt : code, len = (int)strcspn(word, "=");
	const struct opt *opt = NULL;
	const char *expected;

	for (int i = 0; i < list->len; i++)
		if (wanted == LONG_CODE + i || (wanted && wanted == list->at[i].letter))
			opt = &list->at[i];
	if (!opt && optopt)
		options_fail("%s has no option '-%c'", command_name, optopt);
	if (!opt)
		options_fail("%s has no option '%s'", command_name, word);
	if (code == ':')
		options_fail("--%s needs a value, %s", opt->name, opt->arg);
	if (code == '?')
		options_fail("--%s takes no value", opt->name);
	/* getopt accepts "--js" for "--json". Adding an option could then break a script. */
	if (code >= LONG_CODE && len - 2 != (int)strlen(opt->name))
		options_fail("%s has no option '%.*s'; write --%s in full", command_name, len, word,
			     opt->name);
	if (!opt->parse)
		print_help(usage, list);

	expected = opt->parse(optarg, opt->value);
	if (expected)
		options_fail("--%s takes %s, not '%s'", opt->name, expected, optarg);
}

/* "gpuline why 41:902" names a job in the default file, unless there is a file of that name. */
static bool operand_is_input(const struct usage *usage, char **operands)
{
	const char *word = operands[0];

	if (!usage->max_operands || operands[1])
		return true;
	return !strchr(word, ':') || word[strspn(word, "0123456789:?")] || !access(word, F_OK);
}

static char **handle_operands(const struct usage *usage, char **operands, bool may_be_input)
{
	if (usage->input && !*usage->input)
		*usage->input = *operands && may_be_input && operand_is_input(usage, operands) ?
				*operands++ : options_default_input;
	for (int i = 0; !usage->runs_command && operands[i]; i++)
		if (i == usage->max_operands)
			options_fail("%s does not expect '%s'", command_name, operands[i]);
	return operands;
}

char **options_parse(int argc, char **argv, const struct usage *usage)
{
	/* If a file may be named, options can follow it, so the command must come after "--". */
	bool stop_at_operand = usage->runs_command && !usage->input;
	struct option_list list = { .letters = "+:" };
	char **command = NULL;
	int code;

	command_name = argv[0];
	list_options(&list, usage);
	if (usage->input)
		*usage->input = NULL;
	for (int i = 1; usage->runs_command && usage->input && i < argc; i++)
		if (!strcmp(argv[i], "--"))
			command = &argv[argc = i] + 1;

	while ((code = getopt_long(argc, argv, list.letters + !stop_at_operand, list.longs,
				   NULL)) != -1)
		handle_option(usage, &list, code, argv[optind - 1 - (optarg == argv[optind - 1])]);
	if (list.json && list.csv)
		options_fail("--json and --csv exclude each other");
	if (list.json || list.csv)
		*usage->format = list.json ? FORMAT_JSON : FORMAT_CSV;
	if (usage->filter && usage->filter->from > usage->filter->to)
		options_fail("--from is later than --to");
	if (command && optind < argc)
		options_fail("%s does not expect '%s' before a command", command_name,
			     argv[optind]);
	return handle_operands(usage, command ?: argv + optind, !command);
}
