/* The sampling events of the whole system or of a program, opened for an ordinary user by
 * hotwick-perf-helper once polkit agrees. A grant serves one recording. One thread at a time.
 *
 * A program's events are inherited from our first thread, so that thread must start the session. */
#pragma once

#include "engine/recording/hw-options.h"

#include <gio/gio.h>

/* Whether the kernel refuses us the events that @options call for. */
gboolean hw_grant_is_denied (const HwOptions *options);
/* Whether @options record the whole system or ask for rights, we lack them, and the helper might
 * have them. */
gboolean hw_grant_is_needed (const HwOptions *options);

/* Runs the helper through pkexec, which may ask for a password. */
void hw_grant_ask (const HwOptions *options, GCancellable *cancellable,
                   GAsyncReadyCallback callback, gpointer data);
/* Returns a new grant for the `grant` of those same options. Only @cancellable gives
 * G_IO_ERROR_CANCELLED; every other error names the cause and the remedy. */
HwGrant *hw_grant_ask_finish (GAsyncResult *result, GError **error);
/* Does both, and blocks. Without a polkit agent, pkexec asks on the terminal. */
HwGrant *hw_grant_ask_in_terminal (const HwOptions *options, GError **error);

HwGrant *hw_grant_ref (HwGrant *self);
void hw_grant_unref (HwGrant *self);

/* The caller owns the descriptor. As perf_event_open(), returns -1 and sets errno to ENODEV for a
 * processor that is offline. */
int hw_grant_take_event (HwGrant *self, guint processor);
/* Returns the text of /proc/kallsyms as root sees it, which the caller owns, or NULL. @self may be
 * NULL. */
char *hw_grant_take_symbols (HwGrant *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwGrant, hw_grant_unref)
