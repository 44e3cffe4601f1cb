#include "config.h"

#include "engine/query/hw-colour.h"

#include "engine/model/hw-index.h"

#include <glib/gi18n.h>
#include <math.h>

/* How far a name moves its colour toward white. */
#define SHADE 0.09F

/* For the light style, then the dark. Both lie under dark text, since a yellow that is dark enough
 * for white text is brown. The dark style's are dimmer, against glare. */
typedef guint32 Swatch[2];

/* Own code is warm and system code cool, and within each the lightness differs, so nothing rests
 * on telling red from green. A language has a hue, which is duller for its libraries. */
static const struct {
  const char *name;
  const char *title;
  Swatch swatch;
} kinds[HW_N_CODE_KINDS] = {
  [HW_CODE_UNKNOWN] = { "unknown", N_ ("Other code"), { 0xe0c39a, 0xb99f7a } },
  [HW_CODE_OWN] = { "own", N_ ("Own code"), { 0xf6ad4b, 0xdb8d36 } },
  [HW_CODE_LIBRARY] = { "library", N_ ("Libraries"), { 0x9acafa, 0x7dacdd } },
  [HW_CODE_MANAGED] = { "managed", N_ ("Managed code"), { 0xf8ef6c, 0xdfcb5c } },
  [HW_CODE_MANAGED_LIBRARY] = { "managed-library", N_ ("Framework"), { 0x63bea3, 0x62c7a7 } },
  [HW_CODE_KERNEL] = { "kernel", N_ ("Kernel"), { 0x9f9bf9, 0x8a85e0 } },
  [HW_CODE_MARKER] = { "marker", N_ ("Not code"), { 0xdcdde0, 0x85868d } },
  [HW_CODE_GC] = { "gc", N_ ("Garbage collection"), { 0xe86a5c, 0xda6a4e } },
  [HW_CODE_JIT] = { "jit", N_ ("Compilation"), { 0xbef694, 0xbee8a2 } },
  [HW_CODE_PYTHON] = { "python", N_ ("Python"), { 0x5ed172, 0x64cb5c } },
  [HW_CODE_PYTHON_LIBRARY] = { "python-library", N_ ("Python libraries"), { 0x99c896, 0x93c194 } },
  [HW_CODE_JAVASCRIPT] = { "javascript", N_ ("JavaScript"), { 0xcad415, 0xc2d036 } },
  [HW_CODE_JAVASCRIPT_LIBRARY] = { "javascript-library",
                                   N_ ("JavaScript libraries"),
                                   { 0xa4b176, 0xafa668 } },
  [HW_CODE_JAVA] = { "java", N_ ("Java"), { 0xe46c86, 0xfe9cb8 } },
  [HW_CODE_JAVA_LIBRARY] = { "java-library", N_ ("Java libraries"), { 0xd2a9b1, 0xf1cde5 } },
  [HW_CODE_GO] = { "go", N_ ("Go"), { 0x17abc7, 0x58daeb } },
  [HW_CODE_GO_LIBRARY] = { "go-library", N_ ("Go libraries"), { 0x80b2a3, 0xa7ddd6 } },
};

static const Swatch modules[] = {
  { 0xf6ad4b, 0xd89842 }, { 0x8fc3ee, 0x7eacd1 }, { 0xf7e967, 0xd9cd5b }, { 0x66bfa3, 0x5aa88f },
  { 0x9d92e3, 0x8a80c8 }, { 0xe98a63, 0xcd7957 }, { 0xbfe6f2, 0xa8cad5 }, { 0xc3d98a, 0xacbf79 },
  { 0xe3c9a0, 0xc8b18d }, { 0x6fa3d9, 0x628fbf }, { 0xd9c7f2, 0xbfafd5 },
};

/* Running has the colour of own code. The waits in which threads idle are faint. No text lies on
 * these. */
static const Swatch waits[HW_N_WAIT_REASONS] = {
  [HW_WAIT_NONE] = { 0xf6ad4b, 0xdb8d36 },      [HW_WAIT_LOCK] = { 0xc9303c, 0xd0454f },
  [HW_WAIT_CONDITION] = { 0xd9dadd, 0x48494f }, [HW_WAIT_SLEEP] = { 0xb3d6f5, 0x4a6684 },
  [HW_WAIT_IO] = { 0x4a90dc, 0x62a0ea },        [HW_WAIT_CHILD] = { 0x7fcfb0, 0x3f9478 },
  [HW_WAIT_PROCESSOR] = { 0x7a4a9e, 0xc7a6e6 }, [HW_WAIT_OTHER] = { 0x93949a, 0x8a8b91 },
};

static const Swatch more = { 0xf0705c, 0xf0705c };
static const Swatch less = { 0x5ea3e6, 0x5eaef6 };
static const Swatch match = { 0xfc76d1, 0xe368bd };
static const Swatch text = { 0x16161a, 0x0e0e10 };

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
  gboolean is_made_up = kind == HW_CODE_MARKER || kind == HW_CODE_GC || kind == HW_CODE_JIT;
  HwColour base = scheme == HW_COLOUR_BY_MODULE && !is_made_up ? hw_colour_for_module (module, dark)
                                                               : hw_colour_for_kind (kind, dark);

  if (is_made_up)
    return base;
  /* Always away from the text's colour. */
  return mix (base, from_rgb (0xffffff),
              (dark ? SHADE / 2 : SHADE) * (float) (hash_name (name) % 4));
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
hw_colour_for_wait (HwWaitReason reason, gboolean dark)
{
  return pick (waits[reason], dark);
}

HwColour
hw_colour_for_series (guint number, gboolean dark)
{
  return pick (modules[number % G_N_ELEMENTS (modules)], dark);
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
