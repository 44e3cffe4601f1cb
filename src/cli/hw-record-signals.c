#include "cli/hw-record-signals.h"

#include "engine/base/hw-host.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <unistd.h>

/* How long the program, or what it left behind, has to end by itself after a signal. */
#define GRACE_MS 2000

typedef struct {
  int number;
  gboolean from_terminal; /* so the program has had it too */
} Interruption;

static int interruptions[2] = { -1, -1 };
static volatile sig_atomic_t program_runs;
static gboolean deaf_to_interrupt; /* the program inherited SIGINT as ignored */
static gboolean pressed_lately;    /* Ctrl+C, since the last snapshot */
static gboolean interrupt_was_sent;
static guint n_requests_to_end;

/* Runs in a signal handler too. Returns after a stop. */
static void
take_default_action (int number)
{
  struct sigaction old;
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, number);
  /* Another thread may take the terminal's signal as soon as the action is the default. Ours must
   * be pending by then, so that continuing discards it, or we would stop a second time. */
  pthread_sigmask (SIG_BLOCK, &set, NULL);
  (void) raise (number);
  sigaction (number, &(struct sigaction){ .sa_handler = SIG_DFL }, &old);
  pthread_sigmask (SIG_UNBLOCK, &set, NULL);
  sigaction (number, &old, NULL);
}

/* Runs as a signal handler. If the program does stop, the supervisor sends us the signal again. */
static void
on_quit_or_suspend (int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;

  if (info->si_code != SI_KERNEL || !program_runs)
    take_default_action (number);
  errno = saved_errno;
}

/* Runs as a signal handler. */
static void
on_signal (int number, siginfo_t *info, void *context)
{
  Interruption interruption = { number, info->si_code == SI_KERNEL };
  int saved_errno = errno;

  if (write (interruptions[1], &interruption, sizeof interruption) < 0)
    errno = saved_errno;
}

static gboolean
on_grace_over (gpointer session)
{
  hw_session_stop (session);
  return G_SOURCE_REMOVE;
}

static void
end_recording (HwSession *session, Interruption interruption)
{
  /* A terminal that hangs up tells only the leader of its session. */
  gboolean program_had_it = interruption.from_terminal && !hw_host_is_outside () &&
                            (interruption.number != SIGHUP || getsid (0) != getpid ());

  if (n_requests_to_end++ > 0 || hw_session_is_naming (session)) {
    hw_session_stop (session);
    hw_session_skip_symbols (session);
  } else if (!hw_target_has_program (&hw_session_get_options (session)->target)) {
    hw_session_stop (session);
  } else if (interruption.number == SIGINT && deaf_to_interrupt && program_runs) {
    hw_session_end_program (session);
  } else {
    if (!program_had_it)
      hw_session_send_signal (session, interruption.number);
    g_timeout_add (GRACE_MS, on_grace_over, session);
  }
}

static gboolean
on_interruption (int fd, GIOCondition condition, gpointer session)
{
  Interruption interruption;

  if (read (fd, &interruption, sizeof interruption) != sizeof interruption)
    return G_SOURCE_CONTINUE;

  if (interruption.number == SIGUSR1) {
    hw_session_take_snapshot (session);
  } else if (interruption.number == SIGINT && interruption.from_terminal && program_runs) {
    pressed_lately = TRUE;
    if (hw_host_is_outside () && !deaf_to_interrupt)
      hw_session_send_signal (session, SIGINT);
  } else {
    interrupt_was_sent |= interruption.number == SIGINT && !interruption.from_terminal;
    end_recording (session, interruption);
  }
  return G_SOURCE_CONTINUE;
}

/* A Ctrl+C that ended the program, or came just after its end, was meant for the wait for its
 * children too. */
static void
on_profile_updated (HwSession *session)
{
  gboolean has_ended = hw_session_get_profile (session)->info.end != HW_END_UNKNOWN;

  if (program_runs && (has_ended || hw_session_is_naming (session))) {
    program_runs = FALSE;
    if (pressed_lately && !hw_session_is_naming (session) && n_requests_to_end == 0)
      end_recording (session, (Interruption){ SIGINT, TRUE });
  }
  pressed_lately = FALSE;
}

static gboolean
is_ignored (int number)
{
  struct sigaction old;

  return sigaction (number, NULL, &old) == 0 && old.sa_handler == SIG_IGN;
}

static void
mask_requests (int how)
{
  sigset_t set;

  sigemptyset (&set);
  sigaddset (&set, SIGUSR1);
  pthread_sigmask (how, &set, NULL);
}

void
hw_record_signals_hold (const HwOptions *options)
{
  if (options->modes == HW_MODE_HEAP && !hw_target_has_program (&options->target))
    mask_requests (SIG_BLOCK);
}

void
hw_record_signals_catch (HwSession *session)
{
  struct sigaction action = { .sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART };

  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);
  if (pipe2 (interruptions, O_CLOEXEC | O_NONBLOCK) != 0)
    return;

  program_runs = hw_target_has_program (&hw_session_get_options (session)->target);
  deaf_to_interrupt = is_ignored (SIGINT);
  g_unix_fd_add (interruptions[0], G_IO_IN, on_interruption, session);
  g_signal_connect (session, "profile-updated", G_CALLBACK (on_profile_updated), NULL);

  sigaction (SIGINT, &action, NULL);
  sigaction (SIGTERM, &action, NULL);
  if (!is_ignored (SIGHUP))
    sigaction (SIGHUP, &action, NULL);
  if (hw_session_get_options (session)->modes == HW_MODE_HEAP) {
    sigaction (SIGUSR1, &action, NULL);
    if (!program_runs)
      mask_requests (SIG_UNBLOCK);
  }

  /* A program on the host of a Flatpak has no terminal, and gets neither of these. */
  if (!program_runs || hw_host_is_outside ())
    return;
  action.sa_sigaction = on_quit_or_suspend;
  if (!is_ignored (SIGQUIT))
    sigaction (SIGQUIT, &action, NULL);
  if (!is_ignored (SIGTSTP))
    sigaction (SIGTSTP, &action, NULL);
}

void
hw_record_signals_pass_on_death (HwSession *session)
{
  const HwInfo *info = &hw_session_get_profile (session)->info;

  if (info->end == HW_END_SIGNALED && info->exit_status == 128 + SIGINT && !interrupt_was_sent)
    take_default_action (SIGINT);
}
