#include "config.h"

#include "engine/sources/agent/calls/hw-coverage.h"

#include "engine/symbols/managed/hw-generated.h"
#include "engine/symbols/native/hw-instrumented.h"

#include <glib/gi18n.h>

/* "Shop" matches Shop.dll, and "libshop" matches libshop.so.1. */
static gboolean
matches (const char *patterns, const char *name)
{
  g_auto (GStrv) list = g_strsplit (patterns, ",", -1);
  g_autofree char *stem = g_strdup (name);
  char *suffix = strstr (stem, ".so.");

  if (g_str_has_suffix (stem, ".dll") || g_str_has_suffix (stem, ".exe") ||
      g_str_has_suffix (stem, ".so"))
    suffix = strrchr (stem, '.');
  if (suffix != NULL)
    *suffix = '\0';

  for (gsize i = 0; list[i] != NULL; i++) {
    g_strstrip (list[i]);
    if (g_pattern_match_simple (list[i], name) || g_pattern_match_simple (list[i], stem))
      return TRUE;
  }
  return FALSE;
}

gboolean
hw_coverage_includes_module (HwCalls *calls, guint32 module)
{
  const HwRecording *recording = calls->source.recording;
  const HwModule *row;

  if (module == HW_NONE)
    return FALSE;

  row = hw_builder_get (recording->builder, HW_TABLE_MODULES, module);
  if (recording->options->cover == NULL)
    return row->kind == HW_CODE_OWN || row->kind == HW_CODE_MANAGED;
  return matches (recording->options->cover, hw_builder_get_string (recording->builder, row->name));
}

gboolean
hw_coverage_includes (HwCalls *calls, guint32 frame)
{
  HwRecording *recording = calls->source.recording;
  HwFrame place = *(const HwFrame *) hw_builder_get (recording->builder, HW_TABLE_FRAMES, frame);
  const HwAssembly *assembly;
  const HwModule *row;

  if (!hw_coverage_includes_module (calls, place.module))
    return FALSE;
  if ((assembly = hw_symbolizer_get_assembly (recording->symbolizer, place.module)) != NULL)
    return !hw_method_is_generated (assembly, place.offset & G_MAXUINT32);

  row = hw_builder_get (recording->builder, HW_TABLE_MODULES, place.module);
  if (row->kind != HW_CODE_MANAGED && row->kind != HW_CODE_MANAGED_LIBRARY)
    return TRUE;
  /* With only the methods that ran, it would seem wholly covered. */
  hw_recording_say (
      recording, HW_MESSAGE_INFO,
      _ ("The assembly “%s” is left out of the coverage, since it has no file to list its methods from."),
      hw_builder_get_string (recording->builder, row->name));
  return FALSE;
}

static GArray *
list_frames (HwRecording *recording, guint32 module)
{
  const HwAssembly *assembly = hw_symbolizer_get_assembly (recording->symbolizer, module);
  const HwModule *row = hw_builder_get (recording->builder, HW_TABLE_MODULES, module);
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autoptr (GArray) addresses = NULL;
  guint32 frame;

  if (assembly != NULL) {
    hw_image_guard_begin ();
    for (guint32 token = 0; (token = hw_assembly_next_method (assembly, token)) != 0;) {
      if (hw_method_is_generated (assembly, token))
        continue;
      frame = hw_symbolizer_get_managed_frame (recording->symbolizer, module, token, -1);
      g_array_append_val (frames, frame);
    }
    hw_image_guard_end ();
    return frames;
  }

  addresses = hw_find_instrumented (hw_builder_get_string (recording->builder, row->path),
                                    hw_builder_get_string (recording->builder, row->build_id));
  for (guint i = 0; i < addresses->len; i++) {
    frame = hw_symbolizer_get_frame (recording->symbolizer, module,
                                     g_array_index (addresses, guint64, i));
    g_array_append_val (frames, frame);
  }
  return frames;
}

void
hw_coverage_list_methods (HwCalls *calls, guint32 thread, gint64 time)
{
  static const gint64 nothing[HW_MAX_METRICS];
  HwRecording *recording = calls->source.recording;
  HwBuilder *builder = recording->builder;

  for (; calls->n_listed < hw_builder_count (builder, HW_TABLE_MODULES); calls->n_listed++) {
    g_autoptr (GArray) frames = NULL;

    if (!hw_coverage_includes_module (calls, calls->n_listed))
      continue;

    frames = list_frames (recording, calls->n_listed);
    for (guint i = 0; i < frames->len; i++) {
      guint32 stack =
          hw_builder_intern_stack (builder, HW_NONE, g_array_index (frames, guint32, i));

      hw_builder_add_sample (builder, time, thread, stack, 0, nothing);
      calls->has_calls = TRUE;
    }
  }
}
