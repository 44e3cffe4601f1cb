/* Where a command's result goes, as text or JSON: standard output, or a file that appears whole.
 * Main thread.
 *
 * JSON is written as it is made, since a tree may have millions of nodes. The first failure is
 * kept until hw_printer_finish(), so callers need not check each call. */
#pragma once

#include "engine/query/hw-item.h"

typedef struct _HwPrinter HwPrinter;

/* @path may be NULL or "-" for standard output. */
HwPrinter *hw_printer_new (const char *path, GError **error);
gboolean hw_printer_finish (HwPrinter *self, GError **error);
void hw_printer_free (HwPrinter *self);

/* The columns of the terminal that it prints to, or 0 for a pipe or a file. */
guint hw_printer_get_width (HwPrinter *self);
/* Returns a new string: @name, shortened if on a terminal it would not fit beside @n_others
 * characters. */
char *hw_printer_fit_name (HwPrinter *self, const char *name, gsize n_others);

/* Prints a line, with its control characters escaped. */
void hw_printer_line (HwPrinter *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
void hw_printer_blank (HwPrinter *self);

/* JSON. @key is NULL for an array's element, and for the whole document. */
void hw_printer_begin_object (HwPrinter *self, const char *key);
void hw_printer_begin_array (HwPrinter *self, const char *key);
void hw_printer_end (HwPrinter *self);
/* NULL is written as null, and so is a number that is not finite. */
void hw_printer_string (HwPrinter *self, const char *key, const char *value);
/* An array. @strings may be NULL. */
void hw_printer_strings (HwPrinter *self, const char *key, char *const *strings);
void hw_printer_int (HwPrinter *self, const char *key, gint64 value);
void hw_printer_double (HwPrinter *self, const char *key, double value);
void hw_printer_boolean (HwPrinter *self, const char *key, gboolean value);
/* The members "name", "module" and "kind", and the "id" of a process or thread. */
void hw_printer_item (HwPrinter *self, const HwProfile *profile, HwItem item);
/* The members "metric", "unit" and "decimals". */
void hw_printer_metric (HwPrinter *self, const HwProfile *profile, const HwMetric *metric);
/* The member "snapshots", of heaps. */
void hw_printer_snapshots (HwPrinter *self, const HwProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwPrinter, hw_printer_free)
