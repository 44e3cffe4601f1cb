/* Writes the JSON that a page's scripts read; page/model.js describes it. Any thread. */
#pragma once

#include "engine/formats/html/hw-html-extract.h"
#include "engine/query/hw-summary.h"

/* @summary is of @job's whole profile. */
GBytes *hw_html_data_write (const HwExport *job, const HwSummary *summary,
                            const HwHtmlExtract *extract);
