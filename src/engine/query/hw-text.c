#include "config.h"

#include "engine/query/hw-text.h"

#include <glib/gi18n.h>
#include <langinfo.h>
#include <math.h>

#define MAX_DECIMALS 18
#define MOST_UNGROUPED_DIGITS 4

typedef struct {
  double size;
  const char *plain;
  const char *local;
} Unit;

static const Unit time_units[] = {
  { 1, "ns", "ns" }, { 1e3, "us", "µs" }, { 1e6, "ms", "ms" }, { 1e9, "s", "s" }, { 0 },
};

static const Unit byte_units[] = {
  { 1, "B", "B" },          { 0x1p10, "KiB", "KiB" }, { 0x1p20, "MiB", "MiB" },
  { 0x1p30, "GiB", "GiB" }, { 0x1p40, "TiB", "TiB" }, { 0 },
};

static gboolean groups_plain_digits; /* atomic */

void
hw_text_group_plain_digits (void)
{
  g_atomic_int_set (&groups_plain_digits, TRUE);
}

static void
group_digits (GString *text, const char *separator)
{
  gsize start = strspn (text->str, "+-");
  gsize n_digits = strspn (text->str + start, "0123456789");

  for (gsize after = 3; n_digits > MOST_UNGROUPED_DIGITS && after < n_digits; after += 3)
    g_string_insert (text, (gssize) (start + n_digits - after), separator);
}

/* A long double holds any weight exactly. */
static GString *
format_number (long double value, int decimals, HwTextFlags flags)
{
  GString *text = g_string_new (value > 0 && (flags & HW_TEXT_SIGNED) ? "+" : "");

  if (flags & HW_TEXT_LOCAL) {
    g_string_append_printf (text, "%'.*Lf", decimals, value);
  } else if (decimals == 0) {
    g_string_append_printf (text, "%.0Lf", value);
  } else {
    char format[8];
    char digits[400];

    g_snprintf (format, sizeof format, "%%.%df", decimals);
    g_string_append (text, g_ascii_formatd (digits, sizeof digits, format, (double) value));
  }

  /* Some locales, such as C.UTF-8, have no separator. */
  if ((flags & HW_TEXT_LOCAL) && *nl_langinfo (THOUSEP) == '\0')
    group_digits (text, *nl_langinfo (RADIXCHAR) == '.' ? "," : "\u202f");
  else if (!(flags & HW_TEXT_LOCAL) && g_atomic_int_get (&groups_plain_digits))
    group_digits (text, ",");
  return text;
}

/* Three significant digits, in the largest unit that fits. */
static char *
format_scaled (double value, const Unit *units, HwTextFlags flags)
{
  const Unit *unit = units;
  int decimals = 0;
  GString *text;

  while (unit[1].size != 0 && fabs (value) / unit->size >= 999.5)
    unit++;
  value /= unit->size;
  if (fabs (value) < 99.95 && (unit != units || value != floor (value)))
    decimals = fabs (value) < 9.995 ? 2 : 1;

  text = format_number (value, decimals, flags);
  g_string_append_printf (text, " %s", flags & HW_TEXT_LOCAL ? unit->local : unit->plain);
  return g_string_free (text, FALSE);
}

char *
hw_text_weight (const HwMetric *metric, gint64 weight, HwTextFlags flags)
{
  int decimals = MIN (metric->decimals, MAX_DECIMALS);
  long double value = decimals > 0 ? weight / powl (10, decimals) : weight;

  if (metric->unit == HW_UNIT_COUNT)
    return g_string_free (format_number (value, decimals, flags), FALSE);
  return format_scaled ((double) value, metric->unit == HW_UNIT_BYTES ? byte_units : time_units,
                        flags);
}

char *
hw_text_duration (gint64 nanoseconds, HwTextFlags flags)
{
  return hw_text_weight (&(HwMetric){ .unit = HW_UNIT_NANOSECONDS }, nanoseconds, flags);
}

char *
hw_text_bytes (gint64 bytes, HwTextFlags flags)
{
  return hw_text_weight (&(HwMetric){ .unit = HW_UNIT_BYTES }, bytes, flags);
}

char *
hw_text_count (gint64 count, HwTextFlags flags)
{
  return hw_text_weight (&(HwMetric){ .unit = HW_UNIT_COUNT }, count, flags);
}

char *
hw_text_percent (double share, HwTextFlags flags)
{
  /* Otherwise a tiny fall would read "-0.0%". */
  GString *text = format_number (fabs (share) < 0.0005 ? 0 : share * 100, 1, flags);

  return g_string_free (g_string_append_c (text, '%'), FALSE);
}

double
hw_share (gint64 part, gint64 whole)
{
  return whole != 0 ? (double) part / fabs ((double) whole) : 0;
}

const char *
hw_text_metric_title (const char *name)
{
  const char *title = hw_metric_type_find (name)->title;

  return title != NULL ? _ (title) : name;
}

gboolean
hw_text_is_printable (gunichar character)
{
  if (character <= 0x9f)
    return character >= ' ' && character <= '~';
  /* Separators and marks of direction, and the two that XML forbids. */
  return (character < 0x2028 || character > 0x202e) && (character < 0x2066 || character > 0x2069) &&
         character != 0xfffe && character != 0xffff;
}

char *
hw_text_printable (const char *text)
{
  GString *printable = g_string_sized_new (strlen (text));

  while (*text != '\0') {
    gunichar character = g_utf8_get_char_validated (text, -1);

    if (!g_unichar_validate (character)) {
      g_string_append_printf (printable, "\\x%02x", (guchar) *text++);
      continue;
    }
    if (hw_text_is_printable (character))
      g_string_append_unichar (printable, character);
    else
      g_string_append_printf (printable, character <= 0xff ? "\\x%02x" : "\\u%04x", character);
    text = g_utf8_next_char (text);
  }
  return g_string_free (printable, FALSE);
}
