/* Notes in a recording's rows who started each process, with what command, and how it ended. Only
 * for the recorder's thread. */
#pragma once

#include "engine/process/hw-process.h"

/* Beyond either, processes go without their commands, and are counted. */
#define HW_MAX_DESCRIBED_PROCESSES 100000
#define HW_MAX_COMMANDS_SIZE ((gsize) 32 * 1024 * 1024)
/* A longer command is cut, and ends in an ellipsis. */
#define HW_MAX_COMMAND_SIZE 16000

typedef struct {
  HwBuilder *builder;
  gboolean keeps_commands;
  gsize size;
  guint n_left_out;
} HwLineage;

/* Whether there is room for processes that only their lives would give a row. */
gboolean hw_lineage_has_room (const HwLineage *self);

/* It has run since @time, if not longer. @parent may be 0, and does not replace one that is known:
 * an orphan's is whoever adopted it. */
void hw_lineage_begin (HwProcess *process, guint32 parent, gint64 time);
/* In @words, each follows an HW_WORD_MARK. */
void hw_lineage_set_command (HwLineage *self, HwProcess *process, const char *words);
/* Takes the parent and the command from /proc, if that still shows a program of the same name. */
void hw_lineage_look_up (HwLineage *self, HwProcess *process);
/* @status is as from wait(), or -1 if it is unknown. An earlier end is kept. */
void hw_lineage_end (HwProcess *process, int status, gint64 time);

/* Once no sampler changes the rows: the program that Hotwick started has no parent among them, and
 * ended as @status says, unless that is -1. Says how many commands were left out. */
void hw_lineage_finish (HwLineage *self, guint32 program, int status, gint64 time);
