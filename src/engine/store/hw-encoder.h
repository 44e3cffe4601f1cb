/* Turns the difference between two snapshots into chunks. Private to the store. One thread at a
 * time. */
#pragma once

#include "engine/base/hw-progress.h"
#include "engine/model/hw-profile.h"

#include <gio/gio.h>

typedef struct _HwEncoder HwEncoder;

/* Holds references to @stream and @cancellable. @progress and @cancellable may be NULL. */
HwEncoder *hw_encoder_new (GOutputStream *stream, HwProgress progress, gpointer data,
                           GCancellable *cancellable);
void hw_encoder_free (HwEncoder *self);

/* Writes what @profile adds to @before, an earlier snapshot of the same builder or NULL. */
gboolean hw_encoder_put (HwEncoder *self, const HwProfile *profile, const HwProfile *before,
                         GError **error);
gboolean hw_encoder_put_end (HwEncoder *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwEncoder, hw_encoder_free)
