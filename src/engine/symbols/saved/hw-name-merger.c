#include "engine/symbols/saved/hw-name-merger.h"

#include "engine/base/hw-host.h"
#include "engine/model/hw-builder.h"
#include "engine/model/hw-function-names.h"
#include "engine/symbols/common/hw-image.h"
#include "engine/symbols/common/hw-symbol-warnings.h"
#include "engine/symbols/native/hw-demangle.h"

#include <string.h>

/* How good a frame's name is. A line adds one, and so does each inlined call. */
enum {
  SCORE_PENDING,
  SCORE_ADDRESS,
  SCORE_MANGLED = 1 << 16,
  SCORE_NAMED = 2 << 16,
};

struct _HwNameMerger {
  const HwProfile *profile;
  HwBuilder *builder;
  GHashTable *files;   /* a path's HwString → its row, plus one */
  guint8 *is_renamed;  /* for each module */
  GPtrArray *warnings; /* new ones */
};

static void
copy_samples (HwBuilder *builder, const HwProfile *profile)
{
  const HwSamples *samples = &profile->samples;
  gsize count = profile->n_samples;
  HwSampleRows rows;

  if (count == 0)
    return;
  if (samples->type != NULL)
    hw_builder_use_types (builder);
  if (samples->wait != NULL)
    hw_builder_use_waits (builder);
  if (samples->size != NULL)
    hw_builder_use_sizes (builder);
  hw_builder_extend_samples (builder, count, &rows);
  memcpy (rows.time, samples->time, count * sizeof *rows.time);
  memcpy (rows.thread, samples->thread, count * sizeof *rows.thread);
  memcpy (rows.stack, samples->stack, count * sizeof *rows.stack);
  if (samples->type != NULL)
    memcpy (rows.type, samples->type, count * sizeof *rows.type);
  if (samples->wait != NULL)
    memcpy (rows.wait, samples->wait, count * sizeof *rows.wait);
  if (samples->size != NULL)
    memcpy (rows.size, samples->size, count * sizeof *rows.size);
  for (guint32 i = 0; i < profile->n_metrics; i++)
    memcpy (rows.weights[i], samples->weights[i], count * sizeof (gint64));
}

HwNameMerger *
hw_name_merger_new (const HwProfile *profile)
{
  HwNameMerger *self = g_new (HwNameMerger, 1);

  *self = (HwNameMerger){ profile, hw_builder_new_like (profile), g_hash_table_new (NULL, NULL),
                          g_malloc0 ((gsize) profile->n_modules + 1),
                          g_ptr_array_new_with_free_func (g_free) };
  for (HwTable table = 0; table < HW_N_TABLES; table++) {
    if (table != HW_TABLE_MESSAGES)
      hw_builder_copy_table (self->builder, profile, table);
  }
  for (guint32 i = 0; i < profile->n_files; i++)
    g_hash_table_insert (self->files, GUINT_TO_POINTER (profile->files[i].path),
                         GUINT_TO_POINTER (i + 1));
  return self;
}

void
hw_name_merger_free (HwNameMerger *self)
{
  hw_builder_free (self->builder);
  g_hash_table_unref (self->files);
  g_free (self->is_renamed);
  g_ptr_array_unref (self->warnings);
  g_free (self);
}

static guint
score (const HwProfile *profile, guint32 frame)
{
  const HwLocation *location = &profile->locations[profile->frames[frame].location];
  const char *module = profile->strings[profile->modules[profile->frames[frame].module].name];
  guint extra = location->line != 0;
  const char *name;

  for (; location->caller != HW_NONE && extra < SCORE_MANGLED / 2; extra++)
    location = &profile->locations[location->caller];
  name = hw_profile_get_function_name (profile, location->function);

  if (g_str_has_prefix (name, module) && name[strlen (module)] == '+')
    return (g_str_has_suffix (name, "…") ? SCORE_PENDING : SCORE_ADDRESS) + extra;
  return (hw_name_is_mangled (name) ? SCORE_MANGLED : SCORE_NAMED) + extra;
}

static HwString
take_string (HwNameMerger *self, const HwProfile *named, HwString string)
{
  return hw_builder_intern_string (self->builder, named->strings[string], -1);
}

/* A debug file may be dated when it arrived, so being older than that proves nothing. */
static gboolean
is_newer_than_recording (const HwNameMerger *self, const char *path)
{
  g_autofree char *reached = hw_host_locate (path);
  struct stat status;

  return self->profile->info.started_at > 0 && stat (reached, &status) == 0 &&
         hw_stat_get_mtime_ns (&status) / 1000 > self->profile->info.started_at;
}

static guint32
take_file (HwNameMerger *self, const HwProfile *named, guint32 row)
{
  HwSourceFile file;
  guint32 known;

  if (row == HW_NONE)
    return HW_NONE;
  file.path = take_string (self, named, named->files[row].path);
  known = GPOINTER_TO_UINT (g_hash_table_lookup (self->files, GUINT_TO_POINTER (file.path))) - 1;
  if (known != HW_NONE)
    return known;

  file.digest = is_newer_than_recording (self, named->strings[named->files[row].path])
                    ? hw_builder_intern_string (self->builder, HW_DIGEST_CHANGED, -1)
                    : take_string (self, named, named->files[row].digest);
  known = hw_builder_add (self->builder, HW_TABLE_FILES, &file);
  g_hash_table_insert (self->files, GUINT_TO_POINTER (file.path), GUINT_TO_POINTER (known + 1));
  return known;
}

/* Adds all of @named's functions and locations. Returns the row of its first location. */
static guint32
take_locations (HwNameMerger *self, guint32 module, const HwProfile *named)
{
  guint32 first_function = hw_builder_count (self->builder, HW_TABLE_FUNCTIONS);
  guint32 first_location = hw_builder_count (self->builder, HW_TABLE_LOCATIONS);

  for (guint32 i = 0; i < named->n_functions; i++) {
    const HwFunction *model = &named->functions[i];
    HwFunction function = { .module = module, .line = model->line, .kind = model->kind };

    function.name = take_string (self, named, model->name);
    function.signature = take_string (self, named, model->signature);
    function.file = take_file (self, named, model->file);
    hw_builder_add (self->builder, HW_TABLE_FUNCTIONS, &function);
  }
  for (guint32 i = 0; i < named->n_locations; i++) {
    HwLocation location = named->locations[i];

    location.function += first_function;
    location.file = take_file (self, named, location.file);
    if (location.caller != HW_NONE)
      location.caller += first_location;
    hw_builder_add (self->builder, HW_TABLE_LOCATIONS, &location);
  }
  return first_location;
}

gboolean
hw_name_merger_add (HwNameMerger *self, guint32 module, const GArray *frames,
                    const HwProfile *named, const GArray *rows)
{
  const guint32 *old = (const guint32 *) frames->data, *new = (const guint32 *) rows->data;
  HwSymbolLevel had = self->profile->modules[module].symbols, level = named->modules[0].symbols;
  gboolean was_unread = had <= HW_SYMBOLS_MISSING;
  gboolean is_better = was_unread && level > HW_SYMBOLS_MISSING;
  guint32 first_location;

  for (guint i = 0; i < frames->len && !is_better; i++)
    is_better = score (named, new[i]) > score (self->profile, old[i]);
  if (!is_better)
    return FALSE;

  first_location = take_locations (self, module, named);
  for (guint i = 0; i < frames->len; i++) {
    guint before = score (self->profile, old[i]), after = score (named, new[i]);

    /* A debug file alone does not say where a function with no symbol starts. */
    if (after > before || (after == before && (after != SCORE_ADDRESS || was_unread)))
      ((HwFrame *) hw_builder_edit (self->builder, HW_TABLE_FRAMES, old[i]))->location =
          first_location + named->frames[new[i]].location;
  }
  ((HwModule *) hw_builder_edit (self->builder, HW_TABLE_MODULES, module))->symbols =
      MAX (had, level);
  for (guint32 i = 0; i < named->n_messages; i++)
    g_ptr_array_add (self->warnings, g_strdup (named->strings[named->messages[i].text]));
  return self->is_renamed[module] = TRUE;
}

/* Or a row that is out of use would stand for, or seem a namesake of, the one that replaced it. */
static void
blank_unused_functions (HwNameMerger *self)
{
  g_autoptr (HwProfile) now = hw_builder_snapshot (self->builder);
  g_autofree guint8 *has_function = hw_profile_dup_used_functions (now);

  for (guint32 i = 0; i < now->n_functions; i++) {
    guint32 module = now->functions[i].module;

    if (!has_function[i] && module != HW_NONE && self->is_renamed[module])
      *(HwFunction *) hw_builder_edit (self->builder, HW_TABLE_FUNCTIONS, i) =
          (HwFunction){ .module = HW_NONE, .file = HW_NONE };
  }
}

static gboolean
is_outdated (const HwNameMerger *self, const char *text)
{
  const HwProfile *profile = self->profile;

  for (guint32 i = 0; i < profile->n_modules; i++) {
    if (self->is_renamed[i] &&
        (hw_symbol_warning_matches (text, HW_SYMBOL_WARNING_MISSING,
                                    profile->strings[profile->modules[i].path]) ||
         hw_symbol_warning_matches (text, HW_SYMBOL_WARNING_SPLIT,
                                    profile->strings[profile->modules[i].name])))
      return TRUE;
  }
  return FALSE;
}

HwProfile *
hw_name_merger_finish (HwNameMerger *self, gboolean has_downloaded)
{
  const HwProfile *profile = self->profile;

  for (guint32 i = 0; i < profile->n_messages; i++) {
    const char *text = profile->strings[profile->messages[i].text];

    if (!is_outdated (self, text) &&
        !(has_downloaded && hw_symbol_warning_matches (text, HW_SYMBOL_WARNING_DOWNLOAD, NULL)))
      hw_builder_add (self->builder, HW_TABLE_MESSAGES, &profile->messages[i]);
  }
  for (guint i = 0; i < self->warnings->len; i++)
    hw_builder_add_message (self->builder, HW_MESSAGE_WARNING, 0, "%s",
                            (const char *) self->warnings->pdata[i]);

  blank_unused_functions (self);
  hw_function_names_qualify (self->builder);
  copy_samples (self->builder, profile);
  return hw_builder_snapshot (self->builder);
}
