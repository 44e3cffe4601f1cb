/* The sampling events of the whole system or of a program, opened for an ordinary user by
 * hotwick-perf-helper once polkit agrees. A grant serves one recording. One thread at a time.
 *
 * A program's events are inherited from our first thread, so that thread must start the session. */
#pragma once

#include <gio/gio.h>

typedef struct _HwGrant HwGrant;

typedef struct {
  gboolean system; /* every process, rather than the next program that we start */
  gboolean kernel_frames;
  gboolean may_ask; /* for rights, and so expects time in the kernel to be sampled */
  guint interval_us;
} HwGrantRequest;

/* Whether the kernel refuses us the events of @request. */
gboolean hw_grant_is_denied (HwGrantRequest request);
/* Whether @request may ask for rights, we lack them, and the helper might have them. */
gboolean hw_grant_is_needed (HwGrantRequest request);

/* Runs the helper through pkexec, which may ask for a password. */
void hw_grant_ask (HwGrantRequest request, GCancellable *cancellable, GAsyncReadyCallback callback,
                   gpointer data);
/* Returns a new grant. Only @cancellable gives G_IO_ERROR_CANCELLED; every other error names the
 * cause and the remedy. */
HwGrant *hw_grant_ask_finish (GAsyncResult *result, GError **error);
/* Does both, and blocks. Without a polkit agent, pkexec asks on the terminal. */
HwGrant *hw_grant_ask_in_terminal (HwGrantRequest request, GError **error);

HwGrant *hw_grant_ref (HwGrant *self);
void hw_grant_unref (HwGrant *self);

/* The caller owns the descriptor. As perf_event_open(), returns -1 and sets errno to ENODEV for a
 * processor that is offline. */
int hw_grant_take_event (HwGrant *self, guint processor);
/* Returns the text of /proc/kallsyms as root sees it, which the caller owns, or NULL. @self may be
 * NULL. */
char *hw_grant_take_symbols (HwGrant *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwGrant, hw_grant_unref)
