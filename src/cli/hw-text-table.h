/* Text in columns that line up. Cells are copied, with their control characters escaped. Main
 * thread. */
#pragma once

#include "cli/hw-printer.h"

typedef struct _HwTextTable HwTextTable;

HwTextTable *hw_text_table_new (void);
void hw_text_table_free (HwTextTable *self);

/* Add the columns first. If every title is empty, there is no row of them. */
void hw_text_table_add_number_column (HwTextTable *self, const char *title);
void hw_text_table_add_text_column (HwTextTable *self, const char *title);
/* Two columns, for hw_text_table_add_share(). */
void hw_text_table_add_share_columns (HwTextTable *self, const char *title);

/* Then the cells, row after row. */
void hw_text_table_add (HwTextTable *self, const char *text);
/* The same, and frees @text. */
void hw_text_table_take (HwTextTable *self, char *text);
/* Two cells: @weight, and its share of @whole. */
void hw_text_table_add_share (HwTextTable *self, const HwMetric *metric, gint64 weight,
                              gint64 whole);
/* A cell with a function's or type's @name, which is shortened to fit a terminal. @prefix has no
 * control characters. */
void hw_text_table_add_name (HwTextTable *self, const char *prefix, const char *name,
                             const char *suffix);
/* A cell with the item's label between @prefix and its module. */
void hw_text_table_add_item (HwTextTable *self, const char *prefix, const HwProfile *profile,
                             HwItem item);
/* Says so after the item that ended the last row. */
void hw_text_table_mark_inlined (HwTextTable *self);

void hw_text_table_print (HwTextTable *self, HwPrinter *printer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwTextTable, hw_text_table_free)
