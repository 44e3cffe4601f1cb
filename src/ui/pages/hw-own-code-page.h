/* Lets the user say which modules, namespaces and folders are their own. It lists the corrections
 * in the settings, and the places of one function. Main thread only. */
#pragma once

#include "engine/model/hw-profile.h"

#include <adwaita.h>

/* Returns a new floating page. For a @function of HW_NONE, it lists @profile's modules instead. */
AdwPreferencesPage *hw_own_code_page_new (const HwProfile *profile, guint32 function);
