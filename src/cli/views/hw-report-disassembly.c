/* --view=disassembly: what each instruction of one function cost. */
#include "config.h"

#include "cli/views/hw-report.h"
#include "engine/base/hw-error.h"
#include "engine/disassembly/hw-disassembly.h"
#include "engine/query/hw-text.h"

#include <glib/gi18n.h>

/* About what the other columns and a call take of a row. */
#define BESIDE_TARGET 48

static void
print_object (const HwReport *self, const HwDisassembly *code, const HwInstructionCost *row)
{
  g_autofree char *text = hw_instruction_cost_dup_text (row);

  hw_printer_begin_object (self->printer, NULL);
  hw_printer_int (self->printer, "address", (gint64) row->address);
  hw_printer_string (self->printer, "module",
                     hw_item_get_name (self->profile, (HwItem){ HW_ITEM_MODULE, row->module }));
  hw_printer_string (self->printer, "text", text);
  hw_printer_string (self->printer, "target", row->target);
  hw_report_print_cost (self, (HwCost){ row->self, row->total }, code->function_total);
  hw_printer_string (self->printer, "file", row->file);
  if (row->line != 0)
    hw_printer_int (self->printer, "line", row->line);
  else
    hw_printer_string (self->printer, "line", NULL);
  hw_printer_string (self->printer, "inlined", row->inlined);
  hw_printer_boolean (self->printer, "stalls", row->stalls);
  hw_printer_end (self->printer);
}

static void
add_row (const HwReport *self, HwTextTable *table, const HwDisassembly *code,
         const HwInstructionCost *row)
{
  g_autofree char *target =
      row->target != NULL ? hw_printer_fit_name (self->printer, row->target, BESIDE_TARGET) : NULL;
  g_autofree char *text =
      hw_instruction_cost_dup_text (&(HwInstructionCost){ .text = row->text, .target = target });

  if (row->total != 0) {
    hw_text_table_add_share (table, &code->metric, row->total, code->function_total);
  } else {
    hw_text_table_add (table, "");
    hw_text_table_add (table, "");
  }
  hw_text_table_take (table, row->line != 0 ? g_strdup_printf ("%u", row->line) : g_strdup (""));
  hw_text_table_take (table, g_strdup_printf ("%s%" G_GINT64_MODIFIER "x",
                                              row->follows_gap ? "... " : "", row->address));
  hw_text_table_take (
      table, row->stalls
                 ? g_strdup_printf ("%s  ; %s", text, _ ("the next row likely waits for this"))
                 : g_steal_pointer (&text));
}

/* What stalls is as large as the row that waits for it. */
static gboolean
is_large_enough (const HwReport *self, const HwDisassembly *code, const HwInstructionCost *row)
{
  return hw_report_is_large_enough (self, row->stalls ? row[1].total : row->total,
                                    code->function_total);
}

static void
print_rows (const HwReport *self, const HwDisassembly *code)
{
  g_autoptr (HwTextTable) table = hw_text_table_new ();
  guint32 n_shown = 0;

  hw_text_table_add_share_columns (table, _ ("Total"));
  hw_text_table_add_number_column (table, _ ("Line"));
  hw_text_table_add_number_column (table, _ ("Address"));
  hw_text_table_add_text_column (table, _ ("Instruction"));
  if (self->json)
    hw_printer_begin_array (self->printer, "instructions");

  for (guint32 i = 0; i < code->n_rows && n_shown < self->limit; i++) {
    if (!is_large_enough (self, code, &code->rows[i]))
      continue;
    if (self->json)
      print_object (self, code, &code->rows[i]);
    else
      add_row (self, table, code, &code->rows[i]);
    n_shown++;
  }

  if (self->json)
    hw_printer_end (self->printer);
  else if (n_shown > 0)
    hw_text_table_print (table, self->printer);
  hw_report_print_omitted (self, code->n_rows - n_shown);
}

gboolean
hw_report_disassembly (const HwReport *self, GError **error)
{
  g_autoptr (HwKey) key = hw_report_choose_function (self, error);
  g_autoptr (HwDisassembly) code =
      key != NULL ? hw_disassembly_new (self->profile, self->query, key, NULL, NULL, error) : NULL;
  g_autofree char *unlisted = NULL;

  if (code == NULL)
    return FALSE;
  if (code->n_rows == 0 && code->problem != NULL) {
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED, _ ("Cannot disassemble “%s”. %s"), key->name,
                 code->problem);
    return FALSE;
  }
  if (!hw_report_print_head (self, &code->metric, code->total, code->function_total == 0, error))
    return FALSE;

  if (self->json) {
    hw_printer_string (self->printer, "function", key->kind == HW_ITEM_FUNCTION ? key->name : NULL);
    hw_printer_int (self->printer, "function_total", code->function_total);
    hw_printer_int (self->printer, "unlisted", code->unlisted);
  } else if (code->n_rows > 0) {
    g_autofree char *name = hw_printer_fit_name (self->printer, key->name, 0);

    hw_printer_line (self->printer, "%s", name);
  }
  print_rows (self, code);
  if (code->problem != NULL && !self->json) {
    unlisted = hw_text_weight (&code->metric, code->unlisted, HW_TEXT_PLAIN);
    hw_printer_line (self->printer, _ ("Not listed: %s. %s"), unlisted, code->problem);
  }
  return TRUE;
}
