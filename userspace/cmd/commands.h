/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The subcommands, in the order that --help lists them. To add one, write cmd_NAME() in a file of
 * its own and add a line here. cmd.h and main.c each define COMMAND() and include this list.
 */
COMMAND(record, "record GPU jobs and their context to a trace.dat");
COMMAND(frames, "find the stutters of each program and screen, and their causes");
COMMAND(report, "say what is wrong, and sum up a trace by ring and client");
COMMAND(jobs, "list every job");
COMMAND(timeline, "draw the rings over time: in the terminal, HTML or Perfetto");
COMMAND(why, "say why a job or a frame was late, or a program stuttered");
COMMAND(locks, "show kernel lock contention by its real caller");
COMMAND(top, "watch frames, rings and clients live");
COMMAND(diff, "say what changed between two traces, and if by more than noise");
COMMAND(check, "hold a trace against budgets, for CI");
COMMAND(trim, "cut a trace down to a range or a stutter, or redact it");
COMMAND(doctor, "find what works on this machine, and how to fix the rest");
