#include "config.h"

#include "ui/views/events/hw-event-style.h"

#include "engine/query/hw-text.h"
#include "engine/recording/hw-modes.h"
#include "ui/views/common/hw-style.h"

#include <glib/gi18n.h>

char *
hw_event_dup_title (const char *category)
{
  if (g_str_equal (category, HW_CATEGORY_FRAMES))
    return g_strdup (_ ("Frames"));
  for (const HwChoice *kind = hw_events_list (); kind->name != NULL; kind++) {
    if (g_str_equal (kind->name, category))
      return g_strdup (_ (kind->title));
  }
  return *category != '\0' ? hw_text_printable (category) : g_strdup (_ ("Events"));
}

/* These read on either background. */
HwColour
hw_event_get_colour (const char *category, gboolean dark)
{
  static const struct {
    const char *category;
    HwColour colour;
  } colours[] = {
    { "jit", { 0.66F, 0.42F, 0.82F } },
    { "gc", { 0.67F, 0.48F, 0.30F } },
    { "exceptions", { 0.90F, 0.24F, 0.26F } },
    { "pool", { 0.90F, 0.47F, 0.10F } },
    { "loads", { 0.20F, 0.66F, 0.72F } },
    { HW_CATEGORY_MARKS, { 0.38F, 0.56F, 0.86F } },
    { HW_CATEGORY_FRAMES, { 0.18F, 0.70F, 0.45F } },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (colours); i++) {
    if (g_str_equal (colours[i].category, category))
      return colours[i].colour;
  }
  return hw_colour_for_module (category, dark);
}

HwColour
hw_frame_get_colour (const HwSpan *frame)
{
  return hw_span_is_slow (frame) ? (HwColour){ 0.90F, 0.24F, 0.26F }
                                 : hw_event_get_colour (HW_CATEGORY_FRAMES, FALSE);
}

char *
hw_event_dup_when (const HwProfile *profile, const HwSpan *span)
{
  g_autofree char *length = hw_text_duration (span->end - span->start, HW_TEXT_LOCAL);
  g_autofree char *start = hw_text_duration (span->start, HW_TEXT_LOCAL);
  GString *text = g_string_new (NULL);

  if (span->end > span->start)
    /* Translators: how long an event took, and when it began. */
    g_string_printf (text, _ ("%s, at %s"), length, start);
  else
    g_string_printf (text, _ ("At %s"), start);

  if (span->thread != HW_NONE) {
    g_autofree char *thread = hw_dup_label (profile, (HwItem){ HW_ITEM_THREAD, span->thread });

    g_string_append_printf (text, " · %s", thread);
  }
  return g_string_free (text, FALSE);
}
