/* Records the whole system, or a program with the kernel sampler, from a window that lacks the
 * right to, with the real helper and a stand-in for pkexec. Under root the test gives up its
 * capabilities, and the helper gets them back by being executed. Only processes that the test
 * starts are looked at. */

#include "ui/shell/hw-shell-test.h"

#include "engine/linux/hw-grant.h"
#include "engine/store/hw-store.h"
#include "support/hw-test-profile.h"

#include <glib/gstdio.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#define AGREE "shift; PKEXEC_UID=$(id -u) exec \"$@\""
#define SAY(text) "echo 'Error executing command as another user: " text "' >&2; "

/* The build tree may be another user's. */
static void
give_up_capabilities (void)
{
  struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
  struct __user_cap_data_struct sets[2] = { 0 };

  g_assert_no_errno (syscall (SYS_capget, &header, sets));
  sets[0].effective = sets[0].permitted &= 1u << CAP_DAC_OVERRIDE;
  sets[1].effective = sets[1].permitted = 0;
  g_assert_no_errno (syscall (SYS_capset, &header, sets));
}

/* The real pkexec is out of reach. */
static void
narrow_path (void)
{
  static const char *const programs[] = { "xdotool", "id", "rm", "sleep" };
  const char *folder = hw_test_scratch ("bin");

  g_assert_no_errno (g_mkdir (folder, 0700));
  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++) {
    g_autofree char *real = g_find_program_in_path (programs[i]);
    g_autofree char *link = g_build_filename (folder, programs[i], NULL);

    g_assert_no_errno (symlink (real, link));
  }
  g_setenv ("PATH", folder, TRUE);
}

static void
set_pkexec (const char *script)
{
  g_autofree char *text = g_strconcat ("#!/bin/sh\n", script, "\n", NULL);

  g_unlink (hw_test_scratch ("bin/pkexec"));
  if (script != NULL)
    g_assert_true (
        g_file_set_contents_full (hw_test_scratch ("bin/pkexec"), text, -1, 0, 0700, NULL));
}

/* Returns NULL if the test is skipped. */
static HwWindow *
show_system (void)
{
  g_autoptr (HwOptions) options = hw_options_new ();
  HwWindow *window;

  options->target.kind = HW_TARGET_SYSTEM;
  if (!hw_grant_is_needed (hw_options_get_grant_request (options))) {
    g_test_skip ("Here the whole system needs no rights, or none can be gained");
    return NULL;
  }
  window = hw_shell_launch ();
  hw_ui_click_label (window, "Whole System");
  hw_ui_wait_until (hw_ui_shows (window, "administrator’s password"));
  return window;
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { NULL, "pkexec, which asks for them, is not installed" },
    { SAY ("Request dismissed") "exit 126", "The authorisation was cancelled" },
    { SAY ("Not authorized") "exit 127", "was refused" },
    { SAY ("No authentication agent found.") "exit 127", "no polkit agent" },
    { "echo 'Error getting <authority>' >&2; exit 127", "(Error getting <authority>)" },
    { "echo junk >&0", "ended without opening" },
    { "shift; PKEXEC_UID=4242 exec \"$@\"", "does not belong to the process" },
  };
  HwWindow *window = show_system ();

  if (window == NULL)
    return;
  hw_ui_screenshot (window, "system");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    set_pkexec (cases[i][0]);
    hw_ui_key (window, "F5");
    hw_ui_wait_until (hw_ui_shows (window, cases[i][1]));
    g_assert_null (hw_window_get_document (window));
  }
  hw_ui_screenshot (window, "system-refused");
  g_assert_cmpuint (hw_shell_count_drafts (), ==, 0);
  hw_shell_reset ();
}

/* Returns the id of a pkexec that never gets its password. */
static int
ask_in_vain (HwWindow *window)
{
  const char *file = hw_ticker_prepare ("asker");
  g_autofree char *script = g_strdup_printf ("echo $$ 1 1<>'%s'; exec sleep 200", file);

  set_pkexec (script);
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_ui_shows (window, "Waiting for the rights") &&
                    hw_ticker_get_pid (file) != 0);
  return hw_ticker_get_pid (file);
}

static void
test_give_up (void)
{
  HwWindow *window = show_system ();
  int pkexec;

  if (window == NULL)
    return;
  pkexec = ask_in_vain (window);
  hw_ui_screenshot (window, "system-asking");
  hw_ui_click_label (window, "Cancel");
  hw_ui_wait_until (hw_ticker_has_ended (pkexec) && !hw_ui_shows (window, "Waiting for"));
  g_assert_null (hw_ui_find_id (window, "problem"));

  pkexec = ask_in_vain (window);
  hw_shell_reset ();
  hw_ui_wait_until (hw_ticker_has_ended (pkexec));
}

/* Counts the samples of the process @pid with a frame of the function @name, or of @kind if that is
 * NULL. */
static guint
count_samples (HwWindow *window, int pid, const char *name, HwCodeKind kind)
{
  HwDocument *document = hw_window_get_document (window);
  const HwProfile *profile = document != NULL ? hw_document_get_profile (document) : NULL;
  guint count = 0;

  for (guint32 i = 0; profile != NULL && i < profile->n_samples; i++) {
    const HwThread *thread = &profile->threads[profile->samples.thread[i]];
    gboolean found = FALSE;

    if (profile->processes[thread->process].pid != (guint32) pid)
      continue;
    for (guint32 at = profile->samples.stack[i]; at != HW_NONE; at = profile->stacks[at].parent) {
      guint32 location = profile->frames[profile->stacks[at].frame].location;
      guint32 row = profile->locations[location].function;
      const char *text = profile->strings[profile->functions[row].name];

      found |= name != NULL ? g_str_equal (text, name)
                            : profile->functions[row].kind == kind && text[0] != '[';
    }
    count += found;
  }
  return count;
}

/* Returns a process of another user, which is busy while there is @file. */
static GSubprocess *
start_stranger (const char *file, int *pid)
{
  GSubprocess *stranger = g_subprocess_new (
      G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, hw_test_built ("tests/record/programs/restrict"),
      "--nobody", "/bin/sh", "-c", "echo; while [ -e \"$0\" -a -e /proc/$PPID ]; do :; done", file,
      NULL);
  char ready;

  g_assert_cmpint (
      g_input_stream_read (g_subprocess_get_stdout_pipe (stranger), &ready, 1, NULL, NULL), ==, 1);
  *pid = (int) g_ascii_strtoll (g_subprocess_get_identifier (stranger), NULL, 10);
  return stranger;
}

static void
test_record (void)
{
  const char *file = hw_ticker_prepare ("everywhere");
  g_autoptr (GSubprocess) ticker = NULL;
  g_autoptr (GSubprocess) stranger = NULL;
  HwWindow *window;
  int pid, other_pid;

  if (!hw_test_need_root ())
    return;
  window = show_system ();
  if (window == NULL)
    return;
  ticker = hw_ticker_start (file);
  pid = hw_ticker_get_pid (file);

  stranger = start_stranger (file, &other_pid);

  set_pkexec (AGREE);
  hw_ui_click_label (window, "Options");
  hw_ui_click_label (window, "Kernel Frames");
  hw_ui_wait_until (gtk_switch_get_active (hw_ui_find_id (window, "kernel")));
  hw_ui_screenshot (window, "system-options");

  /* The second time is Record Again, which needs events of its own. */
  for (int round = 0; round < 2; round++) {
    hw_ui_key (window, "F5");
    hw_ui_wait_until (hw_window_get_document (window) != NULL &&
                      hw_window_get_document (window)->live);
    hw_ui_wait_until (count_samples (window, pid, "tick", 0) > 0 &&
                      count_samples (window, pid, NULL, HW_CODE_KERNEL) > 0 &&
                      count_samples (window, other_pid, "[no access]", 0) > 0);
    hw_ui_click_label (window, "Stop");
    hw_shell_wait_for_end (window);
    g_assert_null (hw_session_get_error (hw_window_get_document (window)->session));
    hw_ui_screenshot (window, "system-recorded");
  }

  hw_ui_click_label (window, "Summary");
  hw_ui_wait_until (hw_ui_shows (window, "could not look into"));
  hw_ui_screenshot (window, "system-summary");

  g_unlink (file);
  g_assert_true (g_subprocess_wait_check (stranger, NULL, NULL));
  g_assert_true (g_subprocess_wait_check (ticker, NULL, NULL));
  hw_shell_reset ();
}

/* Opens a session of a ticker in which @percent of the CPU time ran in step with the tick. */
static HwWindow *
open_in_step (const char *file, gint64 percent)
{
  const char *command[] = { hw_test_built ("tests/ui/shell/ticker"), file, NULL };
  g_autofree char *lines = g_strdup_printf ("main;draw %d0000000\n[unsampled] %d0000000\n",
                                            (int) (100 - percent), (int) percent);
  g_autoptr (HwProfile) profile = hw_test_profile_new (lines);
  const char *path = hw_test_scratch ("in-step.hotwick");
  HwWindow *window = hw_shell_launch ();

  profile->info.command = g_strdupv ((char **) command);
  profile->info.folder = g_strdup ("/");
  profile->info.in_step_cpu = percent * 10000000;
  g_assert_true (hw_store_save (profile, path, NULL, NULL, NULL, NULL, NULL));
  hw_window_open (window, path);
  hw_shell_wait_for_document (window);
  hw_ui_wait_until (hw_ui_shows (window, "of stacks complete"));
  return window;
}

static void
test_in_step (void)
{
  const char *file = hw_ticker_prepare ("in-step");
  const char *prompt = hw_test_scratch ("prompt");
  g_autofree char *pkexec = g_strdup_printf (
      "[ $3 = program ] || exit 127; : >'%s'; while [ -e '%s' ]; do sleep 0.05; done; " AGREE,
      prompt, prompt);
  HwWindow *window;

  if (!hw_test_need_root ())
    return;
  window = open_in_step (file, 9);
  g_assert_true (hw_ui_shows (window, "100.0% of stacks complete · 9.0% unsampled"));
  g_assert_false (hw_ui_shows (window, "in step with"));
  hw_shell_reset ();

  set_pkexec (pkexec);
  window = open_in_step (file, 60);
  hw_ui_wait_until (hw_ui_shows (window, "60.0% of the CPU time could not be sampled"));
  hw_ui_screenshot (window, "in-step");
  hw_ui_click_label (window, "Record With Kernel Sampler");
  hw_shell_answer ("tests/ui/shell/ticker", "Record");
  hw_ui_wait_until (g_file_test (prompt, G_FILE_TEST_EXISTS) &&
                    hw_ui_shows (window, "Waiting for the rights"));
  /* Or the program too would get root's capabilities back, and so lose the events. It cannot be
   * undone, so this test comes last. */
  g_assert_no_errno (prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
  g_unlink (prompt);
  hw_ui_wait_until (hw_ticker_get_pid (file) != 0 &&
                    count_samples (window, hw_ticker_get_pid (file), "tick", 0) > 0);
  g_unlink (file);
  g_assert_cmpstr (hw_document_get_profile (hw_shell_wait_for_end (window))->info.sampler, ==,
                   "kernel");
  g_assert_cmpint (hw_shell_sum (window, "not sampled"), ==, 0);
  g_assert_false (hw_ui_shows (window, "in step with"));
  hw_shell_reset ();
}

int
main (int argc, char **argv)
{
  give_up_capabilities ();
  hw_ui_test_init (&argc, &argv);
  narrow_path ();
  g_test_add_func ("/system/refusals", test_refusals);
  g_test_add_func ("/system/give-up", test_give_up);
  g_test_add_func ("/system/record", test_record);
  g_test_add_func ("/system/in-step", test_in_step);
  return g_test_run ();
}
