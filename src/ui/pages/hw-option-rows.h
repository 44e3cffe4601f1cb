/* The rows under the form's Options, made from the engine's table. Main thread only. */
#pragma once

#include "engine/recording/hw-option-table.h"

#include <adwaita.h>

/* Adds a row to @parent for each option that has one. Puts the widget that edits it into @fields,
 * under the option's name; @parent owns the widget. */
void hw_option_rows_add (AdwExpanderRow *parent, GHashTable *fields);

/* Gives the option's row the description that suits @target. */
void hw_option_rows_describe (GtkWidget *row, const HwOption *option, HwTargetSet target);
