/* hotwick-cli: picks a command and runs it. */
#include "config.h"

#include "cli/hw-command.h"
#include "engine/base/hw-paths.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <stdio.h>

typedef struct {
  const char *name;
  const char *summary;
  int (*run) (int argc, char **argv);
} Command;

static const Command commands[] = {
  { "record", N_ ("Run a program and record where its time goes"), hw_command_record },
  { "info", N_ ("Say what a profile holds, and how far to trust it"), hw_command_info },
  { "report", N_ ("List the hottest functions, the call tree or the events"), hw_command_report },
  { "export", N_ ("Write a flame graph, or a file for another tool"), hw_command_export },
  { "diff", N_ ("Compare two profiles, and fail if the later is slower"), hw_command_diff },
  { "symbolize", N_ ("Name a saved session from debug files that came later"),
    hw_command_symbolize },
};

/* GLib would turn what the locale cannot spell into question marks. */
static void
print_as_is (const char *text)
{
  fputs (text, stdout);
}

static void
print_help (FILE *stream)
{
  fprintf (stream, "%s\n\n%s\n\n%s\n", _ ("Usage: hotwick-cli COMMAND [OPTION…]"),
           _ ("Finds out where a program’s time goes."), _ ("Commands:"));
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-10s %s\n", commands[i].name, _ (commands[i].summary));
  fprintf (
      stream,
      "\n%s\n"
      "  hotwick-cli record -o run.hotwick -- ./program\n"
      "  hotwick-cli report run.hotwick\n"
      "  hotwick-cli export run.hotwick -o flame.svg\n\n%s\n",
      _ ("To begin:"),
      _ ("“hotwick-cli COMMAND --help” lists a command’s options, and “hotwick-cli --version”\ngives the release."));
}

static int
run (int argc, char **argv)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (g_str_equal (argv[0], commands[i].name)) {
      g_autofree char *name = g_strconcat ("hotwick-cli ", argv[0], NULL);

      g_set_prgname (name);
      return commands[i].run (argc, argv);
    }
  }
  g_set_prgname ("hotwick-cli");
  return hw_command_misused (_ ("There is no command “%s”."), argv[0]);
}

int
main (int argc, char **argv)
{
  hw_paths_init_locale ();
  /* Scripts read what is printed, so only its words follow the locale. */
  setlocale (LC_NUMERIC, "C");
  g_set_print_handler (print_as_is);

  if (argc < 2) {
    print_help (stderr);
    return HW_EXIT_BAD_USAGE;
  }
  if (g_str_equal (argv[1], "--version")) {
    printf ("hotwick-cli %s\n", HW_VERSION);
    return HW_EXIT_OK;
  }
  if (!g_strv_contains ((const char *const[]){ "--help", "-h", "help", NULL }, argv[1]))
    return run (argc - 1, argv + 1);
  if (argc > 2)
    return run (2, (char *[]){ argv[2], (char[]){ "--help" }, NULL });

  print_help (stdout);
  return HW_EXIT_OK;
}
