/* What lies behind the start page, without a display: the form's text, presets, completion and
 * drafts. */

#include "engine/recording/hw-option-table.h"
#include "support/hw-test-run.h"
#include "ui/state/hw-completion.h"
#include "ui/state/hw-draft.h"
#include "ui/state/hw-presets.h"

#include <glib/gstdio.h>
#include <utime.h>

static void
assert_words (GStrv words, const char *expected)
{
  g_autofree char *joined = g_strjoinv ("¦", words);

  g_assert_cmpstr (joined, ==, expected);
}

static void
test_words (void)
{
  static const char *const cases[][2] = {
    { "  ", "p" },
    { "a  'b c' \"d 'e'\" f\\ g ''", "p¦a¦b c¦d 'e'¦f g¦" },
    { "-c 'ls | wc > $OUT' \\; \"a;b\"", "p¦-c¦ls | wc > $OUT¦;¦a;b" },
    { "#1 --colour #fff", "p¦#1¦--colour¦#fff" },
    { "~ ~/a --in=~/b '~/c' d~ ~e", "p¦/home/a b¦/home/a b/a¦--in=/home/a b/b¦~/c¦d~¦~e" },
    { "naïve ends\\", "p¦naïve¦ends\\" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwSetup) setup =
        g_object_new (HW_TYPE_SETUP, "program", " p ", "arguments", cases[i][0], NULL);
    const char *field;
    g_autoptr (HwOptions) options = hw_setup_to_options (setup, &field, NULL);

    assert_words (options->target.command, cases[i][1]);
  }
}

static void
test_command_round_trip (void)
{
  const char *command[] = {
    "/home/a b/my tool", "", "it's", "~", "#", "$x > y", "a\\b", "é", NULL
  };
  g_autoptr (HwSetup) setup = hw_setup_new ();
  g_autoptr (HwOptions) options = NULL;
  const char *field;

  hw_setup_set_command (setup, command, "/");
  options = hw_setup_to_options (setup, &field, NULL);
  g_assert_cmpstrv (options->target.command, command);
  g_assert_cmpstr (options->folder, ==, "/");
}

static void
test_options (void)
{
  g_autoptr (HwSetup) setup = g_object_new (HW_TYPE_SETUP, "program", "bin/p", "folder", "/usr",
                                            "environment", "A=1 B='x y' C=", "interval", 250,
                                            "depth", 64, "duration", 5, "children", FALSE, NULL);
  const char *field;
  g_autoptr (HwOptions) options = hw_setup_to_options (setup, &field, NULL);

  assert_words (options->target.command, "/usr/bin/p");
  assert_words (options->environment, "A=1¦B=x y¦C=");
  g_assert_cmpuint (options->interval_us, ==, 250);
  g_assert_cmpuint (options->depth, ==, 64);
  g_assert_cmpint (options->duration, ==, 5000000000);
  g_assert_false (options->children);
  g_assert_true (options->threads);
}

static HwOptions *
read_as (HwSetup *setup, const char *target, const char *mode)
{
  g_autoptr (GError) error = NULL;
  const char *field;
  HwOptions *options;

  g_object_set (setup, "target", target, "mode", mode, NULL);
  options = hw_setup_to_options (setup, &field, &error);
  g_assert_no_error (error);
  hw_options_check (options, &error);
  g_assert_no_error (error);
  return options;
}

/* Whatever is left in the hidden fields, the engine takes the options. */
static void
test_targets (void)
{
  static const char *const targets[] = { "program", "process", "system" };
  g_autoptr (HwSetup) setup = g_object_new (
      HW_TYPE_SETUP, "program", "p", "kernel", TRUE, "loading", TRUE, "sampler", TRUE,
      "fold-recursion", TRUE, "own-code", TRUE, "alloc-interval", 4096, "cover", "lib*", NULL);

  hw_setup_set_process (setup, &(HwListedProcess){ .pid = 42, .birth = 7 });
  for (HwTargetKind target = 0; target < G_N_ELEMENTS (targets); target++) {
    for (const HwChoice *mode = hw_modes_list (); mode->name != NULL; mode++) {
      g_autoptr (HwOptions) options = read_as (setup, targets[target], mode->name);
      gboolean starts = target == HW_TARGET_PROGRAM;
      gboolean waits = target == HW_TARGET_PROCESS && mode->flags == HW_MODE_WALL;
      guint modes = starts || waits ? mode->flags : HW_MODE_CPU;

      g_assert_cmpuint (options->modes, ==, modes);
      g_assert_cmpint (hw_target_has_program (&options->target), ==, starts);
      g_assert_cmpuint (options->target.pid, ==, target == HW_TARGET_PROCESS ? 42 : 0);
      g_assert_cmpuint (options->target.birth, ==, target == HW_TARGET_PROCESS ? 7 : 0);
      g_assert_cmpint (options->target.kind == HW_TARGET_SYSTEM, ==, target == HW_TARGET_SYSTEM);
      g_assert_cmpint (options->kernel, ==, modes == HW_MODE_CPU);
      g_assert_cmpint (options->sampler, ==,
                       starts && modes == HW_MODE_WALL ? HW_SAMPLER_RUNTIME : HW_SAMPLER_AUTO);
      g_assert_cmpint (options->loading, ==, starts && modes == HW_MODE_CPU);
      g_assert_cmpint (options->fold_recursion, ==, (modes & HW_MODE_CALLS) != 0);
      g_assert_cmpint (options->own_code, ==, (modes & HW_MODE_CALLS) != 0);
      g_assert_cmpuint (options->alloc_interval, ==, (modes & HW_MODE_ALLOC) != 0 ? 4096 : 0);
      g_assert_cmpstr (options->cover, ==, modes == HW_MODE_COVERAGE ? "lib*" : NULL);
    }
  }
}

/* Each row of the form starts at the engine's default, and a change to it sets its own option and
 * no other. */
static void
test_option_table (void)
{
  for (const HwOption *changed = hw_option_table_list (); changed->name != NULL; changed++) {
    g_autoptr (HwSetup) setup = g_object_new (HW_TYPE_SETUP, "program", "p", NULL);
    g_autoptr (HwOptions) options = NULL;
    const HwChoice *mode = hw_modes_list ();

    if (changed->row.place == 0)
      continue;
    while (!hw_option_applies (changed, HW_FOR_PROGRAM, mode->flags))
      mode++;
    if (changed->type == HW_OPTION_SWITCH || changed->type == HW_OPTION_SAMPLER)
      g_object_set (setup, changed->name, !changed->initial, NULL);
    else if (changed->type == HW_OPTION_COUNT || changed->type == HW_OPTION_SECONDS)
      g_object_set (setup, changed->name, changed->initial + 1, NULL);
    else
      g_object_set (setup, changed->name, "gc", NULL);

    options = read_as (setup, "program", mode->name);
    for (const HwOption *option = hw_option_table_list (); option->name != NULL; option++) {
      if (option->type != HW_OPTION_MODE)
        g_assert_cmpint (hw_option_is_set (option, options), ==, option == changed);
      g_assert_cmpint (option->row.place == changed->row.place, ==, option == changed);
    }
  }
}

static void
test_mistakes (void)
{
  static const char *const cases[][3] = {
    { "program", " ", "Choose a program" },
    { "arguments", "a 'b", "(') is never closed" },
    { "arguments", "> log", "Only a shell understands “>”" },
    { "folder", "/no/such", "no folder “/no/such”" },
    { "environment", "A=1 two", "“two” sets no variable" },
    { "environment", "PATH=$PATH:x", "“$”" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (HwSetup) setup = g_object_new (HW_TYPE_SETUP, "program", "p", NULL);
    g_autoptr (GError) error = NULL;
    const char *field = NULL;

    g_object_set (setup, cases[i][0], cases[i][1], NULL);
    g_assert_null (hw_setup_to_options (setup, &field, &error));
    g_assert_cmpstr (field, ==, cases[i][0]);
    hw_assert_contains (error->message, cases[i][2]);
  }
}

static void
test_presets (void)
{
  static const char *const bad[][2] = {
    { "", "JSON object" },
    { "[1]", "JSON object" },
    { "{\"program\": ", "bad.json" },
    { "{\"program\": null}", "“program” must be a string" },
    { "{\"program\": \"q\", \"interval\": 5}", "from 100 to 1000000" },
    { "{\"program\": \"q\", \"target\": \"moon\"}", "no target “moon”" },
    { "{\"program\": \"q\", \"threads\": {}}", "true or false" },
  };
  const char *name = "../50% <b>é";
  g_autoptr (HwSetup) saved = g_object_new (HW_TYPE_SETUP, "program", "p", "depth", 9, NULL);
  g_autoptr (HwSetup) loaded = g_object_new (HW_TYPE_SETUP, "arguments", "stale", NULL);
  g_autofree char *expected = hw_setup_to_json (saved);
  g_autofree char *path = hw_presets_dup_path (name);
  g_autofree char *json = NULL;
  g_auto (GStrv) names = NULL;

  g_assert_true (hw_presets_save (saved, name, NULL));
  names = hw_presets_list ();
  assert_words (names, name);
  g_assert_true (hw_presets_load (loaded, path, NULL));

  for (gsize i = 0; i < G_N_ELEMENTS (bad); i++) {
    g_autoptr (GError) error = NULL;

    g_file_set_contents (hw_test_scratch ("bad.json"), bad[i][0], -1, NULL);
    g_assert_false (hw_presets_load (loaded, hw_test_scratch ("bad.json"), &error));
    hw_assert_contains (error->message, bad[i][1]);
  }
  json = hw_setup_to_json (loaded);
  g_assert_cmpstr (json, ==, expected);
}

static void
test_completion (void)
{
  const char *folder = hw_test_scratch ("bin");
  g_autofree char *twice = g_strjoin (":", folder, "/no/such", folder, NULL);
  g_autofree char *old_path = g_strdup (g_getenv ("PATH"));
  g_autofree char *typed = g_strconcat (folder, "/zd", NULL);
  g_autofree char *whole = g_strconcat (folder, "/zdir/", NULL);
  g_auto (GStrv) names = NULL;
  g_auto (GStrv) paths = NULL;

  g_mkdir_with_parents (whole, 0700);
  g_file_set_contents_full (hw_test_scratch ("bin/zebra"), "", 0, 0, 0700, NULL);
  g_file_set_contents_full (hw_test_scratch ("bin/zip"), "", 0, 0, 0700, NULL);
  g_file_set_contents_full (hw_test_scratch ("bin/zdata"), "", 0, 0, 0600, NULL);
  g_setenv ("PATH", twice, TRUE);
  names = hw_complete_program ("z", 5);
  paths = hw_complete_program (typed, 5);
  g_setenv ("PATH", old_path, TRUE);

  assert_words (names, "zip¦zebra");
  assert_words (paths, whole);
}

static void
assert_drafts (const char *expected)
{
  g_auto (GStrv) paths = hw_draft_list ();

  assert_words (paths, expected);
}

static void
test_drafts (void)
{
  HwDraft *draft = hw_draft_new ("/bin/a b", NULL);
  g_autofree char *path = g_strdup (hw_draft_get_path (draft));
  g_autofree char *folder = g_path_get_dirname (path);
  GStatBuf status;

  g_assert_true (g_str_has_suffix (path, "/a b.hotwick"));
  g_assert_no_errno (g_stat (folder, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0700);
  g_file_set_contents (path, "x", -1, NULL);
  assert_drafts ("");
  g_assert_null (hw_draft_claim (path, NULL));

  hw_draft_release (draft);
  assert_drafts (path);
  hw_draft_discard (hw_draft_claim (path, NULL));
  g_assert_false (g_file_test (folder, G_FILE_TEST_EXISTS));
}

static void
test_stale_draft (void)
{
  HwDraft *draft = hw_draft_new ("p", NULL);
  g_autofree char *folder = g_path_get_dirname (hw_draft_get_path (draft));

  hw_draft_release (draft);
  assert_drafts ("");
  g_assert_true (g_file_test (folder, G_FILE_TEST_EXISTS));
  g_assert_no_errno (utime (folder, &(struct utimbuf){ 1, 1 }));
  assert_drafts ("");
  g_assert_false (g_file_test (folder, G_FILE_TEST_EXISTS));
}

static void
test_whole_commands (void)
{
  /* The text; then the folder, environment, program, arguments and input, if pasted and if typed.
   */
  static const char *const cases[][3] = {
    { "ls -l 'a b'", "¦¦ls¦-l 'a b'¦", "¦¦ls¦-l 'a b' old¦" },
    { "ls", "¦¦ls¦old¦", "¦¦ls¦old¦" },
    { "/no/such program", "¦¦/no/such¦program¦", "¦¦/no/such program¦old¦" },
    { "A=1 B='x y' ls C=2", "¦A=1 B='x y'¦ls¦C=2¦", "¦A=1 B='x y'¦ls¦C=2 old¦" },
    { "env A=1 ls", "¦A=1¦ls¦¦" },
    { "env -i ls", "¦¦env¦-i ls¦" },
    { "cd /usr&&bin/env -0", "/usr¦¦bin/env¦-0¦", "/usr¦¦bin/env¦-0 old¦" },
    { "'./my tool' \\\n  a\\ b#c < \"in put\" # why", "¦¦./my tool¦a\\ b#c¦in put" },
    { "$ grep '$|*' x\n", "¦¦grep¦'$|*' x¦" },
    { "ls | wc", "¦¦sh¦-c 'ls | wc'¦", "¦¦ls | wc¦old¦" },
    { "ls *.c", "¦¦sh¦-c 'ls *.c'¦" },
    { "ls \"$HOME\"", "¦¦sh¦-c 'ls \"$HOME\"'¦" },
    { "make && ./run", "¦¦sh¦-c 'make && ./run'¦" },
    { "cat 3<x", "¦¦sh¦-c 'cat 3<x'¦" },
    { "cat <<END", "¦¦sh¦-c 'cat <<END'¦" },
    { "ls a\nls b", "¦¦sh¦-c 'ls a\nls b'¦" },
    { "ls 'open", "¦¦ls 'open¦old¦" },
    { "A=1 B=2", "¦¦A=1 B=2¦old¦" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    for (gsize way = 1; way < 3 && cases[i][way] != NULL; way++) {
      g_autoptr (HwSetup) setup =
          g_object_new (HW_TYPE_SETUP, "program", cases[i][0], "arguments", "old", NULL);
      g_auto (GStrv) fields = g_new0 (char *, 6);

      hw_setup_split_program (setup, way == 1);
      g_object_get (setup, "folder", &fields[0], "environment", &fields[1], "program", &fields[2],
                    "arguments", &fields[3], "input", &fields[4], NULL);
      assert_words (fields, cases[i][way]);
    }
  }
}

int
main (int argc, char **argv)
{
  g_setenv ("HOME", "/home/a b", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_setenv ("XDG_CONFIG_HOME", hw_test_scratch ("config"), TRUE);
  g_setenv ("XDG_STATE_HOME", hw_test_scratch ("state"), TRUE);
  g_test_add_func ("/setup/words", test_words);
  g_test_add_func ("/setup/command-round-trip", test_command_round_trip);
  g_test_add_func ("/setup/whole-commands", test_whole_commands);
  g_test_add_func ("/setup/options", test_options);
  g_test_add_func ("/setup/targets", test_targets);
  g_test_add_func ("/setup/option-table", test_option_table);
  g_test_add_func ("/setup/mistakes", test_mistakes);
  g_test_add_func ("/setup/presets", test_presets);
  g_test_add_func ("/setup/completion", test_completion);
  g_test_add_func ("/drafts/lock", test_drafts);
  g_test_add_func ("/drafts/stale", test_stale_draft);
  return g_test_run ();
}
