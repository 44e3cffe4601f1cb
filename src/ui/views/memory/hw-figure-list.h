/* A titled list of names, each with an amount and a bar. Its rows are kept from one filling to the
 * next, so a recording can go on while one has the focus. Main thread only. */
#pragma once

#include "engine/query/hw-colour.h"

#include <gtk/gtk.h>

#define HW_TYPE_FIGURE_LIST (hw_figure_list_get_type ())
G_DECLARE_FINAL_TYPE (HwFigureList, hw_figure_list, HW, FIGURE_LIST, GtkBox)

/* The texts are plain, and are taken. */
typedef struct {
  char *name;
  char *note; /* may be NULL */
  char *amount;
  double share;           /* of the bar; negative for none */
  const HwColour *colour; /* of a dot before the name; may be NULL */
  gboolean is_alarming;   /* the note is a warning */
  gboolean is_link;       /* it emits "activated", with its position */
} HwFigure;

/* Without a @title it has no frame, and @description is only spoken. */
HwFigureList *hw_figure_list_new (const char *title, const char *description);
void hw_figure_list_add (HwFigureList *self, HwFigure figure);
/* Drops the rows that were not added since the last call. Takes @total, which may be NULL. */
void hw_figure_list_finish (HwFigureList *self, char *total);
