/* V8's CPU profiles, as Node.js and Chrome write them: a file of their own, or pieces of a trace.
 * One thread at a time. */
#pragma once

#include "engine/formats/json/hw-json.h"

typedef struct _HwCpuProfile HwCpuProfile;

/* These two are members of an HwFormat. */
gboolean hw_cpuprofile_sniff (const char *head, gsize length);
HwProfile *hw_cpuprofile_import (HwInput *input, GError **error);

/* @import must outlive it. */
HwCpuProfile *hw_cpuprofile_new (HwImport *import);
void hw_cpuprofile_free (HwCpuProfile *self);

/* Takes the value of @key if that is one of a profile's, or else returns FALSE and takes nothing.
 */
gboolean hw_cpuprofile_read_member (HwCpuProfile *self, HwJson *json, const char *key);
/* Takes a whole object. */
void hw_cpuprofile_read (HwCpuProfile *self, HwJson *json);
/* Moves the contents of @piece to the end of @self, or drops them if that is NULL. */
void hw_cpuprofile_absorb (HwCpuProfile *self, HwCpuProfile *piece);

/* Whether it has samples or nodes. */
gboolean hw_cpuprofile_has_data (HwCpuProfile *self);

/* Adds the samples to the import. */
void hw_cpuprofile_add_samples (HwCpuProfile *self, guint32 thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwCpuProfile, hw_cpuprofile_free)
