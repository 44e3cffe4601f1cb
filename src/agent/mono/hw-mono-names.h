/* Tells the recorder what Mono's methods and classes are called.
 *
 * Each call returns the number that records use, or 0 if the recorder could not be told. Only the
 * first call for a thing asks Mono, so that one must come from one of Mono's callbacks, and not
 * while the world is stopped. Later calls are one look-up. */
#pragma once

#include "agent/managed/hw-managed.h"
#include "agent/mono/hw-mono-api.h"

#define HW_MONO_MAX_NAME 512

/* Write it in a stack with hw_method_word(). */
uint32_t hw_mono_announce_method (MonoMethod *method);
uint32_t hw_mono_announce_class (MonoClass *klass);

/* Writes the name of a method that has no token. A wrapper's ends with its kind in brackets, as in
 * "Native.Sort [managed-to-native]". */
void hw_mono_name_method (MonoMethod *method, char name[HW_MONO_MAX_NAME]);

/* Adds as much of @text to @name as fits. */
void hw_mono_append (char name[HW_MONO_MAX_NAME], const char *text);
