/* Names a finished profile's native frames again, from files that have turned up since. A file is
 * used only if it has the build id that ran. Any thread. */
#pragma once

#include "engine/base/hw-progress.h"
#include "engine/model/hw-profile.h"
#include "engine/symbols/common/hw-downloads.h"

#include <gio/gio.h>

/* Besides the places where a recording looks. It owns nothing, and all may be NULL. */
typedef struct {
  const char *const *folders;
  HwDownloads *downloads; /* without it, the network is not used */
  HwProgress progress;
  gpointer progress_data;
  GCancellable *cancellable;
} HwSymbolSearch;

/* Owns its members. */
typedef struct {
  HwProfile *profile;  /* as a later snapshot; the very same if nothing was gained */
  GPtrArray *modules;  /* the names of those that gained */
  GPtrArray *problems; /* translated sentences, such as that a file was refused */
} HwResymbolized;

/* Fails if a folder cannot be read, or if there were problems and nothing was gained. */
HwResymbolized *hw_resymbolize (HwProfile *profile, const HwSymbolSearch *search, GError **error);
void hw_resymbolized_free (HwResymbolized *self);

/* Whether @profile's frames have addresses that could be named: another tool's mostly do not. */
gboolean hw_resymbolize_suits (const HwProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwResymbolized, hw_resymbolized_free)
