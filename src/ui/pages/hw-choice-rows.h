/* Fills the form's rows for the mode and the events from the engine's tables, and keeps them and
 * @setup in step. @setup must last as long as the row can be used. Main thread only. */
#pragma once

#include "ui/state/hw-setup.h"

#include <adwaita.h>

void hw_choice_rows_bind_mode (AdwComboRow *row, HwSetup *setup);
/* Each switch's widget name is "events-" and the kind's name. */
void hw_choice_rows_bind_events (AdwExpanderRow *row, HwSetup *setup);
