/* Numbers and names as people read them. Any thread. Returned strings are new, and plain text. */
#pragma once

#include "engine/model/hw-metrics.h"

typedef enum {
  HW_TEXT_PLAIN = 0,       /* ASCII, and the same in every locale: for terminals and files */
  HW_TEXT_LOCAL = 1 << 0,  /* the user's separators: for the window */
  HW_TEXT_SIGNED = 1 << 1, /* a change: what is above zero gets a plus */
} HwTextFlags;

/* From now on, plain numbers of five digits or more have commas: for a person at a terminal. */
void hw_text_group_plain_digits (void);

/* "1.25 s", "310 ms", "4.00 MiB", "12,380". */
char *hw_text_weight (const HwMetric *metric, gint64 weight, HwTextFlags flags);
char *hw_text_duration (gint64 nanoseconds, HwTextFlags flags);
char *hw_text_bytes (gint64 bytes, HwTextFlags flags);
char *hw_text_count (gint64 count, HwTextFlags flags);
/* "12.5%" for 0.125. */
char *hw_text_percent (double share, HwTextFlags flags);

/* @part over the size of @whole, or 0 if that is 0. */
double hw_share (gint64 part, gint64 whole);

/* A translated title such as "CPU time", or @name itself if it is none of Hotwick's. Not new. */
const char *hw_text_metric_title (const char *name);

/* Writes control characters, and those that reorder text, as escapes such as \x1b. */
char *hw_text_printable (const char *text);
gboolean hw_text_is_printable (gunichar character);

/* Each form is no longer than the one before. */
typedef enum {
  HW_NAME_FULL,          /* std::vector<int>::push_back(int const&) */
  HW_NAME_NO_PARAMETERS, /* std::vector<int>::push_back */
  HW_NAME_NO_TEMPLATES,  /* std::vector::push_back */
  HW_NAME_NO_NAMESPACES, /* vector::push_back */
  HW_NAME_BARE,          /* push_back */
  HW_N_NAME_FORMS
} HwNameForm;

/* Shortens a C++, Rust or C# function's name. Other names come back as they are. */
char *hw_text_shorten (const char *name, HwNameForm form);
/* Whether a name of the last form, such as "operator()" or "Wait", says too little by itself. */
gboolean hw_text_needs_class (const char *bare);
/* The longest form that has at most @max_chars characters, or else the last, cut with "…". One that
 * needs its class keeps what fits of that: "ManualRes…Wait". */
char *hw_text_fit (const char *name, guint max_chars);
