#include "config.h"

#include "ui/views/common/hw-ruler.h"

#include <glib/gi18n.h>

#define SECOND G_GINT64_CONSTANT (1000000000)

gint64
hw_ruler_choose_step (double shortest)
{
  static const gint64 factors[] = { 1, 2, 5 };
  static const gint64 clock_seconds[] = { 10, 15, 30, 60, 120, 300, 600, 900, 1800 };
  gint64 step = 3600 * SECOND;

  for (gint64 power = 1; power <= SECOND; power *= 10) {
    for (guint i = 0; i < G_N_ELEMENTS (factors); i++) {
      if ((double) (factors[i] * power) >= shortest)
        return factors[i] * power;
    }
  }
  for (guint i = 0; i < G_N_ELEMENTS (clock_seconds); i++) {
    if ((double) (clock_seconds[i] * SECOND) >= shortest)
      return clock_seconds[i] * SECOND;
  }
  while ((double) step < shortest && step < G_MAXINT64 / 2)
    step *= 2;
  return step;
}

char *
hw_ruler_dup_label (gint64 time, gint64 step)
{
  int decimals = 0;

  if (step >= 60 * SECOND)
    return g_strdup_printf (_ ("%.0f min"), (double) time / (60 * SECOND));
  for (gint64 unit = SECOND; unit > step; unit /= 10)
    decimals++;
  /* Translators: a number of seconds. */
  return g_strdup_printf (_ ("%.*f s"), decimals, (double) time / SECOND);
}
