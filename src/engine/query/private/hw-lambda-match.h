/* Matches the native lambdas of two profiles. Debug information tells them apart only by their
 * lines, as in "main::{lambda at line 12}::operator()() const", and lines move. Rust's closures
 * have numbers only where there was debug information. One thread at a time. */
#pragma once

#include "engine/model/hw-profile.h"

/* Returns a new table from the function rows of either profile, as pointers, to the names that they
 * are compared under. Other functions are not in it. */
GHashTable *hw_lambda_match (const HwProfile *before, const HwProfile *after);
