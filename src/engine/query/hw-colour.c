#include "config.h"

#include "engine/query/hw-colour.h"

#include "engine/model/hw-index.h"

#include <glib/gi18n.h>
#include <math.h>

/* How far a name moves its colour toward white or black. */
#define SHADE 0.09F

/* Light, then dark. */
typedef guint32 Swatch[2];

/* Own code is warm and system code cool, and within each the lightness differs, so nothing rests
 * on telling red from green. */
static const struct {
  const char *name;
  const char *title;
  Swatch swatch;
} kinds[HW_N_CODE_KINDS] = {
  [HW_CODE_UNKNOWN] = { "unknown", N_ ("Other code"), { 0xe0c39a, 0x71664b } },
  [HW_CODE_OWN] = { "own", N_ ("Own code"), { 0xf6ad4b, 0xa05e12 } },
  [HW_CODE_LIBRARY] = { "library", N_ ("Libraries"), { 0x9acafa, 0x34699e } },
  [HW_CODE_MANAGED] = { "managed", N_ ("Managed code"), { 0xf8ef6c, 0x614a00 } },
  [HW_CODE_MANAGED_LIBRARY] = { "managed-library", N_ ("Framework"), { 0x63bea3, 0x1a4a35 } },
  [HW_CODE_KERNEL] = { "kernel", N_ ("Kernel"), { 0x9f9bf9, 0x3f3393 } },
  [HW_CODE_MARKER] = { "marker", N_ ("Not code"), { 0xdcdde0, 0x424854 } },
};

static const Swatch modules[] = {
  { 0xf6ad4b, 0x9a5a0c }, { 0x8fc3ee, 0x2c6499 }, { 0xf7e967, 0x6f6a00 }, { 0x66bfa3, 0x14544a },
  { 0x9d92e3, 0x453390 }, { 0xe98a63, 0x8c3a1c }, { 0xbfe6f2, 0x1f6f7d }, { 0xc3d98a, 0x476324 },
  { 0xe3c9a0, 0x6f5f45 }, { 0x6fa3d9, 0x274677 }, { 0xd9c7f2, 0x69559b },
};

static const Swatch more = { 0xf0705c, 0xb0301f };
static const Swatch less = { 0x5ea3e6, 0x1f62b0 };
static const Swatch match = { 0xfc76d1, 0xa41281 };
static const Swatch text = { 0x16161a, 0xffffff };

static HwColour
from_rgb (guint32 rgb)
{
  return (HwColour){ (float) (rgb >> 16) / 255, (float) (rgb >> 8 & 0xff) / 255,
                     (float) (rgb & 0xff) / 255 };
}

static HwColour
pick (const Swatch swatch, gboolean dark)
{
  return from_rgb (swatch[dark ? 1 : 0]);
}

static HwColour
mix (HwColour a, HwColour b, float amount)
{
  return (HwColour){ a.red + (b.red - a.red) * amount, a.green + (b.green - a.green) * amount,
                     a.blue + (b.blue - a.blue) * amount };
}

static guint32
hash_name (const char *name)
{
  return hw_hash_pair (g_str_hash (name), 0);
}

HwColour
hw_colour_for_item (const HwProfile *profile, HwItem item, HwColourScheme scheme, gboolean dark)
{
  const char *name = hw_item_get_name (profile, item);
  const char *module = item.kind == HW_ITEM_MODULE ? name : hw_item_get_module (profile, item);
  HwCodeKind kind = hw_item_get_code_kind (profile, item);
  HwColour base = scheme == HW_COLOUR_BY_MODULE && kind != HW_CODE_MARKER
                      ? hw_colour_for_module (module, dark)
                      : hw_colour_for_kind (kind, dark);

  if (kind == HW_CODE_MARKER)
    return base;
  /* Always away from the text's colour. */
  return mix (base, from_rgb (dark ? 0 : 0xffffff), SHADE * (float) (hash_name (name) % 4));
}

HwColour
hw_colour_for_kind (HwCodeKind kind, gboolean dark)
{
  return pick (kinds[kind].swatch, dark);
}

HwColour
hw_colour_for_module (const char *name, gboolean dark)
{
  return pick (modules[hash_name (name) % G_N_ELEMENTS (modules)], dark);
}

HwColour
hw_colour_for_change (double change, gboolean dark)
{
  /* The root makes a small change visible. */
  return mix (hw_colour_for_kind (HW_CODE_MARKER, dark), pick (change > 0 ? more : less, dark),
              (float) sqrt (fmin (fabs (change), 1)));
}

HwColour
hw_colour_for_match (gboolean dark)
{
  return pick (match, dark);
}

HwColour
hw_colour_for_text (gboolean dark)
{
  return pick (text, dark);
}

guint32
hw_colour_to_rgb (HwColour colour)
{
  return lroundf (colour.red * 255) << 16 | lroundf (colour.green * 255) << 8 |
         lroundf (colour.blue * 255);
}

const char *
hw_code_kind_get_title (HwCodeKind kind)
{
  return _ (kinds[kind].title);
}

const char *
hw_code_kind_get_name (HwCodeKind kind)
{
  return kinds[kind].name;
}
