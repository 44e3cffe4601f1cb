#include "engine/formats/hw-units.h"

#include "engine/formats/hw-decimal.h"

#include <string.h>

#define MAX_POWER 18

/* The first rows are in the order of HwUnit. */
static const struct {
  const char *word, *symbol;
  HwScale scale;
} units[] = {
  { "count", "", { HW_UNIT_COUNT, 0 } },
  { "nanoseconds", "ns", { HW_UNIT_NANOSECONDS, 0 } },
  { "bytes", "b", { HW_UNIT_BYTES, 0 } },
  { "microseconds", "us", { HW_UNIT_NANOSECONDS, 3 } },
  { "microsecond", "µs", { HW_UNIT_NANOSECONDS, 3 } },
  { "milliseconds", "ms", { HW_UNIT_NANOSECONDS, 6 } },
  { "seconds", "s", { HW_UNIT_NANOSECONDS, 9 } },
};

HwScale
hw_scale_parse (const char *text)
{
  gsize length = g_ascii_isdigit (text[0]) ? strspn (text, "0123456789.e-") : 0;
  const char *word = text + length + (text[length] == ' ');
  HwDecimal factor = { 1, 0 };

  if (length > 0 && !hw_decimal_parse (text, length, &factor))
    return units[HW_UNIT_COUNT].scale;
  for (; factor.digits > 1 && factor.digits % 10 == 0; factor.exponent++)
    factor.digits /= 10;

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++) {
    if (factor.digits == 1 && ABS (factor.exponent) <= MAX_POWER &&
        (g_ascii_strcasecmp (word, units[i].word) == 0 ||
         (word[0] != '\0' && g_ascii_strcasecmp (word, units[i].symbol) == 0)))
      return (HwScale){ units[i].scale.unit, units[i].scale.exponent + factor.exponent };
  }
  return units[HW_UNIT_COUNT].scale;
}

char *
hw_scale_describe (const HwMetric *metric)
{
  if (metric->decimals == 0)
    return g_strdup (units[metric->unit].word);
  return g_strdup_printf ("1e-%u %s", metric->decimals, units[metric->unit].word);
}
