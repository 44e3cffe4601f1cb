/* Describes one row of the Events page: its slowest event, and where its events come from. Main
 * thread only. */
#pragma once

#include "engine/query/hw-event-list.h"

#include <gtk/gtk.h>

/* Replaces what @box holds. @row is one of @list's, or NULL for a hint. */
void hw_event_details_show (GtkBox *box, const HwEventList *list, const HwEventRow *row);
