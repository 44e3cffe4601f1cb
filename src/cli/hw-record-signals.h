/* What signals do to a recording. The terminal's keys belong to the program that was started, for
 * as long as it runs; a signal that is sent to the recorder ends the recording. Only for the main
 * thread, and for one session. */
#pragma once

#include "engine/session/hw-session.h"

/* Before an attach, which can be slow: a request for a snapshot waits until it can be caught. */
void hw_record_signals_hold (const HwOptions *options);

/* Not before the supervisor has started, so that the program inherits the dispositions that we were
 * given. */
void hw_record_signals_catch (HwSession *session);

/* After session-ended. Does not return if the program died of SIGINT, other than one that was sent
 * to the recorder: only the same death makes a shell leave its loop or script. */
void hw_record_signals_pass_on_death (HwSession *session);
