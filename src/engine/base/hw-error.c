#include "engine/base/hw-error.h"

GQuark
hw_error_quark (void)
{
  return g_quark_from_static_string ("hw-error-quark");
}
