/* The legend's colours as people with each kind of dichromacy see them. */
#include "engine/query/hw-colour.h"

#include <math.h>

/* In CIELAB, where about 2 is the least that can be noticed. */
#define LEAST_DISTANCE 14
/* WCAG's level AA. */
#define LEAST_CONTRAST 4.5

typedef struct {
  double v[3];
} Triple;

typedef double Matrix[3][3];

/* Normal sight; then protanopia, deuteranopia and tritanopia in linear RGB, as modelled by Machado,
 * Oliveira and Fernandes (2009). */
static const Matrix sights[] = {
  { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } },
  { { 0.152286, 1.052583, -0.204868 },
    { 0.114503, 0.786281, 0.099216 },
    { -0.003882, -0.048116, 1.051998 } },
  { { 0.367322, 0.860646, -0.227968 },
    { 0.280085, 0.672501, 0.047413 },
    { -0.011820, 0.042940, 0.968881 } },
  { { 1.255528, -0.076749, -0.178779 },
    { -0.078411, 0.930809, 0.147602 },
    { 0.004733, 0.691367, 0.303900 } },
};

static Triple
transform (const Matrix matrix, Triple in)
{
  Triple out;

  for (int i = 0; i < 3; i++)
    out.v[i] = fmax (
        0, fmin (1, matrix[i][0] * in.v[0] + matrix[i][1] * in.v[1] + matrix[i][2] * in.v[2]));
  return out;
}

/* Returns XYZ, with white at 1. */
static Triple
see (HwColour colour, const Matrix sight)
{
  static const Matrix to_xyz = { { 0.4339, 0.3762, 0.1899 },
                                 { 0.2126, 0.7152, 0.0722 },
                                 { 0.0177, 0.1095, 0.8728 } };
  Triple rgb = { { colour.red, colour.green, colour.blue } };

  for (int i = 0; i < 3; i++)
    rgb.v[i] = rgb.v[i] > 0.04045 ? pow ((rgb.v[i] + 0.055) / 1.055, 2.4) : rgb.v[i] / 12.92;
  return transform (to_xyz, transform (sight, rgb));
}

static double
compress (double value)
{
  return value > 0.008856 ? cbrt (value) : 7.787 * value + 16.0 / 116;
}

static void
assert_apart (HwColour first, HwColour second, gsize n_sights)
{
  for (gsize s = 0; s < n_sights; s++) {
    Triple a = see (first, sights[s]), b = see (second, sights[s]);
    double d[3];

    for (int i = 0; i < 3; i++)
      d[i] = compress (a.v[i]) - compress (b.v[i]);
    g_assert_cmpfloat (hypot (116 * d[1], hypot (500 * (d[0] - d[1]), 200 * (d[1] - d[2]))), >=,
                       LEAST_DISTANCE);
  }
}

static void
assert_palette (const HwColour *colours, guint length, gboolean dark)
{
  double text = see (hw_colour_for_text (dark), sights[0]).v[1] + 0.05;

  for (guint i = 0; i < length; i++) {
    double fill = see (colours[i], sights[0]).v[1] + 0.05;

    g_assert_cmpfloat (fmax (text / fill, fill / text), >=, LEAST_CONTRAST);
    for (guint j = 0; j < i; j++)
      assert_apart (colours[i], colours[j], G_N_ELEMENTS (sights));
  }
}

static void
test_palettes (gconstpointer data)
{
  gboolean dark = GPOINTER_TO_INT (data);
  HwColour changes[] = { hw_colour_for_change (-1, dark), hw_colour_for_change (0, dark),
                         hw_colour_for_change (1, dark) };
  HwColour kinds[HW_CODE_PYTHON + 1];

  for (guint kind = 0; kind < HW_CODE_PYTHON; kind++)
    kinds[kind] = hw_colour_for_kind (kind, dark);
  kinds[HW_CODE_PYTHON] = hw_colour_for_match (dark);
  assert_palette (kinds, G_N_ELEMENTS (kinds), dark);
  assert_palette (changes, G_N_ELEMENTS (changes), dark);
}

static void
test_languages (gconstpointer data)
{
  gboolean dark = GPOINTER_TO_INT (data);

  for (guint kind = HW_CODE_PYTHON; kind <= HW_CODE_GO; kind += 2) {
    HwColour together[] = {
      hw_colour_for_kind (kind, dark),
      hw_colour_for_kind (kind + 1, dark),
      hw_colour_for_kind (HW_CODE_OWN, dark),
      hw_colour_for_kind (HW_CODE_LIBRARY, dark),
      hw_colour_for_kind (HW_CODE_KERNEL, dark),
      hw_colour_for_kind (HW_CODE_MARKER, dark),
      hw_colour_for_match (dark),
    };

    assert_palette (together, G_N_ELEMENTS (together), dark);
  }
  for (guint kind = 0; kind < HW_N_CODE_KINDS; kind++) {
    for (guint other = 0; other < kind; other++)
      assert_apart (hw_colour_for_kind (kind, dark), hw_colour_for_kind (other, dark), 1);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/colours/light", GINT_TO_POINTER (FALSE), test_palettes);
  g_test_add_data_func ("/colours/dark", GINT_TO_POINTER (TRUE), test_palettes);
  g_test_add_data_func ("/colours/languages/light", GINT_TO_POINTER (FALSE), test_languages);
  g_test_add_data_func ("/colours/languages/dark", GINT_TO_POINTER (TRUE), test_languages);
  return g_test_run ();
}
