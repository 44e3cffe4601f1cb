/* The command line of hotwick-cli record. */
#pragma once

#include "engine/recording/hw-options.h"

/* Fills @options, which then owns copies of the words. hw_options_check() finds any conflicts. */
gboolean hw_record_options_parse (int argc, char **argv, HwOptions *options, GError **error);
