// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"

static void print_commands(FILE *out)
{
	fputs("Usage: gpuline COMMAND [OPTION...]\n\n"
	      "Find out why a picture stuttered, or a GPU job was late.\n\nCommands:\n", out);
#define COMMAND(name, summary)	fprintf(out, "  %-10s%s\n", #name, summary)
#include "cmd/commands.h"
#undef COMMAND
	fputs("\nSee also 'gpuline COMMAND --help' and 'gpuline --version'.\n", out);
}

static int run_command(int argc, char **argv)
{
	int (*run)(int argc, char **argv) = NULL;

#define COMMAND(name, ...)	(run = strcmp(argv[0], #name) == 0 ? cmd_##name : run)
#include "cmd/commands.h"
#undef COMMAND
	if (!run)
		options_fail("there is no command '%s'", argv[0]);
	return run(argc, argv);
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
