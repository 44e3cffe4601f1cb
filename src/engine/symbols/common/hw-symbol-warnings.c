#include "config.h"

#include "engine/symbols/common/hw-symbol-warnings.h"

#include <glib/gi18n.h>
#include <string.h>

#define DETAIL_MARK "\001"

/* A warning is known again by what comes before its detail, in sessions of every release. */
static const char *const formats[] = {
  [HW_SYMBOL_WARNING_MISSING] = N_ (
      "Functions in “%s” are shown by address. %s. Get Names, or “hotwick-cli symbolize”, can name them from a copy of the file."),
  [HW_SYMBOL_WARNING_SPLIT] = N_ (
      "Calls that were inlined in “%s” count as their callers, since its split debug information is missing, damaged or of another build. Keep its .dwo files, or put “%s.dwp” beside it, packed with llvm-dwp."),
  [HW_SYMBOL_WARNING_DOWNLOAD] = N_ (
      "Some debug information could not be downloaded: %s. Check the servers in DEBUGINFOD_URLS."),
};

static char *
fill (const char *format, const char *about, const char *detail)
{
  return about != NULL ? g_strdup_printf (format, about, detail) : g_strdup_printf (format, detail);
}

char *
hw_symbol_warning_new (HwSymbolWarning kind, const char *about, const char *detail)
{
  return fill (_ (formats[kind]), about, detail);
}

static gboolean
starts_alike (const char *text, const char *format, const char *about)
{
  g_autofree char *model = fill (format, about, DETAIL_MARK);

  return strncmp (text, model, strcspn (model, DETAIL_MARK)) == 0;
}

gboolean
hw_symbol_warning_matches (const char *text, HwSymbolWarning kind, const char *about)
{
  return starts_alike (text, formats[kind], about) || starts_alike (text, _ (formats[kind]), about);
}
