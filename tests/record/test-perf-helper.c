/* What hotwick-perf-helper refuses, and exactly what it hands over. */

#include "support/hw-test-run.h"
#include "wire/hw-perf-event.h"
#include "wire/hw-socket.h"

#include <errno.h>
#include <gio/gio.h>
#include <unistd.h>

#define HELPER hw_test_built ("src/rights/hotwick-perf-helper")
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define OURSELVES "ourselves"
#define REFUSED 2

typedef struct {
  int status;
  guint n_events;
  guint n_symbols;
  guint n_packets;
  guint failure;
} Answer;

static void
count_packet (Answer *answer, HwGrantPacket packet, int fd)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *file = g_file_read_link (link, NULL);

  answer->n_packets++;
  if (packet.type == HW_GRANT_EVENT) {
    g_assert_cmpstr (file, ==, "anon_inode:[perf_event]");
    answer->n_events++;
  } else if (packet.type == HW_GRANT_SYMBOLS) {
    g_assert_cmpstr (file, ==, "/proc/kallsyms");
    answer->n_symbols++;
  } else {
    g_assert_cmpint (fd, ==, -1);
    answer->failure = packet.number;
  }
}

/* @user is PKEXEC_UID, or NULL. @type is the socket's, or 0 for none. */
static Answer
ask (const char *const *argv, const char *user, int type, const char *complaint)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autofree char *own = g_strdup_printf ("%u", geteuid ());
  g_autoptr (GSubprocess) helper = NULL;
  g_autofree char *said = NULL;
  int ends[2], fds[HW_SOCKET_MAX_FDS];
  HwGrantPacket packet;
  Answer answer = { 0 };

  g_assert_no_errno (type != 0 ? socketpair (AF_UNIX, type, 0, ends) : pipe (ends));
  g_subprocess_launcher_take_stdin_fd (launcher, ends[0]);
  g_subprocess_launcher_unsetenv (launcher, "PKEXEC_UID");
  if (user != NULL)
    g_subprocess_launcher_setenv (launcher, "PKEXEC_UID",
                                  g_str_equal (user, OURSELVES) ? own : user, TRUE);
  helper = g_subprocess_launcher_spawnv (launcher, argv, NULL);
  g_clear_object (&launcher);

  while (hw_socket_receive (ends[1], &packet, sizeof packet, fds, 0) > 0) {
    count_packet (&answer, packet, fds[0]);
    hw_socket_close_fds (fds);
  }
  close (ends[1]);
  g_assert_true (g_subprocess_communicate_utf8 (helper, NULL, NULL, NULL, &said, NULL));
  hw_assert_contains (said, complaint);
  answer.status = g_subprocess_get_exit_status (helper);
  return answer;
}

static void
assert_refused (const char *const *argv, const char *user, int type, const char *complaint)
{
  Answer answer = ask (argv, user, type, complaint);

  g_assert_cmpint (answer.status, ==, REFUSED);
  g_assert_cmpuint (answer.n_packets, ==, 0);
}

static void
test_arguments (void)
{
  static const char *const cases[][3] = {
    { NULL },
    { "1000" },
    { "1000", "user", "more" },
    { "1000", "users" },
    { "1000", "" },
    { "", "user" },
    { "99", "user" },
    { "1000001", "user" },
    { "-1000", "user" },
    { "+1000", "user" },
    { " 1000", "user" },
    { "1000x", "user" },
    { "0x400", "user" },
    { "18446744073709552616", "user" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (WORDS (HELPER, "system", cases[i][0], cases[i][1], cases[i][2]), OURSELVES,
                    SOCK_SEQPACKET, "The arguments are");
  assert_refused (WORDS (HELPER, "1", "1000", "user"), OURSELVES, SOCK_SEQPACKET,
                  "The arguments are");
}

static void
test_caller (void)
{
  const char *const *good = WORDS (HELPER, "program", "1000", "user");
  g_autofree char *other = g_strdup_printf ("%u", geteuid () + 1);
  g_autofree char *wrapped =
      g_strdup_printf ("%" G_GUINT64_FORMAT, geteuid () + (G_GUINT64_CONSTANT (1) << 32));

  assert_refused (good, NULL, SOCK_SEQPACKET, "through pkexec");
  assert_refused (good, "", SOCK_SEQPACKET, "through pkexec");
  assert_refused (good, wrapped, SOCK_SEQPACKET, "through pkexec");
  assert_refused (good, OURSELVES, 0, "not Hotwick's socket");
  assert_refused (good, OURSELVES, SOCK_STREAM, "not Hotwick's socket");
  assert_refused (good, other, SOCK_SEQPACKET, "does not belong");
  /* The shell stays as its parent. */
  assert_refused (WORDS ("sh", "-c", "\"$0\" program 1000 user; exit $?", HELPER), OURSELVES,
                  SOCK_SEQPACKET, "does not belong");
}

static void
test_denied (void)
{
  Answer answer = ask (WORDS (hw_test_built ("tests/record/programs/restrict"), "--deny-perf",
                              HELPER, "system", "100", "kernel"),
                       OURSELVES, SOCK_SEQPACKET, "");

  g_assert_cmpint (answer.status, ==, 1);
  g_assert_cmpuint (answer.n_packets, ==, 1);
  g_assert_cmpuint (answer.failure, ==, EACCES);
}

static void
test_granted (void)
{
  if (!hw_test_need_root ())
    return;

  for (guint round = 0; round < 4; round++) {
    guint kernel = round % 2;
    Answer answer = ask (
        WORDS (HELPER, round < 2 ? "system" : "program", "1000000", kernel ? "kernel" : "user"),
        OURSELVES, SOCK_SEQPACKET, "");

    g_assert_cmpint (answer.status, ==, 0);
    g_assert_cmpuint (answer.n_events, ==, sysconf (_SC_NPROCESSORS_ONLN));
    g_assert_cmpuint (answer.n_symbols, ==, kernel);
    g_assert_cmpuint (answer.n_packets, ==, answer.n_events + kernel);
  }
}

/* The socket is the user's, but its process has become root's, as by a set-uid program. */
static void
test_changed_caller (void)
{
  g_autoptr (GSubprocessLauncher) launcher = NULL;
  g_autoptr (GSubprocess) helper = NULL;
  g_autofree char *said = NULL;
  int ends[2];
  char byte;

  if (!hw_test_need_root ())
    return;
  g_assert_no_errno (seteuid (65534));
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_SEQPACKET, 0, ends));
  g_assert_no_errno (seteuid (0));

  launcher = g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_take_stdin_fd (launcher, ends[0]);
  g_subprocess_launcher_setenv (launcher, "PKEXEC_UID", "65534", TRUE);
  helper = g_subprocess_launcher_spawnv (launcher, WORDS (HELPER, "program", "1000", "user"), NULL);
  g_clear_object (&launcher);
  g_assert_true (g_subprocess_communicate_utf8 (helper, NULL, NULL, NULL, &said, NULL));
  hw_assert_contains (said, "no longer the user's own");
  g_assert_cmpint (read (ends[1], &byte, 1), ==, 0);
  close (ends[1]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/perf-helper/arguments", test_arguments);
  g_test_add_func ("/perf-helper/caller", test_caller);
  g_test_add_func ("/perf-helper/denied", test_denied);
  g_test_add_func ("/perf-helper/granted", test_granted);
  g_test_add_func ("/perf-helper/changed-caller", test_changed_caller);
  return g_test_run ();
}
