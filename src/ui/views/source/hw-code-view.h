/* Shows a function's instructions with their costs, as text. Main thread only. */
#pragma once

#include "engine/disassembly/hw-disassembly.h"

#include <adwaita.h>

#define HW_TYPE_CODE_VIEW (hw_code_view_get_type ())
G_DECLARE_FINAL_TYPE (HwCodeView, hw_code_view, HW, CODE_VIEW, GtkBox)

/* Signal: "moved", when the cursor has gone to another instruction. */
HwCodeView *hw_code_view_new (void);
/* It belongs to @self. */
GtkTextView *hw_code_view_get_text_view (HwCodeView *self);

/* Takes a reference. The cursor stays on its row. @code may be NULL. */
void hw_code_view_set_code (HwCodeView *self, HwDisassembly *code);
/* The instruction at the cursor, or NULL. */
const HwInstructionCost *hw_code_view_get_row (HwCodeView *self);

void hw_code_view_go_to_hot_row (HwCodeView *self);
/* Goes to the costliest instruction of that line, unless the cursor is on one of them already. */
void hw_code_view_go_to_line (HwCodeView *self, const char *file, guint32 line);
