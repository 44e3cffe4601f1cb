/* Keeps .NET and Mono methods of one name apart: overloads, lambdas and generic instances. A name
 * gains only what tells it from the others in its profile, as in "Parse(int)",
 * "Query (lambda, line 12)" and "Store<T> (T = System.Int32)".
 *
 * Names are made from a function's plain_name and the members after it, so they can be made again.
 * Only for the builder's thread. */
#pragma once

#include "engine/model/hw-builder.h"

/* What follows the plain name of every lambda, or its parameters. */
#define HW_LAMBDA_MARK " (lambda"

typedef enum {
  HW_METHOD_SHOW_PARAMETERS = 1 << 0,
  HW_METHOD_SHOW_NUMBER = 1 << 1, /* of a lambda */
  HW_METHOD_SHOW_LINE = 1 << 2,   /* of a lambda */
  HW_METHOD_SHOW_INSTANCE = 1 << 3,
} HwMethodShow;

/* @shown is a set of HwMethodShow. */
HwString hw_method_names_intern (HwBuilder *builder, const HwFunction *method, guint shown);

/* The part of hw_function_names_qualify() that is about methods. */
void hw_method_names_qualify (HwBuilder *builder);
