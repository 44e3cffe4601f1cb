/* HwSession as the window uses it, and the parts beneath it that need no target. */

#include "engine/session/hw-console.h"
#include "engine/session/hw-session.h"
#include "record/hw-test-record.h"
#include "wire/hw-ring.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#define MILLISECOND G_GINT64_CONSTANT (1000000)
#define wait_until(condition)                                                                      \
  while (!(condition))                                                                             \
  g_main_context_iteration (NULL, TRUE)

typedef struct {
  HwSession *session;
  GString *signals; /* a letter for each */
  GString *output;
  gboolean ended;
} Watch;

static void
on_signal (Watch *watch)
{
  const char *name = g_signal_name (g_signal_get_invocation_hint (watch->session)->signal_id);
  g_autofree char *text = name[0] == 'o' ? hw_session_take_output (watch->session) : NULL;

  g_assert_true (g_main_context_is_owner (NULL));
  watch->ended = g_str_equal (name, "session-ended");
  g_string_append_c (watch->signals, watch->ended ? 'e' : name[0]);
  g_string_append (watch->output, text != NULL ? text : "");
}

static void
start_with (Watch *watch, HwOptions *options)
{
  static const char *const names[] = {
    "session-started",   "session-ended",  "register-failed",
    "deregister-failed", "output-updated", "profile-updated",
  };
  g_autoptr (GError) error = NULL;

  options->output = g_strdup (hw_test_scratch ("session.hotwick"));
  *watch = (Watch){ hw_session_new (options), g_string_new (NULL), g_string_new (NULL) };
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_signal_connect_swapped (watch->session, names[i], G_CALLBACK (on_signal), watch);
  hw_session_start (watch->session, &error);
  g_assert_no_error (error);
}

static void
start (Watch *watch, const char *script)
{
  const char *command[] = { "sh", "-c", script, HW_TEST_SCENARIO, NULL };
  g_autoptr (HwOptions) options = hw_options_new ();

  g_assert_true (g_file_set_contents (hw_test_scratch ("flag"), "", 0, NULL));
  options->target.command = g_strdupv ((char **) command);
  options->environment = g_strsplit ("GREETING=a=b c", ",", -1);
  options->folder = g_strdup (hw_test_scratch (""));
  options->capture_output = options->wait_children = TRUE;
  start_with (watch, options);
}

static void
clear (Watch *watch)
{
  g_remove (hw_test_scratch ("flag"));
  g_string_free (watch->signals, TRUE);
  g_string_free (watch->output, TRUE);
  g_assert_finalize_object (watch->session);
}

static gint64
get_cpu (Watch *watch)
{
  return hw_test_sum (hw_session_get_profile (watch->session), "cpu", "");
}

/* The target prints a line for every 20 ms of work. */
static void
let_work (Watch *watch, guint n_lines)
{
  for (gsize next = watch->output->len; n_lines > 0; next++) {
    wait_until (watch->output->len > next);
    n_lines -= watch->output->str[next] == '\n';
  }
}

static void
test_signals (void)
{
  const HwProfile *profile;
  gint64 busiest = 0, resident = 0;
  Watch watch;

  start (&watch, "echo \"$GREETING\"; ls flag >&2; cat; (\"$0\" work-while flag &); exit 4");
  wait_until (get_cpu (&watch) > 300 * MILLISECOND);
  g_remove (hw_test_scratch ("flag"));
  wait_until (watch.ended);

  g_assert_true (g_regex_match_simple ("^s[op]*o[op]*pe$", watch.signals->str, 0, 0));
  g_assert_true (g_str_has_prefix (watch.output->str, "a=b c\nflag\n"));
  g_assert_no_error (hw_session_get_error (watch.session));

  profile = hw_session_get_profile (watch.session);
  g_assert_cmpint (profile->info.exit_status, ==, 4);
  for (guint32 i = 0; i < profile->n_readings; i++) {
    if (profile->readings[i].counter == HW_COUNTER_TARGET_CPU)
      busiest = MAX (busiest, profile->readings[i].value);
    if (profile->readings[i].counter == HW_COUNTER_RESIDENT)
      resident = MAX (resident, profile->readings[i].value);
  }
  g_assert_cmpint (busiest, >, 20);
  g_assert_cmpint (resident, >, 100000);
  clear (&watch);
}

static void
test_pause (void)
{
  gint64 real;
  Watch watch;

  start (&watch, "exec \"$0\" work-while flag");
  let_work (&watch, 10);
  hw_session_set_paused (watch.session, TRUE);
  let_work (&watch, 40);
  hw_session_set_paused (watch.session, FALSE);
  let_work (&watch, 10);
  g_remove (hw_test_scratch ("flag"));
  wait_until (watch.ended);

  real = g_ascii_strtoll (strstr (watch.output->str, "cpu ") + strlen ("cpu "), NULL, 10);
  g_assert_cmpint (get_cpu (&watch), >, 250 * MILLISECOND);
  g_assert_cmpint (get_cpu (&watch), <, real - 500 * MILLISECOND);
  clear (&watch);
}

static void
test_stop (void)
{
  const char *witness = hw_test_scratch ("finished");
  Watch watch;

  start (&watch, "\"$0\" work-while flag && seq 100000 && touch finished");
  let_work (&watch, 3);
  hw_session_stop (watch.session);
  wait_until (watch.ended);
  g_assert_cmpint (hw_session_get_profile (watch.session)->info.end, ==, HW_END_STOPPED);
  g_assert_null (strchr (watch.signals->str, 'd'));
  g_assert_false (g_file_test (witness, G_FILE_TEST_EXISTS));

  /* It goes on to print more than a pipe holds. */
  clear (&watch);
  while (!g_file_test (witness, G_FILE_TEST_EXISTS))
    g_usleep (10000);
}

static void
test_end_program (void)
{
  Watch watch;

  start (&watch, "setsid \"$0\" work-while flag & wait");
  let_work (&watch, 1);
  hw_session_end_program (watch.session);
  wait_until (watch.ended);

  g_assert_cmpint (hw_session_get_profile (watch.session)->info.end, ==, HW_END_ENDED);
  g_assert_cmpint (kill ((int) g_ascii_strtoll (watch.output->str, NULL, 10), 0), ==, -1);
  clear (&watch);
}

static void
test_supervisor_killed (void)
{
  Watch watch;

  start (&watch, "\"$0\" work 100; kill -KILL $PPID");
  wait_until (watch.ended);

  g_assert_nonnull (strchr (watch.signals->str, 'd'));
  hw_assert_contains (hw_session_get_error (watch.session)->message, "supervisor");
  g_assert_true (hw_session_has_file (watch.session));
  g_assert_cmpint (get_cpu (&watch), >, 90 * MILLISECOND);
  clear (&watch);
}

/* These samplers each have one more thread. GSubprocess would add one that TSan cannot follow. */
static void
test_attach (gconstpointer data)
{
  const char *command[] = { HW_TEST_SCENARIO, "work-while", hw_test_scratch ("flag"), NULL };
  g_autoptr (HwOptions) options = hw_options_new ();
  const GError *error;
  GPid target = 0;
  int status = -1;
  Watch watch;

  g_assert_true (g_file_set_contents (hw_test_scratch ("flag"), "", 0, NULL));
  g_assert_true (g_spawn_async (NULL, (char **) command, NULL,
                                G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL,
                                &target, NULL));
  options->target = (HwTarget){ HW_TARGET_PROCESS, .pid = target };
  options->sampler = GPOINTER_TO_INT (data);
  start_with (&watch, options);

  wait_until (get_cpu (&watch) > 100 * MILLISECOND || watch.ended);
  hw_session_stop (watch.session);
  wait_until (watch.ended);
  error = hw_session_get_error (watch.session);
  if (error != NULL && strstr (error->message, "is not allowed") != NULL) {
    hw_test_missing ("Permission for this sampler");
  } else {
    g_assert_no_error (error);
    g_assert_cmpfloat (hw_test_share (hw_session_get_profile (watch.session), "cpu", ";work"), >,
                       50);
  }
  clear (&watch);
  g_assert_no_errno (waitpid (target, &status, 0));
  g_assert_cmpint (status, ==, 0);
}

static guint
count_entries (const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  guint count = 0;

  while (g_dir_read_name (entries) != NULL)
    count++;
  return count;
}

/* LeakSanitizer sees to the memory. */
static void
test_many_sessions (void)
{
  guint n_descriptors = 0;
  g_autofree char *maps = NULL;

  for (int i = 0; i < 100; i++) {
    Watch watch;

    start (&watch, "echo hello");
    wait_until (watch.ended);
    g_assert_no_error (hw_session_get_error (watch.session));
    clear (&watch);
    if (i == 0)
      n_descriptors = count_entries ("/proc/self/fd");
  }
  /* Symbols are read on other threads, which may be closing a file just now. */
  while (count_entries ("/proc/self/fd") > n_descriptors)
    g_usleep (1000);
  g_assert_true (g_file_get_contents ("/proc/self/maps", &maps, NULL, NULL));
  g_assert_null (strstr (maps, "memfd:"));
}

/* The recorder is this process, and sleeps through far more than the supervisor keeps for it. */
static void
test_last_output (void)
{
  Watch watch;

  start (&watch, "read -r a b c recorder d < /proc/$PPID/stat; kill -STOP $recorder;"
                 " yes | head -c 20000000; seq 30000; kill -CONT $recorder");
  wait_until (watch.ended);
  hw_assert_contains (watch.output->str, "left out");
  hw_assert_contains (watch.output->str, "y\n1\n2\n3\n");
  g_assert_true (g_str_has_suffix (watch.output->str, "\n29999\n30000\n"));
  clear (&watch);
}

static void
test_output_is_text (void)
{
  static const char printed[] =
      "\033[1;31mred\033[0m é\r\n\033]0;title\007\xff\0\033(B10%\r20%\033]open\nend";
  g_autoptr (HwConsole) output = hw_console_new ();
  g_autoptr (GString) shown = g_string_new (NULL);

  for (gsize i = 0; i < sizeof printed - 1; i++) {
    g_autofree char *text = NULL;

    hw_console_append (output, printed + i, 1, 0);
    text = hw_console_take (output);
    g_string_append (shown, text);
  }
  g_assert_cmpstr (shown->str, ==, "red é\n\uFFFD10%\n20%\nend");
}

static void
test_output_is_bounded (void)
{
  g_autoptr (HwConsole) output = hw_console_new ();
  g_autofree char *chunk = g_strnfill (50000, 'x');
  g_autofree char *text = NULL;

  for (int i = 0; i < 2000; i++)
    hw_console_append (output, chunk, 50000, 0);
  hw_console_append (output, "end", 3, 0);
  text = hw_console_take (output);

  g_assert_cmpuint (strlen (text), <, 1100000);
  hw_assert_contains (text, "left out");
  g_assert_true (g_str_has_suffix (text, "xend"));
}

#define N_WRITERS 4
#define N_RECORDS 20000
#define RING_SIZE 4096

static gpointer
write_records (gpointer ring)
{
  static int n_started;
  guint32 type = g_atomic_int_add (&n_started, 1) + 1;

  for (guint32 i = 0; i < N_RECORDS; i++) {
    HwRecord *record;

    while ((record = hw_ring_reserve (ring, sizeof *record + sizeof i + i % 100)) == NULL)
      g_usleep (100);
    memcpy (record + 1, &i, sizeof i);
    hw_ring_commit (record, type);
  }
  return NULL;
}

static void
test_ring (void)
{
  static HwRingCursors cursors;
  static guint64 bytes[RING_SIZE / 8];
  HwRing ring = { &cursors, (guint8 *) bytes, RING_SIZE, 0 };
  HwRecord copy[RING_SIZE / sizeof (HwRecord)];
  guint32 next[N_WRITERS] = { 0 };
  GThread *writers[N_WRITERS];

  for (int i = 0; i < N_WRITERS; i++)
    writers[i] = g_thread_new ("writer", write_records, &ring);

  for (int n_read = 0; n_read < N_WRITERS * N_RECORDS;) {
    HwRingStatus status = hw_ring_read (&ring, hw_ring_get_head (&ring), FALSE, copy);

    g_assert_cmpint (status, !=, HW_RING_DAMAGED);
    if (status == HW_RING_RECORD) {
      g_assert_cmpuint (copy[1].size, ==, next[copy[0].type - 1]++);
      n_read++;
    } else {
      g_usleep (100);
    }
  }
  for (int i = 0; i < N_WRITERS; i++)
    g_thread_join (writers[i]);

  /* A writer that dies halfway holds up the reader only until the last read. */
  g_assert_nonnull (hw_ring_reserve (&ring, 16));
  hw_ring_commit (hw_ring_reserve (&ring, 16), 9);
  g_assert_cmpint (hw_ring_read (&ring, hw_ring_get_head (&ring), FALSE, copy), ==, HW_RING_BUSY);
  g_assert_cmpint (hw_ring_read (&ring, hw_ring_get_head (&ring), TRUE, copy), ==, HW_RING_RECORD);
  g_assert_cmpuint (copy[0].type, ==, 9);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/session/signals", test_signals);
  g_test_add_func ("/session/pause", test_pause);
  g_test_add_func ("/session/stop", test_stop);
  g_test_add_func ("/session/end-program", test_end_program);
  g_test_add_func ("/session/supervisor-killed", test_supervisor_killed);
  g_test_add_data_func ("/session/kernel", GINT_TO_POINTER (HW_SAMPLER_KERNEL), test_attach);
  g_test_add_data_func ("/session/ptrace", GINT_TO_POINTER (HW_SAMPLER_PTRACE), test_attach);
  g_test_add_func ("/session/many", test_many_sessions);
  g_test_add_func ("/output/keeps-the-last", test_last_output);
  g_test_add_func ("/output/is-text", test_output_is_text);
  g_test_add_func ("/output/is-bounded", test_output_is_bounded);
  g_test_add_func ("/ring/many-writers", test_ring);
  return g_test_run ();
}
