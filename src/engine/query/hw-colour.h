/* The colours of flame graphs, in the window and in exports. Any thread.
 *
 * A colour depends only on names and kinds, so it is the same in every run. The colours of kinds,
 * matches and changes stay apart under the three dichromacies, which a test simulates. A language's
 * do so from each other and from those of native code; all languages together, like modules, are
 * too many for that. hw_colour_for_text() reads well on every fill. */
#pragma once

#include "engine/query/hw-item.h"

/* From 0 to 1, in sRGB. */
typedef struct {
  float red;
  float green;
  float blue;
} HwColour;

typedef enum {
  HW_COLOUR_BY_KIND,
  HW_COLOUR_BY_MODULE,
} HwColourScheme;

/* The colour of its kind or module, a shade lighter by name so that neighbours differ. */
HwColour hw_colour_for_item (const HwProfile *profile, HwItem item, HwColourScheme scheme,
                             gboolean dark);
/* For legends. */
HwColour hw_colour_for_kind (HwCodeKind kind, gboolean dark);
HwColour hw_colour_for_module (const char *name, gboolean dark);
HwColour hw_colour_for_wait (HwWaitReason reason, gboolean dark);
/* For the parts of a chart, in order. */
HwColour hw_colour_for_series (guint number, gboolean dark);
/* Blue at -1 (less), grey at 0, red at 1 (more). */
HwColour hw_colour_for_change (double change, gboolean dark);
/* The fill of what a search matches. */
HwColour hw_colour_for_match (gboolean dark);
HwColour hw_colour_for_text (gboolean dark);
/* 0xRRGGBB. */
guint32 hw_colour_to_rgb (HwColour colour);

/* A translated title for a legend: "Own code". */
const char *hw_code_kind_get_title (HwCodeKind kind);
/* The word for it in files: "own". */
const char *hw_code_kind_get_name (HwCodeKind kind);
