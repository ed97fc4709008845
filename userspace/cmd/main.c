// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
#define COMMAND(name, summary)	{ #name, cmd_##name, summary },
#include "cmd/commands.h"
#undef COMMAND
};

static void print_commands(FILE *out)
{
	fputs("Usage: gpuline COMMAND [OPTION...]\n\n"
	      "Find out why a GPU job was late.\n\nCommands:\n", out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
	fputs("\nSee also 'gpuline COMMAND --help' and 'gpuline --version'.\n", out);
}

static int run_command(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	options_fail("there is no command '%s'", argv[0]);
}

int main(int argc, char **argv)
{
	if (argc < 2) {
		print_commands(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		puts("gpuline " GPULINE_VERSION);
		return cmd_finish(&(struct diag){}, 0);
	}
	if (!strcmp(argv[1], "help") && argc > 2)
		return run_command(2, (char *[]){ argv[2], "--help", NULL });
	if (!strcmp(argv[1], "help") || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		print_commands(stdout);
		return cmd_finish(&(struct diag){}, 0);
	}
	return run_command(argc - 1, argv + 1);
}
