/* What the hw-window-*.c files share. Each of them holds one family of the window's actions. Main
 * thread only. */
#pragma once

#include "ui/compat/hw-banner.h"
#include "ui/pages/hw-output-page.h"
#include "ui/pages/hw-start-page.h"
#include "ui/pages/hw-summary-page.h"
#include "ui/shell/hw-progress-bar.h"
#include "ui/shell/hw-window.h"
#include "ui/views/hw-analysis-view.h"

typedef enum {
  HW_LEAVE_NOT,
  HW_LEAVE_SESSION, /* for the start page */
  HW_LEAVE_WINDOW,
} HwLeave;

struct _HwWindow {
  AdwApplicationWindow parent_instance;

  /* These are all NULL on the start page. */
  HwDocument *document;
  HwAnalysisView *view;
  HwOutputPage *output;
  HwSummaryPage *summary;

  AdwToast *toast;     /* the latest about the session; a weak pointer */
  char *problem;       /* the first in the banner, or NULL */
  HwProfile *previous; /* what Record Again replaced, or NULL */

  HwListedProcess copy;      /* that the program handed over to; its pid is 0 if none */
  HwListedProcess attaching; /* what a question offers to attach to */
  gboolean restarting;       /* what is proposed waits for the program to end */
  gboolean told_of_input;
  gboolean told_of_lingering;
  AdwToast *lingering_toast; /* until it is dismissed; a weak pointer */

  HwOptions *proposed;  /* while its start waits for the user, or for the process */
  GCancellable *asking; /* for a build, rights or an attach; NULL unless one is going on */
  char *build_output;   /* for the recording that follows the build */
  guint asking_timer;   /* until the banner says so */
  gboolean has_waited;  /* it does; a build has a dialog instead */

  HwFileJob *job; /* one at a time */
  HwFileJobDone job_done;
  GQueue waiting;     /* paths to open after it */
  HwDraft *claimed;   /* while the job loads it */
  const char *format; /* while the user chooses where to export to */
  gboolean saving;    /* the job is a save */
  HwLeave leaving;    /* where to go once the session is saved or discarded */
  gboolean save_due;  /* as soon as the recording and the job have ended */

  AdwWindowTitle *title;
  GtkWidget *back_button;
  AdwSplitButton *open_button;
  GtkWidget *again_button;
  GMenu *modes_menu;
  HwTargetSet modes_for; /* what that menu was filled for */
  GtkWidget *recording_controls;
  GtkWidget *stop_button;
  GtkButton *pause_button;
  GtkWidget *snapshot_button;
  guint32 n_snapshots; /* of this recording, that have been told of */
  GtkWidget *end_button;
  GtkWidget *save_button;
  GtkMenuButton *menu_button;
  GMenu *session_menu;
  HwBanner *problem_banner;
  HwBanner *in_step_banner;
  HwBanner *flags_banner;
  HwBanner *program_banner;
  HwBanner *naming_banner;
  HwBanner *download_banner;
  HwBanner *asking_banner;
  GtkWidget *overlay;
  AdwToastOverlay *toasts;
  GtkStack *stack;
  HwStartPage *start_page;
  HwProgressBar *progress;
};

/* Takes @document, which may be NULL, and closes the one before. */
void hw_window_set_document (HwWindow *self, HwDocument *document);
/* Brings the title, the buttons and the actions up to date. */
void hw_window_update (HwWindow *self);
/* @text is plain. The result belongs to @self. */
AdwToast *hw_window_toast (HwWindow *self, const char *text);
/* Shows plain text in a banner, until the user dismisses it. */
void hw_window_show_problem (HwWindow *self, const char *message);
/* Takes @job. @done is not called if the window has closed. */
void hw_window_run_job (HwWindow *self, HwFileJob *job, HwFileJobDone done);
/* Shows @error under @heading, unless the user cancelled. Returns whether there is an error. */
gboolean hw_window_report (HwWindow *self, const char *heading, const GError *error);
/* Returns a new path, or NULL: where file dialogs start. */
char *hw_window_dup_folder (HwWindow *self);

void hw_window_install_record_actions (GtkWidgetClass *widget_class);
/* Records what the form says or, if a session is open, records that again. */
void hw_window_start (HwWindow *self, const HwOptions *options);
/* The same for a @document that has been started, which it takes. */
void hw_window_adopt (HwWindow *self, HwDocument *document);
/* Shows why a start failed, in the form or in an alert. */
void hw_window_show_start_error (HwWindow *self, const GError *error);

/* Starts as hw_window_start() does, first asking the user for whatever that takes. */
void hw_window_start_asking (HwWindow *self, const HwOptions *wanted);
/* The same, once the user has been asked about copies that are running. */
void hw_window_start_anyway (HwWindow *self, const HwOptions *wanted);
/* The two halves of that for a project. The first calls the second. */
void hw_window_build (HwWindow *self, const HwOptions *options);
void hw_window_start_built (HwWindow *self, const HwOptions *wanted);
/* Shows the banner that offers the kernel sampler, if the session calls for it and @can_record. */
void hw_window_offer_kernel (HwWindow *self, gboolean can_record);
void hw_window_record_with_kernel (HwWindow *self);
/* Likewise for the flags with which a runtime names its code. */
void hw_window_offer_flags (HwWindow *self, gboolean can_record);
void hw_window_record_with_flags (HwWindow *self);
/* Holds the start page, and says what for. Takes @options. */
void hw_window_begin_waiting (HwWindow *self, HwOptions *options, const char *title);
/* Ends the wait. Returns the new options, or NULL if the start was given up. */
HwOptions *hw_window_take_proposed (HwWindow *self);
/* Gives up a start that is waiting. */
void hw_window_stop_asking (HwWindow *self);

void hw_window_install_again_actions (GtkWidgetClass *widget_class);
/* Lists the modes in which the document can be recorded again. */
void hw_window_fill_modes (HwWindow *self);
/* Shows a file's command in the form of a new window, and returns that form's set-up. */
HwSetup *hw_window_propose_command (HwWindow *self);

void hw_window_install_program_actions (GtkWidgetClass *widget_class);
/* Brings the banner about the program, and its actions, up to date. */
void hw_window_update_program (HwWindow *self, gboolean can_record);
void hw_window_answer_program_banner (HwWindow *self);
/* Call these when the recording has ended, and when the program has exited after that. */
void hw_window_notice_handover (HwWindow *self);
void hw_window_notice_exit (HwWindow *self);
/* Returns whether a copy of the program is running, and the user is being asked what to do. */
gboolean hw_window_ask_about_copy (HwWindow *self, const HwOptions *wanted);
/* Whether @document attaches to what the open document's program left running. */
gboolean hw_window_is_reattaching (HwWindow *self, HwDocument *document);

void hw_window_install_open_actions (GtkWidgetClass *widget_class);
void hw_window_init_opening (HwWindow *self);
void hw_window_open_waiting (HwWindow *self);

void hw_window_install_save_actions (GtkWidgetClass *widget_class);
/* Exports leave out the program's arguments again: the user's consent holds for one session. */
void hw_window_reset_export_options (HwWindow *self);
void hw_window_save (HwWindow *self);
/* Returns a new menu. */
GMenu *hw_window_build_export_menu (const HwProfile *profile);

void hw_window_install_name_actions (GtkWidgetClass *widget_class);

void hw_window_install_compare_actions (GtkWidgetClass *widget_class);
/* Opens a comparison if the document holds both sides of one. */
void hw_window_compare_sides (HwWindow *self);
/* Adds one item to @menu. */
void hw_window_add_compare_item (HwWindow *self, GMenu *menu);

/* Asks first if something would be lost. */
void hw_window_leave (HwWindow *self, HwLeave where);
/* Saves, if the user chose to and nothing stands in the way any more. */
void hw_window_save_if_due (HwWindow *self);
/* Call it when a save has ended or been given up. */
void hw_window_resume_leaving (HwWindow *self, gboolean saved);
