/* Tells the methods that a compiler adds from those that hold a programmer's code. Any thread. */
#pragma once

#include "engine/symbols/managed/hw-assembly.h"

/* @method is a MethodDef token. Lambdas, local functions, the bodies of async methods and
 * iterators, and the accessors of automatic properties are the programmer's. */
gboolean hw_method_is_generated (const HwAssembly *assembly, guint32 method);
