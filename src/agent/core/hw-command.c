#include "agent/core/hw-command.h"

#include "agent/core/hw-arch.h"

static char command[HW_MAX_COMMAND];
static uint32_t sender;

void
hw_command_init (char *const *arguments)
{
  const char *end = command + sizeof command - 1;
  char *next = command;

  for (; *arguments != NULL && next < end; arguments++) {
    *next++ = HW_COMMAND_MARK;
    for (const char *text = *arguments; *text != '\0' && next < end; text++)
      *next++ = (char) (*text != HW_COMMAND_MARK ? *text : '?');
  }
}

void
hw_command_send (const HwLink *link)
{
  hw_link_send_text (link, HW_RECORD_COMMAND, sender, 0, command);
  sender = hw_syscall (SYS_getpid);
}
