/* Makes frames of places in JavaScript, and keeps those of one process by their numbers. Only for
 * the recorder's thread. */
#pragma once

#include "engine/model/hw-builder.h"
#include "wire/hw-js-records.h"

typedef struct _HwJsPlaces HwJsPlaces;

/* It borrows @builder. */
HwJsPlaces *hw_js_places_new (HwBuilder *builder);
void hw_js_places_free (HwJsPlaces *self);

/* Fails if @record makes no sense. */
gboolean hw_js_places_read (HwJsPlaces *self, const HwRecord *record);
/* For a walk from outside. Returns the place's number, which no agent would give. */
guint32 hw_js_places_add (HwJsPlaces *self, const HwJsPlace *place, const char *name,
                          const char *script);
/* A number that is not known gives a frame that says so. */
guint32 hw_js_places_get_frame (HwJsPlaces *self, guint64 id);

/* Returns the row in the functions table. @script is a path or a URL, and may be empty. */
guint32 hw_js_intern_function (HwBuilder *builder, const HwJsPlace *place, const char *name,
                               const char *script);
